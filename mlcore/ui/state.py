"""The open dataset and its analysis, as pages read and change them."""

import threading
from collections.abc import Callable
from typing import Any

import streamlit as st

from mlcore.analysis.analysis import Analysis
from mlcore.data.dataset import Dataset
from mlcore.ui import address
from mlcore.ui.session import Session
from mlcore.ui.store import SessionStore

_keeper = SessionStore()
threading.Thread(target=_keeper.sweep_forever, daemon=True).start()


def session() -> Session:
    """This tab's session. A new tab resumes its browser's session, then opens what its URL names."""
    if "session" not in st.session_state:
        resumed = _keeper.resume(address.token())
        address.follow(resumed)
        st.session_state["session"] = resumed
    return st.session_state["session"]


def analysis() -> Analysis:
    return session().work.analysis


def dataset_as_read() -> Dataset:
    """The open dataset with its labels as the files have them."""
    return session().work.dataset


def dataset() -> Dataset:
    return session().work.dataset


def change(path: str, value: Any) -> None:
    """Set the field of the analysis at a dotted path, such as "chains.rule.n"."""
    update(path, lambda _: value)


def update(path: str, function: Callable[[Any], Any]) -> None:
    """Replace the value at a dotted path by `function` of it, in one step, whichever tab changed it last.

    The path "" is the whole analysis. `function` must be quick and draw nothing. If it raises, nothing changes.
    """
    session().update((lambda current: current.changed(path, function(current.at(path)))) if path else function)
    remember()


def undo() -> None:
    """Take back the last change to the open dataset's handiwork, on whichever page or tab it was made."""
    if noun := last_change():
        session().undo()
        remember()
        st.toast(f"Undid the last change to {noun}.")


def can_undo() -> bool:
    return last_change() is not None


def last_change() -> str | None:
    """What `undo` would put back, such as "the pins"."""
    return session().last_change()


def switch_to(key: str) -> None:
    """Open a sample, or an earlier upload."""
    session().current = key


def remember() -> None:
    """Make the session outlast a reload, and the URL name the view."""
    _keeper.keep(session())
    address.show(session())
