"""Turning scores into labels."""

from dataclasses import dataclass

import numpy as np

from mlcore.evaluation.calibration import Calibration, ScoreCounts, calibration_from
from mlcore.evaluation.goals import Goal, check_goal, goal_score
from mlcore.evaluation.metrics import from_counts

CANDIDATES = 41
# Just off the round numbers, which a vote or a forest can score exactly.
ROUND_VALUES = np.arange(0.2, 0.55, 0.05) + 1e-6
TUNING_CELLS, TUNING_ROWS = 1_000_000, 10_000
# These goals add up over labels, so a label's threshold can be set without regard to the rest of the row.
LABEL_GOALS = ("micro_f1", "macro_f1", "hamming_loss")
# Half the rows serve a shared threshold far better than they serve a rare label's own, and macro-F1 weighs those fully.
MARGINS = {"macro_f1": 0.02}


@dataclass(frozen=True)
class Threshold:
    """A label is on where its score exceeds `value`, which is one number or an array with one per label.

    With `at_least_one`, a row that would get no label gets the one with the highest score.
    """

    value: float | np.ndarray = 0.5
    at_least_one: bool = False

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Booleans, rows × labels."""
        on = scores > self.value
        if self.at_least_one:
            empty = np.flatnonzero(~on.any(axis=1))
            on[empty, scores[empty].argmax(axis=1)] = True
        return on


def every_row_has_a_label(Y: np.ndarray) -> bool:
    """Whether each row with a known cell has a label on."""
    return bool(((Y == 1).any(axis=1) | np.isnan(Y).all(axis=1)).all())


def tune_threshold(
    truth: np.ndarray,
    scores: np.ndarray,
    at_least_one: bool | None = None,
    goal: Goal = "accuracy",
    per_label: bool = True,
) -> Threshold:
    """Find the threshold at which held-out scores do best on a goal.

    Parameters
    ----------
    truth : ndarray of shape (n_rows, n_labels)
        1, 0, or NaN where unknown.
    scores : ndarray of shape (n_rows, n_labels)
        Held-out scores, roughly from 0 to 1.
    at_least_one : bool, optional
        Whether a row always gets a label. By default it does if every row of `truth` has one, unless the goal is
        micro-F1, macro-F1 or Hamming loss and suffers by it.
    goal : str
        A key of `flat_scores`.
    per_label : bool
        Whether those three goals may have a threshold per label, which they get if it holds up: thresholds made from
        each half of the rows are tried on the other half.

    Returns
    -------
    Threshold
    """
    check_goal(goal)
    optional = at_least_one is None and goal in LABEL_GOALS
    if at_least_one is None:
        at_least_one = every_row_has_a_label(truth)
    stride = max(min(-(-truth.size // TUNING_CELLS), len(truth) // TUNING_ROWS), 1)
    sample = truth[::stride], scores[::stride]
    rules = (False, True) if optional and at_least_one else (at_least_one,)
    choices = [Threshold(_shared_threshold(*sample, rule, goal), rule) for rule in rules]
    if goal not in LABEL_GOALS:
        return choices[0]
    if per_label and truth.shape[1] > 1 and len(truth) > 1:
        halves = [ScoreCounts.of(truth[half::2], scores[half::2]) for half in (0, 1)]
        if _holds_up(*sample, np.arange(0, len(truth), stride) % 2, halves, goal):
            values = _label_thresholds(halves[0] + halves[1], goal)
            choices = [Threshold(values, rule) for rule in rules]
    return max(choices, key=lambda threshold: goal_score(sample[0], threshold.apply(sample[1]), goal))


def _holds_up(truth: np.ndarray, scores: np.ndarray, half: np.ndarray, counts: list[ScoreCounts], goal: Goal) -> bool:
    """Whether thresholds per label keep up with a shared one when each half of the rows is labelled by the other's."""
    own, shared = np.empty(truth.shape, bool), np.empty(truth.shape, bool)
    for side in (0, 1):
        rows = half == side
        own[rows] = scores[rows] > _label_thresholds(counts[1 - side], goal)
        other = ~rows if not rows.all() else rows
        shared[rows] = scores[rows] > _shared_threshold(truth[other], scores[other], False, goal)
    return goal_score(truth, own, goal) > goal_score(truth, shared, goal) - MARGINS.get(goal, 0)


