"""Merging, renaming and dropping labels."""

from functools import partial

import streamlit as st

from mlcore.analysis.cleaning import findings, vocabulary
from mlcore.data.errors import DataError
from mlcore.ui import jobs, state, text

SUGGESTED = 8


def draw() -> None:
    dataset, as_read, mends = state.dataset(), state.dataset_as_read(), state.analysis().cleaning.applied
    suggestions, own = st.columns([3, 2], gap="large")
    with suggestions:
        st.subheader("One label twice?", anchor=False)
        pairs = jobs.compute("Comparing labels", vocabulary.near_duplicates, dataset)
        for pair in (pairs or [])[:SUGGESTED]:
            if _line(findings.near_duplicate(pair), "Merge", f"merge:{pair.rarer!r}{pair.commoner!r}"):
                _rename(pair.rarer, pair.commoner)
        if pairs:
            more = f" {len(pairs) - SUGGESTED:,} more are under All pairs." if len(pairs) > SUGGESTED else ""
            text.caption(f"Merging keeps the second name.{more}")
            if more:
                with st.expander("All pairs"):
                    st.dataframe({"Pair": list(map(findings.near_duplicate, pairs))}, alt="Near-duplicate labels")
        elif pairs is not None:
            text.plain("No two labels are spelled nearly alike, or are on in nearly the same rows.")
    with own:
        st.subheader("Change a label", anchor=False)
        names = vocabulary.changeable(dataset)
        old = st.selectbox("Label to change", names, key="vocabulary-label")
        others = [name for name in names if name != old]
        about = "Type a new name, or choose a label"
        new = st.selectbox("New name", others, None, key=f"new-name:{old}", placeholder=about, accept_new_options=True)
        with st.container(horizontal=True):
            if st.button("Merge" if new and new.strip() in others else "Rename", key=f"rename:{old}", disabled=not new):
                _rename(old, new)
            if st.button("Drop", key=f"drop:{old}"):
                _rename(old, None)
        leaves = " In a hierarchy only the leaves can be changed." if dataset.hierarchy is not None else ""
        text.caption(f"These changes reach every page at once.{leaves}")
    if changes := findings.vocabulary_changes(as_read, mends):
        st.subheader("Changes so far", anchor=False)
    for label, sentence in changes.items():
        if _line(sentence, "Undo", f"restore:{label}"):
            state.update("cleaning.applied", partial(vocabulary.restored, label=label))
            st.rerun()


def _line(sentence: str, action: str, key: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        pressed = st.button(action, key=key)
        text.plain(sentence)
    return pressed


def _rename(old: str, new: str | None) -> None:
    as_read = state.dataset_as_read()
    try:
        state.update("cleaning.applied", lambda mends: vocabulary.renamed(as_read, mends, old, new))
    except DataError as error:
        text.alert(str(error), "error")
    else:
        st.rerun()
