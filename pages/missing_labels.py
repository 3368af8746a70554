"""How much is lost when labels are hidden, and which blanks are probably on?"""

from functools import partial
from typing import Any

from mlcore.analysis.incomplete import recovery
from mlcore.figures.incomplete.matrix import PANELS, three_ways
from mlcore.ui import charts, jobs, page, state, text, widgets
from mlcore.ui.incomplete import controls, review, tabs

WHY = "Why this cell"

page.begin("missing_labels")
problem = page.flat()
if not problem.dataset.features.shape[1]:
    page.does_not_fit("ILDLR learns from features as well as labels, and this dataset has no features.", ["debian"])
settings, label = state.analysis().incomplete, state.analysis().label

controls.draw(problem)
found = jobs.compute("Recovering labels", recovery.recover, problem, settings.mask, settings.priors, patience=1.5)
why = learned = partial(text.caption, "This appears once the labels above are recovered.")

if found:
    window = recovery.window(found, settings.first_row, label)
    cell = window.telling_cell(settings.row, label)

    def clicked(point: dict[str, Any]) -> None:
        panel, i, j = charts.custom_data(point)
        chosen = window.truth.index[i], window.truth.columns[j]
        controls.select(chosen)
        if PANELS[panel] == "Recovered":
            state.change("tabs", state.analysis().tabs | {"incomplete": WHY})
        elif controls.can_toggle(window, chosen):
            controls.toggle(chosen)

    text.finding(found.finding)
    if found.caveat:
        text.caption(found.caveat)
    charts.show(three_ways(window, cell), "labels-three-ways", clicked)
    text.caption(controls.hint(problem, window))
    why, learned = partial(tabs.why, found, window, cell), partial(tabs.learned, found)

compare, own = partial(tabs.comparison, problem), partial(review.draw, problem)
widgets.tabs(
    "incomplete", {WHY: why, "Compare methods": compare, "Review your labels": own, "What ILDLR learned": learned}
)
