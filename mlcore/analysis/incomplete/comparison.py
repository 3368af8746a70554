"""ILDLR against its baselines on the same mask and folds, on two questions: hidden cells, and new rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.incomplete.masking import masked
from mlcore.analysis.incomplete.methods import METRICS, TITLES, method_under
from mlcore.analysis.incomplete.recovery import precision_gap
from mlcore.analysis.incomplete.settings import Kind, Mask, Priors
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import Study, run_study
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import flat_score, pooled_average_precision
from mlcore.evaluation.significance import Difference, pooled_difference
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import track

SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)


@dataclass(frozen=True)
class Rivalry:
    """ILDLR's score on one metric and, if it has any, that of its best rival among `rivals` baselines."""

    metric: str
    ours: float
    rivals: int = 0
    rival: str = ""
    theirs: float = np.nan
    difference: Difference | None = None


@dataclass(frozen=True)
class MaskedComparison:
    """`means` is method keys × metrics over the folds."""

    means: pd.DataFrame
    hidden_cells: Rivalry
    new_rows: Rivalry


@dataclass(frozen=True)
class HidingCurves:
    """`means` has a row per amount hidden, which is k under the paper's mask, and a column per metric and method."""

    means: pd.DataFrame
    by_k: bool
    goal: Goal


@memo
def compare(problem: Problem, mask: Mask, priors: Priors, baselines: tuple[Kind, ...], goal: Goal) -> MaskedComparison:
    methods = [method_under(key, mask, priors, goal) for key in TITLES if key == "ildlr" or key in baselines]
    study = run_study([problem], methods).complete()
    means = study.means().droplevel("dataset")[list(METRICS)]
    return MaskedComparison(means, _contest(study, means, "hidden_ap"), _contest(study, means, goal))


@memo
def confirm(
    problem: Problem, mask: Mask, priors: Priors, baselines: tuple[Kind, ...], goal: Goal
) -> tuple[Rivalry, Rivalry]:
    """Both contests on the held-back rows, against the rivals that did best on the live rows."""
    live, test = compare(problem, mask, priors, baselines, goal), problem.held_back
    labels, groups, truth = masked(problem, test, mask), problem.groups(test), problem.Y(test)
    recovered, predicted = {}, {}
    for key in track(sorted({"ildlr", live.hidden_cells.rival, live.new_rows.rival} - {""})):
        fitted = method_under(key, mask, priors, goal).fit(problem, problem.live)
        X = fitted.prepare.transform(problem.dataset.feature_rows(test))
        recovered[key], predicted[key] = labels.recover(fitted.model, X), fitted.model.predict(X)

    hidden = Rivalry("hidden_ap", pooled_average_precision(labels.answers, recovered["ildlr"]))
    if rival := live.hidden_cells.rival:
        difference = precision_gap(labels.answers, recovered["ildlr"], recovered[rival], groups)
        hidden = Rivalry("hidden_ap", hidden.ours, 1, rival, hidden.ours - difference.mean, difference)

    def gap(rows: np.ndarray) -> float:
        ours, theirs = (flat_score(truth[rows], predicted[key][rows], goal) for key in ("ildlr", live.new_rows.rival))
        return ours - theirs

    new = Rivalry(goal, flat_score(truth, predicted["ildlr"], goal))
    if rival := live.new_rows.rival:
        difference = pooled_difference(gap, len(test), groups, METRICS[goal].higher_is_better)
        new = Rivalry(goal, new.ours, 1, rival, new.ours - difference.mean, difference)
    return hidden, new


@memo
def sweep(problem: Problem, mask: Mask, priors: Priors, baselines: tuple[Kind, ...], goal: Goal) -> HidingCurves:
    """The comparison at each share hidden or, under the paper's mask, at each k. Give it `swept(mask)`."""
    if mask.kind == "paper":
        masks = {float(k): mask.replace(k=k) for k in (3, 2, 1)}
    else:
        masks = {share: mask.replace(share=share) for share in SHARES}
    rows = {at: compare(problem, masks[at], priors, baselines, goal).means.unstack() for at in track(masks)}
    return HidingCurves(pd.DataFrame(rows).T, mask.kind == "paper", goal)


def swept(mask: Mask) -> Mask:
    """A mask without the amount that a sweep varies."""
    return Mask(kind="cells" if mask.kind == "none" else mask.kind, cells=mask.cells)


def new_row_metrics(goal: Goal) -> tuple[str, str]:
    """The goal, and one of the paper's two measures."""
    return goal, "micro_f1" if goal == "macro_f1" else "macro_f1"


def _contest(study: Study, means: pd.DataFrame, metric: str) -> Rivalry:
    ours, others, higher = means.loc["ildlr", metric], means[metric].drop("ildlr"), METRICS[metric].higher_is_better
    if others.isna().all():
        return Rivalry(metric, ours)
    rival = others.idxmax() if higher else others.idxmin()
    return Rivalry(metric, ours, len(others), rival, others[rival], study.difference("ildlr", rival, metric, higher))
