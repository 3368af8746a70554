"""What the hierarchical estimators have in common."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.evaluation.hierarchical import class_columns, hierarchical_row_scores
from mlcore.learners.estimator import MultiLabelClassifier


class HierarchicalClassifier(MultiLabelClassifier):
    """A classifier that never puts a class above one of its parents. Its `score` is the mean hierarchical F1.

    Results have the columns of Y or, if Y was tag lists, a column for every class in the order of the hierarchy.

    Attributes
    ----------
    hierarchy_ : MatchedHierarchy
        The hierarchy, matched to the columns of the results.
    """

    hierarchy: Any

    def _training_labels(self, Y: Any) -> Labels:
        self.hierarchy_, labels = matched_labels(self.hierarchy, Y)
        return labels

    def _score(self, truth: np.ndarray, on: np.ndarray, weights: np.ndarray) -> float:
        return float(np.average(hierarchical_row_scores(truth, on, self.hierarchy_)["h_f1"], weights=weights))


def matched_labels(hierarchy: Any, Y: Any) -> tuple[MatchedHierarchy, Labels]:
    """The hierarchy matched to training labels of any form, and those labels under the names of their classes."""
    Y = class_columns(Y, hierarchy)
    labels = Labels.of(Y)
    if labels.unlabelled.all():
        raise DataError("No row has a known label, so there is nothing to learn from.")
    classes = MatchedHierarchy.of(hierarchy, Y)
    return classes, replace(labels, names=tuple(map(str, classes.names[: labels.shape[1]])))
