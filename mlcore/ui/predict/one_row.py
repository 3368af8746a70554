"""Typing or editing one row, with its labels and their reasons beside it."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.analysis.model.labeller import Labeller
from mlcore.analysis.predict import findings
from mlcore.analysis.predict.one_row import answer, edited, example_rows
from mlcore.analysis.rows import label_titles
from mlcore.data.dataset import Dataset
from mlcore.figures.predict.one_row import probabilities_chart, reasons_chart
from mlcore.ui import charts, rows, text
from mlcore.ui.predict import cells


@st.fragment
def show(dataset: Dataset, labeller: Labeller, among: np.ndarray) -> None:
    """`among` are the rows from which similar ones come."""
    # What is typed is nobody's setting: it stays in this tab, and never reaches a link or a saved file.
    typed: dict[str, Any] = st.session_state.setdefault(f"typed:{dataset.digest}", {"turn": 0, "changes": {}})
    examples = example_rows(dataset)
    row = int(examples[typed["turn"] % len(examples)])

    left, right = st.columns([1, 1.25], gap="large")
    with left:
        cells.inputs(dataset, row, typed["changes"], f"{dataset.digest[:8]}:{typed['turn']}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Another row", on_click=typed.update, args=({"turn": typed["turn"] + 1, "changes": {}},))
            seen = "has no labels" if dataset.labels.unlabelled[row] else "is among the training rows"
            text.caption(f"Starting from row {dataset.row_names[row]}, which {seen}.")
    features = edited(dataset, row, typed["changes"])
    found, titles = answer(labeller, features), label_titles(dataset)
    with right:
        on, first = [titles[j] for j in np.argsort(-found.probabilities) if found.on[j]], found.shown[0]
        text.finding(findings.one_row(on, titles[first], found.probabilities[first]))
        with st.container():
            if unlike := findings.unlike_row(found.unlike):
                text.alert(unlike, "warning")

        def explain(label: int) -> None:
            typed["label"] = label

        charts.show(
            probabilities_chart(found, titles), "probabilities", lambda point: explain(charts.custom_data(point)[0])
        )
        shown = found.shown.tolist()
        label = typed["label"] if typed.get("label") in shown else shown[0]
        _reasons(found.why(label), titles[label])
    rows.similar(dataset, features, "typed", among)


def _reasons(effects: pd.Series, title: str) -> None:
    text.plain(findings.reasons(effects, title))
    if len(effects):
        charts.show(reasons_chart(effects, title), "reasons")
    text.caption(
        "Each word is left out in turn, and each other cell set to its average. Click another label to see its reasons."
    )
