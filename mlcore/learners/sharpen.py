"""Letting a row's labels compete, which a linear model cannot do by itself.

Where rows have about as many labels each, a modest score means more in a row whose other scores are low.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.evaluation.calibration import row_blocks
from mlcore.evaluation.metrics import pooled_average_precision
from mlcore.learners.linalg import squared_norms
from mlcore.learners.ridge import Regression

POWERS = (0.0, 0.125, 0.25)
FLOOR = 0.05
WORTHWHILE_GAIN = 0.001
TUNING_CELLS = 2_000_000


@dataclass(frozen=True)
class SharpenedModel:
    """The scores of `model` × `factor` ÷ (the sum of squares of the row's positive scores + 0.05) ** `power`."""

    model: Any
    power: float
    factor: float

    def predict(self, X: Any) -> np.ndarray:
        return _sharpen(self.model.predict(X), self.power, self.factor)


def sharpened(fit: Regression, Y: np.ndarray) -> Regression:
    """`fit` at the power that ranks its held-out cells best. Its held-out scores are overwritten."""
    stride = -(-Y.size // TUNING_CELLS)
    truth, scores = Y[::stride], np.asarray(fit.held_out)[::stride]
    if Y.shape[1] < 2 or truth.min() < 0 or not (truth == 1).any():
        return fit
    precisions = [pooled_average_precision(truth, _sharpen(scores.copy(), power, 1)) for power in POWERS]
    if max(precisions) < precisions[0] + WORTHWHILE_GAIN:
        return fit
    power = POWERS[int(np.argmax(precisions))]
    # The factor keeps the mean score where it was.
    factor = float(scores.clip(0).mean() / _sharpen(scores.clip(0), power, 1).mean())
    return Regression(SharpenedModel(fit.model, power, factor), None, _sharpen(np.asarray(fit.held_out), power, factor))


def _sharpen(scores: np.ndarray, power: float, factor: float) -> np.ndarray:
    for rows in row_blocks(scores):
        scores[rows] *= (factor / (squared_norms(scores[rows].clip(0)) + FLOOR) ** power)[:, None]
    return scores
