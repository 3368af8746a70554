"""What the chain estimators share: checking input as scikit-learn expects, and giving output in the same form."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import ClassifierTags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcore.chains.links.base import Answers
from mlcore.data.errors import DataError
from mlcore.data.labels import label_array
from mlcore.evaluation.metrics import flat_scores


class MultiLabelClassifier(ClassifierMixin, BaseEstimator, ABC):
    """`Y` is rows × labels of 1, 0 and NaN, or one column of any two classes."""

    @abstractmethod
    def _answer(self, X: Any) -> Answers: ...

    @abstractmethod
    def _boundary(self) -> float:
        """The score above which a label is on."""

    def predict(self, X: Any) -> np.ndarray:
        """0 or 1 for each row and label, in the column order of the training labels."""
        on = self._answers(X).on.astype(int)
        return self.classes_[on[:, 0]] if self._one_column else on

    def label(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Rows × labels of 0 or 1, and their scores from 0 to 1, which rank well but are not probabilities."""
        answers = self._answers(X)
        return answers.on.astype(int), answers.scores.clip(0, 1)

    def decision_function(self, X: Any) -> np.ndarray:
        """Each score's distance above the cut: positive exactly where `predict` says on."""
        answers = self._answers(X)
        margins = answers.scores - self._boundary()
        return self._shaped(np.where(answers.on, np.maximum(margins, 1e-12), margins))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows with every known label right, which is scikit-learn's `score`."""
        if self._one_column or sample_weight is not None:
            return super().score(X, y, sample_weight)
        return flat_scores(label_array(y)[0], self.predict(X))["exact_match"]

    def _training_data(self, X: Any, Y: Any) -> tuple[Any, np.ndarray]:
        if Y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        X = self._features(X, reset=True)
        self._one_column = len(getattr(Y, "shape", None) or np.asarray(Y).shape) == 1
        if self._one_column:
            Y = self._two_classes(np.asarray(Y))
        values, self.label_names_ = label_array(Y)
        if len(values) != X.shape[0] or not values.shape[1]:
            raise DataError(f"X has {X.shape[0]} rows, but Y has {len(values)} rows of {values.shape[1]} labels.")
        if not self._one_column:
            self.classes_ = np.arange(max(values.shape[1], 2))  # as in scikit-learn's own multi-label classifiers
        return X, values

    def _two_classes(self, y: np.ndarray) -> np.ndarray:
        self.classes_ = np.arange(2)
        if y.dtype.kind in "fiu" and np.isin(y[y == y], (0, 1)).all():
            return y
        kind = type_of_target(y, input_name="y", raise_unknown=True)
        if kind != "binary":
            raise ValueError(f"Only binary classification is supported. The type of the target is {kind}.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        return codes

    def _answers(self, X: Any) -> Answers:
        check_is_fitted(self)
        return self._answer(self._features(X, reset=False))

    def _features(self, X: Any, reset: bool) -> Any:
        # scikit-learn's checks take longer than a small ridge chain, so a plain finite array skips them.
        plain = type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size and np.isfinite(X.sum())
        if plain and not hasattr(self, "feature_names_in_") and (reset or X.shape[1] == self.n_features_in_):
            self.n_features_in_: int = X.shape[1]
            return X
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=float)
        return sparse.csr_array(X) if sparse.issparse(X) else X

    def _shaped(self, values: np.ndarray) -> np.ndarray:
        return values[:, 0] if self._one_column else values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.multi_output = True
        tags.classifier_tags = ClassifierTags(multi_class=False, multi_label=True)
        return tags
