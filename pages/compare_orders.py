"""Is my order better than theirs, and is either better than chance?"""

import streamlit as st

from mlcore.analysis.chains import chance, comparison, scoring
from mlcore.analysis.chains.comparison import YOURS
from mlcore.figures.chains.scores import chance_chart
from mlcore.ui import charts, jobs, page, state, text, widgets
from mlcore.ui.chains import controls, editor
from mlcore.ui.chains.tabs import Tabs
from mlcore.ui.reorder import reorder

page.begin("compare_orders")
problem = page.flat(least_labels=2)
controls.require_features(problem)
settings = state.analysis().chains
orders = comparison.named_orders(problem, settings)

left, right = st.columns([1, 2.1], gap="medium")
with left:
    editor.start_from(problem)
    editor.buttons(orders[YOURS])
    reorder(orders[YOURS], "reorder", editor.set_order)
    text.caption("Drag a label, use its arrows, or select it and press Shift\N{NBSP}+\N{NBSP}↑\N{NBSP}or\N{NBSP}↓.")

with right:
    learner, cut = st.columns(2)
    with learner:
        controls.learner()
    with cut:
        about = "When a score becomes a label. The paper's plain rule is a score above 0.5."
        widgets.segments("Cut", "chains.scoring.tuned_cut", {True: "Tuned cut", False: "Plain rule"}, help=about)
    shared = (problem, settings.scoring)
    references = jobs.compute("Training the chains", comparison.references, *shared, settings.rule)
    own = references and jobs.compute("Scoring your order", comparison.order_scores, *shared, orders)
    if not references or not own:
        st.stop()
    scores, yours = own | references, own[YOURS]

    finding_place = st.container()
    for column, metric in zip(st.columns(4), ("accuracy", "example_f1", "micro_f1", "macro_f1"), strict=True):
        gap = yours.mean(metric) - references[scoring.BR].mean(metric)
        title = comparison.COLUMNS[metric]
        column.metric(
            title, f"{yours.mean(metric):.3f}", f"{gap:+.3f}", delta_color="off", delta_description="vs no chain"
        )
    with finding_place:
        random = jobs.compute("Scoring random orders", chance.random_accuracies, *shared, patience=0.2)
        if random is not None:
            text.finding(chance.standing(yours.mean(), random).finding)
    chart_place = st.container()
    if ensemble := jobs.compute("Tuning the ensemble", scoring.ensemble_scores, *shared, patience=0.2):
        scores[scoring.ENSEMBLE] = ensemble
    with chart_place:
        charts.show(chance_chart(random, {title: found.mean() for title, found in scores.items()}), "chance")
    stand_in = "" if scoring.fast(settings.scoring) == settings.scoring else " The ensemble uses kernel ridge."
    text.caption(
        f"{controls.folds_caption(problem)} The band holds nine in ten random orders. NCC and GCC are made anew "
        f"in each fold. An order tuned while watching this score looks better than it is: check it under "
        f"Confirm.{stand_in}"
    )

tabs = Tabs(problem, settings, orders, scores, random)
widgets.tabs(
    "compare_orders",
    {
        "Side by side": tabs.side_by_side,
        "Label by label": tabs.labels,
        "Error propagation": tabs.errors,
        "Search": tabs.search,
        "Cut or order?": tabs.cut,
        "Confirm": tabs.confirm,
        "Another learner": tabs.other_learner,
    },
)
