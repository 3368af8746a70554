"""A label matrix of yes, no and unknown, stored compactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data.errors import DataError
from mlcore.data.tag_lists import is_tag_lists, tag_matrix


@dataclass(frozen=True, eq=False)
class Labels:
    """Rows × labels. A cell is on, unknown or else off.

    `on` and `unknown` are boolean CSR arrays. A row in `unlabelled` is unknown throughout and has no entry in either.
    """

    names: tuple[str, ...]
    on: sparse.csr_array
    unknown: sparse.csr_array
    unlabelled: np.ndarray

    @classmethod
    def of(cls, Y: Any, names: Sequence[str] | None = None) -> "Labels":
        """From an array, sparse matrix or DataFrame of 1, 0 and NaN, or from tag lists, where `names` come first."""
        if isinstance(Y, Labels):
            return Y
        if is_tag_lists(Y):
            on, unlabelled, tags = tag_matrix(Y, names)
            return cls(tags, on, sparse.csr_array(on.shape, dtype=bool), unlabelled)
        cells = sparse.csr_array(Y) if sparse.issparse(Y) else nonzero_cells(_numeric(Y))
        found = _names(Y, cells.shape[1])
        is_on = cells.data == 1
        if is_on.all():
            on = sparse.csr_array((is_on, cells.indices, cells.indptr), shape=cells.shape, copy=sparse.issparse(Y))
            unknown = sparse.csr_array(cells.shape, dtype=bool)
        else:
            _check_cells(cells.data)
            on, unknown = _where(cells, is_on), _where(cells, np.isnan(cells.data))
        unlabelled = (np.diff(unknown.indptr) == unknown.shape[1]) & (unknown.shape[1] > 0)
        if unlabelled.any():
            unknown = _where(unknown, np.repeat(~unlabelled, np.diff(unknown.indptr)))
        return cls(found if names is None else tuple(names), on, unknown, unlabelled)

    @property
    def shape(self) -> tuple[int, int]:
        return self.on.shape

    @cached_property
    def positives(self) -> np.ndarray:
        """The number of rows in which each label is on."""
        return np.bincount(self.on.indices, minlength=self.shape[1])

    @cached_property
    def known(self) -> np.ndarray:
        """The number of rows in which each label is known."""
        return int((~self.unlabelled).sum()) - np.bincount(self.unknown.indices, minlength=self.shape[1])

    def select(self, rows: np.ndarray | None = None, columns: Sequence[int] | np.ndarray | None = None) -> "Labels":
        """These row and column positions. A row with nothing known among the columns becomes unlabelled."""
        names, on, unknown, unlabelled = self.names, self.on, self.unknown, self.unlabelled
        if rows is not None:
            on, unknown, unlabelled = on[rows], unknown[rows], unlabelled[rows]
        if columns is not None:
            columns = np.asarray(columns, dtype=np.intp)
            names, on, unknown = tuple(names[j] for j in columns), on[:, columns], unknown[:, columns]
            per_row = np.diff(unknown.indptr)
            blank = (per_row == len(names)) & (per_row > 0)
            unknown, unlabelled = _where(unknown, np.repeat(~blank, per_row)), unlabelled | blank
        return Labels(names, on, unknown, unlabelled)

    def without_rows(self, unlabelled: np.ndarray) -> "Labels":
        """The labels with these rows unlabelled."""
        if (unlabelled == self.unlabelled).all():
            return self
        on, unknown = (
            _where(cells, np.repeat(~unlabelled, np.diff(cells.indptr))) for cells in (self.on, self.unknown)
        )
        return Labels(self.names, on, unknown, unlabelled)

    def dense(self, dtype: Any = np.float64) -> np.ndarray:
        """An array of 1, 0 and NaN."""
        values = np.zeros(self.shape, dtype)
        for cells, value in ((self.on, 1), (self.unknown, np.nan)):
            rows = np.repeat(np.arange(len(values)), np.diff(cells.indptr))
            values[rows[cells.data != 0], cells.indices[cells.data != 0]] = value
        values[self.unlabelled] = np.nan
        return values

    def frame(self) -> pd.DataFrame:
        """A DataFrame of 1, 0 and NaN with a column per label."""
        return pd.DataFrame(self.dense(), columns=list(self.names), copy=False)


def label_array(Y: Any) -> tuple[np.ndarray, tuple[str, ...]]:
    """Any label matrix as floats (1, 0, NaN) with its label names, which are positions where it has none."""
    if isinstance(Y, Labels) or is_tag_lists(Y):
        labels = Labels.of(Y)
        return labels.dense(), labels.names
    values = _numeric(Y.toarray() if sparse.issparse(Y) else Y)
    _check_cells(values)
    return values.astype(float, copy=False), _names(Y, values.shape[1])


def _numeric(Y: Any) -> np.ndarray:
    """Rows × labels, in their own numeric type where they have one."""
    if isinstance(Y, pd.Series):
        Y = Y.to_frame()
    try:
        values = np.asarray(Y)
        if values.dtype.kind not in "biuf":
            values = Y.to_numpy(dtype=float, na_value=np.nan) if isinstance(Y, pd.DataFrame) else values.astype(float)
    except (TypeError, ValueError) as error:
        raise DataError(f"Labels must be 1, 0 or NaN for unknown: {error}.") from None
    if values.ndim not in (1, 2):
        raise DataError(f"Labels must be a table of rows × labels, not an array of {values.ndim} dimensions.")
    return values[:, None] if values.ndim == 1 else values


def _names(Y: Any, count: int) -> tuple[str, ...]:
    if isinstance(Y, pd.Series):
        Y = Y.to_frame()
    return tuple(map(str, Y.columns if isinstance(Y, pd.DataFrame) else range(count)))


def _check_cells(values: np.ndarray) -> None:
    other = (values != 0) & (values != 1) & (values == values)
    if other.any():
        raise DataError(f"Labels must be 1, 0 or NaN for unknown, but one is {values[other][0]:g}.")


def nonzero_cells(values: np.ndarray) -> sparse.csr_array:
    """A dense array as CSR in one pass along its memory, several times faster than SciPy's route."""
    if values.flags.f_contiguous and not values.flags.c_contiguous:
        return nonzero_cells(values.T).T.tocsr()
    rows, columns = values.shape
    flat, stride = values.reshape(-1), 1 << 20  # a mask of this size stays in the cache
    found = [
        np.flatnonzero(flat[at : at + stride].astype(bool, copy=False)) + at
        for at in range(0, max(flat.size, 1), stride)
    ]
    cells = np.concatenate(found)
    index = np.int32 if flat.size < 2**31 else np.int64
    indptr = np.searchsorted(cells, np.arange(rows + 1) * columns).astype(index)
    data = flat[cells].astype(np.float32) if flat.dtype == np.float16 else flat[cells]
    return sparse.csr_array((data, cells.astype(index) % max(columns, 1), indptr), shape=values.shape)


def _where(matrix: sparse.csr_array, keep: np.ndarray) -> sparse.csr_array:
    """The stored cells of `matrix` for which `keep` holds."""
    kept = sparse.csr_array((keep, matrix.indices, matrix.indptr), shape=matrix.shape, copy=True)
    kept.eliminate_zeros()
    return kept
