"""The edited order, the pinned ones and their references, on the same folds or on the held-back rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import scoring as scored
from mlcore.analysis.chains.editing import current_order
from mlcore.analysis.chains.methods import BY_KEY, PAPER, YOURS, chain, fitted_to
from mlcore.analysis.chains.scoring import BR, ENSEMBLE, GCC, NCC, Names
from mlcore.analysis.chains.settings import ChainSettings, Rule, Scoring
from mlcore.analysis.method import Method
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import Study
from mlcore.chains.links.svm import check_rows
from mlcore.chains.scorer import Scores
from mlcore.evaluation.metrics import FLAT_METRICS, SECONDS, flat_scores, row_accuracies
from mlcore.evaluation.significance import Difference, paired_difference
from mlcore.runtime.cache import memo
from mlcore.runtime.digest import digest
from mlcore.runtime.phrases import counted
from mlcore.runtime.progress import step, track

COLUMNS = {key: metric.title for key, metric in (FLAT_METRICS | {"seconds": SECONDS}).items()}


@dataclass(frozen=True)
class Verdict:
    """Each entry's mean scores, and the paired differences ("mean", "low", "high") of the others from `rival`."""

    table: pd.DataFrame
    rival: str
    differences: pd.DataFrame
    finding: str


def named_orders(problem: Problem, settings: ChainSettings) -> dict[str, Names]:
    """The edited order and the pinned ones, by title."""
    names = problem.dataset.labels.names
    pinned = {f"Pinned: {pin.name}": fitted_to(pin.order, names) for pin in settings.pins}
    return {YOURS: current_order(problem, settings)} | pinned


@memo
def references(problem: Problem, scoring: Scoring, rule: Rule) -> dict[str, Scores]:
    """NCC, GCC and no chain. The ensemble, which takes longer, is asked for apart."""
    rules = scored.rule_scores(problem, scoring, rule)
    return {title: rules[title] for title in (NCC, GCC, BR)}


@memo
def order_scores(problem: Problem, scoring: Scoring, orders: dict[str, Names]) -> dict[str, Scores]:
    return {title: scored.scores(problem, scoring, orders[title]) for title in track(orders)}


def compare(entries: dict[str, Scores], rival: str, metric: str) -> Verdict:
    means = {title: scores.folds[list(COLUMNS)].to_numpy().mean(axis=0) for title, scores in entries.items()}
    gaps = {title: scored.difference(scores, entries[rival], metric) for title, scores in entries.items()}
    return _verdict(pd.DataFrame.from_dict(means, orient="index", columns=list(COLUMNS)), rival, gaps)


def label_gains(
    entries: dict[str, Scores], first: str, rival: str, names: Names, most: int = 20
) -> tuple[pd.Series, str]:
    """The labels whose F1 differs most between two entries, gains first, and that in words."""
    gains = pd.Series(entries[first].label_f1 - entries[rival].label_f1, list(names))
    finding = f"{counted(int((gains > 0).sum()), 'label')} gained F1 and {(gains < 0).sum()} lost."
    return gains[gains.abs().nlargest(most).index].sort_values(ascending=False), finding


def confirmation_key(orders: dict[str, Names], analysis: Analysis) -> str:
    """Changes whenever a look at the held-back rows would show something new."""
    return digest(orders, analysis.chains.scoring, analysis.chains.rule, analysis.evaluation, analysis.reading)


@memo
def confirm(problem: Problem, scoring: Scoring, rule: Rule, orders: dict[str, Names]) -> Verdict:
    """Train on all live rows and score the held-back ones. Intervals come from pairing those rows."""
    with step(0, 0.6):
        fitted = scored.scorer(problem, scoring, True)
    fold, entries = fitted.folds[0], orders | {NCC: "ncc", GCC: "gcc", BR: "none"}
    with step(0.6, 0.8):
        answers = {
            title: fold.run(fitted.orders(entries[title], rule.n, rule.measure)[0]).on for title in track(entries)
        }
    with step(0.8, 1):
        answers[ENSEMBLE] = scored.ensemble_scorer(problem, scoring, True).folds[0].vote(problem.seed).on
    rows = {title: row_accuracies(fold.truth, on) for title, on in answers.items()}
    gaps = {title: paired_difference(values, rows[BR], folds=False) for title, values in rows.items()}
    return _verdict(pd.DataFrame({title: flat_scores(fold.truth, on) for title, on in answers.items()}).T, BR, gaps)


def second_opinion_methods(problem: Problem, orders: dict[str, Names], settings: ChainSettings) -> list[Method]:
    """The named orders and no chain, or all the paper's methods, with the second learner."""
    if settings.second_learner == "svm":
        check_rows(max(len(train) for train, _ in problem.splits))
    analysis = Analysis(chains=settings.changed("scoring.learner", settings.second_learner))
    keys = [method.key for method in PAPER.methods] if settings.baselines else ["br"]
    fixed = [chain(f"order {k}", title, order) for k, (title, order) in enumerate(orders.items())]
    return [method.under(analysis) for method in (*fixed, *(BY_KEY[key] for key in keys))]


def study_verdict(study: Study) -> Verdict:
    table = study.complete().summary().droplevel("dataset")
    gaps = {title: study.difference(key, "br", "accuracy") for key, title in study.titles.items()}
    return _verdict(table[list(COLUMNS)], BR, gaps)


def _verdict(table: pd.DataFrame, rival: str, gaps: dict[str, Difference]) -> Verdict:
    others = {title: gap for title, gap in gaps.items() if title != rival}
    first = next(iter(others))
    bounds = np.array([[gap.mean, gap.low, gap.high] for gap in others.values()])
    differences = pd.DataFrame(bounds, list(others), ["mean", "low", "high"])
    finding = others[first].sentence(in_words(first), in_words(rival))
    return Verdict(table.rename(columns=COLUMNS).rename_axis("Order"), rival, differences, finding)


def in_words(title: str) -> str:
    """An entry's title as it reads within a sentence."""
    plain = {YOURS: "your order", BR: "no chain", ENSEMBLE: "the tuned ensemble"}
    return plain.get(title) or (f"“{title.removeprefix('Pinned: ')}”" if title.startswith("Pinned: ") else title)
