"""The controls of the Hierarchy page."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import streamlit as st

from mlcore.analysis.hierarchy.findings import classes
from mlcore.analysis.hierarchy.index import HierarchyIndex, Matches, derived_groups, explored_problem
from mlcore.analysis.hierarchy.settings import PAPER_GRID, PRESETS
from mlcore.analysis.problem import Problem, hierarchy_problem
from mlcore.evaluation.hierarchical import HIERARCHICAL_METRICS
from mlcore.ui import charts, jobs, state, text, widgets
from mlcore.ui.hierarchy import groups
from mlcore.ui.lessons.catalogue import lesson_link

# A select box with thousands of options takes the browser over a second to open.
MOST_LISTED = 150
SHARES = (0.01, 0.02, *(k / 20 for k in range(1, 21)))
LAM_SHARES = (0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.9)
LAM_HELP = "A larger λ gives fewer features any weight. By default it is a share of the λ that would leave none."
ALPHA_HELP = "How hard the outputs of unlike classes are kept apart. At 0 the method is Hier-FS."
PRESET_HELP = "The paper gives every class one λ (10 on trees, 100 on DAGs) and stops its solver after ten steps."


def problem() -> Problem:
    """The page's problem. Finding the groups of many flat labels is a job, which ends the page until it is done."""
    dataset, analysis = state.dataset(), state.analysis()
    if dataset.hierarchy is None:
        flat = hierarchy_problem(dataset, analysis)
        if jobs.compute("Finding the labels that go together", derived_groups, flat, patience=2) is None:
            st.stop()
    return explored_problem(dataset, analysis)


def class_choice(index: HierarchyIndex) -> str:
    """Draw the means to choose a class, and return it."""
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            matches = _search(index) if len(index.titles) > MOST_LISTED or index.aliases or index.unused else None
            node = _class_picker(index, matches)
            if index.groups is not None:
                groups.editor(index, node)
        if matches and state.analysis().hierarchy.query.strip():
            show = text.caption if matches.classes and not matches.unused_exactly else text.alert
            show(classes.search(index, matches))
        if index.groups is not None:
            text.caption(classes.derived(index, edited=state.analysis().hierarchy.groups is not None))
    return node


def _search(index: HierarchyIndex) -> Matches:
    def go_to_best(query: str) -> str:
        matches = index.search(query)
        if query.strip() and matches.classes and not matches.unused_exactly:
            state.change("label", next(iter(matches.classes)))
        return query

    bound = widgets.bound("hierarchy.query", store=go_to_best)
    hint = "Name, synonym or id" if index.aliases else "Name, then Enter"
    return index.search(st.text_input("Find a class", placeholder=hint, width=230, **bound))


def _class_picker(index: HierarchyIndex, matches: Matches | None) -> str:
    if matches is None:
        return widgets.choose("Class", "label", index.searchable, index.start, help="Type a name, or click the map.")
    label = state.analysis().label
    listed = [*islice(matches.classes, MOST_LISTED), label if label in index.titles else index.start]
    about = f"Up to {MOST_LISTED} classes that match the search, the closest and largest first."
    return widgets.choose("Class", "label", {node: index.searchable[node] for node in listed}, index.start, help=about)


def method() -> None:
    """HierASFC's settings, under its name."""
    weighting = state.analysis().hierarchy.weighting
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, gap="medium"):
            about = "Each class keeps this share. No weight changes."
            _steps("Features kept", "hierarchy.keep", SHARES, "{:.0%}", about)
            if weighting.lam is None:
                _steps("Sparsity λ", "hierarchy.weighting.lam_share", LAM_SHARES, "{:.0%}", LAM_HELP)
            else:
                _steps("Sparsity λ", "hierarchy.weighting.lam", PAPER_GRID, "{:g}", LAM_HELP)
        text.caption(
            "The weights are from HierASFC, hierarchical feature selection based on the consistency of categories. It "
            "gives each class its own short list of the features that tell its children apart."
        )
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            lesson_link("branches", "Lesson on HierASFC")
            with st.popover("α and presets"):
                _steps("Consistency α", "hierarchy.weighting.alpha", (0.0, *PAPER_GRID), "{:g}", ALPHA_HELP)
                current = next((name for name, value in PRESETS.items() if value == weighting), "Your own")
                bound = widgets.bound("hierarchy.weighting", current, lambda name: PRESETS.get(name, weighting))
                st.selectbox("Preset", list(dict.fromkeys([*PRESETS, current])), help=PRESET_HELP, **bound)


def _steps(label: str, path: str, options: Iterable[float], form: str, about: str) -> None:
    # A link or a saved analysis may hold a value between the steps.
    values = sorted({*options, state.analysis().at(path)})
    st.select_slider(label, values, format_func=form.format, help=about, **widgets.bound(path))


def scoring(metric: bool = False) -> None:
    """The choice of learner, and of the metric where a chart shows only one."""
    with st.container(horizontal=True, gap="medium"):
        widgets.segments("Model at each class", "hierarchy.learner", {"svm": "Linear SVM", "ridge": "Ridge"})
        if metric:
            widgets.segments("Score", "hierarchy.metric", {key: m.title for key, m in HIERARCHICAL_METRICS.items()})


def choose_class(point: dict[str, Any]) -> None:
    state.change("label", charts.custom_data(point)[0])
