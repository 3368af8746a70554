"""Which method wins across datasets, and at what cost in time?"""

from functools import partial

import streamlit as st

from mlcore.analysis.benchmark.plan import plan_benchmark
from mlcore.analysis.benchmark.standings import Standings, standings
from mlcore.analysis.held_back import with_use
from mlcore.analysis.study import Study, run_study
from mlcore.runtime.phrases import listed
from mlcore.ui import jobs, page, state, text
from mlcore.ui.benchmark import controls, results

page.begin("benchmark")
left, right = st.columns([1, 2.4], gap="large")
with left:
    controls.show()

session, analysis = state.session(), state.analysis()
plan = plan_benchmark(session.work, session.works)


def show(study: Study, finished: bool = False) -> Standings:
    for dataset, use in plan.uses.items():
        if use not in session.work_on(dataset).analysis.held_back.seen:
            state.update("", partial(with_use, key=use), dataset)
    found = standings(plan, study, analysis)
    results.headline(found, finished)
    return found


with right:
    for refusal in plan.refusals:
        text.alert(refusal, "warning")
    if not (plan.problems and plan.methods):
        jobs.discard("Benchmark")
        text.alert("Choose at least one dataset and one method.")
        st.stop()
    if plan.uses:
        names = listed(session.work_on(key).dataset.name for key in plan.uses)
        text.caption(f"This protocol also scores the rows held back from {names}, so it counts as a use of them.")
    study = jobs.compute(
        "Benchmark",
        run_study,
        plan.problems,
        plan.methods,
        button="Run the paper's experiment" if analysis.benchmark.paper else None,
        partial_view=show,
    )
    if study is None:
        st.stop()
    found = show(study, finished=True)
results.details(found, study)
