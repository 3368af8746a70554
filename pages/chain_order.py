"""Which order do GCC and NCC choose, and why this label next?"""

import streamlit as st

from mlcore.analysis.chains import chance, orders, scoring
from mlcore.analysis.chains.entries import BR, GCC, NCC
from mlcore.analysis.chains.findings import orders as order_findings
from mlcore.analysis.chains.findings import scores as score_findings
from mlcore.analysis.chains.setup import Setup
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.figures.chains.orders import candidates_chart, chains_table, positions_chart
from mlcore.figures.chains.scores import sweep_chart
from mlcore.ui import charts, jobs, page, state, text, widgets
from mlcore.ui.chains import controls
from mlcore.ui.chains.stepper import stepper
from mlcore.ui.reveal import revealing

page.begin("chain_order")
problem = page.flat(least_labels=2)
dataset, settings, setup = problem.dataset, state.analysis().chains, Setup.of(state.analysis(), problem)
rule = settings.rule.replace(n=min(settings.rule.n, orders.n_values(dataset)[-1]))
count = len(dataset.labels.names)
position = min(settings.step, count)
controls.names_in_full()

measure, learner, goal = st.columns(3)
with measure:
    controls.ordering_measure()
with learner:
    controls.learner(setup)
with goal:
    page.goal()

chains = jobs.compute("Ordering the labels", orders.chains, dataset, rule.measure, keep=dataset.digest)
if chains is None:
    st.stop()
picture, side = st.columns([1.6, 1], gap="medium")

with picture:
    stepper(chains, rule.n, settings.explained, position)
    rare = " Rare labels are off together in nearly every row, so this measure tends to put them first."
    key, table = st.columns([5, 1])
    with key:
        text.caption(
            "◆ stands elsewhere in the other chain. Bold: moved since n − 1. Arrows carry the score that chose the "
            "next label; ↩ marks a back-off. Click a label to see why it is there."
            + (rare if rule.measure == "agreement" else "")
        )
    with table:
        charts.download(chains_table(chains.gcc, chains.at(rule.n)), "chains")

with side:
    scores_place = st.container()
    with revealing((settings.explained, position), "why-this-label"):
        st.subheader("Why this label next?", anchor=False)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            method = widgets.segments("Chain", "chains.explained", {"gcc": "GCC", "ncc": "NCC"})
            st.number_input("Step", 1, count, **widgets.bound("chains.step", position))
        made = chains.gcc if method == "gcc" else chains.at(rule.n)
        text.plain(f"{order_findings.why_next(made, position - 1)} {order_findings.back_off(made, position - 1)}")
        charts.show(candidates_chart(made, position - 1, rule.measure), "candidates")

scores = random = None
with scores_place:
    if not dataset.features.shape[1]:
        text.caption("This dataset has no features, so the orders cannot be scored.")
    elif scores := jobs.compute("Scoring the chains", scoring.references, problem, setup, rule, keep=problem.digest):
        metric = scores[NCC].goal
        about = f"{FLAT_METRICS[metric].about} Each fold makes its own orders. Random is the median of random orders."
        st.subheader(FLAT_METRICS[metric].title, anchor=False, help=about)
        tiles_place = st.container()
        text.plain(score_findings.rule_verdicts(scores))
        if metric == setup.goal:
            random = jobs.compute("Scoring random orders", chance.typical_orders, problem, setup, patience=0.2)
        with tiles_place:
            means = {"NCC": scores[NCC].mean(), "GCC": scores[GCC].mean(), "No chain": scores[BR].mean()}
            controls.score_tiles(means | {"Random": random.median if random else None}, metric)
    else:
        controls.estimate(problem, setup, rule, {}, NCC)


def scores_by_n() -> None:
    if not random:
        text.caption("This appears once the chains are scored.")
    elif sweep := jobs.compute("Scoring each n", scoring.n_sweep, problem, setup, rule.measure, patience=0.1):
        text.finding(score_findings.sweep(sweep, random))
        second = "example_f1" if setup.goal == "exact_match" else "exact_match"
        columns = controls.wrapping_columns("by-n", (1, 1), (400, 400))
        for column, metric in zip(columns, (setup.goal, second), strict=True):
            with column:
                charts.show(sweep_chart(sweep, metric, random), f"{metric}-by-n")
        text.caption(score_findings.cross_validation(problem))


def orders_by_n() -> None:
    assert chains is not None
    text.finding(order_findings.settling(chains, rule.n))
    by_n = {f"n = {n}": ordering.names for n, ordering in chains.ncc.items()}
    charts.show(positions_chart(by_n, state.analysis().label, f"n = {rule.n}"), "order-by-n")


widgets.tabs("chain_order", {"Scores against n": scores_by_n, "Order against n": orders_by_n})
