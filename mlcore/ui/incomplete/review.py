"""The review list: accept or reject ILDLR's suggestions for the data's own blanks and 0s."""

import streamlit as st

from mlcore.analysis.incomplete.review import ASSUMPTIONS, KINDS, completed_table, review, with_decisions
from mlcore.analysis.incomplete.settings import Cell
from mlcore.analysis.problem import Problem
from mlcore.export.tables import csv_bytes
from mlcore.ui import charts, jobs, state, text, widgets

COLUMNS = {
    "Probability": st.column_config.ProgressColumn(format="%.2f", min_value=0.0, max_value=1.0, width=120),
    "Decision": st.column_config.TextColumn(width=85),
}


def draw(problem: Problem) -> None:
    settings, dataset = state.analysis().incomplete, problem.dataset
    found = jobs.compute("Reviewing labels", review, problem, settings.priors)
    if found is None:
        return
    kind = settings.review or ("blanks" if dataset.labels.unknown.nnz else "zeros")
    shown = widgets.bound("incomplete.review", kind)
    st.segmented_control(
        "List", list(KINDS), format_func=KINDS.__getitem__, required=True, label_visibility="collapsed", **shown
    )
    table = with_decisions(found.lists[kind], settings.accepted, settings.rejected)
    if table.empty:
        noun = "blank" if kind == "blanks" else "0"
        skipped = kind == "blanks" and dataset.labels.unknown.nnz
        text.alert(found.findings[kind] if skipped else f"This dataset has no {noun} to review.")
        return
    text.finding(f"{found.findings[kind]} Here are the {len(table):,} likeliest; no mask applies to them.")
    actions = st.container(horizontal=True, vertical_alignment="center")

    # A new key clears the ticks once a decision is made, or the list changes.
    key = f"review:{kind}:{problem.digest}:{hash((settings.priors, settings.accepted, settings.rejected))}"
    with st.container(gap=None):
        event = st.dataframe(table, hide_index=True, column_config=COLUMNS, on_select="rerun", key=key, alt=KINDS[kind])
        charts.download(table, f"review-{kind}")
    ticked = table.iloc[event["selection"]["rows"]]
    cells = tuple(zip(ticked["Row"], ticked["Label"], strict=True))
    with actions:
        for title, icon, field in (
            ("Accept as on", "check", "accepted"),
            ("Reject", "close", "rejected"),
            ("Undo", "undo", None),
        ):
            st.button(title, icon=f":material/{icon}:", disabled=not cells, on_click=_decide, args=(cells, field))
        decided = f"{len(settings.accepted):,} accepted, {len(settings.rejected):,} rejected."
        text.caption(decided if cells else f"Tick rows to decide on them. {decided}")
        st.download_button(
            "Completed table",
            lambda: csv_bytes(completed_table(dataset, found, settings.accepted, settings.rejected)),
            "completed-labels.csv",
            "text/csv",
            help="Blanks are filled in at a probability of a half; a 0 changes only if you accepted it. The last "
            "columns name each row's inferred and decided labels.",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
    text.caption(ASSUMPTIONS[kind])


def _decide(cells: tuple[Cell, ...], decision: str | None) -> None:
    chosen = set(cells)
    for field in ("accepted", "rejected"):
        others = tuple(cell for cell in state.analysis().at(f"incomplete.{field}") if cell not in chosen)
        state.change(f"incomplete.{field}", others + cells if field == decision else others)
