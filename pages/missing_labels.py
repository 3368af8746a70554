"""How much is lost when labels are hidden, and how much can be recovered?"""

from functools import partial
from typing import Any

import streamlit as st

from mlcore.analysis.incomplete import cells, findings
from mlcore.figures.incomplete.matrix import clicked_cell, three_ways
from mlcore.ui import charts, page, state, text, widgets
from mlcore.ui.incomplete import controls, result, tabs
from mlcore.ui.lessons.catalogue import lesson_link
from mlcore.ui.reveal import revealing

WHY = "Why this cell"
# The finding keeps the room that its longest form needs, so the matrix below it stays under the pointer.
STEADY = """<style>.st-key-recovery-finding {min-height: 3.2rem}
@media (max-width: 1200px) {.st-key-recovery-finding {min-height: 4.8rem}}
@media (max-width: 640px) {.st-key-recovery-finding {min-height: 9.6rem}}</style>"""

page.begin("missing_labels")
st.html(STEADY)  # before any style that comes and goes, which would take its place for a moment
with st.container(horizontal=True, vertical_alignment="center"):
    text.caption(findings.ABOUT)
    lesson_link("blanks")
problem = page.flat()
if not problem.dataset.features.shape[1]:
    page.does_not_fit("ILDLR learns from features as well as labels, and this dataset has no features.", ["debian"])
settings, label = state.analysis().incomplete, state.analysis().label

controls.draw(problem)
main, progress = st.container(), st.container()
with progress:
    found = result.best_so_far(problem, settings.mask, settings.priors)
st.page_link("pages/clean_labels.py", label="Mend your own blanks on Clean labels", icon=":material/cleaning_services:")
why = learned = partial(text.caption, "This appears once the labels above are recovered.")

if found:
    on_screen = found.with_cells(settings.mask.cells)
    window = cells.window(on_screen, settings.first_row, label)
    cell = window.telling_cell(settings.row, label)

    def clicked(point: dict[str, Any]) -> None:
        panel, chosen = clicked_cell(window, *charts.custom_data(point)[:2])
        controls.select(chosen)
        if panel == "Recovered":
            state.update("tabs", lambda opened: opened | {"incomplete": WHY})
            st.session_state["explained"] = chosen
        elif controls.can_toggle(window, chosen):
            controls.toggle(chosen)

    with main:
        with st.container(key="recovery-finding"):
            text.finding(findings.recovered(found))
        charts.show(three_ways(window, cell), "labels-three-ways", clicked)
        text.caption(f"{controls.hint(problem, window)} {findings.caveat(found)}".strip())
    why, learned = partial(tabs.why, on_screen, window, cell), partial(tabs.learned, found)

with revealing(st.session_state.get("explained"), "explained-cell"):
    widgets.tabs(
        "incomplete", {WHY: why, "Compare methods": partial(tabs.comparison, problem), "What ILDLR learned": learned}
    )
