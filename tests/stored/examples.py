"""Small tables with a column of every kind, and the models that between them hold every part of the format."""

import numpy as np
import pandas as pd
import pytest

from mlcore.analysis.analysis import Analysis
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.learners import forest
from mlcore.reading.read import read_sources
from mlcore.runtime.cache import forget

WORDS = {"billing": "invoice refund charge", "login": "password locked account", "outage": "down server slow"}
PATHS = {"billing": "money/billing", "login": "access/login", "outage": "access/outage"}


@pytest.fixture(autouse=True, scope="module")
def few_trees():
    """For the modules that import it. What they computed is forgotten, since it would pass for a full forest's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(forest, "MOST_TREES", 24)
        yield
    forget()


def tickets(rows=60, seed=0, paths=False):
    """Each tag brings one of its own words, and an outage a long wait."""
    rng = np.random.default_rng(seed)
    on = rng.random((rows, 3)) < 0.35
    on[np.arange(rows), rng.integers(3, size=rows)] = True
    tags = [[tag for tag, is_on in zip(WORDS, row, strict=True) if is_on] for row in on]
    filler = ["please", "help", "today", "again", "our", "team", "my", "the", "is", "now"]
    texts = [" ".join([*rng.choice(filler, 4), *(rng.choice(WORDS[tag].split()) for tag in row)]) for row in tags]
    columns = {
        "ticket": [f"T{seed}-{i}" for i in range(rows)],
        "message": texts,
        "wait": (rng.normal(20, 4, rows) + 6 * on[:, 2]).round(1),
        "plan": rng.choice(["free", "team", "firm"], rows),
        "opened": (pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=rows), "D")).astype(str),
        "devices": [";".join(rng.choice(["mac", "phone", "pc"], 2, replace=False)) for _ in range(rows)],
        "place": [str(rng.normal(size=3).round(2).tolist()) for _ in range(rows)],
        "tags": [";".join(PATHS[tag] if paths else tag for tag in row) for row in tags],
    }
    return pd.DataFrame(columns)


KINDS = (("message", "text"), ("plan", "category"), ("opened", "date"), ("devices", "tags"), ("place", "vector"))
READING = ReadOptions(labels=("tags",), id_column="ticket", kinds=KINDS)
OWN_THRESHOLDS = Analysis().changed("model.thresholds", (("login", 0.8), ("access/login", 0.8)))


def dataset(paths=False, rows=60):
    return read_sources([Source("tickets.csv", tickets(rows, paths=paths).to_csv(index=False).encode())], READING)
