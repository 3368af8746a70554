"""Which labels do these new rows get, and why?"""

from functools import partial

import streamlit as st

from mlcore.analysis.model.labeller import final_labeller
from mlcore.analysis.model.leaderboard import winner
from mlcore.analysis.model.methods import offered_models, whole_problem
from mlcore.analysis.predict import findings
from mlcore.ui import jobs, page, state, text, widgets
from mlcore.ui.model import controls
from mlcore.ui.model.download import model_file
from mlcore.ui.predict import file, one_row

page.begin("predict")
contest = controls.contest()
dataset, analysis = state.dataset(), state.analysis()
problem, offered = whole_problem(dataset, analysis), offered_models(dataset, analysis)

goal, choice, about = st.columns([1, 1.2, 2], vertical_alignment="bottom")
with goal:
    page.goal()
with choice:
    controls.model_choice(offered)
with st.container():
    model = offered.get(analysis.export.model or "")
    model = model or jobs.compute("Choosing the model", winner, contest, needs=controls.memory_for(contest))
    if model is None:
        st.stop()
    arguments = (model.problem, model.method, analysis.model.thresholds)
    labeller = jobs.compute("Training the model", final_labeller, *arguments)
if labeller is None:
    st.stop()
with about:
    text.caption(findings.model_in_use(model.title, len(problem.labelled), len(labeller.thresholds.labels)))

widgets.tabs(
    "predict",
    {
        "One row": partial(one_row.show, dataset, labeller, problem.live),
        "A file": partial(file.show, model),
        "Download the model": partial(model_file, model),
    },
)
