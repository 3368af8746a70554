"""HierASFC's weights on a problem's live rows, read by class and by feature."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.chance import stands_out
from mlcore.analysis.hierarchy.index import HierarchyIndex, atlas
from mlcore.analysis.hierarchy.methods import selection, taxonomy, training
from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.analysis.problem import Problem
from mlcore.data.labels import Labels
from mlcore.hierarchical.branches import Branch, branches
from mlcore.hierarchical.hierasfc import HierASFC
from mlcore.hierarchical.selector import kept_count
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, listed, quoted
from mlcore.runtime.progress import step
from mlcore.samples.planted_hierarchy import true_features

OVERVIEW_CLASSES, OVERVIEW_FEATURES = 28, 44


@dataclass(frozen=True)
class Weights:
    """A fitted selector with the rows that it saw. Nothing read from it refits."""

    problem: Problem
    atlas: HierarchyIndex
    selector: HierASFC
    encoder: Any
    X: Any
    labels: Labels
    features: pd.Index

    def branch(self, node: str) -> Branch:
        classes = self.selector.hierarchy_
        return branches(classes, self.labels, [classes.position[node]])[0]

    def ranking(self, node: str) -> np.ndarray:
        return self.selector.ranking_[self.selector.feature_scores_.index.get_loc(node)]

    def kept(self, node: str, keep: float) -> np.ndarray:
        return self.ranking(node)[: kept_count(keep, len(self.features))]

    def kept_with_weight(self, node: str, keep: float) -> np.ndarray:
        kept = self.kept(node, keep)
        return kept[self.selector.coef_[node][kept].any(axis=1)]

    def children(self, node: str) -> list[str]:
        """The titles of a class's children, in the order of its Branch."""
        return [self.atlas.titles[child] for child in self.atlas.graph.succ[node]]


@dataclass(frozen=True)
class Ranking:
    """The features of one class, best first.

    `table` has "rank", "weight", "kept" and "beyond chance"; None if there is no ranking.
    """

    title: str
    table: pd.DataFrame | None
    planted: tuple[str, ...]
    finding: str
    caveat: str = ""


@dataclass(frozen=True)
class Table:
    """Numbers to draw, and what they say. `keys` are the classes of its rows, where a click can choose one."""

    values: pd.DataFrame
    finding: str
    keys: tuple[str, ...] = ()


@memo
def weights(problem: Problem, weighting: Weighting) -> Weights:
    with step(0.05, 1):
        selector = selection(problem, problem.live, "hierasfc", weighting)[0]
    data = training(problem, problem.live)
    encoder, labels = data.prepare[0], _closed(problem)
    features = pd.Index(encoder.get_feature_names_out(), name="feature")
    return Weights(problem, atlas(problem), selector, encoder, data.X, labels, features)


@memo
def _closed(problem: Problem) -> Labels:
    return taxonomy(problem.dataset).close(training(problem, problem.live).labels)


@memo
def beyond_chance(problem: Problem, node: str, child: str | None = None) -> np.ndarray:
    """Which features tell a class's children apart, or one child from the class's other rows, better than chance."""
    classes = taxonomy(problem.dataset)
    [branch] = branches(classes, _closed(problem), [classes.position[node]])
    member = branch.member[:, [child in (None, name) for name in classes.graph.succ[node]]]
    return stands_out(training(problem, problem.live).X[branch.rows], member, problem.seed)


def ranked(fit: Weights, node: str, keep: float) -> Ranking:
    title, branch = fit.atlas.titles[node], fit.branch(node)
    where = "At the top" if node == fit.atlas.root else f"Under {quoted(title)}"
    if node not in fit.selector.coef_:
        return Ranking(title, None, (), f"{where} there is nothing to separate: {_why_not(branch)}.")
    order, scores = fit.ranking(node), fit.selector.feature_scores_.loc[node].to_numpy()
    rank, count, weighted = np.arange(1, len(order) + 1), kept_count(keep, len(order)), np.count_nonzero(scores)
    table = pd.DataFrame({"rank": rank, "weight": scores[order], "kept": rank <= count}, fit.features[order])
    table["beyond chance"] = beyond_chance(fit.problem, node)[order]
    sure = table.index[table["beyond chance"] & table["kept"] & (table["weight"] > 0)]
    where = f"{where} ({counted(len(branch.rows), 'row')})"

    children = int(np.count_nonzero(branch.counts))
    task = f"its {children} children" if children > 1 else "its one child from its other rows"
    if 1 < children < len(branch.counts):
        task += " that have rows"
    if not weighted:
        finding = f"{where}, λ is so large that no feature has any weight. Lower it."
    elif sure.empty:
        finding = f"{where}, no kept feature on its own separates {task} better than chance. The ranking may be noise."
    else:
        *best, last = map(quoted, sure[:3])
        leaders = f"{', '.join(best)} and {last} best separate" if best else f"{last} best separates"
        finding = (
            f"{where}, {leaders} {task}. The {counted(count, 'feature')} kept "
            f"{'hold' if count > 1 else 'holds'} {table['weight'].iloc[:count].sum() / scores.sum():.0%} of the weight."
        )
    caveats = []
    if planted := true_features(fit.problem.dataset.hierarchy).get(node, ()):
        found = table["kept"].reindex(planted, fill_value=False).sum()
        caveats.append(f"{found} of the {len(planted)} features planted here (★) are kept.")
    if not table["beyond chance"].iloc[: min(count, weighted)].all():
        caveats.append("Pale blue bars may be chance: with the rows shuffled, some feature does as well.")
    if weighted < count:
        caveats.append(f"Only {weighted:,} of the {count:,} kept got any weight; the rest (○) came closest.")
    if fit.selector.solver == "exact" and not fit.selector.converged_[node]:
        caveats.append("The solver stopped short of the optimum here; a larger λ or a smaller α is easier.")
    return Ranking(title, table, planted, finding, " ".join(caveats))


