"""Links made of any scikit-learn classifier."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone

from mlcore.chains.links.base import Link, Place, SeparateLinks, train_each


@dataclass(frozen=True)
class EstimatorLink(Link):
    model: Any
    before: list[int]

    def score(self, rows: Any, passed: np.ndarray) -> np.ndarray:
        X = _joined(rows, passed[:, self.before])
        on = np.asarray(self.model.predict(X)) == 1
        # scikit-learn's own way to say that a classifier lacks one of these is to lack the attribute.
        if hasattr(self.model, "decision_function"):
            scores = expit(np.ravel(self.model.decision_function(X)))
        elif hasattr(self.model, "predict_proba"):
            scores = self.model.predict_proba(X)[:, 1]
        else:
            return on.astype(float)
        # A classifier may have a rule of its own, and 0.5 must stand for it.
        return np.where(on, np.maximum(scores, np.nextafter(0.5, 1)), np.minimum(scores, 0.5))


class EstimatorLinks(SeparateLinks):
    def __init__(self, X: Any, Y: np.ndarray, estimator: Any) -> None:
        super().__init__(Y)
        self._X, self._estimator = X, estimator

    def prepare(self, X: Any) -> Any:
        return X

    def identity(self, label: int, before: tuple[int, ...]) -> Hashable:
        return label, before  # trees and others depend on the order of their columns

    def train(self, places: list[Place]) -> list[tuple[Link, float]]:
        return train_each(self._train_one, places)

    def _train_one(self, label: int, before: tuple[int, ...]) -> Link:
        X = _joined(self._X, self.Y[:, list(before)])
        return EstimatorLink(clone(self._estimator).fit(X, self.Y[:, label].astype(int)), list(before))


def _joined(X: Any, labels: np.ndarray) -> Any:
    if not sparse.issparse(X):
        return np.hstack([X, labels])
    joined = sparse.hstack([X, sparse.csr_array(labels)], format="csr")
    joined.indices, joined.indptr = sparse.safely_cast_index_arrays(joined)  # libsvm takes no 64-bit indices
    return joined
