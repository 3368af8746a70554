"""Chains as directed graphs, and how positions differ between orders."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from mlcore.analysis.chains.findings import orders as findings
from mlcore.analysis.chains.orders import candidates
from mlcore.chains.orders import Ordering
from mlcore.figures.basic import bars
from mlcore.figures.style import BLUE, FAINT, GREY, ORANGE, PALETTE, RED, Chart, axis, figure, safe, short_names, tint

STEP_HEIGHT = 30
APART = 1.1
NAMED_POSITIONS = 40


def chain_graph(ordering: Ordering) -> nx.DiGraph:
    """Nodes carry their "position" from 1; an edge carries the "score" that placed its end, and any "back_off"."""
    graph = nx.DiGraph()
    graph.add_nodes_from((name, {"position": p + 1}) for p, name in enumerate(ordering.names))
    for (first, second), step in zip(pairwise(ordering.names), ordering.steps[1:], strict=True):
        graph.add_edge(first, second, score=step.score, back_off=bool(step.dropped))
    return graph


def chains_table(gcc: Ordering, ncc: Ordering) -> pd.DataFrame:
    """Both orders by position, each label with the score that placed it."""
    columns: dict[str, Any] = {}
    for title, ordering in (("GCC", gcc), ("NCC", ncc)):
        columns |= {title: ordering.names, f"{title} score": [np.nan, *(step.score for step in ordering.steps[1:])]}
    return pd.DataFrame(columns, pd.RangeIndex(1, len(gcc.order) + 1, name="Position"))


def two_chains(gcc: Ordering, ncc: Ordering, n: int) -> Chart:
    """Both chains running down the page, with a line joining each label's two places.

    A label that stands elsewhere in the other chain is an orange diamond.
    """
    rows = [(name, p, ncc.names.index(name) + 1) for p, name in enumerate(gcc.names, 1)]
    apart = {name for name, a, b in rows if a != b}
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [x for name, *_ in rows if (name in apart) == differs for x in (-0.36, 0.36, None)],
            "y": [y for name, a, b in rows if (name in apart) == differs for y in (a, b, None)],
            "line": {"color": tint(ORANGE, 0.5 if len(rows) < 40 else 0.2) if differs else FAINT, "width": 1.2},
            "hoverinfo": "skip",
            "showlegend": False,
        }
        for differs in (False, True)
    ]
    traces += _chain_traces(gcc, -APART, apart) + _chain_traces(ncc, APART, apart)
    titles: dict[str, Any] = {
        "tickvals": [-APART, APART],
        "ticktext": ["<b>GCC</b>", f"<b>NCC, n = {n}</b>"],
        "tickfont": {"size": 15},
    }
    drawn = figure(
        traces,
        max(STEP_HEIGHT * len(rows), min(48 * len(rows), 420)) + 50,
        xaxis=axis(range=[-4.2, 4.2], side="top", showgrid=False, fixedrange=True, **titles),
        yaxis={"range": [len(rows) + 0.5, 0.5], "visible": False, "fixedrange": True},
        showlegend=False,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        meta={"least_width": 200 + 14 * min(max(map(len, gcc.names)), 24)},
    )
    alt = f"GCC: {' → '.join(gcc.names[:30])}. NCC with n = {n}: {' → '.join(ncc.names[:30])}."
    return Chart(drawn, alt, chains_table(gcc, ncc))


def _chain_traces(ordering: Ordering, x: float, apart: Collection[str]) -> list[dict[str, Any]]:
    names, places = ordering.names, np.arange(1, len(ordering.order) + 1)
    outer, inner = ("middle left", "middle right") if x < 0 else ("middle right", "middle left")
    written = [f"{name}  {p} " if x < 0 else f" {p}  {name}" for p, name in enumerate(short_names(names, 24), 1)]
    line = {"type": "scatter", "mode": "lines", "x": [x, x], "y": [1, len(names)], "hoverinfo": "skip"}
    arrows = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [x] * (len(names) - 1),
        "y": places[:-1] + 0.5,
        "marker": {"symbol": "triangle-down", "size": 8, "color": GREY},
        "text": [findings.arrow(step) for step in ordering.steps[1:]],
        "textposition": inner,
        "textfont": {"size": 11},
        "hoverinfo": "skip",
    }
    nodes = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [x] * len(names),
        "y": places,
        "marker": {
            "symbol": ["diamond" if name in apart else "circle" for name in names],
            "color": [ORANGE if name in apart else BLUE for name in names],
            "size": 12,
        },
        "text": written,
        "textposition": outer,
        "textfont": {"size": 13 if max(map(len, names)) <= 20 else 12},
        "cliponaxis": False,
        "hovertext": [safe(name) for name in names],
        "hoverinfo": "text",
    }
    return [line | {"line": {"color": GREY, "width": 1.5}}, arrows, nodes]


def positions_chart(
    orders: Mapping[str, Sequence[str]], selected: str | None = None, marked: str | None = None
) -> Chart:
    """A line per label through its position in each order; labels that never move are grey.

    selected: a label to draw boldly. marked: an order whose column is shaded.
    """
    titles, names = list(orders), list(next(iter(orders.values())))
    places = [{name: p for p, name in enumerate(order, 1)} for order in orders.values()]
    table = pd.DataFrame([[place[name] for place in places] for name in names], names, titles).rename_axis("Label")
    moves, few = (table.nunique(axis=1) > 1).to_numpy(), len(names) <= NAMED_POSITIONS
    colours = np.where(moves, np.array(PALETTE[:7])[np.cumsum(moves) % 7], GREY)
    colours[table.index == selected] = RED
    traces = []
    # One trace per colour, with gaps, draws hundreds of labels as quickly as a few.
    for colour in dict.fromkeys(colours.tolist()):
        part = table[colours == colour]
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers" if few else "lines",
                "x": np.tile([*range(len(titles)), np.nan], len(part)),
                "y": np.column_stack([part, np.full(len(part), np.nan)]).ravel(),
                "line": {"color": colour, "width": 3.5 if colour == RED else 1.6 if few else 0.6},
                "marker": {"size": 5},
                "opacity": 0.45 if colour == GREY else 0.9,
                "hovertext": [safe(name) for name in part.index for _ in range(len(titles) + 1)],
                "hovertemplate": "%{hovertext}: position %{y}<extra></extra>",
            }
        )
    ticks: dict[str, Any] = {
        "tickvals": list(range(1, len(names) + 1)),
        "ticktext": short_names(names, 20),
    }
    span: dict[str, Any] = {"range": [len(names) + 0.6, 0.4], "showgrid": False, "fixedrange": True}
    last: dict[str, Any] = ticks | {"ticktext": short_names(orders[titles[-1]], 20)}
    # The right-hand axis, with the last order's names, is drawn only if a trace uses it.
    traces.append({"type": "scatter", "x": [], "y": [], "yaxis": "y2"})
    column = titles.index(marked) if marked in titles else None
    shade = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "fillcolor": tint(BLUE, 0.13), "line": {"width": 0}}
    drawn = figure(
        traces,
        int(np.clip(19 * len(names) + 70, 260, 720 if few else 520)),
        xaxis=axis(tickvals=list(range(len(titles))), ticktext=short_names(titles, 24), showgrid=False),
        yaxis=axis("" if few else "Position", **span, **(ticks if few else {})),
        yaxis2=axis("", overlaying="y", side="right", visible=few, **span, **last),
        shapes=[] if column is None else [shade | {"x0": column - 0.3, "x1": column + 0.3, "layer": "below"}],
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        meta={"least_width": 40 * len(titles) + (12 * min(max(map(len, names)), 20) if few else 60) + 40},
    )
    return Chart(drawn, f"Each label's position in {len(titles)} orders; {moves.sum()} of {len(names)} move.", table)


def candidates_chart(made: Ordering, position: int, measure: str) -> Chart:
    """The best candidates for this 0-based position."""
    scores = candidates(made, position)
    colours = [BLUE] + [tint(GREY, 0.55)] * (len(scores) - 1)
    alt = f"Candidates' scores. {findings.why_next(made, position)}"
    chart = bars(scores, findings.score_title(made, position, measure), alt, colours)
    # It stands in a narrow column.
    return chart.with_layout(yaxis={"ticktext": short_names(scores.index, 20)}, margin={"r": 30})
