"""Charts of the whole hierarchy and of the paper's experiments."""

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.comparison import Comparison
from mlcore.analysis.hierarchy.methods import TITLES
from mlcore.analysis.hierarchy.weights import Table
from mlcore.evaluation.hierarchical import HIERARCHICAL_METRICS
from mlcore.evaluation.metrics import SECONDS
from mlcore.figures.basic import lines, rows_height
from mlcore.figures.heatmap import heatmap
from mlcore.figures.style import BLUE, GREEN, GREY, ORANGE, Chart, axis, figure, name_axis, safe, tint

COLOURS = {TITLES["hierasfc"]: BLUE, TITLES["fisher"]: GREEN, TITLES["random"]: ORANGE, TITLES["all"]: GREY}


def overview_chart(result: Table) -> Chart:
    alt = f"Weights of the leading features at the largest classes. {result.finding}"
    height = int(np.clip(20 * len(result.values) + 170, 320, 720))
    chart = heatmap(result.values, "Relative weight", alt, clickable=True, height=height)
    chart.figure.layout.update(xaxis={"tickangle": -90})
    return chart


def mistakes_chart(result: Table) -> Chart:
    chart = heatmap(result.values, "Rows", f"True children against predicted ones. {result.finding}", number=".0f")
    chart.figure.layout.update(xaxis={"title": {"text": "Sent to"}}, yaxis={"title": {"text": "True child"}})
    return chart


def methods_chart(result: Comparison) -> Chart:
    """A panel for each metric and for the time."""
    metrics, names = HIERARCHICAL_METRICS | {"seconds": SECONDS}, result.scores.index
    traces, layout = [], {}
    for i, (key, metric) in enumerate(metrics.items()):
        values, suffix = result.scores[key].to_numpy(float), str(i + 1) if i else ""
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "x": values,
                "y": [safe(name) for name in names],
                "xaxis": f"x{suffix}",
                "name": metric.title,
                "marker": {"color": [BLUE if name == TITLES["hierasfc"] else tint(GREY, 0.6) for name in names]},
                "texttemplate": "%{x:.3f}" if metric.higher_is_better else "%{x:.2f}",
                "textposition": "outside",
                "cliponaxis": False,
            }
        )
        layout[f"xaxis{suffix}"] = axis(
            metric.title + ("" if metric.higher_is_better else ", lower is better"),
            domain=[i / len(metrics) + 0.01, (i + 1) / len(metrics) - 0.01],
            range=[0, 1.35 * (np.nanmax(values, initial=0) or 1)],
            showticklabels=False,
            showgrid=False,
            anchor="y",
        )
    drawn = figure(
        traces, rows_height(len(names), 28), yaxis=name_axis(names, autorange="reversed"), showlegend=False, **layout
    )
    titled = result.scores.rename(columns={key: metric.title for key, metric in metrics.items()})
    return Chart(drawn, f"Scores and time of each method. {result.finding}", titled)


def share_chart(result: Table, metric: str) -> Chart:
    title = HIERARCHICAL_METRICS[metric].title
    return lines(result.values, "Share kept", title, result.finding, [TITLES["all"]], COLOURS, tickformat=".0%")


def grid_chart(result: Table, metric: str, relative: bool) -> Chart:
    table: pd.DataFrame = result.values
    chart = heatmap(table, HIERARCHICAL_METRICS[metric].title, result.finding, number=".3f")
    # Shading from zero would hide the differences; a floor on the range keeps noise from looking like one.
    high = float(table.max(axis=None))
    chart.figure.data[0].update(zmin=min(float(table.min(axis=None)), 0.97 * high), zmax=high)
    lam = "λ, as a share of the largest" if relative else "λ"
    chart.figure.layout.update(xaxis={"title": {"text": "α"}}, yaxis={"title": {"text": lam}})
    return chart


def convergence_chart(result: Table) -> Chart:
    table = result.values
    return lines(table, "Step", "Objective, summed over classes", result.finding, [table.columns[-1]], dtick=1)
