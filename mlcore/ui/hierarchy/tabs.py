"""The tabs about the chosen class and its features."""

from typing import Any

from mlcore.analysis.hierarchy import branch, mistakes, weights
from mlcore.analysis.hierarchy.comparison import scored_on
from mlcore.analysis.hierarchy.methods import method_of
from mlcore.analysis.hierarchy.weights import Weights
from mlcore.figures.heatmap import heatmap
from mlcore.figures.hierarchy.features import (
    against_chance,
    matters_chart,
    pictures_chart,
    signed_chart,
    spreads_chart,
    stability_chart,
)
from mlcore.figures.hierarchy.scores import mistakes_chart, overview_chart
from mlcore.ui import charts, jobs, state, text, widgets
from mlcore.ui.hierarchy import controls

MOST_CHOICES = 1000


def children(fit: Weights, node: str) -> None:
    if not _separates(fit, node):
        return
    signed, pictures = branch.signed(fit, node), branch.pictures(fit, node)
    text.finding(signed.finding)
    if pictures:
        charts.show(pictures_chart(pictures, f"Each child's weights as a picture. {signed.finding}"), "weight-pictures")
    elif not signed.values.empty:
        charts.show(signed_chart(signed), "signed-weights")
    text.caption("Blue points towards the child and orange away from it." + _cut_short(fit, node))


def values(fit: Weights, node: str) -> None:
    if not _separates(fit, node):
        return
    spreads = branch.spreads(fit, node)
    text.finding(spreads.finding)
    charts.show(spreads_chart(spreads), "feature-values")
    text.caption(
        "A box spans the middle half of a child's rows and its whiskers 90%; a bar is a mean." + _cut_short(fit, node)
    )


def relatives(fit: Weights, node: str) -> None:
    if not _separates(fit, node):
        return
    shared = branch.shared(fit, node, state.analysis().hierarchy.keep)
    text.finding(shared.finding)
    if not shared.values.empty:
        charts.show(against_chance(shared, "Kept features in common"), "shared-features")
    similar = branch.similarity(fit, node)
    text.finding(similar.finding)
    charts.show(heatmap(similar.values, "Similarity", similar.finding), "similarity")
    text.caption(
        "The cosine similarity of the classes' rows, on which the consistency term rests." + _cut_short(fit, node)
    )


def stability(fit: Weights, node: str) -> None:
    if not _separates(fit, node):
        return
    settings = state.analysis().hierarchy
    rankings = jobs.compute("Resampling", branch.resampled_rankings, fit.problem, settings.weighting, node)
    if rankings is not None:
        result = branch.stability(fit, rankings, node, settings.keep)
        text.finding(result.finding)
        if not result.values.empty:
            charts.show(stability_chart(result), "stability")
            text.caption(
                "Resamples reuse the same rows, so a fluke of those rows comes back too. "
                "Pale bars are features that do not stand out from chance."
            )


def routes(fit: Weights, title: str) -> mistakes.Routes | None:
    method = method_of("hierasfc", state.analysis().hierarchy)
    return jobs.compute(title, mistakes.routes, fit.problem, method)


def misrouted(fit: Weights, node: str) -> None:
    controls.scoring()
    if found := routes(fit, "Classifying test rows"):
        result = mistakes.misrouted(found, fit.atlas, node)
        text.finding(result.finding)
        if not result.values.empty:
            charts.show(mistakes_chart(result), "misrouted-rows")
        text.caption(scored_on(fit.problem) + _cut_short(fit, node))


def all_classes(fit: Weights, node: str) -> None:
    result = weights.overview(fit, node, state.analysis().hierarchy.keep)
    text.finding(result.finding)

    def choose_cell(point: dict[str, Any]) -> None:
        row, column = map(int, charts.custom_data(point)[:2])
        state.change("label", result.keys[row])
        state.change("hierarchy.feature", result.values.columns[column])

    if not result.values.empty:
        charts.show(overview_chart(result), "classes-by-features", choose_cell)
        text.caption("The largest classes and their leading features. Click a cell to choose its class and feature.")


def by_feature(fit: Weights, node: str) -> None:
    settings = state.analysis().hierarchy
    names = list(fit.features[fit.ranking(node)[:MOST_CHOICES]])
    if settings.feature in fit.features and settings.feature not in names:
        names.append(settings.feature)
    feature = widgets.choose("Where does this feature matter?", "hierarchy.feature", names, width=420)
    result = weights.where_it_matters(fit, feature, settings.keep)
    text.finding(result.finding)
    if not result.values.empty:
        chart = matters_chart(result)
        charts.show(chart, "where-it-matters", lambda point: state.change("label", result.keys[point["point_index"]]))
        text.caption(
            "Classes where it matters for most rows come first. Small classes keep features by chance: click a bar "
            "to check its class."
        )


def _separates(fit: Weights, node: str) -> bool:
    if node not in fit.selector.coef_:
        text.alert("This class has nothing to separate. Choose another.")
    return node in fit.selector.coef_


def _cut_short(fit: Weights, node: str) -> str:
    count = len(fit.children(node))
    return f" Shown are the largest of its {count} children." if count > branch.TOP_CHILDREN else ""
