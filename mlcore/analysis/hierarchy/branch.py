"""A closer look at one class that has something to separate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.analysis.hierarchy.weights import Table, Weights, beyond_chance, weights
from mlcore.analysis.problem import Problem
from mlcore.evaluation.folds import group_codes
from mlcore.hierarchical.branches import Branch, branches
from mlcore.learners.linalg import dense
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, quoted
from mlcore.runtime.progress import track

TOP_FEATURES, TOP_CHILDREN, TOP_RELATIVES = 12, 12, 20
RESAMPLES, RESAMPLES_AT_ONCE, STEADY = 20, 4, 0.8
NO_CHILD = "(in no child)"


@dataclass(frozen=True)
class Spreads:
    """`values` has a row per feature and child: "low", "q1", "median", "q3", "high" and "mean", in the data's units."""

    values: pd.DataFrame
    finding: str


def largest_children(branch: Branch) -> np.ndarray:
    """The positions of the largest children that have rows, in their own order."""
    return np.sort(np.argsort(-branch.counts, kind="stable")[: min(TOP_CHILDREN, np.count_nonzero(branch.counts))])


def signed(fit: Weights, node: str) -> Table:
    """The leading features × the largest children."""
    table = pd.DataFrame(fit.selector.coef_[node], fit.features, fit.children(node))
    table = table.iloc[:, largest_children(fit.branch(node))]
    if not table.any(axis=None):
        return Table(pd.DataFrame(), "No feature has weight here.")
    i, k = np.unravel_index(np.abs(table.to_numpy()).argmax(), table.shape)
    way = "towards" if table.iloc[i, k] > 0 else "away from"
    doubt = "" if beyond_chance(fit.problem, node)[i] else ", which may be chance"
    finding = f"The strongest pull{doubt}: a high {quoted(table.index[i])} points {way} {quoted(table.columns[k])}."
    top = table.iloc[fit.ranking(node)[:TOP_FEATURES]]
    return Table(top[top.any(axis=1)], finding)


def spreads(fit: Weights, node: str, count: int = 3) -> Spreads:
    """How the top features' values lie in each child: quartiles, with whiskers at 5% and 95%."""
    branch, top = fit.branch(node), fit.ranking(node)[:count]
    dataset, titles = fit.problem.dataset, fit.children(node)
    values = dense(fit.encoder.transform(dataset.feature_rows(fit.problem.live[branch.rows]))[:, top])
    groups = {titles[k]: branch.member[:, k] for k in largest_children(branch)}
    if branch.stops.any():
        groups[NO_CHILD] = branch.stops
    found = {}
    for column, feature in zip(values.T, fit.features[top], strict=True):
        for child, rows in groups.items():
            if len(known := column[rows & ~np.isnan(column)]):
                found[feature, child] = [*np.quantile(known, [0.05, 0.25, 0.5, 0.75, 0.95]), known.mean()]
    table = pd.DataFrame(list(found.values()), columns=["low", "q1", "median", "q3", "high", "mean"])
    table.index = pd.MultiIndex.from_tuples(list(found), names=["feature", "child"])
    first = table.index[0][0]
    means = table.loc[first, "mean"]
    finding = (
        f"{quoted(first)} averages {means.max():.3g} in {quoted(means.idxmax())} "
        f"and {means.min():.3g} in {quoted(means.idxmin())}."
    )
    return Spreads(table, finding)


def shared(fit: Weights, node: str, keep: float) -> Table:
    """The share of this class's kept features that each parent and sibling keeps too, and what chance would give."""
    graph, mine = fit.atlas.graph, fit.kept(node, keep)
    siblings = {sibling for parent in graph.pred[node] for sibling in graph.succ[parent]} - {node, *graph.pred[node]}
    relatives = dict.fromkeys(graph.pred[node], "parent")
    relatives |= dict.fromkeys(sorted(siblings, key=lambda name: (-fit.atlas.rows[name], name)), "sibling")
    if node == fit.atlas.root:
        relatives = dict.fromkeys(fit.atlas.children(node), "child")
    names = [name for name in relatives if name in fit.selector.coef_][:TOP_RELATIVES]
    if not names:
        return Table(pd.DataFrame(), "No parent or sibling of this class has anything to separate.")
    chance = len(mine) / len(fit.features)
    table = pd.DataFrame(
        {"shared": [np.isin(mine, fit.kept(name, keep)).mean() for name in names], "by chance": chance},
        [f"{fit.atlas.titles[name]} ({relatives[name]})" for name in names],
    )
    closest = names[table["shared"].argmax()]
    finding = (
        f"It has most in common with its {relatives[closest]} {quoted(fit.atlas.titles[closest])}: "
        f"{table['shared'].max():.0%} of its kept features, where chance would give {chance:.0%}."
    )
    return Table(table, finding, tuple(names))


