"""Editing an order: starting points, pasting and pinning. Each change applies to the order as it then is."""

import secrets
from collections.abc import Callable

import streamlit as st

from mlcore.analysis.chains import editing
from mlcore.analysis.chains.entries import pinned
from mlcore.analysis.chains.settings import MAX_PINS, ChainSettings, Names
from mlcore.analysis.problem import Problem
from mlcore.data.errors import DataError
from mlcore.ui import state, text


def change_order(problem: Problem, function: Callable[[Names], Names]) -> None:
    """Replace the edited order by `function` of it, as one step that can be undone."""

    def changed(settings: ChainSettings) -> ChainSettings:
        now = editing.current_order(problem, settings)
        return settings if (order := function(now)) == now else settings.replace(order=order)

    state.update("chains", changed)


def set_order(problem: Problem, order: Names) -> None:
    change_order(problem, lambda _: order)


def buttons(problem: Problem) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        _start_from(problem)
        with st.popover("Paste"):
            _paste(problem)
        with st.popover("Pin", type="primary"):
            _pins(problem)


def _start_from(problem: Problem) -> None:
    settings = state.analysis().chains
    pins = {pinned(pin.name): editing.fitted_to(pin.order, problem.dataset.labels.names) for pin in settings.pins}
    titles = editing.STARTS | {entry.key: entry.title for entry in pins}

    def start() -> None:
        choice, st.session_state["start"] = st.session_state["start"], None
        if choice in editing.STARTS:
            seed = secrets.randbits(32) if choice == "random" else 0
            set_order(problem, editing.starting_order(problem, choice, state.analysis().chains.rule, seed))
        elif choice:
            set_order(problem, next(order for entry, order in pins.items() if entry.key == choice))

    st.selectbox(
        "Start again from",
        list(titles),
        None,
        titles.__getitem__,
        key="start",
        on_change=start,
        placeholder="Choose" if settings.order else "NCC",
        help="GCC and NCC are made here without the held-back rows, so they can differ from the Chain order page.",
    )


def _paste(problem: Problem) -> None:
    def use() -> None:
        try:
            set_order(problem, editing.parse_order(st.session_state["pasted"], problem.dataset.labels.names))
        except DataError as error:
            st.session_state["paste-error"] = str(error)

    with st.form("paste", border=False):
        about, form = "Label names, or their numbers in file order, from 1", "A line each, or separated by commas"
        st.text_area(about, key="pasted", placeholder=form, max_chars=100_000, width=340)
        st.form_submit_button("Use this order", on_click=use)
    if error := st.session_state.pop("paste-error", None):
        text.alert(error, "error")


def _pins(problem: Problem) -> None:
    pins = state.analysis().chains.pins

    def pin() -> None:
        name = st.session_state["pin-name"].strip()

        def with_pin(settings: ChainSettings) -> ChainSettings:
            return settings.replace(
                pins=editing.with_pin(settings.pins, editing.current_order(problem, settings), name)
            )

        try:
            state.update("chains", with_pin)
        except DataError as error:
            st.toast(str(error))

    def remove(name: str) -> None:
        state.update("chains.pins", lambda pins: tuple(pin for pin in pins if pin.name != name))
        st.session_state["removed-pin"] = name, [pin.name for pin in pins].index(name)

    with st.form("pin", clear_on_submit=True, border=False):
        st.text_input("Name", key="pin-name", placeholder=editing.free_pin_name(pins), max_chars=60, width=300)
        full = len(pins) >= MAX_PINS
        about = f"At most {MAX_PINS} can be pinned. Remove one first." if full else None
        st.form_submit_button("Pin this order", on_click=pin, disabled=full, help=about)
    # A removed pin keeps its line for now, so that the second half of a double click does not land on the next one.
    names = [pin.name for pin in pins]
    removed, line = st.session_state.get("removed-pin", (None, 0))
    lines = names if removed is None or removed in names else [*names[:line], removed, *names[line:]]
    for name in lines:
        with st.container(horizontal=True, vertical_alignment="center"):
            (text.plain if name in names else text.caption)(name)
            title = "Remove" if name in names else "Removed"
            st.button(
                title, f"unpin:{name}", on_click=remove, args=(name,), type="tertiary", disabled=name not in names
            )
