"""Controls and small displays that the chain pages share."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from mlcore.analysis.chains import scoring
from mlcore.analysis.chains.entries import Entry
from mlcore.analysis.chains.findings.orders import NAMES_IN_FULL
from mlcore.analysis.chains.findings.scores import decimals, first_estimate
from mlcore.analysis.chains.orders import MEASURES
from mlcore.analysis.chains.settings import Names, Rule
from mlcore.analysis.chains.setup import LEARNERS, Setup
from mlcore.analysis.problem import Problem
from mlcore.figures.basic import bars
from mlcore.ui import charts, jobs, page, text, widgets
from mlcore.ui.lessons.catalogue import lesson_link

ESTIMATE_ROWS = 600
MEASURE_HELP = """**Both on** (joint) is the share of rows with both labels.
**Both on or both off** (agreement) also counts rows with neither, so on sparse labels it favours the rarest.
**Jaccard** is both ÷ either. **Correlation** (phi) allows for how common each label is."""


def learner(setup: Setup) -> None:
    about = "The model at each link. Logistic and the SVM must refit for a new order; the others score it at once."
    widgets.choose("Learner", "chains.scoring.learner", LEARNERS, setup.learner, help=about)


def ordering_measure() -> None:
    options = {key: title for key, title in MEASURES.items() if key != "conditional"}
    widgets.choose("Co-occurrence measure", "chains.rule.measure", options, help=MEASURE_HELP)


def names_in_full() -> None:
    """What a chain, GCC and NCC are, with the way to their lesson."""
    words, link = st.columns([3.4, 1], vertical_alignment="center")
    with words:
        text.caption(NAMES_IN_FULL)
    with link:
        lesson_link("orders", "Lesson on orders")


def wrapping_columns(key: str, weights: Sequence[float], least_widths: Sequence[int]) -> Sequence[Any]:
    """Columns that go below one another where they would be narrower than these many pixels."""
    row = f'.st-key-{key} > div > [data-testid="stHorizontalBlock"]'
    rules = (f"{row} > :nth-child({k}) {{min-width: min({width}px, 100%)}}" for k, width in enumerate(least_widths, 1))
    st.html(f"<style>@media (min-width: 641px) {{{' '.join(rules)}}}</style>")
    return st.container(key=key).columns(weights, gap="medium")


def score_tiles(scores: Mapping[str, float | None], metric: str) -> None:
    """Titled scores in a row that wraps, so that none is ever cut short. None is a score still to come."""
    with st.container(horizontal=True, gap="small"):
        for title, score in scores.items():
            st.metric(title, "…" if score is None else f"{score:.{decimals(metric)}f}", width="content")


def estimate(problem: Problem, setup: Setup, rule: Rule, orders: dict[Entry, Names], of: Entry) -> None:
    """Scores on a sample of the rows, to show while those on all of them are on their way."""
    if len(problem.live) < 2 * ESTIMATE_ROWS or not setup.fast:
        return
    sample = problem.sampled(ESTIMATE_ROWS)
    if scores := jobs.aside(scoring.order_scores, sample, setup, rule, orders):
        text.finding(finding := first_estimate(scores, of, sample, problem))
        means = pd.Series({entry.title: found.mean() for entry, found in scores.items()}).rename_axis("Order")
        number = f".{decimals(setup.goal)}f"
        charts.show(bars(means, setup.metric.title, finding, number=number), "estimated-scores")


def require_features(problem: Problem) -> None:
    if not problem.dataset.features.shape[1]:
        page.does_not_fit("This dataset has no features, so no order can be scored on it.", ["debian", "planted_chain"])
