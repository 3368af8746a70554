"""Charts of the features at one class."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any
from unicodedata import east_asian_width

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.index import HierarchyIndex
from mlcore.analysis.hierarchy.marks import Marks
from mlcore.figures.basic import bars, rows_height
from mlcore.figures.heatmap import heatmap
from mlcore.figures.hierarchy.map import HEIGHT
from mlcore.figures.style import (
    BLUE,
    DIVERGING,
    GREY,
    ORANGE,
    PURPLE,
    Chart,
    axis,
    figure,
    name_axis,
    safe,
    short,
    short_names,
    tint,
)

SHOWN, AROUND_LINE, SHOWN_MARKS = 22, 2, 6
NAME, LONG_NAME = 22, 48
MARKS_HEIGHT, ROW = 265, 20
_FIXED: dict[str, Any] = {"fixedrange": True, "automargin": False}


def marks_chart(marks: Marks, index: HierarchyIndex, finding: str) -> Chart:
    """The class's strongest differences from other rows, a bar for each contrast. A click gives a feature."""
    tables = [contrast.table for contrast in marks.contrasts]
    leading = np.column_stack([table.index[:SHOWN_MARKS] for table in tables]).ravel()
    names = tables[0].index[tables[0].index.isin(pd.unique(leading)[:SHOWN_MARKS])]
    titles = ["all other rows", *(f"the rest of {index.titles[near.within]}" for near in marks.contrasts[1:])]
    traces = []
    for table, title, colour, pattern in zip(tables, titles, (BLUE, PURPLE), ("", "/"), strict=False):
        shown = table.loc[names]
        look = {"shape": pattern, "fillmode": "overlay", "fgcolor": "rgba(255,255,255,.6)", "size": 5}
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": f"against {short(title, 32)}",
                "x": shown["difference"].to_numpy(),
                "y": np.arange(len(names)),
                "marker": {"color": _by_chance(shown, colour).tolist(), "pattern": look},
                "customdata": [[name] for name in names],
                "hovertext": [
                    f"{safe(name)}: mean {here:.3g}, against {elsewhere:.3g} in {safe(title)}"
                    for name, here, elsewhere in shown[["here", "elsewhere"]].itertuples()
                ],
                "hoverinfo": "text",
            }
        )
    ticks = short_names(names, NAME)
    drawn = figure(
        traces,
        MARKS_HEIGHT,
        xaxis=axis(
            "Mean difference, in SDs<br><sup>Pale bars may be chance</sup>", zeroline=True, zerolinecolor=GREY, **_FIXED
        ),
        yaxis=axis(
            tickvals=list(range(len(names))), ticktext=ticks, range=[len(names) - 0.5, -0.5], showgrid=False, **_FIXED
        ),
        showlegend=True,
        legend={"x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "itemclick": False, "orientation": "v"},
        bargap=0.25,
        margin={"l": _room(ticks), "r": 10, "t": 12 + 19 * len(traces), "b": 62},
    )
    columns = {title: table.drop(columns="indicator") for title, table in zip(titles, tables, strict=True)}
    table = pd.concat(columns, axis=1)
    return Chart(drawn, finding, table.set_axis([f"{column} ({title})" for title, column in table.columns], axis=1))


def ranking_chart(table: pd.DataFrame, finding: str, planted: Collection[str] = (), height: int = HEIGHT) -> Chart:
    """The leading features, and those on either side of the last one kept. A click gives a feature as customdata."""
    kept, room = int(table["kept"].sum()), (height - 60) // ROW
    end = min(max(kept + AROUND_LINE, 10), len(table))
    rows = np.arange(min(end, room))
    # The line is worth a jump down the list only if it parts features that have weight.
    if end > room and table["weight"].iloc[kept - 1]:
        rows = np.r_[: room - 2 * AROUND_LINE - 1, end - 2 * AROUND_LINE : end]
    shown, y = table.iloc[rows], np.arange(len(rows)) + (rows != np.arange(len(rows)))
    names, weight = [str(name) for name in shown.index], shown["weight"].to_numpy()
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": weight,
        "y": y,
        "width": 0.75,
        "marker": {"color": np.where(shown["kept"], _by_chance(shown), tint(GREY, 0.6)).tolist()},
        "text": [_weight_text(w, name in planted) for name, w in zip(names, weight, strict=True)],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "customdata": [[name] for name in names],
        "hovertext": [f"{rank}. {safe(name)}" for rank, name in zip(shown["rank"], names, strict=True)],
        "hovertemplate": "%{hovertext}: %{x:.4f}<extra></extra>",
    }
    numbered = (f"{rank}. {name}" for rank, name in zip(shown["rank"], short_names(names, NAME), strict=True))
    ticks = dict(zip(y.tolist(), numbered, strict=True))
    places = list(range(y[-1] + 1))
    layout: dict[str, Any] = {}
    longest = weight.max() or 1
    if not shown["kept"].all():
        line = y[shown["kept"].to_numpy()][-1] + 0.5
        layout["shapes"] = [_rule({"xref": "paper", "x0": 0, "x1": 1, "y0": line, "y1": line})]
        note = {"text": f"{kept:,} of {len(table):,} kept", "font": {"color": ORANGE}, "showarrow": False}
        layout["annotations"] = [note | {"xref": "paper", "x": 1, "y": line, "xanchor": "right", "yanchor": "top"}]
        longest = max(longest, 1.4 * weight[y > line].max())  # the note stands beside the first bar that is dropped
    drawn = figure(
        [trace],
        height,
        xaxis=axis("Weight", range=[0, 1.3 * longest], **_FIXED),
        yaxis=axis(
            tickvals=places,
            ticktext=[ticks.get(at, "⋮") for at in places],
            range=[max(places[-1], 9) + 0.6, -0.6],
            showgrid=False,
            **_FIXED,
        ),
        margin={"l": _room(ticks.values()), "r": 10, "t": 6, "b": 46},
        **layout,
    )
    return Chart(drawn, f"Feature weights. {finding}", table)


