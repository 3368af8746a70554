"""The user's table, with each column's role and kind at its head to check and to correct."""

import json
from pathlib import Path
from typing import get_args

import numpy as np
import streamlit as st

from mlcore.analysis.data.columns import head, left_out
from mlcore.analysis.data.corrections import with_columns
from mlcore.analysis.rows import label_titles
from mlcore.data.dataset import Dataset
from mlcore.data.decisions import Role
from mlcore.data.errors import DataError
from mlcore.data.kinds import Kind
from mlcore.ui import jobs, rows, state, text
from mlcore.ui.data import upload

KEY = "data:table"
ROLES: dict[Role, str] = {
    "label": "Label",
    "feature": "Feature",
    "id": "Row name",
    "group": "Group",
    "split": "Split",
    "ignored": "Left out",
}
SHOWN_LABELS = 24
_REFUSAL = "data:refusal"
_HTML, _CSS, _JS = (Path(__file__).with_suffix(end).read_text(encoding="utf-8") for end in (".html", ".css", ".js"))
_component = st.components.v2.component("table-head", html=_HTML, css=_CSS, js=_JS)


def draw(editable: bool) -> None:
    dataset = state.dataset_as_read()
    found = jobs.compute("Opening the table", head, dataset)
    if found is None:
        return
    data = {
        "revision": dataset.digest,
        "editable": editable,
        "roles": ROLES,
        "kinds": get_args(Kind),
        "omitted": found.omitted,
        "rows": found.rows,
        "columns": [vars(column) for column in found.columns],
    }
    _component(key=KEY, data=json.dumps(data).encode(), on_apply_change=_apply)
    with st.container(gap=None):
        if refusal := st.session_state.pop(_REFUSAL, None):
            text.alert(refusal, "error")
        upload.attend("table")


def outcome(dataset: Dataset) -> None:
    """The labels that were found, and what was left out and why."""
    positives, names = dataset.labels.positives, label_titles(dataset)
    counted = [f"{names[j]} · {positives[j]:,}" for j in np.argsort(-positives, kind="stable")]
    with st.container(gap="xsmall"):
        text.caption("Labels found, with the number of rows that have each:")
        st.html(rows.chips(counted, most=SHOWN_LABELS))
        for sentence in left_out(dataset):
            text.caption(f"Left out: {sentence}")


def _apply() -> None:
    changes, dataset = st.session_state[KEY].get("apply"), state.dataset_as_read()
    if not changes or changes["revision"] != dataset.digest or dataset.schema is None:
        return
    try:
        options = with_columns(state.analysis().reading, dataset.schema, dict(changes["roles"]), dict(changes["kinds"]))
    except DataError as error:
        st.session_state[_REFUSAL] = str(error)
    else:
        upload.read_again(options, "table")
