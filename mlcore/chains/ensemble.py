"""Chains in random orders, combined as far as that helps on held-out predictions of the training rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlcore.chains.classifier import ChainEstimator
from mlcore.chains.model import ChainModel, Vote, vote_shares
from mlcore.chains.rules import chained_positions
from mlcore.chains.training import Recipe, Training, Validation, train, tuned_threshold
from mlcore.data.labels import Labels
from mlcore.evaluation.goals import Goal, goal_score
from mlcore.evaluation.thresholds import Threshold
from mlcore.runtime.progress import step, track

CHAINS = 20
# Never quite 1, so that rows with equal votes can still be ranked.
VOTE_WEIGHTS = (0.25, 0.5, 0.75, 0.98)


def tune_ensemble(training: Training, n_chains: int = CHAINS) -> ChainModel:
    """The ensemble that best meets the training's goal, before calibration. It is no chain if chains do not help."""
    rng, goal = np.random.default_rng(training.recipe.seed), training.recipe.goal
    orders = np.array([rng.permutation(training.chained) for _ in range(n_chains)])
    chains = ChainModel(training.links, orders, training.threshold)
    if (validation := training.validation) is None:
        return replace(chains, vote=Vote(training.threshold, 1.0))
    sample = validation.sample
    if goal == "exact_match":
        # A vote on each label can put together a set that no chain would give.
        answers = replace(chains, links=sample.links).answer(sample.rows).on
        helps = sample.quality(answers, goal) > sample.quality(training.threshold.apply(sample.alone()), goal)
        return chains if helps else training.chain()
    with step(0, 0.8):
        vote = _best_vote(sample, orders, training.threshold, goal)
    if vote is None:
        return training.chain()
    with step(0.8, 1):
        shares = vote_shares(validation.links, validation.rows, orders, vote.link_threshold)
    return replace(chains, vote=vote, threshold=validation.tuned(vote.blend(shares, validation.alone()), goal))


def _best_vote(sample: Validation, orders: np.ndarray, threshold: Threshold, goal: Goal) -> Vote | None:
    """Judged on the chained labels alone: no vote changes the rest, and there may be thousands of them."""
    alone, chained = sample.alone(), np.sort(orders[0])
    whole = len(chained) == alone.shape[1]
    truth, alone = sample.truth[:, chained], alone[:, chained]

    def quality(scores: np.ndarray) -> float:
        tuned = tuned_threshold(truth, scores, sample.at_least_one and whole, goal)
        return goal_score(truth, tuned.apply(scores), goal)

    found: list[tuple[float, Vote | None]] = [(quality(alone), None)]
    for towards_half in track((0, 0.5, 1), "Tuning the vote"):
        link_threshold = replace(threshold, value=threshold.value + towards_half * (0.5 - threshold.value))
        shares = vote_shares(sample.links, sample.rows, orders, link_threshold)[:, chained]
        votes = [Vote(link_threshold, weight) for weight in VOTE_WEIGHTS]
        found += [(quality(vote.blend(shares, alone)), vote) for vote in votes]
    return max(found, key=lambda pair: pair[0])[1]


class ChainEnsemble(ChainEstimator):
    """Chains in random orders, which count only as far as they help on held-out training rows.

    Their vote is blended with the scores of no chain. Where the goal is exact match, each row takes the answers of the
    chain that is surest of them.

    Parameters
    ----------
    learner, completer, random_state, goal, chained
        As for `ChainClassifier`.
    n_chains : int, default 20

    Attributes
    ----------
    model_ : ChainModel
        The orders, the vote and the thresholds that were chosen.

    Examples
    --------
    >>> X, Y = [[-2], [-1], [1], [2]] * 3, [[0, 1], [0, 1], [1, 0], [1, 0]] * 3
    >>> ChainEnsemble("ridge", goal="exact_match").fit(X, Y).predict([[3]])
    array([[1, 0]])
    """

    def __init__(
        self,
        learner: Any = "kernel_ridge",
        n_chains: int = CHAINS,
        completer: Any = None,
        random_state: int | None = 0,
        goal: Goal = "accuracy",
        chained: Any = None,
    ) -> None:
        self.learner = learner
        self.n_chains = n_chains
        self.completer = completer
        self.random_state = random_state
        self.goal = goal
        self.chained = chained

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.learner, "auto", self.goal, self.completer, self.random_state)

    def from_training(self, training: Training) -> ChainModel:
        return training.calibrated(tune_ensemble(training, self.n_chains))

    def _fit(self, X: Any, labels: Labels, groups: np.ndarray | None) -> None:
        if self.n_chains < 1:
            raise ValueError(f"n_chains must be at least 1, not {self.n_chains}.")
        with step(0, 0.7):
            training = train(X, labels, self.recipe, groups, chained_positions(self.chained, labels))
        with step(0.7, 1):
            self._keep(self.from_training(training))
