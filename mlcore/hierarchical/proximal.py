"""Accelerated proximal gradient descent, for a class that uses too many features for Newton's method."""

import numpy as np

from mlcore.hierarchical.objective import Objective, row_norms, violations
from mlcore.runtime.progress import checkpoint


def descend(objective: Objective, W: np.ndarray, tol: float, max_iter: int) -> np.ndarray:
    """FISTA with backtracking, restarted whenever a step would raise the objective."""
    # Scaling each step by its feature's variance and its column's stiffness evens out the curvature.
    variance = np.where(objective.gram.diagonal > 0, objective.gram.diagonal, 1)
    stiffness = objective.stiffness if objective.stiffness[-1] > 2 else np.ones(1)
    pull = objective.pull(W)
    value = objective.value(W, pull)
    ahead, pull_ahead, run, curvature = W, pull, 0, 1.0
    for step in range(max_iter):
        if step % 5 == 0:
            checkpoint()
            if violations(W, pull, objective.lam).max() <= tol:
                break
        metric = np.outer(curvature * variance, stiffness)
        new = _shrink(ahead * metric + pull_ahead, metric, objective.lam / 2)
        new_pull, move = objective.pull(new), new - ahead
        if np.vdot(move, pull_ahead - new_pull) > np.vdot(move, move * metric) * (1 + 1e-9):
            curvature *= 1.6
            continue
        new_value = objective.value(new, new_pull)
        if run and new_value > value + 1e-14 * objective.constant:
            ahead, pull_ahead, run = W, pull, 0
            continue
        run = 0 if np.vdot(move, (new - W) * metric) < 0 else run + 1
        momentum = run / (run + 3)
        ahead, pull_ahead = new + momentum * (new - W), new_pull + momentum * (new_pull - pull)
        W, pull, value, curvature = new, new_pull, new_value, curvature * 0.97
    return W


def _shrink(V: np.ndarray, metric: np.ndarray, radius: float) -> np.ndarray:
    """Row by row, the w that minimises Σ_k (metric_k w_k² − 2 V_k w_k) + 2 radius ‖w‖."""
    size = (np.maximum(row_norms(V) - radius, 0) / metric[:, -1])[:, None]
    if metric.shape[1] > 1:
        rows = np.flatnonzero(size)
        for _ in range(50):  # Newton's method on ‖w‖, rising to it from below.
            divisor = metric[rows] * size[rows] + radius
            terms = (V[rows] / divisor) ** 2
            total = terms.sum(axis=1)
            size[rows, 0] += total * (np.sqrt(total) - 1) / (terms * metric[rows] / divisor).sum(axis=1)
            if not len(rows := rows[total > 1 + 1e-9]):
                break
    return V * (size / (metric * size + radius))
