"""Charts of the whole hierarchy and of the paper's experiments."""

import numpy as np
import pandas as pd

from mlcore.analysis.hierarchy.comparison import Convergence, MethodScores
from mlcore.analysis.hierarchy.index import HierarchyIndex
from mlcore.analysis.hierarchy.methods import TITLES
from mlcore.evaluation.hierarchical import HIERARCHICAL_METRICS
from mlcore.evaluation.metrics import SECONDS
from mlcore.figures.basic import intervals, lines, rows_height
from mlcore.figures.heatmap import heatmap
from mlcore.figures.style import BLUE, GREEN, GREY, ORANGE, Chart, axis, figure, name_axis, safe, tint

COLOURS = {
    TITLES[key]: colour
    for key, colour in {"hierasfc": BLUE, "fisher": GREEN, "random": ORANGE, "all": GREY, "path": GREY}.items()
}


def overview_chart(table: pd.DataFrame, index: HierarchyIndex, finding: str) -> Chart:
    alt = f"Weights of the leading features at the largest classes. {finding}"
    height = int(np.clip(20 * len(table) + 170, 320, 720))
    chart = heatmap(table.rename(index=index.titles), "Relative weight", alt, clickable=True, height=height)
    return chart.with_layout(xaxis={"tickangle": -90})


def mistakes_chart(table: pd.DataFrame, finding: str) -> Chart:
    chart = heatmap(table, "Rows", f"True children against predicted ones. {finding}", number=".0f")
    return chart.with_layout(xaxis={"title": {"text": "Sent to"}}, yaxis={"title": {"text": "True child"}})


def levels_chart(levels: pd.DataFrame, measure: str, finding: str) -> Chart:
    """One measure of HierASFC and of the commonest path at each level. The table has both measures."""
    keys, title = ("hierasfc", "path"), "Accuracy" if measure == "accuracy" else measure
    shown = pd.DataFrame({TITLES[key]: levels[key, measure] for key in keys})
    drawn = lines(shown, "Level", title, finding, colours=COLOURS, height=280, dtick=1)
    table = {f"{TITLES[key]}: {each}": levels[key, each] for key in keys for each in ("accuracy", "F1")}
    return Chart(drawn.drawing, finding, pd.DataFrame({"rows": levels["hierasfc", "rows"], **table})).with_layout(
        yaxis={"range": [-0.03, 1.05]}
    )


def differences_chart(result: MethodScores, finding: str) -> Chart:
    gaps = {TITLES[key]: (gap.mean, gap.low, gap.high) for key, gap in result.differences.items()}
    table = pd.DataFrame.from_dict(gaps, "index", columns=["mean", "low", "high"])
    title = "HierASFC's H-F1 minus this method's, with 95% interval"
    return intervals(table, title, f"{title}. {finding}")


def methods_chart(result: MethodScores, finding: str) -> Chart:
    """A panel for each metric and for the time."""
    scores = result.scores.rename(index=TITLES)
    metrics, names = HIERARCHICAL_METRICS | {"seconds": SECONDS}, scores.index
    traces, layout = [], {}
    for i, (key, metric) in enumerate(metrics.items()):
        values, suffix = scores[key].to_numpy(float), str(i + 1) if i else ""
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
            metric.title + ("" if metric.higher_is_better else "<br>(lower is better)"),
            domain=[i / len(metrics) + 0.01, (i + 1) / len(metrics) - 0.01],
            range=[0, 1.35 * (np.nanmax(values, initial=0) or 1)],
            showticklabels=False,
            showgrid=False,
            anchor="y",
        )
    layout |= {"yaxis": name_axis(names, autorange="reversed"), "meta": {"least_width": 640}}
    drawn = figure(traces, rows_height(len(names), 28), showlegend=False, **layout)
    titled = scores.rename(columns={key: metric.title for key, metric in metrics.items()})
    return Chart(drawn, f"Scores and time of each method. {finding}", titled)


def share_chart(table: pd.DataFrame, metric: str, finding: str) -> Chart:
    title, table = HIERARCHICAL_METRICS[metric].title, table.rename(columns=TITLES)
    return lines(table, "Share kept", title, finding, [TITLES["all"]], COLOURS, tickformat=".0%")


def grid_chart(scores: pd.DataFrame, metric: str, relative: bool, finding: str) -> Chart:
    table = scores[metric].unstack().rename(index="{:g}".format, columns="{:g}".format)
    # Shading from zero would hide the differences; a least range keeps noise from looking like one.
    floor = min(float(table.min(axis=None)), 0.97 * float(table.max(axis=None)))
    chart = heatmap(table, HIERARCHICAL_METRICS[metric].title, finding, number=".3f", floor=floor)
    lam = "λ, as a share of the largest" if relative else "λ"
    return chart.with_layout(xaxis={"title": {"text": "α"}}, yaxis={"title": {"text": lam}})


def convergence_chart(result: Convergence, finding: str) -> Chart:
    columns = {"The paper's solver": result.steps, "Where the default solver ends": result.optimum}
    table = pd.DataFrame(columns, range(1, len(result.steps) + 1))
    return lines(table, "Step", "Objective, summed over classes", finding, [table.columns[-1]], dtick=1)
