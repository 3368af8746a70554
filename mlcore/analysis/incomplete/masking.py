"""A problem's labels under a mask, and how a model does on what was hidden."""

from dataclasses import dataclass
from functools import cached_property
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
    """Some rows' labels, the cells that a mask has `drawn` and those hidden `by_hand`.

    as_zeros: whether the drawn cells are shown as 0, not as unknown.
    """

    truth: np.ndarray
    drawn: np.ndarray
    by_hand: np.ndarray
    as_zeros: bool

    @cached_property
    def shown(self) -> np.ndarray:
        """The labels as a method is shown them."""
        return np.where(self.by_hand, np.nan, np.where(self.drawn, 0 if self.as_zeros else np.nan, self.truth))

    @cached_property
    def hidden(self) -> np.ndarray:
        return (self.drawn | self.by_hand) & ~np.isnan(self.truth)

    @cached_property
    def scored(self) -> np.ndarray:
        """The cells that recovery is judged on: the hidden ones, and any that a method cannot tell from them."""
        return self.hidden | (self.shown == 0) if self.as_zeros else self.hidden

    @cached_property
    def answers(self) -> np.ndarray:
        """The truth in the scored cells, and NaN elsewhere."""
        return np.where(self.scored, self.truth, np.nan)

    def of_rows(self, places: Any) -> "Masked":
        return Masked(self.truth[places], self.drawn[places], self.by_hand[places], self.as_zeros)

    def recover(self, model: Completer, X: Any) -> np.ndarray:
        """A fitted model's scores for these rows. A cell that is shown as 0 is scored as if it were blank."""
        return model.reconsider(X, self.shown).clip(0, 1) if self.as_zeros else model.complete(X, self.shown)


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
    return Masked(Y, drawn, marked(dataset, mask.cells), mask.kind == "positives").of_rows(rows)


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
