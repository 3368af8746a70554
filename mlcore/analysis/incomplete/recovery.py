"""ILDLR on the live rows under one mask: what it recovers, and why."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.incomplete.masking import Masked, masked
from mlcore.analysis.incomplete.settings import Cell, Mask, Priors
from mlcore.analysis.method import training_rows
from mlcore.analysis.problem import Problem
from mlcore.evaluation.metrics import pooled_average_precision
from mlcore.evaluation.significance import paired_difference
from mlcore.incomplete.baselines import RidgePerLabel
from mlcore.incomplete.ildlr import ILDLR
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, listed, quoted
from mlcore.runtime.progress import step

WINDOW_ROWS, WINDOW_LABELS = 15, 22
NAMED_REASONS, LEAST_NAMED = 8, 0.005
ENOUGH_ON = 30  # hidden cells that are on; with fewer, average precision is mostly luck
CLEAR_GAIN = 0.01
PARTS = 10  # of the rows; a gain must hold across them
TICKS_ONLY = "On the Data page, read blanks as off: Review your labels then lists those that were probably forgotten."
CAVEATS = {
    "paper": "The known cells are not typical under this mask: {known:.0%} of them are on, against {hidden:.0%} of the "
    "hidden ones. A cut learned from them is off the mark for every method alike, so go by average precision, which "
    "needs no cut. At k = 1 no two labels are ever seen on together, so they all seem to exclude each other.",
    "positives": "The hidden cells are shown as 0, so every 0 is a suspect and is scored from the rest of its row. The "
    "cut is learned from the same faulty labels, so go by average precision, which needs no cut.",
    "labels": "A label that is never known cannot be learned. It stays out of the fit, and is never turned on.",
    "rows": "A row with no known label has only its features to go by, so label relations add little.",
}


@dataclass(frozen=True)
class Recovery:
    """The live rows' labels, ILDLR's scores for them, and which of those count as on."""

    row_names: pd.Index
    label_names: pd.Index
    X: Any
    labels: Masked
    model: ILDLR
    scores: np.ndarray
    on: np.ndarray
    finding: str
    caveat: str


@dataclass(frozen=True)
class Window:
    """A few rows and labels of a recovery. `from_labels` is the part of each score that the known labels add."""

    truth: pd.DataFrame
    shown: pd.DataFrame
    recovered: pd.DataFrame
    inferred: pd.DataFrame
    scores: pd.DataFrame
    from_labels: pd.DataFrame

    def telling_cell(self, row: str | None = None, label: str | None = None) -> Cell:
        """This cell, as far as it is in view; otherwise a hidden one that other labels helped to find."""
        interest = 4 * self.inferred + (self.truth == 1) + (self.recovered == 1) + self.from_labels.clip(-0.5, 1)
        interest = interest.loc[[row]] if row in interest.index else interest
        interest = interest[[label]] if label in interest.columns else interest
        return interest.stack().idxmax()


@dataclass(frozen=True)
class Reasons:
    """The parts that add up to one cell's score."""

    parts: pd.Series
    cut: float
    finding: str


@memo
def recover(problem: Problem, mask: Mask, priors: Priors) -> Recovery:
    labels, groups = masked(problem, problem.live, mask), problem.groups(problem.live)
    X = _features(problem)
    with step(0, 0.85):
        model: Any = ILDLR(**priors.model_dump(exclude_none=True), random_state=problem.seed).fit(
            X, labels.shown, groups
        )
        scores = labels.recover(model, X)
    with step(0.85, 1):
        finding = _finding(labels, model.turn_on(scores), _precisions(labels, scores), _features_alone(problem, mask))
    rates = {
        "known": np.nanmean(labels.shown),
        "hidden": labels.truth[labels.scored].sum() / max(labels.scored.sum(), 1),
    }
    dataset = problem.dataset
    names = pd.Index(dataset.row_names[problem.live], name="Row"), pd.Index(dataset.labels.names, name="Label")
    caveat = CAVEATS.get(mask.kind, "").format(**rates)
    ticked = (labels.truth == 1).any(axis=0) & ~(labels.truth == 0).any(axis=0) & np.isnan(labels.truth).any(axis=0)
    if ticked.any():
        caveat = f"Never recorded as off, and so guessed on in every row: {listed(names[1][ticked])}. {caveat}".strip()
    return Recovery(*names, X, labels, model, scores, model.turn_on(scores), finding, caveat)


