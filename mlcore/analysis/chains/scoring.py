"""Cross-validated scores of orders and rules, from one training per fold."""

from dataclasses import dataclass

import pandas as pd

from mlcore.analysis.chains.methods import TITLES, fold_scorer
from mlcore.analysis.chains.orders import n_values
from mlcore.analysis.chains.settings import Rule, Scoring
from mlcore.analysis.problem import Problem
from mlcore.chains.scorer import OrderScorer, Scores
from mlcore.chains.training import FAST_LEARNERS
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.evaluation.significance import Difference, paired_difference
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step, track
from mlcore.runtime.threads import thread_map

NCC, GCC, RANDOM, BR, ENSEMBLE = (TITLES[kind] for kind in ("ncc", "gcc", "cc", "br", "ensemble"))
Names = tuple[str, ...]


@dataclass(frozen=True)
class Sweep:
    """For accuracy and example F1, a table of n against NCC and its references."""

    tables: dict[str, pd.DataFrame]
    finding: str


@memo
def scorer(problem: Problem, scoring: Scoring, held_back: bool = False) -> OrderScorer:
    """On the problem's folds or, if `held_back`, trained on all live rows and tested on those held back."""
    # With nothing held back, a search still needs the training on all live rows.
    whole = [(problem.live, problem.held_back if len(problem.held_back) else problem.live[:1])]
    splits = whole if held_back else problem.splits
    parts = thread_map(lambda split: fold_scorer(problem, scoring, *split), splits, "Training each fold")
    return parts[0].on_folds([part.folds[0] for part in parts])


@memo
def scores(problem: Problem, scoring: Scoring, order: str | Names, rule: Rule | None = None) -> Scores:
    """Of a fixed order, or of a rule's name applied within each fold."""
    rule = rule or Rule()
    return scorer(problem, scoring, False).evaluate(order, rule.n, rule.measure)


@memo
def rule_scores(problem: Problem, scoring: Scoring, rule: Rule) -> dict[str, Scores]:
    """NCC, GCC, a random order and no chain, by title."""
    fast = scoring.learner in FAST_LEARNERS
    with step(0, 0.9 if fast else 0.2):
        scorer(problem, scoring, False)
    rules = {NCC: ("ncc", rule), GCC: ("gcc", rule.replace(n=2)), RANDOM: ("random", None), BR: ("none", None)}
    with step(0.9 if fast else 0.2, 1):
        return {title: scores(problem, scoring, *rules[title]) for title in track(rules, "Scoring the orders")}


@memo
def ensemble_scores(problem: Problem, scoring: Scoring) -> Scores:
    return ensemble_scorer(problem, scoring, False).evaluate_ensemble()


def ensemble_scorer(problem: Problem, scoring: Scoring, held_back: bool) -> OrderScorer:
    """Always with tuned cuts; on kernel ridge where twenty chains of the chosen learner would be slow."""
    return scorer(problem, fast(scoring).replace(tuned_cut=True), held_back)


def fast(scoring: Scoring) -> Scoring:
    """`scoring`, with kernel ridge standing in for a learner that must refit for each order."""
    return scoring if scoring.learner in FAST_LEARNERS else scoring.replace(learner="kernel_ridge")


def difference(first: Scores, second: Scores, metric: str = "accuracy") -> Difference:
    return paired_difference(first.folds[metric], second.folds[metric], FLAT_METRICS[metric].higher_is_better)


def rule_verdicts(found: dict[str, Scores]) -> list[str]:
    """Whether NCC beats GCC, and whether it beats having no chain."""
    return [
        difference(found[NCC], found[other]).sentence("NCC", name) for other, name in ((GCC, "GCC"), (BR, "no chain"))
    ]


@memo
def n_sweep(problem: Problem, scoring: Scoring, measure: str) -> Sweep:
    rule = Rule().replace(measure=measure)
    by_n = {n: rule_scores(problem, scoring, rule.replace(n=n)) for n in track(n_values(problem.dataset))}
    tables = {
        metric: pd.DataFrame({n: {title: s.mean(metric) for title, s in found.items()} for n, found in by_n.items()}).T
        for metric in ("accuracy", "example_f1")
    }
    ncc, others = tables["accuracy"][NCC], tables["accuracy"].iloc[0]
    finding = (
        f"Across n, NCC's accuracy runs from {ncc.min():.3f} to {ncc.max():.3f} (at n = {ncc.idxmax()}). "
        f"A random order scores {others[RANDOM]:.3f} and no chain {others[BR]:.3f}."
    )
    return Sweep(tables, finding)
