"""The component that shows one entry of the queue. It holds the next few, so that a key is answered at once."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import streamlit as st

KEY = "label-queue"
_HTML, _CSS, _JS = (Path(__file__).with_suffix(end).read_text(encoding="utf-8") for end in (".html", ".css", ".js"))
_component = st.components.v2.component("deck", html=_HTML, css=_CSS, js=_JS, isolate_styles=False)


@dataclass(frozen=True)
class Offer:
    """A label that an unlabelled row may be given."""

    name: str
    title: str
    chance: str
    on: bool


@dataclass(frozen=True)
class DeckEntry:
    """A cell to decide on or, where `label` is "", a row to label. `cells` is escaped HTML; the rest is plain text.

    on: the value that yes gives the cell.
    """

    row: str
    label: str
    question: str
    verdict: str
    cells: str
    on: bool = True
    reasons: str = ""
    offers: Sequence[Offer] = ()


def draw(
    entries: Sequence[DeckEntry],
    left: int,
    empty: str,
    view: str,
    labels: Sequence[str],
    can_undo: bool,
    height: int,
    on_key: Callable[[dict[str, Any]], None],
) -> None:
    """Draw the first of `left` entries, or the sentence `empty`, and pass on each answer once, in order.

    view: changes with the filters, which gives the keyboard back to the queue.
    labels: those that can be added to an unlabelled row.
    on_key: gets the "action" (yes, no, skip or undo), and the entry's "row", "label", "on" and chosen "labels".
    """
    # A plain dictionary, as Streamlit can stop a run at any use of its session state, between a key and its count.
    counted: dict[str, int] = st.session_state.setdefault("queue-keys", {KEY: 0})

    def answered() -> None:
        for key in st.session_state[KEY].get("keys") or ():
            if key["count"] > counted[KEY]:
                on_key(key)
                counted[KEY] = key["count"]

    data = {"entries": [asdict(entry) for entry in entries], "left": left, "empty": empty, "view": view}
    data |= {"labels": list(labels), "canUndo": can_undo, "height": height, "counted": counted[KEY]}
    _component(key=KEY, data=data, on_keys_change=answered)
