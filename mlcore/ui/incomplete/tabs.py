"""The tabs that explain a recovery and compare the methods."""

import streamlit as st

from mlcore.analysis.incomplete import findings
from mlcore.analysis.incomplete.cells import Window, cell_score
from mlcore.analysis.incomplete.comparison import compare, confirm, new_row_metrics, sweep, swept
from mlcore.analysis.incomplete.methods import TITLES
from mlcore.analysis.incomplete.recovery import Recovery
from mlcore.analysis.incomplete.relations import relations
from mlcore.analysis.incomplete.settings import Cell
from mlcore.analysis.problem import Problem
from mlcore.figures.incomplete import results
from mlcore.ui import charts, held_back, jobs, page, rows, state, text, widgets
from mlcore.ui.incomplete import controls

BASELINE_HELP = (
    "**BR** (binary relevance): ridge per label on the rows where it is known. **Blank means no**: the same "
    "with blanks taken as off. "
    "**FastTag**, **CPLST** and **MLRGL** are the paper's rivals, and also read a blank as off."
)


def why(found: Recovery, window: Window, cell: Cell) -> None:
    side, main = st.columns([2, 3], gap="medium")
    with main:
        parts = cell_score(found, cell)
        text.finding(findings.cell(parts))
        charts.show(results.parts_chart(parts), "why-this-cell")
    with side:
        chosen = widgets.bound("incomplete.row", cell[0])
        st.selectbox("Row", list(window.titles), format_func=window.titles.__getitem__, **chosen)
        st.selectbox("Label", list(found.label_names), **widgets.bound("label", cell[1]))
        action = "Unhide this cell" if controls.by_hand(cell) else "Hide this cell"
        st.button(action, disabled=not controls.can_toggle(window, cell), on_click=controls.toggle, args=(cell,))
        dataset = found.problem.dataset
        with st.container(border=True):
            st.html(rows.html(dataset, dataset.row_names.get_loc(cell[0]), name=True, labels=True))


def comparison(problem: Problem) -> None:
    settings = state.analysis().incomplete
    options = [kind for kind in TITLES if kind != "ildlr"]
    chosen = widgets.bound("incomplete.baselines", [kind for kind in options if kind in settings.baselines])
    with st.container(horizontal=True):
        goal = page.goal(width=200)
        st.pills(
            "Baselines", options, selection_mode="multi", format_func=TITLES.__getitem__, help=BASELINE_HELP, **chosen
        )
    setup = settings.mask, settings.priors, settings.baselines, goal
    found = jobs.compute("Comparing methods", compare, problem, *setup, keep=problem.digest)
    if found is None:
        return
    questions = (
        ("Are the hidden cells recovered?", found.hidden_cells, ("hidden_ap", "hidden_f1")),
        ("Are new rows labelled well?", found.new_rows, new_row_metrics(goal)),
    )
    for column, (question, contest, metrics) in zip(st.columns(2, gap="large"), questions, strict=True):
        with column:
            st.subheader(question, anchor=False)
            text.plain(findings.contest(contest))
            for metric in metrics:
                if found.means[metric].notna().any():
                    charts.show(results.comparison_chart(found, metric), f"methods-{metric}")
    text.caption(
        f"Means of {problem.folds} folds, each scored on rows that were not trained on: with their hidden cells to "
        "fill, and as new rows with no label known. Every method tunes its settings and its thresholds on the masked "
        "labels. Average precision ranks all cells by score, so it needs no threshold."
    )

    st.subheader("On the held-back rows", anchor=False)
    with st.container():
        if held_back.confirming(problem, "incomplete", *setup):
            for contest in jobs.compute("Confirming", confirm, problem, *setup) or ():
                text.finding(findings.contest(contest))

    st.subheader("As more is hidden", anchor=False)
    arguments = problem, swept(settings.mask), *setup[1:]
    if curves := jobs.compute("Hiding more and more", sweep, *arguments, button="Draw the curves"):
        text.finding(findings.curves(curves))
        charts.show(results.sweep_chart(curves), "as-more-is-hidden")


def learned(found: Recovery) -> None:
    analysis = state.analysis()
    links = relations(found, analysis.incomplete.min_strength, analysis.label)
    text.finding(findings.links(links))
    st.slider("Weakest link shown", 0.0, 1.0, step=0.01, width=420, **widgets.bound("incomplete.min_strength"))
    titles = {"direct-relations": "Direct relations, from Θ", "plain-correlation": "Plain co-occurrence"}
    for column, key, chart in zip(st.columns(2), titles, results.relation_charts(links, analysis.label), strict=True):
        with column:
            st.subheader(titles[key], anchor=False)
            charts.show(chart, key, lambda point: state.change("label", charts.custom_data(point)[0]))
    text.caption("Solid blue links go together and dotted orange ones exclude each other. Both use the masked labels.")

    curve, priors = st.columns(2, gap="large")
    with curve:
        text.plain(findings.convergence(found))
        charts.show(results.convergence_chart(found), "convergence")
    with priors:
        text.plain("The priors in use:")
        values = found.model.settings_ | {"kinship": found.model.kinship}
        table = {"Prior": list(controls.PRIORS.values()), "Value": [f"{values[name]:.3g}" for name in controls.PRIORS]}
        st.dataframe(table, hide_index=True, alt="The priors in use")
