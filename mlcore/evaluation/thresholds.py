"""Turning scores into labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mlcore.evaluation.metrics import jaccard

CANDIDATES = 41
TUNING_CELLS = 1_000_000


@dataclass(frozen=True)
class Threshold:
    """A label is on where its score exceeds `value`. With `at_least_one`, a row's best label is on regardless."""

    value: float = 0.5
    at_least_one: bool = False

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Booleans, rows × labels."""
        on = scores > self.value
        if self.at_least_one:
            on[np.arange(len(on)), scores.argmax(axis=1)] = True
        return on


def every_row_has_a_label(Y: np.ndarray) -> bool:
    """Whether each row with a known cell has a label on."""
    return bool(((Y == 1).any(axis=1) | np.isnan(Y).all(axis=1)).all())


def tune_threshold(
    truth: np.ndarray,
    scores: np.ndarray,
    at_least_one: bool | None = None,
    goal: Literal["accuracy", "micro_f1"] = "accuracy",
) -> Threshold:
    """The one cut that gives held-out `scores` the best `goal` on the known cells of `truth`.

    `at_least_one` defaults to whether every row of `truth` has a label.
    """
    if at_least_one is None:
        at_least_one = every_row_has_a_label(truth)
    stride = -(-truth.size // TUNING_CELLS)
    truth, scores = truth[::stride], scores[::stride]
    known, on = ~np.isnan(truth), truth == 1
    ranked = np.sort(scores[known])
    gaps = np.flatnonzero(np.diff(ranked) > 1e-9)
    if not on.any() or not len(gaps):
        return Threshold(0.5, at_least_one)

    # Candidates turn on from a fifth to four times as many cells as are truly on, and lie between two scores.
    wanted = len(ranked) - 1 - np.geomspace(0.2, 4, CANDIDATES) * on.sum()
    below = gaps[np.unique(np.searchsorted(gaps, wanted).clip(max=len(gaps) - 1))]
    cuts = (ranked[below] + ranked[below + 1]) / 2

    level = np.searchsorted(cuts, scores)
    if at_least_one:
        level[np.arange(len(level)), scores.argmax(axis=1)] = len(cuts)
    said, hits = _above_each_cut(level, known, len(cuts)), _above_each_cut(level, on, len(cuts))
    total = said + on.sum(axis=1, keepdims=True)
    if goal == "accuracy":
        quality = jaccard(hits, total - hits)[known.any(axis=1)].mean(axis=0)
    else:
        quality = 2 * hits.sum(axis=0) / total.sum(axis=0)
    return Threshold(float(cuts[quality.argmax()]), at_least_one)


def _above_each_cut(level: np.ndarray, cells: np.ndarray, n_cuts: int) -> np.ndarray:
    """Rows × cuts: how many of a row's `cells` lie above each cut, given how many cuts each exceeds."""
    slot = np.arange(len(level))[:, None] * (n_cuts + 1) + level
    counts = np.bincount(slot[cells], minlength=len(level) * (n_cuts + 1)).reshape(len(level), -1)
    return counts[:, :0:-1].cumsum(axis=1)[:, ::-1]
