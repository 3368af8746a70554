"""Which of my labels are missing or wrong?"""

from functools import partial

import streamlit as st

from mlcore.analysis.cleaning import decisions, findings
from mlcore.analysis.cleaning.audit import scope_of
from mlcore.analysis.cleaning.queue import offered, undecided
from mlcore.ui import page, state, text, widgets
from mlcore.ui.cleaning import queue, tabs, vocabulary

page.begin("clean_labels")
as_read, scope = state.dataset_as_read(), scope_of(state.dataset(), state.analysis())
if not len(scope.rows):
    page.does_not_fit("No row of this dataset has a known label.", ["debian_text"])

queue.controls(scope)
analysis = state.analysis()
main, progress = st.container(), st.container()
with progress:
    found = queue.best_so_far(scope)
table = decisions.decision_table(as_read, analysis)
upcoming = partial(text.caption, "This appears once the search above has finished.")

with main:
    if found:
        left = undecided(found, table)
        waiting = offered(found, left, analysis.cleaning)
        labelling = analysis.cleaning.show == "unlabelled"
        remaining = findings.estimate(found.scope) + findings.remaining(left, decided=not table.empty)
        text.finding(findings.unlabelled(scope, table) if labelling else remaining)
        entry, chart = st.columns([3, 2], gap="medium")
        with entry:
            if labelling:
                queue.unlabelled(scope, table)
            else:
                queue.suspects(found, waiting)
            queue.actions(found, waiting, table)
        with chart:
            queue.chart(found, left)
        upcoming = partial(tabs.upcoming, found, waiting)

widgets.tabs(
    "cleaning",
    {
        "Suspects": upcoming,
        "Decisions": partial(tabs.decided, table),
        "Vocabulary": vocabulary.draw,
        "Before and after": partial(tabs.before_after, table),
        "Your file": partial(tabs.own_file, found if found and not found.scope.sampled_from else None),
    },
)
