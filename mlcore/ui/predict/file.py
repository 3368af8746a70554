"""Labelling a file, and handing the user's own table back."""

from functools import partial

import streamlit as st

from mlcore.analysis.model.methods import Model
from mlcore.analysis.predict import findings
from mlcore.analysis.predict.files import label_files
from mlcore.analysis.predict.labelling import Labelled, Totals
from mlcore.analysis.predict.settings import MOST_RANKED, PredictSettings
from mlcore.data.errors import DataError, Question
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.export.own_table import FORMATS, Format, with_columns
from mlcore.export.tables import EXCEL_COLUMNS, EXCEL_ROWS
from mlcore.runtime.digest import digest
from mlcore.runtime.phrases import listed
from mlcore.ui import jobs, state, text, widgets
from mlcore.ui.export.downloads import download

JOB = "Labelling the rows"
SHOWN_ROWS, SHOWN_COLUMNS = 200, 40


def show(model: Model) -> None:
    dataset, analysis = state.dataset(), state.analysis()
    left, right = st.columns([1, 2.4], gap="medium")
    with left:
        sources = _new_rows()
        st.toggle("A 0/1 column per label", **widgets.bound("predict.indicators"))
        st.toggle("A probability per label", **widgets.bound("predict.probabilities"))
        about = "Add this many of each row's likeliest labels, on or not, each with its probability."
        st.number_input("Top labels", 0, MOST_RANKED, help=about, **widgets.bound("predict.top"))
    with right:
        if not sources and not dataset.labels.unlabelled.any():
            jobs.discard(JOB)
            text.finding("Every row of this dataset has labels. Upload new rows to have them labelled.")
            return
        answers = st.session_state.setdefault(f"answers:{digest(sources)}", {})
        arguments = (model.problem, model.method, analysis.model.thresholds, sources, ReadOptions(**answers))
        if labelled := jobs.compute(JOB, label_files, *arguments, on_error=partial(_ask, answers)):
            _result(model, labelled, analysis.predict, own=not sources)


def _new_rows() -> tuple[Source, ...]:
    """The uploaded file stays with the dataset's work, because the uploader forgets it on a page switch."""
    session = state.session()
    if sources := session.work.new_rows:
        text.plain(f"New rows: {listed(source.name for source in sources)}")
        st.button("Remove", on_click=session.take_new_rows, args=((),), icon=":material/close:")
        return sources
    about = "Any format that the Data page reads. Columns are matched by name, and labels are not needed."
    if files := st.file_uploader("New rows", accept_multiple_files=True, help=about):
        try:
            session.take_new_rows(tuple(Source(file.name, file.getvalue()) for file in files))
        except DataError as error:
            text.alert(str(error), "error")
        else:
            st.rerun()
    return ()


def _ask(answers: dict[str, object], error: DataError) -> None:
    if not (isinstance(error, Question) and error.answers):
        jobs.refusal(error, JOB)
        return
    text.alert(error.question, "warning")
    for value, meaning in list(error.answers.items())[:20]:
        st.button(text.literal(meaning), key=f"answer:{value}", on_click=answers.update, args=({error.field: value},))


def _result(model: Model, labelled: Labelled, settings: PredictSettings, own: bool) -> None:
    totals, uploaded = Totals().add(labelled), labelled.rows.uploaded
    text.finding(findings.own_rows(model.title, totals) if own else findings.labelled_file(model.title, totals))
    for warning in filter(None, (*totals.notes, findings.unlike_file(totals))):
        text.alert(warning, "warning")
    shown = labelled.preview(settings, SHOWN_ROWS, SHOWN_COLUMNS)
    st.dataframe(shown, hide_index=True, placeholder="", height=min(35 * len(shown) + 38, 388))

    def made(form: Format) -> bytes:
        return with_columns(uploaded, labelled.columns(settings)).file(form)

    too_large = uploaded.n_rows >= EXCEL_ROWS or uploaded.cells.shape[1] + 2 * len(labelled.labels) > EXCEL_COLUMNS
    with st.container(horizontal=True, vertical_alignment="center"):
        for form, title in FORMATS.items():
            look = {"type": "primary" if form == "csv" else "secondary", "disabled": form == "xlsx" and too_large}
            download(title, partial(made, form), f"labelled.{form}", **look)
    which = f"The first {SHOWN_ROWS} labelled rows are shown. " if totals.rows > SHOWN_ROWS else ""
    text.caption(
        f"{which}The download is your whole table, every row in its place, with the new columns after your own."
    )
