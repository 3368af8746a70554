"""Thresholds that a user has set for single labels, on top of any model."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mlcore.analysis.model.predictions import Predictions
from mlcore.analysis.model.settings import OwnThresholds
from mlcore.data.dataset import Dataset
from mlcore.data.hierarchy import ancestor_matrix
from mlcore.runtime.cache import memo
from mlcore.runtime.digest import digest


@dataclass(frozen=True)
class LabelThresholds:
    """The labels at the positions `labels` are on from the probabilities `values`.

    ancestors: in a hierarchy, labels × labels, where [i, j] says that j is i or lies above it.
    """

    labels: np.ndarray
    values: np.ndarray
    ancestors: sparse.csr_array | None = None

    @classmethod
    def of(cls, dataset: Dataset, thresholds: OwnThresholds) -> "LabelThresholds":
        """A threshold whose label is gone is passed over."""
        wanted = dict(thresholds)
        kept = {j: wanted[name] for j, name in enumerate(dataset.labels.names) if name in wanted}
        ancestors = _ancestors(dataset) if kept and dataset.hierarchy is not None else None
        return cls(np.array(list(kept), np.int64), np.array(list(kept.values()), np.float32), ancestors)

    def apply(self, on: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """The model's answers with these labels decided anew. A class that is on keeps the classes above it on."""
        if not len(self.labels):
            return on
        on, reached = on.copy(), probabilities[:, self.labels] >= self.values
        on[:, self.labels] = reached
        if self.ancestors is not None:
            on &= (sparse.csr_array(~reached) @ self.ancestors[:, self.labels].T).toarray() == 0
            on |= (sparse.csr_array(reached) @ self.ancestors[self.labels]).toarray() != 0
        return on


def with_thresholds(predictions: Predictions, thresholds: OwnThresholds) -> Predictions:
    return _with_thresholds(predictions.problem.dataset, predictions, thresholds) if thresholds else predictions


def set_threshold(thresholds: OwnThresholds, label: str, value: float | None) -> OwnThresholds:
    """The thresholds with this label's set or, for None, left to the model."""
    others = tuple(pair for pair in thresholds if pair[0] != label)
    return others if value is None else (*others, (label, value))


@memo
def _with_thresholds(dataset: Dataset, predictions: Predictions, thresholds: OwnThresholds) -> Predictions:
    on = LabelThresholds.of(dataset, thresholds).apply(predictions.on, predictions.probabilities)
    return replace(predictions, on=on, digest=digest(predictions, thresholds))


@memo
def _ancestors(dataset: Dataset) -> sparse.csr_array:
    return ancestor_matrix(dataset.hierarchy, dataset.labels.names)
