"""Which order do GCC and NCC choose, and why this label next?"""

import time
from typing import Any

import streamlit as st

from mlcore.analysis.chains import orders, scoring
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.figures.chains.orders import candidates_chart, positions_chart, two_chains
from mlcore.figures.chains.scores import sweep_chart
from mlcore.ui import charts, jobs, page, state, text, widgets
from mlcore.ui.chains import controls

SECONDS_PER_N = 1.1
POSITIONS_IN_VIEW = 24

page.begin("chain_order")
problem = page.flat(least_labels=2)
dataset, settings = problem.dataset, state.analysis().chains
n_values, count = orders.n_values(dataset), len(dataset.labels.names)
rule = settings.rule.replace(n=min(settings.rule.n, n_values[-1]))
playing = st.session_state.get("playing", False)


def toggle_play() -> None:
    st.session_state["playing"] = not playing
    if not playing:
        state.change("chains.rule.n", n_values[0])


slider, buttons, measure, learner = st.columns([1.2, 0.95, 1.1, 1], vertical_alignment="bottom")
about = (
    "NCC picks each label from the rows in which the last n − 1 labels are all on. GCC looks at the last label alone."
)
slider.slider("NCC's n", n_values[0], n_values[-1], help=about, **widgets.bound("chains.rule.n", rule.n))
with buttons.container(horizontal=True, gap="xsmall"):
    for title, n in (("n − 1", rule.n - 1), ("n + 1", rule.n + 1)):
        st.button(title, on_click=state.change, args=("chains.rule.n", n), disabled=n not in n_values)
    st.button("Stop" if playing else "Play", key="play", on_click=toggle_play)
with measure:
    controls.ordering_measure()
with learner:
    controls.learner()

chains = jobs.compute("Ordering the labels", orders.chains, dataset, rule.measure)
if chains is None:
    st.stop()
text.finding(chains.finding(rule.n))
if rule.measure == "agreement":
    text.caption("Rare labels are off together in nearly every row, so this measure tends to put them first.")
picture, side = st.columns([1.7, 1], gap="medium")


def explain_step(point: dict[str, Any]) -> None:
    method, position = charts.custom_data(point)
    state.change("chains.explained", method)
    state.change("chains.step", position)


with picture:
    # Each part repeats the last label of the one before, so that every arrow is in some part.
    starts = range(0, count - 1, POSITIONS_IN_VIEW - 1)
    start = max((start for start in starts if start < settings.step - 1), default=0)
    if len(starts) > 1:
        parts = {at: f"Positions {at + 1} to {min(at + POSITIONS_IN_VIEW, count)} of {count}" for at in starts}
        part = widgets.mirror("part", start, lambda: state.change("chains.step", st.session_state["part"] + 2))
        st.selectbox("Part of the chains", parts, format_func=parts.__getitem__, label_visibility="collapsed", **part)
    shown = slice(start, start + POSITIONS_IN_VIEW)
    charts.show(two_chains(chains.gcc, chains.at(rule.n), rule.n, chains.moved(rule.n), shown), "chains", explain_step)
    text.caption(
        "◆ stands elsewhere in the other chain. Bold: moved since n − 1. Arrows carry the score that chose the next "
        "label; ↩ marks a back-off. Click a label to see why it is there."
    )

with side:
    scores_place = st.container()
    st.subheader("Why this label next?", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = widgets.segments("Chain", "chains.explained", {"gcc": "GCC", "ncc": "NCC"})
        position = st.number_input("Step", 1, count, **widgets.bound("chains.step", min(settings.step, count)))
    step = orders.explain(chains.gcc if method == "gcc" else chains.at(rule.n), position - 1, rule.measure)
    text.plain(step.finding)
    if step.back_off:
        text.caption(step.back_off)
    charts.show(candidates_chart(step), "candidates")

with scores_place:
    st.subheader("Accuracy", anchor=False, help=f"{FLAT_METRICS['accuracy'].about} Each fold makes its own orders.")
    scores = None
    if not dataset.features.shape[1]:
        text.caption("This dataset has no features, so the orders cannot be scored.")
    elif scores := jobs.compute("Scoring the chains", scoring.rule_scores, problem, settings.scoring, rule):
        for column, (title, found) in zip(st.columns(4, gap="xsmall"), scores.items(), strict=True):
            column.metric(title.split(" (")[0].removesuffix(" order"), f"{found.mean():.3f}")
        text.plain(" ".join(scoring.rule_verdicts(scores)))
        text.caption(controls.folds_caption(problem))


def scores_by_n() -> None:
    if not scores:
        text.caption("This appears once the chains are scored.")
    elif sweep := jobs.compute(
        "Scoring each n", scoring.n_sweep, problem, settings.scoring, rule.measure, patience=0.1
    ):
        text.finding(sweep.finding)
        for column, metric in zip(st.columns(2), sweep.tables, strict=True):
            with column:
                charts.show(sweep_chart(sweep, metric), f"{metric}-by-n")


def orders_by_n() -> None:
    assert chains is not None
    text.finding(chains.settling(rule.n))
    by_n = {f"n = {n}": ordering.names for n, ordering in chains.ncc.items()}
    charts.show(positions_chart(by_n, state.analysis().label, f"n = {rule.n}"), "order-by-n")


with picture:
    text.plain(chains.settling(rule.n))
widgets.tabs("chain_order", {"Scores against n": scores_by_n, "Order against n": orders_by_n})

if playing:
    time.sleep(SECONDS_PER_N)
    st.session_state["playing"] = rule.n < chains.settled
    state.change("chains.rule.n", rule.n + (rule.n < chains.settled))
    st.rerun()
