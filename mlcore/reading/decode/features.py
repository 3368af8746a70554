"""Feature columns as numbers, categories, text, dates, lists of tags or vectors."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.data.dataset import Features
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import kind_of, sparse_frame
from mlcore.data.schema import Parsing, TagForm
from mlcore.reading import numbers
from mlcore.reading.decode.tags import item_lists, tag_lists
from mlcore.reading.spelling import spelling_keys
from mlcore.reading.table import Table, arrow, is_list, kept
from mlcore.runtime.phrases import listed, quoted

SHORT_DATE = r"[0-9]{1,2}[/.-][0-9]{1,2}[/.-][0-9]{4}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}"
_MONTH = r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
DATE = re.compile(
    rf"([0-9]{{4}}[/-][0-9]{{1,2}}[/-][0-9]{{1,2}}|{SHORT_DATE}|[0-9]{{1,2}}[ -]{_MONTH}[ -][0-9]{{2,4}}"
    rf"|{_MONTH} [0-9]{{1,2}},? [0-9]{{4}})([ T][0-9]{{1,2}}:[0-9:.+ APMZ-]*)?"
)
# A spreadsheet's count of days, from 1927 on. Shorter numbers may be years.
SERIAL_DATE, SERIAL_ORIGIN = r"[0-9]{5}(\.[0-9]+)?", np.datetime64("1899-12-30", "s")
NUMBER = Parsing()


def read_features(table: Table, names: Sequence[str], parsing: Mapping[str, Parsing], log: Log) -> Features:
    """These columns as features. One that `parsing` does not mention holds numbers."""
    stored = [name for name in names if name in table.in_matrix and parsing.get(name, NUMBER).kind == "number"]
    matrix = table.block(stored) if stored else None
    if matrix is not None and np.isinf(matrix.data).any():
        name = stored[matrix.indices[np.isinf(matrix.data).argmax()]]
        _check_finite(table, name, table.column(name).to_numpy())
    if matrix is not None and len(stored) == len(names):
        return matrix
    has = {name: kind_of(table.dtypes[name]) for name in names if name in table.dtypes}
    plain = [
        name
        for name in has
        if has[name] in ("number", "category", "date") and parsing.get(name, NUMBER).kind == has[name]
    ]
    for name in table.floats.keys() & plain:
        _check_finite(table, name, table.floats[name])
    done, number = {*plain, *stored}, Parsing(decimal=log.options.decimal or table.decimal or ".")
    others = {}
    for name in names:
        if name not in done:
            how = parsing.get(name, number)
            others[name], unread = read_column(table, name, how)
            if unread.any():
                shown = listed(table.text(name)[unread].unique())
                log.note(f"In {quoted(name)}, what is not a {how.kind} counts as missing: {shown}.")
    parts = [table.frame[plain], pd.DataFrame(others, copy=False)]
    if matrix is not None:
        parts.append(sparse_frame(matrix, stored))
    return pd.concat(parts, axis=1)[list(names)] if len(plain) < len(names) else parts[0]


@kept
def read_column(table: Table, name: str, how: Parsing) -> tuple[pd.Series, np.ndarray]:
    """A column in its kind, and the rows whose cells are filled but not of that kind."""
    none = np.zeros(len(table), bool)
    if how.kind == "text":
        return table.text(name), none
    if how.kind == "tags":
        return pd.Series(pd.arrays.ArrowExtensionArray(tag_lists(table.column(name), how.tags or TagForm()))), none
    if how.kind == "vector":
        return _vectors(table.column(name), how.size)
    codes, distinct = table.coded(name)
    if how.kind == "category":
        # Spellings that differ only in case or spacing are one category. "None" and "NA" may be real ones.
        values = [*how.values, *distinct.to_pylist()]
        first: dict[str, str] = {}
        same = [
            None if value == "?" else first.setdefault(key, value)
            for key, value in zip(spelling_keys(values), values, strict=True)
        ]
        spelled = same[len(how.values) :]
        return pd.Series(pd.Categorical(pd.array(spelled, dtype="str")).take(codes, allow_fill=True)), none
    cells = numbers.given(pd.Series(distinct, dtype="str"))
    parsed = _dates(cells, bool(how.day_first)) if how.kind == "date" else numbers.parse(cells, how.decimal)
    column = pd.Series(parsed, cells.index).reindex(codes).reset_index(drop=True)
    if how.kind == "number":
        _check_finite(table, name, column.to_numpy())
    return column, np.isin(codes, cells.index[pd.isna(parsed)])


def _vectors(column: pd.Series, size: int) -> tuple[pd.Series, np.ndarray]:
    lists = arrow(column) if is_list(column) else item_lists(column, TagForm(syntax="literal"))
    sizes = pc.list_value_length(lists).fill_null(0).to_numpy()
    items = lists.filter(sizes == size).flatten().to_numpy(zero_copy_only=False)
    values = np.asarray(pd.to_numeric(items, errors="coerce"), float)
    starts = np.append(0, np.cumsum(np.where(sizes == size, size, 0)))
    vectors = pa.ListArray.from_arrays(starts, np.where(np.isinf(values), np.nan, values), mask=pa.array(sizes != size))
    return pd.Series(pd.arrays.ArrowExtensionArray(vectors)), (sizes != size) & (sizes > 0)


def _dates(cells: pd.Series, day_first: bool) -> np.ndarray:
    def parse(cells: pd.Series, **how: Any) -> np.ndarray:
        parsed = pd.to_datetime(cells, errors="coerce", utc=True, **how)
        return parsed.dt.tz_localize(None).to_numpy("datetime64[s]", copy=True)

    short = cells.str.match(SHORT_DATE).to_numpy()
    dates = parse(cells, format="ISO8601")
    worded = np.isnat(dates) & ~short
    worded[worded] = [bool(DATE.fullmatch(cell)) for cell in cells[worded]]
    dates[worded] = parse(cells[worded], format="mixed")
    dates[short] = parse(cells[short], format="mixed", dayfirst=day_first)
    serial = cells.str.fullmatch(SERIAL_DATE).to_numpy()
    dates[serial] = SERIAL_ORIGIN + (cells[serial].to_numpy(float) * 86_400).round().astype("timedelta64[s]")
    return dates


def _check_finite(table: Table, name: str, values: np.ndarray) -> None:
    if (infinite := np.isinf(values)).any():
        place = f"{table.place(int(infinite.argmax()))}, column {quoted(name)}"
        raise DataError(f"{place}: the value is infinite. Give it a finite value, or leave it blank.")
