"""The open dataset and its analysis, as pages read and change them."""

import threading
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


def dataset() -> Dataset:
    return session().work.dataset


def change(path: str, value: Any) -> None:
    """Set the field of the analysis at a dotted path, such as "chains.rule.n"."""
    session().work.analysis = analysis().changed(path, value)
    remember()


def switch_to(key: str) -> None:
    """Open a sample, or an earlier upload."""
    session().current = key


def remember() -> None:
    """Make the session outlast a reload, and the URL name the view."""
    _keeper.keep(session())
    address.show(session())
