"""Is my order better than theirs, and is either better than chance?"""

import streamlit as st

from mlcore.analysis.chains import chance, comparison, editing, scoring
from mlcore.analysis.chains.entries import BR, ENSEMBLE, YOURS, Entry
from mlcore.analysis.chains.findings import scores as findings
from mlcore.analysis.chains.setup import LEARNERS, Setup
from mlcore.chains.scorer import Scores
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.figures.chains.scores import chance_chart
from mlcore.ui import charts, jobs, page, state, text, widgets
from mlcore.ui.chains import controls, editor
from mlcore.ui.chains.reorder import reorder
from mlcore.ui.chains.tabs import CompareTabs

page.begin("compare_orders")
problem = page.flat(least_labels=2)
controls.require_features(problem)
settings, setup = state.analysis().chains, Setup.of(state.analysis(), problem)
orders = editing.named_orders(problem, settings)
controls.names_in_full()


def tiles(yours: Scores, alone: Scores) -> None:
    """The goal, exact match, on which chains tend to gain, and two other scores."""
    metrics = list(dict.fromkeys((yours.goal, "exact_match", "accuracy", "micro_f1", "macro_f1")))[:4]
    with st.container(horizontal=True, gap="small"):
        for metric in metrics:
            score, digits = yours.mean(metric), findings.decimals(metric)
            gap = f"{round(score - alone.mean(metric), digits) + 0:+.{digits}f}"
            look = {"delta_color": "off", "delta_arrow": "off", "delta_description": "vs no chain", "width": "content"}
            st.metric(FLAT_METRICS[metric].title, f"{score:.{digits}f}", gap, **look)  # type: ignore[arg-type]


def results(scores: dict[Entry, Scores]) -> CompareTabs:
    """Draw the scores at once, and the rest as it comes."""
    yours, finding_place = scores[YOURS], st.empty()
    tiles(yours, scores[BR])
    goals_place, chart_place = st.empty(), st.container()
    random = goals = None
    # The scores may be the last ones, kept while those for another goal are worked out.
    if yours.goal == setup.goal:
        random = jobs.compute("Scoring random orders", chance.random_orders, problem, setup, patience=0.2)
        arguments = (problem, setup, settings.rule, orders[YOURS])
        goals = jobs.compute("Trying each goal", comparison.by_goal, *arguments, patience=0.2)
        if ensemble := jobs.compute("Tuning the ensemble", scoring.ensemble_scores, problem, setup, patience=0.1):
            scores = scores | {ENSEMBLE: ensemble}
    with finding_place:
        text.finding(
            findings.against_chance(yours.folds[yours.goal], random) if random else "Comparing it with random orders…"
        )
    with goals_place:
        text.plain(findings.goals(goals) if goals else "Comparing it with no chain under each goal…")
    with chart_place:
        means = {entry: found.mean() for entry, found in scores.items()}
        charts.show(chance_chart(random.scores if random else None, means, yours.goal), "chance")
    made = findings.made_by_rule(scoring.as_scored(problem, settings.rule, orders[YOURS]))
    watched = "An order tuned while watching this score looks better than it is: check it under Confirm."
    stand_in = "" if setup.fast else f" The ensemble's learner is {LEARNERS[str(setup.quick(problem).learner)]}."
    text.caption(
        f"{findings.cross_validation(problem)} The band holds 95% of random orders. {made or watched}{stand_in}"
    )
    return CompareTabs(problem, setup, settings, orders, scores, random, goals)


left, right = st.columns([1, 1.6], gap="medium")
with left:
    editor.buttons(problem)
with right:
    learner, goal, threshold = st.columns([1, 1.2, 1])
    with learner:
        controls.learner(setup)
    with goal:
        page.goal()
    with threshold:
        about = "When a score becomes a label. The paper's plain rule is a score above 0.5."
        widgets.choose("Threshold", "chains.scoring.tuned_cut", {True: "Tuned", False: "Plain rule"}, help=about)
    arguments = (problem, setup, settings.rule, orders)
    scores = jobs.compute("Training the chains", scoring.order_scores, *arguments, keep=problem.digest)
    tabs = results(scores) if scores else None
    if not scores:
        controls.estimate(problem, setup, settings.rule, orders, YOURS)
with left:
    reorder(problem, setup, orders[YOURS], trained=tabs is not None)

if tabs:
    sections = {
        "Side by side": tabs.side_by_side,
        "Goal and threshold": tabs.goal_and_threshold,
        "Error propagation": tabs.errors,
        "Search": tabs.search,
        "Confirm": tabs.confirm,
    }
    folded = {"Cut or order?": "Goal and threshold", "Another learner": "Confirm"}  # as earlier links name them
    widgets.tabs("compare_orders", sections, within=folded)
