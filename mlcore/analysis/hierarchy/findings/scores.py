"""Sentences on how well the classes are predicted, and on the paper's experiments."""

import pandas as pd

from mlcore.analysis.hierarchy.comparison import FIXED, Convergence, MethodScores
from mlcore.analysis.hierarchy.findings.wording import apart, named, percent
from mlcore.analysis.hierarchy.index import HierarchyIndex
from mlcore.analysis.hierarchy.methods import TITLES
from mlcore.analysis.hierarchy.mistakes import Misrouted
from mlcore.analysis.problem import Problem
from mlcore.evaluation.hierarchical import HIERARCHICAL_METRICS
from mlcore.runtime.phrases import counted, quoted

# Scores closer than this are called the same where no interval is at hand.
NEGLIGIBLE, CLOSE = 0.005, 0.01
FIXED_ANSWERS = (
    "H-F1 counts the root, so even an answer that ignores the features scores well. The best fixed answer gives every "
    "row as many of the commonest classes as suit the training rows best."
)


def scored_on(problem: Problem) -> str:
    if problem.published:
        return f"Scored on {counted(len(problem.published[1]), 'held-back row')}, after training on all the others."
    return (
        f"Scored by {problem.folds}-fold cross-validation on {counted(len(problem.live), 'row')}; features are "
        "selected afresh in each fold."
    )


def _where(problem: Problem) -> str:
    return "On the held-back rows, " if problem.published else ""


def against_fixed_answers(result: MethodScores, problem: Problem) -> str:
    """H-F1 beside that of the commonest path, and the verdict against the better of the two fixed answers."""
    h_f1 = result.scores["h_f1"]
    rival = max(FIXED, key=h_f1.__getitem__)
    said = f"{_where(problem)}HierASFC's H-F1 is {h_f1['hierasfc']:.3f}. "
    said += f"Giving every row the commonest path scores {h_f1['path']:.3f}"
    if rival == "fixed":
        said += f", and the best fixed answer {h_f1['fixed']:.3f}"
    name = "the best fixed answer" if rival == "fixed" else "the commonest path"
    return f"{said}. {result.differences[rival].sentence('HierASFC', name)}"


def against_random(result: MethodScores, problem: Problem) -> str:
    h_f1, gap = result.scores["h_f1"], result.differences["random"]
    # With one split there is one draw, so the verdict is about that draw.
    rival = "one draw of random features" if problem.published else "random features"
    said = (
        f"{_where(problem)}H-F1 is {h_f1['hierasfc']:.3f} with HierASFC's features, {h_f1['random']:.3f} with as many "
        f"drawn at random and {h_f1['path']:.3f} for the commonest path. {gap.sentence('HierASFC', rival)}"
    )
    if gap.verdict == "no clear difference" and gap.high > CLOSE:
        said += " That leaves open whether selection helps."
    return said


def comparison_notes(result: MethodScores, problem: Problem) -> str:
    keep = result.ours.settings.keep
    against_all = result.differences["all"].sentence(f"keeping {percent(keep)} of the features", "keeping them all")
    if keep == 1:
        against_all = "Every feature is kept, so nothing is selected."
    failures = (f"{TITLES[key]}: {error}" for key, error in result.failures.items())
    return " ".join([against_all, _alpha(result, problem), *failures])


def _alpha(result: MethodScores, problem: Problem) -> str:
    alpha, gap = result.ours.settings.weighting.alpha, result.differences["hierfs"]
    changed, classes = result.changed_by_alpha
    if not alpha:
        return "With α = 0, HierASFC is Hier-FS."
    if not changed:
        return f"α = {alpha:g} changes nothing here: every class keeps the same features as with α = 0."
    clear = gap.verdict != "no clear difference"
    effect = f"makes H-F1 {gap.verdict}" if clear else "makes no clear difference to H-F1"
    return (
        f"α = {alpha:g} changes the kept features at {'' if problem.published else 'up to '}{changed:,} "
        f"of {counted(classes, 'class', 'classes')} and {effect} ({gap.mean:+.4f})."
    )


def level_measure(levels: pd.DataFrame) -> str:
    """Accuracy where each row has one class to a level. With several, hardly a row is exactly right, so F1."""
    return "accuracy" if levels["hierasfc", "single"].all() else "F1"


