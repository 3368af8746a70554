"""Generated data in which the labels depend on each other in a known chain."""

import numpy as np
import pandas as pd

from mlcore.data.dataset import Dataset
from mlcore.data.labels import Labels

# Each label, in the order in which they cause each other, with the one feature that also pushes it.
CAUSES = {
    "rain": "clouds",
    "traffic jam": "cars",
    "late": "distance",
    "missed meeting": "diary",
    "overtime": "workload",
}
TRUE_ORDER = tuple(CAUSES)
PULL, BAR = 0.8, 0.2


def planted_chain(n_rows: int = 400, noise: float = 0.05, seed: int = 0) -> Dataset:
    """Working days on which rain → traffic jam → late → missed meeting → overtime.

    A label is on when its own feature, plus `PULL` if the label before it is on and minus `PULL` if not, plus normal
    `noise`, exceeds `BAR`. The columns are in alphabetical order, so the file does not give the chain away.
    """
    rng = np.random.default_rng(seed)
    features = pd.DataFrame(rng.normal(size=(n_rows, len(CAUSES))).round(2), columns=list(CAUSES.values()))
    labels = {}
    pull = np.zeros(n_rows)
    for label, feature in CAUSES.items():
        labels[label] = features[feature] + pull + noise * rng.normal(size=n_rows) > BAR
        pull = np.where(labels[label], PULL, -PULL)
    return Dataset(
        name="Planted chain",
        features=features,
        labels=Labels.of(pd.DataFrame(labels).sort_index(axis=1)),
        row_names=pd.Index([f"day {i + 1}" for i in range(n_rows)]),
        notes=(f"Generated so that {' → '.join(TRUE_ORDER)}.",),
    )
