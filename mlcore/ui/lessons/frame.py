"""The shape of a lesson: a few steps, each with one idea, a guess, a control and the reveal.

The reader's place, guesses and controls are kept in the analysis, so that reloads, links and saved files keep them.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import streamlit as st

from mlcore.runtime.digest import digest
from mlcore.ui import state, text, widgets
from mlcore.ui.session import LESSON_STEP

NO_GUESS = -1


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


def control(name: str, default: Any, allowed: Collection[Any]) -> dict[str, Any]:
    """The arguments for a lesson's control: `st.slider("Share", 1, 9, **control("share", 5, range(1, 10)))`.

    name: unique among the lessons, and short, since it goes into links.
    default: a tuple or list where several may be chosen.
    allowed: every value that the control offers. Any other, which only a link can bring, gives the default.
    """
    stored = state.analysis().lessons.get(name, default)
    if isinstance(default, tuple | list):
        shown = [item for item in allowed if item in stored] if isinstance(stored, tuple) else list(default)
    else:
        shown = next((item for item in allowed if _near(item, stored)), default)
    return widgets.tied(f"lesson:{name}", shown, lambda value: _keep(name, default if value is None else value))


def guess(question: str, options: Sequence[str], answer: str, why: str = "") -> bool:
    """Ask for a guess, and say whether it is the computed `answer`, and `why`. True once the result may be revealed.

    The question names the widget, so it must not change while its step is on screen.
    """
    assert answer in options
    name = f"guess-{digest(question)[:6]}"
    position = state.analysis().lessons.get(name)
    choice = next((option for k, option in enumerate(options) if k == position), None)
    with st.container(border=True):
        chosen = widgets.tied(f"lesson:{name}", choice, lambda option: _keep(name, options.index(option)))
        st.radio(f"**Your guess:** {question}", options, None, **chosen)
        if position is None:
            st.button("Just show me", key=f"skip:{name}", on_click=_keep, args=(name, NO_GUESS))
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
    name, titles = LESSON_STEP + lesson.page, list(lesson.steps)
    opened = state.analysis().tabs.get(name)
    at = titles.index(opened) if opened in titles else 0

    def go(step: int) -> None:
        state.update("tabs", lambda tabs: tabs | {name: titles[step]})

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


def _keep(name: str, value: Any) -> None:
    state.update("lessons", lambda lessons: lessons | {name: value})


def _near(offered: Any, stored: Any) -> bool:
    """A slider's steps come back from the browser with rounding errors."""
    numbers = isinstance(offered, Real) and isinstance(stored, Real)
    return math.isclose(offered, stored, abs_tol=1e-12) if numbers else bool(offered == stored)
