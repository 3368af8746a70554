"""Each column's role and kind, to check and to correct."""

from typing import get_args

import pandas as pd
import streamlit as st

from mlcore.data.decisions import Role, with_roles
from mlcore.data.errors import DataError
from mlcore.data.kinds import Kind
from mlcore.reading.summary import column_table
from mlcore.ui import charts, state, text
from mlcore.ui.data import upload


def editor() -> None:
    dataset, options = state.dataset(), state.analysis().reading
    table = column_table(dataset)
    if not (dataset.reading and state.session().work.sources):
        charts.table(table, "columns", hide_index=True, placeholder="")
        return
    roles = dataset.reading.roles
    labels = [name for name, role in roles.items() if role == "label"]
    if chosen := upload.choose_labels(list(roles), labels, upload.widget_key("labels")):
        changes: dict[str, Role] = dict.fromkeys(labels, "feature")
        changes |= dict.fromkeys(chosen, "label")
        upload.read_again(with_roles(options, roles, changes))
        st.rerun()
    text.caption(
        "Or double-click a role or a kind to change it. Rows with the same value in a group column stay in one fold."
    )
    edited = st.data_editor(
        table,
        key=upload.widget_key("columns"),
        hide_index=True,
        disabled=["Column", "Values"],
        placeholder="",
        column_config={
            "Role": st.column_config.SelectboxColumn(options=get_args(Role), required=True, width="small"),
            "Kind": st.column_config.SelectboxColumn(options=get_args(Kind), width="small"),
        },
    )
    new_roles, new_kinds = _changes(table, edited, "Role"), _changes(table, edited, "Kind")
    if st.button("Read again with these changes", disabled=not (new_roles or new_kinds), type="primary"):
        try:
            kinds = tuple((dict(options.kinds) | new_kinds).items())
            upload.read_again(with_roles(options, roles, new_roles).replace(kinds=kinds))
            st.rerun()
        except DataError as error:
            text.alert(str(error), "error")


def _changes(before: pd.DataFrame, after: pd.DataFrame, field: str) -> dict:
    changed = after[after[field].notna() & (after[field] != before[field])]
    return dict(zip(changed["Column"], changed[field], strict=True))
