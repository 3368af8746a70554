"""Bars, lines and intervals, from a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcore.figures.style import BLUE, GREY, NEGATIVE, PALETTE, POSITIVE, Chart, axis, figure, name_axis, safe

ROW_HEIGHT = 24
MOST_ROWS = 60


def rows_height(rows: int, row_height: int = ROW_HEIGHT) -> int:
    """The height of a chart with a named row per item."""
    return max(min(rows, MOST_ROWS) * (row_height if rows <= 25 else 17) + 90, 170)


def bars(values: pd.Series, title: str, alt: str, colours: Any = None, number: str = ".3f") -> Chart:
    """A horizontal bar per name, first at the top: blue if positive and orange if negative, unless `colours`."""
    x = values.to_numpy(float)
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": x,
        "y": [safe(name) for name in values.index],
        "width": min(0.8, 0.25 * len(x)),  # a lone bar would fill the chart
        "marker": {"color": np.where(x < 0, NEGATIVE, POSITIVE).tolist() if colours is None else colours},
        "texttemplate": f"%{{x:{number}}}" if len(x) <= MOST_ROWS else "",
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": f"%{{customdata}}: %{{x:{number}}}<extra></extra>",
        "customdata": [safe(name) for name in values.index],
    }
    low, high = float(np.nanmin(x, initial=0)), float(np.nanmax(x, initial=0))
    pad = 0.16 * (high - low or 1)
    drawn = figure(
        [trace],
        rows_height(len(x)),
        xaxis=axis(title, range=[low - pad * (low < 0), high + pad], tickformat=".0%" if "%" in number else ""),
        yaxis=name_axis(values.index, MOST_ROWS, autorange="reversed"),
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )
    return Chart(drawn, alt, values.rename(title).to_frame())


def lines(
    table: pd.DataFrame,
    x_title: str,
    y_title: str,
    alt: str,
    references: Sequence[str] = (),
    colours: Mapping[str, str] | None = None,
    height: int = 360,
    **x_axis: Any,
) -> Chart:
    """A line per column against the index. Columns named in `references` are dashed and have no markers."""
    symbols, dashes = ("circle", "square", "diamond", "triangle-up", "cross", "x"), ("dash", "dot", "dashdot")
    traces = []
    for i, name in enumerate(table.columns):
        reference = name in references
        traces.append(
            {
                "type": "scatter",
                "name": safe(name),
                "x": table.index.to_numpy(),
                "y": table[name].to_numpy(float),
                "mode": "lines" if reference or len(table) > 40 else "lines+markers",
                "line": {
                    "color": (colours or {}).get(name, PALETTE[i % len(PALETTE)]),
                    "dash": dashes[list(references).index(name) % len(dashes)] if reference else "solid",
                },
                "marker": {"symbol": symbols[i % len(symbols)], "size": 8},
                "hovertemplate": "%{y:.4g}",
            }
        )
    drawn = figure(traces, height, xaxis=axis(x_title, **x_axis), yaxis=axis(y_title), hovermode="x unified")
    return Chart(drawn, alt, table.rename_axis(x_title))


def intervals(table: pd.DataFrame, title: str, alt: str, higher_is_better: bool = True) -> Chart:
    """A point with its interval per row, from columns "mean", "low" and "high". Hollow where it spans zero."""
    mean, low, high = (table[column].to_numpy(float) for column in ("mean", "low", "high"))
    clear = (low > 0) | (high < 0)
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": mean,
        "y": [safe(name) for name in table.index],
        "error_x": {"type": "data", "array": high - mean, "arrayminus": mean - low, "color": GREY, "thickness": 1.5},
        "marker": {
            "size": 11,
            "symbol": np.where(clear, "circle", "circle-open").tolist(),
            "color": np.where(clear, np.where((mean < 0) == higher_is_better, NEGATIVE, BLUE), GREY).tolist(),
        },
        "customdata": [[safe(name), a, b] for name, a, b in zip(table.index, low, high, strict=True)],
        "hovertemplate": "%{customdata[0]}: %{x:.3f} (%{customdata[1]:.3f} to %{customdata[2]:.3f})<extra></extra>",
    }
    drawn = figure(
        [trace],
        rows_height(len(table), 32),
        xaxis=axis(title, zeroline=True, zerolinecolor=GREY, rangemode="tozero"),
        yaxis=name_axis(table.index, MOST_ROWS, range=[len(table) - 0.5, -0.5]),
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )
    return Chart(drawn, alt, table)
