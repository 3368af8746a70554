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
DECOYS = ("coffee", "moon", "pollen", "shoes", "tide")
TRUE_ORDER = tuple(CAUSES)
PULL, NOISE, BAR = 0.45, 0.02, 0.1


def planted_chain(n_rows: int = 500, noise: float = NOISE, seed: int = 1, pull: float = PULL) -> Dataset:
    """Working days on which rain → traffic jam → late → missed meeting → overtime.

    Features are uniform from −1 to 1, and the `DECOYS` among them cause nothing. A label is on when its own feature,
    plus `pull` if the label before it is on and minus `pull` if not, plus normal `noise`, exceeds `BAR`. The labels
    are in alphabetical order, so the file does not give the chain away.
    """
    rng = np.random.default_rng(seed)
    names = [*CAUSES.values(), *DECOYS]
    features = pd.DataFrame(rng.uniform(-1, 1, (n_rows, len(names))).round(2), columns=names)
    labels = {}
    push = np.zeros(n_rows)
    for label, feature in CAUSES.items():
        labels[label] = features[feature] + push + noise * rng.normal(size=n_rows) > BAR
        push = np.where(labels[label], pull, -pull)
    return Dataset(
        name="Planted chain",
        features=features,
        labels=Labels.of(pd.DataFrame(labels).sort_index(axis=1)),
        row_names=pd.Index([f"day {i + 1}" for i in range(n_rows)]),
        notes=(f"Generated so that {' → '.join(TRUE_ORDER)}.",),
    )
