"""What DataFrames of feature columns need."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import pandas as pd
import pyarrow as pa
from scipy import sparse

from mlcore.data.kinds import Kind


def kind_of(dtype: Any) -> Kind:
    """A feature column's kind is held in its dtype."""
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if isinstance(dtype, pd.ArrowDtype) and pa.types.is_list(dtype.pyarrow_dtype):
        return "vector" if pa.types.is_floating(dtype.pyarrow_dtype.value_type) else "tags"
    if dtype.kind == "M":
        return "date"
    return "number" if dtype.kind in "biuf" else "text"


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with " (2)", " (3)" … after repeats."""
    names = list(names)
    taken = set(names)
    if len(taken) == len(names):
        return names
    copies: dict[str, int] = {}
    for i, name in enumerate(names):
        copies[name] = copies.get(name, 0) + 1
        if copies[name] > 1:
            while f"{name} ({copies[name]})" in taken:
                copies[name] += 1
            names[i] = f"{name} ({copies[name]})"
            taken.add(names[i])
    return names


def sparse_frame(matrix: sparse.csr_array, names: Sequence[str]) -> pd.DataFrame:
    """A DataFrame of sparse columns whose omitted cells are 0. pandas' own `from_spmatrix` makes them NaN."""
    columns = matrix.tocsc()
    arrays = [
        pd.arrays.SparseArray.from_indices(
            columns.data[a:b], indices=columns.indices[a:b], length=matrix.shape[0], fill_value=0.0
        )
        for a, b in pairwise(columns.indptr.tolist())
    ]
    return pd.DataFrame(dict(zip(names, arrays, strict=True)), index=pd.RangeIndex(matrix.shape[0]), copy=False)


def from_sparse_frame(frame: pd.DataFrame) -> sparse.csr_array:
    """The columns as CSR, whether they are stored sparse or not."""
    return sparse.csr_array(frame.astype(pd.SparseDtype(float, 0.0)).sparse.to_coo())
