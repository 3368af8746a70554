"""A heatmap with named rows and columns, whose cells can be clicked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcore.figures.style import NEGATIVE, POSITIVE, Chart, figure, name_axis, safe, tint

NUMBERED_SIDE = 14
MANY_CELLS = 1600
NAMED_COLUMNS = 44
# The pixels that a column's name needs, by its slant.
COLUMN_WIDTHS = {0: 10, -45: 17, -90: 11}
# The opacity of zero, of a typical cell at the least, and of the strongest. Text stays readable on the last.
FAINTEST, TYPICAL, STRONGEST = 0.05, 0.3, 0.88


def heatmap(
    table: pd.DataFrame,
    title: str,
    alt: str,
    signed: bool = False,
    number: str = ".2f",
    clickable: bool = False,
    overlay: Sequence[dict[str, Any]] = (),
    height: int | None = None,
    floor: float = 0,
    **layout: Any,
) -> Chart:
    """Draw `table`, first row at the top. `overlay` traces use `safe(name)` coordinates.

    If `clickable`, a click gives the cell's row, column and value as its customdata. Unless `signed`, the colours
    start at `floor`.
    """
    z = table.to_numpy(np.float32)
    rows, columns = [safe(name) for name in table.index], [safe(name) for name in table.columns]
    filled = np.abs(z[np.abs(z) > 0])
    top, scale_title = float(filled.max(initial=0)) or 1.0, title
    if z.size > MANY_CELLS and filled.size and (most := float(np.quantile(filled, 0.98))) < top:
        top, scale_title = most, f"{title} (the strongest 2% share the last colour)"
    numbered = z.shape[1] <= NUMBERED_SIDE and z.shape[0] <= 2 * NUMBERED_SIDE
    gap = 1 if max(z.shape) <= 60 else 0
    traces = [
        {
            "type": "heatmap",
            "z": z,
            "x": columns,
            "y": rows,
            "meta": {"clickable": clickable},
            "colorscale": _colour_scale(float(np.median(filled)) / top if filled.size else 1, signed),
            "zmin": -top if signed else floor,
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
    cell_width = 0.0
    if numbered:
        # A heatmap's own text ignores the page's text colour, so the numbers are points laid over the cells.
        i, j = np.nonzero(~np.isnan(z))
        texts = [format(value, number) for value in z[i, j].tolist()]
        place = {"x": [columns[k] for k in j], "y": [rows[k] for k in i]}
        look = {"textfont": {"size": 11}, "hoverinfo": "skip", "showlegend": False}
        traces.append({"type": "scatter", "mode": "text", "text": texts, **place, **look})
        cell_width = 5.6 * max(map(len, texts), default=0) + 4
    height = height or int(np.clip(30 * len(rows) + 140, 320, 680))
    ticks = {"tickfont": {"size": 10 if max(z.shape) > 25 else 12}, "fixedrange": z.size <= MANY_CELLS}
    slant = 0 if len(columns) * max(map(len, columns), default=0) <= 56 else -45 if len(columns) <= 24 else -90
    axes = {
        "xaxis": name_axis(table.columns, NAMED_COLUMNS, range=[-0.5, len(columns) - 0.5], tickangle=slant, **ticks),
        "yaxis": name_axis(table.index, (height - 140) // 12, range=[len(rows) - 0.5, -0.5], **ticks),
    }
    # On a narrower screen the chart scrolls sideways, where its names and numbers would overprint.
    beside = 6 * max(map(len, axes["yaxis"]["ticktext"]), default=0) + (30 if numbered else 90)
    meta = {"least_width": int(beside + max(cell_width, COLUMN_WIDTHS[slant]) * len(axes["xaxis"]["ticktext"]))}
    return Chart(figure(traces, height, **(axes | {"meta": meta} | layout)), alt, table)


def _colour_scale(typical: float, signed: bool) -> list[list[Any]]:
    """Colours that deepen fast enough for a cell at `typical`, a share of the scale, to be seen."""
    wanted = (TYPICAL - FAINTEST) / (STRONGEST - FAINTEST)
    power = float(np.clip(np.log(wanted) / np.log(min(typical, wanted)), 0.35, 1))
    depths = np.linspace(0, 1, 9)
    stops = [(depth ** (1 / power), round(FAINTEST + depth * (STRONGEST - FAINTEST), 3)) for depth in depths.tolist()]
    if not signed:
        return [[at, tint(POSITIVE, opacity)] for at, opacity in stops]
    below = [[0.4999 * (1 - at), tint(NEGATIVE, opacity)] for at, opacity in reversed(stops)]
    return below + [[0.5 + at / 2, tint(POSITIVE, opacity)] for at, opacity in stops]
