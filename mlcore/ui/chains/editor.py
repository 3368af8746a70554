"""Editing an order: starting points, pasting, reversing, undoing and pinning."""

import secrets

import streamlit as st

from mlcore.analysis.chains import editing
from mlcore.analysis.chains.methods import fitted_to
from mlcore.analysis.chains.scoring import Names
from mlcore.analysis.chains.settings import MAX_PINS, Pin
from mlcore.analysis.problem import Problem
from mlcore.data.errors import DataError
from mlcore.ui import state, text

UNDO_STEPS = 100


def set_order(order: Names) -> None:
    """Make this the edited order, in a way that can be undone."""
    _history().append(state.analysis().chains.order)
    del _history()[:-UNDO_STEPS]
    state.change("chains.order", order)


def start_from(problem: Problem) -> None:
    settings = state.analysis().chains
    pinned = {f"pin:{pin.name}": pin for pin in settings.pins}
    titles = editing.STARTS | {key: f"Pinned: {pin.name}" for key, pin in pinned.items()}

    def start() -> None:
        choice, st.session_state["start"] = st.session_state["start"], None
        if choice in pinned:
            set_order(fitted_to(pinned[choice].order, problem.dataset.labels.names))
        elif choice:
            set_order(
                editing.starting_order(problem, choice, settings.rule, secrets.randbits(32) * (choice == "random"))
            )

    st.selectbox(
        "Start again from",
        list(titles),
        None,
        titles.__getitem__,
        key="start",
        on_change=start,
        placeholder="Choose an order" if settings.order else "NCC (shown below)",
        help="GCC and NCC are made here without the held-back rows, so they can differ from the Chain order page.",
    )


def buttons(order: Names) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Undo", on_click=_undo, disabled=not _history())
        st.button("Reverse", on_click=set_order, args=(order[::-1],))
        with st.popover("Paste"):
            _paste(order)
        with st.popover("Pin", type="primary"):
            _pins(order)


def _history() -> list[Names]:
    return st.session_state.setdefault("undo", {}).setdefault(state.session().current, [])


def _undo() -> None:
    if _history():
        state.change("chains.order", _history().pop())


def _paste(order: Names) -> None:
    def use() -> None:
        try:
            set_order(editing.parse_order(st.session_state["pasted"], _file_order(order)))
        except DataError as error:
            st.session_state["paste-error"] = str(error)

    with st.form("paste", border=False):
        about = "Label names, or column positions from 0"
        st.text_area(
            about, key="pasted", placeholder="A line each, or separated by commas", max_chars=100_000, width=340
        )
        st.form_submit_button("Use this order", on_click=use)
    if error := st.session_state.pop("paste-error", None):
        text.alert(error, "error")


def _file_order(order: Names) -> Names:
    present = set(order)
    return tuple(name for name in state.dataset().labels.names if name in present)


def _pins(order: Names) -> None:
    pins = state.analysis().chains.pins
    taken = {pin.name for pin in pins}
    suggestion = next(name for k in range(1, MAX_PINS + 2) if (name := f"Order {k}") not in taken)

    def pin() -> None:
        wanted = name = st.session_state["pin-name"].strip() or suggestion
        copy = 1
        while name in taken:
            name = f"{wanted[:54]} ({(copy := copy + 1)})"
        state.change("chains.pins", (*pins, Pin(name=name, order=order)))

    with st.form("pin", clear_on_submit=True, border=False):
        st.text_input("Name", key="pin-name", placeholder=suggestion, max_chars=60, width=300)
        full = len(pins) >= MAX_PINS
        about = f"At most {MAX_PINS} can be pinned. Remove one first." if full else None
        st.form_submit_button("Pin this order", on_click=pin, disabled=full, help=about)
    for k, kept in enumerate(pins):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.plain(kept.name)
            rest = pins[:k] + pins[k + 1 :]
            st.button("Remove", key=f"unpin:{k}", on_click=state.change, args=("chains.pins", rest), type="tertiary")
