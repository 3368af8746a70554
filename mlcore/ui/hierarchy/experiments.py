"""The tab with the paper's experiments."""

import pandas as pd
import streamlit as st

from mlcore.analysis.hierarchy import comparison
from mlcore.analysis.hierarchy.findings import scores as verdicts
from mlcore.analysis.hierarchy.methods import method_of
from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.analysis.method import Method
from mlcore.analysis.problem import Problem
from mlcore.figures.hierarchy import scores
from mlcore.ui import charts, held_back, jobs, state, text, widgets
from mlcore.ui.hierarchy import controls


def show(problem: Problem) -> None:
    def keep(view: str) -> None:
        state.update("tabs", lambda tabs: tabs | {"hierarchy": view})

    opened = state.analysis().tabs.get("hierarchy")
    opened = opened if opened in EXPERIMENTS else "Methods"
    titles = {key: title for key, (title, _) in EXPERIMENTS.items()}
    tie = widgets.tied("experiment", opened, keep)
    st.pills(
        "Experiment", list(titles), format_func=titles.__getitem__, required=True, label_visibility="collapsed", **tie
    )
    EXPERIMENTS[opened][1](problem)


def confirmed(problem: Problem, methods: list[Method]) -> comparison.MethodScores | None:
    """These methods on the held-back rows, once the user has asked for that."""
    if not held_back.confirming(problem, "hierarchy", methods, state.analysis().hierarchy.groups):
        return None
    return jobs.compute("Scoring the held-back rows", comparison.compare, comparison.on_held_back(problem), methods)


def _methods(problem: Problem) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.scoring()
        st.toggle("Add the slower methods", **widgets.bound("hierarchy.every_method"))
    methods = comparison.compared_methods(state.analysis().hierarchy)
    if result := jobs.compute("Comparing methods", comparison.compare, problem, methods, keep=problem.digest):
        _compared(problem, result, "methods")
        if result := confirmed(problem, methods):
            _compared(comparison.on_held_back(problem), result, "held-back-methods")


def _compared(problem: Problem, result: comparison.MethodScores, key: str) -> None:
    text.finding(finding := verdicts.against_random(result, problem))
    text.plain(verdicts.comparison_notes(result, problem))
    charts.show(scores.methods_chart(result, finding), key)
    charts.show(scores.differences_chart(result, finding), f"{key}-differences")
    text.caption(f"{verdicts.scored_on(problem)} Time is that of selecting, training and predicting once.")


def _shares(problem: Problem) -> None:
    controls.scoring(metric=True)
    settings = state.analysis().hierarchy
    found = jobs.compute("Trying each share", comparison.share_scores, problem, settings.weighting, settings.learner)
    if found is not None:
        table = found.xs(settings.metric, level=1)
        text.finding(finding := verdicts.share_curve(table, settings.metric))
        charts.show(scores.share_chart(table, settings.metric, finding), "score-by-share")
        text.caption(f"{verdicts.scored_on(problem)} The differences have no intervals; small ones may be chance.")


def _grid(problem: Problem) -> None:
    controls.scoring(metric=True)
    settings = state.analysis().hierarchy
    relative = settings.weighting.lam is None
    # The grid replaces λ and α, so their present values must not enter its key.
    weighting = Weighting(lam=None if relative else 1, solver=settings.weighting.solver)
    method = method_of("hierasfc", settings.replace(weighting=weighting))

    def draw(found: pd.DataFrame) -> None:
        text.finding(finding := verdicts.grid(found, settings.metric))
        charts.show(scores.grid_chart(found, settings.metric, relative, finding), "lambda-alpha-grid")

    found = jobs.compute("The grid", comparison.grid_scores, problem, method, button="Fit the grid", partial_view=draw)
    if found is not None:
        draw(found)
    text.caption("Each pair of λ and α is fitted and scored on the first fold, so the best cell's score is optimistic.")


def _convergence(problem: Problem) -> None:
    settings = state.analysis().hierarchy
    result = jobs.compute("Running both solvers", comparison.convergence, problem, settings.weighting, settings.keep)
    if result:
        text.finding(finding := verdicts.convergence(result))
        if result.classes:
            charts.show(scores.convergence_chart(result, finding), "convergence")


# By the name that links and saved analyses store.
EXPERIMENTS = {
    "Methods": ("Selectors compared", _methods),
    "Share kept": ("Score by share kept", _shares),
    "λ × α": ("λ × α grid", _grid),
    "Convergence": ("Convergence", _convergence),
}
