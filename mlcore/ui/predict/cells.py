"""An input for each cell of one row, by the kind of its column."""

from typing import Any

import pandas as pd
import streamlit as st

from mlcore.analysis.predict.one_row import cells_of
from mlcore.data.dataset import Dataset
from mlcore.data.frames import kind_of
from mlcore.ui import text

INPUTS_IN_VIEW = 5
MOST_INPUTS = 60
ONE_LINE = 60


def inputs(dataset: Dataset, row: int, changes: dict[str, Any], key: str) -> None:
    """Each edit is noted in `changes`. Texts come first, and more numbers than have room are one table."""
    cells = cells_of(dataset, row) | changes
    dtypes = dict(dataset.features.dtypes) if isinstance(dataset.features, pd.DataFrame) else {}
    kinds = {name: kind_of(dtypes[name]) if name in dtypes else "number" for name in cells}
    names = sorted((name for name in cells if kinds[name] != "vector"), key=lambda name: kinds[name] != "text")
    numbers = [name for name in names if kinds[name] == "number"]
    in_a_table = numbers if len(numbers) > INPUTS_IN_VIEW else []
    single = [name for name in names if not (in_a_table and kinds[name] == "number")][:MOST_INPUTS]
    for name in single[:INPUTS_IN_VIEW]:
        _input(dataset, name, kinds[name], cells[name], changes, key)
    if others := single[INPUTS_IN_VIEW:]:
        more = st.expander(f"{len(others)} more", key=f"more-cells:{key}", on_change="rerun")
        with more:
            for name in others if more.open else ():
                _input(dataset, name, kinds[name], cells[name], changes, key)
    if in_a_table:
        _numbers(pd.Series({name: cells[name] for name in in_a_table}, dtype=float), changes, key)


def _input(dataset: Dataset, name: str, kind: str, value: Any, changes: dict[str, Any], key: str) -> None:
    widget = f"cell:{key}:{name}"

    def keep() -> None:
        new = st.session_state[widget]
        changes[name] = None if new == "" else new

    label, tie = text.literal(name), dict[str, Any](key=widget, on_change=keep)
    match kind:
        case "text" if _is_short(dataset.table[name]):
            st.text_input(label, value or "", live="100ms", **tie)
        case "text":
            st.text_area(label, value or "", height=130, **tie)
        case "category":
            known = [str(each) for each in dataset.table[name].cat.categories]
            options = list(dict.fromkeys(known if value is None else [*known, str(value)]))
            index = None if value is None else options.index(str(value))
            st.selectbox(label, options, index, accept_new_options=True, placeholder="Blank", **tie)
        case "tags":
            tags = [] if value is None else list(value)
            st.multiselect(label, tags, tags, accept_new_options=True, placeholder="Type a tag", **tie)
        case "date":
            st.date_input(label, value, pd.Timestamp.min.date(), pd.Timestamp.max.date(), **tie)
        case _:
            st.number_input(label, value=None if value is None else float(value), step=1.0, format="%g", **tie)


def _numbers(values: pd.Series, changes: dict[str, Any], key: str) -> None:
    """Of a row that is mostly 0, the other cells come first."""
    widget = f"numbers:{key}"
    # The editor keeps its edits against the table that it was first given.
    if widget not in st.session_state:
        order = (values == 0).argsort(kind="stable") if (values == 0).mean() > 0.5 else slice(None)
        st.session_state["numbers-shown"] = values.iloc[order].rename_axis("Column").to_frame("Value")
    table = st.session_state["numbers-shown"]

    def keep() -> None:
        edits = st.session_state[widget]["edited_rows"]
        changes.update({table.index[int(line)]: edit["Value"] for line, edit in edits.items()})

    height = 35 * min(len(table), 9) + 38
    st.data_editor(table, key=widget, on_change=keep, height=height, disabled=["Column"], placeholder="")


def _is_short(texts: pd.Series) -> bool:
    return bool(texts.iloc[:200].str.len().fillna(0).median() <= ONE_LINE)
