"""Which features mark this class, and which separate its children?"""

from functools import partial

import streamlit as st

from mlcore.analysis.hierarchy.index import hierarchy_index
from mlcore.ui import page, widgets
from mlcore.ui.hierarchy import chosen, controls, experiments, groups, tabs

page.begin("hierarchy")
problem = controls.problem()
index = hierarchy_index(problem.dataset)
node = controls.top_row(index)
with st.container():
    if index.groups is not None:
        groups.notice(index, node)
chosen.show(problem, node)

sections = {
    "Children": tabs.children,
    "Stability": tabs.stability,
    "All classes": tabs.all_classes,
    "Scores and mistakes": tabs.scores,
}
widgets.tabs(
    "hierarchy",
    {title: partial(draw, problem, node) for title, draw in sections.items()}
    | {"Methods": partial(experiments.show, problem)},
    within=tabs.WITHIN | dict.fromkeys(experiments.EXPERIMENTS, "Methods"),
)
