"""ILDLR's objective J, and the three steps that lower it by turns.

Labels come scaled, and features as a `Basis`, which changes neither J nor its minimum.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mlcore.incomplete.basis import Basis
from mlcore.incomplete.gaussian import Patterns, minimise_over
from mlcore.incomplete.glasso import graphical_lasso, lasso_cost, off_diagonal_norm
from mlcore.runtime.progress import report


@dataclass(frozen=True)
class Priors:
    """The five priors. λ1 and λ2 are per row, β1 and β2 per feature, so that they suit any size of data."""

    lambda0: float
    lambda1: float
    lambda2: float
    beta1: float
    beta2: float


@dataclass(frozen=True)
class Regression:
    """W and b; the labels with conditional means in their unknown cells; and what W and b leave of those."""

    weights: np.ndarray
    intercept: np.ndarray
    filled: np.ndarray
    residuals: np.ndarray


@dataclass(frozen=True)
class Solution:
    regression: Regression
    theta: np.ndarray
    phi: np.ndarray
    history: list[float]
    converged: bool


def label_precision(theta: np.ndarray, lambda0: float) -> np.ndarray:
    """C⁻¹, where C = Ω + I/λ0 is the covariance of a row's labels given its features."""
    return np.linalg.inv(np.linalg.inv(theta) + np.eye(len(theta)) / lambda0)


def regress(
    basis: Basis, labels: np.ndarray, known: np.ndarray, precision: np.ndarray, phi: np.ndarray, tol: float
) -> Regression:
    """The step over Z, W, b and the unknown cells, starting from their values in `labels`.

    W and b have a closed form for any filling of the unknown cells, which leaves a quadratic in those cells alone.
    """
    scores, dtype = basis.scores, basis.scores.dtype
    penalties, turn = linalg.eigh(phi, precision)
    gain = (1 / (basis.spectrum[:, None] + penalties)).astype(dtype)
    forward, back = (precision @ turn).astype(dtype), turn.T.astype(dtype)
    precision = precision.astype(dtype)

    def fit(values: np.ndarray) -> Regression:
        intercept = values.mean(axis=0, dtype=float).astype(dtype)
        residuals = values - intercept
        weights = (scores.T @ residuals @ forward * gain) @ back
        residuals -= scores @ weights
        return Regression(weights, intercept, values, residuals)

    if known.all():
        return fit(labels)
    return fit(minimise_over(~known, labels, lambda values: fit(values).residuals @ precision, np.diag(precision), tol))


def latent_scatter(
    residuals: np.ndarray, patterns: Patterns, theta: np.ndarray, lambda0: float
) -> tuple[np.ndarray, float]:
    """RᵀR/N with the unknown cells integrated out, and the rows' part of J."""
    precision = label_precision(theta, lambda0)
    scatter = (residuals.T @ residuals).astype(float)
    spread, logdet = patterns.uncertainty(theta, residuals.dtype)
    to_latent = np.eye(len(theta)) - precision / lambda0  # ΩC⁻¹
    return (to_latent @ scatter @ to_latent + spread) / len(residuals), float(np.vdot(precision, scatter) + logdet)


def weight_scatter(weights: np.ndarray, basis: Basis) -> np.ndarray:
    """WᵀW/d."""
    weights = weights.astype(float)
    return weights.T @ weights / len(basis.mean)


def solve(
    basis: Basis,
    labels: np.ndarray,
    known: np.ndarray,
    priors: Priors,
    centre: np.ndarray,
    theta: np.ndarray,
    phi: np.ndarray,
    tol: float,
    max_iter: int,
) -> Solution:
    """Lower J from the given start until a round gains less than `tol` per known cell.

    The trace prior on Φ is β1 tr(Φ · centre); the paper's centre is the identity.
    """
    patterns = Patterns(known)
    rows, features = len(known), len(basis.mean)
    history: list[float] = []
    while True:
        report(1 - 0.7 ** len(history), f"Fitting ILDLR, round {len(history) + 1}")
        regression = regress(basis, labels, known, label_precision(theta, priors.lambda0), phi, tol)
        latent, row_terms = latent_scatter(regression.residuals, patterns, theta, priors.lambda0)
        shared = weight_scatter(regression.weights, basis) + priors.beta1 * centre
        history.append(
            row_terms
            + rows * (priors.lambda1 * np.trace(theta) + priors.lambda2 * off_diagonal_norm(theta))
            + features * lasso_cost(phi, shared, priors.beta2)
        )
        converged = len(history) > 1 and history[-2] - history[-1] < tol * known.sum()
        if converged or len(history) >= max_iter:
            return Solution(regression, theta, phi, history, bool(converged))
        labels = regression.filled
        theta = graphical_lasso(latent + priors.lambda1 * np.eye(len(theta)), priors.lambda2, theta, tol / 10)
        phi = graphical_lasso(shared, priors.beta2, phi, tol / 10)
