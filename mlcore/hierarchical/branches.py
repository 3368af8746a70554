"""The training rows of each inner class, and which of its children they belong to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.data.matched_hierarchy import MatchedHierarchy


@dataclass(frozen=True, eq=False)
class Branch:
    """An inner class. `member` is its `rows` × its children, true where the row belongs to the child."""

    node: int
    rows: np.ndarray
    member: np.ndarray

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows in each child."""
        return self.member.sum(axis=0)

    @cached_property
    def varies(self) -> np.ndarray:
        """The children that hold some of the rows but not all."""
        return (self.counts > 0) & (self.counts < len(self.rows))

    @cached_property
    def separable(self) -> bool:
        return bool(self.varies.any())

    @property
    def stops(self) -> np.ndarray:
        """The rows that belong to no child."""
        return np.asarray(~self.member.any(axis=1))

    @property
    def single_path(self) -> bool:
        """Whether no row belongs to two children."""
        return bool((~self.stops).sum() == self.counts.sum())

    def centred(self) -> np.ndarray:
        return self.member - self.counts / max(len(self.rows), 1)

    def similarity(self) -> tuple[np.ndarray, np.ndarray]:
        """The cosine similarity of membership among the children, and of each with this class; 0 if empty."""
        lengths = np.sqrt(self.counts)
        unit = self.member / np.maximum(lengths, 1)
        return unit.T @ unit, lengths / np.sqrt(max(len(self.rows), 1))


def branches(taxonomy: MatchedHierarchy, labels: Labels, nodes: Any = None) -> list[Branch]:
    """A Branch for each of `nodes`, by default every inner class, parents first. `labels` must be closed.

    A class leaves out the rows where one of its children is unknown. A child that is unknown in all of them is empty.
    """
    on, unknown = labels.on.tocsc(), labels.unknown.tocsc()
    place = np.full(labels.shape[0], -1)

    def marks(cells: sparse.csc_array, children: tuple[int, ...], n_rows: int) -> np.ndarray:
        found = np.zeros((n_rows + 1, len(children)), bool)  # The last row takes the rows of other classes.
        for k, child in enumerate(children):
            found[place[_rows(cells, child)], k] = True
        return found[:-1]

    found = []
    for node in taxonomy.inner if nodes is None else nodes:
        rows = np.flatnonzero(~labels.unlabelled) if node == taxonomy.root else _rows(on, node)
        place[rows] = np.arange(len(rows))
        member, known = marks(on, taxonomy.children[node], len(rows)), np.ones(len(rows), bool)
        if unknown.nnz:
            blank = marks(unknown, taxonomy.children[node], len(rows))
            known &= ~blank[:, ~blank.all(axis=0)].any(axis=1)
        place[rows] = -1
        found.append(Branch(node, rows[known], member[known]))
    return found


def _rows(cells: sparse.csc_array, column: int) -> np.ndarray:
    return cells.indices[cells.indptr[column] : cells.indptr[column + 1]]


def checked_features(estimator: Any, X: Any, reset: bool = True) -> Any:
    """`X` as a float array or CSR array, with scikit-learn's checks of its columns."""
    X = validate_data(estimator, X, reset=reset, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False)
    if not np.isfinite(X.data if sparse.issparse(X) else X).all():
        raise DataError("X holds NaN or infinity. Fill missing values first, with a SimpleImputer in a Pipeline.")
    return sparse.csr_array(X) if sparse.issparse(X) else X


def checked_training(estimator: Any, X: Any, Y: Any) -> tuple[Any, MatchedHierarchy, Labels]:
    """What `fit` was given, checked, with the labels matched to `estimator.hierarchy` and closed."""
    X = checked_features(estimator, X)
    if Y is None:
        raise DataError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    labels = Labels.of(Y)
    if labels.shape[0] != X.shape[0]:
        raise DataError(f"X has {X.shape[0]} rows but Y has {labels.shape[0]}.")
    if labels.unlabelled.all():
        raise DataError("No row has a known label, so there is nothing to learn from.")
    taxonomy = MatchedHierarchy.of(estimator.hierarchy, Y)
    return X, taxonomy, taxonomy.close(labels)
