"""A vote of chains in random orders, tuned on held-out predictions of its training rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mlcore.chains.base import MultiLabelClassifier
from mlcore.chains.links.base import Answers, Links
from mlcore.chains.training import Training, chain_cut, train
from mlcore.evaluation.metrics import example_accuracy
from mlcore.evaluation.thresholds import Threshold
from mlcore.runtime.progress import step, track

CHAINS = 20
# Never quite 1, so that rows with equal votes can still be ranked.
VOTE_WEIGHTS = (0.0, 0.25, 0.5, 0.75, 0.98)


@dataclass(frozen=True)
class Vote:
    """A label scores `weight` × the share of chains that say on + (1 − weight) × its score without a chain."""

    orders: list[list[int]]
    link_cut: Threshold
    weight: float
    cut: Threshold

    def answer(self, links: Links, rows: Any) -> Answers:
        scores = (1 - self.weight) * links.scores(rows, None, 0.5, None)
        if self.weight:
            scores += self.weight * _shares(links, rows, self.orders, self.link_cut)
        return Answers(scores, self.cut.apply(scores))


def tune_vote(training: Training, n_chains: int = CHAINS, seed: int | None = 0) -> Vote:
    """Choose the links' cut, the weight of the vote and the final cut that do best on the validation rows."""
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(len(training.names)).tolist() for _ in range(n_chains)]
    if (validation := training.validation) is None:
        return Vote(orders, training.cut, 1.0, Threshold(0.5, training.cut.at_least_one))
    at_least_one = training.cut.at_least_one
    alone = validation.links.scores(validation.rows, None, 0.5, None)
    found = []
    for value in track(np.linspace(training.cut.value, 0.5, 3), "Tuning the vote"):
        link_cut = Threshold(float(value), at_least_one)
        shares = _shares(validation.links, validation.rows, orders, link_cut)
        for weight in VOTE_WEIGHTS:
            scores = weight * shares + (1 - weight) * alone
            vote = Vote(orders, link_cut, weight, chain_cut(validation.truth, scores, at_least_one))
            found.append((example_accuracy(validation.truth, vote.cut.apply(scores)), vote))
    return max(found, key=lambda pair: pair[0])[1]


def _shares(links: Links, rows: Any, orders: list[list[int]], cut: Threshold) -> np.ndarray:
    return np.mean([links.run(rows, order, cut).on for order in track(orders)], axis=0)


class ChainEnsemble(MultiLabelClassifier):
    """A vote of `n_chains` chains in random orders, blended with the scores of no chain.

    The blend and both cuts are tuned on held-out training rows, so it leans on the chains only as far as they help.
    After `fit`, `vote_` holds those choices. The other parameters are ChainClassifier's.
    """

    def __init__(
        self, learner: Any = "kernel_ridge", n_chains: int = CHAINS, completer: Any = None, random_state: int | None = 0
    ) -> None:
        self.learner = learner
        self.n_chains = n_chains
        self.completer = completer
        self.random_state = random_state

    def fit(self, X: Any, Y: Any, groups: Any = None) -> Self:
        if self.n_chains < 1:
            raise ValueError(f"n_chains must be at least 1, not {self.n_chains}.")
        X, Y = self._training_data(X, Y)
        with step(0, 0.7):
            training = train(X, Y, self.label_names_, self.learner, "auto", self.completer, groups, self.random_state)
        with step(0.7, 1):
            self.links_, self.vote_ = training.links, tune_vote(training, self.n_chains, self.random_state)
        for order in [None, *(self.vote_.orders if self.vote_.weight else ())]:
            self.links_.fit(order)
        return self

    def _answer(self, X: Any) -> Answers:
        return self.vote_.answer(self.links_, self.links_.prepare(X))

    def _boundary(self) -> float:
        return self.vote_.cut.value
