"""Features along their principal axes, where every ridge solve is a division."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from mlcore.data.errors import TooLarge
from mlcore.learners.linalg import best_storage, dense, inner_products
from mlcore.runtime.progress import checkpoint

MAX_EXACT = 4_000  # with more rows and more features than this, only the leading axes are kept
LEADING_AXES = 1_000
MAX_CELLS = 500_000_000
SINGLE_FROM = 200_000  # feature cells; single precision doubles the speed where time matters


@dataclass(frozen=True)
class Basis:
    """`scores` = (X − mean) @ axes, with orthogonal columns whose squared lengths are `spectrum`.

    The axes also divide each feature by its range. Results then do not depend on units, and rare binary features
    are not blown up as they are by standardising.
    """

    mean: np.ndarray
    axes: np.ndarray
    scores: np.ndarray
    spectrum: np.ndarray

    @classmethod
    def of(cls, X: Any) -> "Basis":
        """From a float array or CSR matrix without missing values."""
        rows, features = X.shape
        rank = min(X.shape) if min(X.shape) <= MAX_EXACT else LEADING_AXES
        if max(X.shape) * rank > MAX_CELLS:
            raise TooLarge(
                f"{rows:,} rows × {features:,} features are too many to complete labels. Use fewer rows.",
                rows=MAX_CELLS // (rank if rows >= features else features),
            )
        dtype = np.float32 if rows * features >= SINGLE_FROM else np.float64
        X = best_storage(X)
        mean = np.asarray(X.mean(axis=0)).ravel()
        high, low = (np.ravel(dense(end)) for end in (X.max(axis=0), X.min(axis=0)))
        varies = high - low > 1e-12 * np.maximum(abs(high), abs(low))
        weight = np.divide(1, high - low, out=np.zeros(features), where=varies)
        if sparse.issparse(X):
            scaled, offset = sparse.csr_array(X) @ sparse.diags_array(weight), mean * weight
        else:
            scaled, offset = X - mean, np.zeros(features)
            scaled *= weight
        spectrum, axes = _principal_axes(scaled, offset, rank)
        axes = axes.astype(dtype)
        scores = scaled.astype(dtype, copy=False) @ axes
        scores -= (offset @ axes).astype(dtype)
        return cls(mean, axes * weight[:, None], scores, spectrum)

    def project(self, X: Any) -> np.ndarray:
        """The scores of other rows."""
        return (X @ self.axes - self.mean @ self.axes).astype(self.scores.dtype)

    @property
    def dtype(self) -> np.dtype:
        return self.scores.dtype


def _principal_axes(X: Any, offset: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues and eigenvectors of (X − offset)ᵀ(X − offset), without those that are zero."""
    rows, features = X.shape
    if rank < min(X.shape):
        span = randomized_svd(X, rank, n_iter=2, random_state=0)[2].T
        spectrum, axes = _principal_axes(X @ span, offset @ span, rank)
        return spectrum, span @ axes
    if features <= rows:
        return _eigen(inner_products(X.T) - rows * np.outer(offset, offset))
    shift = X @ offset
    spectrum, left = _eigen(inner_products(X) - shift - shift[:, None] + offset @ offset)
    return spectrum, (X.T @ left - np.outer(offset, left.sum(axis=0))) / np.sqrt(spectrum)


def _eigen(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    checkpoint()
    values, vectors = np.linalg.eigh(gram)
    kept = values > 1e-9 * max(values[-1], 1.0)
    return values[kept], vectors[:, kept]
