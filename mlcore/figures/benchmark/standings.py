"""Ranks, scores and times of methods across datasets."""

from typing import Any

import numpy as np

from mlcore.analysis.benchmark import findings
from mlcore.analysis.benchmark.standings import Standings
from mlcore.figures.basic import rows_height
from mlcore.figures.style import BLUE, GREY, ORANGE, PALETTE, Chart, axis, figure, name_axis, safe, tint

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "triangle-down", "pentagon")


def critical_difference_chart(standings: Standings) -> Chart:
    """Each method's mean rank. The band reaches one critical difference either side of the control."""
    ranking, control = standings.ranking, standings.control
    assert ranking
    mean, apart = ranking.mean, ranking.differing_from(control)
    kinds = [
        ("diamond", BLUE) if m == control else ("x", ORANGE) if m in apart else ("circle", GREY) for m in mean.index
    ]
    names = mean.index.map(standings.titles)
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        "x": mean.to_numpy(),
        "y": [safe(name) for name in names],
        "texttemplate": " %{x:.2f}",
        "textposition": "middle right",
        "marker": {"size": 13, "symbol": [kind[0] for kind in kinds], "color": [kind[1] for kind in kinds]},
        "hovertemplate": "%{y}: mean rank %{x:.2f}<extra></extra>",
        "cliponaxis": False,
    }
    left, right = 1 - 0.05 * len(mean), 1.1 * len(mean)
    low, high = max(mean[control] - ranking.critical, left), min(mean[control] + ranking.critical, right)
    band = {"type": "rect", "x0": low, "x1": high, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    note = f"Shaded: within the critical difference ({ranking.critical:.3f}) of {safe(standings.titles[control])}"
    tested = len(ranking.ranks) > 1
    drawn = figure(
        [trace],
        rows_height(len(mean), 32),
        xaxis=axis(f"Mean rank by {standings.metric.title} (1 is best)", range=[left, right], dtick=1),
        yaxis=name_axis(names, range=[len(mean) - 0.5, -0.5], showgrid=True),
        shapes=[band | {"fillcolor": tint(BLUE, 0.14), "line": {"width": 0}}] if tested else [],
        annotations=[_corner(note)] if tested else [],
    )
    table = mean.rename("Mean rank").to_frame().assign(**{"Apart from the control": mean.index.isin(apart)})
    return Chart(drawn, f"Critical-difference diagram. {findings.ranks(standings)}", table.set_axis(names))


def scores_chart(standings: Standings) -> Chart:
    """Each method's mean score on each dataset, with one standard deviation over the folds either side."""
    datasets, methods = standings.mean.index, standings.mean.columns
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": safe(standings.titles[method]),
            "orientation": "h",
            "x": standings.mean[method].to_numpy(),
            "y": [safe(name) for name in datasets],
            "error_x": {"type": "data", "array": standings.spread[method].to_numpy(), "thickness": 1.5, "width": 0},
            "marker": _marker(i, 9),
            "hovertemplate": f"{safe(standings.titles[method])}<br>%{{y}}: %{{x:.3f}}<extra></extra>",
        }
        for i, method in enumerate(methods)
    ]
    # Grouped points would otherwise be drawn on an axis from zero, like bars.
    low, high = (standings.mean + side * standings.spread.fillna(0) for side in (-1, 1))
    span = [np.nan_to_num(low.min(axis=None)) - 0.02, np.nan_to_num(high.max(axis=None)) + 0.02]
    drawn = figure(
        traces,
        len(datasets) * (14 * len(methods) + 24) + 120,
        xaxis=axis(f"{standings.metric.title}: mean ± standard deviation over the folds", range=span),
        yaxis=name_axis(datasets, range=[len(datasets) - 0.5, -0.5], showgrid=True, tickson="boundaries"),
        scattermode="group",
        scattergap=0.25,
    )
    return Chart(drawn, f"{standings.metric.title} of each method on each dataset.", standings.table())


def trade_off_chart(standings: Standings) -> Chart:
    """Normalised time against normalised score: the best place is the top left."""
    table, finding = standings.trade_off(), findings.trade_off(standings)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": safe(standings.titles[row.Index]),
            "x": [row.time],
            "y": [row.score],
            "marker": _marker(standings.mean.columns.get_loc(row.Index), 15),
            "hovertemplate": f"{safe(standings.titles[row.Index])}<br>{row.seconds:.3g} s per fold<extra></extra>",
        }
        for row in table.itertuples()
    ]
    span = {"range": [-0.05, 1.05], "tickvals": np.linspace(0, 1, 5)}
    drawn = figure(
        traces,
        400,
        xaxis=axis("Normalised time (0 is fastest)", **span),
        yaxis=axis(f"Normalised {standings.metric.title} (1 is best)", **span),
    )
    return Chart(drawn, f"Normalised time against normalised score. {finding}", table.rename(standings.titles))


def _marker(position: int, size: int) -> dict[str, Any]:
    """Each round of the symbols starts on the next colour, so that no two methods look alike."""
    turn, symbol = divmod(position, len(SYMBOLS))
    return {"size": size, "symbol": SYMBOLS[symbol], "color": PALETTE[(symbol + turn) % len(PALETTE)]}


def _corner(text: str) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom"}
    return {"text": text, "showarrow": False, **place}
