"""Scores of orders: against n, against chance and against each other."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.chains.chance import CutEffect
from mlcore.analysis.chains.comparison import YOURS, Verdict, in_words
from mlcore.analysis.chains.scoring import BR, ENSEMBLE, GCC, NCC, RANDOM, Sweep
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.figures.basic import intervals, lines
from mlcore.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    PURPLE,
    RED,
    TEAL,
    Chart,
    axis,
    figure,
    safe,
    short,
    tint,
)

COLOURS = {YOURS: RED, NCC: BLUE, GCC: ORANGE, RANDOM: GREY, BR: GREEN, ENSEMBLE: PURPLE}
PIN_COLOURS = (TEAL, PINK)
LEAST_SPAN = 0.04


def sweep_chart(sweep: Sweep, metric: str) -> Chart:
    title = FLAT_METRICS[metric].title
    alt = f"{title} of NCC against n, beside GCC, a random order and no chain."
    chart = lines(sweep.tables[metric], "n", title, alt, (GCC, RANDOM, BR), COLOURS, 340, dtick=1)
    # A tight axis would make differences in the third decimal look large.
    low, high = chart.table.min(axis=None), chart.table.max(axis=None)
    margin = max((LEAST_SPAN - (high - low)) / 2, 0.08 * (high - low))
    chart.figure.layout.yaxis.range = [low - margin, high + margin]
    return chart


def chance_chart(
    random: np.ndarray | None, accuracies: Mapping[str, float], height: int = 230, among: str = "Random orders"
) -> Chart:
    """A histogram of many orders' accuracy, titled `among`, over a named row for each order or method."""
    titles = list(accuracies)
    colours = [COLOURS.get(title, PIN_COLOURS[k % 2]) for k, title in enumerate(titles)]
    rows_height = 24 * len(titles)
    split = rows_height / (rows_height + height)
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "markers+text",
            "x": list(accuracies.values()),
            "y": list(range(len(titles))),
            "marker": {"color": colours, "size": 11, "symbol": ["diamond" if t == YOURS else "circle" for t in titles]},
            "texttemplate": "%{x:.3f}",
            "textposition": "middle right",
            "cliponaxis": False,
            "hovertext": [safe(title) for title in titles],
            "hovertemplate": "%{hovertext}: %{x:.4f}<extra></extra>",
        }
    ]
    shapes: list[dict[str, Any]] = []
    table = pd.DataFrame({"Order": titles, "Accuracy": list(accuracies.values())})
    if random is not None:
        counts, edges = np.histogram(random, int(np.clip(len(random) // 4, 6, 30)), _span(random))
        bar = {"type": "bar", "x": (edges[:-1] + edges[1:]) / 2, "y": counts, "width": float(edges[1] - edges[0])}
        hover = "%{y} orders near %{x:.3f}<extra></extra>"
        traces.append(bar | {"yaxis": "y2", "marker": {"color": tint(GREY, 0.55)}, "hovertemplate": hover})
        low, high = np.quantile(random, [0.05, 0.95]).tolist()
        shapes.append(_upright("rect", low, high, fillcolor=tint(GREY, 0.12), line={"width": 0}, layer="below"))
        table = pd.concat([table, pd.DataFrame({"Order": among, "Accuracy": random})], ignore_index=True)
    if YOURS in accuracies:
        shapes.append(_upright("line", accuracies[YOURS], accuracies[YOURS], line={"color": RED, "width": 2}))
    low, high = _span(table["Accuracy"].to_numpy())
    drawn = figure(
        traces,
        height + rows_height + 50,
        xaxis=axis("Cross-validated accuracy", range=[low - 0.04 * (high - low), high + 0.1 * (high - low)]),
        yaxis=axis(
            domain=[0, split - 0.02],
            tickvals=list(range(len(titles))),
            ticktext=[short(title) for title in titles],
            range=[len(titles) - 0.5, -0.5],
        ),
        yaxis2=axis("" if random is None else among, domain=[split, 1], showgrid=False, showticklabels=False),
        shapes=shapes,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 5, "b": 10},
    )
    listing = ", ".join(f"{title} {value:.3f}" for title, value in accuracies.items())
    return Chart(drawn, f"Accuracy among {among.lower()}: {listing}.", table)


def differences_chart(verdict: Verdict, metric: str = "accuracy") -> Chart:
    title = f"{FLAT_METRICS[metric].title} minus that of {short(in_words(verdict.rival))}"
    alt = f"Paired differences with 95% intervals. {verdict.finding}"
    return intervals(verdict.differences, title, alt, higher_is_better=FLAT_METRICS[metric].higher_is_better)


def cut_chart(effect: CutEffect) -> Chart:
    rules, random = list(effect.accuracy.index), effect.random
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "marker": {"opacity": 0},  # markers pad the axis
            "name": "Nine in ten random orders",
            "x": [value for rule in rules for value in (random["low"][rule], random["high"][rule], None)],
            "y": [rule for rule in rules for _ in range(3)],
            "line": {"color": tint(GREY, 0.45), "width": 22},
            "hovertemplate": "%{x:.3f}<extra></extra>",
        }
    ]
    for title, symbol in zip(effect.accuracy, ("diamond", "circle"), strict=True):
        marker = {"color": COLOURS[title], "symbol": symbol, "size": 13}
        points = {"x": effect.accuracy[title].to_numpy(), "y": rules, "hovertemplate": "%{x:.3f}"}
        traces.append({"type": "scatter", "mode": "markers", "name": title, "marker": marker, **points})
    drawn = figure(traces, 250, xaxis=axis("Cross-validated accuracy"), yaxis=axis(range=[1.6, -0.6], type="category"))
    table = effect.accuracy.join(random.add_prefix("Random orders, ")).rename_axis("Rule")
    return Chart(drawn, f"Accuracy under each rule. {effect.finding}", table)


def _upright(kind: str, left: float, right: float, **style: Any) -> dict[str, Any]:
    return {"type": kind, "x0": left, "x1": right, "yref": "paper", "y0": 0, "y1": 1, **style}


def _span(values: np.ndarray) -> tuple[float, float]:
    margin = 0.0005 * (np.ptp(values) < 0.001)
    return float(values.min() - margin), float(values.max() + margin)
