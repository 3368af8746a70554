"""How often each label is on, and how many labels a row has."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore.analysis.data import findings
from mlcore.data.profile import LabelProfile
from mlcore.figures.basic import bars, rows_height
from mlcore.figures.style import BLUE, ORANGE, Chart, axis, figure, safe

NAMED_LABELS = 20
_TIGHT = {"l": 10, "r": 10, "t": 10, "b": 10}


def _frequencies(profile: LabelProfile) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "Rows": profile.positives,
            "Share of rows where known": profile.positives / np.maximum(profile.known, 1),
            "Unknown": profile.labelled - profile.known,
        },
        pd.Index(profile.names, name="Label"),
    )
    return table.sort_values("Rows", ascending=False, kind="stable")


def frequency_chart(profile: LabelProfile, selected: str | None = None) -> Chart:
    """A bar for each of the commonest labels. The table has every label."""
    table = _frequencies(profile)
    top = table["Rows"].iloc[:NAMED_LABELS]
    title = "Rows with the label" + (f" (the {len(top)} commonest of {len(table):,})" if len(top) < len(table) else "")
    colours = [ORANGE if name == selected else BLUE for name in top.index]
    return replace(bars(top, title, f"Rows per label. {findings.spread(profile)}", colours, ",d"), table=table)


def tail_chart(profile: LabelProfile) -> Chart:
    """Every label's count against its rank, for more labels than can be named."""
    table = _frequencies(profile)
    used = table["Rows"][table["Rows"] > 0]
    trace = {
        "type": "scatter",
        "mode": "lines",
        "x": np.arange(1, len(used) + 1),
        "y": used.to_numpy(),
        "line": {"color": BLUE},
        "customdata": [safe(name) for name in used.index],
        "hovertemplate": "%{customdata}<br>Rows: %{y:,}<extra></extra>",
    }
    drawn = figure(
        [trace],
        220,
        xaxis=axis("Labels that occur, commonest first"),
        yaxis=axis("Rows", type="log", dtick=1),
        margin=_TIGHT,
    )
    return Chart(drawn, f"Rows per label, by rank. {findings.spread(profile)}", table)


def per_row_chart(profile: LabelProfile) -> Chart:
    counts = pd.Series(profile.rows_by_count, name="Rows").rename_axis("Labels in the row")
    trace = {
        "type": "bar",
        "x": counts.index.to_numpy(),
        "y": counts.to_numpy(),
        "marker": {"color": BLUE},
        "hovertemplate": "Rows with %{x}: %{y:,}<extra></extra>",
    }
    ticks = {"dtick": 1} if len(counts) <= 12 else {}
    height = 220 if len(profile.names) > NAMED_LABELS else max(rows_height(len(profile.names)) - 130, 170)
    drawn = figure([trace], height, xaxis=axis("Labels in the row", **ticks), yaxis=axis("Rows"), margin=_TIGHT)
    return Chart(drawn, f"Rows by their number of labels. {findings.per_row(profile)}", counts.to_frame())
