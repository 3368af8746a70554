"""Ridge regression for large sparse tables, solved for all labels together by conjugate gradients.

With G = (XXᵀ + αI)⁻¹, the weights are XᵀGY, and a row left out has the residual (GY)ᵢ / Gᵢᵢ. The diagonal of G is
estimated by solving for a few more columns of random signs, so held-out scores need no second fit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.evaluation.folds import group_codes
from mlcore.learners.linalg import dense, inner_products, inverse_cholesky, squared_norms
from mlcore.learners.ridge import LinearModel, Regression, fit_ridge, solve_dual
from mlcore.runtime.progress import checkpoint, step, track
from mlcore.runtime.threads import thread_map

EXACT_SIDE, EXACT_CELLS = 2500, 20_000_000
TUNING_ROWS, TUNING_LABELS = 1200, 64
PROBES = 32
BLOCK = 32
HEAD = 1000
TOLERANCE, MOST_STEPS = 0.02, 100
GROUP_FOLDS = 4


def fit_linear(
    X: Any, Y: np.ndarray, groups: Any = None, seed: int | None = 0, alpha: float | None = None
) -> Regression:
    """Ridge of each column of `Y` on `X` (dense or CSR). Unless given, the penalty `alpha` is tuned."""
    rng, codes = np.random.default_rng(seed), group_codes(groups, X.shape[0])
    if alpha is None:
        with step(0, 0.1, "Tuning the penalty"):
            alpha = _tune(X, Y, codes, rng)
    with step(0.1, 1, "Fitting the linear model"):
        if min(X.shape) <= EXACT_SIDE and Y.size <= EXACT_CELLS:
            return fit_ridge(X.astype(float, copy=False), Y.astype(float, copy=False), alpha, codes)
        X = sparse.csr_array(X, dtype=np.float32)
        if codes is None or codes.max() + 1 in (1, len(codes)):
            return _fit_iteratively(X, Y, alpha, rng)
        fold, held_out = rng.permutation(codes.max() + 1)[codes] % GROUP_FOLDS, np.empty(Y.shape, np.float32)
        with step(0, 0.75):
            for k in track(np.unique(fold)):
                model = _fit_iteratively(X[fold != k], Y[fold != k], alpha, None).model
                held_out[fold == k] = model.predict(X[fold == k])
        with step(0.75, 1):
            return Regression(_fit_iteratively(X, Y, alpha, None).model, None, held_out)


def _tune(X: Any, Y: np.ndarray, codes: np.ndarray | None, rng: np.random.Generator) -> float:
    """Walk downhill in the held-out squared error of a sample, by powers of two."""
    rows = np.sort(rng.permutation(X.shape[0])[:TUNING_ROWS])
    sample, truth = X[rows].astype(float), Y[rows].astype(float)
    truth = truth[:, np.argsort(-truth.var(axis=0), kind="stable")[:TUNING_LABELS]]
    codes = None if codes is None else group_codes(codes[rows], len(rows))
    kernel = inner_products(sample if sparse.issparse(sample) else sample - sample.mean(axis=0))

    def error(alpha: float) -> float:
        return float(np.square(solve_dual(kernel.copy(), truth, alpha, codes)[2]).sum())

    alpha = float(kernel.diagonal().mean()) or 1.0
    least = error(alpha)
    for factor in (0.5, 2):
        for _ in range(8):
            if (tried := error(alpha * factor)) > least * 0.999:
                break
            alpha, least = alpha * factor, tried
    return alpha


def _fit_iteratively(X: sparse.csr_array, Y: np.ndarray, alpha: float, rng: np.random.Generator | None) -> Regression:
    """Without `rng`, there are no held-out scores."""
    system, centre = _DualSystem.of(X, alpha), Y.mean(axis=0).astype(np.float32)
    weights, intercept = np.empty((X.shape[1], Y.shape[1]), np.float32), centre.copy()
    duals = np.empty(Y.shape, np.float32)
    diagonal = np.empty(len(Y), np.float32)

    def solve(labels: slice | None) -> None:
        if labels is None:
            diagonal[:] = system.inverse_diagonal(rng)
            return
        duals[:, labels] = dual = system.solve(Y[:, labels].astype(np.float32) - centre[labels])
        weights[:, labels] = X.T @ dual
        intercept[labels] = centre[labels] - system.mean @ weights[:, labels]

    blocks = [slice(start, start + BLOCK) for start in range(0, Y.shape[1], BLOCK)]
    thread_map(solve, blocks if rng is None else [None, *blocks])
    if rng is None:
        return Regression(LinearModel(weights, intercept), None, None)
    duals /= -diagonal[:, None]
    duals += Y
    return Regression(LinearModel(weights, intercept), None, duals)


@dataclass(frozen=True)
class _DualSystem:
    """XXᵀ + αI for centred columns, with a preconditioner that is exact in the heaviest of them, the head."""

    X: sparse.csr_array
    mean: np.ndarray
    alpha: float
    head: sparse.csr_array
    core: np.ndarray

    @classmethod
    def of(cls, X: sparse.csr_array, alpha: float) -> "_DualSystem":
        n, mean = X.shape[0], X.mean(axis=0)
        energy = np.bincount(X.indices, X.data**2, X.shape[1]) - n * mean.astype(float) ** 2
        columns = np.sort(np.argsort(-energy)[:HEAD])
        head = X[:, columns]
        gram = inner_products(head.astype(float).T) - n * np.outer(mean[columns].astype(float), mean[columns])
        gram.flat[:: len(gram) + 1] += alpha + (energy.sum() - energy[columns].sum()) / n
        root = inverse_cholesky(gram)
        return cls(X, mean, alpha, head, (root.T @ root).astype(np.float32))

    def solve(self, right: np.ndarray) -> np.ndarray:
        """The solution for each centred column of `right`, which is overwritten."""
        residual, solution = right, np.zeros_like(right)
        enough = TOLERANCE**2 * _dots(residual, residual)
        direction = self._precondition(residual)
        size = _dots(residual, direction)
        for _ in range(MOST_STEPS):
            checkpoint()
            image = _centred(self.X @ (self.X.T @ direction))
            image += self.alpha * direction
            length = size / np.maximum(_dots(direction, image), 1e-30)
            solution += length * direction
            residual -= length * image
            if (_dots(residual, residual) <= enough).all():
                break
            better = self._precondition(residual)
            size, before = _dots(residual, better), size
            direction *= size / np.maximum(before, 1e-30)
            direction += better
        return solution

    def inverse_diagonal(self, rng: Any) -> np.ndarray:
        """Each row has a random sign in one probe, so its neighbours' share of the answer averages to nothing."""
        n = self.X.shape[0]
        cells, signs = (np.arange(n), rng.permutation(n) % PROBES), rng.choice(np.float32([-1, 1]), n)
        probes = np.zeros((n, PROBES), np.float32)
        probes[cells] = signs
        least = 1 / (self.alpha + squared_norms(self.X))
        return np.clip(self.solve(_centred(probes))[cells] * signs, least, 1 / self.alpha)

    def _precondition(self, residual: np.ndarray) -> np.ndarray:
        return _centred(residual - dense(self.head @ (self.core @ (self.head.T @ residual))))


def _centred(columns: np.ndarray) -> np.ndarray:
    columns -= np.ones(len(columns), np.float32) @ columns / len(columns)
    return columns


def _dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)
