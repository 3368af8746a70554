"""The gate in front of every result on the held-back rows."""

from typing import Any

import streamlit as st

from mlcore.analysis import held_back
from mlcore.analysis.problem import ROWS_TO_HOLD_BACK, Problem
from mlcore.runtime.phrases import counted
from mlcore.ui import state, text


def confirming(problem: Problem, *what: Any, button: str = "Confirm on the held-back rows") -> bool:
    """Whether to show a result on the held-back rows. Until the user asks for it, this draws the button that does.

    what: the settings that the result depends on, but not the problem or its dataset.
    """
    analysis = state.analysis()
    if not len(problem.held_back):
        text.alert(_why_none(problem))
        return False
    asked = held_back.was_used(analysis, problem, *what)
    with st.container():
        if not asked:
            text.plain(f"Held back from the scores above, to check a final choice on: {_rows(problem)}.")
            st.button(button, on_click=record, args=(problem, *what), type="primary")
        if analysis.held_back.uses > 1:
            text.alert(held_back.uses_in_words(analysis), "warning")
        else:
            text.caption(held_back.uses_in_words(analysis))
    return asked


def record(problem: Problem, *what: Any) -> None:
    """Count a use of the held-back rows. The same use counts once."""
    key = held_back.use_key(state.analysis(), problem, *what)
    if key not in state.analysis().held_back.seen:
        state.update("", lambda analysis: held_back.with_use(analysis, key))


def _rows(problem: Problem) -> str:
    rows, groups = counted(len(problem.held_back), "row"), problem.groups(problem.held_back)
    return rows if groups is None else f"{rows} in {counted(len(set(groups)), 'group')}"


def _why_none(problem: Problem) -> str:
    if not state.analysis().evaluation.held_back:
        return "No rows are held back, because their share is 0. Raise it under Scoring, on the Data page."
    if len(problem.labelled) < ROWS_TO_HOLD_BACK:
        return f"No rows are held back: that takes {ROWS_TO_HOLD_BACK} labelled rows."
    return "No rows are held back, because the groups are too few or too large to spare one."
