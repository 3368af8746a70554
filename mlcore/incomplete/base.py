"""What ILDLR and its baselines share: input checks, validation rows, the cuts and the scikit-learn interface."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, MultiOutputMixin
from sklearn.impute import SimpleImputer
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcore.data.errors import DataError, TooLarge
from mlcore.data.labels import label_array
from mlcore.evaluation.folds import group_codes, split_off
from mlcore.evaluation.metrics import flat_scores
from mlcore.evaluation.thresholds import every_row_has_a_label, tune_threshold
from mlcore.incomplete.basis import Basis
from mlcore.incomplete.tuning import Linear, Validation
from mlcore.runtime.progress import step

VALIDATION_SHARE = 0.25
TUNING_ROWS = 20_000
MAX_LABELS = 1_000
MAX_CELLS = 100_000_000


def check_size(rows: int, labels: int) -> None:
    """Refuse a label matrix that is too large to complete."""
    if labels > MAX_LABELS or rows * labels > MAX_CELLS:
        raise TooLarge(
            f"Labels can be completed for up to {MAX_LABELS:,} labels and {MAX_CELLS:,} cells, but this is "
            f"{rows:,} rows × {labels:,} labels. Choose fewer labels.",
            labels=min(MAX_LABELS, MAX_CELLS // rows) or None,
        )


class Completer(MultiOutputMixin, BaseEstimator):
    """A multi-label classifier that learns from labels of 1, 0 and NaN, and scores the NaNs.

    Settings and cuts are chosen on a quarter of the rows; the model is then fitted again on all of them.

    After `fit`: `coef_` (labels × features) and `intercept_`; `learned_`, which marks the labels that were ever
    known; `settings_`; `cut_` for new rows and `blank_cut_` for the scores of `complete`.
    """

    random_state: Any

    def _tune(self, basis: Basis, Y: np.ndarray, validation: Validation) -> tuple[dict[str, float], Any]:
        """The best settings and their model."""
        raise NotImplementedError

    def _refit(self, basis: Basis, Y: np.ndarray, start: Any) -> Linear:
        """The model with `settings_`, starting from the tuned one."""
        raise NotImplementedError

    def fit(self, X: Any, Y: Any, groups: Any = None) -> Self:
        """Rows of one group stay together when validation rows are set aside."""
        X = self._check(X, reset=True)
        self.label_names_ = tuple(map(str, Y.columns)) if isinstance(Y, pd.DataFrame) else None
        self._one_label = len(_shape(Y)) == 1
        Y = self._labels(Y, X.shape[0])
        known = ~np.isnan(Y)
        rows, self.learned_ = known.any(axis=1), known.any(axis=0)
        if not rows.any():
            raise DataError("No label is known in any row, so there is nothing to learn from.")
        self.base_rate_ = float((Y == 1).sum() / known.sum())
        if not (rows.all() and self.learned_.all()):
            X, Y = X[rows], Y[np.ix_(rows, self.learned_)]
        self.mean_ = _feature_means(X)
        X = self._impute(X)
        codes = group_codes(groups, len(rows))
        train, valid = self._validation_rows(Y, None if codes is None else codes[rows])

        with step(0.0, 0.55, "Tuning on validation rows"):
            basis = Basis.of(X[train])
            validation = Validation(basis.project(X[valid]), Y[valid].astype(basis.dtype))
            self.settings_, model = self._tune(basis, Y[train].astype(basis.dtype), validation)
            scores = model.scores(validation.features)
            self.cut_ = tune_threshold(
                validation.truth, scores, every_row_has_a_label(Y) and Y.shape[1] > 1, "micro_f1"
            )
            self.blank_cut_ = tune_threshold(validation.truth, validation.as_blanks(model, scores), False, "micro_f1")
            model = model.on_features(basis)
        with step(0.55, 1.0, "Fitting"):
            basis = Basis.of(X)
            self.model_ = self._refit(basis, Y.astype(basis.dtype), model.on_axes(basis, X)).on_features(basis)
        self.coef_ = self._widen(self.model_.weights, 0.0).T
        self.intercept_ = self._widen(self.model_.intercept[None], self.base_rate_)[0]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores from the features alone, near 1 for on and 0 for off. A label never known gets the base rate."""
        scores = self._scores(X)
        return self._shaped(self._widen(scores, self.base_rate_))

    def predict(self, X: Any) -> np.ndarray:
        """1 or 0 for each label. A label that was never known is never on."""
        scores = self._scores(X)
        return self._shaped(self._widen(self.cut_.apply(scores), 0).astype(int))

    def complete(self, X: Any, Y: Any) -> np.ndarray:
        """Y with a score from 0 to 1 in each unknown cell. The rows need not be those of `fit`."""
        scores, Y = self._scores_and_labels(X, Y)
        scores = self._widen(self.model_.given(scores, Y[:, self.learned_]), self.base_rate_)
        return self._shaped(np.where(np.isnan(Y), scores.clip(0, 1), Y))

    def reconsider(self, X: Any, Y: Any) -> np.ndarray:
        """A score for every cell, known or not, from the features and the other known cells of its row."""
        scores, Y = self._scores_and_labels(X, Y)
        return self._shaped(self._widen(self.model_.left_out(scores, Y[:, self.learned_]), self.base_rate_))

    def turn_on(self, scores: np.ndarray) -> np.ndarray:
        """Which scores of `complete` or `reconsider` count as on."""
        return (scores > self.blank_cut_.value) & self.learned_

    def score(self, X: Any, y: Any) -> float:
        """Micro-F1 on the known cells."""
        predicted, truth = self.predict(X), label_array(y)[0]
        return flat_scores(truth, predicted.reshape(truth.shape))["micro_f1"]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        # Declared a classifier, it would have its labels checked by cross-validation, which refuses NaN.
        tags.classifier_tags = ClassifierTags(multi_label=True, multi_class=False)
        tags.target_tags.required = True
        return tags

    def _check(self, X: Any, reset: bool) -> Any:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan")

    def _labels(self, Y: Any, rows: int) -> np.ndarray:
        if Y is None:
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        if len(shape := _shape(Y)) == 2:
            check_size(*shape)
        values = label_array(Y)[0]
        if len(values) != rows:
            raise DataError(f"There are {rows:,} rows of features but {len(values):,} rows of labels.")
        return values

    def _impute(self, X: Any) -> Any:
        """A missing feature value counts as that feature's mean."""
        if not np.isnan(X.sum()):
            return X
        if not sparse.issparse(X):
            return np.where(np.isnan(X), self.mean_, X)
        X = X.copy()
        X.data = np.where(np.isnan(X.data), self.mean_[X.indices], X.data)
        return X

    def _features(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._impute(self._check(X, reset=False))

    def _scores(self, X: Any) -> np.ndarray:
        X = self._features(X)
        return self.model_.scores(X)

    def _scores_and_labels(self, X: Any, Y: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = self._scores(X)
        if isinstance(Y, pd.DataFrame) and self.label_names_ not in (None, tuple(map(str, Y.columns))):
            raise DataError("The label columns must be those of the fit, in the same order.")
        Y = self._labels(Y, len(scores))
        if Y.shape[1] != len(self.learned_):
            raise DataError(f"The model has {len(self.learned_)} labels, but Y has {Y.shape[1]}.")
        return scores, Y

    def _shaped(self, values: np.ndarray) -> np.ndarray:
        return values[:, 0] if self._one_label else values

    def _widen(self, values: np.ndarray, default: float) -> np.ndarray:
        """With columns for the labels that stayed out of the fit."""
        wide = np.full((len(values), len(self.learned_)), default, dtype=float)
        wide[:, self.learned_] = values
        return wide

    def _validation_rows(self, Y: np.ndarray, groups: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        seed = check_random_state(self.random_state).randint(2**31)
        rows = np.sort(np.random.default_rng(seed).permutation(len(Y))[:TUNING_ROWS])
        groups = None if groups is None or len(np.unique(groups[rows])) < 2 else groups[rows]
        if len(rows) < 2:
            return rows, rows
        train, valid = split_off(Y[rows], VALIDATION_SHARE, groups, seed)
        return rows[train], rows[valid]


def _shape(Y: Any) -> tuple[int, ...]:
    return Y.shape if hasattr(Y, "shape") else np.asarray(Y, object).shape


def _feature_means(X: Any) -> np.ndarray:
    """Without missing values; 0 for a feature that has nothing else."""
    means = np.ravel(X.mean(axis=0))
    if (gaps := np.isnan(means)).any():
        means[gaps] = SimpleImputer(keep_empty_features=True).fit(X[:, gaps]).statistics_
    return means
