"""One kernel model for all classes: what the features can give without selection."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mlcore.evaluation.thresholds import tune_cut
from mlcore.hierarchical.base import HierarchicalClassifier
from mlcore.hierarchical.branches import checked_features, checked_training
from mlcore.learners.kernel_ridge import fit_kernel_ridge


class HierarchicalKernelRidge(HierarchicalClassifier):
    """Gaussian kernel ridge on all features and classes, made consistent with the hierarchy.

    Its width, penalty and cut are tuned on held-out predictions of the training rows.
    """

    def __init__(self, hierarchy: Any, *, random_state: int | None = 0) -> None:
        self.hierarchy = hierarchy
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X, self.taxonomy_, labels = checked_training(self, X, y)
        Y = self.taxonomy_.close(labels).dense()
        fit = fit_kernel_ridge(X, Y, groups, self.random_state)
        self.model_ = fit.model
        self.cut_ = tune_cut(Y, fit.held_out)
        return self

    def label(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        s = self.model_.predict(checked_features(self, X, reset=False))[:, :-1]
        return s > self.cut_.value, s
