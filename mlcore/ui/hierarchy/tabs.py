"""The tabs about the chosen class and its features."""

from typing import Any

import streamlit as st

from mlcore.analysis.hierarchy import branch, comparison, mistakes, weights
from mlcore.analysis.hierarchy.findings import features
from mlcore.analysis.hierarchy.findings import scores as verdicts
from mlcore.analysis.hierarchy.index import hierarchy_index
from mlcore.analysis.problem import Problem
from mlcore.figures.heatmap import heatmap
from mlcore.figures.hierarchy.features import (
    matters_chart,
    pictures_chart,
    shared_chart,
    signed_chart,
    spreads_chart,
    stability_chart,
)
from mlcore.figures.hierarchy.scores import levels_chart, mistakes_chart, overview_chart
from mlcore.ui import charts, jobs, state, text, widgets
from mlcore.ui.hierarchy import chosen, controls, experiments

MOST_CHOICES = 1000
# Links and saved analyses can name a view, which opens the tab that holds it.
WITHIN = {
    "Values": "Children",
    "Relatives": "All classes",
    "By feature": "All classes",
    "Mistakes": "Scores and mistakes",
}


def children(problem: Problem, node: str) -> None:
    if not (fit := _separation(problem, node)):
        return
    shown = features.children_shown(fit.branch)
    spreads = branch.spreads(fit)
    text.finding(finding := features.spreads(spreads))
    if not spreads.empty:
        charts.show(spreads_chart(spreads, finding), "feature-values")
        text.caption(f"A box spans the middle half of a child's rows and its whiskers 90%; a bar is a mean.{shown}")

    signed, pictures = branch.signed(fit), branch.pictures(fit)
    text.finding(finding := features.signed(fit, signed))
    if not signed.empty:
        if pictures:
            charts.show(pictures_chart(pictures, f"Each child's weights as a picture. {finding}"), "weight-pictures")
        else:
            charts.show(signed_chart(signed, finding), "signed-weights")
        text.caption("Blue counts for the child and orange against. A weight's sign can differ from the mean's.")

    overlap = st.expander("How alike the children are", key="similarity-open", on_change="rerun")
    if overlap.open:
        with overlap:
            text.finding(finding := features.similarity(fit))
            charts.show(heatmap(branch.similarity(fit), "Similarity", finding), "similarity")
            text.caption(f"The cosine similarity of the classes' rows, on which the consistency term rests.{shown}")


def stability(problem: Problem, node: str) -> None:
    settings = state.analysis().hierarchy
    if not (fit := _separation(problem, node)):
        return
    rankings = jobs.compute("Resampling", branch.resampled_rankings, problem, fit.weighting, fit.node)
    if rankings is not None:
        table = branch.stability(fit, rankings, settings.keep)
        text.finding(finding := features.stability(table))
        if not table.empty:
            charts.show(stability_chart(table, finding), "stability")
            text.caption(
                "Resamples reuse the same rows, so a fluke of those rows comes back too. "
                "Pale bars are features that do not stand out from chance."
            )


def _separation(problem: Problem, node: str) -> branch.Separation | None:
    """The page's fit, once it is there and has something to show."""
    fit = chosen.separation(problem, node, "Weighing the features")
    if fit and fit.weights is None:
        text.alert(f"{features.separated(fit, 1)} Choose another class.")
        return None
    return fit


def all_classes(problem: Problem, node: str) -> None:
    settings = state.analysis().hierarchy
    fit = jobs.compute("Fitting every class", weights.all_weights, problem, settings.weighting, keep=problem.digest)
    if fit is None:
        return
    index, node = fit.index, fit.index.inner(node)
    _by_feature(fit, node)

    table = weights.overview(fit, node)
    text.finding(finding := features.overview(fit, weights.classes_served(fit, settings.keep)))

    def choose_cell(point: dict[str, Any]) -> None:
        row, column = map(int, charts.custom_data(point)[:2])
        state.change("label", table.index[row])
        state.change("hierarchy.feature", table.columns[column])

    if not table.empty:
        charts.show(overview_chart(table, index, finding), "classes-by-features", choose_cell)
        text.caption("The largest classes and their leading features. Click a cell to choose its class and feature.")

    shared = weights.shared(fit, node, settings.keep)
    text.finding(finding := features.shared(fit, node, shared))
    if not shared.empty:
        charts.show(shared_chart(shared, index, finding), "shared-features")


def _by_feature(fit: weights.AllWeights, node: str) -> None:
    settings = state.analysis().hierarchy
    names = list(fit.features[fit.ranking(node)[:MOST_CHOICES]])
    if settings.feature in fit.features and settings.feature not in names:
        names.append(settings.feature)
    feature = widgets.choose("Where does this feature matter?", "hierarchy.feature", names, width=420)
    table = weights.where_it_matters(fit, feature, settings.keep)
    text.finding(finding := features.where_it_matters(fit.index, feature, table))

    def choose_bar(point: dict[str, Any]) -> None:
        state.change("label", table.index[point["point_index"]])

    with st.container():
        if not table.empty:
            charts.show(matters_chart(table, fit.index, finding), "where-it-matters", choose_bar)
            text.caption(
                "Classes where it matters for most rows come first. Small classes keep features by chance: click a "
                "bar to check its class."
            )


def scores(problem: Problem, node: str) -> None:
    controls.scoring()
    index, methods = (
        hierarchy_index(problem.dataset),
        comparison.methods_of(comparison.SCORED, state.analysis().hierarchy),
    )
    found = jobs.compute("Cross-validating", comparison.report_card, problem, methods, keep=problem.digest)
    if found is None:
        return
    text.finding(verdicts.against_fixed_answers(found.scores, problem))
    text.caption(f"{verdicts.FIXED_ANSWERS} {verdicts.scored_on(problem)}")
    text.finding(finding := verdicts.by_level(found.levels))
    if not found.levels.empty:
        charts.show(levels_chart(found.levels, verdicts.level_measure(found.levels), finding), "levels")

    result = mistakes.misrouted(found.routes, index, index.inner(node))
    own = verdicts.class_found(index, node, mistakes.by_class(found.routes))
    text.finding(finding := f"{own} {verdicts.misrouted(index, result)}".strip())
    with st.container():
        if not result.table.empty:
            charts.show(mistakes_chart(result.table, finding), "misrouted-rows")
            if len(result.table) < (count := len(index.graph.succ[result.node])):
                text.caption(f"Shown: the {len(result.table)} with most scored rows, of {count:,} children.")

    if confirmed := experiments.confirmed(problem, methods):
        held = comparison.on_held_back(problem)
        text.finding(verdicts.against_fixed_answers(confirmed, held))
        text.caption(verdicts.scored_on(held))
