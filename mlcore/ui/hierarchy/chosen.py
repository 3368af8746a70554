"""The top of the page: the map, what marks the chosen class, and what separates its children."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mlcore.analysis.hierarchy import branch, mistakes
from mlcore.analysis.hierarchy.findings import classes, features
from mlcore.analysis.hierarchy.index import hierarchy_index
from mlcore.analysis.hierarchy.marks import marks
from mlcore.analysis.hierarchy.methods import method_of
from mlcore.analysis.problem import Problem
from mlcore.figures.hierarchy.features import marks_chart, ranking_chart
from mlcore.figures.hierarchy.map import HEIGHT, hierarchy_map
from mlcore.samples.planted_hierarchy import true_features
from mlcore.ui import charts, jobs, state, text, widgets
from mlcore.ui.hierarchy import controls

SHORT_RANKING = 300


def show(problem: Problem, node: str) -> None:
    index, settings = hierarchy_index(problem.dataset), state.analysis().hierarchy
    # The headline always has room for two lines, or the map would move under the pointer with each class.
    st.html("<style>.st-key-hierarchy-headline {min-height: 3.2rem}</style>")
    headline = st.container(key="hierarchy-headline", gap=None)
    left, right = st.columns([1.1, 1], gap="medium")
    with left:
        _map(problem, node)
        controls.method()
    above, below = right.container(gap="xsmall"), right.container(gap="xsmall")

    found = None
    with above:
        if node != index.root:
            found = jobs.compute("Comparing the class with other rows", marks, problem, node, keep=problem.digest)
        if found:
            with headline:
                text.finding(finding := classes.marked(index, found))
            if found.contrasts:
                charts.show(marks_chart(found, index, finding), "marks", _look_up)
                if within := classes.marked_within(index, found):
                    text.plain(within)
    with below:
        height = SHORT_RANKING if found and found.contrasts else HEIGHT

        def estimate(rough: branch.Separation) -> None:
            text.plain(f"First estimate. {features.separated(rough, settings.keep)}")
            _ranking(rough, height, "estimated-weights")

        if fit := separation(problem, node, "Fitting HierASFC", estimate):
            if node == index.root:
                with headline:
                    text.finding(features.separated(fit, settings.keep))
            else:
                text.plain(features.separated(fit, settings.keep))
            _ranking(fit, height, "feature-weights")


def separation(
    problem: Problem, node: str, title: str, estimate: Callable[[branch.Separation], None] | None = None
) -> branch.Separation | None:
    """HierASFC at the class or, for a leaf, at its parent."""
    inner, weighting = hierarchy_index(problem.dataset).inner(node), state.analysis().hierarchy.weighting
    return jobs.compute(title, branch.separation, problem, weighting, inner, keep=problem.digest, partial_view=estimate)


def _ranking(fit: branch.Separation, height: int, key: str) -> None:
    if fit.weights:
        keep = state.analysis().hierarchy.keep
        planted = true_features(fit.problem.dataset.hierarchy).get(fit.node, ())
        chart = ranking_chart(branch.ranked(fit, keep), features.separated(fit, keep), planted, height)
        charts.show(chart, key, _look_up)
        text.caption(features.ranking_notes(fit, keep))


def _map(problem: Problem, node: str) -> None:
    index, settings = hierarchy_index(problem.dataset), state.analysis().hierarchy
    place = st.container(gap="xsmall")
    routes = None
    if settings.colour == "score":
        method = method_of("hierasfc", settings)
        routes = jobs.compute("Scoring each class", mistakes.routes, problem, method, keep=problem.digest)
    chart = hierarchy_map(index, node, mistakes.by_class(routes)["F1"].to_dict() if routes else None)
    with place:
        charts.show(chart, "hierarchy", controls.choose_class)
        shades = {"rows": "Shade by rows", "score": "Shade by F1"}
        widgets.segments("Shade", "hierarchy.colour", shades, label_visibility="collapsed")
        if hidden := len(index.titles) - len(chart.table):
            text.caption(classes.whereabouts(index, node, hidden))


def _look_up(point: dict[str, Any]) -> None:
    state.change("hierarchy.feature", charts.custom_data(point)[0])
    state.update("tabs", lambda tabs: tabs | {"hierarchy": "All classes"})
