"""Getting files in and reading them again. The open dataset changes only when a reading succeeds."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st

from mlcore.data.errors import DataError, Question
from mlcore.data.limits import LIMITS
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.runtime.phrases import listed
from mlcore.ui import jobs, session, state, text

_JOB = "Reading"
_REQUEST = "data:request"
_ROUND = "data:round"
_COMPANIONS = {".xml", ".obo", ".gaf"}
_MOST_OPTIONS = 4000
_FORMATS = (
    "CSV, TSV, Excel, Parquet, JSON Lines, ARFF, MATLAB or LIBSVM, also in gzip or zip. Drop files that belong "
    "together at once: train and test, an ARFF and its XML, features and labels, a hierarchy (parent/child table, OBO) "
    "or a GAF."
)


def request(sources: Sequence[Source], options: ReadOptions) -> None:
    """Have these files read on the next run."""
    st.session_state[_REQUEST] = (tuple(sources), options)


def read_again(options: ReadOptions) -> None:
    request(state.session().work.sources, options)


def widget_key(name: str) -> str:
    """A key that changes with each reading, so that a widget goes back to showing what is in force."""
    return f"data:{name}:{state.dataset().digest[:12]}:{st.session_state.get(_ROUND, 0)}"


def uploader(label: str, adding: bool = False) -> None:
    """A drop zone that empties itself. `adding` joins its files to those of the open dataset."""
    key = f"data:files:{adding}:{st.session_state.get(_ROUND, 0)}"

    def take() -> None:
        new = [Source(PurePath(file.name).name, file.getvalue()) for file in st.session_state[key]]
        if not new:
            return
        opened = (state.session().work.sources, state.analysis().reading)
        earlier, options = opened if adding else st.session_state.get(_REQUEST, opened)
        if earlier and (adding or _belong_together(earlier, new)):
            replaced = {source.name for source in new} | ({_suffix(source) for source in new} & {".xml", ".obo"})
            request([*(old for old in earlier if not {old.name, _suffix(old)} & replaced), *new], options)
        else:
            request(new, ReadOptions())
        _next_round()

    megabytes = LIMITS["bytes"] // 1_000_000
    st.file_uploader(
        label, accept_multiple_files=True, key=key, on_change=take, help=_FORMATS, max_upload_size=megabytes
    )


def attend() -> None:
    """Carry on with the requested reading: its progress, its question, its refusal, or its result."""
    if _REQUEST not in st.session_state:
        return
    sources, options = st.session_state[_REQUEST]
    try:
        work = jobs.compute(_JOB, session.read_upload, sources, options, state.session().token, on_error=_stopped)
        if work is not None:
            state.session().adopt(work)
            _finish()
            st.rerun()
    except DataError as error:
        _stopped(error)


def choose_labels(columns: Sequence[str], chosen: Sequence[str], key: str) -> tuple[str, ...] | None:
    """A form for label columns, by name or as a run. Gives them when it is sent."""
    half = _MOST_OPTIONS // 2
    offered = list(columns) if len(columns) <= _MOST_OPTIONS else [*columns[:half], *columns[-half:]]
    with st.form(key, border=False):
        named, start, end = st.columns([2, 1, 1])
        few = set(chosen) if len(chosen) <= 30 else set()
        names = named.multiselect("Label columns", offered, [name for name in offered if name in few])
        first = start.selectbox("Or all columns from", offered, None, placeholder="First label")
        last = end.selectbox("to", offered, None, placeholder="The last column")
        if not st.form_submit_button("Use these labels", type="primary"):
            return None
    if first is None:
        return tuple(names) or None
    low, high = sorted([columns.index(first), columns.index(last or columns[-1])])
    return tuple(columns[low : high + 1])


def _stopped(error: DataError) -> None:
    sources, options = st.session_state[_REQUEST]
    with st.container(border=True):
        if isinstance(error, Question):
            text.alert(error.question, "warning")
            if (answer := _ask(error)) is not None:
                request(sources, options.replace(**{error.field: answer}))
                _next_round()
                st.rerun()
        else:
            text.alert(str(error), "error")
        with st.container(horizontal=True, vertical_alignment="center"):
            text.caption(
                f"Not read yet: {listed(source.name for source in sources)}. What was open is unchanged, below."
            )
            st.button("Dismiss", on_click=_finish, key="data:dismiss")


def _ask(question: Question) -> Any:
    if question.columns:
        return choose_labels(question.columns, (), widget_key("ask"))
    values, meanings = list(question.answers), list(question.answers.values())
    chosen = st.selectbox(
        "Your answer", range(len(values)), None, meanings.__getitem__, key=widget_key("answer"), width=520
    )
    return None if chosen is None else values[chosen]


def _suffix(source: Source) -> str:
    return PurePath(source.name.lower().removesuffix(".gz")).suffix


def _belong_together(earlier: Sequence[Source], new: Sequence[Source]) -> bool:
    """A label list, an ontology or annotations go with the data that comes just before or after them."""
    is_saved = any(_suffix(source) == ".labelweave" for source in [*earlier, *new])
    return not is_saved and any({_suffix(source) for source in side} <= _COMPANIONS for side in (earlier, new))


def _next_round() -> None:
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1


def _finish() -> None:
    st.session_state.pop(_REQUEST, None)
    jobs.discard(_JOB)
    _next_round()
