"""Charts of the features at one class."""

from collections.abc import Iterable, Mapping
from typing import Any
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from mlcore.analysis.hierarchy.branch import Spreads
from mlcore.analysis.hierarchy.weights import Ranking, Table
from mlcore.figures.basic import bars, rows_height
from mlcore.figures.heatmap import heatmap
from mlcore.figures.hierarchy.map import HEIGHT
from mlcore.figures.style import BLUE, DIVERGING, GREY, ORANGE, Chart, axis, figure, name_axis, safe, short, tint

SHOWN, AROUND_CUT = 22, 3
LONG_NAME = 64


def ranking_chart(ranking: Ranking, height: int = HEIGHT) -> Chart:
    """The leading features and those on either side of the cut. A click gives a feature as customdata."""
    table = ranking.table
    assert table is not None
    kept = int(table["kept"].sum())
    end = min(max(kept + AROUND_CUT, 12), len(table))
    rows = np.arange(end) if end <= SHOWN else np.r_[: SHOWN - 2 * AROUND_CUT - 1, end - 2 * AROUND_CUT : end]
    shown, y = table.iloc[rows], np.arange(len(rows)) + (rows != np.arange(len(rows)))
    names, weight = [str(name) for name in shown.index], shown["weight"].to_numpy()
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": weight,
        "y": y,
        "width": 0.75,
        "marker": {"color": np.where(shown["kept"], _by_chance(shown), tint(GREY, 0.6)).tolist()},
        "unselected": {"marker": {"opacity": 1}},
        "text": [
            (f"{w:.3g}" if w else "○") + " ★" * (n in ranking.planted) for n, w in zip(names, weight, strict=True)
        ],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "customdata": [[name] for name in names],
        "hovertext": [f"{rank}. {safe(name)}" for rank, name in zip(shown["rank"], names, strict=True)],
        "hovertemplate": "%{hovertext}: %{x:.4f}<extra></extra>",
    }
    ticks = {at: f"{rank}. {short(name, 24)}" for at, name, rank in zip(y.tolist(), names, shown["rank"], strict=True)}
    places = list(range(y[-1] + 1))
    layout: dict[str, Any] = {}
    if kept < len(table):
        cut = y[shown["kept"].to_numpy()][-1] + 0.5
        layout["shapes"] = [_rule({"xref": "paper", "x0": 0, "x1": 1, "y0": cut, "y1": cut})]
        note = {"text": f"{kept:,} of {len(table):,} kept", "font": {"color": ORANGE}, "showarrow": False}
        layout["annotations"] = [note | {"xref": "paper", "x": 1, "y": cut, "xanchor": "right", "yanchor": "top"}]
    drawn = figure(
        [trace],
        height,
        xaxis=axis("Weight", range=[0, 1.2 * (weight.max() or 1)], fixedrange=True, automargin=False),
        yaxis=axis(
            tickvals=places,
            ticktext=[ticks.get(at, "⋮") for at in places],
            range=[max(places[-1], 9) + 0.6, -0.6],
            showgrid=False,
            fixedrange=True,
            automargin=False,
        ),
        margin={"l": _room(ticks.values()), "r": 10, "t": 6, "b": 56},
        **layout,
    )
    return Chart(drawn, f"Feature weights at {ranking.title}. {ranking.finding}", table)


def signed_chart(result: Table) -> Chart:
    """The leading features × the children."""
    table = result.values
    across = _room(map(short, table.columns))
    slanted = across * len(table.columns) > 700
    below = int(0.65 * across) + 10 if slanted else 36
    margin = {"l": _room(map(short, table.index)), "r": 70, "t": 10, "b": below}
    margin["l"] = max(margin["l"], int(0.7 * across) * slanted)
    height = max(30 * len(table), 140) + below + 10
    chart = heatmap(table, "Weight", result.finding, signed=True, number=".3f", margin=margin)
    fixed = {"automargin": False}
    chart.figure.layout.update(height=height, xaxis=fixed | {"tickangle": -35 * slanted}, yaxis=fixed)
    return chart


def _room(labels: Iterable[str]) -> int:
    """Pixels for these labels. Plotly's automatic margins draw a chart several times, too slow for every click."""
    return 20 + 7 * max(len(label) + sum(east_asian_width(c) in "WF" for c in label) for label in labels)


def _by_chance(table: pd.DataFrame) -> np.ndarray:
    return np.where(table["beyond chance"], BLUE, tint(BLUE, 0.4))


def stability_chart(result: Table) -> Chart:
    """How often each kept feature is chosen again. Those that do not stand out from chance are pale."""
    shown = result.values.iloc[:SHOWN]
    colours = _by_chance(shown).tolist()
    drawn = bars(shown["kept again"], "Resamples in which it is chosen", result.finding, colours, ".0%").figure
    drawn.layout.update(xaxis={"range": [0, 1.12], "tickformat": ".0%"})
    return Chart(drawn, result.finding, result.values)


