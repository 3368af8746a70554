"""Extremely randomised trees that score all labels together.

Each tree is grown without a fifth of the groups, so the trees that never saw a row's group give its held-out score.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from mlcore.evaluation.folds import group_codes
from mlcore.learners.linalg import best_storage, dense, filled_cells
from mlcore.learners.ridge import Regression
from mlcore.runtime.progress import track
from mlcore.runtime.threads import thread_map

FOLDS = 5
FEWEST_TREES, MOST_TREES = 50, 600
# Rows × trees, which sets both the time to grow a forest and its size.
ROW_BUDGET = 600_000
MOST_ROWS_PER_TREE = 20_000
MOST_COLUMNS, MOST_CELLS = 2000, 50_000_000
MOST_OUTPUTS = 24
SPLIT_SHARE, SPLIT_ROOTS = 0.3, 2


@dataclass(frozen=True)
class ForestModel:
    """The nodes of all trees in one list. A row goes to `right` if its `feature` exceeds `threshold`, else to `left`.

    columns: the columns of X that `feature` counts in. left: −1 at a leaf.
    members: nodes × training rows, each row's share of its leaf. With `labels` it is far smaller than a mean per leaf.
    """

    columns: np.ndarray
    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    members: sparse.csr_array
    labels: Any

    def predict(self, X: Any) -> np.ndarray:
        scores = np.empty((X.shape[0], self.labels.shape[1]))
        for start in track(range(0, X.shape[0], 512)):
            leaves = self._leaves(_columns(X[start : start + 512], self.columns))
            reached = sparse.csr_array(
                (
                    np.ones(len(leaves), np.float32),
                    leaves,
                    np.arange(0, len(leaves) + 1, len(self.roots), dtype=np.int32),
                ),
                shape=(len(leaves) // len(self.roots), len(self.left)),
            )
            scores[start : start + 512] = dense(reached @ self.members @ self.labels) / len(self.roots)
        return scores

    def _leaves(self, X: np.ndarray) -> np.ndarray:
        """The leaf of each row in each tree, row by row."""
        nodes, cells = np.tile(self.roots, len(X)), np.ascontiguousarray(X).ravel()
        moving = np.flatnonzero(self.left[nodes] >= 0)
        while len(moving):
            at = nodes[moving]
            above = cells[moving // len(self.roots) * X.shape[1] + self.feature[at]] > self.threshold[at]
            nodes[moving] = at = np.where(above, self.right[at], self.left[at])
            moving = moving[self.left[at] >= 0]
        return nodes


def fit_forest(X: Any, Y: np.ndarray, groups: Any = None, seed: int | None = 0) -> Regression:
    """Grow a forest on `X` (dense or CSR) for all columns of `Y`."""
    n, rng = X.shape[0], np.random.default_rng(seed)
    codes = group_codes(groups, n)
    if codes is None or not codes.any():
        codes = np.arange(n)
    columns = _commonest_columns(X)
    table, labels = np.asfortranarray(_columns(X, columns)), best_storage(sparse.csr_array(Y, dtype=np.float32))
    rounds = int(np.clip(ROW_BUDGET // n, FEWEST_TREES, MOST_TREES)) // FOLDS
    folds = [rng.permutation(codes.max() + 1)[codes] % min(FOLDS, codes.max() + 1) for _ in range(rounds)]
    left_out = [fold == k if n > 1 else np.zeros(1, bool) for fold in folds for k in range(fold.max() + 1)]
    # Among rare words, a leaf of one row would be chosen by one word that is in it by chance.
    leaf_rows = 2 if np.count_nonzero(table) < 0.2 * table.size else 1
    jobs = list(zip(left_out, rng.spawn(len(left_out)), strict=True))
    trees = thread_map(lambda job: _grow(table, labels, leaf_rows, ~job[0], job[1]), jobs, "Growing the forest")

    roots = np.cumsum([0, *(tree.node_count for tree, _, _ in trees)]).astype(np.int32)
    leaves = np.array([leaf + root for (_, leaf, _), root in zip(trees, roots, strict=False)])

    def in_leaves(chosen: np.ndarray) -> sparse.csr_array:
        """Rows × nodes, from trees × rows of which to count."""
        cells = (np.nonzero(chosen)[1], leaves[chosen])
        return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape=(n, roots[-1]))

    members = sparse.csr_array(in_leaves(np.array([grown_on for _, _, grown_on in trees])).T)
    members.data /= np.repeat(sizes := np.diff(members.indptr), sizes)
    held_out = dense(in_leaves(np.array(left_out)) @ members @ labels).astype(float) / rounds

    def joined(field: str) -> np.ndarray:
        return np.concatenate([getattr(tree, field) for tree, _, _ in trees])

    offsets = np.repeat(roots[:-1], np.diff(roots))
    left, right = (
        np.where(joined(side) < 0, -1, joined(side) + offsets).astype(np.int32)
        for side in ("children_left", "children_right")
    )
    model = ForestModel(
        columns, roots[:-1], joined("feature").astype(np.int32), joined("threshold"), left, right, members, labels
    )
    return Regression(model, None, held_out)


@dataclass(frozen=True)
class _Splits:
    """A scikit-learn tree without its table of nodes × outputs."""

    node_count: int
    feature: np.ndarray
    threshold: np.ndarray
    children_left: np.ndarray
    children_right: np.ndarray


def _grow(
    X: np.ndarray, labels: Any, leaf_rows: int, allowed: np.ndarray, rng: np.random.Generator
) -> tuple[_Splits, np.ndarray, np.ndarray]:
    """One tree, the leaf of every row, and which rows it was grown on."""
    grown_on = allowed & (rng.random(len(allowed)) * allowed.sum() < MOST_ROWS_PER_TREE)
    if labels.shape[1] > MOST_OUTPUTS:
        # A random projection keeps the distances between label sets, which are all that a split depends on.
        targets = labels @ rng.standard_normal((labels.shape[1], MOST_OUTPUTS))
    else:
        targets = dense(labels).astype(float)
    tried = int(np.ceil(min(SPLIT_SHARE * X.shape[1], SPLIT_ROOTS * np.sqrt(X.shape[1]))))
    grower = ExtraTreeRegressor(max_features=tried, min_samples_leaf=leaf_rows, random_state=int(rng.integers(2**31)))
    with config_context(skip_parameter_validation=True):
        tree = grower.fit(X, targets, sample_weight=grown_on.astype(float), check_input=False).tree_
    fields = (tree.feature, tree.threshold, tree.children_left, tree.children_right)
    return _Splits(tree.node_count, *(field.copy() for field in fields)), tree.apply(X), grown_on


def _commonest_columns(X: Any) -> np.ndarray:
    """All columns of a dense table. Of a sparse one, as many of the fullest as are worth making dense."""
    if not sparse.issparse(X):
        return np.arange(X.shape[1])
    filled = filled_cells(X)
    return np.sort(np.argsort(-filled, kind="stable")[: min(MOST_COLUMNS, max(MOST_CELLS // X.shape[0], 50))])


def _columns(X: Any, columns: np.ndarray) -> np.ndarray:
    return dense(X if len(columns) == X.shape[1] else X[:, columns]).astype(np.float32)
