"""Finding wrong labels: each cell is judged from its row's features and other labels, as in ILDLR."""

from typing import Any

import numpy as np
from scipy import sparse

from mlcore.data.errors import DataError, TooLarge
from mlcore.data.labels import Labels
from mlcore.evaluation.folds import group_codes
from mlcore.features.scaling import Preprocess
from mlcore.incomplete.base import MAX_CELLS, recorded_only_where_on
from mlcore.incomplete.evidence import CellEvidence
from mlcore.incomplete.noise import error_chances
from mlcore.incomplete.tuning import known_rate
from mlcore.learners.catalogue import MOST_KERNEL_LABELS, WIDE_COLUMNS, fit_learner
from mlcore.learners.estimator import check_same_rows
from mlcore.runtime.progress import step

# With fewer rows a kernel's width is tuned by luck, and a row just past the others falls back to the base rates.
KERNEL_ROWS = 100


def label_errors(
    X: Any, Y: Any, groups: Any = None, learner: str | None = None, random_state: int | None = 0
) -> np.ndarray:
    """The chance that each recorded label is wrong.

    No cell is judged by a model that saw its row or its group. How often labels are forgotten or wrongly added is
    estimated from the data.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (rows, features)
        Numbers, with NaN where a value is missing. They are scaled as `Preprocess` does.
    Y : array, sparse matrix or DataFrame of shape (rows, labels), or list of tag lists
        Cells are 1, 0 or NaN for unknown. Tags become labels in sorted order.
    groups : array of shape (rows,), optional
        Rows with the same value are held out together.
    learner : {"kernel_ridge", "linear", "forest", "auto"}, optional
        What scores the labels from the features. By default it is "linear" for text, for very many labels and for very
        few rows, and otherwise "kernel_ridge". "auto" blends the three, which takes several times as long.
    random_state : int or None, default=0

    Returns
    -------
    ndarray of shape (rows, labels)
        For a 1, the chance that the label is truly off. For a 0 or a blank, the chance that it is truly on. NaN for a
        label that is never known.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 200)[:, None]
    >>> Y = np.column_stack([X > 0, X < 0])
    >>> Y[190, 0] = False
    >>> np.argwhere(label_errors(X, Y) > 0.5).tolist()
    [[190, 0]]
    """
    X, labels = Preprocess().fit_transform(X), Labels.of(Y)
    check_same_rows(X, labels)
    check_cells(*labels.shape)
    Y, codes = as_learned(labels.dense(np.float32)), group_codes(groups, labels.shape[0])
    with step(0, 0.7):
        scores = fit_learner(learner or quick_learner(X, Y), X, Y, codes, random_state).held_out
    with step(0.7, 1):
        return errors_from_scores(Y, np.asarray(scores), codes, random_state)


def errors_from_scores(Y: np.ndarray, scores: np.ndarray, groups: np.ndarray | None, seed: int | None) -> np.ndarray:
    """`label_errors` from any learner's held-out scores. `groups` are codes from 0."""
    rng, rates = np.random.default_rng(seed), known_rate(Y)
    # Nothing in the data speaks against a label that always has the same value.
    errors = np.where(np.isnan(Y), rates, 0).astype(np.float32)
    errors[:, np.isnan(Y).all(axis=0)] = np.nan
    if (varies := (rates > 0) & (rates < 1)).any():
        with step(0, 0.5, "Comparing each label with the rest of its row"):
            evidence = CellEvidence.of(
                Y[:, varies].astype(np.float32), scores[:, varies].astype(np.float32), groups, rng
            )
        with step(0.5, 1, "Estimating how often labels err"):
            errors[:, varies] = error_chances(evidence, rng)
    return errors


def as_learned(Y: np.ndarray) -> np.ndarray:
    """`Y`, changed in place: a label that is recorded only where it is on is off in the other labelled rows."""
    rows = np.flatnonzero(~np.isnan(Y).all(axis=1))
    if len(rows) < 2:
        raise DataError("Labels are checked against those of other rows, so at least two rows need labels.")
    cells = np.ix_(rows, recorded_only_where_on(Y[rows]))
    Y[cells] = Y[cells] == 1
    return Y


def quick_learner(X: Any, Y: np.ndarray) -> str:
    """The key of the learner that suits these features best among those that need no refits."""
    wide = sparse.issparse(X) and X.shape[1] > WIDE_COLUMNS
    return "linear" if wide or len(Y) < KERNEL_ROWS or Y.shape[1] > MOST_KERNEL_LABELS else "kernel_ridge"


def check_cells(rows: int, labels: int) -> None:
    """Refuse a label matrix that is too large to check."""
    if rows * labels > MAX_CELLS:
        raise TooLarge(
            f"Up to {MAX_CELLS:,} cells can be checked, but this is {rows:,} rows × {labels:,} labels. Use fewer rows.",
            rows=MAX_CELLS // labels,
        )
