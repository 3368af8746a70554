"""Widgets whose value lives in the analysis, so that it survives page switches, links and saving."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from pydantic import ValidationError

from mlcore.ui import state

_STORED = object()


@dataclass
class _Tie:
    """Which copy of an input is on the page, and whether the user has changed it since it was last drawn."""

    name: str
    copy: int = 0
    just_used: bool = False

    def key(self, offset: int = 0) -> str:
        return f"{self.name} #{self.copy + offset}" if self.copy + offset else self.name


def bound(path: str, shown: Any = _STORED, store: Callable[[Any], Any] | None = None) -> dict[str, Any]:
    """The arguments that tie a widget to a field of the analysis: `st.slider("n", 2, 12, **bound("chains.rule.n"))`.

    shown: what the widget shows, where that is not the stored value (unset, or not valid for this dataset).
    store: turns the widget's value into the field's.
    """

    def keep(value: Any) -> None:
        try:
            state.change(path, store(value) if store else value)
        except ValidationError:
            st.toast("That value is out of range, so the earlier one stays.")

    return tied(f"bound:{path}", state.analysis().at(path) if shown is _STORED else shown, keep)


def tied(name: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments for an input that shows `value`, which is kept somewhere else. `on_change` gets the new value.

    The browser sends every widget's value with each click, and a value that we had since replaced would pass for the
    user's own change. So when `value` has changed by other means, the widget is replaced by one with a new key.
    """
    tie = st.session_state.setdefault(f"tie:{name}", _Tie(name))
    if tie.key() in st.session_state and not _same(st.session_state[tie.key()], value) and not tie.just_used:
        tie.copy += 1
        st.session_state.pop(tie.key(-2), None)  # the one just before may still be heard from
    key, tie.just_used = tie.key(), False

    def changed() -> None:
        # A browser that has fallen behind still sends the values of widgets that we have since dropped.
        if key in st.session_state:
            tie.just_used = key == tie.key()
            on_change(st.session_state[key])

    # With persist_state, Streamlit sends the value until the browser has the widget, however slowly that loads.
    return mirror(key, value, changed) | {"persist_state": "session"}


def mirror(key: str, value: Any, on_change: Callable[[], None]) -> dict[str, Any]:
    """The arguments for tabs, a popover or an expander that follow `value`, which is kept somewhere else."""
    # Setting an unchanged value would pull a slider back while it is being dragged.
    if key not in st.session_state or not _same(st.session_state[key], value):
        st.session_state[key] = value
    return {"key": key, "on_change": on_change}


def choose(label: str, path: str, options: Sequence[Any] | Mapping[Any, str], default: Any = None, **more: Any) -> Any:
    """A bound select box, safe for users' text. It shows `default`, or the first option, if the stored one is gone."""
    values = list(options)
    stored = state.analysis().at(path)
    shown = next((value for value in (stored, default) if value in values), values[0] if values else None)
    if isinstance(options, Mapping):
        more["format_func"] = options.__getitem__
    return st.selectbox(label, values, **bound(path, shown), **more)


def segments(label: str, path: str, options: Mapping[Any, str], **more: Any) -> Any:
    """A bound row of buttons. Their titles render Markdown, so they must be the product's own words."""
    stored = state.analysis().at(path)
    shown = stored if stored in options else next(iter(options))
    return st.segmented_control(
        label, list(options), format_func=options.__getitem__, required=True, **bound(path, shown), **more
    )


def undo_button(key: str = "undo", **look: Any) -> None:
    """The one history's Undo, which says what it would take back."""
    noun = state.last_change()
    about = f"Undo the last change to {noun}" if noun else "Nothing to undo"
    st.button("Undo", key=key, on_click=state.undo, disabled=noun is None, help=about, **look)


def tabs(name: str, sections: Mapping[str, Callable[[], None]], within: Mapping[str, str] | None = None) -> None:
    """Tabs of which only the open one is computed and drawn.

    within: other values that a link or saved analysis may hold, each with the tab to open for it.
    """
    key, titles = f"tabs:{name}", list(sections)
    opened = state.analysis().tabs.get(name, "")
    opened = (within or {}).get(opened, opened)

    def keep() -> None:
        state.update("tabs", lambda tabs: tabs | {name: st.session_state[key]})

    drawn = st.tabs(titles, **mirror(key, opened if opened in sections else titles[0], keep))
    for title, tab in zip(titles, drawn, strict=True):
        if tab.open:
            with tab:
                sections[title]()


def _same(first: Any, second: Any) -> bool:
    """Widgets give lists where the analysis holds tuples."""
    both_sequences = isinstance(first, list | tuple) and isinstance(second, list | tuple)
    return list(first) == list(second) if both_sequences else first == second
