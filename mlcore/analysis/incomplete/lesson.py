"""What the lesson on blanks computes, from planted data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore.analysis.incomplete.cells import cell_score
from mlcore.analysis.incomplete.masking import masked
from mlcore.analysis.incomplete.methods import method_under
from mlcore.analysis.incomplete.recovery import Recovery, recover
from mlcore.analysis.incomplete.settings import Cell, Mask, Priors
from mlcore.analysis.problem import Problem
from mlcore.runtime.cache import memo

TRUTH, SKIPPING, BLANK_NO = "The truth", "Skipping blanks", "Blank means no"


def recovered(problem: Problem, share: float = 0.5) -> Recovery:
    return recover(problem, Mask(share=share), Priors())


@memo
def believed_rates(problem: Problem, share: float) -> pd.Series:
    """The share of hidden cells that are on, and the share that each ridge model scores above a half."""
    mask, rows = Mask(share=share), problem.live
    labels = masked(problem, rows, mask)
    rates = {TRUTH: np.nanmean(labels.answers)}
    for title, method in (
        (SKIPPING, method_under("br", mask)),
        (BLANK_NO, method_under("blank_no", mask)),
    ):
        fitted = method.fit(problem, rows)
        scores = fitted.model.labeller_.predict(fitted.prepare.transform(problem.dataset.feature_rows(rows))).scores
        rates[title] = np.mean(scores[labels.scored] > 0.5)
    return pd.Series(rates, dtype=float)


def told_cell(recovery: Recovery) -> Cell:
    """The hidden cell, truly on, that its row's known labels raise most, in a row where few others are hidden."""
    labels = recovery.labels
    raised = recovery.scores - recovery.model.labeller_.predict(recovery.features(recovery.fitted)).scores
    merit = np.where(labels.answers == 1, raised - labels.scored.sum(axis=1, keepdims=True), -np.inf)
    i, j = np.unravel_index(merit.argmax(), merit.shape)
    return recovery.row_names[i], recovery.label_names[j]


def known_labels(recovery: Recovery, row: str) -> pd.Series:
    """A row's known labels, as 1 or 0."""
    return pd.Series(recovery.labels.shown[recovery.row_names.get_loc(row)], recovery.label_names).dropna()


def knowing_only(recovery: Recovery, labels: list[str]) -> Recovery:
    """The same model, shown only these labels."""
    others = np.broadcast_to(~recovery.label_names.isin(labels), recovery.labels.truth.shape)
    return replace(recovery, labels=replace(recovery.labels, by_hand=others))


def loudest_label(recovery: Recovery, cell: Cell) -> str:
    """The known label that moves this cell's score most."""
    adds = cell_score(recovery, cell).labels
    return max(adds, key=lambda label: abs(adds[label]))[0]
