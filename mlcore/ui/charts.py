"""Charts and tables on a page, each with its alt text and its numbers to download."""

from collections.abc import Callable
from typing import Any, Literal

import pandas as pd
import streamlit as st

from mlcore.export.tables import csv_bytes
from mlcore.figures.style import Chart
from mlcore.ui import plot


def show(chart: Chart, key: str, on_click: plot.OnClick | None = None, on_label: plot.OnLabel | None = None) -> None:
    """Draw a chart. `key` is unique on the page and names the downloads.

    `on_click` gets the clicked point of a trace that has customdata: its "customdata", "point_index" and
    "curve_number". `on_label` gets a clicked axis label; without it, a label that names one point clicks that point.
    """
    plot.draw(chart, key, on_click, on_label)


def custom_data(point: dict[str, Any]) -> list[Any]:
    """A clicked point's customdata. The browser sends an array of numbers as an object keyed by position."""
    data = point["customdata"]
    if isinstance(data, dict):
        return [data[key] for key in data if key.isdecimal()]
    return data if isinstance(data, list) else [data]


def table(frame: pd.DataFrame, key: str, **settings: Any) -> None:
    """Draw a table; `settings` go to `st.dataframe`."""
    with st.container(gap=None):
        st.dataframe(frame, **settings)
        download(frame, key)


def download(
    frame: pd.DataFrame | Callable[[], pd.DataFrame], key: str, width: Literal["stretch", "content"] = "stretch"
) -> None:
    """A button for a table as CSV. A function is called only when it is pressed."""
    with st.container(horizontal_alignment="right", width=width):
        st.download_button(
            ":small[Table]",
            lambda: csv_bytes(frame() if callable(frame) else frame),
            f"{key}.csv",
            "text/csv",
            key=f"table:{key}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
