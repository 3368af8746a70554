"""The final model: trained on every labelled row, and reduced to what labelling needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.analysis.method import Method
from mlcore.analysis.model.methods import check_learnable
from mlcore.analysis.model.settings import OwnThresholds
from mlcore.analysis.model.thresholds import LabelThresholds
from mlcore.analysis.problem import Problem
from mlcore.data.dataset import Features
from mlcore.features.preprocessing import Preparation
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import track

BATCH_ROWS, BATCH_CELLS = 20_000, 4_000_000


@dataclass(frozen=True)
class Labeller:
    """Raw feature rows in, labels out. `predictor.label` takes prepared rows, and gives labels and probabilities."""

    labels: tuple[str, ...]
    preparation: Preparation
    predictor: Any
    thresholds: LabelThresholds

    @property
    def batch_rows(self) -> int:
        """How many rows to label at once, so that memory does not grow with a file."""
        shift = self.preparation.scale.shift  # a shifted column is full, even in sparse rows
        width = int(np.count_nonzero(shift)) if self.preparation.encoding.is_sparse else len(shift)
        return max(min(BATCH_ROWS, BATCH_CELLS // max(len(self.labels), width)), 1)

    def label(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """Rows × labels: whether each is on, and its probability."""
        shape = features.shape[0], len(self.labels)
        on, probabilities = np.empty(shape, bool), np.empty(shape, np.float32)
        for start in track(range(0, shape[0], self.batch_rows)):
            rows = slice(start, start + self.batch_rows)
            on[rows], probabilities[rows] = self.predictor.label(self.preparation.transform(features[rows]))
        return self.thresholds.apply(on, probabilities), probabilities


def final_labeller(problem: Problem, method: Method, thresholds: OwnThresholds) -> Labeller:
    dataset = problem.dataset
    return Labeller(dataset.labels.names, *_trained(problem, method), LabelThresholds.of(dataset, thresholds))


@memo
def _trained(problem: Problem, method: Method) -> tuple[Preparation, Any]:
    check_learnable(problem)
    fitted = method.fit(problem, problem.labelled)
    return fitted.prepare.preparation_, fitted.model.predictor()
