"""Does an order beat chance, and does the threshold matter more?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from mlcore.analysis.chains.entries import BR, YOURS
from mlcore.analysis.chains.scoring import as_scored, scorer, scores
from mlcore.analysis.chains.settings import Names, Rule
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import Problem
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.evaluation.significance import Difference, paired_difference
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step, track

# For a fast learner and for each slow one: enough orders to place one among them, and enough for their median.
RANDOM_ORDERS = {"fast": 1000, "logistic": 60, "svm": 39}
TYPICAL_ORDERS = {"fast": 201, "logistic": 15, "svm": 5}
FEWEST_ORDERS = 39  # with fewer, no order could be unusual
SCORED_CELLS = 300_000_000
UNUSUAL = 0.025
TIE = 1e-12


@dataclass(frozen=True)
class RandomOrders:
    """The scores of seeded random orders, as orders × folds."""

    folds: np.ndarray
    goal: Goal

    @cached_property
    def scores(self) -> np.ndarray:
        return np.nanmean(self.folds, axis=1)

    @property
    def median(self) -> float:
        return float(np.median(self.scores))

    def standing(self, folds: Any) -> "Standing":
        """Of an order with these scores on the same folds."""
        score, higher_is_better = np.nanmean(folds), FLAT_METRICS[self.goal].higher_is_better
        gains = score - self.scores if higher_is_better else self.scores - score
        gap = paired_difference(folds, self.folds.mean(axis=0), higher_is_better)
        return Standing(int((gains > TIE).sum()), int((gains < -TIE).sum()), len(gains), gap)


@dataclass(frozen=True)
class Standing:
    """How many of the random orders that were tried an order beats and loses to, and its `gap` from their mean."""

    beats: int
    loses: int
    tried: int
    gap: Difference

    @property
    def extreme(self) -> Literal["better", "worse"] | None:
        """The end of the random orders at which it lies, if any. One random order in twenty lies at either."""
        if (self.tried - self.beats + 1) / (self.tried + 1) <= UNUSUAL:
            return "better"
        return "worse" if (self.tried - self.loses + 1) / (self.tried + 1) <= UNUSUAL else None

    @property
    def verdict(self) -> Literal["better", "worse", "same", "no clear difference"]:
        """The gap must also hold across the folds, since a rule's order can suit these rows by their luck alone."""
        if not self.beats + self.loses:
            return "same"
        return self.gap.verdict if self.gap.verdict == self.extreme else "no clear difference"


@dataclass(frozen=True)
class ThresholdEffect:
    """A row for the plain rule and one for the tuned threshold.

    scores: of the edited order and of no chain. random: the 2.5%, 50% and 97.5% points of random orders.
    """

    scores: pd.DataFrame
    random: pd.DataFrame
    goal: Goal


@memo
def random_orders(problem: Problem, setup: Setup) -> RandomOrders:
    """Fewer for slow learners and large data."""
    return _random_orders(problem, setup, _count(problem, setup, RANDOM_ORDERS))


@memo
def typical_orders(problem: Problem, setup: Setup) -> RandomOrders:
    """The first of the same orders."""
    return _random_orders(problem, setup, _count(problem, setup, TYPICAL_ORDERS))


def _count(problem: Problem, setup: Setup, most: dict[str, int]) -> int:
    affordable = SCORED_CELLS // (len(problem.live) * len(problem.dataset.labels.names))
    return min(most["fast" if setup.fast else str(setup.learner)], max(affordable, FEWEST_ORDERS))


def _random_orders(problem: Problem, setup: Setup, count: int) -> RandomOrders:
    fitted, rng = scorer(problem, setup), np.random.default_rng(problem.seed)
    found = [fitted.fold_scores(rng.permutation(len(fitted.names)).tolist()) for _ in track(range(count))]
    return RandomOrders(np.array(found), setup.goal)


@memo
def threshold_effect(problem: Problem, setup: Setup, rule: Rule, order: Names) -> ThresholdEffect:
    found, spread = {}, {}
    entries = {YOURS: as_scored(problem, rule, order), BR: "none"}
    for title, tuned in track({"Plain rule": False, "Tuned threshold": True}.items()):
        policy = setup.replace(tuned=tuned)
        with step(0, 0.2):
            found[title] = {entry: scores(problem, policy, entries[entry], rule).mean() for entry in entries}
        with step(0.2, 1):
            spread[title] = np.quantile(random_orders(problem, policy).scores, [UNUSUAL, 0.5, 1 - UNUSUAL])
    table = pd.DataFrame.from_dict(found, orient="index")
    return ThresholdEffect(table, pd.DataFrame(spread, ["low", "median", "high"]).T, setup.goal)
