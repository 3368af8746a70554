"""The leaderboard, the weak slices and the learning curve."""

import numpy as np
import pandas as pd

from mlcore.analysis.model.findings import written
from mlcore.analysis.model.leaderboard import FLOOR, Leaderboard, merit
from mlcore.analysis.model.learning_curve import LearningCurve
from mlcore.analysis.model.slices import Slices
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.figures.basic import rows_height
from mlcore.figures.style import BLUE, GREY, ORANGE, Chart, axis, figure, name_axis, safe, tint


def leaderboard_chart(board: Leaderboard, in_use: str = "") -> Chart:
    """A bar per model, best first, with those still to finish last. A bar's customdata is the model's name."""
    goal, winner = board.contest.goal, board.winner and board.winner.model.name
    lines = [(entry.model.title, entry.scores, entry) for entry in board.ranked()] + [(FLOOR, board.floor, None)]
    lines.sort(key=lambda line: -merit(line[1], goal))
    lines += [(entry.model.title, {}, entry) for entry in board.entries if not entry.scores]
    texts, colours, names = [], [], []
    for _, scores, entry in lines:
        name = entry.model.name if entry else ""
        marks = [mark for mark, of in (("winner", winner), ("in use", in_use)) if name and name == of]
        waiting = "failed" if entry and entry.error else "…"
        texts.append(" · ".join([written(scores[goal]), *marks[:1]]) if scores else waiting)
        if not entry:
            colours.append(GREY)
        else:
            colours.append(BLUE if marks else tint(BLUE, 0.5 if entry.competes else 0.2))
        names.append(name)
    titles, values = [line[0] for line in lines], np.array([line[1].get(goal, 0.0) for line in lines])
    # A mark makes the text too long to stand after a long bar.
    inside = np.array(["·" in text for text in texts]) & (values > 0.6 * values.max())
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": [safe(title) for title in titles],
        "marker": {"color": colours},
        "text": texts,
        "textposition": np.where(inside, "inside", "outside").tolist(),
        "textangle": 0,
        "constraintext": "none",
        "insidetextfont": {"color": "white"},
        "cliponaxis": False,
        "customdata": names,
        "hovertemplate": "%{y}: %{text}<extra></extra>",
    }
    metric = FLAT_METRICS[goal]
    title = metric.title if metric.higher_is_better else f"{metric.title} (lower is better)"
    drawn = figure(
        [trace],
        max(22 * len(lines) + 56, 150),
        xaxis=axis(title, range=[0, min(1.2 * (values.max() or 1), 1.12)], fixedrange=True, nticks=6),
        yaxis=name_axis(titles, characters=36, autorange="reversed", fixedrange=True),
        margin={"l": 10, "r": 10, "t": 4, "b": 10},
    )
    table = pd.DataFrame([line[1] for line in lines], pd.Index(titles, name="Model"), list(FLAT_METRICS))
    table = table.rename(columns=lambda key: FLAT_METRICS[key].title).assign(Name=names)
    return Chart(drawn, f"{metric.title} of each model, out of fold, best first.", table)


def slices_chart(found: Slices) -> Chart:
    """Each slice's score beside the other rows'. A point's customdata is its line of the table."""
    table, title = found.table, FLAT_METRICS[found.metric].title
    names, lines = [safe(name) for name in table.index], np.arange(len(table))
    gaps = np.column_stack([table["Score"], table["Other rows"], np.full(len(table), np.nan)]).ravel()
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": gaps,
            "y": np.repeat(names, 3).tolist(),
            "line": {"color": tint(GREY, 0.5)},
            "hoverinfo": "skip",
            "showlegend": False,
        },
        {
            "type": "scatter",
            "mode": "markers",
            "name": "The other rows",
            "x": table["Other rows"].to_numpy(),
            "y": names,
            "marker": {"symbol": "line-ns-open", "size": 13, "color": GREY, "line": {"width": 2}},
            "hovertemplate": "The other rows: %{x:.3f}<extra></extra>",
        },
    ]
    clear = table["Clearly worse"].to_numpy(bool)
    for name, chosen, look in (
        ("Could be chance", ~clear, {"symbol": "circle-open", "color": GREY}),
        ("Clearly worse", clear, {"symbol": "circle", "color": ORANGE}),
    ):
        if chosen.any():
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": name,
                    "x": table["Score"].to_numpy()[chosen],
                    "y": [names[k] for k in lines[chosen]],
                    "marker": look | {"size": 11},
                    "customdata": [[int(k), int(table["Rows"].iloc[k])] for k in lines[chosen]],
                    "hovertemplate": "%{y}: %{x:.3f} on %{customdata[1]:,} rows<extra></extra>",
                }
            )
    drawn = figure(
        traces,
        rows_height(len(table), 28),
        xaxis=axis(title),
        yaxis=name_axis(table.index, characters=44, range=[len(table) - 0.5, -0.5]),
    )
    return Chart(drawn, f"{title} of the weakest slices of the rows, each against all other rows.", table)


def learning_curve_chart(curve: LearningCurve) -> Chart:
    table, title = curve.table, FLAT_METRICS[curve.goal].title
    sizes, (score, low, high) = table.index.to_numpy(), table.to_numpy().T
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": sizes,
        "y": score,
        "error_y": {"array": high - score, "arrayminus": score - low, "color": GREY, "thickness": 1.5},
        "marker": {"size": 9, "color": BLUE},
        "hovertemplate": "%{x:,} rows: %{y:.3f}<extra></extra>",
    }
    ticks = {"tickvals": sizes, "ticktext": [f"{size:,}" for size in sizes]}
    drawn = figure([trace], 320, xaxis=axis("Training rows", type="log", **ticks), yaxis=axis(title))
    return Chart(drawn, f"{title} on the same test rows, by the number of training rows, with 95% intervals.", table)
