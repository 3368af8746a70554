"""Where the mistakes probably are."""

import pandas as pd

from mlcore.analysis.cleaning.findings import KIND_TITLES
from mlcore.figures.style import BLUE, GOLD, ORANGE, Chart, axis, figure, name_axis, safe

DRAWN_LABELS = 14
LOOKS = {"blank": ("Blank", GOLD, "."), "forgotten": ("Forgotten", BLUE, ""), "wrong": ("Wrong", ORANGE, "/")}


def mistakes_by_label(expected: pd.DataFrame, height: int = 400) -> Chart:
    """Stacked bars for the head of a labels × kinds table. A click gives the label's place in it."""
    head = expected.head(DRAWN_LABELS)
    names = [safe(name) for name in head.index]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": head[kind].to_numpy(float),
            "y": names,
            "customdata": list(range(len(head))),
            "marker": {"color": colour, "pattern": {"shape": pattern, "size": 6, "fillmode": "overlay"}},
            "hovertext": names,
            "hovertemplate": f"%{{hovertext}}: %{{x:.1f}}<extra>{name}</extra>",
        }
        for kind, (name, colour, pattern) in LOOKS.items()
        if kind in head
    ]
    part = f", top {len(head)} of {len(expected):,} labels" if len(head) < len(expected) else ""
    drawn = figure(
        traces,
        height,
        barmode="stack",
        showlegend=True,
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        xaxis=axis(f"Expected mistakes{part}", fixedrange=True, rangemode="tozero"),
        yaxis=name_axis(head.index, characters=20, range=[max(len(head), 6) - 0.5, -0.5], fixedrange=True),
    )
    totals = ", ".join(f"{name} {total:.1f}" for name, total in head.sum(axis=1).items())
    return Chart(drawn, f"Expected mistakes by label: {totals or 'none'}.", expected.rename(columns=KIND_TITLES))