def by_level(levels: pd.DataFrame) -> str:
    if levels.empty:
        return "No scored row has a class."
    measure = level_measure(levels)
    ours, path = levels["hierasfc", measure], levels["path", measure]
    shown = percent if measure == "accuracy" else "{:.2f}".format
    first, last = levels.index[0], levels.index[-1]
    if first == last:
        return (
            f"At level {first}, {measure} is {shown(ours[first])}, against {shown(path[first])} for the commonest path."
        )
    return (
        f"{measure[0].upper()}{measure[1:]} is {shown(ours[first])} at level {first} and {shown(ours[last])} at level "
        f"{last}, against {shown(path[first])} and {shown(path[last])} for the commonest path."
    )


def class_found(index: HierarchyIndex, node: str, counts: pd.DataFrame) -> str:
    """How the class's own scored rows fare; empty for the root."""
    if node == index.root:
        return ""
    rows, hits, given = (int(counts.at[node, column]) for column in ("rows", "get it", "given"))
    title, wrongly = named(index, node), counted(given - hits, "other row") if given > hits else "no other row"
    if not rows:
        return f"No scored row has {title}."
    if rows == 1:
        return f"The one scored row of {title} is {'' if hits else 'not '}given it; it goes to {wrongly}."
    return f"{title} is given to {hits:,} of its {rows:,} scored rows, and to {wrongly}."


def misrouted(index: HierarchyIndex, result: Misrouted) -> str:
    top = result.node == index.root
    if result.table.empty:
        return f"No scored row belongs to {'any class' if top else f'a child of {named(index, result.node)}'}."
    rows, children = counted(result.rows, "scored row"), "top classes" if top else "children"
    said = f"Of {rows}" if top else f"Of {rows} in {named(index, result.node)}"
    if result.left_out:
        said += f" whose {children} are all known"
    share = percent(result.right / result.rows)
    said += f", {result.right:,} ({share}) {'gets' if result.right == 1 else 'get'} exactly the right {children}"
    said += f", and {result.lost:,} {'is' if result.lost == 1 else 'are'} lost further up." if result.lost else "."
    if result.mix_ups:
        (true, wrong), *tied = result.mix_ups
        which = "One of the commonest mix-ups" if tied else "The commonest mix-up"
        said += f" {which} takes {quoted(true)} for {quoted(wrong)} ({counted(result.mixed_up, 'row')})."
    return said


def share_curve(table: pd.DataFrame, metric: str) -> str:
    """`table` is shares × method keys."""
    about = HIERARCHICAL_METRICS[metric]
    if table.isna().any(axis=None):
        return f"{about.title} is not defined here, as some fold has no row with a scored class."
    smaller, everything = table.iloc[:-1], table["all"].iloc[0]
    sign = 1 if about.higher_is_better else -1
    gains = sign * (smaller["hierasfc"] - everything)
    enough = gains.index[gains >= -CLOSE * everything]
    said = f"Every smaller share tried is more than 1% worse in {about.title} than all features."
    if len(enough):
        share = enough[0]
        ours, theirs = apart(smaller.at[share, "hierasfc"], everything)
        gain = gains[share]
        relation = f"{gain / everything:.0%} better than" if gain > CLOSE * everything else "within 1% of"
        if not gain:
            relation = "the same as"
        said = f"With {share:.0%} of the features, HierASFC's {about.title} is {ours}, {relation} the {theirs} of all."
    if (sign * (smaller["hierasfc"] - smaller["random"])).max() < NEGLIGIBLE:
        said += f" At no share is it {NEGLIGIBLE} ahead of random features."
    return said


def grid(scores: pd.DataFrame, metric: str) -> str:
    title, fitted = HIERARCHICAL_METRICS[metric].title, int(scores["fitted"].sum())
    if fitted < len(scores):
        return f"{fitted} of {len(scores)} cells fitted so far."
    table = scores[metric].unstack()
    if table.isna().any(axis=None):
        return f"{title} is not defined here, as no row of the fold has a scored class."
    by_lam, by_alpha = ((table.max(axis=axis) - table.min(axis=axis)).max() for axis in (0, 1))
    said = f"Over this grid, λ moves {title} by up to {by_lam:.3f} and α by up to {by_alpha:.3f}."
    return f"{said} α changes next to nothing here." if by_alpha < NEGLIGIBLE else said


def convergence(result: Convergence) -> str:
    if not result.classes:
        return "No class has anything to separate."
    gap = abs(result.steps[-1] / result.optimum - 1)
    goal = "the optimum" if result.converged else "where the default solver stopped"
    kept = f"other features at {result.changed:,} of {counted(result.classes, 'class', 'classes')}"
    return (
        f"After {len(result.steps)} steps the paper's solver is {f'{gap:.2%}' if gap >= 1e-4 else 'under 0.01%'} from "
        f"{goal}, and keeps {kept if result.changed else 'the same features at every class'}."
    )
