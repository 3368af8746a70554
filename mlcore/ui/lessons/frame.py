"""The shape of a lesson: a few steps, each with one idea, a guess, a control and the reveal."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from mlcore.ui import state, text


@dataclass(frozen=True)
class Lesson:
    """steps: each step's short title, and the function that draws it.

    page, sample: the file in pages/ and the sample on which the reader can carry on; `invitation` says what to try.
    """

    title: str
    steps: Mapping[str, Callable[[], None]]
    page: str
    sample: str
    invitation: str


def columns() -> Sequence[Any]:
    """A narrow column for the idea, the guess and the control, and a wide one for the finding and its chart."""
    return st.columns([2, 3], gap="large")


def guess(question: str, options: Sequence[str], answer: str, why: str = "") -> bool:
    """Ask for a guess, and say whether it is the computed `answer`, and `why`. True once the result may be revealed.

    The question names the widget, so it must not change while its step is on screen.
    """
    assert answer in options
    key, skipped = f"guess:{question}", f"skipped:{question}"
    with st.container(border=True):
        choice = st.radio(f"**Your guess:** {question}", options, None, key=key, persist_state="session")
        if choice is None and not st.session_state.get(skipped):
            skip = {skipped: True}
            st.button("Just show me", key=f"skip:{question}", on_click=lambda: st.session_state.update(skip))
            return False
        if choice == answer:
            text.alert("Right.", "good")
        else:
            text.alert(f"{'Not quite. ' if choice else ''}The answer: {answer}", "warning" if choice else "info")
        if why:
            text.plain(why)
    return True


def show(lesson: Lesson) -> None:
    """Draw the open step, with the way to the others and, after the last, to the full page."""
    name, titles = f"step of {lesson.page}", list(lesson.steps)
    opened = state.analysis().tabs.get(name)
    at = titles.index(opened) if opened in titles else 0

    def go(step: int) -> None:
        state.change("tabs", state.analysis().tabs | {name: titles[step]})

    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(titles[at], anchor=False)
        with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center", width="content"):
            st.caption(f"Step {at + 1} of {len(titles)}", width="content")
            st.button("Back", icon=":material/arrow_back:", disabled=at == 0, on_click=go, args=(at - 1,))
            last = at == len(titles) - 1
            st.button("Next", icon=":material/arrow_forward:", disabled=last, on_click=go, args=(at + 1,))
    lesson.steps[titles[at]]()
    if last and st.button(lesson.invitation, type="primary", icon=":material/open_in_new:"):
        state.switch_to(lesson.sample)
        st.switch_page(f"pages/{lesson.page}.py")
