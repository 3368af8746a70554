"""The choice of mask, of rows in view and of priors, and hiding cells by hand."""

import pandas as pd
import streamlit as st

from mlcore.analysis.incomplete.recovery import WINDOW_ROWS, Window, last_window
from mlcore.analysis.incomplete.settings import Cell, Priors
from mlcore.analysis.problem import Problem
from mlcore.runtime.phrases import counted
from mlcore.ui import state, text, widgets

MASKS = {
    "cells": "Cells at random",
    "paper": "The paper's mask",
    "positives": "Positives only, shown as 0",
    "labels": "Whole labels",
    "rows": "Whole rows",
    "none": "Only cells that I click",
}
PRIORS = {
    "lambda0": "λ0: precision of the label noise",
    "lambda1": "λ1: floor under label variances",
    "lambda2": "λ2: sparsity of label relations",
    "beta1": "β1: room for feature weights",
    "beta2": "β2: sparsity of shared weights",
    "kinship": "Kinship: related labels share weights",
}


def draw(problem: Problem) -> None:
    settings = state.analysis().incomplete
    mask, last = settings.mask, last_window(len(problem.live))
    kind, amount, rows, more = st.columns([3, 3, 2, 3], vertical_alignment="bottom", gap="medium")
    with kind:
        widgets.choose("Hide", "incomplete.mask.kind", MASKS)
    with amount:
        if mask.kind == "paper":
            about = "Each row keeps half its labels: k that are on, and otherwise ones that are off."
            widgets.segments(
                "Positives kept per row", "incomplete.mask.k", {k: f"k = {k}" for k in (1, 2, 3)}, help=about
            )
        elif mask.kind != "none":
            share = widgets.bound("incomplete.mask.share", round(100 * mask.share), lambda percent: percent / 100)
            st.slider("Share hidden", 0, 90, step=5, format="%d%%", **share)
    first = widgets.bound("incomplete.first_row", min(settings.first_row, last))
    rows.number_input("First row in view", 1, last, step=WINDOW_ROWS, **first)
    with more, st.container(horizontal=True, gap="small"):
        _priors(settings.priors)
        if mask.cells:
            unhide = f"Unhide {len(mask.cells):,}"
            st.button(
                unhide, help="Cells that you hid by hand.", on_click=state.change, args=("incomplete.mask.cells", ())
            )


def hint(problem: Problem, window: Window) -> str:
    """What the chart shows, and what a click does."""
    shown, labels = window.truth.shape[1], len(problem.dataset.labels.names)
    part = f" and the {shown} of {labels} labels most often on in them" if shown < labels else ""
    return (
        f"In view: {len(window.truth)} of {counted(len(problem.live), 'row')}{part}. Click a cell under True or Masked "
        "to hide it, or under Recovered to see why it got its score."
    )


def select(cell: Cell) -> None:
    state.change("incomplete.row", cell[0])
    state.change("label", cell[1])


def by_hand(cell: Cell) -> bool:
    return cell in state.analysis().incomplete.mask.cells


def can_toggle(window: Window, cell: Cell) -> bool:
    """Whether the cell is there to be hidden, or was hidden by hand."""
    return by_hand(cell) or not pd.isna(window.shown.loc[cell])


def toggle(cell: Cell) -> None:
    select(cell)
    cells = state.analysis().incomplete.mask.cells
    state.change(
        "incomplete.mask.cells", [other for other in cells if other != cell] if by_hand(cell) else (*cells, cell)
    )


def _priors(priors: Priors) -> None:
    with st.popover("Priors" if priors == Priors() else "Priors (changed)", icon=":material/tune:"):
        text.caption("An empty box is tuned or takes its default. The values in use are under “What ILDLR learned”.")
        for name, title in PRIORS.items():
            bound = widgets.bound(f"incomplete.priors.{name}")
            st.number_input(title, value=None, step=0.01, format="%g", placeholder="automatic", **bound)
        st.button("Reset", disabled=priors == Priors(), on_click=state.change, args=("incomplete.priors", Priors()))
