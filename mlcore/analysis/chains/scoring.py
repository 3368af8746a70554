"""Cross-validated scores of orders and rules, from one training per fold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.chains.editing import counted_orders
from mlcore.analysis.chains.entries import BR, GCC, NCC, Entry
from mlcore.analysis.chains.orders import n_values
from mlcore.analysis.chains.settings import Names, Rule
from mlcore.analysis.chains.setup import Setup, fold_scorer
from mlcore.analysis.problem import Problem
from mlcore.chains.scorer import OrderScorer, Scores
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.evaluation.significance import Difference, paired_difference
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step, track
from mlcore.runtime.threads import core_share, cores, thread_map

LARGE_FEATURES = 50_000_000


@dataclass(frozen=True)
class Sweep:
    """The scores of NCC for each n, and of the references that n does not change."""

    ncc: dict[int, Scores]
    gcc: Scores
    no_chain: Scores

    def means(self, metric: str) -> pd.Series:
        """NCC's score by n."""
        return pd.Series({n: found.mean(metric) for n, found in self.ncc.items()})


@memo
def scorer(problem: Problem, setup: Setup) -> OrderScorer:
    """On the problem's folds."""
    # Each fold in training holds its own copies of the features.
    with core_share(1 if problem.dataset.features.size > LARGE_FEATURES else cores()):
        parts = thread_map(lambda split: fold_scorer(problem, setup, split), problem.splits, "Training each fold")
    return parts[0].on_folds([part.folds[0] for part in parts])


@memo
def final_scorer(problem: Problem, setup: Setup) -> OrderScorer:
    """Trained on all live rows, and tested on those held back."""
    # With nothing held back, a search still needs the training on all live rows.
    return fold_scorer(
        problem, setup, (problem.live, problem.held_back if len(problem.held_back) else problem.live[:1])
    )


def as_scored(problem: Problem, rule: Rule, order: Names) -> str | Names:
    """The rule that made `order` from the live rows, if one did, or else the order itself."""
    return counted_orders(problem, rule).get(order, order)


def scores(problem: Problem, setup: Setup, order: str | Names, rule: Rule | None = None) -> Scores:
    """Of a fixed order, or of a rule's name applied within each fold."""
    rule = rule if rule and order in ("ncc", "gcc") else Rule()
    return _scores(problem, setup, order, rule if order == "ncc" else rule.replace(n=2))


@memo
def _scores(problem: Problem, setup: Setup, order: str | Names, rule: Rule) -> Scores:
    return scorer(problem, setup).evaluate(order, rule.n, rule.measure)


@memo
def references(problem: Problem, setup: Setup, rule: Rule) -> dict[Entry, Scores]:
    """NCC, GCC and no chain. The ensemble, which takes longer, is asked for apart."""
    trained = 0.9 if setup.fast else 0.2
    with step(0, trained):
        scorer(problem, setup)
    rules = {NCC: "ncc", GCC: "gcc", BR: "none"}
    with step(trained, 1):
        return {entry: scores(problem, setup, rules[entry], rule) for entry in track(rules, "Scoring the orders")}


@memo
def order_scores(problem: Problem, setup: Setup, rule: Rule, orders: dict[Entry, Names]) -> dict[Entry, Scores]:
    """The user's orders, and then their references."""
    with step(0, 0.8):
        others = references(problem, setup, rule)
    with step(0.8, 1):
        own = {entry: scores(problem, setup, as_scored(problem, rule, orders[entry]), rule) for entry in track(orders)}
    return own | others


@memo
def ensemble_scores(problem: Problem, setup: Setup) -> Scores:
    return scorer(problem, ensemble_setup(problem, setup)).evaluate_ensemble()


def ensemble_setup(problem: Problem, setup: Setup) -> Setup:
    """Always with tuned thresholds, and on the usual learner where twenty chains of the chosen one would be slow."""
    return setup.quick(problem).replace(tuned=True)


def difference(first: Scores, second: Scores, metric: str | None = None) -> Difference:
    """On a metric, by default the goal's."""
    metric = metric or first.goal
    return paired_difference(first.folds[metric], second.folds[metric], FLAT_METRICS[metric].higher_is_better)


def fold_mean(values: np.ndarray) -> float:
    return float(values[~np.isnan(values)].mean())


@memo
def n_sweep(problem: Problem, setup: Setup, measure: str) -> Sweep:
    rule = Rule().replace(measure=measure)
    by_n = {n: scores(problem, setup, "ncc", rule.replace(n=n)) for n in track(n_values(problem.dataset))}
    return Sweep(by_n, scores(problem, setup, "gcc", rule), scores(problem, setup, "none"))