def similarity(fit: Weights, node: str) -> Table:
    """S, the cosine similarity of membership, for this class and its largest children."""
    branch, titles = fit.branch(node), fit.children(node)
    among, with_parent = branch.similarity()
    shown = largest_children(branch)
    matrix = np.block([[1, with_parent[shown]], [with_parent[shown, None], among[np.ix_(shown, shown)]]])
    names = [fit.atlas.titles[node], *(titles[k] for k in shown)]
    if not branch.single_path:
        first, second = np.unravel_index(np.triu(among, 1).argmax(), among.shape)
        finding = (
            f"{quoted(titles[first])} and {quoted(titles[second])} share the most rows (similarity "
            f"{among[first, second]:.2f}), so α pushes their outputs apart the least."
        )
    elif not branch.stops.any():
        finding = "Every row is in exactly one child, so the siblings' part of the consistency term has no effect here."
    else:
        finding = "No two children share a row, so α pushes all their outputs apart alike."
    return Table(pd.DataFrame(matrix, names, names), finding)


def pictures(fit: Weights, node: str) -> dict[str, np.ndarray]:
    """Each child's signed weights in the shape of the picture, if the features are pixels."""
    shape = fit.problem.dataset.hierarchy.graph.get("picture")  # type: ignore[union-attr]
    if not shape or np.prod(shape) != len(fit.features):
        return {}
    return dict(zip(fit.children(node), fit.selector.coef_[node].T.reshape(-1, *shape), strict=True))


@memo
def resampled_rankings(problem: Problem, weighting: Weighting, node: str) -> list[np.ndarray]:
    """The features with weight, best first, for each draw with replacement of the class's rows or groups."""
    fit, rng = weights(problem, weighting), np.random.default_rng(problem.seed)
    branch = fit.branch(node)
    codes = group_codes(problem.groups(problem.live[branch.rows]), len(branch.rows))
    codes = np.arange(len(branch.rows)) if codes is None else codes

    def resample() -> Branch:
        draws = np.bincount(rng.integers(codes.max() + 1, size=codes.max() + 1), minlength=codes.max() + 1)[codes]
        return Branch(branch.node, np.repeat(branch.rows, draws), np.repeat(branch.member, draws, axis=0))

    rankings, classes = [], fit.selector.hierarchy_
    for _ in track(range(RESAMPLES // RESAMPLES_AT_ONCE)):
        drawn = [resample() for _ in range(RESAMPLES_AT_ONCE)]
        solved = fit.selector.solve(fit.X, classes, drawn, branches(classes, fit.labels, classes.parents[branch.node]))
        rankings += [found.ranking[: np.count_nonzero(found.scores)] for found in solved.values()]
    return rankings


def stability(fit: Weights, rankings: list[np.ndarray], node: str, keep: float) -> Table:
    """How often each kept feature with weight is so again. A resample with nothing to separate keeps none."""
    kept, count = fit.kept_with_weight(node, keep), len(fit.kept(node, keep))
    if not len(kept):
        return Table(pd.DataFrame(), "No feature has weight here.")
    again = sum((np.isin(kept, ranking[:count]) for ranking in rankings), np.zeros(len(kept))) / RESAMPLES
    steady = np.count_nonzero(again >= STEADY)
    finding = (
        f"{steady or 'None'} of the {counted(len(kept), 'kept feature')} with weight "
        f"{'is' if steady < 2 else 'are'} chosen again in at least {STEADY:.0%} of {RESAMPLES} resamples."
    )
    table = {"kept again": again, "beyond chance": beyond_chance(fit.problem, node)[kept]}
    return Table(pd.DataFrame(table, fit.features[kept]), finding)
