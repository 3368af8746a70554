"""The learners by key, and what they all share: unknown cells, and base rates far from the training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.evaluation.folds import group_codes
from mlcore.learners.blend import blend
from mlcore.learners.forest import fit_forest
from mlcore.learners.kernel_ridge import fit_kernel_ridge
from mlcore.learners.linear import fit_linear
from mlcore.learners.reach import Reach
from mlcore.learners.ridge import MAX_SIDE, Regression, fit_ridge
from mlcore.learners.sharpen import sharpened
from mlcore.runtime.progress import track

WIDE_COLUMNS = 5000
MOST_BLENDED_CELLS = 20_000_000
MOST_KERNEL_LABELS = 400


@dataclass(frozen=True)
class Learner:
    """fit: from features, labels without unknown cells, group codes and a seed.
    suits: from features and the number of labels, whether "auto" tries it.
    """

    title: str
    fit: Callable[[Any, np.ndarray, Any, int | None], Regression]
    suits: Callable[[Any, int], bool] = lambda X, n_labels: False


@dataclass(frozen=True)
class LearnedModel:
    """A learner's `model`, whose departures from the base rates are stretched by label, and fade beyond its reach."""

    model: Any
    base_rates: np.ndarray
    stretch: np.ndarray
    reach: Reach

    def predict(self, X: Any) -> np.ndarray:
        """Rows × labels of scores, roughly from 0 to 1."""
        scores, trust = self.model.predict(self.reach.clipped(X)), self.reach.trust(X)
        if (self.stretch != 1).any() or (trust < 1).any():
            scores -= self.base_rates
            scores *= self.stretch
            scores *= trust[:, None]
            scores += self.base_rates
        return scores


def fit_learner(key: str, X: Any, Y: Any, groups: Any = None, seed: int | None = 0) -> Regression:
    """Train a learner on all labels.

    Parameters
    ----------
    key : str
        A key of `LEARNERS`.
    X : ndarray or CSR array of shape (n_rows, n_features)
        Preprocessed features.
    Y : ndarray of shape (n_rows, n_labels), or Labels
        From 0 to 1, or NaN where unknown. `Labels` or booleans save memory.
    groups : array-like of shape (n_rows,), optional
        Rows with the same value are held out together.
    seed : int, optional

    Returns
    -------
    Regression
        Its `model` is a `LearnedModel`, and `held_out` scores each row without the labels of its group.
    """
    if key not in DECLARED:
        raise ValueError(f"Unknown learner {key!r}. Give one of {', '.join(DECLARED)}.")
    targets = _Targets.of(X, Y, groups)
    return targets.finish(DECLARED[key].fit(targets.X, targets.Y, targets.codes, seed))


def suitable_learners(X: Any, Y: np.ndarray | Labels) -> list[str]:
    """The keys of the learners that "auto" tries on such data."""
    return [key for key, learner in DECLARED.items() if learner.suits(X, Y.shape[1])]


def default_learner(dataset: Dataset) -> str:
    """The key of the learner that pages open on, which must be quick enough to play with."""
    has_text = any(kind.name == "text" for kind in dataset.kinds.values())
    # A kernel model holds its training rows, and among thousands of columns it gains little over a linear one.
    is_large = dataset.features.shape[1] > WIDE_COLUMNS or dataset.labels.shape[1] > MOST_KERNEL_LABELS
    return "linear" if has_text or is_large else "kernel_ridge"


