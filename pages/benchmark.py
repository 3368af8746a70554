"""Which method wins across datasets, and at what cost in time?"""

import streamlit as st

from mlcore.analysis.benchmark.plan import plan_benchmark
from mlcore.analysis.benchmark.standings import standings
from mlcore.analysis.study import run_study
from mlcore.ui import jobs, page, state, text
from mlcore.ui.benchmark import controls, results

page.begin("benchmark")
left, right = st.columns([1, 2.4], gap="large")
with left:
    controls.show()

session, analysis = state.session(), state.analysis()
plan = plan_benchmark(session.work, session.works)
with right:
    for refusal in plan.refusals:
        text.alert(refusal, "warning")
    if not (plan.problems and plan.methods):
        jobs.discard("Benchmark")
        text.alert("Choose at least one dataset and one method.")
        st.stop()
    study = jobs.compute(
        "Benchmark",
        run_study,
        plan.problems,
        plan.methods,
        button="Run the paper's experiment" if analysis.benchmark.paper else None,
        partial_view=lambda so_far: results.headline(standings(plan, so_far, analysis), finished=False),
    )
    if study is None:
        st.stop()
    found = standings(plan, study, analysis)
    results.headline(found)
results.details(found, study)
