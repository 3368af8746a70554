"""The tabs of the Compare orders page."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from mlcore.analysis.chains import chance, comparison, editing, propagation, scoring, searching
from mlcore.analysis.chains.comparison import Comparison, GoalResult
from mlcore.analysis.chains.entries import GCC, NCC, SEARCHED, YOURS, Entry
from mlcore.analysis.chains.findings import propagation as propagation_findings
from mlcore.analysis.chains.findings import scores as findings
from mlcore.analysis.chains.settings import ChainSettings, Names
from mlcore.analysis.chains.setup import LEARNERS, Setup
from mlcore.analysis.problem import Problem
from mlcore.analysis.rows import text_columns, titles
from mlcore.analysis.study import run_study
from mlcore.chains.scorer import Scores
from mlcore.data.errors import DataError
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS, SECONDS
from mlcore.figures.chains.orders import positions_chart
from mlcore.figures.chains.propagation import propagation_chart, trace_chart
from mlcore.figures.chains.scores import differences_chart, gains_chart, goals_chart, score_table, threshold_chart
from mlcore.figures.style import Chart
from mlcore.ui import charts, held_back, jobs, rows, state, text, widgets
from mlcore.ui.chains import controls, editor
from mlcore.ui.plot import OnClick

BEATEN = "Random orders that it beats"
CHART_HEIGHT = 600


@dataclass(frozen=True)
class CompareTabs:
    """What the page has already worked out; each public method draws one tab."""

    problem: Problem
    setup: Setup
    settings: ChainSettings
    orders: dict[Entry, Names]
    scores: dict[Entry, Scores]
    random: chance.RandomOrders | None
    goals: dict[Goal, GoalResult] | None

    def side_by_side(self) -> None:
        rival, goal = comparison.chosen_rival(self.scores, self.settings.rival), self.scores[YOURS].goal
        with st.container(horizontal=True):
            metrics = {"": "The goal"} | {key: metric.title for key, metric in FLAT_METRICS.items()}
            chosen = widgets.bound("chains.metric", self.settings.metric or "", lambda key: key or None)
            st.selectbox("Score", list(metrics), format_func=metrics.__getitem__, width=220, **chosen)
            rivals = {entry.key: entry.title for entry in self.scores if entry != YOURS}
            widgets.choose("Against", "chains.rival", rivals, rival.key, width=260)
        found = comparison.compare(self.scores, rival, self.settings.metric or goal)
        table = score_table(found)
        if self.random is not None:
            standings = [self.random.standing(scores.folds[goal]) for scores in self.scores.values()]
            table[BEATEN] = [standing.beats / standing.tried for standing in standings]
        _comparison(found, "", "differences", table)
        gains = comparison.label_gains(self.scores[YOURS], self.scores[rival], self.problem.dataset.labels.names)
        left, right = controls.wrapping_columns("by-label", (1, 1), (380, 380))
        with left:
            text.finding(findings.label_gains(gains, rival))
            if gains.any():
                charts.show(gains_chart(gains, rival), "label-gains")
        with right:
            text.finding("Where each label stands in each order.")
            rules = {entry: editing.starting_order(self.problem, entry.key, self.settings.rule) for entry in (NCC, GCC)}
            named = {entry.title: order for entry, order in (self.orders | rules).items()}
            charts.show(positions_chart(named, state.analysis().label), "positions")

    def goal_and_threshold(self) -> None:
        with st.container():
            if self.goals:
                text.finding(findings.goals(self.goals))
                charts.show(goals_chart(self.goals), "goals")
                tuning = "Both are tuned for each goal in turn. " if self.setup.tuned else ""
                text.caption(f"{tuning}A hollow point's 95% interval over the folds includes no difference.")
        arguments = (self.problem, self.setup, self.settings.rule, self.orders[YOURS])
        button = None if self.setup.fast else "Compare the plain rule with a tuned threshold"
        if effect := jobs.compute("Scoring both rules", chance.threshold_effect, *arguments, button=button):
            text.finding(findings.threshold_effect(effect))
            charts.show(threshold_chart(effect), "threshold")
        text.caption(
            "The paper's plain rule turns a label on above 0.5. The tuned threshold is chosen for the goal on held-out "
            "training rows. If they all have a label, a row that would get none may be given its best one."
        )

    def errors(self) -> None:
        order, rule = self.orders[YOURS], self.settings.rule
        arguments = (self.problem, self.setup, rule, order, scoring.as_scored(self.problem, rule, order))
        result = jobs.compute("Feeding true labels", propagation.propagation, *arguments, keep=self.problem.digest)
        if result is None:
            return
        left, right = controls.wrapping_columns("errors", (1, 1), (400, 400))
        with left:
            text.finding(propagation_findings.cost(result))
            _tall_chart(propagation_chart(result), "propagation")
        with right:
            self._trace(result.rows)

    def _trace(self, offered: list[int]) -> None:
        dataset, order = self.problem.dataset, self.orders[YOURS]
        positions = {str(dataset.row_names[row]): row for row in offered}
        flipped = tuple(name for name in self.settings.flipped if name in order)
        about = "Rows that lose most to earlier mistakes come first."
        named = dict(zip(positions, titles(dataset, offered), strict=True))
        row = positions[widgets.choose("Trace a row", "chains.traced_row", named, help=about)]
        about = "A flipped link passes on the opposite of what it would say. Clicking a bar flips it too."
        st.multiselect("Flip links", order, help=about, **widgets.bound("chains.flipped", list(flipped)))

        def flip(point: dict[str, Any]) -> None:
            state.update("chains.flipped", lambda now: tuple(sorted({*now} ^ {charts.custom_data(point)[0]})))

        arguments = (self.problem, self.setup, order, row, flipped)
        if trace := jobs.compute("Tracing the row", propagation.trace, *arguments, keep=self.problem.digest):
            _tall_chart(trace_chart(trace), "trace", flip)
            text.plain(f"{propagation_findings.trace(trace)} {propagation_findings.last_step(trace)}")
            with st.expander("The row itself", expanded=bool(text_columns(dataset))):
                rows.card(dataset, row, "traced-row", self.problem.live)

    def search(self) -> None:
        order = self.orders[YOURS]
        fixed = [name for name in self.settings.fixed if name in order]
        st.multiselect("Keep these labels where they are", order, width=520, **widgets.bound("chains.fixed", fixed))
        kept = searching.kept_positions(order, tuple(fixed))
        found = jobs.compute(
            "Searching", searching.search, self.problem, self.setup, kept, button="Find a better order"
        )
        if found:
            text.finding(findings.searched(found.scores, self.scores[YOURS]))
            in_use = found.order == order
            st.button(
                "Use the searched order", on_click=editor.set_order, args=(self.problem, found.order), disabled=in_use
            )
            charts.show(positions_chart({YOURS.title: order, SEARCHED.title: found.order}), "searched")
        guide = "" if self.setup.fast else " Kernel ridge guides it, since this learner is too slow to."
        text.caption(
            "The search moves one label at a time towards the goal, and sees training rows only: its score comes from "
            "searching anew in each fold. The order offered is searched on all the folds' rows, so if you use it, its "
            f"score at the top of the page is optimistic.{guide}"
        )

    def confirm(self) -> None:
        st.subheader("On the held-back rows", anchor=False)
        what = (self.setup, self.settings.rule, self.orders)
        with st.container():
            asked = held_back.confirming(self.problem, "chains", *what)
            if asked and (found := jobs.compute("Confirming", comparison.confirm, self.problem, *what)):
                _comparison(found, f"On {len(self.problem.held_back):,} held-back rows. ", "confirmed")
        st.subheader("With another learner", anchor=False)
        self._other_learner()

    def _other_learner(self) -> None:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            learner = widgets.choose("Second learner", "chains.second_learner", LEARNERS, width=240)
            about = "A random order, LOCC-style, pwRAkEL-style, GCC and NCC."
            st.checkbox("With the paper's baselines", help=about, **widgets.bound("chains.baselines"))
        try:
            methods = comparison.second_opinion_methods(self.problem, self.orders, state.analysis())
            arguments = ([self.problem], list(methods.values()))
            if study := jobs.compute("Refitting", run_study, *arguments, button="Score with this learner"):
                found = comparison.study_comparison(study.complete(), list(methods), self.setup.goal)
                _comparison(found, f"{LEARNERS[learner]}, on the same folds. ", "second-learner")
        except DataError as error:
            jobs.refusal(error, "second learner")


def _tall_chart(chart: Chart, key: str, on_click: OnClick | None = None) -> None:
    """A chart with a line per link, which scrolls if the chain is long."""
    with st.container(height=CHART_HEIGHT if chart.height > CHART_HEIGHT else "content", border=False):
        charts.show(chart, key, on_click)


def _comparison(found: Comparison, lead: str, key: str, table: pd.DataFrame | None = None) -> None:
    text.finding(lead + findings.comparison(found))
    charts.show(differences_chart(found), key)
    column = st.column_config.NumberColumn
    columns = {
        metric.title: column(format=f"%.{findings.decimals(name)}f", help=metric.about)
        for name, metric in FLAT_METRICS.items()
    }
    columns |= {SECONDS.title: column(format="%.2f", help=SECONDS.about), BEATEN: column(format="percent")}
    table = score_table(found) if table is None else table
    charts.table(table, f"{key}-scores", column_config=columns, alt="Each order's scores")
