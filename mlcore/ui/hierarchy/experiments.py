"""The tabs with the paper's experiments."""

import pandas as pd
import streamlit as st

from mlcore.analysis.hierarchy import comparison
from mlcore.analysis.hierarchy.methods import method_of
from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.analysis.problem import Problem
from mlcore.figures.basic import intervals
from mlcore.figures.hierarchy import scores
from mlcore.ui import charts, jobs, state, text, widgets
from mlcore.ui.hierarchy import controls


def methods(problem: Problem) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.scoring()
        st.toggle("Add the slower baselines and the ceiling", **widgets.bound("hierarchy.every_method"))
    settings = state.analysis().hierarchy
    chosen = comparison.methods_of(settings, settings.every_method)
    if result := jobs.compute("Comparing methods", comparison.compare, problem, chosen):
        text.finding(result.finding)
        text.plain(" ".join(result.notes))
        charts.show(scores.methods_chart(result), "methods")
        title = "HierASFC's H-F1 minus this method's, with 95% interval"
        charts.show(intervals(result.differences, title, f"{title}. {result.finding}"), "differences")
        text.caption(f"{comparison.scored_on(problem)} Time covers selecting, training and predicting, per fold.")


def shares(problem: Problem) -> None:
    controls.scoring(metric=True)
    settings = state.analysis().hierarchy
    found = jobs.compute("Trying each share", comparison.share_scores, problem, settings.weighting, settings.learner)
    if found is not None:
        curve = comparison.share_curve(found, settings.metric)
        text.finding(curve.finding)
        charts.show(scores.share_chart(curve, settings.metric), "score-by-share")
        text.caption(comparison.scored_on(problem))


def grid(problem: Problem) -> None:
    controls.scoring(metric=True)
    settings = state.analysis().hierarchy
    relative = settings.weighting.lam is None
    # The grid replaces λ and α, so their present values must not enter its key.
    weighting = Weighting(lam=None if relative else 1, solver=settings.weighting.solver)
    method = method_of("hierasfc", settings.replace(weighting=weighting))

    def draw(found: pd.DataFrame) -> None:
        result = comparison.grid(found, settings.metric)
        text.finding(result.finding)
        charts.show(scores.grid_chart(result, settings.metric, relative), "lambda-alpha-grid")

    found = jobs.compute("The grid", comparison.grid_scores, problem, method, button="Fit the grid", partial_view=draw)
    if found is not None:
        draw(found)
    rows = "the published test rows" if problem.published else "the first fold"
    text.caption(f"Each pair of λ and α is fitted and then scored on {rows}, so the best cell's score is optimistic.")


def convergence(problem: Problem) -> None:
    settings = state.analysis().hierarchy
    if result := jobs.compute(
        "Running both solvers", comparison.convergence, problem, settings.weighting, settings.keep
    ):
        text.finding(result.finding)
        if not result.values.empty:
            charts.show(scores.convergence_chart(result), "convergence")
