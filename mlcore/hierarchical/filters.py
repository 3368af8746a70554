"""Baselines that score features without a model: Fisher score, mRMR and chance."""

from typing import Any

import numpy as np
from scipy.special import xlogy
from sklearn.utils import check_random_state

from mlcore.hierarchical.branches import Branch
from mlcore.hierarchical.objective import Gram
from mlcore.hierarchical.selector import BranchSelector, refuse_if_large
from mlcore.learners.linalg import dense
from mlcore.runtime.progress import checkpoint, track

BINS = 5
MRMR_POOL = 1000
CHUNK_ROWS = 4096


class HierFisher(BranchSelector):
    """The Fisher score at each class: variance between its children ÷ variance within them.

    Rows that stop at the class are one more group. With several paths per row it is the mean over the children, each
    against the rest.

    Parameters
    ----------
    hierarchy : networkx.DiGraph
        A tree, forest or DAG, with edges from parent to child.
    keep : float, default=0.2
        The share of the features that each class keeps.

    Attributes
    ----------
    feature_scores_, ranking_, separable_
        As for every `BranchSelector`.
    """

    def _score(self, X: Any, separable: list[Branch]) -> list[tuple[np.ndarray, np.ndarray]]:
        return [_untied(_fisher(X, branch)) for branch in track(separable, "Fisher scores")]


class HierMRMR(BranchSelector):
    """Greedily, the feature with most information on the children less its mean information with those chosen.

    Features are divided into five quantile bins, and children are grouped as in HierFisher. The search covers the 1,000
    most relevant features; the rest follow by relevance. Scores fall evenly from 1 in the order of choice.

    Parameters
    ----------
    hierarchy : networkx.DiGraph
        A tree, forest or DAG, with edges from parent to child.
    keep : float, default=0.2
        The share of the features that each class keeps.

    Attributes
    ----------
    feature_scores_, ranking_, separable_
        As for every `BranchSelector`.
    """

    def _score(self, X: Any, separable: list[Branch]) -> list[tuple[np.ndarray, np.ndarray]]:
        refuse_if_large("HierMRMR", X.shape[0], min(X.shape[1], MRMR_POOL))
        orders = (_mrmr_order(X[branch.rows], branch) for branch in track(separable, "mRMR"))
        return [_untied(1 - np.argsort(order) / len(order)) for order in orders]


class RandomFeatures(BranchSelector):
    """The control: each class ranks the features at random.

    Parameters
    ----------
    hierarchy : networkx.DiGraph
        A tree, forest or DAG, with edges from parent to child.
    keep : float, default=0.2
        The share of the features that each class keeps.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    feature_scores_, ranking_, separable_
        As for every `BranchSelector`.
    """

    def __init__(self, hierarchy: Any, *, keep: float = 0.2, random_state: Any = 0) -> None:
        super().__init__(hierarchy, keep=keep)
        self.random_state = random_state

    def _score(self, X: Any, separable: list[Branch]) -> list[tuple[np.ndarray, np.ndarray]]:
        rng = check_random_state(self.random_state)
        return [_untied(rng.random_sample(X.shape[1])) for _ in separable]


def _untied(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return scores, np.zeros(len(scores))


def _groups(branch: Branch) -> np.ndarray:
    """Rows × partitions × groups: one partition by child on single paths, else each child against the rest."""
    member = branch.member[:, branch.varies]
    if branch.single_path:
        return np.column_stack([member, branch.stops])[:, None, :]
    return np.stack([member, ~member], axis=2)


def _fisher(X: Any, branch: Branch) -> np.ndarray:
    groups = _groups(branch)
    gram = Gram(X, branch.rows, (groups - groups.mean(axis=0)).reshape(len(groups), -1), form=False)
    between = (gram.cross.reshape(-1, *groups.shape[1:]) ** 2 / np.maximum(groups.sum(axis=0), 1)).sum(axis=2)
    total = np.where(gram.diagonal > 0, gram.diagonal, 1)[:, None]
    return (between / np.maximum(total - between, 1e-9 * total)).mean(axis=1)


def _mrmr_order(X: Any, branch: Branch) -> np.ndarray:
    groups = _groups(branch)
    starts = np.arange(groups.shape[1]) * groups.shape[2]
    by_column = X if isinstance(X, np.ndarray) else X.tocsc()
    blocks = (_binned(by_column[:, j : j + MRMR_POOL]) for j in range(0, X.shape[1], MRMR_POOL))
    relevance = np.hstack(
        [_information(*bins, groups.reshape(len(groups), -1), starts).mean(axis=1) for bins in blocks]
    )
    ranked = np.argsort(-relevance.round(9), kind="stable")
    # A feature that says nothing on the children repeats nothing either, and would be chosen early.
    pool = ranked[: min(max(np.count_nonzero(relevance > 1e-9), 1), MRMR_POOL)]
    bins = _binned(by_column[:, pool])
    shared = _information(*bins, *bins)
    open_, repeated, order = relevance[pool], np.zeros(len(pool)), []
    for count in range(len(pool)):
        order.append(best := (open_ - repeated / max(count, 1)).round(9).argmax())
        open_[best] = -np.inf
        repeated += shared[best]
    return np.concatenate([pool[order], ranked[len(pool) :]])


def _binned(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """A column for each occupied bin of each feature, and the column at which each feature starts."""
    X = dense(X)
    ordered = np.sort(X, axis=0)
    edges = ordered[(len(X) - 1) * np.arange(1, BINS) // BINS]
    # An edge at the largest value would separate nothing, as with a 0/1 feature that is mostly 1.
    codes: Any = sum((edge < X) | (ordered[-1] == X) for edge in edges)
    marks = (codes[:, :, None] == np.arange(BINS)).reshape(len(X), -1)
    occupied = np.flatnonzero(marks.any(axis=0))
    return marks[:, occupied], np.searchsorted(occupied, np.arange(X.shape[1]) * BINS)


def _information(A: np.ndarray, a_starts: np.ndarray, B: np.ndarray, b_starts: np.ndarray) -> np.ndarray:
    """The mutual information of each variable in A with each in B, both given as in `_binned`."""
    n_rows = len(A)
    counts = np.zeros((A.shape[1], B.shape[1]), np.float32)
    for start in range(0, n_rows, CHUNK_ROWS):
        checkpoint()
        left = A[start : start + CHUNK_ROWS].astype(np.float32)
        counts += left.T @ (left if B is A else B[start : start + CHUNK_ROWS].astype(np.float32))
    shares = np.arange(n_rows + 1) / n_rows
    terms = xlogy(shares, shares)
    joint = np.add.reduceat(np.add.reduceat(terms[counts.astype(np.intp)], a_starts), b_starts, axis=1)
    return joint - np.add.reduceat(terms[A.sum(0)], a_starts)[:, None] - np.add.reduceat(terms[B.sum(0)], b_starts)
