"""The profile of a dataset's labels, under the names that people call them."""

from dataclasses import replace

import numpy as np

from mlcore.analysis.rows import label_titles
from mlcore.data.dataset import Dataset
from mlcore.data.profile import LabelProfile, profile_labels
from mlcore.runtime.cache import memo


@memo
def profile(dataset: Dataset) -> LabelProfile:
    return profile_labels(replace(dataset.labels, names=label_titles(dataset)))


def rows_with(dataset: Dataset, label: str | None) -> np.ndarray:
    """The positions of the rows in which `label` is on, or of all rows."""
    if label is None:
        return np.arange(dataset.n_rows)
    return dataset.labels.on[:, [dataset.labels.names.index(label)]].nonzero()[0]