def against_chance(result: Table, title: str) -> Chart:
    """Bars of the first column, with a line at the column "by chance"."""
    values, chance = result.values.iloc[:SHOWN, 0], result.values["by chance"].iloc[0]
    drawn = _with_long_names(bars(values, title, result.finding, number=".0%").figure, values.index)
    note = {"text": "chance", "font": {"color": ORANGE}, "showarrow": False}
    drawn.layout.update(
        shapes=[_rule({"yref": "paper", "x0": chance, "x1": chance, "y0": 0, "y1": 1})],
        annotations=[note | {"yref": "paper", "x": chance, "y": 1, "yanchor": "bottom"}],
        xaxis={"range": [0, 1.12], "tickformat": ".0%"},
        margin={"t": 24},
    )
    return Chart(drawn, result.finding, result.values)


def matters_chart(result: Table) -> Chart:
    """A feature's share of the weight at each class that keeps it."""
    values = result.values.iloc[:SHOWN, 0]
    drawn = bars(values, "Its share of the class's weight", result.finding, number=".0%").figure
    drawn.layout.update(xaxis={"tickformat": ".0%"})
    return Chart(_with_long_names(drawn, values.index), result.finding, result.values)


def _with_long_names(drawn: Figure, names: Iterable[str]) -> Figure:
    """For a chart as wide as the page: an ontology's names often differ only in the middle."""
    drawn.layout.update(yaxis={"ticktext": [short(name, LONG_NAME) for name in names]})
    return drawn


def spreads_chart(result: Spreads) -> Chart:
    """A panel per feature with a box per child, or a bar where the feature is mostly one value."""
    features, children = (list(result.values.index.unique(level)) for level in (0, 1))
    traces, layout = [], {}
    for i, feature in enumerate(features):
        table, suffix = result.values.loc[feature], str(i + 1) if i else ""
        shared = {"orientation": "h", "y": [safe(name) for name in table.index], "xaxis": f"x{suffix}", "name": ""}
        boxed = (table["q1"] < table["q3"]).mean() > 0.5 and not table[["low", "high"]].isin([0, 1]).all(axis=None)
        if boxed:
            ends = {"lowerfence": table["low"].to_numpy(), "upperfence": table["high"].to_numpy()}
            box = {part: table[part].to_numpy() for part in ("q1", "median", "q3")} | ends
            traces.append({"type": "box", "line": {"color": BLUE, "width": 1.5}, **box, **shared})
        else:
            traces.append({"type": "bar", "x": table["mean"].to_numpy(), "marker": {"color": BLUE}, **shared})
        domain = [i / len(features) + 0.02, (i + 1) / len(features) - 0.02]
        layout[f"xaxis{suffix}"] = axis(short(feature, 34) + ("" if boxed else " (mean)"), domain=domain, anchor="y")
    drawn = figure(
        traces,
        rows_height(len(children), 32),
        yaxis=name_axis(children, autorange="reversed"),
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        **layout,
    )
    return Chart(drawn, f"The top features' values in each child. {result.finding}", result.values)


def pictures_chart(pictures: Mapping[str, np.ndarray], alt: str) -> Chart:
    """Each child's signed weights as a picture, on one colour scale."""
    top = max(np.abs(picture).max() for picture in pictures.values()) or 1
    traces, layout = [], {}
    for i, (child, picture) in enumerate(pictures.items()):
        x, y = (f"{letter}{i + 1 if i else ''}" for letter in "xy")
        scale = {"colorscale": DIVERGING, "zmin": -top, "zmax": top, "showscale": i == 0}
        look = {"xgap": 1, "ygap": 1, "colorbar": {"thickness": 12, "outlinewidth": 0}, "name": safe(child)}
        traces.append({"type": "heatmap", "z": picture, "x0": 1, "y0": 1, "xaxis": x, "yaxis": y, **scale, **look})
        bare: dict[str, Any] = {"showticklabels": False, "showgrid": False, "constrain": "domain", "fixedrange": True}
        domain = [i / len(pictures) + 0.01, (i + 1) / len(pictures) - 0.01]
        layout[f"xaxis{x[1:]}"] = axis(safe(child), domain=domain, anchor=y, **bare)
        layout[f"yaxis{y[1:]}"] = axis(autorange="reversed", scaleanchor=x, anchor=x, **bare)
    table = pd.DataFrame({child: picture.ravel() for child, picture in pictures.items()})
    return Chart(figure(traces, 230, margin={"l": 10, "r": 10, "t": 10, "b": 10}, **layout), alt, table)


def _rule(place: dict[str, Any]) -> dict[str, Any]:
    return {"type": "line", "line": {"color": ORANGE, "dash": "dash", "width": 1.5}, **place}
