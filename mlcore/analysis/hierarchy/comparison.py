"""The paper's experiments on one dataset: methods, shares of features, the λ × α grid and convergence."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy import mistakes
from mlcore.analysis.hierarchy.methods import TITLES, matched_hierarchy, method_of, selection
from mlcore.analysis.hierarchy.settings import PAPER_GRID, HierarchySettings, Weighting
from mlcore.analysis.method import Method, evaluate
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import Study, run_study
from mlcore.evaluation.hierarchical import hierarchical_row_scores
from mlcore.evaluation.significance import Difference, row_difference
from mlcore.hierarchical.hierasfc import HierASFC
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import publish, step, track

FIXED = ("path", "fixed")
SCORED = ("hierasfc", *FIXED)
QUICK = ("hierasfc", "hierfs", "fisher", "random", "all", *FIXED)
SHARES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
LAM_SHARES = (0.01, 0.03, 0.1, 0.3, 0.9)


@dataclass(frozen=True)
class MethodScores:
    """scores: method keys × metrics and "seconds". differences: HierASFC's H-F1 less each other method's.

    ours: HierASFC with its settings. failures: the error of each method that is left out.
    changed_by_alpha: at how many classes α changes the kept features, in the fold with most, and of how many.
    """

    ours: Method
    scores: pd.DataFrame
    differences: dict[str, Difference]
    failures: dict[str, str]
    changed_by_alpha: tuple[int, int]


@dataclass(frozen=True)
class ReportCard:
    """HierASFC beside the fixed answers. `levels` is levels × (method key, column of `mistakes.by_level`)."""

    scores: MethodScores
    routes: mistakes.Routes
    levels: pd.DataFrame


@dataclass(frozen=True)
class Convergence:
    """The objective summed over the classes: after each of the paper's `steps`, and where the default solver ends.

    changed: at how many of the `classes` the two keep different features.
    """

    steps: np.ndarray
    optimum: float
    converged: bool
    changed: int
    classes: int


def methods_of(keys: tuple[str, ...], settings: HierarchySettings) -> list[Method]:
    return [method_of(key, settings) for key in keys]


def compared_methods(settings: HierarchySettings) -> list[Method]:
    return methods_of(tuple(TITLES) if settings.every_method else QUICK, settings)


def on_held_back(problem: Problem) -> Problem:
    """The problem that trains on the live rows and scores the held-back ones."""
    return replace(problem, published=(problem.live, problem.held_back))


@memo
def compare(problem: Problem, methods: list[Method]) -> MethodScores:
    """`methods` starts with HierASFC. Those of QUICK must succeed."""
    study = run_study([problem], methods)
    failed = dict(zip(study.failures["method"], study.failures["error"], strict=True))
    if needed := [key for key in failed if key in QUICK]:
        replace(study, cells=study.cells[study.cells["method"].isin(needed)]).complete()
    ours, *others = [method for method in methods if method.key not in failed]
    gaps = {other.key: _difference(problem, study, ours, other) for other in others}
    scores = study.means().droplevel("dataset").drop(index=list(failed))
    return MethodScores(ours, scores, gaps, failed, _changed_by_alpha(problem, ours) if "hierfs" in gaps else (0, 0))


def _difference(problem: Problem, study: Study, first: Method, second: Method) -> Difference:
    if not problem.published:
        return study.difference(first.key, second.key, "h_f1")
    test, classes = problem.published[1], matched_hierarchy(problem.dataset)
    ours, theirs = (
        hierarchical_row_scores(
            problem.dataset.labels.select(test), evaluate(problem, method, problem.published).predicted, classes
        )
        for method in (first, second)
    )
    return row_difference(ours["h_f1"], theirs["h_f1"], problem.groups(test))


def _changed_by_alpha(problem: Problem, ours: Method) -> tuple[int, int]:
    weighting, counts = ours.settings.weighting, []
    for train, _ in problem.splits:
        linked = selection(problem, train, "hierasfc", weighting)[0]
        plain = selection(problem, train, "hierfs", weighting.replace(alpha=0))[0]
        counts.append((_changed(linked, plain, ours.settings.keep), len(linked.coef_)))
    return max(counts)


def _changed(first: HierASFC, second: HierASFC, keep: float) -> int:
    """The number of classes at which two selectors keep different features."""
    return int((np.sort(first.top(keep)) != np.sort(second.top(keep))).any(axis=1).sum())


@memo
def report_card(problem: Problem, methods: list[Method]) -> ReportCard:
    scores, routes = compare(problem, methods), {method.key: mistakes.routes(problem, method) for method in methods}
    levels = pd.concat({key: mistakes.by_level(found) for key, found in routes.items()}, axis=1)
    return ReportCard(scores, routes["hierasfc"], levels)


def _scores(problem: Problem, methods: list[Method]) -> pd.DataFrame:
    """Metrics × method keys."""
    return run_study([problem], methods).complete().means().droplevel("dataset").T


@memo
def share_scores(problem: Problem, weighting: Weighting, learner: str) -> pd.DataFrame:
    """(share, metric) × method keys."""
    settings, found = HierarchySettings(weighting=weighting).replace(learner=learner), {}
    keys = ("hierasfc", "fisher", "random")
    with step(0, 0.1):
        everything = _scores(problem, [method_of("all", settings)])
    with step(0.1, 1):
        for keep in track(SHARES[:-1]):
            found[keep] = _scores(problem, methods_of(keys, settings.replace(keep=keep)))
    found[1.0] = pd.DataFrame(dict.fromkeys(keys, everything["all"]))
    return pd.concat({keep: scores.join(everything) for keep, scores in found.items()})


@memo
def grid_scores(problem: Problem, method: Method) -> pd.DataFrame:
    """(λ, α) × metrics and "fitted" on the first fold, with λ absolute or a share as in `method`.

    It is published as it fills.
    """
    weighting = method.settings.weighting
    field, values = ("lam_share", LAM_SHARES) if weighting.lam is None else ("lam", PAPER_GRID)
    cells: dict[tuple[float, float], dict[str, float]] = {
        (lam, alpha): {"fitted": 0} for alpha in PAPER_GRID for lam in values[::-1]
    }
    for lam, alpha in track(list(cells), "Fitting each cell"):
        varied = method.changed(weighting=weighting.replace(alpha=alpha, **{field: lam}))
        cells[lam, alpha] = evaluate(problem, varied, problem.splits[0]).metrics | {"fitted": 1}
        publish(scores := pd.DataFrame(cells).T.rename_axis(["λ", "α"]))
    return scores


@memo
def convergence(problem: Problem, weighting: Weighting, keep: float) -> Convergence:
    paper, exact = (
        selection(problem, problem.live, "hierasfc", weighting.replace(solver=solver))[0]
        for solver in track(("paper", "exact"))
    )
    return Convergence(
        steps=np.sum(list(paper.history_.values()), axis=0),
        optimum=sum(history[-1] for history in exact.history_.values()),
        converged=all(exact.converged_.values()),
        changed=_changed(paper, exact, keep),
        classes=len(exact.coef_),
    )
