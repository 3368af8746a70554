"""Feature columns of any kind as numbers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_is_fitted

from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.data.frames import from_sparse_frame, kind_of
from mlcore.runtime.phrases import listed

MOST_DENSE_INDICATORS = 200


def encoder_for(dataset: Dataset) -> "FeatureEncoder":
    """The unfitted encoder of a dataset's columns."""
    return FeatureEncoder(sparse_names=dataset.sparse_names)


class FeatureEncoder(TransformerMixin, BaseEstimator):
    """Turns a dataset's features into a float array or CSR, keeping NaN where a value is missing.

    Numbers pass through and dates become years. A category becomes an indicator per value seen in `fit`
    ("colour=red"), or one indicator if it has two values. Text becomes an indicator per word ("title: goal"). A column
    gives at most `most_values` indicators, its commonest. Columns are matched by name, and the result is sparse if the
    input is, or has text or many categories. Arrays and sparse matrices pass through, named by `sparse_names`.
    """

    def __init__(self, sparse_names: tuple[str, ...] = (), most_values: int = 2000) -> None:
        self.sparse_names = sparse_names
        self.most_values = most_values

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        self.columns_ = X.columns.tolist() if isinstance(X, pd.DataFrame) else None
        if self.columns_ is None:
            self.names_ = list(self.sparse_names) or [f"x{j}" for j in range(X.shape[1])]
            return self
        dtypes = dict(zip(self.columns_, X.dtypes, strict=True))
        self.stored_sparse_ = [name for name, dtype in dtypes.items() if isinstance(dtype, pd.SparseDtype)]
        kinds = {name: kind_of(dtype) for name, dtype in dtypes.items() if not isinstance(dtype, pd.SparseDtype)}
        self.numbers_ = [name for name, kind in kinds.items() if kind == "number"]
        self.coders_ = {
            name: _CODERS[kind].fit(X[name], self.most_values) for name, kind in kinds.items() if kind != "number"
        }
        coded = [name for coder in self.coders_.values() for name in coder.names]
        self.names_ = [*map(str, self.numbers_ + self.stored_sparse_), *coded]
        has_text = "text" in kinds.values()
        self.sparse_ = bool(self.stored_sparse_) or has_text or len(coded) - len(self.coders_) > MOST_DENSE_INDICATORS
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        if self.columns_ is None or not isinstance(X, pd.DataFrame):
            if X.shape[1] != self.n_features_in_:
                raise DataError(f"The rows have {X.shape[1]:,} features, but {self.n_features_in_:,} were fitted.")
            if self.columns_ is None:
                return sparse.csr_array(X, dtype=float) if sparse.issparse(X) else np.asarray(X, dtype=float)
            X = pd.DataFrame(X, columns=self.columns_)
        present = set(X.columns.tolist())
        if missing := [name for name in self.columns_ if name not in present]:
            raise DataError(f"The rows lack the feature columns {listed(missing)}.")
        blocks = [X[self.numbers_].to_numpy(dtype=float, na_value=np.nan)]
        if self.stored_sparse_:
            blocks.append(from_sparse_frame(X[self.stored_sparse_]))
        blocks += [coder.transform(X[name]) for name, coder in self.coders_.items()]
        if self.sparse_:
            return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr", dtype=float)
        return np.hstack([block.toarray() if sparse.issparse(block) else block for block in blocks])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.names_, dtype=object)


@dataclass(frozen=True)
class _Category:
    """Plain lists and codes, since pandas' cost per call adds up over a thousand columns."""

    names: list[str]
    position: dict[Any, int]
    two_valued: bool

    @classmethod
    def fit(cls, column: pd.Series, most: int) -> "_Category":
        values = column.array.categories.tolist()
        if two_valued := 0 < len(values) <= 2:
            values.sort(key=lambda value: str(value).lower())  # "yes" and "true" come last
        else:
            counts = np.bincount(column.array.codes.astype(np.intp) + 1, minlength=len(values) + 1)[1:]
            values = [values[j] for j in np.sort(np.argsort(-counts, kind="stable")[:most]) if counts[j]]
        names = [f"{column.name}={value}" for value in (values[-1:] if two_valued else values)]
        return cls(names, {value: j for j, value in enumerate(values)}, two_valued)

    def transform(self, column: pd.Series) -> Any:
        """An unseen or missing value sets no indicator; of two values, it is neither, so it is missing."""
        cells = column.array if isinstance(column.array, pd.Categorical) else pd.Categorical(column)
        codes = np.array([*(self.position.get(value, -1) for value in cells.categories.tolist()), -1])[cells.codes]
        if self.two_valued:
            return np.where(codes < 0, np.nan, codes == len(self.position) - 1)[:, None]
        rows = np.flatnonzero(codes >= 0)
        return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), len(self.position)))


@dataclass(frozen=True)
class _Words:
    names: list[str]
    vectorizer: CountVectorizer | None

    @classmethod
    def fit(cls, column: pd.Series, most: int) -> "_Words":
        # Chinese and Japanese have no spaces, so each of their characters counts as a word.
        pattern = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]{2,}"
        vectorizer = CountVectorizer(binary=True, min_df=2, max_features=most, token_pattern=pattern, dtype=float)
        try:
            vectorizer.fit(column.astype("str").fillna(""))
        except ValueError:  # no word occurs twice
            return cls([], None)
        return cls([f"{column.name}: {word}" for word in vectorizer.get_feature_names_out()], vectorizer)

    def transform(self, column: pd.Series) -> Any:
        if self.vectorizer is None:
            return np.empty((len(column), 0))
        return self.vectorizer.transform(column.astype("str").fillna(""))


@dataclass(frozen=True)
class _Years:
    names: list[str]

    @classmethod
    def fit(cls, column: pd.Series, most: int) -> "_Years":
        return cls([f"{column.name} (year)"])

    def transform(self, column: pd.Series) -> np.ndarray:
        seconds = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[s]")
        return 1970 + ((seconds - np.datetime64(0, "s")) / np.timedelta64(31_556_952, "s"))[:, None]


_CODERS: dict[str, Any] = {"category": _Category, "text": _Words, "date": _Years}
