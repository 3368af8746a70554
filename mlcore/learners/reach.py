"""How far a row lies outside all that a model was trained on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.evaluation.calibration import row_blocks
from mlcore.features.scaling import sparse_range
from mlcore.learners.linalg import squared_norms

# In units of the training rows' typical distance from their centre.
CLIPPED, TRUSTED, UNTRUSTED = 0.25, 2.5, 6.0
# One stray number is common and says little about the rest of its row, so a row's worst feature counts only this much.
STRAY_WEIGHT = 0.2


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
        (total, worst), low, high = np.zeros((2, X.shape[0])), self.low, self.high
        if sparse.issparse(X):
            # Where a feature's range leaves out 0, its empty cells count too, so those few are made dense.
            is_full, gaps = (low > 0) | (high < 0), X.data - X.data.clip(low[X.indices], high[X.indices])
            cells = np.flatnonzero((gaps != 0) & ~is_full[X.indices])
            rows = np.searchsorted(X.indptr, cells, "right") - 1
            np.add.at(total, rows, gaps[cells] ** 2)
            np.maximum.at(worst, rows, gaps[cells] ** 2)
            X, low, high = X[:, is_full].toarray(), low[is_full], high[is_full]
        for block in row_blocks(X):
            outside = (X[block] - np.clip(X[block], low, high)) ** 2
            total[block] += outside.sum(axis=1)
            worst[block] = np.maximum(worst[block], outside.max(axis=1, initial=0))
        distance = np.sqrt(np.maximum(total - worst, 0) + STRAY_WEIGHT**2 * worst)
        return np.interp(distance / self.radius, (TRUSTED, UNTRUSTED), (1, 0))
