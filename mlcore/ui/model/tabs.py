"""The tabs of the Model page, apart from that of one label."""

from typing import Any

import numpy as np
import streamlit as st

from mlcore.analysis.model import findings
from mlcore.analysis.model.learning_curve import learning_curve
from mlcore.analysis.model.mix_ups import mix_ups, mixed_up_rows
from mlcore.analysis.model.review import Review, confirmation, confirmed_for
from mlcore.analysis.model.slices import weak_slices
from mlcore.analysis.predict.labelling import joined
from mlcore.analysis.problem import Problem
from mlcore.export.tables import csv_bytes
from mlcore.figures.model.labels import labels_chart, mix_ups_chart
from mlcore.figures.model.scores import learning_curve_chart, slices_chart
from mlcore.runtime.phrases import counted, quoted
from mlcore.ui import charts, held_back, jobs, rows, state, text, widgets
from mlcore.ui.export.downloads import download
from mlcore.ui.model.download import model_file
from mlcore.ui.plot import AxisLabel
from mlcore.ui.reveal import revealing

ONE_LABEL = "One label"
MISTAKES = {"mix-ups": "Labels mixed up", "slices": "Slices of the rows"}
SHOWN_ROWS = 100


def every_label(found: Review) -> None:
    names = found.predictions.problem.dataset.labels.names

    def open_label(position: int) -> None:
        state.update("", lambda now: now.replace(label=names[position], tabs=now.tabs | {"model": ONE_LABEL}))

    def named(clicked: AxisLabel) -> None:
        if clicked.name in found.labels.index:
            open_label(found.labels.index.get_loc(clicked.name))

    def selected() -> None:
        if cells := st.session_state["label-table"]["selection"]["cells"]:
            open_label(found.labels.index.get_loc(chart.table.index[cells[0][0]]))

    text.finding(findings.every_label(found))
    text.caption(findings.what_to_try(found))
    chart = labels_chart(found.labels)
    charts.show(chart, "labels", lambda point: open_label(int(charts.custom_data(point)[0])), named)
    share = st.column_config.NumberColumn(format="%.2f")
    st.dataframe(
        chart.table,
        key="label-table",
        on_select=selected,
        selection_mode="single-cell",
        placeholder="–",
        column_config=dict.fromkeys(("F1", "Precision", "Recall", "Average precision"), share),
    )


def mistakes(found: Review) -> None:
    if widgets.segments("Show", "model.mistakes_view", MISTAKES, label_visibility="collapsed") == "slices":
        _slices(found)
    else:
        _mix_ups(found)


def more_rows(found: Review, needs: int) -> None:
    arguments = (found.predictions.problem, found.model.method, found.goal)
    curve = jobs.compute("Drawing the learning curve", learning_curve, *arguments, needs=needs)
    if curve is not None:
        text.finding(findings.learning_curve(curve))
        charts.show(learning_curve_chart(curve), "learning-curve")
        text.caption(
            f"Each point is scored on the same {counted(curve.test_rows, 'row')}, with the model's own thresholds. "
            "The bars are 95% intervals."
        )


def confirm_and_download(found: Review, problem: Problem) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        if held_back.confirming(problem, *confirmed_for(found)):
            arguments = (problem, found.model.method, found.goal, found.thresholds)
            if confirmed := jobs.compute("Scoring the held-back rows", confirmation, *arguments):
                text.finding(findings.confirmation(confirmed, found))
        download("Out-of-fold predictions", lambda: csv_bytes(found.table()), "out-of-fold.csv")
    with right:
        text.plain("The final model learns from every labelled row, and keeps your thresholds.")
        model_file(found.model, "Train it for download")


def _mix_ups(found: Review) -> None:
    problem, pairs = found.predictions.problem, mix_ups(found.predictions)
    names = problem.dataset.labels.names
    text.finding(findings.mix_ups(pairs))
    if pairs.counts.empty:
        return

    def clicked(point: dict[str, Any]) -> None:
        missed, given = map(int, charts.custom_data(point)[:2])
        state.change("model.mistaken", (names[pairs.missed[missed]], names[pairs.given[given]]))

    charts.show(mix_ups_chart(pairs), "mix-ups", clicked)
    chosen = state.analysis().model.mistaken
    missed, given = (
        map(names.index, chosen) if chosen and set(chosen) <= set(names) else (pairs.missed[0], pairs.given[0])
    )
    positions, titles = mixed_up_rows(found.predictions, missed, given), found.labels.index
    with revealing(chosen, "mix-up"):
        text.caption(
            f"{quoted(titles[missed])} is missed and {quoted(titles[given])} wrongly given in "
            f"{counted(len(positions), 'row')}. Click another cell to see its rows."
        )
        _with_predictions(found, positions, "mix-up-rows")


def _slices(found: Review) -> None:
    problem = found.predictions.problem
    slices = jobs.compute("Trying slices of the rows", weak_slices, found.predictions, found.goal)
    if slices is None:
        return
    text.finding(findings.slices(slices, problem.dataset.groups is not None))
    if slices.table.empty:
        return
    names = list(slices.table.index)

    def clicked(point: dict[str, Any]) -> None:
        state.change("model.slice", names[int(charts.custom_data(point)[0])])

    charts.show(slices_chart(slices), "slices", clicked)
    text.caption("A slice is clearly worse only after allowing for how many were tried.")
    chosen = widgets.choose("The worst rows where", "model.slice", names)
    _with_predictions(found, slices.rows[names.index(chosen)], "slice-rows")


def _with_predictions(found: Review, positions: np.ndarray, key: str) -> None:
    problem, positions = found.predictions.problem, positions[:SHOWN_ROWS]
    on = found.predictions.on[np.searchsorted(found.predictions.rows, positions)]
    extra = joined(on, tuple(found.labels.index)).to_frame("Predicted")
    rows.show(problem.dataset, positions, key, extra, among=problem.live, column_config={"Predicted": {"width": 170}})
