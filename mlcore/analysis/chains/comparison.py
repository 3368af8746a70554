"""The edited order, the pinned ones and their references, on the same folds or on the held-back rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import scoring
from mlcore.analysis.chains.entries import BR, ENSEMBLE, GCC, NCC, YOURS, Entry
from mlcore.analysis.chains.methods import BY_KEY, PAPER, chain
from mlcore.analysis.chains.settings import Names, Rule
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.method import Method
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import Study
from mlcore.chains.links.svm import check_rows
from mlcore.chains.scorer import OrderScorer, Scores
from mlcore.evaluation.goals import GOALS, Goal
from mlcore.evaluation.metrics import FLAT_METRICS, flat_score, flat_scores
from mlcore.evaluation.significance import Difference, paired_difference, pooled_difference
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step, track


@dataclass(frozen=True)
class Comparison:
    """Each entry's mean scores by metric, and how the others differ from `rival` on `metric`."""

    means: dict[Entry, dict[str, float]]
    rival: Entry
    metric: Goal
    differences: dict[Entry, Difference]


@dataclass(frozen=True)
class GoalResult:
    """A chain and no chain, both tuned for one goal and scored by its metric."""

    chain: float
    no_chain: float
    difference: Difference


def compare(entries: dict[Entry, Scores], rival: Entry, metric: Goal) -> Comparison:
    means = {entry: found.folds.mean().to_dict() for entry, found in entries.items()}
    gaps = {entry: scoring.difference(entries[entry], entries[rival], metric) for entry in entries if entry != rival}
    return Comparison(means, rival, metric, gaps)


def chosen_rival(entries: dict[Entry, Scores], key: str | None) -> Entry:
    return next((entry for entry in entries if entry.key == key and entry != YOURS), BR)


def label_gains(first: Scores, rival: Scores, names: Names) -> pd.Series:
    """Each label's F1 under `first` less that under `rival`."""
    return pd.Series(first.label_f1 - rival.label_f1, list(names))


@memo
def by_goal(problem: Problem, setup: Setup, rule: Rule, order: Names) -> dict[Goal, GoalResult]:
    """The order against no chain under every goal."""
    found, scored = {}, scoring.as_scored(problem, rule, order)
    with step(0, 0.8):
        tuned = _goal_scorers(problem, setup.replace(goal=GOALS[0]))
    with step(0.8, 1):
        for goal, (fitted, alone) in track(tuned.items()):
            chained = fitted.fold_scores(scored, rule.n, rule.measure)
            gap = paired_difference(chained, alone, FLAT_METRICS[goal].higher_is_better)
            found[goal] = GoalResult(scoring.fold_mean(chained), scoring.fold_mean(alone), gap)
    return found


@memo
def _goal_scorers(problem: Problem, setup: Setup) -> dict[Goal, tuple[OrderScorer, np.ndarray]]:
    """The one training tuned for each goal, with its scores without a chain."""
    fitted = scoring.scorer(problem, setup)
    scorers = {goal: fitted.retuned(goal, setup.threshold) for goal in GOALS}
    return {goal: (scorers[goal], scorers[goal].fold_scores("none")) for goal in track(GOALS, "Tuning for each goal")}


@memo
def confirm(problem: Problem, setup: Setup, rule: Rule, orders: dict[Entry, Names]) -> Comparison:
    """Train on all live rows and score the held-back ones. In the intervals, a group counts as one observation."""
    with step(0, 0.6):
        fitted = scoring.final_scorer(problem, setup)
    fold, entries = fitted.folds[0], orders | {NCC: "ncc", GCC: "gcc", BR: "none"}
    with step(0.6, 0.8):
        answers = {entry: fold.run(fitted.orders(entries[entry], **dict(rule))[0]).on for entry in track(entries)}
    with step(0.8, 1):
        answers[ENSEMBLE] = scoring.final_scorer(problem, scoring.ensemble_setup(problem, setup)).folds[0].ensemble().on
    groups = problem.groups(problem.held_back)
    gaps = {
        entry: held_back_difference(fold.truth, on, answers[BR], setup.goal, groups)
        for entry, on in answers.items()
        if entry != BR
    }
    return Comparison({entry: flat_scores(fold.truth, on) for entry, on in answers.items()}, BR, setup.goal, gaps)


def held_back_difference(
    truth: np.ndarray, first: np.ndarray, second: np.ndarray, goal: Goal, groups: np.ndarray | None
) -> Difference:
    """Between two models' answers for the same rows."""

    def gap(rows: np.ndarray) -> float:
        return flat_score(truth[rows], first[rows], goal) - flat_score(truth[rows], second[rows], goal)

    return pooled_difference(gap, len(truth), groups, FLAT_METRICS[goal].higher_is_better)


def second_opinion_methods(problem: Problem, orders: dict[Entry, Names], analysis: Analysis) -> dict[Entry, Method]:
    """The named orders and no chain, or all the paper's methods, with the second learner."""
    settings = analysis.chains
    if settings.second_learner == "svm":
        check_rows(max(len(train) for train, _ in problem.splits))
    found = {entry: chain(entry, scoring.as_scored(problem, settings.rule, order)) for entry, order in orders.items()}
    found[BR] = BY_KEY[BR.key]
    if settings.baselines:
        others = (BY_KEY[method.key] for method in PAPER.methods if method.key != BR.key)
        found |= {Entry(method.key, method.title, method.title): method for method in others}
    return {entry: method.under(analysis).changed(learner=settings.second_learner) for entry, method in found.items()}


def study_comparison(study: Study, entries: list[Entry], goal: Goal) -> Comparison:
    means, better = study.means().droplevel("dataset"), FLAT_METRICS[goal].higher_is_better
    gaps = {entry: study.difference(entry.key, BR.key, goal, better) for entry in entries if entry != BR}
    return Comparison({entry: means.loc[entry.key].to_dict() for entry in entries}, BR, goal, gaps)
