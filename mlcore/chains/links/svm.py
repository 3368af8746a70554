"""RBF SVM links on a precomputed kernel: the features' part of each distance is found once for all links."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn import config_context
from sklearn.svm import SVC

from mlcore.chains.links.base import Link, Place, SeparateLinks, train_each
from mlcore.data.errors import TooLarge
from mlcore.learners.linalg import squared_distances, squared_norms

C = 100
MAX_ROWS = 8000
CHUNK_CELLS = 1 << 17


@dataclass(frozen=True)
class KernelRows:
    """Rows to measure against the training rows. Their distances are kept only while that takes little memory."""

    X: Any
    training: Any
    distances: np.ndarray | None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.X.shape

    def to(self, support: np.ndarray, rows: slice) -> np.ndarray:
        if self.distances is None:
            return squared_distances(self.X[rows], self.training[support]).astype(np.float32)
        return self.distances[rows].take(support, axis=1)


@dataclass(frozen=True)
class SvmLink(Link):
    Y: np.ndarray
    before: list[int]
    gamma: float
    support: np.ndarray
    dual: np.ndarray
    intercept: float

    def score(self, rows: KernelRows, passed: np.ndarray) -> np.ndarray:
        theirs, margins = self.Y[self.support][:, self.before], np.empty(len(passed))
        for start in range(0, len(passed), 512):
            part = slice(start, start + 512)
            kernel = _kernel(rows.to(self.support, part), passed[part][:, self.before], theirs, self.gamma)
            margins[part] = kernel @ self.dual
        return expit(margins + self.intercept)


class SvmLinks(SeparateLinks):
    """What `SVC(C=100, gamma="scale")` learns from the features and the earlier labels."""

    def __init__(self, X: Any, Y: np.ndarray) -> None:
        check_rows(X.shape[0])
        super().__init__(Y)
        self._sums = float(X.sum()), float(squared_norms(X).sum())
        self._offset = None if sparse.issparse(X) else X.mean(axis=0)
        self._X = self._centred(X)
        self._distances = squared_distances(self._X).astype(np.float32)

    def prepare(self, X: Any) -> KernelRows:
        X = self._centred(X)
        kept = squared_distances(X, self._X).astype(np.float32) if X.shape[0] <= MAX_ROWS else None
        return KernelRows(X, self._X, kept)

    def train(self, places: list[Place]) -> list[tuple[Link, float]]:
        return train_each(self._train_one, places)

    def _train_one(self, label: int, before: tuple[int, ...]) -> Link:
        columns = sorted(before)
        earlier = self.Y[:, columns]
        gamma = self._gamma(earlier)
        kernel = _kernel(self._distances, earlier, earlier, gamma)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model = SVC(C=C, kernel="precomputed").fit(kernel, self.Y[:, label].astype(int))
        return SvmLink(self.Y, columns, gamma, model.support_, model.dual_coef_[0], model.intercept_[0])

    def feature_kernel(self, X: Any) -> np.ndarray:
        """The kernel from these rows to the training rows, on the features alone."""
        return np.exp(-self._gamma(self.Y[:, :0]) * squared_distances(self._centred(X), self._X))

    def _gamma(self, earlier: np.ndarray) -> float:
        width = self._X.shape[1] + earlier.shape[1]
        mean, square = ((value + earlier.sum()) / (len(earlier) * width) for value in self._sums)
        return 1 / (width * (square - mean**2)) if square > mean**2 else 1.0

    def _centred(self, X: Any) -> Any:
        return X if self._offset is None else np.asarray(X - self._offset)


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise TooLarge(
            f"The SVM trains on at most {MAX_ROWS:,} rows, and this has {count:,}. "
            "Use a sample of the rows, or another learner.",
            rows=MAX_ROWS,
        )


def _kernel(distances: np.ndarray, ours: np.ndarray, theirs: np.ndarray, gamma: float) -> np.ndarray:
    """exp(−gamma × (feature distances + label distances)), in pieces that fit the processor's cache."""
    left = np.column_stack([ours, ours.sum(axis=1), np.ones(len(ours))]).astype(np.float32)
    right = np.vstack([-2 * theirs.T, np.ones(len(theirs)), theirs.sum(axis=1)]).astype(np.float32)
    kernel = np.empty(distances.shape)
    height = max(CHUNK_CELLS // distances.shape[1], 1)
    for start in range(0, len(kernel), height):
        rows = slice(start, start + height)
        part = left[rows] @ right
        part += distances[rows]
        part *= np.float32(-gamma)
        kernel[rows] = np.exp(part, out=part)
    return kernel
