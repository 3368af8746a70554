"""The label matrix three ways: true, masked and recovered."""

from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.incomplete.recovery import Window
from mlcore.analysis.incomplete.settings import Cell
from mlcore.figures.style import (
    GOLD,
    GREY,
    INFERRED,
    MISTAKE,
    OFF,
    ON,
    UNDRAWN,
    UNKNOWN,
    Chart,
    figure,
    safe,
    short,
    tint,
)

PANELS = ("True", "Masked", "Recovered")
GROUNDS = (OFF.colour, UNKNOWN.colour, tint(INFERRED.colour, 0.22))
WORDS = {1: "on", 0: "off"}


def three_ways(window: Window, selected: Cell | None = None, panels: int = 3) -> Chart:
    """Labels run down and rows across. A click gives [panel, row, label] positions as its customdata."""
    truth, shown, recovered, inferred = (
        table.to_numpy().T for table in (window.truth, window.shown, window.recovered, window.inferred)
    )
    rows, labels = window.truth.index, window.truth.columns
    stride = len(rows) + 1

    def side_by_side(*values: Any, gap: Any = False) -> np.ndarray:
        cells = np.full((len(labels), panels, stride), gap)
        for k, value in enumerate(values[:panels]):
            cells[:, k, :-1] = value
        return cells.reshape(len(labels), -1)[:, :-1]

    def marks(name: str, colour: str, symbol: str, *where: Any, size: int = 9) -> dict[str, Any]:
        y, x = np.nonzero(side_by_side(*where))
        marker = {"color": colour, "symbol": symbol, "size": size}
        steady = {"hoverinfo": "skip", "unselected": {"marker": {"opacity": 1}}}
        return {"type": "scatter", "mode": "markers", "name": name, "x": x, "y": y, "marker": marker, **steady}

    ground = side_by_side(np.isnan(truth), shown != truth, 2 * inferred, gap=np.nan)
    said, wrong = inferred & (recovered == 1), inferred & (recovered == 1 - truth)
    y, x = np.nonzero(~np.isnan(ground))
    cells = np.column_stack([x // stride, x % stride, y]).tolist()
    traces = [
        {
            "type": "heatmap",
            "z": ground,
            "zmin": 0,
            "zmax": 2,
            "colorscale": [[k / 2, colour] for k, colour in enumerate(GROUNDS)],
            "showscale": False,
            "xgap": 2,
            "ygap": 2,
            "hoverinfo": "skip",
        },
        marks(ON.name, ON.colour, ON.symbol, truth == 1, shown == 1, (shown == 1) & ~inferred),
        marks(UNKNOWN.name, GOLD, UNKNOWN.symbol, np.isnan(truth), np.isnan(shown), size=6),
        marks("inferred on", INFERRED.colour, INFERRED.symbol, False, False, said & ~wrong),
        marks("false alarm", MISTAKE.colour, MISTAKE.symbol, False, False, said & wrong),
        marks("missed", MISTAKE.colour, "circle-open", False, False, ~said & wrong),
        {
            "type": "scatter",
            "mode": "markers",
            "x": x,
            "y": y,
            "customdata": cells,
            "hovertext": _hovers(window, cells),
            "hoverinfo": "text",
            "marker": UNDRAWN,
            "showlegend": False,
        },
    ]
    height = max(19 * len(labels), 130) + 160
    starts = stride * np.arange(panels)
    fixed = {"tickmode": "array", "showgrid": False, "zeroline": False, "fixedrange": True, "automargin": True}
    drawn = figure(
        traces,
        height,
        xaxis={
            "tickvals": (starts[:, None] + np.arange(len(rows))).ravel(),
            "ticktext": [short(name, 16) for name in rows] * panels,
            "tickangle": -90,
            "tickfont": {"size": 10},
            "range": [-0.6, ground.shape[1] - 0.4],
            **fixed,
        },
        yaxis={
            "tickvals": np.arange(len(labels)),
            "ticktext": [short(name) for name in labels],
            "range": [len(labels) - 0.4, -0.6],
            **fixed,
        },
        annotations=[
            {"text": f"<b>{title}</b>", "x": start - 0.5, "y": 1, "yref": "paper", "showarrow": False}
            | {"xanchor": "left", "yanchor": "bottom"}
            for title, start in zip(PANELS, starts.tolist(), strict=False)
        ],
        shapes=_outlines(starts + rows.get_loc(selected[0]), labels.get_loc(selected[1])) if selected else [],
        legend={"orientation": "h", "x": 0, "y": 1 + 26 / (height - 150), "yanchor": "bottom", "itemclick": False},
        margin={"l": 10, "r": 10, "t": 56, "b": 10},
        hoverdistance=-1,
    )
    alt = (
        f"{len(labels)} labels of {len(rows)} rows as they are, as masked and as recovered. Of {inferred.sum()} "
        f"inferred cells, {(said & wrong).sum()} are false alarms and {(~said & wrong).sum()} are missed."
    )
    tables = (window.truth, window.shown, window.recovered, window.scores.where(window.inferred))
    return Chart(drawn, alt, pd.concat([table.stack() for table in tables], axis=1, keys=[*PANELS, "Score"]))


def _hovers(window: Window, cells: list[list[int]]) -> list[str]:
    panels = [table.to_numpy() for table in (window.truth, window.shown, window.recovered)]
    scores, inferred = window.scores.to_numpy(), window.inferred.to_numpy()
    rows, labels = ([safe(name) for name in names] for names in window.truth.axes)
    texts = []
    for panel, i, j in cells:
        value = WORDS.get(panels[panel][i, j], "unknown")
        if panel == 2 and inferred[i, j]:
            value = f"inferred {value}, score {scores[i, j]:.2f}; truly {WORDS.get(panels[0][i, j], 'unknown')}"
        texts.append(f"{rows[i]}<br>{labels[j]}<br>{value}")
    return texts


def _outlines(columns: np.ndarray, row: int) -> list[dict[str, Any]]:
    line = {"color": GREY, "width": 2.5}
    return [
        {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": row - 0.5, "y1": row + 0.5, "line": line}
        for x in columns.tolist()
    ]
