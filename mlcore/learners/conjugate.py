"""Ridge regression for many targets at once, by preconditioned conjugate gradients in single precision."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.learners.linalg import SplitMatrix, filled_cells, inner_products, inverse_cholesky, squared_norms
from mlcore.runtime.progress import checkpoint

PROBES = 32
# This leaves the residuals within about 2% of the exact ones.
TOLERANCE, MOST_STEPS = 0.05, 200
GRAM_ROWS = 4096


@dataclass(frozen=True)
class RidgeSystem:
    """XᵀX + αI for centred columns.

    X holds the columns in `order`, fullest first, which keeps the busiest weights in the processor's cache. The first
    columns overlap most, so the preconditioner inverts their block exactly (`head`), and the rest's `diagonal`.
    """

    X: SplitMatrix
    order: np.ndarray
    mean: np.ndarray
    lengths: np.ndarray
    alpha: float
    head: np.ndarray
    diagonal: np.ndarray

    @classmethod
    def of(cls, X: Any, alpha: float, head_columns: int) -> "RidgeSystem":
        n, order = X.shape[0], np.argsort(-filled_cells(X), kind="stable")
        X = (X[:, order] if sparse.issparse(X) else X).astype(np.float32, copy=False)
        split = SplitMatrix.of(X)
        mean = split.transposed_times(np.ones((n, 1), np.float32))[:, 0] / n
        centre = mean[: head_columns + min(split.full.shape[1], 1000)].astype(float)
        gram = -n * np.outer(centre, centre)
        for start in range(0, n, GRAM_ROWS):
            gram += inner_products(X[start : start + GRAM_ROWS, : len(centre)].T)
        # The second term covers rounding, which could leave the block short of positive definite.
        gram.flat[:: len(gram) + 1] += alpha + 1e-4 * (gram.diagonal() + n * centre**2)
        root = inverse_cholesky(gram)
        squares = np.bincount(X.indices, X.data**2, X.shape[1]) if sparse.issparse(X) else squared_norms(X.T)
        diagonal = (np.maximum(squares - n * mean**2, 0) + alpha).astype(np.float32)[:, None]
        return cls(split, order, mean, squared_norms(X), alpha, (root.T @ root).astype(np.float32), diagonal)

    def solve(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights, in `order`, and the residuals for each column of `targets`, which is overwritten."""
        residuals = _centred(targets)
        gradient = self.X.transposed_times(residuals)
        weights, direction = np.zeros_like(gradient), self._precondition(gradient)
        size = _dots(gradient, direction)
        for _ in range(MOST_STEPS):
            checkpoint()
            moved = _centred(self.X.times(direction))
            length = size / np.maximum(_dots(moved, moved) + self.alpha * _dots(direction, direction), 1e-20)
            moved *= length
            residuals -= moved
            weights += length * direction
            gradient = self.X.transposed_times(residuals)
            gradient -= self.alpha * weights
            better = self._precondition(gradient)
            size, before = _dots(gradient, better), size
            if (size <= TOLERANCE**2 * _dots(residuals, residuals) + 1e-8).all():
                break
            direction *= size / np.maximum(before, 1e-20)
            direction += better
        return weights, residuals

    def residual_shares(self, rng: np.random.Generator) -> np.ndarray:
        """An estimate of 1 − leverage for each row.

        Each row has a random sign in one probe, so the other rows' share of its residual averages to nothing.
        """
        n = len(self.lengths)
        cells, signs = (np.arange(n), rng.permutation(n) % PROBES), rng.choice(np.array([-1, 1], np.float32), n)
        probes = np.zeros((n, PROBES), np.float32)
        probes[cells] = signs
        return np.clip(self.solve(probes)[1][cells] * signs, self.alpha / (self.alpha + self.lengths), 1)

    def _precondition(self, gradient: np.ndarray) -> np.ndarray:
        scaled = gradient / self.diagonal
        scaled[: len(self.head)] = self.head @ gradient[: len(self.head)]
        return scaled


def _centred(columns: np.ndarray) -> np.ndarray:
    columns -= np.ones(len(columns), np.float32) @ columns / len(columns)
    return columns


def _dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)
