"""The training rows of each inner class, and which of its children they belong to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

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


def branches(classes: MatchedHierarchy, labels: Labels, nodes: Any = None) -> list[Branch]:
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
    for node in classes.inner if nodes is None else nodes:
        rows = np.flatnonzero(~labels.unlabelled) if node == classes.root else _rows(on, node)
        place[rows] = np.arange(len(rows))
        member, known = marks(on, classes.children[node], len(rows)), np.ones(len(rows), bool)
        if unknown.nnz:
            blank = marks(unknown, classes.children[node], len(rows))
            known &= ~blank[:, ~blank.all(axis=0)].any(axis=1)
        place[rows] = -1
        found.append(Branch(node, rows[known], member[known]))
    return found


def _rows(cells: sparse.csc_array, column: int) -> np.ndarray:
    return cells.indices[cells.indptr[column] : cells.indptr[column + 1]]
