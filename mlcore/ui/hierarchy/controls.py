"""The controls of the Hierarchy page."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from mlcore.analysis.hierarchy.index import HierarchyIndex
from mlcore.analysis.hierarchy.settings import PAPER_GRID, PRESETS
from mlcore.evaluation.hierarchical import HIERARCHICAL_METRICS
from mlcore.runtime.phrases import counted
from mlcore.ui import charts, state, text, widgets

# A select box with thousands of options takes the browser over a second to open.
MOST_LISTED = 150
SHARES = (0.01, 0.02, *(k / 20 for k in range(1, 21)))
LAM_SHARES = (0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.9)
LAM_HELP = "A larger λ gives fewer features any weight. By default it is a share of the λ that would leave none."
ALPHA_HELP = "How hard the outputs of unlike classes are kept apart. At 0 the method is Hier-FS."
PRESET_HELP = "The paper gives every class one λ (10 on trees, 100 on DAGs) and stops its solver after ten steps."


def top_row(atlas: HierarchyIndex) -> str:
    """Draw the controls and return the chosen class."""
    settings = state.analysis().hierarchy
    weighting = settings.weighting
    search, share, lam, alpha, preset = st.columns(
        [2.3 + 1.5 * (len(atlas.titles) > MOST_LISTED), 1.25, 1.1, 1.3, 1.3], gap="small"
    )
    with search:
        node = _class_picker(atlas)
    with share:
        _steps("Features kept", "hierarchy.keep", SHARES, "{:.0%}", "Each class keeps this share. No weight changes.")
    with lam:
        if weighting.lam is None:
            _steps("Sparsity λ", "hierarchy.weighting.lam_share", LAM_SHARES, "{:.0%}", LAM_HELP)
        else:
            _steps("Sparsity λ", "hierarchy.weighting.lam", PAPER_GRID, "{:g}", LAM_HELP)
    with alpha:
        _steps("Consistency α", "hierarchy.weighting.alpha", (0.0, *PAPER_GRID), "{:g}", ALPHA_HELP)
    current = next((name for name, value in PRESETS.items() if value == weighting), "Your own")
    bound = widgets.bound("hierarchy.weighting", current, lambda name: PRESETS.get(name, weighting))
    preset.selectbox("Preset", list(dict.fromkeys([*PRESETS, current])), help=PRESET_HELP, **bound)
    return node


def _class_picker(atlas: HierarchyIndex) -> str:
    if len(atlas.titles) <= MOST_LISTED:
        return widgets.choose("Class", "label", atlas.searchable, atlas.start, help="Type a name, or click the map.")

    def go_to_best(query: str) -> str:
        if query.strip() and (best := atlas.search(query)):
            state.change("label", best[0])
        return query

    find, pick = st.columns([2, 3])
    bound = widgets.bound("hierarchy.query", store=go_to_best)
    query = find.text_input("Find a class", max_chars=200, placeholder="Name or id, then Enter", **bound)
    matches, label = atlas.search(query), state.analysis().label
    listed = [*matches[:MOST_LISTED], label if label in atlas.titles else atlas.start]
    with pick:
        about = f"The {MOST_LISTED} largest classes that match the search."
        node = widgets.choose("Class", "label", {n: atlas.searchable[n] for n in listed}, atlas.start, help=about)
    if query.strip():
        text.caption(f"{counted(len(matches), 'class matches', 'classes match')} the search.")
    return node


def _steps(label: str, path: str, options: Iterable[float], look: str, about: str) -> None:
    # A link or a saved analysis may hold a value between the steps.
    values = sorted({*options, state.analysis().at(path)})
    st.select_slider(label, values, format_func=look.format, help=about, **widgets.bound(path))


def scoring(metric: bool = False) -> None:
    """The choice of learner, and of the metric where a chart shows only one."""
    with st.container(horizontal=True, gap="medium"):
        widgets.segments("Model at each class", "hierarchy.learner", {"svm": "Linear SVM", "ridge": "Ridge"})
        if metric:
            widgets.segments("Score", "hierarchy.metric", {key: m.title for key, m in HIERARCHICAL_METRICS.items()})


def choose_class(point: dict[str, Any]) -> None:
    state.change("label", charts.custom_data(point)[0])
