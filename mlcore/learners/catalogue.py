"""The learners by key, and what they all share: unknown cells, and base rates far from the training rows."""

from collections.abc import Callable
from dataclasses import dataclass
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
from mlcore.runtime.progress import track

WIDE_COLUMNS = 5000
MOST_BLENDED_CELLS = 20_000_000
MOST_KERNEL_LABELS = 400


@dataclass(frozen=True)
class Learner:
    """fit: from features, labels without unknown cells, group codes and a seed. suits: whether `auto` tries it."""

    title: str
    fit: Callable[[Any, np.ndarray, Any, int | None], Regression]
    suits: Callable[[Any, np.ndarray], bool] = lambda X, Y: False


@dataclass(frozen=True)
class LearnedModel:
    """A learner's `model`, whose departures from the base rates are stretched by label, and fade beyond its reach."""

    model: Any
    base_rates: np.ndarray
    stretch: np.ndarray
    reach: Reach

    def predict(self, X: Any) -> np.ndarray:
        """Rows × labels of scores, roughly from 0 to 1."""
        scores, trust = self.model.predict(X), self.reach.trust(X)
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
    if isinstance(Y, Labels):
        Y = Y.dense(np.float32) if Y.unknown.nnz or Y.unlabelled.any() else Y.on.toarray()
    X, codes = sparse.csr_array(X) if sparse.issparse(X) else X, group_codes(groups, len(Y))
    if Y.dtype.kind == "f" and np.isnan(Y.sum()):
        return _fit_with_unknown_cells(DECLARED[key], X, Y, codes, seed)
    fit = DECLARED[key].fit(X, Y, codes, seed)
    model = LearnedModel(fit.model, Y.mean(axis=0, dtype=float), np.ones(Y.shape[1]), Reach.of(X))
    return Regression(model, fit.residuals, fit.held_out)


def default_learner(dataset: Dataset) -> str:
    """The key of the learner that pages open on, which must be quick enough to play with."""
    has_text = any(kind.name == "text" for kind in dataset.kinds.values())
    return "linear" if has_text or dataset.labels.shape[1] > MOST_KERNEL_LABELS else "kernel_ridge"


def _fit_with_unknown_cells(learner: Learner, X: Any, Y: np.ndarray, codes: Any, seed: int | None) -> Regression:
    """Unknown cells take their label's base rate, which flattens its scores; the known cells say by how much.

    Filling them with predictions would carry a row's own labels back into its held-out scores.
    """
    known = ~np.isnan(Y)
    labelled = known.any(axis=1)
    if not labelled.any():
        raise DataError("No training label is known.")
    rows = slice(None) if labelled.all() else labelled
    known, count = known[rows], np.maximum(known.sum(axis=0), 1)
    base_rates = (np.nansum(Y, axis=0) / count).astype(Y.dtype)
    filled = np.where(known, Y[rows], base_rates)
    fit = learner.fit(X[rows], filled, None if codes is None else group_codes(codes[rows], len(filled)), seed)
    said = fit.held_out - base_rates
    agreement, size = ((filled - base_rates) * said).sum(axis=0), (said * said * known).sum(axis=0)
    most = len(filled) / count
    # One made-up row at the stretch that cells missing at random would call for steadies a rare label.
    stretch = np.clip((agreement + 1 / most) / (size + 1 / most**2), 1, most)
    model = LearnedModel(fit.model, base_rates.astype(float), stretch, Reach.of(X[rows]))
    held_out = np.empty(Y.shape, said.dtype)
    held_out[rows] = base_rates + stretch * said
    if not labelled.all():
        held_out[~labelled] = model.predict(X[~labelled])
    return Regression(model, None, held_out)


def _fit_kernel_ridge(X: Any, Y: np.ndarray, codes: Any, seed: int | None) -> Regression:
    return fit_kernel_ridge(X, Y.astype(float, copy=False), codes, seed)


def _fit_ridge(X: Any, Y: np.ndarray, codes: Any, seed: int | None) -> Regression:
    if min(X.shape) > MAX_SIDE or _is_wide(X):
        return fit_linear(X, Y, codes, seed, alpha=1.0)
    return fit_ridge(X.astype(float, copy=False), Y.astype(float, copy=False), 1.0, codes)


def _fit_auto(X: Any, Y: np.ndarray, codes: Any, seed: int | None) -> Regression:
    suitable = [key for key, learner in DECLARED.items() if learner.suits(X, Y)]
    fits = {key: DECLARED[key].fit(X, Y, codes, seed) for key in track(suitable)}
    return blend(fits, Y) if len(fits) > 1 else fits[suitable[0]]


def _is_wide(X: Any) -> bool:
    return sparse.issparse(X) and X.shape[1] > WIDE_COLUMNS


def _is_modest(X: Any, Y: np.ndarray) -> bool:
    return not _is_wide(X) and Y.size <= MOST_BLENDED_CELLS


DECLARED = {
    "kernel_ridge": Learner("Kernel ridge", _fit_kernel_ridge, _is_modest),
    "ridge": Learner("Ridge", _fit_ridge),
    "linear": Learner("Sparse linear", fit_linear, lambda X, Y: True),
    "forest": Learner("Forest", fit_forest, _is_modest),
    "auto": Learner("Auto (blend)", _fit_auto),
}
LEARNERS = {key: learner.title for key, learner in DECLARED.items()}
