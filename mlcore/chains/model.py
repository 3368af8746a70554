"""A trained chain or ensemble of chains, as it is needed to label new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.chains.links.base import NO_CHAIN, Links
from mlcore.evaluation.calibration import Calibration
from mlcore.evaluation.thresholds import Threshold
from mlcore.learners.estimator import Prediction
from mlcore.runtime.progress import track

# A link's score counts as a probability only between this and 1 less this, so that no one link decides.
LEAST_DOUBT = 0.05


@dataclass(frozen=True)
class Vote:
    """A label scores `weight` × the share of chains that say on + (1 − weight) × its score without a chain."""

    link_threshold: Threshold
    weight: float

    def blend(self, shares: np.ndarray, alone: np.ndarray) -> np.ndarray:
        return self.weight * shares + (1 - self.weight) * alone


@dataclass(frozen=True)
class ChainModel:
    """Links with the orders to run them in. On `ResidualLinks` it holds only plain values and arrays.

    Attributes
    ----------
    orders : ndarray of shape (chains, chained labels)
        Column positions. With no rows, there is no chain.
    vote : Vote or None
        How several chains are combined. Without one, each row takes the answers of the chain that is surest of them.
    calibration : Calibration or None
        Turns scores without a chain into probabilities. None leaves them as the learner gave them.
    """

    links: Links
    orders: np.ndarray
    threshold: Threshold
    vote: Vote | None = None
    calibration: Calibration | None = None

    def label(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The 0/1 labels and the probabilities of numeric rows."""
        rows = self.links.prepare(X)
        return self.answer(rows).on.astype(int), self.probabilities(rows)

    def answer(self, rows: Any) -> Prediction:
        """The answers for rows that `links.prepare` gave."""
        if self.vote:
            shares = vote_shares(self.links, rows, self.orders, self.vote.link_threshold)
            scores = self.vote.blend(shares, self.links.scores(rows, NO_CHAIN))
            return Prediction(self.threshold.apply(scores), scores, self.threshold.value)
        if len(self.orders) > 1:
            return self._surest(rows)
        return self.links.run(rows, self.orders[0] if len(self.orders) else NO_CHAIN, self.threshold)

    def probabilities(self, rows: Any) -> np.ndarray:
        """The chance of each label given the features alone.

        A chain chooses labels that suit each other, but its scores take earlier guesses for facts and so rank worse.
        """
        scores = self.links.scores(rows, NO_CHAIN)
        return scores.clip(0, 1) if self.calibration is None else self.calibration.apply(scores)

    def _surest(self, rows: Any) -> Prediction:
        """A chain's links multiply to the chance of its whole set of answers, which is what exact match rewards."""
        runs = (self.links.run(rows, order, self.threshold) for order in track(self.orders))
        best = next(runs)
        for found in runs:
            surer = self._sureness(found) > self._sureness(best)
            best.on[surer], best.scores[surer] = found.on[surer], found.scores[surer]
        return best

    def _sureness(self, found: Prediction) -> np.ndarray:
        chained = self.orders[0]
        on, scores = found.on[:, chained], found.scores[:, chained]
        return np.log(np.where(on, scores, 1 - scores).clip(LEAST_DOUBT, 1 - LEAST_DOUBT)).sum(axis=1)


def vote_shares(links: Links, rows: Any, orders: np.ndarray, threshold: Threshold) -> np.ndarray:
    """Rows × labels: the share of the chains that say on."""
    votes: Any = np.uint16(0)
    for order in track(orders):
        votes += links.run(rows, order, threshold).on
    return votes / len(orders)
