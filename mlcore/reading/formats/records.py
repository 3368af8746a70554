"""Parquet and JSON Lines, whose cells have types of their own."""

import datetime
import io
import json
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, refusing
from mlcore.data.source import Source
from mlcore.reading.formats.grid import column_names, tidy
from mlcore.reading.formats.text import lengths
from mlcore.reading.table import TAG_LIST, Table
from mlcore.runtime.phrases import quoted
from mlcore.runtime.progress import checkpoint


def read_parquet(source: Source, log: Log) -> Table:
    file = source.name
    with refusing(file, "Parquet"):
        about = pq.read_metadata(io.BytesIO(source.content))
        limits.check_dense(about.num_rows, about.num_columns, file)
        groups = [about.row_group(i) for i in range(about.num_row_groups)]
        chunks = [group.column(j) for group in groups for j in range(about.num_columns)]
        limits.check("filled cells", sum(chunk.num_values for chunk in chunks), file)
        limits.check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks), len(source.content), file)
        # Strings are read as dictionaries, so that their full size is known before they are written out.
        strings = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
        cells = pq.ParquetFile(io.BytesIO(source.content), read_dictionary=strings).read()
        cells.validate(full=True)
        while any(pa.types.is_struct(field.type) for field in cells.schema):
            cells = cells.flatten()
        strings_size = sum(_size(chunk) for column in cells.columns for chunk in column.chunks)
        limits.check_unpacked(strings_size, len(source.content), file)
        columns = dict(zip(column_names(cells.column_names, cells.num_columns, log), cells.columns, strict=True))
        return tidy(Table(file, frame_of(columns, file), decimal="."), log)


def _size(values: pa.Array) -> int:
    if hasattr(values, "flatten") and not pa.types.is_struct(values.type):
        return _size(values.flatten())
    if pa.types.is_dictionary(values.type):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    return 0


def read_json(text: str, file: str, log: Log) -> Table:
    """An object per line, or one array of objects."""
    limits.check_lines(text, file)
    is_array = text.lstrip().startswith("[")
    lines = [(1, text)] if is_array else [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    records = []
    for number, line in lines:
        try:
            records.append(json.loads(line))
        except (ValueError, RecursionError) as error:
            where, cause = number + getattr(error, "lineno", 1) - 1, getattr(error, "msg", "too deep or too long")
            raise DataError(f"{file}, line {where:,} is not JSON ({cause}). Write one whole object per line.") from None
        if not number % 10_000:
            checkpoint()
    records = records[0] if is_array else records
    if not records or not all(isinstance(record, dict) for record in records):
        raise DataError(f'{file} should hold one object per row, such as {{"id": 1, "tags": ["a", "b"]}}.')
    with refusing(file, "JSON Lines"):
        records = [dict(_flat(record)) if dict in map(type, record.values()) else record for record in records]
        keys = list(dict.fromkeys(key for record in records for key in record))
        limits.check_dense(len(records), len(keys), file)
        limits.check_unpacked(8 * len(records) * len(keys), len(text), file)
        arrays = (array_of([record.get(key) for record in records]) for key in keys)
        frame = frame_of(dict(zip(column_names(keys, len(keys), log), arrays, strict=True)), file)
    numbers = [number for number, _ in lines]
    locate = None if is_array else lambda row: f"{file}, line {numbers[row]:,}"
    return tidy(Table(file, frame, decimal=".", locate=locate), log)


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else unicodedata.normalize("NFC", str(value))


def array_of(values: Sequence[Any]) -> pa.Array:
    """One column from Python values: numbers, dates or lists if all are such, and otherwise text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {float, bool} or (kinds <= {int, float, bool} and all(abs(v) < 1e15 for v in values if type(v) is int)):
        return pa.array(np.array(values, dtype=float), from_pandas=True)
    if kinds <= {datetime.date, datetime.datetime}:
        return pa.array(np.array(values, dtype="datetime64[s]"), from_pandas=True)
    if list in kinds:
        rows = [value if isinstance(value, list | None) else [value] for value in values]
        items = {type(item) for row in rows for item in row or ()}
        if float in items and items <= {int, float}:
            return pa.array(rows, pa.list_(pa.float64()))
        return pa.array([row and [cell_text(item) for item in row] for row in rows], TAG_LIST)
    # A fourth decimal keeps a true 1.234 from being taken for a thousand among numbers stored as text.
    texts = (f"{v}0" if type(v) is float and str(v)[-4:-3] == "." else cell_text(v) for v in values)
    return pa.array(texts, pa.large_string())


def frame_of(columns: Mapping[str, Any], file: str) -> pd.DataFrame:
    """Arrow columns as floats, dates, text or lists of text. Equally long lists of fractions become a column each."""
    found: dict[str, Any] = {}
    for name, values in columns.items():
        kind = values.type
        if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
            sizes = set(lengths(values))
            if pa.types.is_floating(kind.value_type) and len(sizes) == 1:
                limits.check("columns", max(sizes), file)
                grid = np.asarray(pc.list_flatten(values), dtype=float).reshape(len(values), -1)
                found |= {f"{name}[{j}]": grid[:, j] for j in range(grid.shape[1])}
            elif pa.types.is_nested(kind.value_type):
                raise DataError(f"{file}, column {quoted(name)} holds nested lists or records. Flatten or remove it.")
            else:
                found[name] = pd.arrays.ArrowExtensionArray(values.cast(TAG_LIST))
        elif pa.types.is_timestamp(kind) or pa.types.is_date(kind):
            found[name] = np.asarray(values.cast(pa.timestamp("s"), safe=False))
        elif _fits_float(values):
            found[name] = np.asarray(values.cast(pa.float64(), safe=False))
        else:
            with refusing(f"{file}, column {quoted(name)},", "numbers or text"):
                found[name] = pd.array(values.cast(pa.large_string()), dtype="str")
    return pd.DataFrame(found)


def _fits_float(values: Any) -> bool:
    if pa.types.is_integer(values.type):
        return all(abs(end or 0) < 2**53 for end in pc.min_max(values).as_py().values())
    return any(test(values.type) for test in (pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal))
