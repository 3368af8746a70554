"""A heatmap with named rows and columns, whose cells can be clicked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcore.figures.style import DIVERGING, SEQUENTIAL, UNDRAWN, Chart, figure, name_axis, safe

NUMBERED_SIDE = 14
CLICKABLE_CELLS = 1600


def heatmap(
    table: pd.DataFrame,
    title: str,
    alt: str,
    signed: bool = False,
    number: str = ".2f",
    clickable: bool = False,
    overlay: Sequence[dict[str, Any]] = (),
    height: int | None = None,
    **layout: Any,
) -> Chart:
    """Draw `table`, first row at the top. `overlay` traces use `safe(name)` coordinates.

    A click gives the cell's row, column and value as its customdata. In a large table the strongest cells click.
    """
    z = table.to_numpy(np.float32)
    rows, columns = [safe(name) for name in table.index], [safe(name) for name in table.columns]
    top = float(np.nanmax(np.abs(z), initial=0)) or 1.0
    scale_title = title
    if z.size > CLICKABLE_CELLS and (filled := np.abs(z[np.abs(z) > 0])).size:
        top = float(np.quantile(filled, 0.95))  # or a few strong cells would leave all the tiny ones invisible
        scale_title += " (the strongest 5% share the last colour)"
    numbered = z.shape[1] <= NUMBERED_SIDE and z.shape[0] <= 2 * NUMBERED_SIDE
    gap = 1 if max(z.shape) <= 60 else 0
    traces = [
        {
            "type": "heatmap",
            "z": z,
            "x": columns,
            "y": rows,
            "colorscale": DIVERGING if signed else SEQUENTIAL,
            "zmin": -top if signed else 0,
            "zmax": top,
            "xgap": gap,
            "ygap": gap,
            "hoverongaps": False,
            "showscale": not numbered,
            "hovertemplate": f"%{{y}}<br>%{{x}}<br>{title}: %{{z:{number}}}<extra></extra>",
            "colorbar": {"title": {"text": scale_title, "side": "right"}, "thickness": 12, "outlinewidth": 0},
        },
        *overlay,
    ]
    if numbered or clickable:
        # Heatmaps send no clicks and ignore the page's text colour, so points laid over the cells do both.
        strength = np.nan_to_num(np.abs(z), nan=-1).ravel()
        cells = np.argsort(-strength, kind="stable")[: min(CLICKABLE_CELLS, int((strength >= 0).sum()))]
        i, j = np.unravel_index(cells, z.shape)
        every_cell = z.size <= CLICKABLE_CELLS
        traces.append(
            {
                "type": "scatter",
                "mode": "text" if numbered else "markers",
                "x": [columns[k] for k in j],
                "y": [rows[k] for k in i],
                "text": [format(value, number) for value in z[i, j]] if numbered else None,
                "textfont": {"size": 11},
                "customdata": np.column_stack([i, j, z[i, j]]).astype(float),
                "marker": {} if numbered else UNDRAWN,
                "hovertemplate": f"%{{y}}<br>%{{x}}<br>{title}: %{{customdata[2]:{number}}}<extra></extra>",
                "showlegend": False,
            }
        )
        if every_cell:
            traces[0] = {key: value for key, value in traces[0].items() if key != "hovertemplate"}
            traces[0]["hoverinfo"] = "skip"
        layout.setdefault("hoverdistance", -1 if every_cell else 2)
    height = height or int(np.clip(30 * len(rows) + 140, 320, 680))
    ticks = {"tickfont": {"size": 10 if max(z.shape) > 25 else 12}, "fixedrange": True}
    slant = 0 if len(columns) * max(map(len, columns), default=0) <= 56 else -45 if len(columns) <= 24 else -90
    axes = {
        "xaxis": name_axis(table.columns, 44, range=[-0.5, len(columns) - 0.5], tickangle=slant, **ticks),
        "yaxis": name_axis(table.index, (height - 140) // 12, range=[len(rows) - 0.5, -0.5], **ticks),
    }
    return Chart(figure(traces, height, **(axes | layout)), alt, table)
