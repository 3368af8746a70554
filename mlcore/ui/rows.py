"""Rows on a page as their owner knows them: a table of several, or a card for one."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.analysis import rows as known
from mlcore.analysis.neighbours import neighbours
from mlcore.data.dataset import Dataset, Features
from mlcore.figures.style import GOLD, ON, UNKNOWN, tint
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted
from mlcore.ui import charts, jobs, text
from mlcore.ui.reveal import revealing

SHOWN_CHARACTERS = 4000
SHOWN_ROWS = 200
_FAINT = "opacity:.72;font-size:.875rem"
_ROW_HEIGHT, _MOST_ROWS_IN_VIEW = 33, 10
_first_rows = memo(known.table)


def show(
    dataset: Dataset,
    rows: known.Rows,
    key: str,
    extra: pd.DataFrame | None = None,
    among: np.ndarray | None = None,
    on_select: Callable[[int], None] | None = None,
    column_config: Mapping[str, Any] | None = None,
    height: int | None = None,
) -> None:
    """A table of these row positions. Choosing one opens its card below, or else calls `on_select` with its position.

    extra: columns of the page's own, such as a score, with a line for each of `rows`.
    among: the rows from which a card's neighbours come.
    """
    rows = np.asarray(rows, np.intp)
    # A choice is a line of the table, so it must not outlast the table's rows.
    widget = f"rows:{key}:{hash((dataset.digest, rows.tobytes()))}"

    def chosen() -> int | None:
        cells = st.session_state[widget]["selection"]["cells"]
        return int(rows[cells[0][0]]) if cells else None

    def selected() -> None:
        if on_select and (row := chosen()) is not None:
            on_select(row)

    _table(dataset, rows, key, extra, column_config, height, key=widget, on_select=selected)
    if on_select is None and len(rows):
        with revealing(row := chosen(), key):
            if row is not None:
                card(dataset, row, key, among)


def card(dataset: Dataset, row: int, key: str, among: np.ndarray | None = None, labels: bool = True) -> None:
    """The row at a position, whole, with a switch for its nearest neighbours `among` these rows."""
    with st.container(border=True):
        st.html(html(dataset, row, name=True, labels=labels))
        similar(dataset, row, key, among)


def similar(dataset: Dataset, row: int | Features, key: str, among: np.ndarray | None = None) -> None:
    """A switch that lists the nearest neighbours of the row at a position, or of one new row of features."""
    if not dataset.features.shape[1] or not st.toggle("Show the most similar rows", key=f"similar:{key}"):
        return
    found = jobs.compute("Finding similar rows", neighbours, dataset, row, among)
    if found is None:
        return
    about = "By the features alone: 0 is the same, and 1 as far as the average row."
    config = {"Distance": st.column_config.NumberColumn(format="%.2f", help=about)}
    _table(dataset, found.rows, f"similar-{key}", pd.DataFrame({"Distance": found.distances}), config, None)


def html(dataset: Dataset, row: int, name: bool = False, labels: bool = False) -> str:
    """A row's own cells as escaped HTML with inline styles, after its name and before its labels if asked for."""
    found = known.card(dataset, row)
    parts = [f"<b>{escape(found.name)}</b>"] if name else []
    for column, cell in found.texts:
        cell = cell if len(cell) <= SHOWN_CHARACTERS else cell[:SHOWN_CHARACTERS] + "…"
        whole = f'<div style="white-space:pre-wrap;max-height:11em;overflow-y:auto">{escape(cell)}</div>'
        parts.append(f'<div><div style="{_FAINT}">{escape(column)}</div>{whole}</div>')
    cells = [
        f'<span><span style="{_FAINT}">{escape(column)}</span> {escape(cell[:SHOWN_CHARACTERS])}</span>'
        for column, cell in found.cells
    ]
    if found.omitted:
        cells.append(f'<span style="{_FAINT}">and {counted(found.omitted, "more column")}</span>')
    if cells:
        parts.append(_wrapping(cells, ".1rem 1.2rem"))
    if labels:
        none = "Not labelled" if found.unlabelled else "No label is on"
        parts.append(chips(found.on, found.unknown) or f'<span style="{_FAINT}">{none}</span>')
    return f'<div style="display:grid;gap:.5rem;overflow-wrap:anywhere">{"".join(parts)}</div>'


def chips(on: Iterable[str], unknown: Iterable[str] = (), most: int = 30) -> str:
    """Label names as escaped HTML, in the app's looks for on and unknown. Empty if there are none."""
    every = [(name, "", tint(ON.colour, 0.16)) for name in on]
    every += [(name, f" {UNKNOWN.glyph}", tint(GOLD, 0.22)) for name in unknown]
    style = "padding:.05rem .6rem;border-radius:1rem;font-size:.875rem;overflow-wrap:anywhere"
    spans = [
        f'<span class="lw-chip" style="{style};background:{colour}">{escape(name)}{mark}</span>'
        for name, mark, colour in every[:most]
    ]
    if len(every) > most:
        spans.append(f'<span style="{_FAINT}">and {len(every) - most:,} more</span>')
    return _wrapping(spans, ".3rem") if spans else ""


def _wrapping(items: list[str], gap: str) -> str:
    return f'<div style="display:flex;flex-wrap:wrap;align-items:baseline;gap:{gap}">{"".join(items)}</div>'


def _table(
    dataset: Dataset,
    rows: np.ndarray,
    file: str,
    extra: pd.DataFrame | None,
    column_config: Mapping[str, Any] | None,
    height: int | None,
    **selecting: Any,
) -> None:
    table = _first_rows(dataset, rows[:SHOWN_ROWS], None if extra is None else extra.iloc[:SHOWN_ROWS])
    widths: dict[str, Any] = {column: {"width": 340} for column in (*known.text_columns(dataset)[:1], known.NOT_ZERO)}
    longest = max(map(len, table["Labels"].astype(str)), default=0)
    widths["Labels"] = {"width": int(np.clip(7 * longest + 20, 80, 320))}
    with st.container(gap=None):
        st.dataframe(
            table,
            hide_index=True,
            placeholder="",
            row_height=_ROW_HEIGHT,
            height=height or _ROW_HEIGHT * min(max(len(rows), 1), _MOST_ROWS_IN_VIEW) + 37,
            column_config=widths | dict(column_config or {}),
            selection_mode="single-cell",
            alt=f"{counted(len(rows), 'row')} of the data, with their labels",
            **selecting,
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            notes = ["Click a row to see it whole."] if selecting and len(rows) else []
            if len(rows) > len(table):
                notes.append(f"The first {len(table)} of {len(rows):,} rows; the download has all.")
            if np.diff(dataset.labels.unknown.indptr)[rows[:SHOWN_ROWS]].any():
                notes.append("A label with a ? is unknown.")
            if omitted := known.omitted_columns(dataset):
                notes.append(f"{counted(omitted, 'more column')} only in the download.")
            text.caption(" ".join(notes))
            charts.download(lambda: known.table(dataset, rows, extra, most_columns=None), file, "content")
