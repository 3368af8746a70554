"""All folds of residual links in one array, so that scoring an order is one pass with few calls."""

from collections.abc import Sequence

import numpy as np

from mlcore.chains.links.base import Order
from mlcore.chains.links.residual import chain_scores
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import from_counts
from mlcore.evaluation.thresholds import Threshold


class FoldStack:
    """Arrays are labels × folds × rows. A shorter fold is padded with rows in which nothing is known.

    Each argument has an entry per fold: the test rows' scores without a chain, their labels, the scatter matrix of all
    the labels, and the threshold.
    """

    def __init__(
        self,
        means: Sequence[np.ndarray],
        truths: Sequence[np.ndarray],
        scatters: Sequence[np.ndarray],
        thresholds: Sequence[Threshold],
    ) -> None:
        shape = (truths[0].shape[1], len(truths), max(map(len, truths)))
        self._means, truth = np.zeros(shape, means[0].dtype), np.full(shape, np.nan, np.float32)
        for k, (scores, cells) in enumerate(zip(means, truths, strict=True)):
            self._means[:, k, : len(cells)], truth[:, k, : len(cells)] = scores.T, cells.T
        self._on, self._off = truth == 1, truth == 0
        self._known = (self._on | self._off).sum(axis=2)
        self._row_positives, self._label_positives = self._on.sum(axis=0), self._on.sum(axis=2)
        self._row_weights = _shares((self._on | self._off).any(axis=0), axis=1)
        self._label_weights = _shares(self._known > 0, axis=0)
        self._scatter = np.stack(scatters)
        self._thresholds = np.stack([np.broadcast_to(each.value, shape[0]) for each in thresholds], axis=1)[:, :, None]
        self._at_least_one = np.array([[each.at_least_one] for each in thresholds])

    def scores(self, order: Order, goal: Goal) -> np.ndarray:
        """The goal's metric on each fold, as `flat_scores` defines it, for an order of all the labels."""
        positions = np.asarray(order)
        said = self._answers(positions)
        found = self._metric(said & self._on[positions], said & self._off[positions], positions, goal)
        return np.where(self._known.any(axis=0), found, np.nan)

    def _answers(self, positions: np.ndarray) -> np.ndarray:
        thresholds = self._thresholds[positions]
        scatter = self._scatter.take(positions, axis=1).take(positions, axis=2)
        scores = chain_scores(self._means.take(positions, axis=0), scatter, thresholds)
        said = scores > thresholds
        if self._at_least_one.any():
            folds, rows = np.nonzero(self._at_least_one & ~said.any(axis=0))
            back = positions.argsort()  # a tie goes to the earlier column
            said[back[scores[:, folds, rows][back].argmax(axis=0)], folds, rows] = True
        return said

    def _metric(self, hit: np.ndarray, extra: np.ndarray, positions: np.ndarray, goal: Goal) -> np.ndarray:
        if goal == "macro_f1":
            hits = hit.sum(axis=2)
            total = self._label_positives[positions] + hits + extra.sum(axis=2)
            return (from_counts(hits, total, goal) * self._label_weights[positions]).sum(axis=0)
        hits = _per_row(hit).astype(np.int32)
        total = self._row_positives + hits + _per_row(extra)
        if goal == "micro_f1":
            return from_counts(hits.sum(axis=1), total.sum(axis=1), goal)
        if goal == "hamming_loss":
            return (total - 2 * hits).sum(axis=1) / np.maximum(self._known.sum(axis=0), 1)
        return (from_counts(hits, total, goal) * self._row_weights).sum(axis=1)


def _per_row(cells: np.ndarray) -> np.ndarray:
    return np.add.reduce(cells.view(np.uint8), axis=0, dtype=np.uint8 if len(cells) < 256 else np.int32)


def _shares(counted: np.ndarray, axis: int) -> np.ndarray:
    return counted / np.maximum(counted.sum(axis=axis, keepdims=True), 1)
