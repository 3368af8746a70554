"""An undirected graph of labels."""

from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np

from mlcore.figures.style import BLUE, GREY, NEGATIVE, POSITIVE, RED, UNDRAWN, Chart, figure, safe, short_names, tint

NAMED_NODES = 60
WIDTHS = 4
HIDDEN_AXIS = {"visible": False}

Places = Mapping[Hashable, Any]


def place_nodes(graph: nx.Graph) -> Places:
    """Evenly spread positions in which linked nodes lie close together."""
    if len(graph) < 3:
        return nx.circular_layout(graph)
    hops = nx.floyd_warshall_numpy(graph, weight=None)
    # Stress majorisation; all far pairs count alike, which fills the space evenly.
    target = np.minimum(hops, 4) ** 0.7
    squares = target**2 - (target**2).mean(axis=0)
    xy = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)[1][:, :-3:-1]  # classical scaling, to start
    xy = xy + np.random.default_rng(0).normal(0, 0.01, xy.shape)
    for _ in range(150):
        apart = np.hypot(xy[:, None, 0] - xy[:, 0], xy[:, None, 1] - xy[:, 1])
        pull = target / np.maximum(apart, 1e-9)
        xy = (pull.sum(axis=1)[:, None] * xy - pull @ xy) / len(xy)
    return dict(zip(graph, _spread(xy), strict=True))


def _spread(xy: np.ndarray) -> np.ndarray:
    """Push close nodes apart within the unit square, further sideways, where their names go."""
    xy = (xy - xy.min(axis=0)) / np.maximum(np.ptp(xy, axis=0), 1e-9)
    room = np.array([1.15, 0.7]) / np.sqrt(max(len(xy), 30))
    xy += np.random.default_rng(0).normal(0, 1e-3, xy.shape)
    for _ in range(40):
        offsets = (xy[:, None] - xy) / room
        apart = np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-9)
        xy = (xy + 0.4 * room * (offsets / apart * np.maximum(1 - apart, 0)).sum(axis=1)).clip(0, 1)
    return xy


def network(
    graph: nx.Graph, title: str, alt: str, places: Places | None = None, selected: str | None = None, height: int = 520
) -> Chart:
    """Edges are as wide as their "weight" (orange and dotted if negative), nodes as large as their "size".

    A click on a node gives its name as customdata.
    """
    places = places or place_nodes(graph)
    edges = nx.to_pandas_edgelist(graph, "first", "second").reindex(columns=["first", "second", "weight"])
    weights = edges["weight"].to_numpy(float)
    band = np.ceil(WIDTHS * np.abs(weights) / (np.abs(weights).max(initial=0) or 1)) * np.sign(weights)
    ends = np.full((len(edges), 3, 2), np.nan)
    for k, column in enumerate(("first", "second")):
        ends[:, k] = np.reshape([places[name] for name in edges[column]], (-1, 2))
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": ends[band == level, :, 0].ravel(),
            "y": ends[band == level, :, 1].ravel(),
            "line": {
                "width": 1.2 * abs(level),
                "color": tint(POSITIVE if level > 0 else NEGATIVE, 0.25 + 0.1 * abs(level)),
                "dash": "solid" if level > 0 else "dot",
            },
            "hoverinfo": "skip",
        }
        for level in np.unique(band).tolist()
    ]
    middles = ends[:, :2].mean(axis=1)
    traces.append(
        {
            "type": "scatter",
            "mode": "markers",
            "x": middles[:, 0],
            "y": middles[:, 1],
            "marker": UNDRAWN,
            "hovertext": [f"{safe(a)}<br>{safe(b)}<br>{title}: {w:.3f}" for a, b, w in edges.itertuples(index=False)],
            "hoverinfo": "text",
        }
    )
    nodes = list(graph)
    sizes = np.array([size for _, size in graph.nodes(data="size", default=1)], float)
    named = set(np.argsort([-graph.degree(name) for name in nodes], kind="stable")[:NAMED_NODES].tolist())
    xy = np.reshape([places[name] for name in nodes], (-1, 2))
    traces.append(
        {
            "type": "scatter",
            "mode": "markers+text",
            "x": xy[:, 0],
            "y": xy[:, 1],
            "text": [text if i in named or nodes[i] == selected else "" for i, text in enumerate(short_names(nodes))],
            "textposition": "top center",
            "textfont": {"size": 12 if len(nodes) <= 25 else 10},
            "cliponaxis": False,
            "hovertext": [safe(name) for name in nodes],
            "hoverinfo": "text",
            "customdata": [[name] for name in nodes],
            "marker": {
                "size": (7 + 15 * np.sqrt(sizes / (sizes.max(initial=0) or 1))).tolist(),
                "color": [RED if name == selected else BLUE if graph.degree(name) else GREY for name in nodes],
                "symbol": ["diamond" if name == selected else "circle" for name in nodes],
                "opacity": 1,
            },
        }
    )
    margin = {"l": 70, "r": 70, "t": 24, "b": 10}
    meta = {"least_width": int(min(140 + 24 * len(nodes), 720))}
    drawn = figure(traces, height, xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS, showlegend=False, margin=margin, meta=meta)
    return Chart(drawn, alt, edges.rename(columns={"weight": title}))
