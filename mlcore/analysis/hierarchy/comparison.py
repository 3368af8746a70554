"""The paper's experiments on one dataset: methods, shares of features, the λ × α grid and convergence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.methods import TITLES, method_of, selection, taxonomy
from mlcore.analysis.hierarchy.settings import PAPER_GRID, HierarchySettings, Weighting
from mlcore.analysis.hierarchy.weights import Table
from mlcore.analysis.method import Method, evaluate
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import Study, run_study
from mlcore.evaluation.hierarchical import HIERARCHICAL_METRICS, row_scores
from mlcore.evaluation.significance import Difference, row_difference
from mlcore.hierarchical.hierasfc import HierASFC
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted
from mlcore.runtime.progress import publish, step, track

QUICK: tuple[str, ...] = ("hierasfc", "hierfs", "fisher", "random", "all")
SHARES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
LAM_SHARES = (0.01, 0.03, 0.1, 0.3, 0.9)
# Scores closer than this are called the same where no interval is at hand.
NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class Comparison:
    """scores: methods × metrics and "seconds". differences: HierASFC's H-F1 less each other method's."""

    scores: pd.DataFrame
    differences: pd.DataFrame
    finding: str
    notes: tuple[str, ...]


def scored_on(problem: Problem) -> str:
    if problem.published:
        return f"Scored on the {len(problem.published[1]):,} published test rows."
    return f"Scored by {problem.folds}-fold cross-validation; features are selected afresh in each fold."


def methods_of(settings: HierarchySettings, every: bool) -> list[Method]:
    return [method_of(kind, settings) for kind in (TITLES if every else QUICK)]


@memo
def compare(problem: Problem, methods: list[Method]) -> Comparison:
    """`methods` starts with HierASFC and includes the rest of QUICK."""
    study = run_study([problem], methods)
    failed = dict(zip(study.failures["method"], study.failures["error"], strict=True))
    if any(kind in failed for kind in QUICK):
        study.complete()
    ours, *others = [method for method in methods if method.key not in failed]
    gaps = {other.key: _difference(problem, study, ours, other) for other in others}

    finding = gaps["random"].sentence("HierASFC", "random features")
    if gaps["random"].verdict != "better":
        finding = f"Selection does no better than chance here. {finding}"
    notes = [gaps["all"].sentence(f"keeping {ours.settings.keep:.0%} of the features", "keeping them all")]
    notes += [_alpha_note(problem, ours, gaps["hierfs"]), *(f"{TITLES[key]}: {error}" for key, error in failed.items())]
    differences = pd.DataFrame({TITLES[kind]: vars(gap) for kind, gap in gaps.items()}).T[["mean", "low", "high"]]
    scores = study.summary().droplevel("dataset").drop(index=[TITLES[key] for key in failed])
    return Comparison(scores, differences.astype(float), finding, tuple(notes))


def _difference(problem: Problem, study: Study, first: Method, second: Method) -> Difference:
    if not problem.published:
        return study.difference(first.key, second.key, "h_f1")
    test, classes = problem.published[1], taxonomy(problem.dataset)
    ours, theirs = (
        row_scores(problem.dataset.labels.select(test), evaluate(problem, method, problem.published).predicted, classes)
        for method in (first, second)
    )
    return row_difference(ours["h_f1"], theirs["h_f1"], problem.groups(test))


def _alpha_note(problem: Problem, ours: Method, gap: Difference) -> str:
    alpha, changed = ours.settings.weighting.alpha, 0
    if not alpha:
        return "With α = 0, HierASFC is Hier-FS."
    for train, _ in problem.splits:
        linked = selection(problem, train, "hierasfc", ours.settings.weighting)[0]
        plain = selection(problem, train, "hierfs", ours.settings.weighting.replace(alpha=0))[0]
        changed = max(changed, _changed(linked, plain, ours.settings.keep))
    if not changed:
        return f"α = {alpha:g} changes nothing here: every class keeps the same features as with α = 0."
    effect = (
        "makes no clear difference to H-F1" if gap.verdict == "no clear difference" else f"makes H-F1 {gap.verdict}"
    )
    return (
        f"α = {alpha:g} changes the kept features at {'' if problem.published else 'up to '}{changed:,} "
        f"of {_classes(linked)} and {effect} ({gap.mean:+.4f})."
    )


def _changed(first: HierASFC, second: HierASFC, keep: float) -> int:
    """The number of classes at which two selectors keep different features."""
    return int((np.sort(first.top(keep)) != np.sort(second.top(keep))).any(axis=1).sum())


def _classes(selector: HierASFC) -> str:
    return counted(len(selector.coef_), "class", "classes")


def _scores(problem: Problem, methods: list[Method]) -> pd.DataFrame:
    """Metrics × methods."""
    return run_study([problem], methods).complete().summary().droplevel("dataset").T


@memo
def share_scores(problem: Problem, weighting: Weighting, learner: str) -> pd.DataFrame:
    """(share, metric) × methods."""
    settings, found = HierarchySettings(weighting=weighting).replace(learner=learner), {}
    kinds: tuple[str, ...] = ("hierasfc", "fisher", "random")
    with step(0, 0.1):
        everything = _scores(problem, [method_of("all", settings)])
    with step(0.1, 1):
        for keep in track(SHARES[:-1]):
            found[keep] = _scores(problem, [method_of(kind, settings.replace(keep=keep)) for kind in kinds])
    found[1.0] = pd.DataFrame({TITLES[kind]: everything.iloc[:, 0] for kind in kinds})
    return pd.concat({keep: scores.join(everything) for keep, scores in found.items()})


def share_curve(scores: pd.DataFrame, metric: str) -> Table:
    table, about = scores.xs(metric, level=1), HIERARCHICAL_METRICS[metric]
    if table.isna().any(axis=None):
        return Table(table, f"{about.title} is not defined here, as no test row has a class.")
    better = table if about.higher_is_better else -table
    ours, random, everything = (better[TITLES[kind]] for kind in ("hierasfc", "random", "all"))
    enough = table.index[ours >= everything - 0.01 * everything.abs()][0]
    finding = f"With {enough:.0%} of the features, HierASFC comes within 1% of the {about.title} of all features."
    if enough == 1:
        finding = f"No smaller share comes within 1% of the {about.title} of all features."
    if (ours - random).max() < NEGLIGIBLE:
        finding += " At no share does it do better than random features."
    return Table(table, finding)


@memo
def grid_scores(problem: Problem, method: Method) -> pd.DataFrame:
    """(λ, α) × metrics on the first split, with λ absolute or a share as in `method`. Published as it grows."""
    field, values = ("lam_share", LAM_SHARES) if method.settings.weighting.lam is None else ("lam", PAPER_GRID)
    cells: dict[tuple[float, float], dict[str, float]] = {}
    for alpha, lam in track([(alpha, lam) for alpha in PAPER_GRID for lam in values[::-1]], "Fitting each cell"):
        varied = method.changed(weighting=method.settings.weighting.replace(alpha=alpha, **{field: lam}))
        cells[lam, alpha] = evaluate(problem, varied, problem.splits[0]).metrics
        publish(scores := pd.DataFrame(cells).T.rename_axis(["λ", "α"]))
    return scores


def grid(scores: pd.DataFrame, metric: str) -> Table:
    table, title = scores[metric].unstack(), HIERARCHICAL_METRICS[metric].title
    by_lam, by_alpha = ((table.max(axis=axis) - table.min(axis=axis)).median() for axis in (0, 1))
    finding = f"Over this grid, λ typically moves {title} by {by_lam:.3f} and α by {by_alpha:.3f}."
    if by_alpha < NEGLIGIBLE and table.shape[1] == len(PAPER_GRID):
        finding += " α changes next to nothing here."
    return Table(table.rename(index="{:g}".format, columns="{:g}".format), finding)


@memo
def convergence(problem: Problem, weighting: Weighting, keep: float) -> Table:
    """The objective summed over the classes, after each step of the two solvers."""
    paper, exact = (
        selection(problem, problem.live, "hierasfc", weighting.replace(solver=solver))[0]
        for solver in track(("paper", "exact"))
    )
    if not exact.history_:
        return Table(pd.DataFrame(), "No class has anything to separate.")
    steps = np.sum(list(paper.history_.values()), axis=0)
    optimum = sum(history[-1] for history in exact.history_.values())
    table = pd.DataFrame(
        {"The paper's solver": steps, "The default solver's optimum": optimum}, range(1, len(steps) + 1)
    )
    finding = (
        f"After {len(steps)} steps the paper's solver is {abs(steps[-1] / optimum - 1):.2%} from the optimum, "
        f"and keeps other features at {_changed(paper, exact, keep):,} of {_classes(exact)}."
    )
    return Table(table, finding)
