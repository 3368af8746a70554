"""Inverses of the block that each row's known or unknown cells pick from a matrix. They take most of ILDLR's time."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from mlcore.data.errors import DataError
from mlcore.runtime.progress import checkpoint, step
from mlcore.runtime.threads import thread_map

BATCH_CELLS = 100_000  # small enough to stay in the processor's cache
TASK_CELLS = 3_000_000  # enough to be worth a thread

Batch = tuple[np.ndarray, np.ndarray]  # how many rows have each pattern, and the columns that it picks


class Patterns:
    """The distinct patterns of known cells o, in batches of equal size.

    A row needs the inverse of either the known block of the covariance Ω or the unknown block of the precision, so
    each pattern keeps its smaller side.
    """

    def __init__(self, known: np.ndarray) -> None:
        distinct, _, counts = _distinct(known)
        full = 2 * distinct.sum(axis=1) >= known.shape[1]
        self.unknown = [(counts[at], columns) for at, columns in _batches(~distinct & full[:, None])]
        self.known = [(counts[at], columns) for at, columns in _batches(distinct & ~full[:, None])]
        self.rows, self.mostly_known = len(known), int(counts[full].sum())

    def logdet(self, precision: np.ndarray, dtype: np.dtype) -> float:
        """The sum over rows of log|Ω[o,o]|."""
        return self._sums(precision, dtype, invert=False)[2]

    def uncertainty(self, precision: np.ndarray, dtype: np.dtype) -> tuple[np.ndarray, float]:
        """The sum over rows of Ω − Ω[:,o] Ω[o,o]⁻¹ Ω[o,:], and `logdet`."""
        covariance = np.linalg.inv(precision)
        spread, inverses, logdet = self._sums(precision, dtype, invert=True)
        spread += (self.rows - self.mostly_known) * covariance - covariance @ inverses @ covariance
        return (spread + spread.T) / 2, logdet

    def _sums(self, precision: np.ndarray, dtype: np.dtype, invert: bool) -> tuple[np.ndarray, np.ndarray, float]:
        unknown, unknown_logdet = _sum_blocks(precision.astype(dtype), self.unknown, invert)
        known, known_logdet = _sum_blocks(np.linalg.inv(precision).astype(dtype), self.known, invert)
        return unknown, known, known_logdet + unknown_logdet - self.mostly_known * np.linalg.slogdet(precision)[1]


def inverse_diagonals(matrix: np.ndarray, picked: np.ndarray) -> np.ndarray:
    """For each row, the diagonal of the inverse of the block that it picks; 1 in the other cells."""
    distinct, which, _ = _distinct(picked)
    diagonals = np.ones(distinct.shape)
    for patterns, columns in _batches(distinct):
        roots = _invert_factors(_factorise(matrix.take(_cells(columns, len(matrix)))))
        diagonals[patterns[:, None], columns] = np.einsum("bij,bij->bi", roots, roots)
    return diagonals[which]


def _sum_blocks(matrix: np.ndarray, batches: list[Batch], invert: bool) -> tuple[np.ndarray, float]:
    """The sum of the blocks' inverses, each in its place, and that of their log determinants."""

    def task(share: list[Batch]) -> tuple[np.ndarray, float]:
        total, logdet = np.zeros(matrix.size), 0.0
        for counts, columns in share:
            cells = _cells(columns, len(matrix))
            factors = _factorise(matrix.take(cells))
            logdet += 2 * counts @ np.log(np.diagonal(factors, axis1=1, axis2=2), dtype=float).sum(axis=1)
            if invert:
                roots = _invert_factors(factors)
                np.add.at(total, cells.ravel(), (roots @ roots.mT * counts[:, None, None].astype(float)).ravel())
        return total, logdet

    tasks = min(1 + sum(columns.size * columns.shape[1] for _, columns in batches) // TASK_CELLS, 8)
    with step(0, 0):
        totals, logdets = zip(*thread_map(task, [batches[k::tasks] for k in range(tasks)]), strict=True)
    return np.sum(totals, axis=0).reshape(matrix.shape), sum(logdets)


def _distinct(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows, which of them each row is, and how often each occurs."""
    packed = np.ascontiguousarray(np.packbits(cells, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, which, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return cells[first], which, counts


def _batches(cells: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of rows that pick equally many cells: their positions, and the columns that each picks."""
    sizes = cells.sum(axis=1)
    for size in np.unique(sizes[sizes > 0]):
        rows = np.flatnonzero(sizes == size)
        for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * size**2 // BATCH_CELLS)):
            yield batch, np.nonzero(cells[batch])[1].reshape(-1, size)


def _cells(columns: np.ndarray, size: int) -> np.ndarray:
    """The flat positions of each row's block in a square matrix."""
    return columns[:, :, None] * size + columns[:, None, :]


def _factorise(blocks: np.ndarray) -> np.ndarray:
    """Each block's U with UᵀU = block, written over it. NumPy's batched routines take several times as long."""
    checkpoint()
    potrf = linalg.get_lapack_funcs("potrf", (blocks,))
    for block in blocks.mT:
        if potrf(block, lower=True, overwrite_a=True)[1]:
            raise DataError("The labels' covariance is singular. Raise the prior λ1.")
    return blocks


def _invert_factors(factors: np.ndarray) -> np.ndarray:
    """Each U⁻¹. Solving against the identity is faster than LAPACK's inverse, which starts threads at any size."""
    trsm = linalg.get_blas_funcs("trsm", (factors,))
    inverses = np.tile(np.eye(factors.shape[1], dtype=factors.dtype), (len(factors), 1, 1))
    for factor, inverse in zip(factors.mT, inverses.mT, strict=True):
        trsm(1.0, factor, inverse, lower=True, overwrite_b=True)
    return inverses
