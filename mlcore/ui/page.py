"""How every page begins, and what it says when the dataset does not suit it."""

from collections.abc import Sequence
from typing import Any, NoReturn, get_args

import streamlit as st

from mlcore.analysis.problem import MAX_FLAT_LABELS, Problem, flat_problem
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.export.pages import PAGES
from mlcore.samples.catalogue import SAMPLES
from mlcore.ui import shell, state, text, widgets


def begin(address: str) -> None:
    """The first call of every page."""
    shell.ensure_navigation()
    page = PAGES[address]
    st.html(f'<div class="lw-heading"><h1>{page.title}</h1><span>{page.question}</span></div>')


def does_not_fit(reason: str, samples: Sequence[str]) -> NoReturn:
    """Say why this page cannot use the dataset, offer samples that it can, and end the page."""
    text.alert(reason)
    with st.container(horizontal=True):
        for key in samples:
            st.button(f"Open the sample: {SAMPLES[key].title}", on_click=state.switch_to, args=(key,))
    st.stop()


def flat(least_labels: int = 1) -> Problem:
    """The problem of a page that ignores any hierarchy. Where labels are left out it says so, and offers the choice."""
    dataset = state.dataset()
    problem = flat_problem(dataset, state.analysis())
    used, every = problem.dataset.labels.names, dataset.labels.names
    if len(used) < len(every):
        with st.container(horizontal=True, vertical_alignment="center"):
            which = f"{len(used)} chosen" if state.analysis().labels else f"the {len(used)} commonest"
            text.caption(f"Using {which} of {len(every):,} labels.")
            label_picker()
    if len(used) < least_labels:
        does_not_fit(f"This page needs at least {least_labels} labels, but has only {len(used)}.", ["debian"])
    if not len(problem.labelled):
        does_not_fit("No row of this dataset has a known label.", ["debian"])
    return problem


def goal(**look: Any) -> Goal:
    """The one control for what to be good at, shared by every page that tunes or judges a model."""
    meanings = "\n\n".join(f"**{FLAT_METRICS[key].title}**: {FLAT_METRICS[key].about}" for key in get_args(Goal))
    about = f"What to be good at. Thresholds, searches and verdicts on every page follow it.\n\n{meanings}"
    return widgets.choose("Goal", "goal", {key: FLAT_METRICS[key].title for key in get_args(Goal)}, help=about, **look)


def label_picker() -> None:
    """A button that opens the choice of labels for the flat pages."""
    popover = st.popover("Choose labels", icon=":material/filter_list:", key="label-picker", on_change="rerun")
    if not popover.open:
        return
    every, analysis = state.dataset().labels.names, state.analysis()
    used = flat_problem(state.dataset(), analysis).dataset.labels.names
    named = [name for name in analysis.labels if name in used]
    with popover:
        most = min(len(every), MAX_FLAT_LABELS)
        st.number_input("The commonest", 1, most, disabled=bool(named), **widgets.bound("top_labels", len(used)))
        st.multiselect("Or these", every, max_selections=most, **widgets.bound("labels", named))
