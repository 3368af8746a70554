"""Gaussian rows with unknown cells: conditional means and covariances, for all rows at once."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import linalg

from mlcore.data.errors import DataError
from mlcore.runtime.progress import checkpoint

FEW_ROWS = 30  # a pair known together in this many rows has its covariance halved
BATCH_CELLS = 50_000  # small enough to stay in the processor's cache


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
    rows = np.maximum(seen.T @ seen, 1) + FEW_ROWS * (1 - np.eye(known.shape[1]))
    values, vectors = np.linalg.eigh(centred.T @ centred / rows)
    return (vectors * np.maximum(values, 0)) @ vectors.T


def leave_each_out(residuals: np.ndarray, known: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The mean of every cell given the other known cells of its row."""
    distinct, which, _ = _distinct(known)
    covariance, diagonal = np.linalg.inv(precision), np.ones(distinct.shape)
    for patterns, columns in _batches(distinct):
        inverses = _invert_blocks(covariance.take(_cells(columns, len(covariance))))[0]
        diagonal[patterns[:, None], columns] = np.diagonal(inverses, axis1=1, axis2=2)
    filled = fill(residuals, known, precision)
    return filled - known * (filled @ precision) / diagonal[which]


class Patterns:
    """The distinct patterns of known cells, in batches of equal size.

    A row needs the inverse of either the known block of the covariance or the unknown block of the precision, so
    each pattern keeps its smaller side.
    """

    def __init__(self, known: np.ndarray) -> None:
        distinct, _, counts = _distinct(known)
        full = 2 * distinct.sum(axis=1) >= known.shape[1]
        self.unknown = [(counts[at], columns) for at, columns in _batches(~distinct & full[:, None])]
        self.known = [(counts[at], columns) for at, columns in _batches(distinct & ~full[:, None])]
        self.rows, self.mostly_known = len(known), int(counts[full].sum())

    def uncertainty(self, precision: np.ndarray, dtype: np.dtype) -> tuple[np.ndarray, float]:
        """With Ω the covariance, the sums over rows of Ω − Ω[:,o] Ω[o,o]⁻¹ Ω[o,:] and of log|Ω[o,o]|."""
        covariance = np.linalg.inv(precision)
        spread, unknown_logdet = _sum_inverses(precision.astype(dtype), self.unknown)
        inverses, known_logdet = _sum_inverses(covariance.astype(dtype), self.known)
        spread += (self.rows - self.mostly_known) * covariance - covariance @ inverses @ covariance
        logdet = known_logdet + unknown_logdet - self.mostly_known * np.linalg.slogdet(precision)[1]
        return (spread + spread.T) / 2, logdet


def _distinct(known: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows, which of them each row is, and how often each occurs."""
    packed = np.ascontiguousarray(np.packbits(known, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, which, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return known[first], which, counts


def _batches(cells: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of rows that mark equally many cells: their positions, and the columns that each marks."""
    sizes = cells.sum(axis=1)
    for size in np.unique(sizes[sizes > 0]):
        rows = np.flatnonzero(sizes == size)
        for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * size**2 // BATCH_CELLS)):
            yield batch, np.nonzero(cells[batch])[1].reshape(-1, size)


def _cells(columns: np.ndarray, size: int) -> np.ndarray:
    """The flat positions of each row's block in a square matrix."""
    return columns[:, :, None] * size + columns[:, None, :]


def _invert_blocks(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The upper triangles of the inverses, written over `blocks`, and the log determinants."""
    checkpoint()
    # NumPy's batched inverse cannot use symmetry, and takes four times as long.
    factorise, invert = linalg.get_lapack_funcs(("potrf", "potri"), (blocks,))
    for block in blocks:
        if factorise(block.T, lower=True, overwrite_a=True)[1]:
            raise DataError("The labels' covariance is singular. Raise the prior λ1.")
    logdets = 2 * np.log(np.diagonal(blocks, axis1=1, axis2=2), dtype=float).sum(axis=1)
    for block in blocks:
        invert(block.T, lower=True, overwrite_c=True)
    return blocks, logdets


def _sum_inverses(matrix: np.ndarray, batches: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, float]:
    """The sum of the inverses of the batches' blocks of `matrix`, each in its place, and of their log determinants."""
    total, logdet = np.zeros(matrix.size), 0.0
    for counts, columns in batches:
        cells = _cells(columns, len(matrix))
        inverses, logdets = _invert_blocks(matrix.take(cells))
        logdet += counts @ logdets
        np.add.at(total, cells.ravel(), (inverses * counts[:, None, None].astype(float)).ravel())
    upper = total.reshape(matrix.shape)
    return upper + np.triu(upper, 1).T, logdet
