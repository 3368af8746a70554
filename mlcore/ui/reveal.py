"""Scrolling what a click has opened into view."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

_JS = """export default function ({ data, parentElement }) {
  const block = parentElement.closest('[data-testid="stVerticalBlock"]');
  const opened = parentElement.shown !== undefined && parentElement.shown !== data.shown && data.shown !== "None";
  parentElement.shown = data.shown;
  if (!opened) return;
  // The block's contents arrive after this, and may take a moment to lay out.
  const grows = new ResizeObserver(() => block.scrollIntoView({ block: "nearest", behavior: "smooth" }));
  grows.observe(block);
  setTimeout(() => grows.disconnect(), 600);
}"""
_CSS = """
[data-testid="stElementContainer"]:has(.lw-reveal) {
  display: none;
}
"""
_component = st.components.v2.component(
    "reveal", html='<i class="lw-reveal"></i>', css=_CSS, js=_JS, isolate_styles=False
)


@contextmanager
def revealing(shown: object, key: str) -> Iterator[None]:
    """A container that scrolls into view, as little as it can, whenever `shown` changes to something but None."""
    with st.container():
        _component(key=f"reveal:{key}", data={"shown": repr(shown)})
        yield
