"""The tabs of the Compare orders page."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from mlcore.analysis.chains import chance, comparison, editing, propagation, searching
from mlcore.analysis.chains.comparison import YOURS, Verdict
from mlcore.analysis.chains.methods import LEARNERS
from mlcore.analysis.chains.scoring import BR, Names, difference, fast
from mlcore.analysis.chains.settings import ChainSettings
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import run_study
from mlcore.chains.scorer import Scores
from mlcore.data.errors import TooLarge
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.figures.basic import bars
from mlcore.figures.chains.orders import positions_chart
from mlcore.figures.chains.propagation import propagation_chart, trace_chart
from mlcore.figures.chains.scores import cut_chart, differences_chart
from mlcore.ui import charts, jobs, state, text, widgets
from mlcore.ui.chains import editor


@dataclass(frozen=True)
class Tabs:
    """What the page has already worked out; each public method draws one tab."""

    problem: Problem
    settings: ChainSettings
    orders: dict[str, Names]
    scores: dict[str, Scores]
    random: Any

    def side_by_side(self) -> None:
        with st.container(horizontal=True):
            titles = {key: metric.title for key, metric in FLAT_METRICS.items()}
            metric = widgets.choose("Score", "chains.metric", titles, width=220)
            rival = widgets.choose("Against", "chains.rival", [t for t in self.scores if t != YOURS], BR, width=260)
        verdict = comparison.compare(self.scores, rival, metric)
        text.finding(verdict.finding)
        table = verdict.table
        if self.random is not None:
            beaten = [chance.standing(value, self.random).beaten for value in table["Accuracy"]]
            table = table.assign(**{"Random beaten": beaten})
        charts.show(differences_chart(verdict, metric), "differences")
        _score_table(table, "orders")

    def labels(self) -> None:
        rival = widgets.choose("Against", "chains.rival", [t for t in self.scores if t != YOURS], BR, width=260)
        gains, finding = comparison.label_gains(self.scores, YOURS, rival, self.problem.dataset.labels.names)
        left, right = st.columns(2, gap="medium")
        with left:
            text.finding(f"Against {comparison.in_words(rival)}, {finding}")
            charts.show(bars(gains, "F1 gained by your order", finding, number="+.3f"), "label-gains")
        with right:
            text.finding("Where each label stands in each order.")
            rules = {
                key.upper(): editing.starting_order(self.problem, key, self.settings.rule) for key in ("ncc", "gcc")
            }
            charts.show(positions_chart(self.orders | rules, state.analysis().label), "positions")

    def errors(self) -> None:
        shared = (self.problem, self.settings.scoring, self.orders[YOURS])
        result = jobs.compute("Feeding true labels", propagation.propagation, *shared)
        if result is None:
            return
        left, right = st.columns(2, gap="medium")
        with left:
            text.finding(result.finding)
            charts.show(propagation_chart(result), "propagation")
        with right:
            flipped = tuple(name for name in self.settings.flipped if name in self.orders[YOURS])
            first, second = st.columns(2)
            with first:
                about = "Rows that lose most to earlier mistakes come first."
                row = widgets.choose("Trace a row", "chains.traced_row", list(result.rows), help=about)
            about = "Later links are then fed the opposite answer. Clicking a bar flips it too."
            second.multiselect(
                "Flip links", self.orders[YOURS], help=about, **widgets.bound("chains.flipped", list(flipped))
            )

            def flip(point: dict[str, Any]) -> None:
                state.change("chains.flipped", tuple(sorted({*flipped} ^ {charts.custom_data(point)[0]})))

            if trace := jobs.compute("Tracing the row", propagation.trace, *shared, result.rows[row], flipped):
                text.plain(trace.finding)
                charts.show(trace_chart(trace), "trace", flip)

    def search(self) -> None:
        order, scoring = self.orders[YOURS], self.settings.scoring
        fixed = [name for name in self.settings.fixed if name in order]
        st.multiselect("Keep these labels where they are", order, width=520, **widgets.bound("chains.fixed", fixed))
        kept = searching.pinned_down(order, tuple(fixed))
        found = jobs.compute("Searching", searching.search, self.problem, scoring, kept, button="Find a better order")
        guide = "" if fast(scoring) == scoring else " Kernel ridge guides it, since this learner is too slow to."
        if found:
            searched = f"A searched order scores {found.scores.mean():.3f}."
            text.finding(
                f"{searched} {difference(found.scores, self.scores[YOURS]).sentence('searching', 'your order')}"
            )
            st.button(
                "Use the searched order", on_click=editor.set_order, args=(found.order,), disabled=found.order == order
            )
            charts.show(positions_chart({YOURS: order, "Searched": found.order}), "searched")
        text.caption(
            "The search moves one label at a time and sees training rows only: its score comes from searching anew in "
            f"each fold. The order offered is searched on all the folds' rows, so its score above is optimistic.{guide}"
        )

    def cut(self) -> None:
        arguments = (self.problem, self.settings.scoring, self.orders[YOURS])
        if effect := jobs.compute("Scoring both rules", chance.cut_effect, *arguments):
            text.finding(effect.finding)
            charts.show(cut_chart(effect), "cut")
        text.caption(
            "The paper's plain rule turns a label on above 0.5. The tuned cut is chosen on held-out training rows and, "
            "if they all have a label, gives every row its best one."
        )

    def confirm(self) -> None:
        settings, rows = self.settings, len(self.problem.held_back)
        if not rows:
            text.alert("No rows are held back: the dataset is too small, or the share on the Data page is 0.")
            return
        asked = comparison.confirmation_key(self.orders, state.analysis())

        def look() -> None:
            state.change("chains.confirmed", asked)
            state.change("chains.confirmations", settings.confirmations + 1)

        if settings.confirmed != asked:
            text.plain(f"{rows:,} rows were set aside when the data was loaded. No score above has used them.")
            st.button("Confirm on the held-back rows", on_click=look, type="primary")
        elif verdict := jobs.compute(
            "Confirming", comparison.confirm, self.problem, settings.scoring, settings.rule, self.orders
        ):
            _verdict(verdict, f"On {rows:,} held-back rows", "confirmed")
        looks = f"Looks at the held-back rows so far: {settings.confirmations}."
        if settings.confirmations > 1:
            text.alert(f"{looks} Choosing among several looks makes these scores optimistic too.", "warning")
        else:
            text.caption(f"{looks} The first look is the honest one.")

    def other_learner(self) -> None:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            learner = widgets.choose("Second learner", "chains.second_learner", LEARNERS, width=240)
            about = "A random order, LOCC-style, pwRAkEL-style, GCC and NCC."
            st.checkbox("With the paper's baselines", help=about, **widgets.bound("chains.baselines"))
        try:
            methods = comparison.second_opinion_methods(self.problem, self.orders, self.settings)
        except TooLarge as error:
            jobs.refusal(error, "second learner")
            return
        study = jobs.compute("Refitting", run_study, [self.problem], methods, button="Score with this learner")
        if study:
            _verdict(comparison.study_verdict(study), f"{LEARNERS[learner]}, on the same folds", "second-learner")


def _verdict(verdict: Verdict, lead: str, key: str) -> None:
    text.finding(f"{lead}. {verdict.finding}")
    charts.show(differences_chart(verdict), f"{key}-differences")
    _score_table(verdict.table, key)


def _score_table(table: Any, key: str) -> None:
    about = {metric.title: metric.about for metric in FLAT_METRICS.values()}
    formats = {"Time (s)": "%.2f", "Random beaten": "percent"}
    columns = {
        name: st.column_config.NumberColumn(format=formats.get(name, "%.3f"), help=about.get(name)) for name in table
    }
    charts.table(table, key, column_config=columns, alt="Each order's scores")
