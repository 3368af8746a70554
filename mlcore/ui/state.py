"""The open dataset and its analysis, as pages read and change them."""

from typing import Any

import streamlit as st

from mlcore.analysis.analysis import Analysis
from mlcore.data.dataset import Dataset
from mlcore.ui.visit import Visit


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]


def analysis() -> Analysis:
    return visit().work.analysis


def dataset() -> Dataset:
    return visit().work.dataset


def change(path: str, value: Any) -> None:
    """Set the field of the analysis at a dotted path, such as "chains.rule.n"."""
    visit().work.analysis = analysis().changed(path, value)


def switch_to(key: str) -> None:
    """Open a sample, or an earlier upload."""
    visit().current = key
