"""The part of a hierarchy around one class: an icicle for a tree, layers for a DAG. Both read from left to right."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.index import HierarchyIndex
from mlcore.figures.style import BLUE, GREEN, GREY, ORANGE, Chart, figure, safe, short, tint
from mlcore.runtime.phrases import counted

HEIGHT = 440
COLUMNS = 4
CHARACTERS_ACROSS = 72
# As shares of the height.
NAMED_SPAN, VISIBLE_SPAN, LEAST_FOCUS = 12 / HEIGHT, 1.5 / HEIGHT, 0.6
LINE_SPAN = 18 / HEIGHT
WHOLE_DAG, MOST_PER_LAYER = 40, 15


def hierarchy_map(index: HierarchyIndex, node: str, scores: Mapping[str, float] | None = None) -> Chart:
    """Classes are shaded by `scores` (F1), or else by their rows. A click gives a class as customdata."""
    shown, traces, layout = (_icicle if index.tree else _layers)(index, node)
    rows = np.array([index.rows[name] for name in shown])
    table = pd.DataFrame({"rows": rows}, pd.Index([index.searchable[name] for name in shown], name="class"))
    notes = [
        f"{safe(index.searchable[n])}<br>{counted(index.rows[n], 'row')}, "
        + counted(len(index.graph.succ[n]), "child", "children")
        for n in shown
    ]
    if scores is None:
        colour, shade = BLUE, np.sqrt(rows / max(rows.max(), 1))
    else:
        colour, shade = GREEN, np.array([scores.get(name, np.nan) for name in shown])
        table["F1"] = shade
        notes = [note + (f"<br>F1 {f1:.2f}" if f1 == f1 else "") for note, f1 in zip(notes, shade, strict=True)]
    most = 0.62 if index.tree else 0.9
    marks: dict[str, Any] = traces[0] | {
        "hovertext": notes,
        "hoverinfo": "text",
        "customdata": [[name] for name in shown],
    }
    marks["marker"] |= {
        "color": [tint(colour, 0.08 + most * value) if value == value else tint(GREY, 0.15) for value in shade],
        "line": {
            "color": [ORANGE if name == node else tint(GREY, 0.0 if index.tree else 0.8) for name in shown],
            "width": [3 if name == node else 1 for name in shown],
        },
    }
    hidden = {"visible": False, "fixedrange": True}
    drawn = figure(
        [*traces[2:], marks, traces[1] | {"type": "scatter", "mode": "text", "hoverinfo": "skip", "cliponaxis": False}],
        HEIGHT,
        xaxis=hidden | layout,
        yaxis=hidden | {"range": [1.005, -0.005]},
        showlegend=False,
        hoverdistance=1 if index.tree else 70,
        margin={"l": 2, "r": 2, "t": 6, "b": 2},
    )
    alt = f"The hierarchy around {index.titles[node]}, shaded by {table.columns[-1]}."
    return Chart(drawn, alt, table)


def _icicle(index: HierarchyIndex, node: str) -> tuple[list[str], list[dict[str, Any]], dict[str, Any]]:
    """Children share their parent's height by the square root of their rows, and the way to `node` gets most of it."""
    path = index.path(index.inner(node))
    below = 2 if any(index.graph.succ[child] for child in index.graph.succ[path[-1]]) else 1
    top = path[max(len(path) + below - COLUMNS, 0)]
    boxes = [(top, 0, 0.0, 1.0)]
    for name, column, start, span in boxes:
        children = list(index.graph.succ[name])
        if column + 1 == COLUMNS or not children:
            continue
        shares = np.sqrt([index.rows[child] + 1.0 for child in children])
        shares /= shares.sum()
        for k, child in enumerate(children):
            if child in path and shares[k] < LEAST_FOCUS:
                shares *= (1 - LEAST_FOCUS) / (1 - shares[k])
                shares[k] = LEAST_FOCUS
        for child, share, end in zip(children, shares, np.cumsum(shares), strict=True):
            if span * share >= VISIBLE_SPAN or child == node:
                boxes.append((child, column + 1, start + span * (end - share), span * share))
    names, *numbers = map(list, zip(*boxes, strict=True))
    columns, starts, spans = map(np.array, numbers)
    width = columns.max() + 1
    # The first column holds a single class, so it can be narrow.
    lefts = np.where(columns == 0, 0.45 if top == index.root else 0, columns)
    bars = {
        "type": "bar",
        "orientation": "h",
        "base": lefts,
        "x": columns + 0.985 - lefts,
        "y": starts + spans / 2,
        "width": np.maximum(spans - 1.5 / HEIGHT, 1 / HEIGHT),
        "marker": {},
    }
    text = [
        _box_text(index, name, CHARACTERS_ACROSS // width, span, column == COLUMNS - 1)
        for name, span, column in zip(names, spans, columns, strict=True)
    ]
    labels = {
        "x": (lefts + columns + 0.985) / 2,
        "y": bars["y"],
        "text": text,
        "textfont": {"size": np.where(spans > LINE_SPAN, 12, 10)},
    }
    return names, [bars, labels], {"range": [lefts[0] - 0.01, width]}


def _box_text(index: HierarchyIndex, node: str, characters: int, span: float, last_column: bool) -> str:
    """As much of the name as fits, and an arrow if the class has children that are out of view."""
    if span < NAMED_SPAN:
        return ""
    if node == index.root:
        characters = characters // 2
    text = _wrapped(_own_name(index, node), characters, min(int(span / LINE_SPAN) or 1, 4))
    return f"{text} ▸" if last_column and index.graph.succ[node] else text


def _own_name(index: HierarchyIndex, node: str) -> str:
    """The title without the parent's path, which stands beside it. A code such as 01/03 stays whole."""
    title, parent = index.titles[node], next(iter(index.graph.pred[node]), "")
    own = re.fullmatch(rf"{re.escape(parent)}\s*[:/>.|]+\s*(.+)", title)
    return own[1] if own and not own[1].isdecimal() else title


def _wrapped(name: str, characters: int, lines: int) -> str:
    """`name` on at most `lines` lines, of which the last is shortened if need be."""
    parts = textwrap.wrap(name, characters) or [""]
    return "<br>".join([*map(safe, parts[: lines - 1]), short(" ".join(parts[lines - 1 :]), characters)]).removesuffix(
        "<br>"
    )


def _neighbourhood(index: HierarchyIndex, node: str) -> list[list[str]]:
    """Layers: a whole small DAG; or the parents, the class and its largest children, each with all its parents."""
    graph = index.graph
    if len(graph) <= WHOLE_DAG and index.depth < COLUMNS:
        layers = list(nx.topological_generations(graph))
        if max(map(len, layers)) <= MOST_PER_LAYER:
            return layers
    parents, beside = list(graph.pred[node]), [node]
    children: list[str] = []
    for child in index.children(node)[:MOST_PER_LAYER]:
        others = [other for other in graph.pred[child] if other not in {*parents, *beside, *graph.succ[node]}]
        if children and len(beside) + len(others) > MOST_PER_LAYER:
            break
        beside += others
        children.append(child)
    # A child can be the parent of its sibling.
    for child in children:
        beside += [other for other in graph.pred[child] if other not in {*parents, *beside, *children}]
    beside.insert(len(beside) // 2, beside.pop(0))
    above = [] if children else list(dict.fromkeys(g for p in parents for g in graph.pred[p] if g not in parents))
    return [layer for layer in (above, parents, beside, children) if layer]


def _layers(index: HierarchyIndex, node: str) -> tuple[list[str], list[dict[str, Any]], dict[str, Any]]:
    layers = _neighbourhood(index, node)
    place: dict[str, tuple[float, float]] = {}
    whole = sum(map(len, layers)) == len(index.rows)
    for x, layer in enumerate(layers):
        if x and (whole or node not in layer):
            # Each class near the middle of its parents, to spare crossings.
            layer = sorted(
                layer, key=lambda n: np.mean([place[p][1] for p in index.graph.pred[n] if p in place] or 0.5)
            )
        place |= {name: (x, (k + 0.8) / (len(layer) + 0.3)) for k, name in enumerate(layer)}
    names, xy = list(place), np.array(list(place.values()))
    points = {"type": "scatter", "mode": "markers", "x": xy[:, 0], "y": xy[:, 1], "marker": {"size": 14}}
    # Names stand above their class, but in the last layer beside it, where no link runs through them.
    last, width = len(layers) - 1, len(layers) + 0.6
    text, sides = [], []
    for x, layer in enumerate(layers):
        characters, lines = int(CHARACTERS_ACROSS / width), int(np.clip(1.2 * MOST_PER_LAYER / len(layer), 1, 3))
        if x == last:
            lines = max(lines, 2)
        text += [_wrapped(index.titles[n], characters, lines) for n in names if place[n][0] == x]
        sides += ["middle right" if x == last else "top center"] * len(layer)
    gap = np.where(xy[:, :1] == last, [0.03 * width, 0], [0, -9 / HEIGHT])
    labels = dict(zip("xy", (xy + gap).T, strict=True)) | {
        "text": text,
        "textposition": sides,
        "textfont": {"size": 11},
    }
    links = []
    edges = list(index.graph.subgraph(names).edges)
    for near, colour in ((False, tint(GREY, 0.3)), (True, tint(ORANGE, 0.55))):
        curves = np.vstack(
            [np.empty((0, 2)), *(_curve(place[a], place[b]) for a, b in edges if (node in (a, b)) == near)]
        )
        line = {"color": colour, "width": 1.2}
        links.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": curves[:, 0],
                "y": curves[:, 1],
                "line": line,
                "hoverinfo": "skip",
            }
        )
    return names, [points, labels, *links], {"range": [-0.65, width - 0.2]}


def _curve(start: tuple[float, float], end: tuple[float, float]) -> np.ndarray:
    """Points of a link, then a gap. It leaves and arrives level, and bows out within one layer."""
    t = np.linspace(0, 1, 14)
    bow = 1.2 if start[0] == end[0] else 0
    x = start[0] + (end[0] - start[0]) * t + bow * t * (1 - t)
    y = start[1] + (end[1] - start[1]) * t * t * (3 - 2 * t)
    return np.vstack([np.column_stack([x, y]), [np.nan, np.nan]])
