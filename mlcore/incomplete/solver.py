"""ILDLR's objective J, and the three steps that lower it by turns.

Labels come scaled, and features as a `Basis`, which changes neither J nor its minimum.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mlcore.incomplete.basis import Basis
from mlcore.incomplete.gaussian import minimise_over
from mlcore.incomplete.glasso import graphical_lasso, lasso_cost, off_diagonal_norm
from mlcore.incomplete.patterns import Patterns
from mlcore.runtime.progress import report


@dataclass(frozen=True)
class Penalties:
    """The five priors. λ1 and λ2 are per row, β1 and β2 per feature, so that they suit any size of data."""

    lambda0: float
    lambda1: float
    lambda2: float
    beta1: float
    beta2: float


@dataclass(frozen=True)
class WeightStep:
    """W and b; the labels with conditional means in their unknown cells; and what W and b leave of those."""

    weights: np.ndarray
    intercept: np.ndarray
    filled: np.ndarray
    residuals: np.ndarray


@dataclass(frozen=True)
class Solution:
    regression: WeightStep
    theta: np.ndarray
    phi: np.ndarray
    history: list[float]
    converged: bool


def label_precision(theta: np.ndarray, lambda0: float) -> np.ndarray:
    """C⁻¹, where C = Ω + I/λ0 is the covariance of a row's labels given its features."""
    return np.linalg.inv(np.linalg.inv(theta) + np.eye(len(theta)) / lambda0)


def regress(
    basis: Basis, labels: np.ndarray, known: np.ndarray, precision: np.ndarray, phi: np.ndarray, tol: float
) -> WeightStep:
    """The step over Z, W, b and the unknown cells, starting from their values in `labels`.

    W and b have a closed form for any filling of the unknown cells, which leaves a quadratic in those cells alone.
    """
    scores, dtype = basis.scores, basis.scores.dtype
    penalties, turn = linalg.eigh(phi, precision)
    gain = (1 / (basis.spectrum[:, None] + penalties)).astype(dtype)
    forward, back = (precision @ turn).astype(dtype), turn.T.astype(dtype)
    precision = precision.astype(dtype)

    def fit(values: np.ndarray) -> WeightStep:
        intercept = values.mean(axis=0, dtype=float).astype(dtype)
        residuals = values - intercept
        weights = (scores.T @ residuals @ forward * gain) @ back
        residuals -= scores @ weights
        return WeightStep(weights, intercept, values, residuals)

    if known.all():
        return fit(labels)
    return fit(minimise_over(~known, labels, lambda values: fit(values).residuals @ precision, np.diag(precision), tol))


def latent_scatter(residuals: np.ndarray, spread: np.ndarray, theta: np.ndarray, lambda0: float) -> np.ndarray:
    """RᵀR/N with the unknown cells integrated out, given the `Patterns.uncertainty` about them."""
    to_latent = np.eye(len(theta)) - label_precision(theta, lambda0) / lambda0  # ΩC⁻¹
    return (to_latent @ (residuals.T @ residuals) @ to_latent + spread) / len(residuals)


def weight_scatter(weights: np.ndarray, basis: Basis) -> np.ndarray:
    """WᵀW/d."""
    weights = weights.astype(float)
    return weights.T @ weights / len(basis.mean)


def solve(
    basis: Basis,
    labels: np.ndarray,
    known: np.ndarray,
    priors: Penalties,
    centre: np.ndarray,
    theta: np.ndarray,
    phi: np.ndarray,
    tol: float,
    max_iter: int,
) -> Solution:
    """Lower J from the given start until the steps over Θ and Φ gain less than `tol` per known cell.

    The trace prior on Φ is β1 tr(Φ · centre); the paper's centre is the identity.
    """
    patterns, (rows, size), features = Patterns(known), known.shape, len(basis.mean)
    history: list[float] = []
    converged = False
    while True:
        report(1 - 0.7 ** len(history), f"Fitting ILDLR, round {len(history) + 1}")
        precision = label_precision(theta, priors.lambda0)
        found = regress(basis, labels, known, precision, phi, 2 * tol)
        shared = weight_scatter(found.weights, basis) + priors.beta1 * centre
        but_logdet = (
            np.vdot(precision, found.residuals.T @ found.residuals)
            + rows * (priors.lambda1 * np.trace(theta) + priors.lambda2 * off_diagonal_norm(theta))
            + features * lasso_cost(phi, shared, priors.beta2)
        )
        if converged or len(history) + 1 >= max_iter:
            return Solution(found, theta, phi, [*history, but_logdet + patterns.logdet(theta, basis.dtype)], converged)
        spread, logdet = patterns.uncertainty(theta, basis.dtype)
        history.append(but_logdet + logdet)

        latent = latent_scatter(found.residuals, spread, theta, priors.lambda0) + priors.lambda1 * np.eye(size)
        theta, theta_gain = _lasso_step(latent, priors.lambda2, theta, tol)
        phi, phi_gain = _lasso_step(shared, priors.beta2, phi, tol)
        labels, converged = found.filled, bool(rows * theta_gain + features * phi_gain < tol * known.sum())


def _lasso_step(scatter: np.ndarray, penalty: float, start: np.ndarray, tol: float) -> tuple[np.ndarray, float]:
    """The next Θ or Φ, and how much it lowers the lasso's cost. J falls by at least as much, per row or feature."""
    found = graphical_lasso(scatter, penalty, start, tol / 5)
    return found, lasso_cost(start, scatter, penalty) - lasso_cost(found, scatter, penalty)
