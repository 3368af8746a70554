"""The graphical lasso, from a warm start that it never makes worse."""

import numpy as np
from scipy import linalg

from mlcore.runtime.progress import checkpoint


def lasso_cost(precision: np.ndarray, covariance: np.ndarray, penalty: float) -> float:
    """tr(SΘ) − log|Θ| + penalty × the l1 norm off the diagonal; infinite unless Θ is positive definite."""
    try:
        logdet = 2 * np.log(np.diag(np.linalg.cholesky(precision))).sum()
    except np.linalg.LinAlgError:
        return np.inf
    return float(np.vdot(covariance, precision) - logdet + penalty * off_diagonal_norm(precision))


def off_diagonal_norm(matrix: np.ndarray) -> float:
    return float(np.abs(matrix).sum() - np.abs(np.diag(matrix)).sum())


def graphical_lasso(
    covariance: np.ndarray, penalty: float, start: np.ndarray | None = None, tol: float = 1e-4, max_iter: int = 200
) -> np.ndarray:
    """The sparse precision that minimises `lasso_cost`, to a duality gap of `tol` per variable.

    It takes soft-thresholded gradient steps of Barzilai-Borwein length. scikit-learn's solver fails on labels that
    repeat or imply each other, as `python -m benchmarks.incomplete glasso` shows.
    """
    if penalty == 0:
        return _inverse(covariance)
    # At unit variances the problem is far better conditioned.
    scale = np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))
    target, bound = _symmetric(covariance) / scale, penalty / scale
    np.fill_diagonal(bound, 0)
    size = len(target)

    def cost(theta: np.ndarray) -> float:
        return lasso_cost(theta, target, 0) + np.vdot(bound, np.abs(theta))

    theta = np.eye(size) if start is None else _symmetric(start) * scale
    value, inverse, length = cost(theta), _inverse(theta), 1.0
    for _ in range(max_iter):
        checkpoint()
        gradient = target - inverse
        dual = target - np.clip(gradient, -bound, bound)
        if value + lasso_cost(dual, np.zeros_like(dual), 0) - size <= tol * size:
            break
        for _ in range(40):
            moved = theta - length * gradient
            moved -= np.clip(moved, -length * bound, length * bound)
            if (lower := cost(moved)) < value:
                break
            length /= 2
        else:
            break
        step, before = moved - theta, inverse
        theta, value, inverse = moved, lower, _inverse(moved)
        change = before - inverse
        length = np.vdot(step, change) / max(np.vdot(change, change), 1e-300)
    return theta / scale


def _inverse(matrix: np.ndarray) -> np.ndarray:
    return _symmetric(linalg.inv(matrix, assume_a="pos", check_finite=False))


def _symmetric(matrix: np.ndarray) -> np.ndarray:
    """The factorisations read one triangle, so nothing would hold back a rounding error in the other."""
    return (matrix + matrix.T) / 2
