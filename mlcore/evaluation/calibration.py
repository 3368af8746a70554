"""Turning scores into probabilities, without changing the order of any label's rows.

All labels share one increasing curve from score to log-odds. Each label then stretches and shifts that curve, as far as
its own rows give reason to. Both steps work on counts per bin, so their cost hardly grows with the rows.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

KNOTS = np.array([-0.25, -0.05, 0, 0.01, 0.03, 0.07, 0.15, 0.25, 0.4, 0.6, 0.8, 1, 1.25])
BINS_PER_SEGMENT, FINEST_BIN = 8, 0.00125
# The log-odds gained per unit of score, where the data says nothing and at the least.
USUAL_SLOPE, LEAST_SLOPE = 5.0, 1.0
LEAST_STRETCH = 0.25
# Gaussian priors, as one over the variance.
BEND_PRIOR, SLOPE_PRIOR, STRETCH_PRIOR, SHIFT_PRIOR = 4.0, 0.3, 16.0, 2.0
BLOCK_CELLS = 2_000_000
# A table of each score's bin, which is several times faster than a search.
_BIN_OF_STEP = np.interp(
    np.arange(KNOTS[0], KNOTS[-1] + FINEST_BIN, FINEST_BIN) + FINEST_BIN / 2,
    KNOTS,
    np.arange(len(KNOTS)) * BINS_PER_SEGMENT,
).astype(np.intp)


@dataclass(frozen=True)
class Calibration:
    """The log-odds of a label are `stretch` × the curve through (`knots`, `log_odds`) + `shift`."""

    knots: np.ndarray
    log_odds: np.ndarray
    stretch: np.ndarray
    shift: np.ndarray

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities for rows × labels of scores, in single precision only if the scores are."""
        scores = np.asarray(scores)
        chances = np.empty(scores.shape, np.float32 if scores.dtype == np.float32 else float)
        for rows in row_blocks(scores):
            curve = _extended(scores[rows], self.knots, self.log_odds)
            chances[rows] = expit(curve * self.stretch + self.shift)
        return chances

    def scores_at(self, chances: Any) -> np.ndarray:
        """The score at which each label reaches a probability, given for all labels or for each."""
        return _extended((logit(chances) - self.shift) / self.stretch, self.log_odds, self.knots)


@dataclass(frozen=True)
class ScoreCounts:
    """Labels × bins of score: the known cells, how many of them are on, and the sum of their scores."""

    cells: np.ndarray
    on: np.ndarray
    total: np.ndarray

    @classmethod
    def of(cls, truth: np.ndarray, scores: np.ndarray) -> "ScoreCounts":
        labels, bins = truth.shape[1], (len(KNOTS) - 1) * BINS_PER_SEGMENT + 1
        counts = np.zeros((3, labels * bins))
        for rows in row_blocks(truth):
            values, cells = scores[rows].ravel(), truth[rows].ravel()
            steps = ((scores[rows] - KNOTS[0].item()) / FINEST_BIN).clip(0, len(_BIN_OF_STEP) - 1).astype(np.int32)
            slots = (_BIN_OF_STEP[steps] + np.arange(labels) * bins).ravel()
            if not (known := cells == cells).all():
                values, cells, slots = values[known], cells[known], slots[known]
            on = np.flatnonzero(cells)
            counts[0] += np.bincount(slots, None, labels * bins)
            counts[1] += np.bincount(slots[on], cells[on], labels * bins)
            counts[2] += np.bincount(slots, values, labels * bins)
        return cls(*counts.reshape(3, labels, bins))

    def __add__(self, other: "ScoreCounts") -> "ScoreCounts":
        return ScoreCounts(self.cells + other.cells, self.on + other.on, self.total + other.total)

    @property
    def scores(self) -> np.ndarray:
        """The mean score in each bin."""
        return self.total / np.maximum(self.cells, 1)


def fit_calibration(truth: np.ndarray, scores: np.ndarray) -> Calibration:
    """Learn probabilities from held-out scores.

    Parameters
    ----------
    truth : ndarray of shape (n_rows, n_labels)
        1, 0, or NaN where unknown.
    scores : ndarray of shape (n_rows, n_labels)
        Held-out scores, roughly from 0 to 1.

    Returns
    -------
    Calibration
        Its `apply` is strictly increasing for each label, however few the rows.
    """
    return calibration_from(ScoreCounts.of(np.asarray(truth), np.asarray(scores)))


