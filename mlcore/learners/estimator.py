"""The contract that every estimator keeps, and the one place where its input is checked."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, Tags, get_tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.data.tag_lists import is_tag_lists
from mlcore.evaluation.folds import group_codes

# The size of a margin whose answer came from a rule, such as "every row gets a label", and not from the threshold.
RULED_MARGIN = 1e-9
SINGLE_PRECISION_CELLS = 10_000_000


@dataclass(frozen=True)
class Prediction:
    """Rows × labels: the answers, and the scores behind them. `threshold` is a number, or one for each label."""

    on: np.ndarray
    scores: np.ndarray
    threshold: Any = 0.5


class MultiLabelClassifier(BaseEstimator, ABC):
    """The base of every estimator. A subclass gives `_fit` and `_predict`, which get checked input.

    Attributes
    ----------
    label_names_ : tuple of str
        The columns of every result. They are positions where the training labels had no names.
    classes_ : ndarray
        The label positions, or the two classes of a one-column target, as in scikit-learn.
    """

    @abstractmethod
    def _fit(self, X: Any, labels: Labels, groups: np.ndarray | None) -> None:
        """Learn from a float array or CSR. `groups` are codes from 0."""

    @abstractmethod
    def _predict(self, X: Any) -> Prediction: ...

    def _probabilities(self, prediction: Prediction) -> np.ndarray:
        return prediction.scores.clip(0, 1)

    def _score(self, truth: np.ndarray, on: np.ndarray, weights: np.ndarray) -> float:
        """The share of rows with every known label right. `truth` may end in labels that were not fitted."""
        return float(np.average(((truth == on) | np.isnan(truth)).all(axis=1), weights=weights))

    def _training_labels(self, Y: Any) -> Labels:
        """`Y` with the names that the model's columns will have."""
        return Labels.of(Y)

    def fit(self, X: Any, Y: Any, groups: Any = None) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (rows, features)
        Y : array, sparse matrix or DataFrame of shape (rows, labels), list of tag lists, or array of shape (rows,)
            Cells are 1, 0 or NaN for unknown. Tags become labels in sorted order, and a row that is None is
            unlabelled. One column may hold any two classes.
        groups : array of shape (rows,), optional
            Rows with the same value are held out together whenever anything is tuned.

        Returns
        -------
        self
        """
        require_target(self, Y)
        X = checked_features(self, X, reset=True)
        self._one_column = not is_tag_lists(Y) and len(getattr(Y, "shape", None) or np.asarray(Y, object).shape) == 1
        if self._one_column:
            self.classes_, Y = _two_classes(np.asarray(Y))
        labels = self._training_labels(Y)
        check_same_rows(X, labels)
        self.label_names_ = labels.names
        if not self._one_column:
            self.classes_ = np.arange(labels.shape[1])
        self._fit(X, labels, group_codes(groups, X.shape[0]))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The labels of new rows.

        Returns
        -------
        ndarray of shape (rows, labels)
            1 or 0, in the order of `label_names_`.
        """
        on = self._checked_prediction(X).on.astype(int)
        return self.classes_[on[:, 0]] if self._one_column else on

    def predict_proba(self, X: Any) -> np.ndarray:
        """The chance that each label is on. Thresholds are tuned, so `predict` is not this rounded.

        Returns
        -------
        ndarray of shape (rows, labels)
            From 0 to 1. For a one-column target, the chances of its two classes.
        """
        chances = self._probabilities(self._checked_prediction(X))
        return np.hstack([1 - chances, chances]) if self._one_column else chances

    def decision_function(self, X: Any) -> np.ndarray:
        """Each score's distance above its threshold.

        Returns
        -------
        ndarray of shape (rows, labels)
            Positive exactly where `predict` is on.
        """
        prediction = self._checked_prediction(X)
        margins = np.asarray(prediction.scores - prediction.threshold, float)
        # Where a rule overruled the threshold, the margin crosses zero and keeps its rank among such cells.
        ruled = prediction.on != (margins > 0)
        margins[ruled] = np.where(prediction.on[ruled], 1, -1) * RULED_MARGIN / (1 + np.abs(margins[ruled]))
        return margins[:, 0] if self._one_column else margins

    def label(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """`predict` and `predict_proba` in one pass, both of shape (rows, labels)."""
        prediction = self._checked_prediction(X)
        return prediction.on.astype(int), self._probabilities(prediction)

    def predictor(self) -> Any:
        """The least that `label` needs: a frozen value that can be stored, where the estimator has one."""
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The estimator's own metric on the known cells of `y`: exact match, unless its class says otherwise."""
        on = self._checked_prediction(X).on
        if self._one_column:
            y = np.where(np.asarray(y) == np.asarray(y), np.asarray(y) == self.classes_[1], np.nan)
        labels = Labels.of(y, self.label_names_ if is_tag_lists(y) else None)
        check_same_rows(on, labels)
        if labels.shape[1] != on.shape[1] and not is_tag_lists(y):
            raise DataError(f"The model has {on.shape[1]:,} labels, but y has {labels.shape[1]:,}.")
        # A tag that no training row had is a label that the model never turns on.
        on = np.pad(on, ((0, 0), (0, labels.shape[1] - on.shape[1])))
        weights = np.ones(len(on)) if sample_weight is None else np.asarray(sample_weight, float)
        rows = ~labels.unlabelled
        return self._score(labels.dense()[rows], on[rows], weights[rows]) if rows.any() else np.nan

    def _checked_prediction(self, X: Any) -> Prediction:
        check_is_fitted(self)
        return self._predict(checked_features(self, X, reset=False))

    def __sklearn_tags__(self) -> Tags:
        # The estimator type stays unset: for a "classifier", cross-validation refuses unknown labels and tag lists.
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.multi_output = tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False, multi_label=True)
        return tags


