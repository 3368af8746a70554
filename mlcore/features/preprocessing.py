"""The one pipeline from a dataset's raw feature rows to the numbers that a model takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mlcore.data.dataset import Dataset, Features
from mlcore.data.kinds import ColumnKind
from mlcore.features.encoder import Encoding, FeatureEncoder
from mlcore.features.scaling import Scale, Scaling


@dataclass(frozen=True)
class Unlike:
    """The positions of the new rows that are unlike the training rows in a column.

    A number lies more than a standard deviation outside `span`, the training rows' range. Other kinds have no span: a
    category is unseen, a date well outside those seen, or over three quarters of a text's words unknown.
    """

    column: str
    rows: np.ndarray
    span: tuple[float, float] | None = None


@dataclass(frozen=True)
class Preparation:
    """Fitted preprocessing as plain values and arrays. `low`, `high` and `spread` describe the plain numbers."""

    encoding: Encoding
    scale: Scale
    low: np.ndarray
    high: np.ndarray
    spread: np.ndarray

    def transform(self, features: Features) -> Any:
        """Raw rows as a float array or CSR without missing values."""
        return self.scale.apply(self.encoding.transform(features))

    def unlike(self, features: Features) -> list[Unlike]:
        """The columns in which some of these rows are unlike the training rows, those with the most rows first."""
        numbers = self.encoding.numbers_of(features)
        found = []
        for start in range(0, numbers.shape[1], 256):
            at = slice(start, start + 256)
            block = numbers[:, at].toarray() if sparse.issparse(numbers) else numbers[:, at]
            outside = np.abs(block - block.clip(self.low[at], self.high[at])) > self.spread[at] + 1e-9
            for j in start + np.flatnonzero(outside.any(axis=0)):
                span = float(self.low[j]), float(self.high[j])
                found.append(Unlike(self.encoding.numbers[j], np.flatnonzero(outside[:, j - start]), span))
        for part in self.encoding.parts:
            if len(rows := np.flatnonzero(part.unfamiliar(features[part.column]))):
                found.append(Unlike(part.column, rows))
        return sorted(found, key=lambda each: -len(each.rows))


class Preprocessor(TransformerMixin, BaseEstimator):
    """Encode each column by its declared kind, fill in missing values and scale.

    Parameters
    ----------
    sparse_names, kinds, words_only, n_labels
        As for `FeatureEncoder`.
    scaling : {"auto", "standard", "none"}
        Under "auto" each kind has its own scaling, and plain numbers that of `Preprocess`.

    Attributes
    ----------
    preparation_ : Preparation
        All that was learned, as plain values and arrays.
    """

    def __init__(
        self,
        sparse_names: tuple[str, ...] = (),
        kinds: Mapping[str, ColumnKind] | None = None,
        words_only: bool = False,
        n_labels: int = 1,
        scaling: Scaling = "auto",
    ) -> None:
        self.sparse_names = sparse_names
        self.kinds = kinds
        self.words_only = words_only
        self.n_labels = n_labels
        self.scaling = scaling

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        encoded = self._fit(X)
        return self.preparation_.scale.apply(encoded)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.preparation_.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.preparation_.encoding.names, dtype=object)

    def _fit(self, X: Any) -> Any:
        encoder = FeatureEncoder(self.sparse_names, self.kinds, self.words_only, self.n_labels)
        encoded, encoding = encoder.fit_transform(X), encoder.encoding_
        declared = [(part.scaling, span) for part, span in encoding.spans]
        scale, found = Scale.fit(encoded, self.scaling, declared, is_table=encoding.columns is not None)
        low, high, variance = (each[: len(encoding.numbers)].copy() for each in (found.low, found.high, found.variance))
        self.n_features_in_ = X.shape[1]
        self.preparation_ = Preparation(encoding, scale, low, high, np.sqrt(variance))
        return encoded


def preprocessing(dataset: Dataset, scaling: Scaling = "auto", words_only: bool = False) -> Preprocessor:
    """The unfitted preprocessing of a dataset. With `words_only`, text is its 2,000 commonest whole words."""
    return Preprocessor(dataset.sparse_names, dict(dataset.kinds), words_only, dataset.labels.shape[1], scaling)
