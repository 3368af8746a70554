"""Gaussian rows with unknown cells: conditional means for all rows at once."""

from collections.abc import Callable

import numpy as np

from mlcore.incomplete.patterns import inverse_diagonals
from mlcore.runtime.progress import checkpoint

FEW_ROWS = 30  # a pair known together in this many rows has its covariance halved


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


def chance_covariance(residuals: np.ndarray, known: np.ndarray) -> tuple[float, float]:
    """The size that chance alone gives a pair's mean product, and chance's share in the squares of all pairs' products.

    The share is near 1 for unrelated labels, and falls as their relations stand out (Schäfer and Strimmer, 2005).
    """
    centred, pairs = (residuals * known).astype(float), ~np.eye(known.shape[1], dtype=bool)
    seen, by_chance = ((centred.T @ centred) ** 2)[pairs], ((centred**2).T @ centred**2)[pairs]
    if not seen.any():
        return 0.0, 1.0
    return float(np.sqrt(by_chance.mean()) / len(known)), float(min(by_chance.sum() / seen.sum(), 1))


def leave_each_out(residuals: np.ndarray, known: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The mean of every cell given the other known cells of its row."""
    filled = fill(residuals, known, precision)
    return filled - known * (filled @ precision) / inverse_diagonals(np.linalg.inv(precision), known)
