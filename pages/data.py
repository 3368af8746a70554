"""What is in my file, and was it read as I meant?"""

import streamlit as st

from mlcore.analysis.problem import flat_problem
from mlcore.analysis.profile import SHOWN_FEATURES, division, first_rows, profile
from mlcore.figures.data.profile import NAMED_LABELS, frequency_chart, per_row_chart, tail_chart
from mlcore.reading.summary import remarks, roles_in_brief, structure
from mlcore.samples.catalogue import SAMPLES
from mlcore.ui import charts, jobs, page, state, text, widgets
from mlcore.ui.data import columns, decisions, upload

page.begin("data")
upload.uploader("Open your own data (CSV, Excel, ARFF and more) or a saved analysis")
with st.container():
    upload.attend()

dataset, analysis = state.dataset(), state.analysis()
if sample := SAMPLES.get(analysis.sample or ""):
    text.caption(f"Sample: {sample.title}. {sample.about} {sample.credit}")
else:
    text.caption(
        f"Your data: {dataset.name}. {roles_in_brief(dataset)} Correct this under Columns and How it was read, below."
    )
with st.container():
    decisions.doubts()

found = jobs.compute("Counting labels", profile, dataset)
if found is None:
    st.stop()
titles = dict(zip(dataset.labels.names, found.names, strict=True))
label = analysis.label if analysis.label in titles else None
figures = {
    "Rows": (f"{dataset.n_rows:,}", f"{found.labelled:,} of them are labelled."),
    "Features": (f"{dataset.features.shape[1]:,}", "Columns, before categories and text are encoded."),
    "Labels": (
        f"{len(found.names):,}",
        f"They are on in {found.positives.sum():,} cells, and unknown in {found.unknown_cells:,}.",
    ),
    "Per row": (f"{found.per_row:.2f}", "The mean number of labels that a labelled row has."),
    "Density": (f"{100 * found.density:.3g}%", "The share of known label cells that are on."),
    "Imbalance": (
        f"{found.imbalance:,.1f}×",
        "How many times rarer than the commonest label a label is, on average (MeanIR).",
    ),
    "Label sets": (f"{found.distinct_sets:,}", "The number of different combinations of labels."),
}
for place, (title, (value, meaning)) in zip(st.columns(len(figures)), figures.items(), strict=True):
    place.metric(title, value, help=meaning)

text.finding(found.spread)
picture, side = st.columns([3, 2], gap="medium")
with picture:
    chart = frequency_chart(found, titles.get(label or ""))
    by_title = {title: name for name, title in titles.items()}
    charts.show(
        chart, "label-counts", lambda point: state.change("label", by_title[chart.table.index[point["point_index"]]])
    )
with side:
    charts.show(per_row_chart(found), "labels-per-row")
    if len(found.names) > NAMED_LABELS:
        charts.show(tail_chart(found), "all-labels")
with picture if len(found.names) > NAMED_LABELS else side:
    for line in [f"{title}: {fact}." for title, fact in structure(dataset).items()] + remarks(found):
        text.caption(line)
    if not (found.never_on or found.always_on or found.duplicates):
        text.caption("No label is constant, and no two are identical.")
following, question = "cooccurrence", "which labels go together?"
if dataset.hierarchy is not None:
    following, question = "hierarchy", "which features separate the classes?"
side.page_link(f"pages/{following}.py", label=f"Next: {question}", icon=":material/arrow_forward:")


def rows() -> None:
    found = profile(dataset)
    chosen = widgets.bound("label", label)
    st.selectbox(
        "Only rows with the label", list(titles), None, titles.__getitem__, placeholder="Any label", width=380, **chosen
    )
    table = first_rows(dataset, label)
    total = dataset.n_rows if label is None else found.positives[dataset.labels.names.index(label)]
    cut = f" and the first {SHOWN_FEATURES} features" if dataset.features.shape[1] > SHOWN_FEATURES else ""
    text.caption(
        f"{len(table):,} of {total:,} rows{cut}." + " A label with a ? is unknown." * bool(found.unknown_cells)
    )
    charts.table(table, "rows", hide_index=True, placeholder="", column_config={table.columns[1]: {"width": 380}})


def evaluation() -> None:
    published = dataset.split is not None and analysis.evaluation.keep_split
    text.finding(division(flat_problem(dataset, analysis)))
    folds, held, seed, most = st.columns(4, gap="medium")
    folds.slider("Folds", 2, 20, **widgets.bound("evaluation.folds"))
    share = widgets.bound("evaluation.held_back", round(100 * analysis.evaluation.held_back), lambda value: value / 100)
    held.slider("Rows held back", 0, 50, step=5, format="%d%%", disabled=published, **share)
    seed.number_input(
        "Seed", 0, 2**31 - 1, help="Draws the folds and random orders.", **widgets.bound("evaluation.seed")
    )
    about = "Work on a random sample of this many rows, for speed."
    most.number_input(
        "Most rows to use", 10, None, None, 1000, placeholder="All", help=about, **widgets.bound("evaluation.max_rows")
    )
    if dataset.split is not None:
        about = "Its test rows are the ones held back, and the ones that the Hierarchy page scores on."
        st.toggle("Keep the published split", help=about, **widgets.bound("evaluation.keep_split"))
    page.label_picker()


sections = {"Rows": rows, "Columns": columns.editor, "How it was read": decisions.every_decision, "Scoring": evaluation}
if sample:
    del sections["How it was read"]
widgets.tabs("data", sections)
