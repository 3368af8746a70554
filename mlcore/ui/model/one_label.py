"""One label of the Model page: its threshold, its curve, its worst rows and what lies behind it."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from mlcore.analysis.model import findings, labels
from mlcore.analysis.model.review import Review
from mlcore.analysis.model.thresholds import set_threshold
from mlcore.figures.model.labels import label_reasons_chart, precision_recall_chart
from mlcore.ui import charts, jobs, rows, state, text, widgets

VIEWS = {"alarms": "False alarms", "misses": "Misses", "reasons": "What lies behind it"}


def show(found: Review) -> None:
    names, predictions = found.predictions.problem.dataset.labels.names, found.predictions
    label = found.position(state.analysis().label)
    name, title = names[label], found.labels.index[label]
    curve, counts = labels.threshold_curve(predictions, label), labels.counts(predictions, label)

    def keep(value: float | None) -> None:
        # The label is kept too: by default it is the one with the most mistakes, which a threshold may change.
        state.update(
            "",
            lambda analysis: analysis.replace(label=name).changed(
                "model.thresholds", set_threshold(analysis.model.thresholds, name, value)
            ),
        )

    def clicked(point: dict[str, Any]) -> None:
        keep(round(float(charts.custom_data(point)[0]), 3))

    left, right = st.columns([1, 2.1], gap="medium")
    with left:
        widgets.choose("Label", "label", dict(zip(names, found.labels.index, strict=True)), name)
        _threshold_controls(found, label, curve, keep)
    with right:
        text.finding(findings.one_label(title, counts))
        with st.container(horizontal=True):
            st.metric("Precision", _percent(counts.precision), help="The share of the rows given it that have it.")
            st.metric("Recall", _percent(counts.recall), help="The share of the rows that have it that are given it.")
            st.metric("False alarms", f"{counts.false_alarms:,}")
            st.metric("Misses", f"{counts.missed:,}")
        charts.show(precision_recall_chart(curve, counts, title), "precision-recall", clicked)
    view = widgets.segments("Show", "model.label_view", VIEWS, label_visibility="collapsed")
    if view == "reasons":
        _reasons(found, label)
    else:
        _worst_rows(found, label, view == "alarms")


def _threshold_controls(found: Review, label: int, curve: pd.DataFrame, keep: Callable[[float | None], None]) -> None:
    name = found.predictions.problem.dataset.labels.names[label]
    own = dict(state.analysis().model.thresholds).get(name)
    shown = labels.usual_threshold(found.plain, label) if own is None else own
    about = "The label is on from this probability. Predict, the command line and the model's file all keep it."
    st.slider(
        "Threshold", 0.0, 1.0, step=0.001, format="%.3f", help=about, **widgets.tied(f"threshold:{label}", shown, keep)
    )

    def reach() -> None:
        percent = state.analysis().model.precision
        if (value := labels.threshold_for_precision(curve, percent)) is None:
            st.toast(findings.out_of_reach(percent))
        else:
            keep(value)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input("Precision, %", 1, 100, step=5, width=92, **widgets.bound("model.precision"))
        st.button("Reach it", on_click=reach, help="Set the threshold that finds the most rows at this precision.")
    with st.container(horizontal=True):
        st.button("Reset", on_click=keep, args=(None,), disabled=own is None, help="Leave this label to the model.")
        widgets.undo_button("undo-threshold")
    if own is None:
        text.caption("The model's own rule applies, which is tuned for the goal. Drag the slider or click the curve.")
    else:
        text.caption("Your threshold applies. It was chosen on these rows, so expect a little less of new ones.")


def _worst_rows(found: Review, label: int, false_alarms: bool) -> None:
    problem = found.predictions.problem
    positions, chances = labels.worst_rows(found.predictions, label, false_alarms)
    if not len(positions):
        text.plain("There is no false alarm." if false_alarms else "There is no miss.")
        return
    text.caption(findings.worst_rows(len(positions), false_alarms))
    config = {"Probability": st.column_config.NumberColumn(format="%.3f")}
    extra = pd.DataFrame({"Probability": chances})
    rows.show(problem.dataset, positions, "worst-rows", extra, among=problem.live, column_config=config)


def _reasons(found: Review, label: int) -> None:
    reasons = jobs.compute("Finding what lies behind the label", labels.reasons, found.plain, label)
    if reasons is None:
        return
    text.plain(findings.behind(reasons, title := found.labels.index[label]))
    if len(reasons):
        charts.show(label_reasons_chart(reasons, title), "label-reasons")


def _percent(share: float) -> str:
    return "–" if pd.isna(share) else f"{share:.1%}"
