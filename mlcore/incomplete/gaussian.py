"""Gaussian rows with unknown cells: conditional means and covariances, for all rows at once."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import linalg

from mlcore.runtime.progress import checkpoint

BATCH_CELLS = 500_000  # small enough to stay in the processor's cache


def minimise_over(
    free: np.ndarray,
    values: np.ndarray,
    operator: Callable[[np.ndarray], np.ndarray],
    diagonal: np.ndarray,
    tol: float,
    separate: str = "",
) -> np.ndarray:
    """Minimise ⟨V, operator(V)⟩ over the `free` cells of V by conjugate gradients, starting from `values`.

    Every step lowers it. It stops when the preconditioned gradient's root mean square is below `tol`. `separate` is
    "i" or "j" where rows or columns are independent problems; each then takes its own steps and stops on its own.
    """

    def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if separate == "i":
            return np.einsum("ij,ij->i", a, b)[:, None]
        return np.einsum("ij,ij->j", a, b) if separate else np.vdot(a, b)

    values = values.copy()
    scale = (free / diagonal).astype(values.dtype)
    enough = tol**2 * dot(scale, scale * diagonal.astype(values.dtype) ** 2) / np.mean(diagonal)
    gradient = operator(values)
    direction = scale * gradient
    size = dot(gradient, direction)
    for _ in range(1000):
        active = size > enough
        if not active.any():
            break
        checkpoint()
        change = operator(direction)
        length = active * size / np.where(active, dot(direction, change), 1)
        values -= length * direction
        change *= length
        gradient -= change
        scaled = np.multiply(scale, gradient, out=change)
        previous, size = size, dot(gradient, scaled)
        direction *= active * size / np.where(active, previous, 1)
        direction += scaled
    return values


def fill(residuals: np.ndarray, known: np.ndarray, precision: np.ndarray, tol: float = 1e-9) -> np.ndarray:
    """`residuals` with each unknown cell replaced by its mean given the row's known cells."""
    precision = precision.astype(residuals.dtype)
    start = np.where(known, residuals, 0)
    return minimise_over(~known, start, lambda rows: rows @ precision, np.diag(precision), tol, separate="i")


def pairwise_covariance(residuals: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The covariance of each pair over the rows where both are known, made positive semidefinite."""
    seen = known.astype(residuals.dtype)
    centred = residuals * seen
    values, vectors = np.linalg.eigh((centred.T @ centred / np.maximum(seen.T @ seen, 1)).astype(float))
    return (vectors * np.maximum(values, 0)) @ vectors.T


class Patterns:
    """The distinct patterns of known cells, in batches of equal size.

    A row needs the inverse of either the known block of the covariance or the unknown block of the precision, so
    each pattern keeps its smaller side.
    """

    def __init__(self, known: np.ndarray) -> None:
        packed = np.ascontiguousarray(np.packbits(known, axis=1))
        _, first, counts = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True, return_counts=True)
        distinct = known[first]
        mostly_known = 2 * distinct.sum(axis=1) >= known.shape[1]
        self.unknown = list(_batches(~distinct[mostly_known], counts[mostly_known]))
        self.known = list(_batches(distinct[~mostly_known], counts[~mostly_known]))
        self.mostly_known = int(counts[mostly_known].sum())
        self.rows = len(known)

    def uncertainty(self, precision: np.ndarray, dtype: np.dtype) -> tuple[np.ndarray, float]:
        """With Ω the covariance, the sums over rows of Ω − Ω[:,o] Ω[o,o]⁻¹ Ω[o,:] and of log|Ω[o,o]|."""
        covariance = np.linalg.inv(precision)
        spread, unknown_logdet = _sum_inverses(precision.astype(dtype), self.unknown)
        inverses, known_logdet = _sum_inverses(covariance.astype(dtype), self.known)
        spread += (self.rows - self.mostly_known) * covariance - covariance @ inverses @ covariance
        logdet = known_logdet + unknown_logdet - self.mostly_known * np.linalg.slogdet(precision)[1]
        return (spread + spread.T) / 2, logdet


def _batches(cells: np.ndarray, extra: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of rows that mark equally many cells: the marked columns of each row, and its entry of `extra`."""
    sizes = cells.sum(axis=1)
    for size in np.unique(sizes[sizes > 0]):
        rows = np.flatnonzero(sizes == size)
        for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * size**2 // BATCH_CELLS)):
            yield np.nonzero(cells[batch])[1].reshape(-1, size), extra[batch]


def _sum_inverses(matrix: np.ndarray, batches: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, float]:
    total, logdet = np.zeros(matrix.size), 0.0
    for columns, counts in batches:
        checkpoint()
        cells = columns[:, :, None] * len(matrix) + columns[:, None, :]
        factors = np.linalg.cholesky(matrix.take(cells))
        logdet += 2 * counts @ np.log(np.diagonal(factors, axis1=1, axis2=2), dtype=float).sum(axis=1)
        roots = linalg.inv(factors, assume_a="lower triangular", check_finite=False)
        inverses = roots.mT @ (roots * counts[:, None, None].astype(matrix.dtype))
        total += np.bincount(cells.ravel(), inverses.ravel(), matrix.size)
    return total.reshape(matrix.shape), logdet
