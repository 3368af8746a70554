"""Ridge and kernel ridge links, which share one fit among all orders.

Every label is fitted on the features once, giving μ(x). With S = Ycᵀ(Y − fitted) + γI, a link adds to μ the regression
of its residual on those of its predecessors, and one Cholesky factor of S holds that regression for every link.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.chains.links.base import Links, Order
from mlcore.learners.ridge import Regression

BLOCK = 24


@dataclass(frozen=True)
class RidgeLinks(Links):
    model: Any
    scatter: np.ndarray

    @classmethod
    def of(cls, regression: Regression, Y: np.ndarray, label_penalty: float) -> "RidgeLinks":
        scatter = (Y - Y.mean(axis=0)).T @ regression.residuals
        return cls(regression.model, (scatter + scatter.T) / 2 + label_penalty * np.eye(len(scatter)))

    def prepare(self, X: Any) -> np.ndarray:
        return np.asfortranarray(self.model.predict(X))

    def scores(self, rows: np.ndarray, order: Order, cut: float, given: np.ndarray | None) -> np.ndarray:
        if order is None:
            return rows
        scores = np.empty_like(rows)
        passed = None if given is None else given.T[list(order), None]
        scores.T[list(order)] = chain_scores(rows.T[:, None], self.scatter[None], order, np.array([[cut]]), passed)[
            :, 0
        ]
        return scores


def chain_scores(
    means: np.ndarray, scatter: np.ndarray, order: Any, cuts: np.ndarray, given: np.ndarray | None = None
) -> np.ndarray:
    """Run several trainings' chains at once. Returns scores as positions × trainings × rows.

    means: μ, labels × trainings × rows. scatter: trainings × labels × labels. cuts: trainings × 1.
    given: like the result; see `Links.run`.
    """
    factor = np.linalg.cholesky(scatter.take(order, axis=1).take(order, axis=2))
    factor /= factor.diagonal(axis1=1, axis2=2)[:, None].copy()
    scores = means.take(order, axis=0)
    surprises = np.empty_like(scores)
    history, weights = surprises.transpose(1, 0, 2), factor[:, :, None]
    for p, (score, surprise) in enumerate(zip(scores, surprises, strict=True)):
        first = p - p % BLOCK
        if p > first:
            score += (weights[:, p, :, first:p] @ history[:, first:p])[:, 0]
        elif p:
            # What the earlier blocks add to all of this one is one matrix product, far faster than a row at a time.
            scores[p : p + BLOCK] += (factor[:, p : p + BLOCK, :p] @ history[:, :p]).transpose(1, 0, 2)
        passed = score > cuts
        if given is not None:
            passed = np.where(np.isnan(given[p]), passed, given[p])
        np.subtract(passed, score, out=surprise)
    return scores
