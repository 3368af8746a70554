"""The lessons in their order, and the way to one from another page."""

import streamlit as st

from mlcore.ui import state
from mlcore.ui.lessons import blanks, branches, chains, orders
from mlcore.ui.session import LESSON_TABS

LESSONS = {"chains": chains.LESSON, "orders": orders.LESSON, "blanks": blanks.LESSON, "branches": branches.LESSON}
TAB_TITLES = {key: f"{number} · {lesson.title}" for number, (key, lesson) in enumerate(LESSONS.items(), 1)}


def lesson_link(key: str, label: str = "") -> None:
    """A link to the Learn page, opened on one of LESSONS."""
    label = label or f"Lesson: {LESSONS[key].title}"
    if st.button(label, key=f"lesson-link:{key}", type="tertiary", icon=":material/school:"):
        state.update("tabs", lambda tabs: tabs | {LESSON_TABS: TAB_TITLES[key]})
        st.switch_page("pages/learn.py")
