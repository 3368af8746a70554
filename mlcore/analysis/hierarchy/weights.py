"""HierASFC's weights at every class, read across the classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.branch import feature_names
from mlcore.analysis.hierarchy.index import HierarchyIndex, hierarchy_index
from mlcore.analysis.hierarchy.methods import selection
from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.analysis.problem import Problem
from mlcore.hierarchical.hierasfc import HierASFC
from mlcore.hierarchical.selector import kept_count
from mlcore.runtime.cache import memo

OVERVIEW_CLASSES, OVERVIEW_FEATURES, TOP_RELATIVES = 28, 44, 20


@dataclass(frozen=True)
class AllWeights:
    """A selector fitted on the live rows. Nothing read from it refits.

    weighted: the classes at which some feature has weight, largest first.
    """

    index: HierarchyIndex
    selector: HierASFC
    features: pd.Index
    weighted: tuple[str, ...]

    def ranking(self, node: str) -> np.ndarray:
        return self.selector.ranking_[self.selector.feature_scores_.index.get_loc(node)]

    def kept(self, node: str, keep: float) -> np.ndarray:
        return self.ranking(node)[: kept_count(keep, len(self.features))]


@memo
def all_weights(problem: Problem, weighting: Weighting) -> AllWeights:
    selector, index = selection(problem, problem.live, "hierasfc", weighting)[0], hierarchy_index(problem.dataset)
    scores = selector.feature_scores_
    weighted = sorted(scores.index[scores.to_numpy().any(axis=1)], key=lambda node: -index.rows[node])
    return AllWeights(index, selector, feature_names(problem), tuple(weighted))


def classes_served(fit: AllWeights, keep: float) -> pd.Series:
    """For each feature, the number of classes that keep it with weight."""
    top = fit.selector.top(keep)
    weighted = np.take_along_axis(fit.selector.feature_scores_.to_numpy(), top, axis=1) > 0
    return pd.Series(np.bincount(top[weighted], minlength=len(fit.features)), fit.features)


def overview(fit: AllWeights, node: str) -> pd.DataFrame:
    """The largest classes and `node` × their leading features. Each class's weights are divided by its largest."""
    shown = list(fit.weighted[:OVERVIEW_CLASSES])
    if node in fit.weighted[OVERVIEW_CLASSES:]:
        shown.append(node)
    if not shown:
        return pd.DataFrame()
    scores = fit.selector.feature_scores_.loc[shown].to_numpy()
    scores = scores / scores.max(axis=1, keepdims=True)
    columns = np.lexsort((-scores.sum(axis=0), -scores.max(axis=0)))[:OVERVIEW_FEATURES]
    columns = columns[scores[:, columns].any(axis=0)]
    columns = columns[np.argsort(scores[:, columns].argmax(axis=0), kind="stable")]
    return pd.DataFrame(scores[:, columns], pd.Index(shown, name="class"), fit.features[columns])


def where_it_matters(fit: AllWeights, feature: str, keep: float) -> pd.DataFrame:
    """The classes that keep a feature with weight. Those where it has the largest share of most rows come first."""
    j, scores = fit.features.get_loc(feature), fit.selector.feature_scores_
    rank = pd.Series((fit.selector.ranking_ == j).argmax(axis=1) + 1, scores.index)
    table = pd.DataFrame({"share of weight": scores.iloc[:, j] / scores.sum(axis=1), "rank": rank})
    table["rows"] = table.index.map(fit.index.rows)
    table = table[(table["share of weight"] > 0) & (rank <= kept_count(keep, len(fit.features)))]
    return table.iloc[np.argsort(-(table["share of weight"] * table["rows"]).to_numpy(), kind="stable")]


def shared(fit: AllWeights, node: str, keep: float) -> pd.DataFrame:
    """For the largest relatives with weights: the share of the class's kept features that they keep too.

    The columns are "shared", "by chance" and "relation". The root's relatives are its children.
    """
    index, graph, mine = fit.index, fit.index.graph, fit.kept(node, keep)
    siblings = {sibling for parent in graph.pred[node] for sibling in graph.succ[parent]} - {node, *graph.pred[node]}
    relatives = dict.fromkeys(graph.pred[node], "parent")
    relatives |= dict.fromkeys(sorted(siblings, key=lambda name: (-index.rows[name], name)), "sibling")
    if node == index.root:
        relatives = dict.fromkeys(index.children(node), "child")
    names = [name for name in relatives if name in fit.weighted and node in fit.weighted][:TOP_RELATIVES]
    table = {
        "shared": [np.isin(mine, fit.kept(name, keep)).mean() for name in names],
        "by chance": len(mine) / len(fit.features),
        "relation": [relatives[name] for name in names],
    }
    return pd.DataFrame(table, pd.Index(names, name="class"))