def window(recovery: Recovery, first_row: int, label: str | None = None, size: int = WINDOW_ROWS) -> Window:
    """From this row on, counted from 1. Of many labels, it shows `label` and those most often on in these rows."""
    start = min(first_row, last_window(len(recovery.row_names))) - 1
    rows, labels = slice(start, start + size), recovery.labels
    weight = ((labels.truth[rows] == 1) | recovery.on[rows]).sum(axis=0) + (size + 1) * (recovery.label_names == label)
    columns = np.sort(np.argsort(-weight, kind="stable")[:WINDOW_LABELS])
    inferred = labels.scored[rows] | np.isnan(labels.shown[rows])
    recovered = np.where(inferred, recovery.on[rows], labels.shown[rows])
    from_labels = recovery.scores[rows] - recovery.model.labeller_.predict(recovery.X[rows]).scores
    tables = labels.truth[rows], labels.shown[rows], recovered, inferred, recovery.scores[rows], from_labels
    names = recovery.row_names[rows], recovery.label_names[columns]
    return Window(*(pd.DataFrame(table[:, columns], *names) for table in tables))


def last_window(rows: int) -> int:
    return max(rows - WINDOW_ROWS + 1, 1)


def reasons(recovery: Recovery, cell: Cell) -> Reasons:
    """How much of a cell's score came from the features, and how much from each known label of its row."""
    i, j = recovery.row_names.get_loc(cell[0]), recovery.label_names.get_loc(cell[1])
    shown, truth, model = recovery.labels.shown[i], recovery.labels.truth[i, j], recovery.model
    found = model.explain(recovery.X[[i]], shown, j)
    others = pd.Series(label_parts(found.labels, shown, recovery.label_names), dtype=float)
    others = others.iloc[np.argsort(-others.abs().to_numpy(), kind="stable")]
    named = min(int((others.abs() >= LEAST_NAMED).sum()), NAMED_REASONS)
    parts = {"Usual rate": found.usual, "Features": found.features.sum(), **others.iloc[:named]}
    if rest := len(others) - named:
        parts[counted(rest, "other label")] = others.iloc[named:].sum()

    cut = model.blank_threshold_
    said = "on" if found.score > cut else "off"
    scores = "scores" if np.isnan(shown[j]) else "would, if blank, score"
    finding = (
        f"In row {quoted(cell[0])}, {quoted(cell[1])} {scores} {found.score:.2f}, so {said}: "
        f"{found.usual:.2f} as usual, {found.features.sum():+.2f} from the features and {others.sum():+.2f} from the "
        "known labels."
    )
    if not model.learned_[j]:
        finding = f"{quoted(cell[1])} is never known, so nothing can be said of it."
    if not np.isnan(truth):
        finding += f" In the data it is {'on' if truth else 'off'}."
    return Reasons(pd.Series(parts, dtype=float), cut, finding)


def label_parts(parts: np.ndarray, row: np.ndarray, names: Any) -> dict[str, float]:
    """What a row's known labels add to a score, each under a name such as "rain is on"."""
    return {f"{names[k]} is {'on' if row[k] else 'off'}": parts[k] for k in np.flatnonzero(parts)}


@memo
def _features(problem: Problem) -> Any:
    return training_rows(problem, problem.live).X


@memo
def _features_alone(problem: Problem, mask: Mask) -> list[float]:
    """BR's `_precisions`."""
    labels, X = masked(problem, problem.live, mask), _features(problem)
    model = RidgePerLabel(random_state=problem.seed).fit(X, labels.shown, problem.groups(problem.live))
    return _precisions(labels, labels.recover(model, X))


def _precisions(labels: Masked, scores: np.ndarray) -> list[float]:
    """Average precision on the hidden cells of all rows, and then of each part of them."""
    answers, parts = labels.answers, [slice(k, None, PARTS) for k in range(PARTS)]
    return [pooled_average_precision(answers[rows], scores[rows]) for rows in (slice(None), *parts)]


def _finding(labels: Masked, on: np.ndarray, precision: list[float], alone: list[float]) -> str:
    hidden, positives = int(labels.scored.sum()), int((labels.answers == 1).sum())
    if not hidden:
        return "Nothing is hidden. Click a cell to hide it, or choose a mask."
    if not (labels.truth == 0).any():
        return f"No label is ever recorded as off, so every cell is guessed to be on. {TICKS_ONLY}"
    if positives < ENOUGH_ON:
        right = int((labels.answers == on).sum())
        return f"ILDLR gets {right:,} of {counted(hidden, 'hidden cell')} right."
    found, wrong = int((on & (labels.answers == 1)).sum()), int((on & (labels.answers == 0)).sum())
    gain, steady = precision[0] - alone[0], paired_difference(precision[1:], alone[1:], folds=False)
    verdict = "add little" if abs(gain) < CLEAR_GAIN else "make no clear difference"
    if gain >= CLEAR_GAIN and steady.low > 0:
        verdict = "help"
    elif gain <= -CLEAR_GAIN and steady.high < 0:
        verdict = "do harm"
    return (
        f"ILDLR finds {found:,} of the {positives:,} hidden cells that are on, with {counted(wrong, 'false alarm')}. "
        f"Label relations {verdict} here: average precision is {precision[0]:.3f}, against {alone[0]:.3f} from the "
        "features alone."
    )
