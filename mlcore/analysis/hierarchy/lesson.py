"""The experiments of the lesson on branches, on a planted tree."""

from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.hierarchy.index import explored_problem
from mlcore.analysis.hierarchy.methods import training
from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.analysis.hierarchy.weights import AllWeights, all_weights
from mlcore.analysis.problem import Problem
from mlcore.hierarchical.branches import Branch
from mlcore.hierarchical.filters import RandomFeatures
from mlcore.hierarchical.hierasfc import HierASFC
from mlcore.hierarchical.topdown import TopDownClassifier
from mlcore.runtime.cache import memo
from mlcore.samples.catalogue import load_sample
from mlcore.samples.planted_hierarchy import TRUE_PER_CLASS, planted_tree, true_features

OWN, SHARED, RANDOM = "Its own list for each class", "One list for all", "Random features"
COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 40)
ROW_COUNTS = (30, 45, 60, 90, 150, 300)
DRAWS = 10


class _OneList(HierASFC):
    """Every class gets the features with the most weight over all classes, each class counting by its rows."""

    def _score(self, X: Any, separable: list[Branch]) -> list[tuple[np.ndarray, np.ndarray]]:
        scores = np.array(super()._score(X, separable))
        total = np.average(scores, axis=0, weights=[len(branch.rows) for branch in separable])
        return [(total[0], total[1])] * len(separable)


def planted_problem() -> Problem:
    return explored_problem(load_sample("planted_tree"), Analysis())


def planted_weights() -> AllWeights:
    return all_weights(planted_problem(), Weighting())


def in_common(fit: AllWeights, first: str, second: str) -> int:
    """How many of their leading features two classes share."""
    return len(np.intersect1d(fit.ranking(first)[:TRUE_PER_CLASS], fit.ranking(second)[:TRUE_PER_CLASS]))


@memo
def lists_compared() -> pd.DataFrame:
    """Features per decision × ways to choose them: H-F1 on the first fold."""
    problem = planted_problem()
    train, scored = problem.splits[0]
    data, graph = training(problem, train), problem.dataset.hierarchy
    test = data.prepare.transform(problem.dataset.feature_rows(scored))
    truth, found = problem.dataset.labels.select(scored), {}
    for title, selector in {OWN: HierASFC(graph), SHARED: _OneList(graph), RANDOM: RandomFeatures(graph)}.items():
        model = TopDownClassifier(graph, selector).fit(data.X, data.labels)
        found[title] = [model.with_keep(n / test.shape[1], data.X, data.labels).score(test, truth) for n in COUNTS]
    return pd.DataFrame(found, COUNTS)


@memo
def found_by_rows() -> pd.DataFrame:
    """Rows × inner classes: the share of the planted features that lead the ranking, over several planted trees."""
    records = []
    for n_rows in ROW_COUNTS:
        for seed in range(DRAWS):
            tree = planted_tree(n_rows, seed=seed)
            scores = HierASFC(tree.hierarchy, alpha=0).fit(tree.table, tree.labels).feature_scores_
            for node, planted in true_features(tree.hierarchy).items():
                records.append((n_rows, node, scores.loc[node].nlargest(len(planted)).index.isin(planted).mean()))
    table = pd.DataFrame(records, columns=["rows", "class", "found"])
    return table.pivot_table("found", "rows", "class", sort=False)
