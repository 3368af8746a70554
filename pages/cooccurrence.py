"""Which labels go together?"""

from typing import Any

import pandas as pd
import streamlit as st

from mlcore.analysis.chains import pairs
from mlcore.analysis.chains.findings import pairs as findings
from mlcore.analysis.chains.orders import MEASURES
from mlcore.figures.chains.pairs import matrix_chart, sets_chart
from mlcore.figures.network import network
from mlcore.ui import charts, jobs, page, rows, state, text, widgets
from mlcore.ui.chains import controls
from mlcore.ui.reveal import revealing

VIEW = "chains.cooccurrence"
NAMES_THAT_FIT = 40

page.begin("cooccurrence")
dataset = page.flat(least_labels=2).dataset
rule, view, count = state.analysis().chains.rule, state.analysis().chains.cooccurrence, len(dataset.labels.names)

columns = st.columns(4 if count > NAMES_THAT_FIT else 3)
chains = {"gcc": "Greedy chain (GCC)", "ncc": f"N-gram chain (NCC, n = {rule.n})"}
with columns[0]:
    widgets.choose("Measure", f"{VIEW}.measure", MEASURES, help=controls.MEASURE_HELP)
with columns[1]:
    widgets.choose("Sort by", f"{VIEW}.sort", {"cluster": "Cluster", "frequency": "Frequency"} | chains)
with columns[2]:
    widgets.choose(
        "Chain drawn on it", f"{VIEW}.path", {"none": "None"} | chains, help="As set on the Chain order page."
    )
shown = min(view.shown, count) if count > NAMES_THAT_FIT else count
if count > NAMES_THAT_FIT:
    about = f"Up to {NAMES_THAT_FIT}, every name can be read."
    columns[3].slider("Commonest labels drawn", 2, count, help=about, **widgets.bound(f"{VIEW}.shown", shown))

matrix = jobs.compute(
    "Counting pairs", pairs.matrix, dataset, view.measure, view.sort, view.path, rule, keep=dataset.digest
)
if matrix is None:
    st.stop()
text.finding(findings.strongest_pair(matrix))
picture, side = controls.wrapping_columns("matrix", (2.4, 1), (620 if shown > 24 else 400, 250))

with side, revealing((state.analysis().label, view.partner), "pair"):
    label = widgets.choose("First label", "label", dataset.labels.names, matrix.strongest[0])
    others = [name for name in dataset.labels.names if name != label]
    partner = widgets.choose("Second label", f"{VIEW}.partner", others, pairs.best_partner(matrix, label))
    pair = pairs.pair(dataset, label, partner)
    text.plain(findings.one_pair(pair))
    counts = pd.DataFrame(pair.counts, ["First on", "First off"], ["Second on", "Second off"])
    st.table(counts.style.format("{:,}"))

with picture:
    chart = matrix_chart(matrix, [*pairs.commonest(dataset, shown), label, partner], (label, partner))

    def choose_cell(point: dict[str, Any]) -> None:
        row, column = map(int, charts.custom_data(point)[:2])
        first, second = chart.table.index[row], chart.table.columns[column]
        if first != second:
            state.update("", lambda analysis: analysis.replace(label=first).changed(f"{VIEW}.partner", second))

    charts.show(chart, "cooccurrence", choose_cell)
    notes = ["Click a cell to see that pair."]
    if shown < count:
        notes.append(f"These are the {shown} commonest of {count} labels, and the chosen pair.")
    if matrix.path:
        notes.append("An orange ring marks each link of the chain: the row's label comes just before the column's.")
    text.caption(" ".join(notes))
    if matrix.path or view.sort in chains:
        controls.names_in_full()


def label_network() -> None:
    result = pairs.network(dataset, view.measure, view.cut_off)
    text.finding(finding := findings.network(result))
    if result.weakest < result.strongest:
        step = (result.strongest - result.weakest) / 200
        least = widgets.bound(f"{VIEW}.cut_off", result.least)
        st.slider("Weakest link shown", result.weakest, result.strongest, step=step, format="%.3f", width=420, **least)
    if len(result.graph):
        drawn = network(result.graph, MEASURES[view.measure], f"Label network. {finding}", selected=label)
        charts.show(drawn, "label-network", lambda point: state.change("label", charts.custom_data(point)[0]))


def label_sets() -> None:
    sets = pairs.common_sets(dataset)
    if sets is None:
        text.alert("Every row has an unknown cell, so no row's whole set of labels is known.")
        return
    text.finding(findings.common_sets(sets))
    if len(sets.rows):
        charts.show(sets_chart(sets), "label-sets")
    if dataset.labels.unknown.nnz:
        text.caption("Rows with an unknown cell are left out.")


def rows_with_both() -> None:
    text.finding(findings.rows_with_both(pair, label, partner))
    if len(pair.rows):
        rows.show(dataset, pair.rows, "rows-with-both")


widgets.tabs("cooccurrence", {"Rows with both": rows_with_both, "Commonest sets": label_sets, "Network": label_network})
