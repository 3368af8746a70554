"""Feature columns of any kind as numbers. `KINDS` declares what each kind becomes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.data.frames import from_sparse_frame, kind_of
from mlcore.data.kinds import ColumnKind, Kind
from mlcore.features.columns import CategoryIndicators, Vector, Years
from mlcore.features.language_model import Embedding
from mlcore.features.part import FittedParts, Part, Purpose
from mlcore.features.text import MOST_WHOLE_WORDS, TagIndicators, TfIdf, WholeWords
from mlcore.runtime.phrases import listed

MOST_DENSE_INDICATORS = 200


def _text(cells: pd.Series, kind: ColumnKind, purpose: Purpose) -> FittedParts:
    if purpose.words_only:
        return WholeWords.fit(cells)
    embedded = Embedding.fit(cells, kind.language_model) if kind.language_model else []
    return TfIdf.fit(cells, purpose.n_labels) + embedded


# From a column's training cells, its declared kind and the purpose. Numbers pass through, all in one block.
KINDS: dict[Kind, Callable[[pd.Series, ColumnKind, Purpose], FittedParts]] = {
    "category": lambda cells, kind, purpose: CategoryIndicators.fit(cells),
    "date": lambda cells, kind, purpose: Years.fit(cells),
    "text": _text,
    "tags": lambda cells, kind, purpose: TagIndicators.fit(cells, MOST_WHOLE_WORDS if purpose.words_only else None),
    "vector": lambda cells, kind, purpose: Vector.fit(cells),
}


@dataclass(frozen=True)
class Encoding:
    """Features are the `numbers`, then those of each of the `parts`.

    columns: the table's, or None if the input was a bare matrix. stored_sparse: how many of the last numbers were.
    """

    columns: tuple[str, ...] | None
    numbers: tuple[str, ...]
    stored_sparse: int = 0
    parts: tuple[Part, ...] = ()
    is_sparse: bool = False

    @classmethod
    def fit(
        cls, X: Any, sparse_names: tuple[str, ...], kinds: Mapping[str, ColumnKind], purpose: Purpose
    ) -> tuple["Encoding", Any]:
        """The encoding of these rows, and the rows after it. A column that is not in `kinds` goes by its dtype."""
        if not isinstance(X, pd.DataFrame):
            encoding = cls(None, sparse_names or tuple(f"x{j}" for j in range(X.shape[1])))
            return encoding, encoding.transform(X)
        X = _with_named_columns(X)
        numbers, stored_sparse, fitted = [], [], []
        for name, dtype in zip(X.columns.tolist(), X.dtypes, strict=True):
            kind = kinds[name].name if name in kinds else kind_of(dtype)
            if isinstance(dtype, pd.SparseDtype):
                stored_sparse.append(name)
            elif kind == "number":
                numbers.append(name)
            else:
                fitted += KINDS[kind](X[name], kinds.get(name) or ColumnKind(name=kind), purpose)
        parts = tuple(part for part, _ in fitted)
        indicators = sum(part.width - 1 for part in parts if part.scaling == "indicator")
        is_sparse = bool(stored_sparse) or indicators > MOST_DENSE_INDICATORS
        is_sparse |= any(part.scaling in ("bag", "unit") for part in parts)
        encoding = cls(tuple(X.columns.tolist()), (*numbers, *stored_sparse), len(stored_sparse), parts, is_sparse)
        return encoding, encoding._joined(X, [block for _, block in fitted])

    @property
    def names(self) -> list[str]:
        """The name of each feature."""
        return [*self.numbers, *(name for part in self.parts for name in part.names)]

    @property
    def spans(self) -> list[tuple[Part, slice]]:
        """Each part with the positions of its features."""
        ends = (len(self.numbers) + np.cumsum([part.width for part in self.parts], dtype=int)).tolist()
        return [(part, slice(end - part.width, end)) for part, end in zip(self.parts, ends, strict=True)]

    def transform(self, X: Any) -> Any:
        """A float array or CSR, with NaN where a value is missing. Columns are matched by name."""
        if self.columns is None or not isinstance(X, pd.DataFrame):
            if X.shape[1] != (fitted := len(self.columns or self.numbers)):
                raise DataError(f"The rows have {X.shape[1]:,} features, but {fitted:,} were fitted.")
            if self.columns is None:
                return sparse.csr_array(X, dtype=float) if sparse.issparse(X) else np.asarray(X, dtype=float)
            X = pd.DataFrame(X, columns=list(self.columns))
        X = _with_named_columns(X)
        present = set(X.columns.tolist())
        if missing := [name for name in self.columns if name not in present]:
            raise DataError(f"The rows lack the feature columns {listed(missing)}.")
        return self._joined(X, [part.transform(X[part.column]) for part in self.parts])

    def numbers_of(self, X: Any) -> Any:
        """The plain numbers alone."""
        if self.columns is None:
            return self.transform(X)
        plain = len(self.numbers) - self.stored_sparse
        values = X[list(self.numbers[:plain])].to_numpy(dtype=float, na_value=np.nan)
        if not self.stored_sparse:
            return values
        return sparse.hstack([sparse.csr_array(values), from_sparse_frame(X[list(self.numbers[plain:])])], format="csr")

    def _joined(self, X: pd.DataFrame, coded: list[Any]) -> Any:
        blocks = [self.numbers_of(X), *coded]
        if self.is_sparse:
            # Text alone stays in single precision.
            blocks = [sparse.csr_array(block) for block in (blocks if self.numbers else coded)]
            return sparse.hstack(blocks, format="csr") if len(blocks) > 1 else blocks[0]
        return np.hstack([each.toarray() if sparse.issparse(each) else each for each in blocks]) if coded else blocks[0]


class FeatureEncoder(TransformerMixin, BaseEstimator):
    """Turn a dataset's features into a float array or CSR, keeping NaN where a value is missing.

    Numbers and vectors pass through, and dates become years. A category becomes an indicator per value seen in `fit`
    ("colour=red"), or one indicator if it has two values, and a tag list an indicator per tag. Text becomes TF-IDF over
    words ("title: goal"), pairs of words and character n-grams ("title: [oal ]"), and its embedding if its kind names
    a language model. The result is sparse if the input is, or has text, tags or many categories.

    Parameters
    ----------
    sparse_names : tuple of str
        The column names of an array or sparse matrix, which passes through.
    kinds : mapping of str to ColumnKind, optional
        The declared kinds. Any other column goes by its dtype.
    words_only : bool
        Whether text becomes only indicators of its 2,000 commonest words, for views that name their features.
    n_labels : int
        How many labels are to be learned. Very many words × labels go without n-grams, and more without pairs.

    Attributes
    ----------
    encoding_ : Encoding
        All that was learned, as plain values and arrays.
    """

    def __init__(
        self,
        sparse_names: tuple[str, ...] = (),
        kinds: Mapping[str, ColumnKind] | None = None,
        words_only: bool = False,
        n_labels: int = 1,
    ) -> None:
        self.sparse_names = sparse_names
        self.kinds = kinds
        self.words_only = words_only
        self.n_labels = n_labels

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        self.n_features_in_ = X.shape[1]
        purpose = Purpose(self.words_only, self.n_labels)
        self.encoding_, encoded = Encoding.fit(X, tuple(self.sparse_names), self.kinds or {}, purpose)
        return encoded

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.encoding_.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.encoding_.names, dtype=object)


def encoder_for(dataset: Dataset, words_only: bool = False) -> FeatureEncoder:
    """The unfitted encoder of a dataset's columns."""
    return FeatureEncoder(dataset.sparse_names, dict(dataset.kinds), words_only, dataset.labels.shape[1])


def _with_named_columns(X: pd.DataFrame) -> pd.DataFrame:
    return X if X.columns.inferred_type == "string" else X.rename(columns=str)
