"""What the hierarchical classifiers have in common."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin

from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.evaluation.hierarchical import hierarchical_f1


class HierarchicalClassifier(MultiOutputMixin, ClassifierMixin, BaseEstimator):
    """`predict` and `decision_function` have the columns of Y, and never put a class above one of its parents."""

    hierarchy_: MatchedHierarchy

    @property
    def classes_(self) -> np.ndarray:
        return np.arange(self.hierarchy_.n_columns)

    @abstractmethod
    def label(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """`predict` and `decision_function` in one pass."""

    def predict(self, X: Any) -> np.ndarray:
        """1 or 0 for each class, closed upward."""
        return self.label(X)[0].astype(int)

    def decision_function(self, X: Any) -> np.ndarray:
        """A score from 0 to 1 for each class."""
        return self.label(X)[1]

    def score(self, X: Any, y: Any) -> float:
        """The mean hierarchical F1."""
        return hierarchical_f1(y, self.predict(X), self.hierarchy_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = True
        tags.target_tags.single_output = tags.classifier_tags.multi_class = False
        return tags
