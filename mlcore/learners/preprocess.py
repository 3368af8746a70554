"""Imputing and scaling, learned from training rows."""

from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcore.learners.linalg import squared_norms

Scaling = Literal["auto", "standard", "none"]
BAG_OF_WORDS_COLUMNS = 50
CHUNK_CELLS = 2_000_000


class Preprocess(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill missing values with the training mean, then scale. Sparse input stays sparse.

    scaling: "none"; "standard", every column to unit variance; or "auto", which differs on columns that are never
        negative and are either 0/1 or mostly 0. From 50 such columns up they are a bag of words, and each row of the
        bag is scaled to one length. Below that, a 0/1 column is only doubled, so that a rare category is no outlier.
    """

    def __init__(self, scaling: Scaling = "auto") -> None:
        self.scaling = scaling

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X, reset=True)
        if sparse.issparse(X):
            with np.errstate(invalid="ignore"):
                mean, variance = np.nan_to_num(mean_variance_axis(X, axis=0))
            counts = [np.bincount(X.indices[cells], minlength=X.shape[1]) for cells in _kinds(X.data)]
        else:
            mean, variance, counts = _dense_statistics(X)
        non_zero, negative, not_binary = counts
        mostly_zero = non_zero <= X.shape[0] / 2
        varies = variance > (1e-12 * mean) ** 2

        self.fill_ = mean
        self.scale_, self.words_ = np.ones(len(mean)), np.zeros(len(mean), bool)
        if self.scaling != "none":
            self.scale_[varies] = variance[varies] ** -0.5
        if self.scaling == "auto":
            self.scale_[not_binary == 0] = 2
            wordlike = (negative == 0) & (mostly_zero | (not_binary == 0))
            if wordlike.sum() >= BAG_OF_WORDS_COLUMNS:
                self.words_, self.scale_[wordlike] = wordlike, 1
        centred = ~self.words_ & (self.scaling != "none")
        self.shift_ = np.where(centred & ~mostly_zero if sparse.issparse(X) else centred, mean, 0)
        # The bag as a whole weighs as much as the other columns together.
        self.bag_length_ = max((varies & ~self.words_).sum(), 1) ** 0.5
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        X = self._checked(X, reset=False, copy=True)
        return self._transform_sparse(sparse.csr_array(X)) if sparse.issparse(X) else self._transform_dense(X)

    def _transform_dense(self, X: np.ndarray) -> np.ndarray:
        np.copyto(X, self.fill_, where=np.isnan(X))
        X -= self.shift_
        X *= self.scale_
        if self.words_.any():
            bag = X[:, self.words_]
            X[:, self.words_] = bag * self._to_bag_length(squared_norms(bag))[:, None]
        return X

    def _transform_sparse(self, X: sparse.csr_array) -> sparse.csr_array:
        np.copyto(X.data, self.fill_[X.indices], where=np.isnan(X.data))
        if self.shift_.any():
            X = X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.shift_[None])
        X.data *= self.scale_[X.indices]
        if self.words_.any():
            factors = np.repeat(self._to_bag_length(X.power(2) @ self.words_), np.diff(X.indptr))
            X.data *= np.where(self.words_[X.indices], factors, 1)
        return X

    def _to_bag_length(self, squared: np.ndarray) -> np.ndarray:
        return self.bag_length_ / np.sqrt(np.where(squared > 0, squared, 1))

    def _checked(self, X: Any, reset: bool, copy: bool = False) -> Any:
        return validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan", copy=copy
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _kinds(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which values are non-zero, negative, and neither 0 nor 1. A missing value is none of these."""
    negative = values < 0
    non_zero = negative | (values > 0)
    return non_zero, negative, non_zero & (values != 1)


def _dense_statistics(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """Mean, variance and counts by kind of each column, a few columns at a time to spare memory."""
    found = np.empty((5, X.shape[1]))
    width = max(CHUNK_CELLS // len(X), 8)
    for start in range(0, X.shape[1], width):
        block = X[:, start : start + width]
        known = ~np.isnan(block)
        count = np.maximum(known.sum(axis=0), 1)
        mean = np.where(known, block, 0).sum(axis=0) / count
        variance = squared_norms(np.where(known, block - mean, 0).T) / count
        found[:, start : start + width] = [mean, variance, *(kind.sum(axis=0) for kind in _kinds(block))]
    return found[0], found[1], list(found[2:])
