"""Multi-output ridge regression with exact held-out predictions.

The intercept is unpenalised and inside the hat matrix H. A group g left out has residuals (I − H)[g,g]⁻¹ e[g].
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.data.errors import TooLarge
from mlcore.evaluation.folds import group_codes
from mlcore.learners.linalg import FULL_COLUMN, best_storage, dense, inner_products, inverse_cholesky, squared_norms
from mlcore.runtime.progress import step, track
from mlcore.runtime.threads import thread_map

MAX_SIDE = 10_000
CHUNK_ROWS = 4096


@dataclass(frozen=True)
class Regression:
    """A fitted model and, if asked for, each row's prediction when left out.

    residuals: those of the training rows, from the exact ridge fits alone.
    """

    model: Any
    residuals: np.ndarray | None
    held_out: np.ndarray | None


@dataclass(frozen=True)
class LinearModel:
    """`weights` is features × labels, as an array or CSR."""

    weights: Any
    intercept: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        X = X.astype(self.weights.dtype, copy=False)  # or else the product would copy the weights
        if not sparse.issparse(X):
            return X @ self.weights + self.intercept
        scores = np.empty((X.shape[0], len(self.intercept)), self.weights.dtype)

        def fill(rows: slice) -> None:
            scores[rows] = self._product(X[rows]) + self.intercept

        thread_map(fill, [slice(start, start + CHUNK_ROWS) for start in range(0, X.shape[0], CHUNK_ROWS)])
        return scores

    def _product(self, X: Any) -> np.ndarray:
        if not sparse.issparse(self.weights):
            return X @ self.weights
        columns, full, rest = self._split_weights
        return X[:, columns] @ full + dense(X @ rest)

    @cached_property
    def _split_weights(self) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        """Common words have a weight for many labels, and those multiply far faster as an array."""
        is_full = np.diff(self.weights.indptr) > FULL_COLUMN * self.weights.shape[1]
        rest = sparse.diags_array(~is_full, dtype=self.weights.dtype) @ self.weights
        return np.flatnonzero(is_full), self.weights[is_full].toarray(), rest


def fit_ridge(X: Any, Y: np.ndarray, alpha: float = 1.0, groups: Any = None, held_out: bool = True) -> Regression:
    """Ridge of each column of `Y` on `X` (dense or CSR), solved on whichever side of `X` is shorter."""
    n, d = X.shape
    if min(n, d) > MAX_SIDE:
        raise TooLarge(
            f"Ridge takes at most {MAX_SIDE:,} rows or {MAX_SIDE:,} features, and this has {n:,} × {d:,}. "
            "Use kernel ridge or a sample of the rows.",
            rows=MAX_SIDE,
        )
    codes = group_codes(groups, n)
    X, mean = best_storage(X), np.asarray(X.mean(axis=0)).ravel()
    # Dense input is centred outright, as a large offset would cost the Gram matrix its precision.
    X, shift, mean = (X, np.zeros(d), mean) if sparse.issparse(X) else (X - mean, mean, np.zeros(d))
    if d > n:
        dual, intercept, left_out = solve_dual(inner_products(X), Y, alpha, codes)
        weights, residuals = X.T @ dual, alpha * dual
    else:
        gram = inner_products(X.T)
        if mean.any():
            gram -= np.outer(n * mean, mean)
        gram.flat[:: d + 1] += alpha
        centre = Y.mean(axis=0)
        moments = X.T @ (Y - centre)
        if held_out:
            root = inverse_cholesky(gram)
            weights = root.T @ (root @ moments)
        else:
            weights = np.linalg.solve(gram, moments)
        intercept = centre - mean @ weights
        residuals = Y - X @ weights - intercept
        if held_out:
            left_out = primal_left_out(lambda rows: X[rows] @ root.T - root @ mean, residuals, codes)
    model = LinearModel(weights, intercept - shift @ weights)
    return Regression(model, residuals, Y - left_out if held_out else None)


def solve_dual(
    kernel: np.ndarray, Y: np.ndarray, alpha: float, codes: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Dual coefficients, intercept and left-out residuals for a kernel matrix, which is overwritten."""
    kernel.flat[:: len(kernel) + 1] += alpha
    root = inverse_cholesky(kernel)
    # With u = T1, the matrix (I − H) / alpha is TᵀT − vvᵀ, where v = Tᵀu / |u|.
    u = root.sum(axis=1)
    v = u @ root / np.linalg.norm(u)
    whitened = root @ Y
    intercept = u @ whitened / (u @ u)
    dual = root.T @ (whitened - np.outer(u, intercept))
    if len(Y) == 1 or (codes is not None and not codes.any()):
        return dual, intercept, alpha * dual  # nothing would be left to learn from
    left_out = dual / (squared_norms(root.T) - v * v)[:, None]
    for rows in shared_groups(codes):
        columns = root[rows[0] :, rows]
        left_out[rows] = np.linalg.solve(columns.T @ columns - np.outer(v[rows], v[rows]), dual[rows])
    return dual, intercept, left_out


def primal_left_out(
    whitened: Callable[[np.ndarray], np.ndarray], residuals: np.ndarray, codes: np.ndarray | None
) -> np.ndarray:
    """Left-out residuals where H = 11ᵀ/n + ZZᵀ and `whitened(rows)` gives those rows of Z."""
    n = len(residuals)
    if n == 1 or (codes is not None and not codes.any()):
        return residuals
    left_out = np.empty_like(residuals)
    for rows in track(_whole_group_chunks(n, codes)):
        Z = np.hstack([dense(whitened(rows)), np.full((len(rows), 1), n**-0.5, np.float32)])
        left_out[rows] = residuals[rows] / np.maximum(1 - squared_norms(Z), 1e-9)[:, None]
        with step(0, 0):
            for group in shared_groups(None if codes is None else codes[rows]):
                left_out[rows[group]] = _leave_group_out(Z[group].astype(float), residuals[rows[group]])
    return left_out


def _leave_group_out(Z: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    if len(Z) <= Z.shape[1]:
        return np.linalg.solve(np.eye(len(Z)) - Z @ Z.T, residuals)
    return residuals + Z @ np.linalg.solve(np.eye(Z.shape[1]) - Z.T @ Z, Z.T @ residuals)


def shared_groups(codes: np.ndarray | None) -> Iterator[np.ndarray]:
    """The ascending row positions of each group that has several rows."""
    if codes is not None:
        order = np.argsort(codes, kind="stable")
        yield from (rows for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(rows) > 1)


def _whole_group_chunks(n: int, codes: np.ndarray | None) -> list[np.ndarray]:
    marks = np.arange(CHUNK_ROWS, n, CHUNK_ROWS)
    if codes is None:
        return np.split(np.arange(n), marks)
    order = np.argsort(codes, kind="stable")
    starts = np.searchsorted(codes[order], codes[order][marks])
    return np.split(order, np.unique(starts[starts > 0]))