def _label_thresholds(counts: ScoreCounts, goal: Goal) -> np.ndarray:
    """Thresholds from calibrated probabilities, which are far steadier than a search on a rare label's few rows.

    F1 is highest when a cell is on from a probability of half that F1 (Lipton, Elkan and Narayanaswamy 2014).
    """
    calibration = calibration_from(counts)
    if goal == "hamming_loss":
        return calibration.scores_at(0.5)
    best = _expected_f1(calibration, counts, pooled=goal == "micro_f1")
    return calibration.scores_at(np.clip(best / 2, 1e-4, 0.5))


def _expected_f1(calibration: Calibration, counts: ScoreCounts, pooled: bool) -> np.ndarray:
    """The best F1 that the probabilities promise, for each label or for all together."""
    chances, cells = calibration.apply(counts.scores.T).T, counts.cells
    if pooled:
        chances, cells = chances.reshape(1, -1), cells.reshape(1, -1)
    order = np.argsort(-chances, axis=1)
    hits, said = (np.take_along_axis(each, order, axis=1).cumsum(axis=1) for each in (chances * cells, cells))
    return (2 * hits / np.maximum(said + hits[:, -1:], 1e-9)).max(axis=1)


def _shared_threshold(truth: np.ndarray, scores: np.ndarray, at_least_one: bool, goal: Goal) -> float:
    known, on = ~np.isnan(truth), truth == 1
    ranked = np.sort(scores[known])
    gaps = np.flatnonzero(np.diff(ranked) > 1e-9)
    if not on.any() or not len(gaps):
        return 0.5

    # Candidates turn on from a fraction to four times as many cells as are truly on, and lie between two scores.
    fewest = 0.02 if goal in ("hamming_loss", "exact_match") else 0.2
    wanted = len(ranked) - 1 - np.geomspace(fewest, 4, CANDIDATES if fewest == 0.2 else 2 * CANDIDATES) * on.sum()
    below = gaps[np.unique(np.searchsorted(gaps, wanted).clip(max=len(gaps) - 1))]
    candidates = (ranked[below].astype(float) + ranked[below + 1]) / 2
    # Where the scores part cleanly, counts put no candidate in the wide gap between them.
    candidates = np.union1d(candidates, ROUND_VALUES[(candidates[0] < ROUND_VALUES) & (candidates[-1] > ROUND_VALUES)])

    reached = scores > candidates[0]
    if at_least_one:
        reached[np.arange(len(scores)), best := scores.argmax(axis=1)] = True
    rows, labels = np.nonzero(reached & known)
    level = np.searchsorted(candidates, scores[rows, labels])
    if at_least_one:
        level[labels == best[rows]] = len(candidates)
    # Macro-F1 counts within each label, and the other goals within each row.
    units, axis = (labels, 0) if goal == "macro_f1" else (rows, 1)
    shape, right = (truth.shape[1 - axis], len(candidates)), on[rows, labels]
    hits = _above_each(units[right], level[right], shape)
    total = _above_each(units, level, shape) + on.sum(axis=axis)[:, None]
    counted = known.any(axis=axis)
    quality = _quality(hits[counted], total[counted], goal)
    tied = candidates[quality >= quality.max() - 1e-12]
    return float(tied[np.abs(tied - 0.5).argmin()])


def _quality(hits: np.ndarray, total: np.ndarray, goal: Goal) -> np.ndarray:
    """How good each candidate is, from units × candidates of cells rightly on, and of cells said plus truly on."""
    if goal == "hamming_loss":
        return (2 * hits - total).sum(axis=0)
    if goal == "micro_f1":
        return from_counts(hits.sum(axis=0), total.sum(axis=0), goal)
    return from_counts(hits, total, goal).mean(axis=0)


def _above_each(units: np.ndarray, level: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Units × candidates: how many cells lie above each candidate, given each cell's unit and how many it exceeds."""
    counts = np.bincount(units * (shape[1] + 1) + level, minlength=shape[0] * (shape[1] + 1)).reshape(shape[0], -1)
    return counts[:, :0:-1].cumsum(axis=1)[:, ::-1]
