"""Sentences on HierASFC's weights, at one class and across the classes."""

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.branch import NO_CHILD, RESAMPLES, TOP_CHILDREN, Separation, largest_children
from mlcore.analysis.hierarchy.findings.wording import apart, named, percent
from mlcore.analysis.hierarchy.index import HierarchyIndex
from mlcore.analysis.hierarchy.weights import AllWeights
from mlcore.hierarchical.branches import Branch
from mlcore.runtime.phrases import counted, joined, listed, quoted
from mlcore.samples.planted_hierarchy import true_features

STEADY = 0.8
NO_WEIGHT = "No feature has weight here."


def separated(fit: Separation, keep: float) -> str:
    """Which features tell the class's children apart."""
    index, branch = fit.index, fit.branch
    where = "At the top" if fit.node == index.root else f"Under {named(index, fit.node)}"
    if fit.weights is None:
        return f"{where} there is nothing to separate: {_why_not(branch)}."
    scores, kept = fit.weights.scores, fit.kept(keep)
    if not scores.any():
        return f"{where}, λ is so large that no feature has any weight. Lower it."
    children, kind = int(np.count_nonzero(branch.counts)), "classes" if fit.node == index.root else "children"
    task = f"the {children:,} {kind}"
    if children == 1:
        task = f"the rows of {quoted(fit.children[branch.counts.argmax()])} and the others"
    elif children < len(branch.counts):
        task += " with training rows"
    sure = [quoted(fit.features[j]) for j in kept if fit.beyond_chance[j] and scores[j] > 0][:3]
    if not sure:
        return f"{where}, no kept feature with weight tells {task} apart better than chance. The ranking may be noise."
    leading = fit.beyond_chance[kept[: len(sure)]].all()
    return f"{where}, {task} are {'best separated' if leading else 'separated'} by {joined(sure)}."


def _why_not(branch: Branch) -> str:
    if not len(branch.rows):
        return "it has no training row whose children are known"
    if branch.separable:
        return "no feature differs between its children"
    if len(branch.rows) == 1:
        return "it has only one training row"
    where = "belong to the same children" if branch.counts.any() else "stop there"
    return f"{'both its' if len(branch.rows) == 2 else f'all its {len(branch.rows):,}'} training rows {where}"


def weight_held(fit: Separation, keep: float) -> str:
    """How much of the weight the kept features hold."""
    scores, kept = fit.solved.scores, fit.kept(keep)
    weighted = np.count_nonzero(scores)
    if not weighted:
        return ""
    if weighted < len(kept):
        others = "the other one (○) came closest" if len(kept) - weighted == 1 else "the rest (○) came closest"
        return f"Only {weighted:,} of the {len(kept):,} kept {'has' if weighted == 1 else 'have'} any weight; {others}."
    subject = "The one feature kept holds" if len(kept) == 1 else f"The {len(kept):,} features kept hold"
    share = "all" if weighted == len(kept) else percent(min(scores[kept].sum() / scores.sum(), 0.999))
    return f"{subject} {share} of the weight."


def ranking_notes(fit: Separation, keep: float) -> str:
    """What a reader of the ranking should know."""
    kept, scores = fit.kept(keep), fit.solved.scores
    notes = [weight_held(fit, keep)]
    if planted := true_features(fit.problem.dataset.hierarchy).get(fit.node, ()):
        found = int(fit.features[kept].isin(planted).sum())
        notes.append(f"{found} of the {len(planted)} features planted here (★) {'is' if found == 1 else 'are'} kept.")
    if not fit.beyond_chance[kept[scores[kept] > 0]].all():
        units = "rows" if fit.problem.dataset.groups is None else "groups"
        notes.append(f"Pale bars may be chance: with the {units} shuffled, some feature can do as well.")
    if len(fit.branch.rows) < (rows := fit.index.rows[fit.node]):
        whose = "labelled rows" if fit.node == fit.index.root else f"rows of {named(fit.index, fit.node)}"
        notes.append(f"Learned from {len(fit.branch.rows):,} of the {rows:,} {whose}; the others {_unused(fit)}.")
    if fit.weighting.solver == "exact" and not fit.solved.converged:
        notes.append("The solver stopped short of the optimum here; a larger λ or a smaller α is easier.")
    return " ".join(filter(None, notes))


def _unused(fit: Separation) -> str:
    """Why rows of a class can be missing from its training."""
    problem, labels = fit.problem, fit.problem.dataset.labels
    reasons = {
        "are held back": len(problem.held_back),
        "are outside the sample": len(problem.labelled) < np.count_nonzero(~labels.unlabelled),
        "have an unknown child": labels.unknown.nnz,
    }
    return " or ".join(reason for reason, applies in reasons.items() if applies)


