"""The open dataset and its analysis, as pages read and change them."""

import threading
from typing import Any

import streamlit as st

from mlcore.analysis.analysis import Analysis
from mlcore.data.dataset import Dataset
from mlcore.ui import address
from mlcore.ui.keeper import Keeper
from mlcore.ui.visit import Visit

_keeper = Keeper()
threading.Thread(target=_keeper.sweep_forever, daemon=True).start()


def visit() -> Visit:
    """This tab's visit. A new tab resumes its browser's visit, then opens what its URL names."""
    if "visit" not in st.session_state:
        resumed = _keeper.resume(address.token())
        address.follow(resumed)
        st.session_state["visit"] = resumed
    return st.session_state["visit"]


def analysis() -> Analysis:
    return visit().work.analysis


def dataset() -> Dataset:
    return visit().work.dataset


def change(path: str, value: Any) -> None:
    """Set the field of the analysis at a dotted path, such as "chains.rule.n"."""
    visit().work.analysis = analysis().changed(path, value)
    remember()


def switch_to(key: str) -> None:
    """Open a sample, or an earlier upload."""
    visit().current = key


def remember() -> None:
    """Make the visit outlast a reload, and the URL name the view."""
    _keeper.keep(visit())
    address.show(visit())
