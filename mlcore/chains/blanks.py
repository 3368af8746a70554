"""Unknown training labels, for links that need a value in every cell."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.learners.catalogue import fit_learner
from mlcore.runtime.progress import report


def labelled_rows(X: Any, labels: Labels, groups: np.ndarray | None) -> tuple[Any, Labels, np.ndarray | None]:
    """The rows in which some label is known."""
    if not labels.unlabelled.any():
        return X, labels, groups
    if labels.unlabelled.all():
        raise DataError("No training label is known.")
    rows = np.flatnonzero(~labels.unlabelled)
    return X[rows], labels.select(rows), None if groups is None else np.unique(groups[rows], return_inverse=True)[1]


def completed(X: Any, Y: np.ndarray, completer: Any, groups: np.ndarray | None, seed: int | None) -> np.ndarray:
    """`Y` with each blank's chance of being on, from `completer` or else from kernel ridge's held-out scores."""
    if not (blank := np.isnan(Y)).any():
        return Y
    report(0, "Filling in unknown labels")
    if completer is None:
        scores = fit_learner("kernel_ridge", X, Y, groups, seed).held_out
    else:
        grouped = {"groups": groups} if has_fit_parameter(completer, "groups") else {}
        scores = clone(completer).fit(X, Y, **grouped).complete(X, Y)
    chances = np.nan_to_num(np.asarray(scores, float)).clip(0, 1)
    # A label that is never known has only a made-up score, which must not turn it on.
    chances[:, blank.all(axis=0)] = 0
    return np.where(blank, chances, Y)


def hardened(chances: np.ndarray) -> np.ndarray:
    """0 or 1, with as many on in each label as its chances add up to: rounding would lose the rare labels."""
    if np.isin(chances, (0, 1)).all():
        return chances
    rank = np.argsort(np.argsort(-chances, axis=0, kind="stable"), axis=0)
    return (rank < np.rint(chances.sum(axis=0))).astype(float)
