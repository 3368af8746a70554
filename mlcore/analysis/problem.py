"""A dataset as an analysis divides it: which labels, which rows are live or held back, and the folds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis, Evaluation, HeldBackRows
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.evaluation.folds import Split, fold_splits, hold_back
from mlcore.runtime.cache import memo
from mlcore.runtime.digest import digest

MAX_FLAT_LABELS = 400
COMMONEST = 30
ROWS_TO_HOLD_BACK = 200


@dataclass(frozen=True, eq=False)
class Problem:
    """Row positions refer to `dataset`. Rows without any known label are neither live nor held back.

    published: the one split to score on, in place of cross-validation.
    """

    dataset: Dataset
    live: np.ndarray
    held_back: np.ndarray
    seed: int = 0
    folds: int = 5
    published: Split | None = None

    @property
    def owner(self) -> str:
        return self.dataset.owner

    @cached_property
    def digest(self) -> str:
        return digest(self.dataset, self.live, self.held_back, self.seed, self.folds, self.published)

    @cached_property
    def splits(self) -> list[Split]:
        """The training and test rows of each fold."""
        if self.published:
            return [self.published]
        splits = fold_splits(self.dataset.labels.select(self.live), self.folds, self.groups(self.live), self.seed)
        return [(self.live[train], self.live[test]) for train, test in splits]

    @property
    def labelled(self) -> np.ndarray:
        """The live and the held-back rows: what a final model is trained on."""
        return np.union1d(self.live, self.held_back)

    def Y(self, rows: np.ndarray) -> np.ndarray:
        """The labels of these rows as 1, 0 and NaN."""
        return self.dataset.labels.select(rows).dense()

    def groups(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.dataset.groups is None else self.dataset.groups[rows]

    def sampled(self, rows: int) -> "Problem":
        """At most this many of the live rows and no others, cross-validated."""
        kept = np.sort(np.random.default_rng(self.seed).permutation(self.live)[:rows])
        return replace(self, live=kept, held_back=kept[:0], published=None)

    def require_features(self) -> None:
        if not self.dataset.features.shape[1]:
            raise DataError("This dataset has no feature columns, so there is nothing to predict labels from.")


def flat_problem(dataset: Dataset, analysis: Analysis) -> Problem:
    """The chosen labels without any hierarchy, cross-validated on the rows that are not held back."""
    return _flat(dataset, analysis.labels, analysis.top_labels, analysis.evaluation, analysis.held_back.rows)


def hierarchy_problem(dataset: Dataset, analysis: Analysis) -> Problem:
    """All classes, scored on the published split where that is kept and otherwise like a flat problem."""
    return _hierarchical(dataset, analysis.evaluation, analysis.held_back.rows)


def flat_labels(dataset: Dataset, chosen: tuple[str, ...] = (), top: int | None = None) -> tuple[str, ...]:
    """The labels that the flat pages work on, in file order."""
    labels, wanted = dataset.labels, set(chosen)
    if named := tuple(name for name in labels.names if name in wanted):
        return named[:MAX_FLAT_LABELS]
    if top is None:
        top = len(labels.names) if dataset.hierarchy is None and len(labels.names) <= MAX_FLAT_LABELS else COMMONEST
    # A class that holds every row says nothing about any other.
    counts = np.where(labels.positives < labels.known, labels.positives, 0)
    return tuple(labels.names[j] for j in np.sort(np.argsort(-counts, kind="stable")[: min(top, MAX_FLAT_LABELS)]))


def held_back_mask(dataset: Dataset, share: float, stored: HeldBackRows | None) -> np.ndarray:
    """The stored rows or, at another share or where they would split a group, as many of them as can stay."""
    keys = dataset.row_names if dataset.groups is None else dataset.groups
    if stored is None:
        return hold_back(keys, share)
    held = dataset.row_names.isin(stored.names)
    splits_a_group = dataset.groups is not None and pd.Index(keys[~held]).isin(keys[held]).any()
    return held if share == stored.share and not splits_a_group else hold_back(keys, share, preferred=held)


@memo
def _flat(
    dataset: Dataset, chosen: tuple[str, ...], top: int | None, evaluation: Evaluation, stored: HeldBackRows | None
) -> Problem:
    names = flat_labels(dataset, chosen, top)
    if names != dataset.labels.names or dataset.hierarchy is not None:
        dataset = dataset.select(labels=names)
    return Problem(dataset, *_divide(dataset, evaluation, stored), evaluation.seed, evaluation.folds)


@memo
def _hierarchical(dataset: Dataset, evaluation: Evaluation, stored: HeldBackRows | None) -> Problem:
    live, held_back = _divide(dataset, evaluation, stored)
    if _published_test(dataset, evaluation) is None:
        return Problem(dataset, live, held_back, evaluation.seed, evaluation.folds)
    return Problem(dataset, live, held_back, evaluation.seed, evaluation.folds, published=(live, held_back))


def _published_test(dataset: Dataset, evaluation: Evaluation) -> np.ndarray | None:
    if dataset.split is None or not evaluation.keep_split:
        return None
    test = np.asarray(dataset.split == "test")
    labelled = test[~dataset.labels.unlabelled]
    return test if labelled.any() and not labelled.all() else None


def _divide(dataset: Dataset, evaluation: Evaluation, stored: HeldBackRows | None) -> Split:
    """The live and the held-back rows."""
    usable = ~dataset.labels.unlabelled
    held = _published_test(dataset, evaluation)
    if held is None:
        held = held_back_mask(dataset, evaluation.held_back, stored)
        live_units = (usable & ~held).sum() if dataset.groups is None else len(set(dataset.groups[usable & ~held]))
        if usable.sum() < ROWS_TO_HOLD_BACK or live_units < evaluation.folds:
            held = np.zeros(dataset.n_rows, bool)
    rows = np.flatnonzero(usable)
    if evaluation.max_rows and len(rows) > evaluation.max_rows:
        rows = np.sort(np.random.default_rng(evaluation.seed).choice(rows, evaluation.max_rows, replace=False))
    return rows[~held[rows]], rows[held[rows]]
