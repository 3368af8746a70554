"""Imputing and scaling, learned from training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcore.features.part import PartScaling

Scaling = Literal["auto", "standard", "none"]
BAG_COLUMNS = 50
CHUNK_CELLS = 2_000_000
MOST_DOUBLE_CELLS = 20_000_000


@dataclass(frozen=True)
class ColumnStatistics:
    """Of each column's known values; `other` counts those that are neither 0 nor 1, and `fractions` those not whole."""

    mean: np.ndarray
    variance: np.ndarray
    non_zero: np.ndarray
    other: np.ndarray
    fractions: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, X: Any, columns: np.ndarray) -> "ColumnStatistics":
        """All are 0 outside the mask `columns`."""
        found = np.zeros((7, X.shape[1]))
        if columns.any():
            chosen = X if columns.all() else X[:, columns]
            found[:, columns] = _sparse_statistics(chosen) if sparse.issparse(X) else _dense_statistics(chosen)
        return cls(*found)


@dataclass(frozen=True)
class Scale:
    """A missing value becomes `fill`, and each becomes (value − shift) × factor.

    Then each row of each of the `bags`, which list their columns, is brought to `bag_length`.
    """

    fill: np.ndarray
    shift: np.ndarray
    factor: np.ndarray
    bags: tuple[np.ndarray, ...]
    bag_length: float

    @classmethod
    def fit(
        cls, X: Any, scaling: Scaling, declared: Sequence[tuple[PartScaling, slice]] = (), is_table: bool = False
    ) -> tuple["Scale", ColumnStatistics]:
        """Under "auto", the `declared` columns get their own scaling, and plain numbers that of `Preprocess`.

        A table's words are declared, so its numbers make a bag only if they are whole: others are measurements.
        """
        if scaling not in ("auto", "standard", "none"):
            raise ValueError(f'The scaling must be "auto", "standard" or "none", not {scaling!r}.')
        kind = np.full(X.shape[1], "number", "U9")
        for name, span in declared if scaling == "auto" else ():
            kind[span] = name
        found = ColumnStatistics.of(X, (kind != "unit") & (kind != "bag"))
        mostly_zero, varies = found.non_zero <= X.shape[0] / 2, found.variance > (1e-12 * found.mean) ** 2
        factor, bags = np.ones(X.shape[1]), []
        if scaling != "none":
            factor[varies] = found.variance[varies] ** -0.5
        if scaling == "auto":
            bags = [np.arange(span.start, span.stop) for name, span in declared if name == "bag"]
            counts = (kind == "number") & (found.low >= 0) & (mostly_zero | (found.other == 0))
            if is_table:
                counts &= found.fractions == 0
            if counts.sum() >= BAG_COLUMNS:
                kind[counts], factor[counts] = "bag", 1
                bags.append(np.flatnonzero(counts))
            factor[(kind == "indicator") | ((kind == "number") & (found.other == 0))] = 2
        whole = np.isin(kind, ("bag", "unit"))
        length = float(max((varies & ~whole & (kind != "joint")).sum(), 1) ** 0.5)
        texts = [span for name, span in declared if name == "unit" and scaling == "auto"]
        for span, weight in zip(texts, _text_weights(X, texts), strict=True):
            factor[span] = length * weight
        for name, span in declared if scaling == "auto" else ():
            if name == "joint":
                factor[span] = length / (np.sqrt(found.variance[span].sum()) or 1)
        centred = ~whole & (scaling != "none") & (~mostly_zero | (not sparse.issparse(X)))
        return cls(found.mean, np.where(centred, found.mean, 0), factor, tuple(bags), length), found

    def apply(self, X: Any) -> Any:
        """A scaled copy. Sparse input stays sparse."""
        return self._apply_sparse(sparse.csr_array(X)) if sparse.issparse(X) else self._apply_dense(X)

    def _apply_dense(self, X: np.ndarray) -> np.ndarray:
        # A large table is kept in single precision, which is plenty once it is centred.
        precision = np.float32 if X.size > MOST_DOUBLE_CELLS else float
        X = np.subtract(X, self.shift, out=np.empty_like(X, precision))
        if np.isnan(X.sum()):
            np.copyto(X, self.fill - self.shift, where=np.isnan(X))
        X *= self.factor
        for columns in self.bags:
            bag = X[:, columns]
            X[:, columns] = bag * self._to_bag_length(np.einsum("ij,ij->i", bag, bag))[:, None]
        return X

    def _apply_sparse(self, X: sparse.csr_array) -> sparse.csr_array:
        X = X.copy()
        missing = np.flatnonzero(np.isnan(X.data))
        X.data[missing] = self.fill[X.indices[missing]]
        if self.shift.any():
            X = X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.shift[None])
        if (self.factor != 1).any():
            X.data *= self.factor[X.indices]
        for columns in self.bags:
            inside = np.zeros(X.shape[1], bool)
            inside[columns] = True
            cells = np.flatnonzero(inside[X.indices])
            rows = np.searchsorted(X.indptr, cells, "right") - 1
            X.data[cells] *= self._to_bag_length(np.bincount(rows, X.data[cells] ** 2))[rows]
        return X

    def _to_bag_length(self, squared: np.ndarray) -> np.ndarray:
        return self.bag_length / np.sqrt(np.where(squared > 0, squared, 1))


