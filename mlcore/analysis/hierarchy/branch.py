"""HierASFC at one class. It needs only the class's parents, so it answers long before a whole ontology is fitted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.chance import evidence
from mlcore.analysis.hierarchy.index import HierarchyIndex, closed_labels, hierarchy_index
from mlcore.analysis.hierarchy.methods import matched_hierarchy, training
from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.analysis.problem import Problem
from mlcore.data.labels import Labels
from mlcore.evaluation.folds import group_codes
from mlcore.hierarchical.branches import Branch, branches
from mlcore.hierarchical.hierasfc import ClassWeights, HierASFC
from mlcore.hierarchical.selector import kept_count
from mlcore.learners.linalg import dense
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import publish, step, track

TOP_FEATURES, TOP_CHILDREN = 12, 12
RESAMPLES, RESAMPLES_AT_ONCE = 20, 4
MANY_WEIGHTS, ROUGH_TOLERANCE = 120_000, 0.1
NO_CHILD = "(in no child)"


@dataclass(frozen=True)
class Separation:
    """The weights that separate the children of `node`, learned from the live rows in `branch`.

    `weights` is None where there is nothing to separate. `beyond_chance` has a value per feature.
    """

    problem: Problem
    weighting: Weighting
    node: str
    branch: Branch
    features: pd.Index
    weights: ClassWeights | None
    beyond_chance: np.ndarray

    @property
    def index(self) -> HierarchyIndex:
        return hierarchy_index(self.problem.dataset)

    @property
    def children(self) -> list[str]:
        """Their titles, in the order of `branch`."""
        index = self.index
        return [index.titles[child] for child in index.graph.succ[self.node]]

    @property
    def solved(self) -> ClassWeights:
        assert self.weights is not None
        return self.weights

    def kept(self, keep: float) -> np.ndarray:
        return self.solved.ranking[: kept_count(keep, len(self.features))]


@memo
def separation(problem: Problem, weighting: Weighting, node: str) -> Separation:
    """Where there are many weights to find, a rough fit is published first."""
    with step(0, 0.4, "Reading the features"):
        features = feature_names(problem)
    [branch] = _live_branches(problem, [node])
    with step(0.4, 0.5):
        beyond_chance = _beyond_chance(problem, node) if branch.separable else np.zeros(len(features), bool)

    def fitted(**tolerance: float) -> Separation:
        weights = _solve(problem, weighting, node, [branch], **tolerance).get(branch)
        return Separation(problem, weighting, node, branch, features, weights, beyond_chance)

    with step(0.5, 0.6):
        if weighting.solver == "exact" and len(features) * branch.member.shape[1] > MANY_WEIGHTS:
            publish(fitted(tol=ROUGH_TOLERANCE))
    with step(0.6, 1):
        return fitted()


@memo
def feature_names(problem: Problem) -> pd.Index:
    return pd.Index(training(problem, problem.live).prepare.get_feature_names_out(), name="feature")


@memo
def _live_labels(problem: Problem) -> Labels:
    return closed_labels(problem.dataset).select(problem.live)


def _live_branches(problem: Problem, nodes: list[str]) -> list[Branch]:
    classes = matched_hierarchy(problem.dataset)
    return branches(classes, _live_labels(problem), [classes.position[node] for node in nodes])


def _solve(
    problem: Problem, weighting: Weighting, node: str, wanted: list[Branch], **options: float
) -> dict[Branch, ClassWeights]:
    classes = matched_hierarchy(problem.dataset)
    parents = _live_branches(problem, list(classes.graph.pred[node])) if weighting.alpha else []
    return (
        HierASFC(classes, **dict(weighting))
        .set_params(**options)
        .solve(training(problem, problem.live).X, classes, wanted, parents)
    )


@memo
def _beyond_chance(problem: Problem, node: str) -> np.ndarray:
    [branch] = _live_branches(problem, [node])
    X, groups = training(problem, problem.live).X[branch.rows], problem.groups(problem.live[branch.rows])
    return evidence(X, branch.member[:, branch.varies], groups, problem.seed).beyond_chance


def ranked(fit: Separation, keep: float) -> pd.DataFrame:
    """The features, best first, with their "rank", "weight", "kept" and "beyond chance"."""
    order = fit.solved.ranking
    rank = np.arange(1, len(order) + 1)
    table = {"rank": rank, "weight": fit.solved.scores[order], "kept": rank <= kept_count(keep, len(order))}
    return pd.DataFrame(table | {"beyond chance": fit.beyond_chance[order]}, fit.features[order])


def largest_children(branch: Branch) -> np.ndarray:
    """The positions of the largest children that have rows, in their own order."""
    return np.sort(np.argsort(-branch.counts, kind="stable")[: min(TOP_CHILDREN, np.count_nonzero(branch.counts))])


def signed(fit: Separation) -> pd.DataFrame:
    """The leading features that have weight × the largest children."""
    top, shown = fit.solved.ranking[:TOP_FEATURES], largest_children(fit.branch)
    table = pd.DataFrame(fit.solved.coef[top], fit.features[top], fit.children).iloc[:, shown]
    return table[table.any(axis=1)]


def spreads(fit: Separation, count: int = 3) -> pd.DataFrame:
    """How the top features' values lie in each child, over all rows and in the data's units.

    There is a row per feature and child, with "low" (5%), "q1", "median", "q3", "high" (95%) and "mean".
    """
    problem, titles, top = fit.problem, fit.children, fit.solved.ranking[:count]
    classes, labels = matched_hierarchy(problem.dataset), closed_labels(problem.dataset).select(problem.labelled)
    [branch] = branches(classes, labels, [fit.branch.node])
    encoding = training(problem, problem.live).prepare.preparation_.encoding
    values = dense(encoding.transform(problem.dataset.feature_rows(problem.labelled[branch.rows]))[:, top])
    members = {titles[k]: branch.member[:, k] for k in largest_children(branch)} | {NO_CHILD: branch.stops}
    found = [
        (feature, child, *np.quantile(known, [0.05, 0.25, 0.5, 0.75, 0.95]), known.mean())
        for column, feature in zip(values.T.astype(float), fit.features[top], strict=True)
        for child, rows in members.items()
        if len(known := column[rows & ~np.isnan(column)])
    ]
    columns = ["feature", "child", "low", "q1", "median", "q3", "high", "mean"]
    return pd.DataFrame(found, columns=columns).set_index(columns[:2])


def similarity(fit: Separation) -> pd.DataFrame:
    """S, the cosine similarity of membership, for the class and its largest children."""
    (among, with_parent), shown, titles = fit.branch.similarity(), largest_children(fit.branch), fit.children
    matrix = np.block([[1, with_parent[shown]], [with_parent[shown, None], among[np.ix_(shown, shown)]]])
    names = [fit.index.titles[fit.node], *(titles[k] for k in shown)]
    return pd.DataFrame(matrix, names, names)


def pictures(fit: Separation) -> dict[str, np.ndarray]:
    """Each child's signed weights in the shape of the picture, if the features are pixels."""
    shape = fit.problem.dataset.hierarchy.graph.get("picture")  # type: ignore[union-attr]
    if not shape or np.prod(shape) != len(fit.features):
        return {}
    return dict(zip(fit.children, fit.solved.coef.T.reshape(-1, *shape), strict=True))


