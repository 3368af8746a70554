"""One typed or edited row: its labels, and the reasons for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.analysis.model.labeller import Labeller
from mlcore.analysis.rows import written
from mlcore.data.dataset import Dataset, Features
from mlcore.features.preprocessing import Unlike
from mlcore.learners.reasons import Reason, RowReasons, row_reasons

SHOWN_LABELS, MOST_SHOWN_LABELS = 6, 20
SHOWN_REASONS = 8
# Less than this would be written as 0%.
LEAST_EFFECT = 0.005


@dataclass(frozen=True)
class Answer:
    """`on` and `probabilities` have an entry per label. `shown` are positions: those on, then the next likeliest."""

    on: np.ndarray
    probabilities: np.ndarray
    shown: np.ndarray
    unlike: list[Unlike]
    reasons: RowReasons

    def why(self, label: int) -> pd.Series:
        """By how much each word or cell raises the label's probability."""
        found = [pair for pair in self.reasons.strongest(label, SHOWN_REASONS) if abs(pair[1]) >= LEAST_EFFECT]
        several_texts = len({reason.column for reason in self.reasons.reasons if reason.word}) > 1
        effects = {_named(reason, several_texts): effect for reason, effect in found}
        return pd.Series(effects, dtype=float).sort_values(ascending=False)


def answer(labeller: Labeller, row: Features) -> Answer:
    found: list[np.ndarray] = []

    def predict(X: Any) -> np.ndarray:
        """The first of the variants is the row itself, which spares encoding and labelling it again."""
        on, probabilities = labeller.predictor.label(X)
        found.extend([on[:1] == 1, probabilities[:1].astype(np.float32)])
        return probabilities

    reasons = row_reasons(labeller.preparation, predict, row)
    on, probabilities = labeller.thresholds.apply(*found)[0], found[1][0]
    count = min(max(SHOWN_LABELS, on.sum() + 2), MOST_SHOWN_LABELS)
    return Answer(
        on, probabilities, np.lexsort((-probabilities, ~on))[:count], labeller.preparation.unlike(row), reasons
    )


def example_rows(dataset: Dataset) -> np.ndarray:
    """The positions of the rows to start from: the unlabelled ones if there are any, since the model never saw them."""
    unlabelled = np.flatnonzero(dataset.labels.unlabelled)
    return unlabelled if len(unlabelled) else np.arange(dataset.n_rows)


def cells_of(dataset: Dataset, row: int) -> dict[str, Any]:
    """A row's features by column, with None where one is missing."""
    features = dataset.feature_rows(np.array([row]))
    if sparse.issparse(features):
        return dict(zip(dataset.sparse_names, features.toarray()[0].tolist(), strict=True))
    cells = features.astype(object).iloc[0]
    return {name: None if np.ndim(cell) == 0 and pd.isna(cell) else cell for name, cell in cells.items()}


def edited(dataset: Dataset, row: int, changes: Mapping[str, Any]) -> Features:
    """A row of the dataset's features with these cells changed. None is a missing value."""
    features = dataset.feature_rows(np.array([row]))
    if sparse.issparse(features):
        values = features.toarray().astype(float)
        for name, value in changes.items():
            values[0, dataset.sparse_names.index(name)] = value or 0
        return sparse.csr_array(values)
    features = features.copy(deep=False)
    for name, value in changes.items():
        dtype = features[name].dtype
        if isinstance(dtype, pd.CategoricalDtype):
            dtype = "category"  # which admits a new value
        elif pd.api.types.is_numeric_dtype(dtype) and not isinstance(dtype, pd.SparseDtype):
            dtype = float
        features[name] = pd.Series([value], features.index, dtype)
    return features


def _named(reason: Reason, several_texts: bool) -> str:
    if reason.word is None:
        return f"{reason.column} = {written(reason.value)}"
    return f"{reason.column}: {reason.word}" if several_texts else reason.word
