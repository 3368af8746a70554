"""The dual system of ridge regression, solved for many right-hand sides at once by conjugate gradients."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.learners.linalg import SplitMatrix, filled_cells, inner_products, inverse_cholesky, squared_norms
from mlcore.runtime.progress import checkpoint

PROBES = 32
TOLERANCE, MOST_STEPS = 0.04, 200
GRAM_ROWS = 4096


@dataclass(frozen=True)
class DualSystem:
    """XXᵀ + αI for centred columns, in single precision.

    X holds the columns in `order`, fullest first, which keeps the busiest weights in the processor's cache. The
    preconditioner is exact in the first of them, the `head`, whose penalised Gram matrix has the inverse `core`.
    """

    X: SplitMatrix
    order: np.ndarray
    mean: np.ndarray
    lengths: np.ndarray
    alpha: float
    head: SplitMatrix
    core: np.ndarray

    @classmethod
    def of(cls, X: Any, alpha: float, head_columns: int) -> "DualSystem":
        n, order = X.shape[0], np.argsort(-filled_cells(X), kind="stable")
        X = (X[:, order] if sparse.issparse(X) else X).astype(np.float32, copy=False)
        whole = SplitMatrix.of(X)
        head = X[:, : head_columns + min(whole.full.shape[1], 1000)]
        mean, lengths = whole.transposed_times(np.ones((n, 1), np.float32))[:, 0] / n, squared_norms(X)
        centre = mean[: head.shape[1]].astype(float)
        gram = -n * np.outer(centre, centre)
        for start in range(0, n, GRAM_ROWS):
            gram += inner_products(head[start : start + GRAM_ROWS].T)
        # The other columns count as noise that is independent from row to row. The last term covers rounding.
        rest = max(lengths.mean(dtype=float) - mean @ mean - gram.trace() / n, 0)
        gram.flat[:: len(gram) + 1] += alpha + rest + 1e-5 * (gram.diagonal() + n * centre**2)
        root = inverse_cholesky(gram)
        return cls(whole, order, mean, lengths, alpha, SplitMatrix.of(head), (root.T @ root).astype(np.float32))

    def solve(self, right: np.ndarray) -> np.ndarray:
        """The solution for each column of `right` once it is centred. `right` is overwritten."""
        residual, solution = _centred(right), np.zeros_like(right)
        enough = TOLERANCE**2 * _dots(residual, residual)
        direction = self._precondition(residual)
        size = _dots(residual, direction)
        for _ in range(MOST_STEPS):
            checkpoint()
            image = _centred(self.X.times(self.X.transposed_times(direction)))
            image += self.alpha * direction
            length = size / np.maximum(_dots(direction, image), 1e-20)
            solution += length * direction
            residual -= length * image
            if (_dots(residual, residual) <= enough).all():
                break
            better = self._precondition(residual)
            size, before = _dots(residual, better), size
            direction *= size / np.maximum(before, 1e-20)
            direction += better
        return solution

    def inverse_diagonal(self, rng: np.random.Generator) -> np.ndarray:
        """An estimate: each row has a random sign in one probe, so the other rows' share averages to nothing."""
        n = len(self.lengths)
        cells, signs = (np.arange(n), rng.permutation(n) % PROBES), rng.choice(np.array([-1, 1], np.float32), n)
        probes = np.zeros((n, PROBES), np.float32)
        probes[cells] = signs
        return np.clip(self.solve(probes)[cells] * signs, 1 / (self.alpha + self.lengths), 1 / self.alpha)

    def _precondition(self, residual: np.ndarray) -> np.ndarray:
        return _centred(residual - self.head.times(self.core @ self.head.transposed_times(residual)))


def _centred(columns: np.ndarray) -> np.ndarray:
    columns -= np.ones(len(columns), np.float32) @ columns / len(columns)
    return columns


def _dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)
