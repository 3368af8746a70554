"""The open dataset and its analysis, as pages read and change them."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mlcore.analysis.analysis import Analysis
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.ui import address, store
from mlcore.ui.session import Session

# How often a visit is noted in the workspace, for the expiry.
VISIT_SECONDS = 60


def session() -> Session:
    """This tab's session. A new tab resumes its browser's work, then opens what its URL names."""
    if "session" not in st.session_state:
        resumed = Session.resume(store.workspace(), address.token(store.workspace()))
        _with_notice(lambda: address.follow(resumed))
        st.session_state["session"] = resumed
    return st.session_state["session"]


def begin_run() -> Session:
    """The session, brought up to date with what other tabs and servers have done."""
    tab = session()
    tab.works.refresh()
    tab.check_current()
    if tab.lost:
        message = "The dataset that was open here has been closed or replaced elsewhere, or has expired."
        st.session_state[address.NOTICE], tab.lost = address.Notice(message), False
    visit = (tab.current, time.time() // VISIT_SECONDS)
    if st.session_state.get("visit") != visit:
        tab.works.note_visit(tab.current)
        st.session_state["visit"] = visit
    return tab


def analysis() -> Analysis:
    return session().work.analysis


def dataset_as_read() -> Dataset:
    """The open dataset with its labels as the files have them."""
    return session().work.dataset


def dataset() -> Dataset:
    """The open dataset with its applied mends."""
    return session().work.mended


def change(path: str, value: Any) -> None:
    """Set the field of the analysis at a dotted path, such as "chains.rule.n"."""
    update(path, lambda _: value)


def update(path: str, function: Callable[[Any], Any], dataset: str | None = None) -> None:
    """Replace the value at a dotted path by `function` of it, in one step, whichever tab changed it last.

    The path "" is the whole analysis. `function` must be quick and draw nothing. If it raises, nothing changes.

    dataset: the key of another dataset than the open one.
    """
    session().update((lambda current: current.changed(path, function(current.at(path)))) if path else function, dataset)
    _changed()


def undo(announce: bool = True) -> None:
    """Take back the last change to the open dataset's handiwork, on whichever page or tab it was made."""
    if noun := last_change():
        session().undo()
        _changed()
        if announce:
            st.toast(f"Undid the last change to {noun}.")


def can_undo() -> bool:
    return last_change() is not None


def last_change() -> str | None:
    """What `undo` would put back, such as "the pins"."""
    return session().last_change()


def switch_to(key: str) -> None:
    """Open a sample, or an earlier upload."""
    _with_notice(lambda: session().switch_to(key))


def close(key: str) -> None:
    """Delete a dataset and its analysis from the workspace."""
    _with_notice(lambda: session().close(key))


def not_stored(cause: str) -> str:
    return f"Your latest work could not be stored ({cause}), and will be lost if the server stops. Save it now."


def _changed() -> None:
    address.show(session())
    # A fragment's run does not draw the shell, where a failed write is otherwise shown.
    context, cause = get_script_run_ctx(), session().works.failure()
    if cause and context and context.fragment_ids_this_run:
        st.toast(not_stored(cause), icon=":material/error:", duration="long")


def _with_notice(action: Callable[[], None]) -> None:
    try:
        action()
    except DataError as error:
        st.session_state[address.NOTICE] = address.Notice(str(error))
