"""Every label's scores, one label's precision-recall curve, and the mix-ups between labels."""

from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.model.labels import Counts
from mlcore.analysis.model.mix_ups import MixUps
from mlcore.figures.basic import bars
from mlcore.figures.heatmap import heatmap
from mlcore.figures.style import BLUE, FAINT, GREEN, GREY, MISTAKE, ORANGE, Chart, axis, figure, name_axis, safe, tint

MOST_NAMED = 45
SHARE = {"range": [-0.03, 1.03], "fixedrange": True}
MEASURES = {"Precision": (BLUE, "circle"), "Recall": (ORANGE, "diamond"), "Average precision": (GREEN, "line-ns-open")}
_HOVER = (
    "%{customdata[1]}<br>On in %{customdata[2]:,} rows<br>Precision %{customdata[3]}, recall %{customdata[4]}<br>"
    "Average precision %{customdata[5]}<extra></extra>"
)


def labels_chart(table: pd.DataFrame) -> Chart:
    """A line per label, worst first; or, for many labels, F1 against support. Customdata starts with the position."""
    order = np.lexsort((-table["Support"], table["F1"].fillna(2)))
    worst_first = table.iloc[order]
    shares = worst_first[list(MEASURES)].map(lambda share: "–" if np.isnan(share) else f"{share:.2f}")
    about = zip(order.tolist(), map(safe, worst_first.index), worst_first["Support"], *shares.to_numpy().T, strict=True)
    points = [list(point) for point in about]
    return (_by_name if len(table) <= MOST_NAMED else _by_support)(worst_first, points)


def _by_name(table: pd.DataFrame, points: list[list[Any]]) -> Chart:
    names = [safe(name) for name in table.index]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": measure,
            "x": table[measure].to_numpy(),
            "y": names,
            "marker": {"color": colour, "symbol": symbol, "size": 9, "line": {"width": 2 if "open" in symbol else 0}},
            "customdata": points,
            "hovertemplate": _HOVER,
        }
        for measure, (colour, symbol) in MEASURES.items()
    ]
    support = {"type": "bar", "orientation": "h", "x": table["Support"].to_numpy(), "y": names, "xaxis": "x2"}
    look = {"marker": {"color": tint(GREY, 0.5)}, "texttemplate": "%{x:,}", "textposition": "outside"}
    traces.insert(0, support | look | {"cliponaxis": False, "showlegend": False, "hoverinfo": "skip"})
    most = 1.6 * max(table["Support"].max(), 1)
    drawn = figure(
        traces,
        max(len(table) * (24 if len(table) <= 20 else 16) + 90, 170),
        xaxis=axis("Worst F1 first", domain=[0, 0.78], **SHARE),
        xaxis2=axis("Support", domain=[0.81, 1], range=[0, most], showticklabels=False, showgrid=False),
        yaxis=name_axis(table.index, range=[len(table) - 0.5, -0.5], showgrid=True, gridcolor=FAINT, fixedrange=True),
    )
    return Chart(drawn, "The precision, recall, average precision and support of each label, worst F1 first.", table)


def _by_support(table: pd.DataFrame, points: list[list[Any]]) -> Chart:
    traces = []
    for name, chosen, marker in (
        ("Never found", table["Recall"] == 0, {"color": MISTAKE.colour, "symbol": MISTAKE.symbol}),
        ("Found", table["Recall"] > 0, {"color": tint(BLUE, 0.6)}),
    ):
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": table["Support"][chosen].to_numpy(),
                "y": table["F1"][chosen].to_numpy(),
                "marker": marker | {"size": 8},
                "customdata": [points[k] for k in np.flatnonzero(chosen)],
                "hovertemplate": _HOVER,
            }
        )
    ticks = {"type": "log", "dtick": "D2", "minorloglabels": "complete"}
    drawn = figure(traces, 380, xaxis=axis("Support (rows with the label)", **ticks), yaxis=axis("F1", **SHARE))
    return Chart(drawn, "The F1 of each label against the number of rows that have it.", table)


def precision_recall_chart(curve: pd.DataFrame, now: Counts, title: str) -> Chart:
    """A point's customdata is its threshold."""
    line = {
        "type": "scatter",
        "mode": "lines",
        "name": "Each threshold",
        "x": curve["Recall"].to_numpy(),
        "y": curve["Precision"].to_numpy(),
        "line": {"color": BLUE},
        "customdata": curve.index.to_numpy(),
        "hovertemplate": "Threshold %{customdata:.3f}<br>Precision %{y:.0%}, recall %{x:.0%}<extra></extra>",
    }
    point = {
        "type": "scatter",
        "mode": "markers",
        "name": "Now",
        "x": np.array([now.recall]),
        "y": np.array([now.precision]),
        "marker": {"color": ORANGE, "size": 13, "symbol": "diamond"},
        "hoverinfo": "skip",
    }
    share = SHARE | {"tickformat": ".0%"}
    drawn = figure([line, point], 340, xaxis=axis("Recall", **share), yaxis=axis("Precision", **share))
    return Chart(drawn, f"Precision against recall for {title}, at every threshold.", curve)


def label_reasons_chart(reasons: pd.Series, title: str) -> Chart:
    alt = f"The words and columns that go most with a high or a low probability of {title}."
    return bars(reasons.rename_axis("Feature"), "Correlation with the probability", alt, number=".2f")


def worst_rows_chart(chances: pd.Series, title: str) -> Chart:
    return bars(chances, "Probability", f"The probability of {title} in each of these rows.")


def mix_ups_chart(found: MixUps) -> Chart:
    alt = "The number of rows in which the label on the left is missed and the label below is wrongly given."
    chart = heatmap(found.counts, "Rows", alt, number=".0f", clickable=True)
    return chart.with_layout(xaxis={"title": {"text": "Wrongly given"}}, yaxis={"title": {"text": "Missed"}})