def marks(fit: Weights, node: str) -> str:
    """What tells a class itself from the other rows of its largest parent; empty if it has no such rows."""
    parents = [parent for parent in fit.atlas.graph.pred[node] if parent in fit.selector.coef_]
    if not parents:
        return ""
    parent = max(parents, key=fit.atlas.rows.__getitem__)
    if not 0 < fit.atlas.rows[node] < fit.atlas.rows[parent]:
        return ""
    within, title = f"Within {quoted(fit.atlas.titles[parent])}", quoted(fit.atlas.titles[node])
    column = fit.selector.weights(parent)[node].to_numpy() * beyond_chance(fit.problem, parent, node)
    strongest = [j for j in np.argsort(-np.abs(column))[:3] if abs(column[j]) > np.abs(column).max() / 3]
    if not strongest:
        return f"{within}, no feature with weight marks {title} itself better than chance."
    signs = ", ".join(f"{'high' if column[j] > 0 else 'low'} {quoted(fit.features[j])}" for j in strongest)
    return f"{within}, {title} itself is marked by {signs}."


def _why_not(branch: Branch) -> str:
    if not len(branch.rows):
        return "it has no training row whose children are known"
    if branch.separable:
        return "no feature differs between its children"
    if len(branch.rows) == 1:
        return "it has only one training row"
    where = "belong to the same children" if branch.counts.any() else "stop there"
    return f"all its {len(branch.rows):,} training rows {where}"


def overview(fit: Weights, node: str, keep: float) -> Table:
    """The largest classes × their leading features. Each class's weights are divided by its largest."""
    nodes = _weighted_classes(fit)
    if not nodes:
        return Table(pd.DataFrame(), "No feature has weight at any class.")
    among = np.bincount(
        np.concatenate([fit.kept_with_weight(name, keep) for name in nodes]), minlength=len(fit.features)
    )
    shown = nodes[:OVERVIEW_CLASSES] + ([node] if node in nodes[OVERVIEW_CLASSES:] else [])
    scores = fit.selector.feature_scores_.loc[shown].to_numpy()
    scores = scores / scores.max(axis=1, keepdims=True)
    columns = np.lexsort((-scores.sum(axis=0), -scores.max(axis=0)))[:OVERVIEW_FEATURES]
    columns = columns[scores[:, columns].any(axis=0)]
    columns = columns[np.argsort(scores[:, columns].argmax(axis=0), kind="stable")]
    finding = (
        f"Across {counted(len(nodes), 'class', 'classes')}, {np.count_nonzero(among):,} of the {len(among):,} features "
        f"are kept with weight somewhere. "
        f"{quoted(fit.features[among.argmax()])} serves the most classes ({among.max():,})."
    )
    titles = pd.Index([fit.atlas.titles[name] for name in shown], name="class")
    return Table(pd.DataFrame(scores[:, columns], titles, fit.features[columns]), finding, tuple(shown))


def where_it_matters(fit: Weights, feature: str, keep: float) -> Table:
    """The classes that keep a feature with weight. Those where it has the largest share of most rows come first."""
    j, scores = fit.features.get_loc(feature), fit.selector.feature_scores_
    rank = pd.Series((fit.selector.ranking_ == j).argmax(axis=1) + 1, scores.index)
    table = pd.DataFrame({"share of weight": scores.iloc[:, j] / scores.sum(axis=1), "rank": rank})
    table["rows"] = table.index.map(fit.atlas.rows)
    table = table[(table["share of weight"] > 0) & (rank <= kept_count(keep, len(fit.features)))]
    table = table.iloc[np.argsort(-(table["share of weight"] * table["rows"]).to_numpy(), kind="stable")]
    titled = table.rename(index=fit.atlas.titles)
    finding = f"No class keeps {quoted(feature)} with any weight."
    if len(table):
        finding = f"{quoted(feature)} is kept at {counted(len(table), 'class', 'classes')}: {listed(titled.index, 3)}."
    return Table(titled, finding, tuple(table.index))


def _weighted_classes(fit: Weights) -> list[str]:
    """Largest first."""
    scores = fit.selector.feature_scores_
    return sorted(scores.index[scores.to_numpy().any(axis=1)], key=lambda node: -fit.atlas.rows[node])
