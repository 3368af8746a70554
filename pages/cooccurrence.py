"""Which labels go together?"""

from typing import Any

import streamlit as st

from mlcore.analysis.chains import pairs
from mlcore.analysis.chains.orders import MEASURES
from mlcore.figures.chains.pairs import matrix_chart, sets_chart
from mlcore.figures.network import network
from mlcore.ui import charts, jobs, page, state, text, widgets
from mlcore.ui.chains.controls import MEASURE_HELP

VIEW = "chains.cooccurrence"
NAMES_THAT_FIT = 40

page.begin("cooccurrence")
dataset = page.flat(least_labels=2).dataset
rule, view, count = state.analysis().chains.rule, state.analysis().chains.cooccurrence, len(dataset.labels.names)

columns = st.columns(4 if count > NAMES_THAT_FIT else 3)
chains = {"gcc": "GCC order", "ncc": f"NCC order (n = {rule.n})"}
with columns[0]:
    widgets.choose("Measure", f"{VIEW}.measure", MEASURES, help=MEASURE_HELP)
with columns[1]:
    widgets.choose("Sort by", f"{VIEW}.sort", {"cluster": "Cluster", "frequency": "Frequency"} | chains)
with columns[2]:
    widgets.choose(
        "Chain drawn on it", f"{VIEW}.path", {"none": "None"} | chains, help="As set on the Chain order page."
    )
shown = min(view.shown, count) if count > NAMES_THAT_FIT else count
if count > NAMES_THAT_FIT:
    about = f"Up to {NAMES_THAT_FIT}, every name can be read and every cell clicked."
    columns[3].slider("Commonest labels drawn", 2, count, help=about, **widgets.bound(f"{VIEW}.shown", shown))

matrix = jobs.compute("Counting pairs", pairs.matrix, dataset, view.measure, view.sort, view.path, rule)
if matrix is None:
    st.stop()
text.finding(matrix.finding)
picture, side = st.columns([2.3, 1], gap="medium")

with side:
    label = widgets.choose("First label", "label", dataset.labels.names, matrix.strongest[0])
    others = [name for name in dataset.labels.names if name != label]
    partner = widgets.choose("Second label", f"{VIEW}.partner", others, pairs.best_partner(matrix, label))
    pair = pairs.pair(dataset, label, partner)
    text.plain(pair.finding)
    st.dataframe(pair.counts, alt="Rows with each of the two labels on and off")
    if len(pair.examples):
        text.caption("Rows with both:")
        charts.table(pair.examples, "rows-with-both", hide_index=True, height=220)

with picture:
    chart = matrix_chart(matrix, [*pairs.commonest(dataset, shown), label, partner], (label, partner))

    def choose_cell(point: dict[str, Any]) -> None:
        row, column = map(int, charts.custom_data(point)[:2])
        state.change("label", chart.table.index[row])
        state.change(f"{VIEW}.partner", chart.table.columns[column])

    charts.show(chart, "cooccurrence", choose_cell)
    if shown < count:
        text.caption(f"The {shown} commonest of {count} labels, and the chosen pair. The slider brings in the rest.")


def label_network() -> None:
    result = pairs.network(dataset, view.measure, view.cut_off)
    text.finding(result.finding)
    if result.weakest < result.strongest:
        step = (result.strongest - result.weakest) / 200
        cut_off = widgets.bound(f"{VIEW}.cut_off", result.cut_off)
        st.slider(
            "Weakest link shown", result.weakest, result.strongest, step=step, format="%.3f", width=420, **cut_off
        )
    if len(result.graph):
        drawn = network(result.graph, MEASURES[view.measure], f"Label network. {result.finding}", selected=label)
        charts.show(drawn, "label-network", lambda point: state.change("label", charts.custom_data(point)[0]))


def label_sets() -> None:
    sets = pairs.common_sets(dataset)
    if sets is None:
        text.alert("Every row has an unknown cell, so no row's whole set of labels is known.")
        return
    text.finding(sets.finding)
    charts.show(sets_chart(sets), "label-sets")
    if dataset.labels.unknown.nnz:
        text.caption("Rows with an unknown cell are left out.")


widgets.tabs("cooccurrence", {"Commonest sets": label_sets, "Network": label_network})
