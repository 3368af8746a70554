"""Why one cell got its score, how the methods compare, and what ILDLR learned."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore.analysis.incomplete.comparison import Comparison, Sweep
from mlcore.analysis.incomplete.methods import METRICS, TITLES
from mlcore.analysis.incomplete.recovery import Reasons
from mlcore.analysis.incomplete.relations import Relations
from mlcore.figures.basic import bars, lines, rows_height
from mlcore.figures.network import network
from mlcore.figures.style import (
    FAINT,
    GREY,
    INFERRED,
    NEGATIVE,
    PALETTE,
    POSITIVE,
    Chart,
    axis,
    figure,
    name_axis,
    safe,
)

COLOURS = dict(zip(TITLES.values(), PALETTE, strict=False))
SWEPT = ("hidden_ap", "micro_f1", "macro_f1")
DRAWN_ENTRIES = 15


def reasons_chart(reasons: Reasons) -> Chart:
    """Each part starts where the last one ended, so that they add up to the score."""
    parts = pd.concat([reasons.parts, pd.Series({"Score": reasons.parts.sum()})])
    names = [safe(name) for name in parts.index]
    trace = {
        "type": "waterfall",
        "orientation": "h",
        "x": parts.to_numpy(float),
        "y": names,
        "measure": ["relative"] * len(reasons.parts) + ["total"],
        "text": [f"{value:+.2f}" for value in reasons.parts] + [f"{parts.iloc[-1]:.2f}"],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": names,
        "hovertemplate": "%{hovertext}: %{text}<extra></extra>",
        "increasing": {"marker": {"color": POSITIVE}},
        "decreasing": {"marker": {"color": NEGATIVE}},
        "totals": {"marker": {"color": INFERRED.colour}},
        "connector": {"line": {"color": FAINT}},
    }
    reached = [0, reasons.cut, *reasons.parts.cumsum()]
    cut = {"x0": reasons.cut, "x1": reasons.cut, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    drawn = figure(
        [trace],
        rows_height(len(parts)),
        xaxis=axis("Score", range=[min(reached) - 0.08 * (min(reached) < 0.05), max(reached) + 0.12]),
        yaxis=name_axis(parts.index, autorange="reversed"),
        shapes=[{"type": "line", "line": {"color": GREY, "dash": "dash"}, **cut}],
        annotations=[
            {"text": f"on above {reasons.cut:.2f}", "x": reasons.cut, "y": 1, "yref": "paper"}
            | {"yanchor": "bottom", "showarrow": False}
        ],
    )
    return Chart(drawn, reasons.finding, parts.rename_axis("Part").to_frame("Adds"))


def comparison_chart(comparison: Comparison, metric: str) -> Chart:
    values, title = comparison.means[metric].rename_axis("Method"), METRICS[metric].title
    alt = f"{title}: " + ", ".join(f"{name} {value:.3f}" for name, value in values.items())
    return bars(values, title, alt, [COLOURS[name] for name in values.index])


def sweep_chart(sweep: Sweep) -> Chart:
    """A panel per metric, with one legend."""
    amounts, traces, layout = sweep.means.index, [], {}
    ticks = {"tickvals": list(amounts), "tickformat": ".0%" if amounts.max() < 1 else "d"}
    for k, metric in enumerate(SWEPT):
        x, y = f"x{k + 1}" if k else "x", f"y{k + 1}" if k else "y"
        for trace in lines(sweep.means[metric], "", "", "", colours=COLOURS).figure.to_dict()["data"]:
            traces.append(trace | {"xaxis": x, "yaxis": y, "legendgroup": trace["name"], "showlegend": k == 0})
        layout[f"xaxis{x[1:]}"] = axis(amounts.name, domain=[0.365 * k, 0.365 * k + 0.27], anchor=y, **ticks)
        layout[f"yaxis{y[1:]}"] = axis(METRICS[metric].title, anchor=x)
    drawn = figure(traces, 380, hovermode="x unified", **layout)
    return Chart(drawn, sweep.finding, sweep.means.rename(columns=lambda key: METRICS[key].title, level=0))


def relation_charts(relations: Relations, selected: str | None = None) -> tuple[Chart, Chart]:
    """Direct relations and plain correlation, with each label in the same place in both."""
    # Down a ring, left and right by turns: each name has a line of its own, and related labels face each other.
    lines_down = np.linspace(0.9, -0.9, len(relations.direct))
    across = np.sqrt(1 - lines_down**2) * (-1) ** np.arange(len(lines_down))
    places = dict(zip(relations.direct, np.column_stack([across, lines_down]), strict=True))
    height = max(20 * len(places) + 60, 320)
    direct, together = (
        network(graph, title, f"Labels linked by {title.lower()}. {relations.finding}", places, selected, height)
        for graph, title in ((relations.direct, "Partial correlation"), (relations.together, "Correlation"))
    )
    return direct, together


def review_chart(listed: pd.DataFrame, title: str) -> Chart:
    """The head of a review list, with all of it as the table."""
    head = listed.head(DRAWN_ENTRIES)
    values = head["Probability"].set_axis(head["Row"] + ": " + head["Label"])
    return replace(bars(values, "Probability", f"{title}, likeliest first.", INFERRED.colour, ".2f"), table=listed)


def convergence_chart(history: pd.DataFrame, finding: str) -> Chart:
    return lines(history, "Round", "Objective J", finding, height=240, dtick=max(len(history) // 10, 1))
