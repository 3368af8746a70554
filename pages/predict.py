"""Which labels do these new rows get, and why?"""

from functools import partial

import streamlit as st

from mlcore.analysis.model.labeller import final_labeller
from mlcore.analysis.model.leaderboard import stand_in, winner
from mlcore.analysis.model.methods import offered_models, whole_problem
from mlcore.analysis.predict import findings
from mlcore.ui import jobs, page, state, text, widgets
from mlcore.ui.model import controls
from mlcore.ui.model.download import model_file
from mlcore.ui.predict import file, one_row
from mlcore.workspace.estimates import contest_bytes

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
    model = model or jobs.compute("Choosing the model", winner, contest, needs=contest_bytes(contest.problem))
    thresholds = analysis.model.thresholds
    final = model and jobs.compute("Training the model", final_labeller, model.problem, model.method, thresholds)
    quick, sample = stand_in(contest)
    labeller = final or jobs.aside(final_labeller, sample, quick.method, ())
if labeller is None:
    st.stop()

label_file = download = partial(text.caption, "This appears once the model is ready.")
with about:
    if model and final:
        text.caption(findings.model_in_use(model.title, len(problem.labelled), len(final.thresholds.labels)))
        label_file, download = partial(file.show, model), partial(model_file, model)
    else:
        text.alert(findings.standing_in(quick.title, len(sample.live)))

one = partial(one_row.show, dataset, labeller, problem.live)
widgets.tabs("predict", {"One row": one, "A file": label_file, "Download the model": download})
