"""Renaming and regrouping in a tree that was made for flat labels."""

from collections.abc import Callable

import streamlit as st

from mlcore.analysis.hierarchy import grouping
from mlcore.analysis.hierarchy.grouping import Groups
from mlcore.analysis.hierarchy.index import HierarchyIndex
from mlcore.ui import state, widgets


def editor(index: HierarchyIndex, node: str) -> None:
    popover = st.popover("Edit groups", icon=":material/edit:", key="group-editor", on_change="rerun")
    if popover.open:
        with popover:
            _fields(index, node)


def _fields(index: HierarchyIndex, node: str) -> None:
    edited = state.analysis().hierarchy.groups is not None
    groups = index.groups or {}
    shown = tuple(groups.values())

    def edit(change: Callable[[Groups], Groups]) -> None:
        state.update("hierarchy.groups", lambda stored: change(shown if stored is None else stored))

    labels = [name for name in index.titles if name not in groups and name != index.root]
    if groups:
        titles = {name: index.titles[name] for name in groups}
        near = next((name for name in index.path(node) if name in groups), next(iter(groups)))
        choose = widgets.tied("group", near, lambda picked: state.change("label", picked))
        group = groups[st.selectbox("Group", list(titles), format_func=titles.__getitem__, width=420, **choose)]

        def rename(name: str) -> None:
            edit(lambda current: grouping.renamed(current, group.number, name))

        def regroup(wanted: list[str]) -> None:
            gone = [name for name in group.labels if name not in wanted]
            added = [name for name in wanted if name not in group.labels]
            edit(lambda current: grouping.moved(grouping.moved(current, added, group.number), gone, None))

        name = widgets.tied("group-name", group.name, rename)
        st.text_input("Its name", max_chars=80, placeholder="Type a name, then Enter", **name)
        about = "Adding a label moves it here from its group. A label that you remove goes to the top of the tree."
        members = widgets.tied("group-labels", list(group.labels), regroup)
        st.multiselect("Its labels", labels, help=about, width=420, **members)

    def start_group(first: str) -> None:
        edit(lambda current: grouping.moved(current, [first], grouping.unused_number(current)))
        state.change("label", first)

    new = widgets.tied("new-group", None, start_group)
    st.selectbox("Start a new group with", labels, None, placeholder="Choose its first label", width=420, **new)
    with st.container(horizontal=True):
        widgets.undo_button("undo-groups")
        st.button(
            "Derive the groups again", disabled=not edited, on_click=state.change, args=("hierarchy.groups", None)
        )