def calibration_from(counts: ScoreCounts) -> Calibration:
    """The calibration of cells that are already counted."""
    log_odds = _shared_curve(ScoreCounts(counts.cells.sum(axis=0), counts.on.sum(axis=0), counts.total.sum(axis=0)))
    return Calibration(KNOTS, log_odds, *_label_adjustments(counts, _extended(counts.scores, KNOTS, log_odds)))


def calibration_error(truth: np.ndarray, chances: np.ndarray, bins: int = 10) -> float:
    """Expected calibration error of all known cells together, in bins of equal width."""
    known = truth == truth
    place = np.minimum((chances[known] * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(place, chances[known] - truth[known])).sum() / known.sum())


def row_blocks(values: np.ndarray) -> list[slice]:
    """Slices of the rows, each small enough to copy freely."""
    height = max(BLOCK_CELLS // max(values.shape[1], 1), 1)
    return [slice(start, start + height) for start in range(0, len(values), height)]


def _shared_curve(counts: ScoreCounts) -> np.ndarray:
    """The log-odds at each knot: a logistic regression on the logarithms of the segments' slopes, which keeps them
    positive, with a prior that neighbouring slopes are alike."""
    widths = np.diff(KNOTS)
    covered = np.clip(counts.scores[:, None] - KNOTS[:-1], 0, widths)
    middle = np.clip(0.5 - KNOTS[:-1], 0, widths)
    covered -= middle
    scale = max(counts.on.sum(), 1)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        level, logs = values[0], values[1:]
        log_odds = level + covered @ np.exp(logs)
        errors = counts.cells * expit(log_odds) - counts.on
        bends, unusual = np.diff(logs), logs - np.log(USUAL_SLOPE)
        prior = BEND_PRIOR * bends @ bends + SLOPE_PRIOR * unusual @ unusual + level**2
        value = counts.cells @ np.logaddexp(0, log_odds) - counts.on @ log_odds + prior / 2
        slopes = errors @ covered * np.exp(logs) + SLOPE_PRIOR * unusual
        slopes -= BEND_PRIOR * np.diff(bends, prepend=0, append=0)
        return value / scale, np.r_[errors.sum() + level, slopes] / scale

    start = np.r_[0, np.full(len(widths), np.log(USUAL_SLOPE))]
    bounds = [(None, None)] + [(np.log(LEAST_SLOPE), np.log(500))] * len(widths)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x
    slopes = np.exp(best[1:])
    return best[0] - middle @ slopes + np.r_[0, np.cumsum(slopes * widths)]


def _label_adjustments(counts: ScoreCounts, curve: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method for every label at once, with steps short enough to be safe."""
    stretch, shift = np.ones(len(curve)), np.zeros(len(curve))
    for _ in range(30):
        chances = expit(curve * stretch[:, None] + shift[:, None])
        errors, weights = counts.cells * chances - counts.on, counts.cells * chances * (1 - chances)
        by_stretch = (errors * curve).sum(axis=1) + STRETCH_PRIOR * (stretch - 1)
        by_shift = errors.sum(axis=1) + SHIFT_PRIOR * shift
        a, b = (weights * curve**2).sum(axis=1) + STRETCH_PRIOR, (weights * curve).sum(axis=1)
        c = weights.sum(axis=1) + SHIFT_PRIOR
        stretch_step = np.minimum((c * by_stretch - b * by_shift) / (a * c - b * b), stretch - LEAST_STRETCH)
        shift_step = (by_shift - b * stretch_step) / c
        length = np.maximum(4 * np.abs(stretch_step), np.abs(shift_step))
        stretch, shift = stretch - stretch_step / np.maximum(length, 1), shift - shift_step / np.maximum(length, 1)
        if length.max(initial=0) < 1e-3:
            break
    return stretch, shift


def _extended(values: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """Linear interpolation that goes on at slope 1 past either end, so that swapping `xs` and `ys` inverts it."""
    return np.interp(values, xs, ys) + (values - np.clip(values, xs[0], xs[-1]))
