"""Columns that describe rows rather than predict labels: ids and a published split."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.reading import names
from mlcore.reading.looks import like_prose, like_values
from mlcore.reading.numbers import is_number
from mlcore.reading.table import LOOK, Table, as_text, is_list, is_whole
from mlcore.runtime.phrases import counted, quoted

_ENOUGH_ROWS = 10
_FILE = re.compile(r"\w\.[A-Za-z]\w{1,3}$")


def is_key(table: Table, name: str) -> bool:
    """Whether a column could identify rows: it has words or whole numbers, and is no flag."""
    if name in table.in_matrix or name in table.measures:
        return False
    if name in table.floats:
        head = table.floats[name][:LOOK]
        return bool((abs(head) > 1).any()) and is_whole(head)
    column = table.column(name)
    if column.dtype.kind == "M" or is_list(column):
        return False
    return not all(is_number(cell) and not cell.isdigit() for cell in table.look(name)[:20])


def find_ids(table: Table, free: Sequence[str]) -> list[str]:
    """The columns that identify rows, the best name for a row first."""
    ranks = {name: rank for name in free if name not in table.in_matrix and (rank := _id_rank(table, name))}
    return sorted(ranks, key=ranks.__getitem__)


def _id_rank(table: Table, name: str) -> int:
    """From 1 for a plain id to 5 for a saved index; 0 for a column that is no id."""
    if name in table.measures:
        return 0
    if is_counter(table, name):
        return 5
    first, enough = name == table.columns[0], len(table) >= _ENOUGH_ROWS
    suggestive = names.says_row_name(name) or names.says_index(name)
    if not (first or suggestive or table.dtypes[name] == "str") or not is_key(table, name):
        return 0
    look = table.look(name)
    says_labels = names.says_tags(name) or names.says_class(name) or names.says_level(name)
    if (says_labels and not all(map(_FILE.search, look))) or len(set(look)) < 0.7 * len(look):
        return 0
    if names.says_id(name) or names.says_index(name):
        rank = 4 if names.says_index(name) else 1
    elif name in table.floats:
        rank = 3 * (first and (suggestive or (enough and _counts_up(table, name))))
    elif suggestive:
        rank = 2 * (first or not like_prose(look))
    elif (first or enough) and not like_values(look) and not re.search("[|;,]", "".join(look)):
        is_numbered = len({re.sub("[0-9]+", "", cell) for cell in look[:20]}) == 1  # "day 1", "day 2" …
        rank = 3 * (is_numbered or not like_prose(look))
    else:
        rank = 0
    return rank if rank and len(table.coded(name)[1]) >= 0.9 * len(table) else 0


def _counts_up(table: Table, name: str) -> bool:
    """Whether it runs 0, 1, 2 … or 1, 2, 3 …, perhaps starting again in each file."""
    if table.look(name)[:1] not in (["0"], ["1"]):
        return False
    values = table.floats[name] if name in table.floats else pd.to_numeric(as_text(table.column(name)), "coerce").values
    return bool(((np.diff(values) == 1) | (values[1:] == values[0])).all() and values.max() > values[0])


def is_counter(table: Table, name: str) -> bool:
    """Whether it is a saved index that only numbers the rows."""
    return names.says_index(name) and _counts_up(table, name)


def _numbers(count: int) -> pd.Series:
    return pd.Series(pa.array(np.arange(1, count + 1)).cast(pa.large_string()), dtype="str")


def row_names(table: Table, name: str | None, log: Log) -> pd.Index:
    """A distinct name per row: its id, or its number from 1."""
    if not name:
        return pd.Index(_numbers(len(table)).array)
    found = pd.Index(ids_of(table, name).array, name=name)
    if len(table.coded(name)[1]) == len(table) or found.is_unique:
        return found
    log.note(f"{counted(found.duplicated().sum(), 'repeated id')} in {quoted(name)} numbered to tell the rows apart.")
    return pd.Index(distinct(found), dtype="str", name=name)


def ids_of(table: Table, name: str) -> pd.Series:
    """A column of ids or groups as text. A row with a blank gets a value of its own."""
    cells = table.text(name)
    return cells.fillna("row " + _numbers(len(table))) if cells.hasnans else cells


def find_split(table: Table, free: Sequence[str]) -> str | None:
    for name in free:
        dtype = table.dtypes.get(name)
        sample: Sequence[str] = (
            dtype.categories if isinstance(dtype, pd.CategoricalDtype) else table.look(name) if dtype == "str" else ()
        )
        if len(sample) and sample[0].lower() in names.SPLITS:
            codes, values = table.coded(name)
            found = {names.SPLITS.get(value.lower()) for value in values.to_pylist()}
            if "train" in found and len(found) > 1 and None not in found and codes.min() >= 0:
                return name
    return None


def split_values(table: Table, name: str) -> np.ndarray:
    codes, values = table.coded(name)
    split = np.array([names.SPLITS.get(value.lower(), "") for value in values.to_pylist()] + [""])[codes]
    if (split == "").any():
        row = int((split == "").argmax())
        raise DataError(
            f"{table.place(row)}, column {quoted(name)}: {quoted(table.column(name).iloc[row])} is not train, valid or "
            "test. Correct it, or give the column another role."
        )
    return split
