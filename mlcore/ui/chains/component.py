"""What the chain pages' own components share: their files, and messages that reach Python once each, in order."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from mlcore.figures.names import abbreviations

Message = dict[str, Any]
NAME_LENGTHS = (16, 20, 24, 28, 34, 44)


def declare(name: str) -> Callable[[str, dict[str, Any], Callable[[Message], None]], None]:
    """The function that draws NAME.html with NAME.css and NAME.js, given a key, data and a handler of messages."""

    def source(*files: str) -> str:
        return "\n".join(Path(__file__).with_name(file).read_text(encoding="utf-8") for file in files)

    parts = {
        "html": source(f"{name}.html"),
        **{kind: source(f"component.{kind}", f"{name}.{kind}") for kind in ("css", "js")},
    }

    def draw(key: str, data: dict[str, Any], on_message: Callable[[Message], None]) -> None:
        # A plain dictionary, as Streamlit can stop a run at any use of its session state.
        counted: dict[str, int] = st.session_state.setdefault(f"{key}:counted", {})

        def received() -> None:
            for message in st.session_state[key].get("messages") or ():
                if message["count"] > counted.get(message["sender"], 0):
                    on_message(message)
                    counted[message["sender"]] = message["count"]

        component = st.components.v2.component(name, html=parts["html"], css=parts["css"], js=parts["js"])
        component(key=key, data=data | {"counted": counted}, on_messages_change=received)

    return draw


def shortened(names: Sequence[str]) -> dict[int, list[str]]:
    """The names cut to several lengths, each showing the part that differs, for the browser to choose by its width."""
    longest = max(map(len, names))
    return {length: abbreviations(names, length) for length in NAME_LENGTHS if length < longest} | {
        longest: list(names)
    }
