"""One row's probabilities, and the reasons for one of them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.analysis.predict.one_row import Answer
from mlcore.figures.basic import bars
from mlcore.figures.style import GREY, ON, Chart, axis, figure, name_axis, safe, tint


def probabilities_chart(found: Answer, titles: Sequence[str]) -> Chart:
    """A bar for each label that is shown, whose customdata is the label's position."""
    names, on, chances = [titles[j] for j in found.shown], found.on[found.shown], found.probabilities[found.shown]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": chances,
        "y": [safe(name) for name in names],
        "marker": {"color": np.where(on, ON.colour, tint(GREY, 0.45)).tolist()},
        "text": [f"{chance:.0%}{' · on' if is_on else ''}" for chance, is_on in zip(chances, on, strict=True)],
        "textposition": "outside",
        "cliponaxis": False,
        "customdata": found.shown.tolist(),
        "hovertemplate": "%{y}: %{x:.1%}<extra></extra>",
    }
    drawn = figure(
        [trace],
        24 * len(names) + 60,
        xaxis=axis("Probability", range=[0, 1.25], tickvals=[0, 0.5, 1], tickformat=".0%", fixedrange=True),
        yaxis=name_axis(names, autorange="reversed", fixedrange=True),
        margin={"l": 10, "r": 10, "t": 4, "b": 10},
    )
    table = pd.DataFrame(
        {"On": found.on.astype(int), "Probability": found.probabilities}, pd.Index(titles, name="Label")
    )
    return Chart(drawn, "The probability of the likeliest labels, with those that are on marked.", table)


def reasons_chart(effects: pd.Series, title: str) -> Chart:
    alt = f"How much each word or cell of the row raises or lowers the probability of {title}."
    return bars(effects.rename_axis("Reason"), "Change in the probability", alt, number="+.0%")
