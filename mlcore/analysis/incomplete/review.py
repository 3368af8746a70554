"""The user's own incomplete labels: which blanks are probably on, and which 0s were probably forgotten.

Each row is scored by a model that saw neither it nor its group, and each cell from the rest of its row.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.isotonic import IsotonicRegression

from mlcore.analysis.incomplete.masking import marked
from mlcore.analysis.incomplete.methods import method_under
from mlcore.analysis.incomplete.recovery import TICKS_ONLY, label_parts
from mlcore.analysis.incomplete.settings import Cell, Priors
from mlcore.analysis.method import Fitted
from mlcore.analysis.problem import Problem
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.evaluation.folds import assign_folds
from mlcore.incomplete.base import check_size
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, listed
from mlcore.runtime.progress import step, track
from mlcore.runtime.threads import thread_map

MOST_FOLDS = 5
LISTED = 300
BIN_CELLS, MOST_BINS = 50, 20_000
LEAST_REASON = 0.05
KINDS = {"blanks": "Blanks that are probably on", "zeros": "0s that were probably forgotten"}
ASSUMPTIONS = {
    "blanks": "The probability is the share of held-out known cells with the same score that are on. That assumes "
    "cells are blank at random; if people leave out the noes, or the hard cases, it is biased.",
    "zeros": "The probability is the share of held-out known cells with the same score that are recorded as on. It "
    "says how surprising this 0 is, not that it is wrong, and takes the other labels to be right.",
}


@dataclass(frozen=True)
class Review:
    """`probability` is rows × labels, NaN for a label never known to be off. `lists` and `findings` are by kind."""

    probability: np.ndarray
    lists: dict[str, pd.DataFrame]
    findings: dict[str, str]


@memo
def review(problem: Problem, priors: Priors) -> Review:
    dataset, labelled = problem.dataset, problem.labelled
    check_size(*dataset.labels.shape)
    Y = dataset.labels.dense(np.float32)
    # With no example of off, a model can only say that a label is on everywhere.
    never_off = ~(Y == 0).any(axis=0)
    if never_off.all():
        raise DataError(f"No label is ever recorded as off, so the blanks cannot be judged. {TICKS_ONLY}")
    folds = min(problem.folds, MOST_FOLDS)
    fold = np.arange(dataset.n_rows) % folds
    fold[labelled] = assign_folds(Y[labelled], folds, problem.groups(labelled), problem.seed)
    scores = np.empty_like(Y)

    def score_fold(k: int) -> Fitted:
        fitted, rows = (
            method_under("ildlr", priors=priors).fit(problem, labelled[fold[labelled] != k]),
            np.flatnonzero(fold == k),
        )
        scores[rows] = fitted.model.reconsider(fitted.prepare.transform(dataset.feature_rows(rows)), Y[rows])
        return fitted

    with step(0, 0.9):
        models = thread_map(score_fold, range(folds), "Scoring each row with a model that has not seen it")
    scores[:, never_off] = np.nan
    probability = calibrated(scores, np.where(np.isin(np.arange(len(Y)), labelled)[:, None], Y, np.nan))

    lists, findings = {}, {}
    for kind, cells, noun in (("blanks", np.isnan(Y), "blank"), ("zeros", Y == 0, "recorded 0")):
        cells = cells & ~np.isnan(scores)
        rows, columns = _highest(scores, cells)
        reasons = np.empty(len(rows), object)
        for k, fitted in enumerate(track(models, "Finding reasons")):
            if (mine := fold[rows] == k).any():
                reasons[mine] = _reasons(fitted, dataset, Y, rows[mine], columns[mine])
        names = {"Row": dataset.row_names[rows], "Label": np.array(dataset.labels.names, object)[columns]}
        lists[kind] = pd.DataFrame(names | {"Probability": probability[rows, columns], "Why": reasons})
        likely = int((probability[cells] >= 0.5).sum())
        findings[kind] = f"More likely on than off: {likely:,} of {counted(int(cells.sum()), noun)}."
    if skipped := np.array(dataset.labels.names, object)[never_off & np.isnan(Y).any(axis=0)].tolist():
        left = f"Left blank, because never recorded as off: {listed(skipped)}."
        findings["blanks"] = f"{findings['blanks']} {left}" if len(lists["blanks"]) else f"{left} {TICKS_ONLY}"
    return Review(probability, lists, findings)


def calibrated(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Scores as probabilities: a rising curve through the share of known cells that are on at each score."""
    known = ~np.isnan(truth) & ~np.isnan(scores)
    order = np.argsort(scores[known], kind="stable")
    starts = np.linspace(0, len(order), np.clip(len(order) // BIN_CELLS, 1, MOST_BINS), endpoint=False, dtype=int)
    sizes = np.diff(starts, append=len(order))
    centres, on = (np.add.reduceat(values[known][order], starts, dtype=float) for values in (scores, truth))
    # One average cell more per bin keeps a few lucky cells from claiming certainty.
    curve = IsotonicRegression().fit(centres / sizes, (on + on.sum() / len(order)) / (sizes + 1), sizes)
    smooth = np.interp(scores, curve.X_thresholds_, curve.y_thresholds_)
    return np.where(np.isnan(scores), np.nan, smooth).astype(np.float32)


def with_decisions(entries: pd.DataFrame, accepted: tuple[Cell, ...], rejected: tuple[Cell, ...]) -> pd.DataFrame:
    decisions = dict.fromkeys(accepted, "accepted") | dict.fromkeys(rejected, "rejected")
    table = entries.copy()
    table.insert(3, "Decision", [decisions.get(cell, "") for cell in zip(table["Row"], table["Label"], strict=True)])
    return table


def completed_table(
    dataset: Dataset, found: Review, accepted: tuple[Cell, ...], rejected: tuple[Cell, ...]
) -> pd.DataFrame:
    """A 0/1 column per label, then four columns that name the labels of each row that were inferred or decided.

    A blank is on if its probability is a half or more. A recorded 0 changes only if that was accepted.
    """
    Y, names = dataset.labels.dense(np.float32), np.array(dataset.labels.names, object)
    yes, no = marked(dataset, accepted) & (Y != 1), marked(dataset, rejected) & (Y != 1)
    undecided = np.isnan(Y) & ~yes & ~no
    marks = {
        "Inferred on": undecided & (found.probability >= 0.5),
        "Inferred off": undecided & (found.probability < 0.5),
        "Accepted as on": yes,
        "Rejected": no,
    }
    Y[marks["Inferred off"] | no] = 0
    Y[marks["Inferred on"] | yes] = 1
    notes = pd.DataFrame({title: ["|".join(names[row]) for row in cells] for title, cells in marks.items()})
    table = pd.concat([pd.DataFrame(Y, columns=names).astype("Int8"), notes], axis=1)
    return table.set_axis(pd.Index(dataset.row_names, name="Row"))


def _highest(scores: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, ...]:
    """The rows and columns of the `cells` that score highest, in order."""
    flat = np.flatnonzero(cells)
    if len(flat) > LISTED:
        flat = flat[np.argpartition(-scores.take(flat), LISTED)[:LISTED]]
    return np.unravel_index(flat[np.argsort(-scores.take(flat), kind="stable")], scores.shape)


def _reasons(fitted: Fitted, dataset: Dataset, Y: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> list[str]:
    """The three largest pushes towards on, for each cell."""
    X: Any = fitted.prepare.transform(dataset.feature_rows(rows))
    features, reasons = fitted.prepare.get_feature_names_out(), []
    for at, (i, j) in enumerate(zip(rows, columns, strict=True)):
        found = fitted.model.explain(X[[at]], Y[i], j)
        parts = label_parts(found.labels, Y[i], fitted.label_names)
        parts[f"features such as “{features[found.features.argmax()]}”"] = found.features.sum()
        pushes = [f"{value:+.2f} {name}" for name, value in Counter(parts).most_common(3) if value >= LEAST_REASON]
        reasons.append("; ".join(pushes) or f"{found.usual:.2f} as usual")
    return reasons
