"""Which features separate the children of this class?"""

from functools import partial
from typing import Any

import streamlit as st

from mlcore.analysis.hierarchy.index import atlas
from mlcore.analysis.hierarchy.methods import problem_of
from mlcore.analysis.hierarchy.weights import marks, ranked, weights
from mlcore.figures.hierarchy.features import ranking_chart
from mlcore.figures.hierarchy.map import hierarchy_map
from mlcore.runtime.phrases import quoted
from mlcore.samples.catalogue import SAMPLES
from mlcore.ui import charts, jobs, page, state, text, widgets
from mlcore.ui.hierarchy import controls, experiments, tabs

page.begin("hierarchy")
if state.dataset().hierarchy is None:
    page.does_not_fit(
        "This dataset's labels have no hierarchy. On the Data page, give it one with level columns, paths such as "
        "a/b/c, a parent and child table or an ontology; or open a sample.",
        [key for key, sample in SAMPLES.items() if sample.hierarchical],
    )
problem = problem_of(state.dataset(), state.analysis())
classes = atlas(problem)
chosen = controls.top_row(classes)
node, settings = classes.inner(chosen), state.analysis().hierarchy

fit = jobs.compute("Fitting HierASFC", weights, problem, settings.weighting)
if fit is None:
    st.stop()
ranking = ranked(fit, node, settings.keep)
headline, aside = ranking.finding, marks(fit, chosen)
if node != chosen:
    # Whoever picks a leaf is asking about the leaf, not about its siblings.
    of_parent = f"{quoted(classes.titles[chosen])} has no children. {headline}"
    headline, aside = (aside, of_parent) if aside else (of_parent, "")
text.finding(headline)


def look_up(point: dict[str, Any]) -> None:
    state.change("hierarchy.feature", charts.custom_data(point)[0])
    state.change("tabs", state.analysis().tabs | {"hierarchy": "By feature"})


left, right = st.columns([1.2, 1], gap="medium")
with left:
    routes = tabs.routes(fit, "Scoring each class") if settings.colour == "score" else None
    drawn = hierarchy_map(classes, chosen, routes.f1 if routes else None)
    charts.show(drawn, "hierarchy", controls.choose_class)
    if hidden := len(classes.titles) - len(drawn.table):
        text.caption(f"{classes.whereabouts(chosen)} {hidden:,} classes are out of view: click to move, or search.")
    shades = {"rows": "Shade by rows", "score": "Shade by F1"}
    widgets.segments("Shade", "hierarchy.colour", shades, label_visibility="collapsed")
with right:
    if ranking.table is not None:
        charts.show(ranking_chart(ranking), "feature-weights", look_up)
        if ranking.caveat:
            text.caption(ranking.caveat)
    text.plain(aside)

of_class = {
    "Children": tabs.children,
    "Values": tabs.values,
    "Relatives": tabs.relatives,
    "Stability": tabs.stability,
    "Mistakes": tabs.misrouted,
    "All classes": tabs.all_classes,
    "By feature": tabs.by_feature,
}
of_dataset = {
    "Methods": experiments.methods,
    "Share kept": experiments.shares,
    "λ × α": experiments.grid,
    "Convergence": experiments.convergence,
}
widgets.tabs(
    "hierarchy",
    {title: partial(draw, fit, node) for title, draw in of_class.items()}
    | {title: partial(draw, problem) for title, draw in of_dataset.items()},
)
