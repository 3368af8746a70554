"""Charts of mistakes spreading down a chain."""

from typing import Any

import numpy as np

from mlcore.analysis.chains.propagation import FED_PREDICTED, FED_TRUE, Propagation, Trace
from mlcore.figures.basic import MOST_ROWS, rows_height
from mlcore.figures.style import (
    BLUE,
    GREEN,
    GREY,
    MISTAKE,
    OFF,
    ON,
    ORANGE,
    UNKNOWN,
    Chart,
    axis,
    figure,
    name_axis,
    safe,
    tint,
)


def propagation_chart(result: Propagation) -> Chart:
    """Each link's F1 when fed predicted and true earlier labels, first link at the top."""
    f1, names = result.f1, [safe(name) for name in result.f1.index]
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": np.column_stack([f1, np.full(len(f1), np.nan)]).ravel(),
            "y": [name for name in names for _ in range(3)],
            "line": {"color": tint(GREY, 0.6)},
            "hoverinfo": "skip",
            "showlegend": False,
        }
    ]
    for title, colour, symbol in ((FED_PREDICTED, BLUE, "circle"), (FED_TRUE, GREEN, "diamond-open")):
        marker = {
            "color": colour,
            "symbol": symbol,
            "size": 9 if len(f1) <= MOST_ROWS else 5,
            "line": {"width": 1.5, "color": colour},
        }
        points = {"x": f1[title].to_numpy(), "y": names, "hovertemplate": "%{y}: %{x:.3f}"}
        traces.append({"type": "scatter", "mode": "markers", "name": title, "marker": marker, **points})
    drawn = figure(traces, rows_height(len(f1)) + 20, xaxis=axis("F1 of the link"), yaxis=_links_axis(f1.index))
    return Chart(drawn, f"F1 of each link. {result.finding}", f1.rename_axis("Link"))


def trace_chart(trace: Trace) -> Chart:
    """A bar per link against the cut, with its answer and the truth. A click gives the label as customdata."""
    links, names = trace.links, [safe(name) for name in trace.links.index]
    truth, on, flipped = links["Truth"].to_numpy(), links["Answer"].to_numpy(), links["Flipped"].to_numpy()
    wrong = ~np.isnan(truth) & (on != (truth == 1))
    notes = [
        f"{'on' if said else 'off'}{' (flipped)' * flip} "
        + (f"<span style='color:{MISTAKE.colour}'><b>{MISTAKE.glyph} wrong</b></span>" * bad or UNKNOWN.glyph * blank)
        for said, flip, bad, blank in np.column_stack([on, flipped, wrong, np.isnan(truth)]).tolist()
    ]
    low, high = min(links["Score"].min(), links["First score"].min(), 0), max(links["Score"].max(), 1)
    click = {"y": names, "customdata": [[name] for name in links.index], "unselected": {"marker": {"opacity": 1}}}
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "orientation": "h",
            "x": links["Score"].to_numpy(),
            "marker": {"color": np.where(on, ON.colour, tint(GREY, 0.45)).tolist(), "line": {"color": OFF.colour}},
            "hovertemplate": "%{y}: %{x:.3f}<extra></extra>",
            "showlegend": False,
            **click,
        },
        {
            "type": "scatter",
            "mode": "text" if len(links) <= MOST_ROWS else "none",
            "x": [high + 0.03] * len(links),
            "text": notes,
            "textposition": "middle right",
            "hoverinfo": "none",
            "showlegend": False,
            **click,
        },
    ]
    if flipped.any():
        marker = {"symbol": "line-ns-open", "color": ORANGE, "size": 11, "line": {"width": 2}}
        before = {"x": links["First score"].to_numpy(), "y": names, "hoverinfo": "skip"}
        traces.append({"type": "scatter", "mode": "markers", "name": "Before the flip", "marker": marker, **before})
    cut = {"type": "line", "x0": trace.cut, "x1": trace.cut, "yref": "paper", "y0": 0, "y1": 1}
    drawn = figure(
        traces,
        rows_height(len(links)) + 20,
        xaxis=axis(f"Score (dashed: the cut, {trace.cut:.2f})", range=[low - 0.02, high + 0.62], tickvals=[0, 0.5, 1]),
        yaxis=_links_axis(links.index),
        shapes=[cut | {"line": {"color": GREY, "dash": "dash", "width": 1.5}}],
        hovermode="y",
    )
    return Chart(drawn, f"One row's score at each link. {trace.finding}", links.rename_axis("Link"))


def _links_axis(names: Any) -> dict[str, Any]:
    return name_axis(names, MOST_ROWS, range=[len(names) - 0.5, -0.5], fixedrange=True)
