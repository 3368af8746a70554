"""How rows are divided for scoring, on every page."""

import streamlit as st

from mlcore.analysis.data.findings import division
from mlcore.analysis.problem import flat_problem
from mlcore.ui import held_back, page, state, text, widgets


def draw() -> None:
    dataset, analysis = state.dataset(), state.analysis()
    published = dataset.split is not None and analysis.evaluation.keep_split
    problem = flat_problem(dataset, analysis)

    def count_use(lets_rows_in: bool, setting: float | bool) -> None:
        """Held-back rows that join the live scores have been seen."""
        if lets_rows_in and len(problem.held_back):
            held_back.record(problem, "released", setting)

    def new_share(percent: int) -> float:
        count_use(percent / 100 < analysis.evaluation.held_back, percent)
        return percent / 100

    def new_split(keep: bool) -> bool:
        count_use(True, keep)
        return keep

    text.finding(division(problem, dataset))
    folds, held, seed, most = st.columns(4, gap="medium")
    folds.slider("Folds", 2, 20, **widgets.bound("evaluation.folds"))
    share = widgets.bound("evaluation.held_back", round(100 * analysis.evaluation.held_back), new_share)
    held.slider("Rows held back", 0, 50, step=5, format="%d%%", disabled=published, **share)
    seed.number_input(
        "Seed", 0, 2**31 - 1, help="Draws the folds and random orders.", **widgets.bound("evaluation.seed")
    )
    about = "Work on a random sample of this many rows, for speed."
    most.number_input(
        "Most rows to use", 10, None, None, 1000, placeholder="All", help=about, **widgets.bound("evaluation.max_rows")
    )
    if dataset.split is not None:
        kept = widgets.bound("evaluation.keep_split", store=new_split)
        st.toggle("Keep the published split", help="Its test rows are the ones held back.", **kept)
    page.label_picker()
