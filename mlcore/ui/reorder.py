"""A list that users reorder, and that follows changes made in Python."""

from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

_HTML = """<ol aria-label="Chain order. Shift with an arrow key moves a label."></ol>
<template><li draggable="true" tabindex="-1"><span class="grip" aria-hidden="true">⠿</span><span class="name"></span>
<button name="up" tabindex="-1">▲</button><button name="down" tabindex="-1">▼</button></li></template>"""
_CSS = """
ol {list-style: none; margin: 0; padding: 2px; max-height: 570px; overflow-y: auto; counter-reset: place}
li {display: flex; align-items: center; gap: 6px; height: 26px; margin-bottom: 2px; padding: 0 4px 0 8px; cursor: grab;
    border-radius: 6px; background: var(--st-secondary-background-color); counter-increment: place; font-size: .93rem}
li:focus {outline: 2px solid var(--st-primary-color)}
li.dragged {opacity: .45}
.grip {opacity: .55; white-space: nowrap; min-width: 2.3em; font-variant-numeric: tabular-nums}
.grip::after {content: " " counter(place)}
.name {flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: pre}
button {border: 0; background: none; color: inherit; opacity: .35; cursor: pointer; padding: 4px; font-size: .7rem}
li:hover button, li:focus button {opacity: .9}
"""
_JS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def reorder(names: Sequence[str], key: str, on_move: Callable[[tuple[str, ...]], None]) -> None:
    """Draw `names`; `on_move` gets them in their new order."""

    def moved() -> None:
        if move := st.session_state[key].get("moved"):
            st.session_state[f"{key}:seen"] = move["count"]
            if sorted(move["order"]) == sorted(names):
                on_move(tuple(move["order"]))

    component = st.components.v2.component("reorder", html=_HTML, css=_CSS, js=_JS)
    data = {"names": list(names), "seen": st.session_state.get(f"{key}:seen", 0)}
    component(key=key, data=data, on_moved_change=moved)
