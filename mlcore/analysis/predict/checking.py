"""Scoring a trained model on another file that has labels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mlcore.analysis.model.labeller import Labeller
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.data.limits import check
from mlcore.evaluation.metrics import flat_scores
from mlcore.runtime.progress import track


@dataclass(frozen=True)
class Evaluated:
    """The scores on a file's labelled `rows`. `unseen` labels are not the model's, so each use of one is a miss."""

    rows: int
    scores: dict[str, float]
    unseen: tuple[str, ...]


def evaluated(labeller: Labeller, dataset: Dataset, renamed: Mapping[str, str | None]) -> Evaluated:
    """`renamed` takes the file's label names to the model's. A label that the file never names is off in it."""
    rows = np.flatnonzero(~dataset.labels.unlabelled)
    if not len(rows):
        raise DataError(f"No row of {dataset.name} has a known label, so there is nothing to score the model on.")
    labels = dataset.labels.select(rows)
    names = [renamed.get(name, name) for name in labels.names]
    used = [name for name, count in zip(names, labels.positives, strict=True) if name is not None and count]
    position = {name: j for j, name in enumerate(dict.fromkeys([*labeller.labels, *used]))}
    check("filled cells", len(rows) * len(position), dataset.name)
    columns = np.array([-1 if name is None else position.get(name, -1) for name in names])
    truth = np.zeros((len(rows), len(position)), np.float32)
    for cells, value in ((labels.unknown, np.nan), (labels.on, 1)):  # of merged labels, one that is on decides
        i, j = cells.nonzero()
        truth[i[columns[j] >= 0], columns[j][columns[j] >= 0]] = value
    on = np.zeros(truth.shape, bool)
    for start in track(range(0, len(rows), labeller.batch_rows), "Labelling"):
        batch = slice(start, start + labeller.batch_rows)
        on[batch, : len(labeller.labels)] = labeller.label(dataset.feature_rows(rows[batch]))[0]
    return Evaluated(len(rows), flat_scores(truth, on), tuple(position)[len(labeller.labels) :])
