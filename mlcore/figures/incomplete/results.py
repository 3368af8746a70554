"""Why one cell got its score, how the methods compare, and what ILDLR learned."""

import numpy as np
import pandas as pd

from mlcore.analysis.incomplete import findings
from mlcore.analysis.incomplete.cells import CellScore
from mlcore.analysis.incomplete.comparison import HidingCurves, MaskedComparison, new_row_metrics
from mlcore.analysis.incomplete.methods import METRICS, TITLES
from mlcore.analysis.incomplete.recovery import Recovery
from mlcore.analysis.incomplete.relations import LabelLinks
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


def parts_chart(found: CellScore) -> Chart:
    """Each part starts where the last one ended, so that they add up to the score."""
    adds = findings.cell_parts(found)
    parts = pd.concat([adds, pd.Series({"Score": found.score})])
    names = [safe(name) for name in parts.index]
    trace = {
        "type": "waterfall",
        "orientation": "h",
        "x": parts.to_numpy(float),
        "y": names,
        "measure": ["relative"] * len(adds) + ["total"],
        "text": [f"{value:+.2f}" for value in adds] + [f"{parts.iloc[-1]:.2f}"],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": names,
        "hovertemplate": "%{hovertext}: %{text}<extra></extra>",
        "increasing": {"marker": {"color": POSITIVE}},
        "decreasing": {"marker": {"color": NEGATIVE}},
        "totals": {"marker": {"color": INFERRED.colour}},
        "connector": {"line": {"color": FAINT}},
    }
    reached = [0, found.threshold, *adds.cumsum()]
    room = 0.2 * (max(reached) - min(reached))  # for the numbers beside the bars
    line = {"x0": found.threshold, "x1": found.threshold, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    drawn = figure(
        [trace],
        rows_height(len(parts)),
        xaxis=axis("Score", range=[min(reached) - room, max(reached) + room]),
        yaxis=name_axis(parts.index, autorange="reversed"),
        shapes=[{"type": "line", "line": {"color": GREY, "dash": "dash"}, **line}],
        annotations=[
            {"text": f"on above {found.threshold:.2f}", "x": found.threshold, "y": 1, "yref": "paper"}
            | {"yanchor": "bottom", "showarrow": False}
        ],
    )
    return Chart(drawn, findings.cell(found), parts.rename_axis("Part").to_frame("Adds"))


def comparison_chart(comparison: MaskedComparison, metric: str) -> Chart:
    values, title = comparison.means[metric].rename(TITLES).rename_axis("Method"), METRICS[metric].title
    alt = f"{title}: " + ", ".join(f"{name} {value:.3f}" for name, value in values.items())
    return bars(values, title, alt, [COLOURS[name] for name in values.index])


def sweep_chart(sweep: HidingCurves) -> Chart:
    """A panel per metric, with one legend."""
    means = sweep.means.rename(columns=TITLES, level=1).rename_axis(
        "Positives kept (k)" if sweep.by_k else "Share hidden"
    )
    amounts, traces, layout = means.index, [], {}
    ticks = {"tickvals": list(amounts), "tickformat": "d" if sweep.by_k else ".0%"}
    for k, metric in enumerate(("hidden_ap", *new_row_metrics(sweep.goal))):
        x, y = f"x{k + 1}" if k else "x", f"y{k + 1}" if k else "y"
        for trace in lines(means[metric], "", "", "", colours=COLOURS).drawing["data"]:
            traces.append(trace | {"xaxis": x, "yaxis": y, "legendgroup": trace["name"], "showlegend": k == 0})
        layout[f"xaxis{x[1:]}"] = axis(amounts.name, domain=[0.365 * k, 0.365 * k + 0.27], anchor=y, **ticks)
        layout[f"yaxis{y[1:]}"] = axis(METRICS[metric].title, anchor=x)
    drawn = figure(traces, 380, hovermode="x unified", meta={"least_width": 720}, **layout)
    return Chart(drawn, findings.curves(sweep), means.rename(columns=lambda key: METRICS[key].title, level=0))


def relation_charts(relations: LabelLinks, selected: str | None = None) -> tuple[Chart, Chart]:
    """Direct relations and plain correlation, with each label in the same place in both."""
    # Down a ring, left and right by turns: each name has a line of its own, and related labels face each other.
    lines_down = np.linspace(0.9, -0.9, len(relations.direct))
    across = np.sqrt(1 - lines_down**2) * (-1) ** np.arange(len(lines_down))
    places = dict(zip(relations.direct, np.column_stack([across, lines_down]), strict=True))
    height = max(20 * len(places) + 60, 320)
    direct, together = (
        network(
            graph, title, f"Labels linked by {title.lower()}. {findings.links(relations)}", places, selected, height
        )
        for graph, title in ((relations.direct, "Partial correlation"), (relations.together, "Correlation"))
    )
    return direct, together


def convergence_chart(recovery: Recovery) -> Chart:
    history = recovery.model.objective_history_
    table, alt = pd.DataFrame({"J": history}, index=np.arange(1, len(history) + 1)), findings.convergence(recovery)
    return lines(table, "Round", "Objective J", alt, height=240, dtick=max(len(history) // 10, 1))