def checked_features(estimator: BaseEstimator, X: Any, reset: bool) -> Any:
    """`X` as a float array or CSR. NaN passes only if the estimator's tags allow it."""
    # scikit-learn's checks take as long as a small ridge chain, so a plain finite array skips them.
    plain = type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size and np.isfinite(X.sum())
    if plain and not hasattr(estimator, "feature_names_in_") and (reset or X.shape[1] == estimator.n_features_in_):
        estimator.n_features_in_ = X.shape[1]
        return X
    finite = "allow-nan" if get_tags(estimator).input_tags.allow_nan else True
    # Encoded text and very large tables come in single precision, and a copy in double would treble their memory.
    large = sparse.issparse(X) or (isinstance(X, np.ndarray) and X.size > SINGLE_PRECISION_CELLS)
    dtype = [np.float64, np.float32] if large else np.float64
    X = validate_data(estimator, X, reset=reset, accept_sparse="csr", dtype=dtype, ensure_all_finite=finite)
    return sparse.csr_array(X) if sparse.issparse(X) else X


def require_target(estimator: BaseEstimator, Y: Any) -> None:
    if Y is None:
        raise DataError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")


def check_same_rows(X: Any, labels: Labels) -> None:
    if labels.shape[0] != X.shape[0] or not labels.shape[1]:
        raise DataError(f"X has {X.shape[0]:,} rows, but Y has {labels.shape[0]:,} rows of {labels.shape[1]:,} labels.")


def _two_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes of a one-column target, and each row's as 0, 1 or NaN."""
    if y.dtype.kind in "fiu" and np.isin(y[y == y], (0, 1)).all():
        return np.arange(2), y
    kind = type_of_target(y, input_name="y", raise_unknown=True)
    if kind != "binary":
        raise DataError(f"Only binary classification is supported. The type of the target is {kind}.")
    classes, codes = np.unique(y, return_inverse=True)
    return np.resize(classes, 2), codes
