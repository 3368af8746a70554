"""A dataset's main figures, its labels' counts, and its rows."""

from typing import Any

import streamlit as st

from mlcore.analysis.data import findings
from mlcore.analysis.data.profile import profile, rows_with
from mlcore.analysis.rows import label_titles
from mlcore.figures.data.profile import NAMED_LABELS, frequency_chart, per_row_chart, tail_chart
from mlcore.reading.summary import remarks, structure
from mlcore.runtime.phrases import counted
from mlcore.ui import charts, jobs, rows, state, text, widgets
from mlcore.ui.reveal import revealing


def labels() -> None:
    """A click on a label's bar lists its rows beside the chart."""
    dataset = state.dataset()
    found = jobs.compute("Counting labels", profile, dataset)
    if found is None:
        return
    titles = dict(zip(dataset.labels.names, found.names, strict=True))
    with st.container(horizontal=True, gap="medium"):
        for title, (value, meaning) in findings.figures(dataset, found).items():
            st.metric(title, value, help=meaning, width="content")
    text.finding(findings.spread(found))
    picture, side = st.columns([3, 2], gap="medium")
    label = state.analysis().label if state.analysis().label in titles else None
    chart = frequency_chart(found, titles.get(label or ""))

    def choose(point: dict[str, Any]) -> None:
        name = dataset.labels.names[found.names.index(chart.table.index[point["point_index"]])]
        state.update("label", lambda chosen: None if chosen == name else name)

    with picture:
        charts.show(chart, "label-counts", choose)
        for line in [f"{title}: {fact}." for title, fact in structure(dataset).items()] + remarks(found):
            text.caption(line)
    with side, revealing(label, "label"):
        if label is None:
            text.caption(f"{findings.per_row(found)} Click a label's bar to see its rows.")
            charts.show(per_row_chart(found), "labels-per-row")
            if len(found.names) > NAMED_LABELS:
                charts.show(tail_chart(found), "all-labels")
        else:
            _list_rows(label, "rows-of-label")
            st.button("Back to all labels", on_click=state.change, args=("label", None), type="tertiary")


def browse() -> None:
    dataset = state.dataset()
    titles = dict(zip(dataset.labels.names, label_titles(dataset), strict=True))
    label = state.analysis().label if state.analysis().label in titles else None
    chosen = widgets.bound("label", label)
    st.selectbox(
        "Only rows with the label", list(titles), None, titles.__getitem__, placeholder="Any label", width=380, **chosen
    )
    _list_rows(label, "rows")


def _list_rows(label: str | None, key: str) -> None:
    dataset = state.dataset()
    found = rows_with(dataset, label)
    having = "" if label is None else f" with “{label_titles(dataset)[dataset.labels.names.index(label)]}”"
    text.caption(f"{counted(len(found), 'row')}{having}.")
    rows.show(dataset, found, key)