def _weight_text(weight: float, planted: bool) -> str:
    text = f"{weight:.3g}" if weight else "○"
    return f"{text} ★" if planted else text


def signed_chart(table: pd.DataFrame, finding: str) -> Chart:
    """The leading features × the children."""
    across = _room(short_names(table.columns))
    left, below, slant = _room(short_names(table.index)), 36, 0
    if across * len(table.columns) > 560:
        left, below, slant = max(left, int(0.7 * across)), int(0.65 * across) + 10, -35
    margin = {"l": left, "r": 20, "t": 10, "b": below}
    height = max(30 * len(table), 140) + below + 10
    chart = heatmap(table, "Weight", finding, signed=True, number=".3f", height=height, margin=margin)
    return chart.with_layout(xaxis={"automargin": False, "tickangle": slant}, yaxis={"automargin": False})


def _room(labels: Iterable[str]) -> int:
    """Pixels for these labels. Plotly's automatic margins draw a chart several times, too slow for every click."""
    return 20 + 7 * max(len(label) + sum(east_asian_width(c) in "WF" for c in label) for label in labels)


def _by_chance(table: pd.DataFrame, colour: str = BLUE) -> np.ndarray:
    return np.where(table["beyond chance"], colour, tint(colour, 0.35))


def stability_chart(table: pd.DataFrame, finding: str) -> Chart:
    """How often each kept feature is chosen again. Those that do not stand out from chance are pale."""
    shown = table.iloc[:SHOWN]
    drawn = bars(shown["kept again"], "Resamples in which it is chosen", finding, _by_chance(shown).tolist(), ".0%")
    return Chart(drawn.drawing, finding, table).with_layout(xaxis={"range": [0, 1.12]})


def shared_chart(table: pd.DataFrame, index: HierarchyIndex, finding: str) -> Chart:
    """The kept features in common with each relative, and a line at what chance would give."""
    chance, note = table["by chance"].iloc[0], {"text": "chance", "font": {"color": ORANGE}, "showarrow": False}
    titles = [f"{index.titles[node]} ({relation})" for node, relation in table["relation"].items()]
    chart = _class_bars(table.set_axis(titles), "Kept features in common", finding)
    return chart.with_layout(
        shapes=[_rule({"yref": "paper", "x0": chance, "x1": chance, "y0": 0, "y1": 1})],
        annotations=[note | {"yref": "paper", "x": chance, "y": 1, "yanchor": "bottom"}],
        xaxis={"range": [0, 1.12]},
        margin={"t": 24},
    )


def matters_chart(table: pd.DataFrame, index: HierarchyIndex, finding: str) -> Chart:
    """A feature's share of the weight at each class that keeps it."""
    return _class_bars(table.rename(index=index.titles), "Its share of the class's weight", finding)


def _class_bars(table: pd.DataFrame, title: str, finding: str) -> Chart:
    """Bars of the first column, a share, with room for an ontology's long names."""
    values = table.iloc[:SHOWN, 0]
    drawn = bars(values, title, finding, number=".0%").drawing
    ticks = short_names(values.index, LONG_NAME)
    return Chart(drawn, finding, table).with_layout(yaxis={"ticktext": ticks}, meta={"least_width": _room(ticks) + 200})


def spreads_chart(spreads: pd.DataFrame, finding: str) -> Chart:
    """A panel per feature with a box per child, or a bar where the feature is mostly one value."""
    features, children = (list(spreads.index.unique(level)) for level in (0, 1))
    traces, layout = [], {}
    for i, feature in enumerate(features):
        table, suffix = spreads.loc[feature], str(i + 1) if i else ""
        shared = {"orientation": "h", "y": [safe(name) for name in table.index], "xaxis": f"x{suffix}", "name": ""}
        boxed = (table["q1"] < table["q3"]).mean() > 0.5 and not table[["low", "high"]].isin([0, 1]).all(axis=None)
        if boxed:
            ends = {"lowerfence": table["low"].to_numpy(), "upperfence": table["high"].to_numpy()}
            box = {part: table[part].to_numpy() for part in ("q1", "median", "q3")} | ends
            traces.append({"type": "box", "line": {"color": BLUE, "width": 1.5}, **box, **shared})
        else:
            traces.append({"type": "bar", "x": table["mean"].to_numpy(), "marker": {"color": BLUE}, **shared})
        domain = [i / len(features) + 0.02, (i + 1) / len(features) - 0.02]
        layout[f"xaxis{suffix}"] = axis(short(feature, NAME) + ("" if boxed else " (mean)"), domain=domain, anchor="y")
    drawn = figure(
        traces,
        rows_height(len(children), 32),
        yaxis=name_axis(children, autorange="reversed"),
        showlegend=False,
        meta={"least_width": _room(short_names(children)) + 150 * len(features)},
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        **layout,
    )
    return Chart(drawn, f"The top features' values in each child. {finding}", spreads)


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
