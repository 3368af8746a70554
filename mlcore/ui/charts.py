"""Charts and tables on a page, each with its alt text and its numbers to download."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from mlcore.export.tables import csv_bytes
from mlcore.figures.style import Chart

_CONFIG = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]], "showTips": False}


def show(chart: Chart, key: str, on_click: Callable[[dict[str, Any]], None] | None = None) -> None:
    """Draw a chart. `key` is unique on the page and names the download; `on_click` gets the clicked point."""

    def clicked() -> None:
        points = st.session_state[f"chart:{key}"]["selection"]["points"]
        if points and on_click and "customdata" in points[-1]:
            on_click(points[-1])

    with st.container(gap=None):
        st.plotly_chart(
            chart.figure,
            key=f"chart:{key}",
            alt=chart.alt,
            config=_CONFIG,
            on_select=clicked if on_click else "ignore",
            selection_mode="points",
        )
        download(chart.table, key)


def custom_data(point: dict[str, Any]) -> list[Any]:
    """A clicked point's customdata. The browser sends an array of numbers as an object keyed by position."""
    data = point["customdata"]
    return [data[key] for key in data if key.isdecimal()] if isinstance(data, dict) else list(data)


def table(frame: pd.DataFrame, key: str, **settings: Any) -> None:
    """Draw a table; `settings` go to `st.dataframe`."""
    with st.container(gap=None):
        st.dataframe(frame, **settings)
        download(frame, key)


def download(frame: pd.DataFrame, key: str) -> None:
    with st.container(horizontal_alignment="right"):
        st.download_button(
            ":small[Table]",
            lambda: csv_bytes(frame),
            f"{key}.csv",
            "text/csv",
            key=f"table:{key}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
