"""Charts of mistakes spreading down a chain."""

from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.chains.findings import propagation as findings
from mlcore.analysis.chains.propagation import Propagation, Trace
from mlcore.figures.style import (
    BLUE,
    GREEN,
    GREY,
    MISTAKE,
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

FED = {"predicted": "Fed predicted labels", "true": "Fed true labels"}
LINK_HEIGHT = 22
# Above the axis, which is at the top so that it shows before a long chain is scrolled.
_LEGEND = {"orientation": "h", "x": 0, "xref": "container", "y": 1, "yref": "container", "yanchor": "top"}


def propagation_chart(result: Propagation) -> Chart:
    """Each link's F1 when fed predicted and true earlier labels, first link at the top."""
    f1, names = result.f1.rename(columns=FED), [safe(name) for name in result.f1.index]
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
    for title, colour, symbol in ((FED["predicted"], BLUE, "circle"), (FED["true"], GREEN, "diamond-open")):
        marker = {
            "color": colour,
            "symbol": symbol,
            "size": 9,
            "line": {"width": 1.5, "color": colour},
        }
        points = {"x": f1[title].to_numpy(), "y": names, "hovertemplate": "%{y}: %{x:.3f}"}
        traces.append({"type": "scatter", "mode": "markers", "name": title, "marker": marker, **points})
    drawn = figure(
        traces,
        _height(len(f1)),
        xaxis=axis("F1 of the link", side="top", range=[-0.04, 1.04], fixedrange=True),
        legend=_LEGEND,
        yaxis=_links_axis(f1.index),
        margin={"l": 10, "r": 10, "t": 75, "b": 10},
    )
    return Chart(drawn, f"F1 of each link. {findings.cost(result)}", f1.rename_axis("Link"))


def trace_chart(trace: Trace) -> Chart:
    """A bar per link against its threshold, with its answer. A click gives the label as customdata."""
    before, after, labels = trace.before, trace.after, trace.truth.index
    names, every = [safe(name) for name in labels], pd.concat([before.scores, after.scores, trace.thresholds])
    low, high = min(every.min(), 0), max(every.max(), 1)
    click = {"y": names, "customdata": [[name] for name in labels], "showlegend": False}
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "orientation": "h",
            "x": after.scores.to_numpy(),
            "marker": {"color": np.where(after.answers, ON.colour, tint(GREY, 0.45)).tolist()},
            "hovertemplate": "%{y}: %{x:.3f}<extra></extra>",
            **click,
        },
        _strokes("Threshold", trace.thresholds, names, GREY, 17),
        *([_strokes("Before the flip", before.scores, names, ORANGE, 10)] if trace.flipped else []),
    ]
    answers = name_axis(labels, len(labels), range=[len(labels) - 0.5, -0.5], overlaying="y", side="right")
    # The right-hand axis, which carries the answers, is drawn only if a trace uses it.
    traces.append({"type": "scatter", "x": [], "y": [], "yaxis": "y2", "showlegend": False})
    drawn = figure(
        traces,
        _height(len(labels)),
        xaxis=axis(
            "The link's score", range=[low - 0.02, high + 0.02], tickvals=[0, 0.5, 1], side="top", fixedrange=True
        ),
        legend=_LEGEND,
        meta={"least_width": 400},
        yaxis=_links_axis(labels),
        yaxis2=answers | {"ticktext": _answers(trace), "fixedrange": True},
        hovermode="y",
        showlegend=True,
        margin={"l": 10, "r": 125, "t": 75, "b": 10},
    )
    columns = {
        "Truth": trace.truth,
        "Threshold": trace.thresholds,
        "Score before the flips": before.scores,
        "Answer before the flips": before.answers,
        "Flipped": labels.isin(trace.flipped),
        "Score": after.scores,
        "Answer": after.answers,
        "After the last step": after.labels,
    }
    alt = f"One row's score at each link. {findings.trace(trace)} {findings.last_step(trace)}"
    return Chart(drawn, alt, pd.DataFrame(columns).rename_axis("Link"))


def _answers(trace: Trace) -> list[str]:
    notes, wrong = [], set(trace.wrong)
    for name, on in trace.after.answers.items():
        note = "on" if on else "off"
        if name in trace.flipped:
            note += ", flipped"
        if name == trace.after.added:
            note += ", added last"
        if name in wrong:
            note += f" <span style='color:{MISTAKE.colour}'><b>{MISTAKE.glyph} wrong</b></span>"
        notes.append(f"{note} {UNKNOWN.glyph}" if np.isnan(trace.truth[name]) else note)
    return notes


def _strokes(title: str, values: pd.Series, names: list[str], colour: str, size: int) -> dict[str, Any]:
    marker = {"symbol": "line-ns-open", "color": colour, "size": size, "line": {"width": 2}}
    points = {"x": values.to_numpy(), "y": names, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "markers", "name": title, "marker": marker, **points}


def _height(links: int) -> int:
    """Every link has a line of its own however long the chain, so that no name or answer is lost."""
    return LINK_HEIGHT * links + 100


def _links_axis(names: Any) -> dict[str, Any]:
    return name_axis(names, len(names), 24, range=[len(names) - 0.5, -0.5], fixedrange=True)
