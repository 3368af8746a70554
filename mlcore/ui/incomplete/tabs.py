"""The tabs that explain a recovery and compare the methods."""

import streamlit as st

from mlcore.analysis.incomplete.comparison import compare, sweep, swept
from mlcore.analysis.incomplete.methods import TITLES
from mlcore.analysis.incomplete.recovery import Recovery, Window, reasons
from mlcore.analysis.incomplete.relations import convergence, relations
from mlcore.analysis.incomplete.settings import Cell
from mlcore.analysis.problem import Problem
from mlcore.figures.incomplete import results
from mlcore.ui import charts, jobs, state, text, widgets
from mlcore.ui.incomplete import controls

BASELINE_HELP = (
    "**BR**: ridge per label on the rows where it is known. **Blank means no**: the same with blanks taken as off. "
    "**FastTag**, **CPLST** and **MLRGL** are the paper's rivals, and also read a blank as off."
)


def why(found: Recovery, window: Window, cell: Cell) -> None:
    side, main = st.columns([1, 3], gap="medium")
    with side:
        st.selectbox("Row", list(window.truth.index), **widgets.bound("incomplete.row", cell[0]))
        st.selectbox("Label", list(found.label_names), **widgets.bound("label", cell[1]))
        action = "Unhide this cell" if controls.by_hand(cell) else "Hide this cell"
        st.button(action, disabled=not controls.can_toggle(window, cell), on_click=controls.toggle, args=(cell,))
    with main:
        parts = reasons(found, cell)
        text.finding(parts.finding)
        charts.show(results.reasons_chart(parts), "why-this-cell")


def comparison(problem: Problem) -> None:
    settings = state.analysis().incomplete
    options = [kind for kind in TITLES if kind != "ildlr"]
    chosen = widgets.bound("incomplete.baselines", [kind for kind in options if kind in settings.baselines])
    st.pills("Baselines", options, selection_mode="multi", format_func=TITLES.__getitem__, help=BASELINE_HELP, **chosen)
    found = jobs.compute("Comparing methods", compare, problem, settings.mask, settings.priors, settings.baselines)
    if found is None:
        return
    questions = (
        ("Are the hidden cells recovered?", found.hidden_cells, ("hidden_ap", "hidden_f1")),
        ("Are new rows labelled well?", found.new_rows, ("micro_f1", "macro_f1")),
    )
    for column, (question, finding, metrics) in zip(st.columns(2, gap="large"), questions, strict=True):
        with column:
            st.subheader(question, anchor=False)
            text.plain(finding)
            for metric in metrics:
                if found.means[metric].notna().any():
                    charts.show(results.comparison_chart(found, metric), f"methods-{metric}")
    text.caption(
        f"Means of {problem.folds} folds. The mask touches training rows only, and every method tunes its settings and "
        f"its cut on the masked labels. Average precision ranks all cells by score, so it needs no cut."
    )

    st.subheader("As more is hidden", anchor=False)
    arguments = problem, swept(settings.mask), settings.priors, settings.baselines
    if curves := jobs.compute("Hiding more and more", sweep, *arguments, button="Draw the curves"):
        text.finding(curves.finding)
        charts.show(results.sweep_chart(curves), "as-more-is-hidden")


def learned(found: Recovery) -> None:
    analysis = state.analysis()
    links = relations(found, analysis.incomplete.min_strength, analysis.label)
    text.finding(links.finding)
    st.slider("Weakest link shown", 0.0, 1.0, step=0.01, width=420, **widgets.bound("incomplete.min_strength"))
    titles = {"direct-relations": "Direct relations, from Θ", "plain-correlation": "Plain co-occurrence"}
    for column, key, chart in zip(st.columns(2), titles, results.relation_charts(links, analysis.label), strict=True):
        with column:
            st.subheader(titles[key], anchor=False)
            charts.show(chart, key, lambda point: state.change("label", charts.custom_data(point)[0]))
    text.caption("Solid blue links go together and dotted orange ones exclude each other. Both use the masked labels.")

    history, finding = convergence(found)
    curve, priors = st.columns(2, gap="large")
    with curve:
        text.plain(finding)
        charts.show(results.convergence_chart(history, finding), "convergence")
    with priors:
        text.plain("The priors in use:")
        values = found.model.settings_ | {"kinship": found.model.kinship}
        table = {"Prior": list(controls.PRIORS.values()), "Value": [f"{values[name]:.3g}" for name in controls.PRIORS]}
        st.dataframe(table, hide_index=True, alt="The priors in use")
