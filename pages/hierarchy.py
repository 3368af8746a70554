"""Which features mark this class, and which separate its children?"""

from functools import partial

from mlcore.analysis.hierarchy.index import hierarchy_index
from mlcore.ui import page, state, widgets
from mlcore.ui.hierarchy import chosen, controls, experiments, tabs
from mlcore.ui.reveal import revealing

page.begin("hierarchy")
problem = controls.problem()
node = controls.class_choice(hierarchy_index(problem.dataset))
chosen.show(problem, node)

sections = {
    "Children": tabs.children,
    "Stability": tabs.stability,
    "All classes": tabs.all_classes,
    "Scores and mistakes": tabs.scores,
}
with revealing(state.analysis().hierarchy.feature, "hierarchy-tabs"):
    widgets.tabs(
        "hierarchy",
        {title: partial(draw, problem, node) for title, draw in sections.items()}
        | {"Methods": partial(experiments.show, problem)},
        within=tabs.WITHIN | dict.fromkeys(experiments.EXPERIMENTS, "Methods"),
    )