def children_shown(branch: Branch) -> str:
    """Says so where a chart leaves out children that have rows."""
    if np.count_nonzero(branch.counts) <= TOP_CHILDREN:
        return ""
    return f" Shown are the {TOP_CHILDREN} largest of {len(branch.counts):,} children."


def signed(fit: Separation, table: pd.DataFrame) -> str:
    if table.empty:
        return NO_WEIGHT
    i, k = np.unravel_index(np.abs(table.to_numpy()).argmax(), table.shape)
    way = "for" if table.iloc[i, k] > 0 else "against"
    doubt = "" if fit.beyond_chance[fit.features.get_loc(table.index[i])] else " It may be chance."
    return (
        f"Given the other features, the largest weight shown counts {quoted(table.index[i])} {way} "
        f"{quoted(table.columns[k])}.{doubt}"
    )


def spreads(table: pd.DataFrame) -> str:
    if table.empty:
        return "The leading features have no known value here."
    feature = table.index[0][0]
    means = table.loc[feature, "mean"]
    high, low = apart(means.max(), means.min())
    if high == low:
        return f"{quoted(feature)} averages {high} in each child shown."
    most, least = (_rows_of(child) for child in (means.idxmax(), means.idxmin()))
    return f"{quoted(feature)} averages {high} in {most} and {low} in {least}."


def _rows_of(child: str) -> str:
    return "the rows in no child" if child == NO_CHILD else quoted(child)


def similarity(fit: Separation) -> str:
    branch, titles = fit.branch, fit.children
    if np.count_nonzero(branch.counts) < 2:
        return "Only one child has training rows, so the consistency term has no siblings to keep apart."
    if not branch.single_path:
        shown = largest_children(branch)
        among = np.triu(branch.similarity()[0][np.ix_(shown, shown)], 1)
        if not among.any():
            return "No two of the children shown share a training row."
        pair = joined([quoted(titles[shown[k]]) for k in np.unravel_index(among.argmax(), among.shape)])
        most = ", the highest among the children shown" if len(shown) > 2 else ""
        return (
            f"{pair} have a similarity of {among.max():.2f}{most}. The more alike two children are, the less α keeps "
            "their outputs apart."
        )
    if not branch.stops.any():
        return "Every training row is in exactly one child, so α does nothing to keep the children apart here."
    return "No two children share a training row, so α treats every pair of them alike."


def stability(table: pd.DataFrame) -> str:
    if table.empty:
        return NO_WEIGHT
    steady, often = np.count_nonzero(table["kept again"] >= STEADY), f"at least {STEADY:.0%} of {RESAMPLES} resamples"
    if len(table) == 1:
        return f"The one kept feature with weight is chosen again in {table.iat[0, 0]:.0%} of {RESAMPLES} resamples."
    verb = "is" if steady < 2 else "are"
    return f"{steady or 'None'} of the {len(table):,} kept features with weight {verb} chosen again in {often}."


def overview(fit: AllWeights, served: pd.Series) -> str:
    if not fit.weighted:
        return "No feature has weight at any class."
    used, most = np.count_nonzero(served), served.max()
    said = f"{used:,} of {counted(len(served), 'feature')} {'is' if used == 1 else 'are'} kept with weight"
    if len(fit.weighted) == 1:
        return f"{said} at the one class that has weights."
    said += f" at one or more of {len(fit.weighted):,} classes."
    if most == 1:
        return f"{said} None serves more than one class."
    leaders = served.index[served == most]
    if len(leaders) > 1:
        return f"{said} {len(leaders):,} of them, such as {quoted(leaders[0])}, tie for the most classes ({most:,})."
    return f"{said} {quoted(leaders[0])} serves the most classes ({most:,})."


def where_it_matters(index: HierarchyIndex, feature: str, table: pd.DataFrame) -> str:
    if table.empty:
        return f"No class keeps {quoted(feature)} with any weight."
    titles = listed(table.index.map(index.titles), 3)
    return f"{quoted(feature)} is kept with weight at {counted(len(table), 'class', 'classes')}: {titles}."


def shared(fit: AllWeights, node: str, table: pd.DataFrame) -> str:
    index = fit.index
    subject = "The top" if node == index.root else named(index, node)
    if node not in fit.weighted:
        return f"{subject} has no weights to compare with a relative's."
    if table.empty:
        return f"{subject} has no {'child' if node == index.root else 'parent or sibling'} with weights to compare."
    chance, closest = table["by chance"].iloc[0], table["shared"].idxmax()
    if chance == 1:
        return "Every class keeps every feature, so all have the same."
    if not table["shared"].any():
        return f"{subject} keeps no feature that a relative shown keeps; chance would give {percent(chance)}."
    return (
        f"{subject} shares {percent(table['shared'].max())} of its kept features with its "
        f"{table.loc[closest, 'relation']} {named(index, closest)}, and no more with another relative shown; "
        f"chance would give {percent(chance)}."
    )