@dataclass(frozen=True)
class _Targets:
    """The rows with a known label, in which an unknown cell has its label's base rate.

    Filling such cells with predictions would carry a row's own labels back into its held-out scores.
    """

    X: Any
    Y: np.ndarray
    codes: np.ndarray | None
    base_rates: np.ndarray
    known: np.ndarray | None = None
    every_row: Any = None

    @classmethod
    def of(cls, X: Any, Y: Any, groups: Any) -> "_Targets":
        if isinstance(Y, Labels):
            Y = Y.dense(np.float32) if Y.unknown.nnz or Y.unlabelled.any() else Y.on.toarray()
        X, codes = sparse.csr_array(X) if sparse.issparse(X) else X, group_codes(groups, len(Y))
        if Y.dtype.kind != "f" or not np.isnan(Y.sum()):
            return cls(X, Y, codes, Y.mean(axis=0, dtype=float))
        known = ~np.isnan(Y)
        if not (labelled := known.any(axis=1)).any():
            raise DataError("No training label is known.")
        base_rates = np.nansum(Y, axis=0, dtype=float) / np.maximum(known.sum(axis=0), 1)
        filled = np.where(known, Y, base_rates.astype(Y.dtype))[labelled]
        codes = None if codes is None else group_codes(codes[labelled], len(filled))
        return cls(X if labelled.all() else X[labelled], filled, codes, base_rates, known, X)

    def finish(self, fit: Regression) -> Regression:
        """Base rates in unknown cells flatten a label's scores, and its known cells say by how much."""
        model = LearnedModel(fit.model, self.base_rates, np.ones(len(self.base_rates)), Reach.of(self.X))
        if self.known is None:
            return Regression(model, fit.residuals, fit.held_out)
        labelled = self.known.any(axis=1)
        said = np.asarray(fit.held_out) - self.base_rates
        agreement, size = ((self.Y - self.base_rates) * said).sum(axis=0), (said**2 * self.known[labelled]).sum(axis=0)
        most = len(self.Y) / np.maximum(self.known.sum(axis=0), 1)
        # One made-up row at the stretch that cells missing at random would call for steadies a rare label.
        model = replace(model, stretch=np.clip((agreement + 1 / most) / (size + 1 / most**2), 1, most))
        held_out = np.empty(self.known.shape, np.asarray(fit.held_out).dtype)
        held_out[labelled] = self.base_rates + model.stretch * said
        if not labelled.all():
            held_out[~labelled] = model.predict(self.every_row[~labelled])
        return Regression(model, None, held_out)


def _fit_kernel_ridge(X: Any, Y: np.ndarray, codes: Any, seed: int | None) -> Regression:
    return fit_kernel_ridge(X, Y.astype(float, copy=False), codes, seed)


def _fit_ridge(X: Any, Y: np.ndarray, codes: Any, seed: int | None) -> Regression:
    if min(X.shape) > MAX_SIDE or _is_wide(X):
        return fit_linear(X, Y, codes, seed, alpha=1.0)
    return fit_ridge(X.astype(float, copy=False), Y.astype(float, copy=False), 1.0, codes)


def _fit_linear(X: Any, Y: np.ndarray, codes: Any, seed: int | None) -> Regression:
    return sharpened(fit_linear(X, Y, codes, seed), Y)


def _fit_auto(X: Any, Y: np.ndarray, codes: Any, seed: int | None) -> Regression:
    suitable = suitable_learners(X, Y)
    fits = {key: DECLARED[key].fit(X, Y, codes, seed) for key in track(suitable)}
    return blend(fits, Y) if len(fits) > 1 else fits[suitable[0]]


def _is_wide(X: Any) -> bool:
    return sparse.issparse(X) and X.shape[1] > WIDE_COLUMNS


def _is_modest(X: Any, n_labels: int) -> bool:
    is_broad = X.shape[1] > WIDE_COLUMNS and (sparse.issparse(X) or X.size > MOST_BLENDED_CELLS)
    return not is_broad and X.shape[0] * n_labels <= MOST_BLENDED_CELLS


DECLARED = {
    "kernel_ridge": Learner("Kernel ridge", _fit_kernel_ridge, _is_modest),
    "ridge": Learner("Ridge", _fit_ridge),
    "linear": Learner("Sparse linear", _fit_linear, lambda X, n_labels: True),
    "forest": Learner("Forest", fit_forest, _is_modest),
    "auto": Learner("Auto (blend)", _fit_auto),
}
LEARNERS = {key: learner.title for key, learner in DECLARED.items()}
