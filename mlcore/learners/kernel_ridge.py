"""Multi-output Gaussian kernel ridge that tunes itself on exact held-out residuals."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.evaluation.folds import group_codes
from mlcore.learners.linalg import inverse_cholesky, squared_distances, squared_norms
from mlcore.learners.ridge import CHUNK_ROWS, Regression, primal_left_out, solve_dual
from mlcore.runtime.progress import report, step, track

EXACT_ROWS = 4000
TUNING_ROWS = 1200
# Both in powers of two: the width in units of 1 / mean squared distance, and the penalty.
WIDTH_POWERS, PENALTY_POWERS = range(-5, 7), range(-6, 7)
WORTHWHILE_GAIN = 1e-3
JITTER = 1e-4


@dataclass(frozen=True)
class KernelModel:
    """exp(−gamma · distance² to the landmarks) · weights + intercept, fitted with the penalty `alpha`."""

    landmarks: Any
    offset: np.ndarray | None
    gamma: float
    alpha: float
    weights: np.ndarray
    intercept: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        scores = np.empty((X.shape[0], self.weights.shape[1]))
        for rows in track(_chunks(X.shape[0])):
            kernel = _kernel(_shifted(X[rows], self.offset), self.landmarks, self.gamma)
            scores[rows] = kernel @ self.weights + self.intercept
        return scores


def fit_kernel_ridge(
    X: Any,
    Y: np.ndarray,
    groups: Any = None,
    seed: int | None = 0,
    gamma: float | None = None,
    alpha: float | None = None,
) -> Regression:
    """Fit each column of `Y` on `X` (dense or CSR). Unless both are given, `gamma` and `alpha` are tuned.

    Exact up to EXACT_ROWS rows; beyond that on Nyström features, in time and memory linear in the rows.
    """
    n = X.shape[0]
    rng = np.random.default_rng(seed)
    codes = group_codes(groups, n)
    # Distances come from inner products, which lose their precision far from the origin.
    offset = None if sparse.issparse(X) else X.mean(axis=0, dtype=float).astype(np.result_type(X.dtype, np.float32))
    if gamma is None or alpha is None:
        rows = np.sort(rng.permutation(n)[:TUNING_ROWS])
        with step(0, 0.6 if n <= EXACT_ROWS else 0.2, "Tuning the kernel"):
            sample = _shifted(X[rows], offset).astype(np.float32)
            gamma, alpha = _tune(sample, Y[rows], None if codes is None else group_codes(codes[rows], len(rows)))
    with step(0.6 if n <= EXACT_ROWS else 0.2, 1, "Fitting kernel ridge"):
        if n > EXACT_ROWS:
            return _fit_nystroem(X, Y, offset, gamma, alpha, codes, rng)
        landmarks = _shifted(X, offset).astype(np.result_type(X.dtype, np.float32), copy=offset is None)
        kernel = _kernel(landmarks, None, gamma).astype(float, copy=False)
        dual, intercept, left_out = solve_dual(kernel, Y, alpha, codes)
    return Regression(KernelModel(landmarks, offset, gamma, alpha, dual, intercept), alpha * dual, Y - left_out)


def _tune(X: Any, Y: np.ndarray, codes: np.ndarray | None) -> tuple[float, float]:
    """Walk a grid of widths and penalties downhill in held-out squared error."""
    distances = squared_distances(X)
    spread = float(distances.mean()) or 1.0
    Y = Y.astype(np.float32)
    errors: dict[tuple[int, int], float] = {}

    def error(point: tuple[int, int]) -> float:
        if point not in errors and point[0] in WIDTH_POWERS and point[1] in PENALTY_POWERS:
            report(1 - 0.8 ** len(errors))
            kernel = _gaussian(distances, 2.0 ** point[0] / spread)
            left_out = solve_dual(kernel, Y, 2.0 ** point[1], codes)[2]
            errors[point] = float(squared_norms(left_out).sum(dtype=float))
        return errors.get(point, np.inf)

    best = (0, 0)
    for _ in range(4):
        start = best
        for axis in ((1, 0), (0, -1)):
            for sign in (1, -1):
                origin = best
                for point in _ray(origin, (sign * axis[0], sign * axis[1])):
                    if not error(point) < error(best) * (1 - WORTHWHILE_GAIN):
                        break
                    best = point
                if best != origin:
                    break
        if best == start:
            break
    return 2.0 ** best[0] / spread, 2.0 ** best[1]


def _ray(point: tuple[int, int], move: tuple[int, int]) -> Iterator[tuple[int, int]]:
    while True:
        yield (point := (point[0] + move[0], point[1] + move[1]))


def _fit_nystroem(
    X: Any,
    Y: np.ndarray,
    offset: np.ndarray | None,
    gamma: float,
    alpha: float,
    codes: np.ndarray | None,
    rng: np.random.Generator,
) -> Regression:
    """Ridge on the kernel to some landmark rows, penalised by the landmarks' own kernel, one chunk at a time."""
    n = X.shape[0]
    count = int(np.clip(np.sqrt(4e10 / n), 1000, 2000))
    landmarks = _shifted(X[np.sort(rng.permutation(n)[:count])], offset).astype(np.float32)

    def features(rows: Any) -> np.ndarray:
        return _kernel(_shifted(X[rows], offset), landmarks, gamma)

    centre = Y.mean(axis=0)
    gram = alpha * (_kernel(landmarks.astype(float), None, gamma) + JITTER * np.eye(landmarks.shape[0]))
    moments, mean = np.zeros((len(gram), Y.shape[1])), np.zeros(len(gram))
    with step(0, 0.5):
        for rows in track(_chunks(n)):
            chunk = features(rows).astype(float)
            gram += chunk.T @ chunk
            moments += chunk.T @ (Y[rows] - centre)
            mean += chunk.sum(axis=0) / n
    root = inverse_cholesky(gram - n * np.outer(mean, mean))
    weights = root.T @ (root @ moments)
    residuals = np.empty(Y.shape)
    single_root = root.astype(np.float32)

    def whitened(rows: np.ndarray) -> np.ndarray:
        chunk = features(rows) - mean
        residuals[rows] = Y[rows] - centre - chunk @ weights  # here, to save a third pass over the kernel
        return chunk.astype(np.float32) @ single_root.T

    with step(0.5, 1):
        left_out = primal_left_out(whitened, residuals, codes if codes is not None and codes.any() else None)
    model = KernelModel(landmarks, offset, gamma, alpha, weights, centre - mean @ weights)
    return Regression(model, residuals, Y - left_out)


def _kernel(X: Any, landmarks: Any, gamma: float) -> np.ndarray:
    return _gaussian(squared_distances(X if landmarks is None else X.astype(landmarks.dtype), landmarks), gamma)


def _gaussian(distances: np.ndarray, gamma: float) -> np.ndarray:
    # The floor keeps subnormal numbers, which are very slow, out of the products that follow.
    exponent = distances * -gamma
    return np.exp(np.maximum(exponent, -18, out=exponent), out=exponent)


def _shifted(X: Any, offset: np.ndarray | None) -> Any:
    return X if offset is None else np.asarray(X - offset)


def _chunks(n: int) -> list[slice]:
    return [slice(start, start + CHUNK_ROWS) for start in range(0, n, CHUNK_ROWS)]
