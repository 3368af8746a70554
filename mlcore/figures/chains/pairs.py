"""The co-occurrence heatmap and the commonest label sets."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

import numpy as np

from mlcore.analysis.chains.findings import pairs as findings
from mlcore.analysis.chains.orders import MEASURES
from mlcore.analysis.chains.pairs import CommonSets, PairMatrix
from mlcore.figures.basic import rows_height
from mlcore.figures.heatmap import heatmap
from mlcore.figures.style import BLUE, ORANGE, RED, Chart, axis, figure, safe, short_names


def matrix_chart(
    matrix: PairMatrix, only: Collection[str] | None = None, chosen: tuple[str, str] | None = None
) -> Chart:
    """The heatmap, of all labels or `only` some. Each link of the chain is the cell (this label, the next)."""
    kept = matrix.values.index.isin(matrix.values.index if only is None else only)
    table = matrix.values.loc[kept, kept]
    place = {name: k for k, name in enumerate(table.index)}
    links = [(a, b) for a, b in pairwise(matrix.path) if a in place and b in place]
    overlay = []
    if links:
        size = float(np.clip(380 / len(table), 2.5, 34))
        marker = {"symbol": "circle-open", "color": ORANGE, "size": size, "line": {"width": 2 if size > 8 else 1}}
        overlay.append(_on_cells(links, mode="markers", marker=marker, name="A link of the chain: row, then column"))
    shapes = []
    if chosen and set(chosen) <= set(place):
        y, x = (place[name] for name in chosen)
        box = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        shapes.append({"type": "rect", **box, "line": {"color": RED, "width": 2.5}})
    alt = f"Heatmap of {len(table)} labels. {findings.strongest_pair(matrix)}"
    signed, height = matrix.measure == "phi", 480 if len(table) <= 8 else 660
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemsizing": "constant"}
    layout: dict[str, Any] = {"shapes": shapes, "showlegend": True, "legend": legend}
    number = ".2f" if len(table) <= 14 else ".3f"
    return heatmap(table, MEASURES[matrix.measure], alt, signed, number, True, overlay, height, **layout)


def _on_cells(cells: list[tuple[str, str]], **style: Any) -> dict[str, Any]:
    rows, columns = ([safe(cell[k]) for cell in cells] for k in (0, 1))
    return {"type": "scatter", "x": columns, "y": rows, "hoverinfo": "skip", **style}


def sets_chart(sets: CommonSets) -> Chart:
    """A bar per set, with its labels written beside it."""
    members = [list(sets.members.columns[row]) for row in sets.members.to_numpy()]
    places = list(range(len(members)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": sets.rows,
        "y": places,
        "marker": {"color": BLUE},
        "texttemplate": "%{x:,}",
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": ["<br>".join(map(safe, names)) or "no label" for names in members],
        "hoverinfo": "text",
    }
    ticks = short_names([" + ".join(names) or "no label" for names in members], 70)
    drawn = figure(
        [trace],
        rows_height(len(members), 27),
        xaxis=axis("Rows with exactly this set", range=[0, 1.1 * sets.rows.max()]),
        yaxis=axis(tickvals=places, ticktext=ticks, autorange="reversed", showgrid=False),
        meta={"least_width": 6 * max(map(len, ticks)) + 160},
    )
    table = sets.members.astype(int).set_axis(sets.rows).rename_axis("Rows")
    return Chart(drawn, f"Bars of the commonest label sets. {findings.common_sets(sets)}", table)
