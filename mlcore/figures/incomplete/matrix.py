"""The label matrix three ways: true, masked and recovered."""

from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.incomplete.cells import Window
from mlcore.analysis.incomplete.settings import Cell
from mlcore.figures.style import (
    GOLD,
    GREY,
    INFERRED,
    MISTAKE,
    OFF,
    ON,
    UNKNOWN,
    Chart,
    figure,
    safe,
    short_names,
    tint,
)
from mlcore.runtime.phrases import counted

PANELS = ("True", "Masked", "Recovered")
GROUNDS = (OFF.colour, UNKNOWN.colour, tint(INFERRED.colour, 0.22))
ROW_CHARACTERS = 22


def three_ways(window: Window, selected: Cell | None = None, panels: int = 3) -> Chart:
    """Labels run down and rows across. `clicked_cell` says what a click on it means."""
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
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": x,
            "y": y,
            "marker": marker,
            "hoverinfo": "skip",
        }

    ground = side_by_side(np.isnan(truth), shown != truth, 2 * inferred, gap=np.nan)
    said, wrong = inferred & (recovered == 1), inferred & (recovered == 1 - truth)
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
            "hovertext": side_by_side(*_hovers(window), gap=np.array("", object)),
            "hoverinfo": "text",
            "hoverongaps": False,
            "meta": {"clickable": True},
        },
        marks(ON.name, ON.colour, ON.symbol, truth == 1, shown == 1, (shown == 1) & ~inferred),
        marks(UNKNOWN.name, GOLD, UNKNOWN.symbol, np.isnan(truth), np.isnan(shown), size=6),
        marks("inferred on", INFERRED.colour, INFERRED.symbol, False, False, said & ~wrong),
        marks("false alarm", MISTAKE.colour, MISTAKE.symbol, False, False, said & wrong),
        marks("missed", MISTAKE.colour, "circle-open", False, False, ~said & wrong),
    ]
    height = max(19 * len(labels), 130) + 160
    starts = stride * np.arange(panels)
    fixed = {"tickmode": "array", "showgrid": False, "zeroline": False, "fixedrange": True, "automargin": True}
    drawn = figure(
        traces,
        height,
        xaxis={
            "tickvals": (starts[:, None] + np.arange(len(rows))).ravel(),
            "ticktext": [safe(_start(title)) for title in window.titles.values()] * panels,
            "tickangle": -90,
            "tickfont": {"size": 10},
            "range": [-0.6, ground.shape[1] - 0.4],
            **fixed,
        },
        yaxis={
            "tickvals": np.arange(len(labels)),
            "ticktext": short_names(labels),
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
        meta={"least_width": 130 + 11 * ground.shape[1]},
    )
    alt = (
        f"{counted(len(labels), 'label')} of {counted(len(rows), 'row')} as they are, as masked and as recovered. "
        f"Inferred cells: {inferred.sum()}; false alarms: {(said & wrong).sum()}; missed: {(~said & wrong).sum()}."
    )
    tables = (window.truth, window.shown, window.recovered, window.scores.where(window.inferred))
    return Chart(drawn, alt, pd.concat([table.stack() for table in tables], axis=1, keys=[*PANELS, "Score"]))


def clicked_cell(window: Window, line: int, column: int) -> tuple[str, Cell]:
    """The panel and the cell at a place in the chart."""
    panel, row = divmod(column, len(window.truth) + 1)
    return PANELS[panel], (window.truth.index[row], window.truth.columns[line])


def _hovers(window: Window) -> list[np.ndarray]:
    """Labels × rows of text, for each panel."""
    truth, shown, recovered = (
        np.select([table == 1, table == 0], ["on", "off"], "unknown").astype(object)
        for table in (window.truth, window.shown, window.recovered)
    )
    scores = np.char.mod("%.2f", window.scores.to_numpy()).astype(object)
    recovered = np.where(window.inferred, "inferred " + recovered + ", score " + scores + "; truly " + truth, recovered)
    names = np.array(
        [[f"{safe(row)}<br>{safe(label)}<br>" for label in window.truth] for row in window.titles.values()], object
    )
    return [(names + values).T for values in (truth, shown, recovered)]


def _start(title: str) -> str:
    return title if len(title) <= ROW_CHARACTERS else f"{title[: ROW_CHARACTERS - 1]}…"


def _outlines(columns: np.ndarray, row: int) -> list[dict[str, Any]]:
    line = {"color": GREY, "width": 2.5}
    return [
        {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": row - 0.5, "y1": row + 0.5, "line": line}
        for x in columns.tolist()
    ]
