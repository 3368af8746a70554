"""Labels given as a list of tags per row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def is_tag_lists(Y: Any) -> bool:
    """Whether each row is a collection of names, or None. Rows of numbers are a label matrix instead."""
    if not isinstance(Y, list | tuple | pd.Series | np.ndarray) or getattr(Y, "ndim", 1) != 1:
        return False
    rows = [row for row in Y if row is not None]
    if not rows or not all(isinstance(row, _COLLECTIONS) for row in rows):
        return False
    return all(isinstance(tag, str) for row in rows for tag in row)


def tag_matrix(Y: Any, names: Sequence[str] | None = None) -> tuple[sparse.csr_array, np.ndarray, tuple[str, ...]]:
    """The cells that are on, the rows that are None, and the label names.

    The names are the sorted tags or, if `names` are given, those followed by any other tags.
    """
    rows = [() if row is None else set(row) for row in Y]
    columns = tuple(dict.fromkeys([*(names or ()), *sorted({str(tag) for row in rows for tag in row})]))
    position = {name: j for j, name in enumerate(columns)}
    indices = np.array([j for row in rows for j in sorted(position[tag] for tag in row)], np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    on = sparse.csr_array((np.ones(len(indices), bool), indices, starts), shape=(len(rows), len(columns)))
    return on, np.array([row is None for row in Y]), columns
