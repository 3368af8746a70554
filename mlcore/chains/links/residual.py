"""Links that share one fit among all orders, on any learner that scores every label at once.

Every label is fitted on the features once, giving μ(x). A link adds to μ the regression of its residual on those of its
predecessors, and one Cholesky factor of the residuals' scatter matrix holds that regression for every link.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.chains.links.base import Links, Order

BLOCK = 24
CHUNK_ROWS = 8192
LABEL_PENALTY = 10.0


@dataclass(frozen=True)
class ResidualLinks(Links):
    """`model.predict(X)` gives μ. `scatter` covers the labels at the ascending positions `chained`."""

    model: Any
    scatter: np.ndarray
    chained: np.ndarray

    def prepare(self, X: Any) -> np.ndarray:
        return np.asfortranarray(self.model.predict(X))

    def scores(self, rows: Any, order: Order, threshold: Any = 0.5, given: np.ndarray | None = None) -> np.ndarray:
        if not len(order):
            return rows
        labels = np.asarray(order)
        within = self.chained.searchsorted(labels)
        scatter = self.scatter.take(within, axis=0).take(within, axis=1)
        thresholds = np.broadcast_to(threshold, rows.shape[1])[labels, None, None]
        passed = None if given is None else given.T[labels, None]
        scores = rows.copy(order="F")
        scores.T[labels] = chain_scores(rows.T[labels, None], scatter[None], thresholds, passed)[:, 0]
        return scores


def held_out_scatter(Y: np.ndarray, held_out: np.ndarray, chained: np.ndarray) -> np.ndarray:
    """RᵀR + γI of the held-out residuals R. An unknown cell has no residual, which weakens that label's links."""
    scatter = LABEL_PENALTY * np.eye(len(chained))
    for start in range(0, len(Y), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        residuals = np.nan_to_num(np.subtract(Y[rows, chained], held_out[rows, chained], dtype=float))
        scatter += residuals.T @ residuals
    return scatter


def ridge_scatter(Y: np.ndarray, residuals: np.ndarray, chained: np.ndarray, penalty: float) -> np.ndarray:
    """Ycᵀ(Y − fitted) + γI, which makes each link exactly the ridge fit on the features and the earlier labels."""
    # The intercept makes each label's residuals sum to zero, so Y need not be centred.
    scatter = Y.take(chained, axis=1).astype(float).T @ residuals.take(chained, axis=1)
    return (scatter + scatter.T) / 2 + penalty * np.eye(len(scatter))


def chain_scores(
    scores: np.ndarray, scatter: np.ndarray, thresholds: np.ndarray, given: np.ndarray | None = None
) -> np.ndarray:
    """Run several trainings' chains at once. Every argument has its labels in chain order.

    Parameters
    ----------
    scores : ndarray of shape (labels, trainings, rows)
        μ, which is overwritten with the links' scores and returned.
    scatter : ndarray of shape (trainings, labels, labels)
    thresholds : ndarray of shape (labels, trainings, 1)
    given : ndarray like `scores`, optional
        See `Links.scores`.
    """
    factor = np.linalg.cholesky(scatter)
    factor /= factor.diagonal(axis1=1, axis2=2)[:, None].copy()
    factor = factor.astype(scores.dtype, copy=False)
    surprises = np.empty_like(scores)
    history, weights = surprises.transpose(1, 0, 2), factor[:, :, None]
    for p, (score, surprise, threshold) in enumerate(zip(scores, surprises, thresholds, strict=True)):
        first = p - p % BLOCK
        if p > first:
            score += (weights[:, p, :, first:p] @ history[:, first:p])[:, 0]
        elif p:
            # What the earlier blocks add to all of this one is one matrix product, far faster than a row at a time.
            scores[p : p + BLOCK] += (factor[:, p : p + BLOCK, :p] @ history[:, :p]).transpose(1, 0, 2)
        passed = score > threshold
        if given is not None:
            passed = np.where(np.isnan(given[p]), passed, given[p])
        np.subtract(passed, score, out=surprise)
    return scores
