"""One kernel model for all classes: what the features can give without selection."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from mlcore.data.errors import TooLarge
from mlcore.data.labels import Labels
from mlcore.evaluation.thresholds import tune_threshold
from mlcore.hierarchical.base import HierarchicalClassifier
from mlcore.learners.estimator import Prediction
from mlcore.learners.kernel_ridge import TUNING_ROWS, KernelModel, fit_kernel_ridge
from mlcore.runtime.progress import step, track

COMPONENTS = 128
MOST_CELLS = 60_000_000
MOST_STRETCH = 1.5


class HierarchicalKernelRidge(HierarchicalClassifier):
    """Gaussian kernel ridge on all features and classes, made consistent with the hierarchy.

    It predicts the labels' principal components and shrinks each by how well it can be predicted, so that rare
    classes borrow from those they go with. The shrinkage, width, penalty and threshold, and whether rows are scaled
    to unit length, all come from held-out predictions of the training rows.
    """

    def __init__(self, hierarchy: Any, *, random_state: int | None = 0) -> None:
        self.hierarchy = hierarchy
        self.random_state = random_state

    def _fit(self, X: Any, labels: Labels, groups: np.ndarray | None) -> None:
        labels = self.hierarchy_.close(labels)
        rows = np.flatnonzero(~labels.unlabelled)
        if len(rows) * labels.shape[1] > MOST_CELLS:
            raise TooLarge(
                f"Kernel ridge takes at most {MOST_CELLS:,} rows × classes, and this has {len(rows):,} × "
                f"{labels.shape[1]:,}. Use a sample of the rows.",
                rows=MOST_CELLS // labels.shape[1],
            )
        X, Y, groups = X[rows], labels.select(rows).dense(), None if groups is None else np.asarray(groups)[rows]
        self.mean_ = labels.positives / np.maximum(labels.known, 1)
        unknown = np.isnan(Y)
        centred = np.where(unknown, 0, Y - self.mean_)
        axes = randomized_svd(centred, COMPONENTS, n_iter=2, random_state=self.random_state)[2]
        with step(0, 0.7):
            tuned = self._tune(X, centred @ axes.T, groups)
        with step(0.7, 1):
            # Unknown cells start at their class's mean, and then take their held-out predictions.
            for _ in track(range(3 if unknown.any() else 1)):
                held_out = self._fit_shrunk(self._view(X), centred, axes, tuned, groups)
                centred[unknown] = held_out[unknown]
        self.threshold_ = tune_threshold(Y, self._consistent(held_out), at_least_one=False).value

    def _predict(self, X: Any) -> Prediction:
        predicted = self.model_.predict(self._view(X))
        scores = self._consistent(predicted)[:, : self.hierarchy_.n_columns]
        return Prediction(scores > self.threshold_, scores, self.threshold_)

    def _view(self, X: Any) -> Any:
        return normalize(X) if self.unit_rows_ else X

    def _tune(self, X: Any, components: np.ndarray, groups: Any) -> KernelModel:
        rows = np.sort(np.random.default_rng(self.random_state).permutation(X.shape[0])[:TUNING_ROWS])
        X, components, groups = X[rows], components[rows], None if groups is None else groups[rows]
        fits = [fit_kernel_ridge(view, components, groups, self.random_state) for view in track((X, normalize(X)))]
        best = int(np.argmin([np.square(components - fit.held_out).sum() for fit in fits]))
        self.unit_rows_ = bool(best)
        return fits[best].model

    def _fit_shrunk(self, X: Any, centred: np.ndarray, axes: np.ndarray, tuned: KernelModel, groups: Any) -> np.ndarray:
        """Fit `model_`, and return its held-out predictions. What the axes leave over is shrunk as one."""
        fit = fit_kernel_ridge(X, centred, groups, self.random_state, tuned.gamma, tuned.alpha)
        held_out = np.asarray(fit.held_out)
        truth, said = centred @ axes.T, held_out @ axes.T
        agreement, size = (truth * said).sum(axis=0), (said * said).sum(axis=0)
        each = _slope(agreement, size)
        rest = _slope(np.vdot(centred, held_out) - agreement.sum(), np.vdot(held_out, held_out) - size.sum())

        def shrunk(values: np.ndarray) -> np.ndarray:
            return rest * values + (values @ axes.T * (each - rest)) @ axes

        self.model_ = replace(fit.model, weights=shrunk(fit.model.weights), intercept=shrunk(fit.model.intercept))
        return shrunk(held_out)

    def _consistent(self, centred: np.ndarray) -> np.ndarray:
        """Scores from 0 to 1 in which a class is raised to the best of its children."""
        scores = np.ascontiguousarray((centred + self.mean_).clip(0, 1).T)
        for node in self.hierarchy_.inner[:0:-1]:
            scores[node] = scores[[node, *self.hierarchy_.children[node]]].max(axis=0)
        return scores.T


def _slope(agreement: Any, size: Any) -> Any:
    return np.clip(agreement / np.maximum(size, 1e-9), 0, MOST_STRETCH)
