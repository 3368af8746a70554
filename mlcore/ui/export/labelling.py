"""Labelling new rows."""

import streamlit as st

from mlcore.analysis.catalogue import models
from mlcore.analysis.export.labelling import Model, choose_model, label_rows
from mlcore.analysis.study import run_study
from mlcore.data.source import Source
from mlcore.export.tables import csv_bytes, excel_bytes, fits_excel
from mlcore.ui import jobs, state, text, widgets
from mlcore.ui.export.downloads import download

SHOWN_ROWS = 200
JOB = "Labelling the rows"


def show() -> None:
    dataset, analysis = state.dataset(), state.analysis()
    if not dataset.features.shape[1]:
        text.alert("This dataset has no features, so there is nothing to label new rows from.")
        return
    model, unlabelled = choose_model(dataset, analysis), int(dataset.labels.unlabelled.sum())
    left, right = st.columns([1, 2.4], gap="large")
    with left:
        titles = {
            name: f"Top-down: {method.title}" if name.startswith("topdown") else method.title
            for name, method in models(dataset, analysis).items()
        }
        widgets.choose("Model", "export.model", titles, help="Each uses the settings on its own page.")
        sources = _new_rows()
    with right:
        if sources or unlabelled:
            _labels(model, sources)
        else:
            jobs.discard(JOB)
            text.finding("Every row of this dataset has labels. Upload new rows to have them labelled.")
    with left if sources or unlabelled else right:
        _quality(model, wanted=not (sources or unlabelled))


def _new_rows() -> tuple[Source, ...]:
    """The uploaded file stays with the dataset's work, because the uploader forgets it on a page switch."""
    session = state.session()
    if sources := session.work.new_rows:
        text.plain(f"New rows: {', '.join(source.name for source in sources)}")
        st.button("Remove", on_click=session.take_new_rows, args=((),), icon=":material/close:")
        return sources
    about = "Any format that the Data page reads. Columns are matched by name, and labels are not needed."
    if files := st.file_uploader("New rows", accept_multiple_files=True, help=about):
        session.take_new_rows(tuple(Source(file.name, file.getvalue()) for file in files))
        st.rerun()
    return ()


def _labels(model: Model, sources: tuple[Source, ...]) -> None:
    reading = state.analysis().reading
    labelled = jobs.compute(JOB, label_rows, state.dataset(), model.problem, model.method, sources, reading)
    if labelled is None:
        return
    table = labelled.table
    text.finding(labelled.finding)
    preview = table.iloc[:SHOWN_ROWS, :1]
    st.dataframe(preview, height=min(35 * len(preview) + 38, 320))
    with st.container(horizontal=True, vertical_alignment="center"):
        download("CSV", lambda: csv_bytes(table), "labels.csv", type="primary")
        download("Excel", lambda: excel_bytes({"Labels": table}), "labels.xlsx", disabled=not fits_excel(table))
        which = "The first rows are shown. " * (len(table) > SHOWN_ROWS)
        text.caption(f"{which}The file also has each label's 0 or 1 and its score, which is not a probability.")


def _quality(model: Model, wanted: bool) -> None:
    """How far to trust the labels."""
    button = None if wanted else "How good is this model?"
    study = jobs.compute("Scoring the model", run_study, (model.problem,), (model.method,), button=button)
    if study is None:
        return
    if len(study.failures):
        text.alert(study.failures["error"].iloc[0], "warning")
        return
    key, metric = next(iter(model.method.family.metrics.items()))
    st.metric(metric.title, f"{study.summary()[key].iloc[0]:.3f}", help=metric.about)
    how = "the published test rows" if model.problem.published else f"{model.problem.folds}-fold cross-validation"
    text.caption(f"From {how}. New rows that differ from these will score lower.")
