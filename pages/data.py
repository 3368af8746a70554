"""What is in my file, and was it read as I meant?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mlcore.analysis.data.findings import size
from mlcore.samples.catalogue import SAMPLES
from mlcore.ui import page, state, text, widgets
from mlcore.ui.data import decisions, language, overview, scoring, table, upload, welcome

CHOICES = "How it was read"

page.begin("data")
dataset, analysis = state.dataset(), state.analysis()
sample = SAMPLES.get(analysis.sample or "")
with st.container():
    if sample:
        welcome.purpose()
upload.uploader("Open your own table (CSV, Excel, ARFF and more) or a saved analysis")
# A reading's progress or refusal stands beside the control that asked for it, while that is in view.
if analysis.tabs.get("data") == CHOICES:
    upload.attend("top")
else:
    upload.attend("top", "choices")

sections: dict[str, Callable[[], None]] = {"Labels": overview.labels, "Rows": overview.browse}
if sample:
    text.caption(f"Sample: {sample.title}. {sample.about} {sample.credit}")
    decisions.doubts()
    sections["Columns"] = partial(table.draw, editable=False)
else:
    text.finding(f"Your data: {dataset.name}. {size(state.dataset_as_read())}")
    decisions.doubts()
    table.draw(editable=bool(state.session().work.sources))
    table.outcome(state.dataset_as_read())
    language.switches()
    sections[CHOICES] = decisions.every_decision
welcome.next_steps(dataset)
widgets.tabs("data", sections | {"Scoring": scoring.draw})