@memo
def resampled_rankings(problem: Problem, weighting: Weighting, node: str) -> list[np.ndarray]:
    """The features with weight, best first, for each draw with replacement of the class's rows or groups."""
    [branch], rng = _live_branches(problem, [node]), np.random.default_rng(problem.seed)
    codes = group_codes(problem.groups(problem.live[branch.rows]), len(branch.rows))
    codes = np.arange(len(branch.rows)) if codes is None else codes

    def resample() -> Branch:
        draws = np.bincount(rng.integers(codes.max() + 1, size=codes.max() + 1), minlength=codes.max() + 1)[codes]
        return Branch(branch.node, np.repeat(branch.rows, draws), np.repeat(branch.member, draws, axis=0))

    rankings = []
    for _ in track(range(RESAMPLES // RESAMPLES_AT_ONCE)):
        solved = _solve(problem, weighting, node, [resample() for _ in range(RESAMPLES_AT_ONCE)])
        rankings += [found.ranking[: np.count_nonzero(found.scores)] for found in solved.values()]
    return rankings


def stability(fit: Separation, rankings: list[np.ndarray], keep: float) -> pd.DataFrame:
    """How often each kept feature with weight is "kept again". A resample with nothing to separate keeps none."""
    kept = fit.kept(keep)
    weighted = kept[fit.solved.scores[kept] > 0]
    again = sum((np.isin(weighted, ranking[: len(kept)]) for ranking in rankings), np.zeros(len(weighted)))
    table = {"kept again": again / RESAMPLES, "beyond chance": fit.beyond_chance[weighted]}
    return pd.DataFrame(table, fit.features[weighted])
