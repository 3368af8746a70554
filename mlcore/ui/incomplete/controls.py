"""The choice of mask, of rows in view and of priors, and hiding cells by hand."""

import pandas as pd
import streamlit as st

from mlcore.analysis.incomplete.cells import WINDOW_ROWS, Window, last_window
from mlcore.analysis.incomplete.settings import Cell, Mask, Priors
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
    "lambda0": "Trust in the recorded labels (λ0)",
    "lambda1": "Least variance of a label (λ1)",
    "lambda2": "Penalty on links between labels (λ2)",
    "beta1": "Allowed size of the feature weights (β1)",
    "beta2": "Penalty on links between labels' weights (β2)",
    "kinship": "How far related labels share weights (kinship)",
}


def draw(problem: Problem) -> None:
    settings = state.analysis().incomplete
    mask, last = settings.mask, last_window(len(problem.live))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.choose("Hide", "incomplete.mask.kind", MASKS, width=215)
        with st.container(width=190):
            _amount(mask)
        first = widgets.bound("incomplete.first_row", min(settings.first_row, last))
        st.number_input("First row in view", 1, last, step=WINDOW_ROWS, width=130, **first)
        with st.popover("More", icon=":material/tune:"):
            unhide = (
                f"Unhide the {counted(len(mask.cells), 'cell')} that you clicked"
                if mask.cells
                else "Unhide clicked cells"
            )
            st.button(
                unhide, key="unhide", disabled=not mask.cells, on_click=state.change, args=("incomplete.mask.cells", ())
            )
            _priors(settings.priors)


def hint(problem: Problem, window: Window) -> str:
    """What the chart shows, and what a click does."""
    shown, labels = window.truth.shape[1], len(problem.dataset.labels.names)
    part = f" and the {shown} of {labels} labels most often on in them" if shown < labels else ""
    return (
        f"In view: {len(window.truth)} of {counted(len(problem.live), 'row')}{part}. Click a cell under True or Masked "
        "to hide it, or under Recovered to see why it got its score."
    )


def select(cell: Cell) -> None:
    state.update("", lambda analysis: analysis.changed("incomplete.row", cell[0]).replace(label=cell[1]))


def by_hand(cell: Cell) -> bool:
    return cell in state.analysis().incomplete.mask.cells


def can_toggle(window: Window, cell: Cell) -> bool:
    """Whether the cell is there to be hidden, or was hidden by hand."""
    return by_hand(cell) or not pd.isna(window.shown.loc[cell])


def toggle(cell: Cell) -> None:
    def toggled(cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
        return tuple(other for other in cells if other != cell) if cell in cells else (*cells, cell)

    select(cell)
    state.update("incomplete.mask.cells", toggled)


def _amount(mask: Mask) -> None:
    if mask.kind == "paper":
        about = "Each row keeps half its labels: k that are on, and otherwise ones that are off."
        widgets.segments("Positives kept (k)", "incomplete.mask.k", {k: str(k) for k in (1, 2, 3)}, help=about)
    else:
        share = widgets.bound("incomplete.mask.share", round(100 * mask.share), lambda percent: percent / 100)
        st.slider("Share hidden", 0, 90, step=5, format="%d%%", disabled=mask.kind == "none", **share)


def _priors(priors: Priors) -> None:
    text.caption("ILDLR's priors. An empty box is tuned or takes its default; see “What ILDLR learned”.")
    for name, title in PRIORS.items():
        bound = widgets.bound(f"incomplete.priors.{name}")
        st.number_input(title, value=None, step=0.01, format="%g", placeholder="automatic", **bound)
    st.button("Reset", disabled=priors == Priors(), on_click=state.change, args=("incomplete.priors", Priors()))
