"""How far a row lies outside all that a model was trained on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.evaluation.calibration import row_blocks
from mlcore.features.scaling import sparse_range
from mlcore.learners.linalg import dense, squared_norms

# In units of the training rows' typical distance from their centre.
CLIPPED, TRUSTED, UNTRUSTED = 0.25, 2.5, 6.0


@dataclass(frozen=True)
class Reach:
    """The range of each feature in the training rows, and their root mean squared distance from their centre."""

    low: np.ndarray
    high: np.ndarray
    radius: float

    @classmethod
    def of(cls, X: Any) -> "Reach":
        mean = np.asarray(X.mean(axis=0), float).ravel()
        if sparse.issparse(X):
            variance = squared_norms(X).mean(dtype=float) - mean @ mean
            low, high = sparse_range(X)
        else:
            variance = sum(X[:, start : start + 256].var(axis=0).sum() for start in range(0, X.shape[1], 256))
            low, high = X.min(axis=0), X.max(axis=0)
        return cls(low, high, float(np.sqrt(variance)) if variance > 1e-12 else 1.0)

    def clipped(self, X: Any) -> Any:
        """`X` with each value kept near its feature's range, so that no stray number outweighs the rest of its row."""
        margin = CLIPPED * self.radius
        low, high = self.low - margin, self.high + margin
        if sparse.issparse(X):
            return sparse.csr_array((X.data.clip(low[X.indices], high[X.indices]), X.indices, X.indptr), X.shape)
        return X.clip(low, high)

    def trust(self, X: Any) -> np.ndarray:
        """For each row, 1 within or near the training rows' ranges, falling to 0 far outside them."""
        if sparse.issparse(X):
            at_zero = np.clip(0, self.low, self.high) ** 2
            outside = (X.data - np.clip(X.data, self.low[X.indices], self.high[X.indices])) ** 2 - at_zero[X.indices]
            squared = dense(sparse.csr_array((outside, X.indices, X.indptr), X.shape).sum(axis=1)) + at_zero.sum()
        else:
            squared = np.zeros(len(X))
            for rows in row_blocks(X):
                squared[rows] = squared_norms(X[rows] - np.clip(X[rows], self.low, self.high))
        return np.interp(np.sqrt(np.maximum(squared, 0)) / self.radius, (TRUSTED, UNTRUSTED), (1, 0))