class Preprocess(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill missing values with the training mean, then scale. Sparse input stays sparse.

    Parameters
    ----------
    scaling : {"auto", "standard", "none"}
        "standard" brings every column to unit variance. "auto" differs on columns that are never negative and are
        either 0/1 or mostly 0. From 50 such columns up they are a bag of counts: each row of the bag is scaled to one
        length, and the bag weighs as much as the other columns together. Below that, a 0/1 column is only doubled, so
        that a rare category is no outlier.

    Attributes
    ----------
    scale_ : Scale
        All that was learned, as arrays.
    """

    def __init__(self, scaling: Scaling = "auto") -> None:
        self.scaling = scaling

    def fit(self, X: Any, y: Any = None) -> Self:
        self.scale_ = Scale.fit(self._checked(X, reset=True), self.scaling)[0]
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.scale_.apply(self._checked(X, reset=False))

    def _checked(self, X: Any, reset: bool) -> Any:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _text_weights(X: Any, spans: list[slice]) -> np.ndarray:
    """The longest text weighs 1. A shorter one, such as a title, says less in all but more for each word."""
    if len(spans) < 2:
        return np.ones(len(spans))
    filled = np.bincount(X.indices, minlength=X.shape[1])
    terms = np.array([max(filled[span].sum(), 1) for span in spans])
    return (terms / terms.max()) ** 0.25


def sparse_range(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest known value in each column of a CSR array. SciPy's own would copy it twice."""
    full = np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0]
    low, high = np.where(full, np.inf, 0).astype(X.dtype), np.where(full, -np.inf, 0).astype(X.dtype)
    known = ~np.isnan(X.data) if np.isnan(X.data.sum()) else slice(None)
    np.minimum.at(low, X.indices[known], X.data[known])
    np.maximum.at(high, X.indices[known], X.data[known])
    return np.where(low <= high, low, 0), np.where(low <= high, high, 0)


def _sparse_statistics(X: Any) -> list[np.ndarray]:
    with np.errstate(invalid="ignore"):
        mean, variance = np.nan_to_num(mean_variance_axis(X.astype(float, copy=False), axis=0))
    counts = [np.bincount(X.indices[cells], minlength=X.shape[1]) for cells in _counted(X.data)]
    return [mean, variance, *counts, *sparse_range(X)]


def _dense_statistics(X: np.ndarray) -> np.ndarray:
    """A few columns at a time, to spare memory."""
    found = np.empty((7, X.shape[1]))
    width = max(CHUNK_CELLS // len(X), 8)
    for start in range(0, X.shape[1], width):
        block = X[:, start : start + width]
        known = ~np.isnan(block)
        count = np.maximum(known.sum(axis=0), 1)
        mean = np.where(known, block, 0).sum(axis=0) / count
        centred = np.where(known, block - mean, 0)
        counts = (cells.sum(axis=0) for cells in _counted(block))
        ends = np.nan_to_num([np.fmin.reduce(block), np.fmax.reduce(block)])
        found[:, start : start + width] = [mean, np.einsum("ij,ij->j", centred, centred) / count, *counts, *ends]
    return found


def _counted(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    non_zero = (values < 0) | (values > 0)
    return non_zero, non_zero & (values != 1), non_zero & (values != np.rint(values))
