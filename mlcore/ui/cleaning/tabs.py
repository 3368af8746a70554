"""The tabs below the queue: what comes next, what was decided, what that did, and the user's own file."""

from functools import partial

import pandas as pd
import streamlit as st

from mlcore.analysis.cleaning import decisions, findings
from mlcore.analysis.cleaning.audit import Audit
from mlcore.analysis.cleaning.effect import before_and_after, effect, use_of
from mlcore.export.cleaned import changes_table, cleaned_table
from mlcore.export.own_table import FORMATS, Format
from mlcore.export.tables import csv_bytes
from mlcore.runtime.phrases import counted
from mlcore.ui import charts, held_back, jobs, page, rows, state, text, widgets
from mlcore.ui.cleaning import queue

LISTED = 200
GUESSES = {
    "none": "Leave them out",
    "blanks": "Fill in the blanks",
    "all": "Fill in the blanks and mend likely mistakes",
}


def upcoming(found: Audit, offered: pd.DataFrame) -> None:
    head = offered.head(LISTED)
    if len(head):
        extra = findings.suspect_table(found.dataset, head).drop(columns="Row")
        chance = {"Chance": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, step=0.01)}
        text.plain(
            f"The next {len(head):,} of {len(offered):,}." if len(head) < len(offered) else "The queue, in its order."
        )
        rows.show(found.dataset, head["row"].to_numpy(), "suspects", extra, found.scope.rows, column_config=chance)
    text.caption(findings.method(found))


def decided(table: pd.DataFrame) -> None:
    if table.empty:
        text.alert("Every answer that you give in the queue is listed here, and can be undone.")
        return
    latest_first, as_read = table.iloc[::-1], state.dataset_as_read()
    listed = findings.decision_list(as_read, latest_first)
    # A selection is of lines, so it must not outlast them.
    key = f"decisions:{hash((as_read.digest, tuple(table['row']), tuple(table['label'])))}"
    buttons = st.container(horizontal=True, vertical_alignment="center")
    with st.container(gap=None):
        event = st.dataframe(
            listed, hide_index=True, on_select="rerun", key=key, alt="Your decisions, the latest first"
        )
        charts.download(listed, "decisions")
    chosen = latest_first.iloc[event["selection"]["rows"]]
    with buttons:
        cells = list(zip(chosen["row"], chosen["label"], strict=True))
        title = f"Undo {counted(len(cells), 'decision')}" if cells else "Undo selected"
        undo = partial(decisions.without, cells=cells)
        st.button(title, key="undo-selected", disabled=not cells, on_click=queue.change, args=(undo,))
        text.caption("Select lines at their left edge. An undone decision goes back into the queue.")


def before_after(table: pd.DataFrame) -> None:
    analysis = state.analysis()
    if not table["changed"].any():
        text.alert("Once you have changed some labels, a model trained on them is compared here with one that is not.")
        return
    before, after = before_and_after(state.dataset_as_read(), analysis)
    goal = page.goal(width=230)
    if not held_back.confirming(before, *use_of(analysis), button="Compare on the held-back rows"):
        return
    if found := jobs.compute("Training before and after", effect, before, after, goal):
        text.finding(findings.effect(found))
        text.caption(findings.NOISY_TEST)


def own_file(found: Audit | None) -> None:
    as_read, session = state.dataset_as_read(), state.session()
    text.plain("Your table as you gave it, with every decision in it, applied or not.")
    widgets.choose("Guesses that you have not reviewed", "cleaning.guesses", GUESSES, disabled=not found, width=380)
    # A download is made from the analysis as it is at the click, with any decisions from another tab.
    analysis, key = state.analysis(), session.current
    if found and analysis.cleaning.guesses != "none":
        text.caption(findings.guesses(found, analysis.cleaning.guesses))

    def file(form: Format) -> bytes:
        return cleaned_table(as_read, session.work_on(key).analysis, found).file(form)

    with st.container(horizontal=True):
        for suffix, title in FORMATS.items():
            st.download_button(
                title,
                partial(file, suffix),
                f"{as_read.name}-cleaned.{suffix}",
                key=f"cleaned:{suffix}",
                on_click="ignore",
                type="primary" if suffix == "csv" else "secondary",
                icon=":material/download:",
            )
        st.download_button(
            "List of changes",
            lambda: csv_bytes(changes_table(as_read, session.work_on(key).analysis, found)),
            f"{as_read.name}-changes.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
