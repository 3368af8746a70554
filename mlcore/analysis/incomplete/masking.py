"""A problem's labels under a mask, and how a model does on what was hidden."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.analysis.incomplete.settings import Cell, Mask
from mlcore.analysis.problem import Problem
from mlcore.data.dataset import Dataset
from mlcore.incomplete import masks
from mlcore.incomplete.base import Completer, check_size

BY_SHARE = {
    "cells": masks.random_cells,
    "positives": masks.positives,
    "labels": masks.whole_labels,
    "rows": masks.whole_rows,
}


@dataclass(frozen=True)
class Masked:
    """Some rows' labels as they are and as a method is shown them. Recovery is judged on the `scored` cells."""

    truth: np.ndarray
    shown: np.ndarray
    scored: np.ndarray

    @property
    def answers(self) -> np.ndarray:
        """The truth in the scored cells, and NaN elsewhere."""
        return np.where(self.scored, self.truth, np.nan)

    def recover(self, model: Completer, X: Any) -> np.ndarray:
        """A fitted model's scores for these rows. A cell that is shown as 0 is scored as if it were blank."""
        doubted = (self.scored & (self.shown == 0)).any()
        return model.reconsider(X, self.shown).clip(0, 1) if doubted else model.complete(X, self.shown)


def masked(problem: Problem, rows: np.ndarray, mask: Mask) -> Masked:
    """The labels of these rows under a mask. A cell that is hidden in one fold is hidden in all."""
    dataset = problem.dataset
    check_size(*dataset.labels.shape)
    Y = dataset.labels.dense(np.float32)
    if mask.kind == "none":
        drawn = np.zeros(Y.shape, bool)
    elif mask.kind == "paper":
        drawn = masks.keep_k_positives(Y, mask.k, problem.seed)
    else:
        drawn = BY_SHARE[mask.kind](Y, mask.share, problem.seed)
    truth, drawn, by_hand = Y[rows], drawn[rows], marked(dataset, mask.cells)[rows]
    shown = np.where(by_hand, np.nan, np.where(drawn, 0 if mask.kind == "positives" else np.nan, truth))
    doubted = (shown == 0) & (mask.kind == "positives")
    return Masked(truth, shown, (drawn | by_hand | doubted) & ~np.isnan(truth))


def marked(dataset: Dataset, cells: tuple[Cell, ...]) -> np.ndarray:
    """Rows × labels, true in the named cells. Names that the dataset no longer has are passed over."""
    result = np.zeros(dataset.labels.shape, bool)
    if cells:
        column = {name: j for j, name in enumerate(dataset.labels.names)}
        rows = dataset.row_names.get_indexer([row for row, _ in cells])
        columns = np.array([column.get(label, -1) for _, label in cells])
        found = (rows >= 0) & (columns >= 0)
        result[rows[found], columns[found]] = True
    return result
