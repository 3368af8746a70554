"""Controls that give every row the same classes. H-F1 counts the root, so even these can score well."""

from abc import abstractmethod
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from mlcore.data.labels import Labels
from mlcore.hierarchical.base import HierarchicalClassifier
from mlcore.learners.estimator import Prediction

MOST_CLASSES, MOST_ROWS = 200, 20_000


class _FixedAnswer(HierarchicalClassifier):
    """The features are ignored, and each class scores its share of the training rows."""

    def __init__(self, hierarchy: Any) -> None:
        self.hierarchy = hierarchy

    @abstractmethod
    def _answer(self, closed: Labels) -> Any:
        """The positions of the classes to give."""

    def _fit(self, X: Any, labels: Labels, groups: np.ndarray | None) -> None:
        closed, columns = self.hierarchy_.close(labels), self.hierarchy_.n_columns
        self.answer_ = np.isin(np.arange(columns), self._answer(closed))
        self.shares_ = closed.positives[:columns] / np.count_nonzero(~closed.unlabelled)

    def _predict(self, X: Any) -> Prediction:
        return Prediction(np.tile(self.answer_, (X.shape[0], 1)), np.tile(self.shares_, (X.shape[0], 1)))


class CommonestPath(_FixedAnswer):
    """The class at which most training rows end, with its ancestors."""

    def _answer(self, closed: Labels) -> list[int]:
        classes = self.hierarchy_
        upward = sparse.csr_array(nx.adjacency_matrix(classes.graph, classes.names, bool).T)[:-1, :-1]
        ends = closed.positives - (closed.on @ upward).sum(axis=0)
        name = classes.names[ends.argmax()]
        return [classes.position[node] for node in (name, *nx.ancestors(classes.graph, name))]


class BestFixedAnswer(_FixedAnswer):
    """As many of the commonest classes as give the training rows the best H-F1, which may be none."""

    def _answer(self, closed: Labels) -> np.ndarray:
        parents_first = np.array(self.hierarchy_.order[1:])
        commonest = parents_first[np.argsort(-closed.positives[parents_first], kind="stable")[:MOST_CLASSES]]
        rows = np.flatnonzero(~closed.unlabelled)
        on = closed.on[rows[:: -(-len(rows) // MOST_ROWS)]]
        hits = np.cumsum(np.column_stack([np.ones(on.shape[0]), on[:, commonest].toarray()]), axis=1)
        f1 = hits / (on.sum(axis=1)[:, None] + 2 + np.arange(len(commonest) + 1))
        return commonest[: f1.mean(axis=0).argmax()]
