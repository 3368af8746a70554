"""Getting files in and reading them again. The open dataset changes only when a reading succeeds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, Literal

import streamlit as st

from mlcore.analysis.data import corrections
from mlcore.data.errors import DataError, Question
from mlcore.data.limits import LIMITS
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.export.saved import open_files
from mlcore.runtime.phrases import listed
from mlcore.ui import jobs, state, text

REQUEST = "data:request"
_JOB = "Reading"
_ROUND = "data:round"
_MOST_OPTIONS = 4000
_ANSWERS_IN_VIEW = 5
_FORMATS = (
    "CSV, TSV, Excel, OpenDocument, Parquet, JSON, fastText, ARFF, MATLAB or LIBSVM, also compressed. Drop files that "
    "belong together at once: train and test, an ARFF and its XML, features and labels, a hierarchy (parent/child "
    "table, OBO) or a GAF."
)

Place = Literal["top", "table", "choices"]


@dataclass(frozen=True)
class Request:
    """Files to read.

    place: where on the page it was asked for, which is where its progress, question or refusal appears.
    replacing: the key of the open dataset whose work it carries on.
    added: those of `sources` that were dropped later and taken to belong with the others.
    """

    sources: tuple[Source, ...]
    options: ReadOptions
    place: Place = "top"
    replacing: str | None = None
    added: tuple[Source, ...] = ()


def read_again(options: ReadOptions, place: Place = "top") -> None:
    """Have the open dataset's files read with these options on the next run."""
    _ask_for(Request(state.session().work.sources, options, place, state.session().current))


def widget_key(name: str) -> str:
    """A key that changes with each reading, so that a widget goes back to showing what is in force."""
    return f"data:{name}:{state.dataset_as_read().digest[:12]}:{st.session_state.get(_ROUND, 0)}"


def uploader(label: str, adding: bool = False) -> None:
    """A drop zone that empties itself. `adding` joins its files to those of the open dataset."""
    key = f"data:files:{adding}:{st.session_state.get(_ROUND, 0)}"

    def take() -> None:
        new = tuple(Source(PurePath(file.name).name, file.getvalue()) for file in st.session_state[key])
        if new and adding:
            _add(new, "choices")
        elif new:
            receive(new)
        _next_round()

    megabytes = LIMITS["bytes"] // 1_000_000
    st.file_uploader(
        label, accept_multiple_files=True, key=key, on_change=take, help=_FORMATS, max_upload_size=megabytes
    )


def receive(new: tuple[Source, ...]) -> None:
    """Read dropped files: with those that came just before, if they belong together, or else by themselves."""
    waiting = _request()
    if waiting and waiting.replacing is None:
        if corrections.completes(waiting.sources, new, unread=True):
            return _ask_for(replace(waiting, sources=corrections.joined(waiting.sources, new), added=new))
    elif corrections.completes(state.session().work.sources, new, unread=False):
        return _add(new)
    return _open(new)


def attend(*places: Place) -> None:
    """Carry on with a reading asked for at one of these places: its progress, question, refusal or result."""
    with st.container():
        request = _request()
        if request is None or request.place not in places:
            return
        if not corrections.stand_alone(request.sources):
            _wait_for_rows(request)
            return
        arguments = request.sources, request.options, state.session().token
        try:
            if work := jobs.compute(_JOB, open_files, *arguments, on_error=_stopped):
                state.session().adopt(work, replacing=request.replacing)
                _finish()
                st.rerun()
        except DataError as error:
            _stopped(error)


def _request() -> Request | None:
    request: Request | None = st.session_state.get(REQUEST)
    if request and request.replacing not in (None, state.session().current):  # another dataset was opened since
        _finish()
        return None
    return request


def _ask_for(request: Request) -> None:
    st.session_state[REQUEST] = request


def _open(files: tuple[Source, ...]) -> None:
    _ask_for(Request(files, state.session().reading_for(files)))


def _add(new: tuple[Source, ...], place: Place = "top") -> None:
    opened = state.session()
    sources = corrections.joined(opened.work.sources, new)
    _ask_for(Request(sources, opened.work.analysis.reading, place, opened.current, new))


def _wait_for_rows(request: Request) -> None:
    with st.container(border=True):
        names = listed(source.name for source in request.sources)
        text.alert(f"There are labels but no rows in {names}. Drop the data file next, and they are read together.")
        with st.container(horizontal=True):
            if state.session().work.sources:
                st.button("Add to the open dataset", on_click=_add, args=(request.sources,))
            st.button("Dismiss", on_click=_finish, key="data:dismiss")


def _stopped(error: DataError) -> None:
    request: Request = st.session_state[REQUEST]
    with st.container(border=True):
        if isinstance(error, Question):
            text.alert(error.question, "warning")
            if (answer := _ask(error)) is not None:
                _ask_for(replace(request, options=request.options.replace(**{error.field: answer})))
                _next_round()
                st.rerun()
        else:
            text.alert(str(error), "error")
        with st.container(horizontal=True, vertical_alignment="center"):
            if request.replacing and not request.added:
                text.caption("Your change is not applied. The dataset is as it was.")
            else:
                names = listed(source.name for source in request.sources)
                text.caption(f"Not read yet: {names}. What was open is unchanged.")
            if request.added and corrections.stand_alone(request.added):
                st.button("Open only the new files", on_click=_open, args=(request.added,))
            elif (
                not request.replacing and corrections.only_companions(request.sources) and state.session().work.sources
            ):
                st.button("Add to the open dataset", on_click=_add, args=(request.sources,))
            st.button("Dismiss", on_click=_finish, key="data:dismiss")


def _ask(question: Question) -> Any:
    """The answer, once it is given."""
    values, meanings, chosen = list(question.answers), list(question.answers.values()), None
    if len(values) > _ANSWERS_IN_VIEW:
        chosen = st.selectbox(
            "Your answer", range(len(values)), None, meanings.__getitem__, key=widget_key("answer"), width=520
        )
    else:
        for k, meaning in enumerate(meanings):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                if st.button("Choose", key=widget_key(f"answer:{k}")):
                    chosen = k
                text.plain(meaning)
    if chosen is not None:
        return values[chosen]
    return _choose_columns(question.columns) if question.columns else None


def _choose_columns(columns: Sequence[str]) -> tuple[str, ...] | None:
    """A form for label columns, by name or as a run. Gives them when it is sent."""
    half = _MOST_OPTIONS // 2
    offered = list(columns) if len(columns) <= _MOST_OPTIONS else [*columns[:half], *columns[-half:]]
    with st.form(widget_key("ask"), border=False):
        named, start, end = st.columns([2, 1, 1])
        names = set(named.multiselect("Label columns", offered))
        first = start.selectbox("Or all columns from", offered, None, placeholder="First label")
        last = end.selectbox("to", offered, None, placeholder="The last column")
        if not st.form_submit_button("Use these labels", type="primary"):
            return None
    if first is not None:
        low, high = sorted([columns.index(first), columns.index(last or columns[-1])])
        names.update(columns[low : high + 1])
    return tuple(name for name in columns if name in names) or None


def _next_round() -> None:
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1


def _finish() -> None:
    st.session_state.pop(REQUEST, None)
    jobs.discard(_JOB)
    _next_round()
