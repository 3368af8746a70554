"""Sentences about how well orders score."""

from typing import Any

import pandas as pd

from mlcore.analysis.chains.chance import RandomOrders, ThresholdEffect
from mlcore.analysis.chains.comparison import Comparison, GoalResult
from mlcore.analysis.chains.editing import STARTS
from mlcore.analysis.chains.entries import BR, GCC, NCC, SEARCHED, YOURS, Entry
from mlcore.analysis.chains.scoring import Sweep, difference
from mlcore.analysis.chains.settings import Names
from mlcore.analysis.problem import Problem
from mlcore.chains.scorer import Scores
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.runtime.phrases import counted

_IN_A_SENTENCE = {
    "accuracy": "overlap",
    "example_f1": "example F1",
    "micro_f1": "micro-F1",
    "macro_f1": "macro-F1",
    "exact_match": "exact match",
    "hamming_loss": "Hamming loss",
}


def metric_phrase(metric: str) -> str:
    return _IN_A_SENTENCE[metric]


def decimals(metric: str) -> int:
    """Hamming loss counts cells, so its differences are small."""
    return 4 if metric == "hamming_loss" else 3


def cross_validation(problem: Problem) -> str:
    held = f"; {len(problem.held_back):,} more are held back" if len(problem.held_back) else ""
    sample = "a sample of " if len(problem.labelled) < (~problem.dataset.labels.unlabelled).sum() else ""
    grouped = "" if problem.dataset.groups is None else ", each group in one fold"
    return f"{problem.folds}-fold cross-validation on {sample}{len(problem.live):,} rows{grouped}{held}."


def first_estimate(found: dict[Entry, Scores], entry: Entry, sample: Problem, problem: Problem) -> str:
    """Without a verdict, which would not carry over to all the rows."""
    goal = found[entry].goal
    ours, alone = (f"{found[each].mean():.{decimals(goal)}f}" for each in (entry, BR))
    return (
        f"First estimate, from {len(sample.live):,} of {len(problem.live):,} rows: the {metric_phrase(goal)} is {ours} "
        f"with {entry.phrase} and {alone} with {BR.phrase}. More rows usually do better."
    )


def made_by_rule(scored: str | Names) -> str:
    """Empty unless the edited order is scored as the rule that made it."""
    if not isinstance(scored, str):
        return ""
    return (
        f"Your order is the one that “{STARTS[scored]}” gives, so it is scored as that rule: "
        "each fold makes it anew from its own training rows."
    )


def rule_verdicts(found: dict[Entry, Scores]) -> str:
    """Whether NCC beats GCC, and whether it beats having no chain."""
    return " ".join(difference(found[NCC], found[other]).sentence(NCC.phrase, other.phrase) for other in (GCC, BR))


def sweep(found: Sweep, random: RandomOrders) -> str:
    goal, digits = random.goal, decimals(random.goal)
    ncc = found.means(goal)
    low, high = f"{ncc.min():.{digits}f}", f"{ncc.max():.{digits}f}"
    if low == high:
        said = f"For every n, NCC's {metric_phrase(goal)} is {low}."
    else:
        best = ncc.idxmax() if FLAT_METRICS[goal].higher_is_better else ncc.idxmin()
        said = f"Across n, NCC's {metric_phrase(goal)} runs from {low} to {high}, and is at its best at n = {best}."
    return (
        f"{said} The median of {len(random.scores):,} random orders is {random.median:.{digits}f}, "
        f"and no chain scores {found.no_chain.mean():.{digits}f}."
    )


def against_chance(folds: Any, random: RandomOrders) -> str:
    """`folds` are the edited order's scores."""
    standing, metric = random.standing(folds), metric_phrase(random.goal)
    if standing.verdict == "same":
        return f"The order makes no difference to {metric} here: all {standing.tried:,} tried score the same as yours."
    words = {"better": "better than", "worse": "worse than"}.get(standing.verdict, "not clearly better or worse than")
    ties = standing.tried - standing.beats - standing.loses
    counts = f"it beats {standing.beats:,} of {standing.tried:,} tried" + (f" and ties with {ties:,}" if ties else "")
    if standing.extreme and standing.verdict != standing.extreme:
        counts += ", but the gap is not steady across the folds"
    return f"On {metric}, your order is {words} a random order: {counts}."


def goals(found: dict[Goal, GoalResult]) -> str:
    """Under which goals the edited order beats no chain."""
    wins, losses = (
        _either([metric_phrase(goal) for goal, result in found.items() if result.difference.verdict == verdict])
        for verdict in ("better", "worse")
    )
    if wins and losses:
        return f"Your order beats having no chain when the goal is {wins}, and loses when it is {losses}."
    if wins:
        return f"Your order beats having no chain when the goal is {wins}."
    if losses:
        return f"Your order does not clearly beat having no chain for any goal, and loses when the goal is {losses}."
    return "Whatever the goal, there is no clear difference between your order and having no chain."


def comparison(found: Comparison) -> str:
    """The verdict on the first entry."""
    first, gap = next(iter(found.differences.items()))
    return f"{FLAT_METRICS[found.metric].title}: {gap.sentence(first.phrase, found.rival.phrase)}"


def label_gains(gains: pd.Series, rival: Entry) -> str:
    gained, lost = int((gains > 0).sum()), int((gains < 0).sum())
    if not gained + lost:
        return f"Every label has the same F1 as with {rival.phrase}."
    some = counted(gained, "label") if gained else "no label"
    return f"Against {rival.phrase}, {some} gained F1 and {lost or 'none'} lost."


def searched(found: Scores, yours: Scores) -> str:
    score = f"{found.mean():.{decimals(found.goal)}f}"
    verdict = difference(found, yours).sentence(SEARCHED.phrase, YOURS.phrase)
    return f"A searched order scores {score} on {metric_phrase(found.goal)}. {verdict}"


def threshold_effect(effect: ThresholdEffect) -> str:
    random, digits = effect.random, decimals(effect.goal)
    gain = round(random["median"].diff().iloc[-1], digits)
    width = round((random["high"] - random["low"]).max(), digits)
    if not gain and not width:
        return f"Here neither the threshold nor the order moves a typical order's {metric_phrase(effect.goal)}."
    if abs(gain) > width:
        winner = "the threshold matters more than the order"
    else:
        winner = "the order matters at least as much as the threshold"
    return (
        f"Here {winner}: tuning the threshold moves a typical order's {metric_phrase(effect.goal)} by "
        f"{gain + 0:+.{digits}f}, and 95% of random orders lie within {width:.{digits}f} of each other."
    )


def _either(phrases: list[str]) -> str:
    return f"{', '.join(phrases[:-1])} or {phrases[-1]}" if len(phrases) > 1 else "".join(phrases)
