"""Scores of orders: against n, against chance and against each other."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.chains.chance import UNUSUAL, RandomOrders, ThresholdEffect
from mlcore.analysis.chains.comparison import Comparison, GoalResult
from mlcore.analysis.chains.entries import BR, ENSEMBLE, GCC, NCC, YOURS, Entry
from mlcore.analysis.chains.findings import scores as findings
from mlcore.analysis.chains.scoring import Sweep
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS, SECONDS
from mlcore.evaluation.significance import Difference
from mlcore.figures.basic import bars, intervals, lines
from mlcore.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    PURPLE,
    RED,
    TEAL,
    Chart,
    axis,
    figure,
    safe,
    short,
    short_names,
    tint,
)

COLOURS = {YOURS: RED, NCC: BLUE, GCC: ORANGE, BR: GREEN, ENSEMBLE: PURPLE}
PIN_COLOURS = (TEAL, PINK)
TYPICAL_RANDOM = "Median random order"
LEAST_SPAN = 0.04
SHOWN_GAINS = 20


def sweep_chart(sweep: Sweep, metric: str, random: RandomOrders) -> Chart:
    """Random orders are scored on the goal alone, so they are left off the chart of any other metric."""
    references = {GCC.title: sweep.gcc.mean(metric), BR.title: sweep.no_chain.mean(metric)}
    if metric == random.goal:
        references[TYPICAL_RANDOM] = random.median
    table, title = pd.DataFrame({NCC.title: sweep.means(metric)} | references), FLAT_METRICS[metric].title
    colours = {entry.title: colour for entry, colour in COLOURS.items()} | {TYPICAL_RANDOM: GREY}
    alt = f"{title} of NCC against n, beside {', '.join(references)}."
    chart = lines(table, "n", title, alt, list(references), colours, 340, dtick=1)
    # A tight axis would make differences in the third decimal look large.
    low, high = table.min(axis=None), table.max(axis=None)
    least = LEAST_SPAN / 10 if metric == "hamming_loss" else LEAST_SPAN
    margin = max((least - (high - low)) / 2, 0.08 * (high - low))
    return chart.with_layout(yaxis={"range": [low - margin, high + margin]})


def chance_chart(
    random: np.ndarray | None,
    scores: Mapping[Entry, float],
    metric: str,
    height: int = 190,
    among: str = "Random orders",
) -> Chart:
    """A histogram of many orders' scores, titled `among`, over a named row for each order or method."""
    titles, name, digits = [entry.title for entry in scores], FLAT_METRICS[metric].title, findings.decimals(metric)
    colours = [COLOURS.get(entry, PIN_COLOURS[k % 2]) for k, entry in enumerate(scores)]
    rows_height = 24 * len(titles)
    split = rows_height / (rows_height + height)
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "markers+text",
            "x": list(scores.values()),
            "y": list(range(len(titles))),
            "marker": {
                "color": colours,
                "size": 11,
                "symbol": ["diamond" if entry == YOURS else "circle" for entry in scores],
            },
            "texttemplate": f"%{{x:.{digits}f}}",
            "textposition": "middle right",
            "cliponaxis": False,
            "hovertext": [safe(title) for title in titles],
            "hovertemplate": "%{hovertext}: %{x:.4f}<extra></extra>",
        }
    ]
    shapes: list[dict[str, Any]] = []
    table = pd.DataFrame({"Order": titles, name: list(scores.values())})
    if random is not None:
        counts, edges = np.histogram(random, int(np.clip(len(random) // 4, 6, 30)), _span(random))
        bar = {"type": "bar", "x": (edges[:-1] + edges[1:]) / 2, "y": counts, "width": float(edges[1] - edges[0])}
        hover = "%{y} orders near %{x:.3f}<extra></extra>"
        traces.append(bar | {"yaxis": "y2", "marker": {"color": tint(GREY, 0.55)}, "hovertemplate": hover})
        low, high = np.quantile(random, [UNUSUAL, 1 - UNUSUAL]).tolist()
        shapes.append(_upright("rect", low, high, fillcolor=tint(GREY, 0.12), line={"width": 0}, layer="below"))
        table = pd.concat([table, pd.DataFrame({"Order": among, name: random})], ignore_index=True)
    if YOURS in scores:
        shapes.append(_upright("line", scores[YOURS], scores[YOURS], line={"color": RED, "width": 2}))
    low, high = _span(table[name].to_numpy())
    drawn = figure(
        traces,
        height + rows_height + 50,
        xaxis=axis(_axis_title(metric), range=[low - 0.04 * (high - low), high + 0.18 * (high - low)]),
        yaxis=axis(
            domain=[0, split - 0.02],
            tickvals=list(range(len(titles))),
            ticktext=short_names(titles, 32),
            range=[len(titles) - 0.5, -0.5],
        ),
        yaxis2=axis("" if random is None else among, domain=[split, 1], showgrid=False, showticklabels=False),
        shapes=shapes,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 5, "b": 10},
    )
    listing = ", ".join(f"{entry.title} {value:.{digits}f}" for entry, value in scores.items())
    return Chart(drawn, f"{name} among {among.lower()}: {listing}.", table)


def score_table(found: Comparison) -> pd.DataFrame:
    """Each entry's scores, under titles."""
    titles = {key: metric.title for key, metric in (FLAT_METRICS | {"seconds": SECONDS}).items()}
    table = pd.DataFrame(list(found.means.values()), pd.Index([entry.title for entry in found.means], name="Order"))
    return table[[key for key in titles if key in table]].rename(columns=titles)


def differences_chart(found: Comparison) -> Chart:
    metric = FLAT_METRICS[found.metric]
    table = _bounds({entry.title: gap for entry, gap in found.differences.items()})
    alt = f"Paired differences with 95% intervals. {findings.comparison(found)}"
    return intervals(table, f"{metric.title} minus that of {short(found.rival.phrase)}", alt, metric.higher_is_better)


def goals_chart(found: dict[Goal, GoalResult]) -> Chart:
    """How much the edited order gains on no chain under each goal. A lower Hamming loss is a gain."""
    gains = {}
    for goal, result in found.items():
        gap = result.difference
        gains[FLAT_METRICS[goal].title] = gap if gap.higher_is_better else Difference(-gap.mean, -gap.high, -gap.low)
    chart = intervals(_bounds(gains), "Your order's gain on having no chain", findings.goals(found))
    scores = {
        YOURS.title: [each.chain for each in found.values()],
        BR.title: [each.no_chain for each in found.values()],
    }
    return replace(chart, table=chart.table.add_prefix("Gain, ").assign(**scores).rename_axis("Goal"))


def gains_chart(gains: pd.Series, rival: Entry) -> Chart:
    """The labels whose F1 differs most, gains first. The table has them all."""
    ranked, title = gains.sort_values(ascending=False), "F1 gained by your order"
    shown = ranked[ranked.index.isin(gains[gains != 0].abs().nlargest(SHOWN_GAINS).index)]
    chart = bars(shown, title, findings.label_gains(gains, rival), number="+.3f")
    return replace(chart, table=ranked.to_frame(title))


def threshold_chart(effect: ThresholdEffect) -> Chart:
    rules, random = list(effect.scores.index), effect.random
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "marker": {"opacity": 0},  # markers pad the axis
            "name": "95% of random orders",
            "x": [value for rule in rules for value in (random["low"][rule], random["high"][rule], None)],
            "y": [rule for rule in rules for _ in range(3)],
            "line": {"color": tint(GREY, 0.45), "width": 22},
            "hovertemplate": "%{x:.3f}<extra></extra>",
        }
    ]
    for entry, symbol in ((YOURS, "diamond"), (BR, "circle")):
        marker = {"color": COLOURS[entry], "symbol": symbol, "size": 13}
        points = {"x": effect.scores[entry].to_numpy(), "y": rules, "hovertemplate": "%{x:.3f}"}
        traces.append({"type": "scatter", "mode": "markers", "name": entry.title, "marker": marker, **points})
    drawn = figure(traces, 250, xaxis=axis(_axis_title(effect.goal)), yaxis=axis(range=[1.6, -0.6], type="category"))
    table = effect.scores.rename(columns=lambda entry: entry.title).join(random.add_prefix("Random orders, "))
    return Chart(drawn, f"Scores under each rule. {findings.threshold_effect(effect)}", table.rename_axis("Rule"))


def _axis_title(metric: str) -> str:
    lower = "" if FLAT_METRICS[metric].higher_is_better else " (lower is better)"
    return f"Cross-validated {findings.metric_phrase(metric)}{lower}"


def _bounds(gaps: Mapping[str, Difference]) -> pd.DataFrame:
    return pd.DataFrame([[gap.mean, gap.low, gap.high] for gap in gaps.values()], list(gaps), ["mean", "low", "high"])


def _upright(kind: str, left: float, right: float, **style: Any) -> dict[str, Any]:
    return {"type": kind, "x0": left, "x1": right, "yref": "paper", "y0": 0, "y1": 1, **style}


def _span(values: np.ndarray) -> tuple[float, float]:
    margin = 0.0005 if np.ptp(values) < 0.0002 else 0
    return float(values.min() - margin), float(values.max() + margin)
