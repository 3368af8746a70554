"""Small files as people have them, for the tests of cleaning."""

import numpy as np
import pandas as pd

from mlcore.analysis.work import read_work
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from tests.incomplete.planted import correlated_labels, with_mistakes

X, TRUTH, _ = correlated_labels(400)
NOISY = with_mistakes(TRUTH, 0.1)
NAMES = ["billing", "refund", "delivery", "quality", "account", "praise"]


def work_of(table, **choices):
    text = table if isinstance(table, str) else table.to_csv(index=False)
    return read_work([Source("table.csv", text.encode())], ReadOptions(**choices))


def tickets(Y=NOISY, names=NAMES):
    """An id, five numbers, and a yes/no column per label."""
    table = pd.DataFrame(X[: len(Y)].round(3), columns=list("vwxyz"))
    table.insert(0, "id", [f"T{i}" for i in range(len(Y))])
    return table.join(pd.DataFrame(Y, columns=names).map({1: "yes", 0: "no"}.get))


def weather():
    """Thirty days. Eight cells are blank, among them whether a day of 34° and one of −5° were hot."""
    rng = np.random.default_rng(3)
    days = pd.DataFrame({"day": [f"day{i}" for i in range(30)], "temp": rng.integers(-5, 35, 30)})
    days["rain_mm"] = rng.integers(0, 20, 30)
    days.loc[[0, 1], "temp"] = 34, -5
    labels = {"hot": days["temp"] > 20, "wet": days["rain_mm"] > 9, "umbrella": days["rain_mm"] > 11}
    labels = pd.DataFrame(labels).astype("Int8")
    for row, column in zip(range(8), [0, 0, 1, 2, 1, 2, 0, 1], strict=True):
        labels.iloc[row, column] = pd.NA
    return days.join(labels)
