"""Parquet and JSON, whose cells have types of their own."""

import datetime
import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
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
from mlcore.data.uploaded import Uploaded
from mlcore.reading.formats.grid import column_names, tidy
from mlcore.reading.table import TAG_LIST, Table
from mlcore.runtime.progress import checkpoint


def read_parquet(source: Source, log: Log) -> Table:
    file = source.name
    with refusing(file, "Parquet"):
        about = pq.read_metadata(pa.BufferReader(source.content))
        limits.check_dense(about.num_rows, about.num_columns, file)
        groups = [about.row_group(i) for i in range(about.num_row_groups)]
        chunks = [group.column(j) for group in groups for j in range(about.num_columns)]
        limits.check("filled cells", sum(chunk.num_values for chunk in chunks), file)
        limits.check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks), len(source.content), file)
        # Strings are read as dictionaries, so that their full size is known before they are written out.
        strings = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
        stored = pq.ParquetFile(pa.BufferReader(source.content), metadata=about, read_dictionary=strings)
        fields = [name for field in stored.schema_arrow for name in _leaf_names(field)]
        table = table_of(column_names(fields, len(fields), log), _arrays(stored, source), about.num_rows, file)
        class_names = _class_names(stored.schema_arrow.metadata or {})
    return tidy(replace(table, class_names=class_names, is_nested=True), log)


def _leaf_names(field: pa.Field) -> list[str]:
    if not pa.types.is_struct(field.type):
        return [field.name]
    return [name for child in field.flatten() for name in _leaf_names(child)]


def _leaves(values: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    if not pa.types.is_struct(values.type):
        return [values]
    return [leaf for child in values.flatten() for leaf in _leaves(child)]


def _arrays(stored: pq.ParquetFile, source: Source) -> Iterator[pa.ChunkedArray]:
    """One column at a time, so that a table of numbers is never in memory twice."""
    strings_size = 0
    for j in range(len(stored.schema_arrow)):
        values = stored.reader.read_column(j)
        values.validate(full=True)
        strings_size += sum(map(_size, values.chunks))
        limits.check_unpacked(strings_size, len(source.content), source.name)
        yield from _leaves(values)


def _class_names(metadata: Mapping[bytes, bytes]) -> dict[str, tuple[str, ...]]:
    """Hugging Face stores class numbers in the cells, and their names in the file's metadata."""
    features = json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features", {})
    items = {
        name: about[0] if isinstance(about, list) else about.get("feature", about) for name, about in features.items()
    }
    return {name: tuple(map(str, item["names"])) for name, item in items.items() if "names" in item}


def _size(values: pa.Array) -> int:
    if pa.types.is_struct(values.type):
        return sum(map(_size, values.flatten()))
    if _is_list(values.type):
        return _size(values.flatten())
    if pa.types.is_dictionary(values.type):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    return 0


def read_json(text: str, file: str, log: Log) -> Table:
    """An object per line, an array of objects, Label Studio's export, or a table as pandas writes it."""
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if is_whole := lines[0][1].lstrip().startswith("[") or not lines[0][1].rstrip().endswith("}") or len(lines) == 1:
        lines = [(1, text)]
    records = []
    for number, line in lines:
        try:
            records.append(json.loads(line))
        except (ValueError, RecursionError) as error:
            where, cause = number + getattr(error, "lineno", 1) - 1, getattr(error, "msg", "too deep or too long")
            raise DataError(f"{file}, line {where:,} is not JSON ({cause}). Write one whole object per line.") from None
        if not number % 10_000:
            checkpoint()
    with refusing(file, "JSON"):
        records = _rows(records[0]) if is_whole else records
        if not isinstance(records, list) or not records or not all(isinstance(record, dict) for record in records):
            raise DataError(f'{file} should hold one object per row, such as {{"id": 1, "tags": ["a", "b"]}}.')
        if is_studio := all(isinstance(task.get("data"), dict) and "annotations" in task for task in records):
            records = [{"id": task.get("id"), **task["data"], "choices": _choices(task)} for task in records]
        columns = dict(_columns(records, len(text), file))
        table = table_of(column_names(list(columns), len(columns), log), columns.values(), len(records), file)
    numbers = [number for number, _ in lines]
    locate = None if is_whole else lambda row: f"{file}, line {numbers[row]:,}"
    return tidy(replace(table, locate=locate, is_nested=True, labels=("choices",) if is_studio else None), log)


def _rows(document: Any) -> Any:
    """The rows of an object: its array of objects, or pandas' "split", "columns" or "index" layout."""
    if not isinstance(document, dict):
        return document
    if {"columns", "data"} <= document.keys():
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    values = list(document.values())
    if values and all(isinstance(value, dict) for value in values):
        is_by_row = len(values) > len(values[0]) or all(map(str.isdigit, document))
        if is_by_row and not all(map(str.isdigit, values[0])):
            return [{"index": key, **row} for key, row in document.items()]
        return [{"index": key} | {name: cells.get(key) for name, cells in document.items()} for key in values[0]]
    return next((rows for rows in values if isinstance(rows, list) and rows and isinstance(rows[0], dict)), [document])


def _choices(task: dict[str, Any]) -> list[str] | None:
    """The choices of a Label Studio task's last annotation that was not cancelled. A taxonomy gives paths."""
    done = [each for each in task["annotations"] if not each.get("was_cancelled")]
    values = [result.get("value", {}) for result in done[-1]["result"]] if done else []
    chosen = [choice for value in values for key in ("choices", "taxonomy", "labels") for choice in value.get(key, ())]
    return [" > ".join(choice) if isinstance(choice, list) else choice for choice in chosen] if done else None


def _columns(records: list[dict[str, Any]], size: int, file: str, prefix: str = "") -> Iterator[tuple[str, pa.Array]]:
    """A column per key. Objects are opened into columns, unless their keys are the data, as in {"tag": 0.9}."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    limits.check_dense(len(records), len(keys), file)
    limits.check_unpacked(8 * len(records) * len(keys), size, file)
    for key in keys:
        cells = [record.get(key) for record in records]
        if set(map(type, cells)) - {type(None)} == {dict} and (
            len({frozenset(cell) for cell in cells if cell}) == 1
            or not all(isinstance(value, int | float) for cell in cells if cell for value in cell.values())
        ):
            yield from _columns([cell or {} for cell in cells], size, file, f"{prefix}{key}.")
        else:
            yield prefix + key, array_of(cells)


def cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, datetime.time | datetime.timedelta):
        return cell_text(pd.Timedelta(str(value)).total_seconds())
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else unicodedata.normalize("NFC", str(value))


def array_of(values: Sequence[Any]) -> pa.Array:
    """One column from Python values: numbers, times or flat lists if all are such, and otherwise text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float, bool} and (int not in kinds or all(abs(v) < 1e15 for v in values if type(v) is int)):
        return pa.array(values if len(kinds) == 1 else np.array(values, dtype=float), from_pandas=True)
    if kinds <= {datetime.date, datetime.datetime}:
        return pa.array(np.array(values, dtype="datetime64[s]"), from_pandas=True)
    if kinds <= {datetime.time, datetime.timedelta}:
        return pa.array(pd.to_timedelta([None if value is None else str(value) for value in values]))
    if list in kinds and dict not in kinds:
        rows = [value if isinstance(value, list | None) else [value] for value in values]
        items = {type(item) for row in rows for item in row or ()} - {type(None)}
        if items and items <= {int, float}:
            return pa.array(rows, pa.list_(pa.float64() if float in items else pa.int64()))
        if not items & {dict, list}:
            return pa.array([row and [cell_text(item) for item in row] for row in rows], TAG_LIST)
    # A fourth decimal keeps a true 1.234 from being taken for a thousand among numbers stored as text.
    texts = (f"{v}0" if type(v) is float and str(v)[-4:-3] == "." else cell_text(v) for v in values)
    return pa.array(texts, pa.large_string())


def table_of(
    names: Sequence[str], arrays: Iterable[Any], n_rows: int, file: str, headings: Mapping[str, str] | None = None
) -> Table:
    """Arrow columns as floats, dates, text or flat lists. Durations become seconds, and deeper structures JSON."""
    found: dict[str, Any] = {}
    opaque, as_stored, number_types = [], {}, dict[str, pa.DataType]()
    numbers = np.empty((len(names), n_rows))  # the part that is never written takes no memory
    for name, values in zip(names, arrays, strict=True):
        if _fits_float(values):
            numbers[len(number_types)] = np.asarray(values.cast(pa.float64(), safe=False))
            number_types[name] = values.type
            if pa.types.is_decimal(values.type):  # a float may not hold all its digits
                as_stored[name] = values
            continue
        as_stored[name] = values
        kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
        if _is_list(kind) and not pa.types.is_nested(kind.value_type):
            item = kind.value_type
            item = pa.float64() if pa.types.is_floating(item) else pa.int64() if _is_whole(item) else pa.large_string()
            found[name] = pd.arrays.ArrowExtensionArray(values.cast(pa.list_(item)))
        elif pa.types.is_nested(kind):
            found[name] = pd.array(list(map(cell_text, values.to_pylist(maps_as_pydicts="lossy"))), dtype="str")
        elif pa.types.is_timestamp(kind) or pa.types.is_date(kind):
            found[name] = np.asarray(values.cast(pa.timestamp("s"), safe=False))
        elif pa.types.is_duration(kind):
            found[name] = np.asarray(values) / np.timedelta64(1, "s")
        else:
            try:
                found[name] = pd.array(values.cast(pa.large_string()), dtype="str")
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
                found[name] = pd.array(["(bytes)"] * len(values), dtype="str")
                opaque.append(name)
    floats = pd.DataFrame(numbers[: len(number_types)].T, columns=list(number_types), copy=False)
    frame = pd.concat([floats, pd.DataFrame(found, floats.index)], axis=1)[list(names)]
    origin = Uploaded.of(partial(_own_types, frame, as_stored, number_types), n_rows, headings)
    return Table(file, frame, opaque=tuple(opaque), decimal=".", origin=origin)


def _own_types(frame: pd.DataFrame, columns: dict[str, Any], number_types: dict[str, pa.DataType]) -> pd.DataFrame:
    """Whole numbers and truth values stay such beside blanks."""

    def dtype(kind: pa.DataType) -> Any:
        return pd.ArrowDtype(kind) if _is_whole(kind) or pa.types.is_nested(kind) else None

    plain = {name: v.cast(v.type.value_type) if pa.types.is_dictionary(v.type) else v for name, v in columns.items()}
    for name, kind in number_types.items():
        if name not in plain and kind not in (pa.float64(), pa.null()):
            plain[name] = pa.array(frame[name], from_pandas=True).cast(kind)
    own = pa.table(plain).to_pandas(types_mapper=dtype)
    return pd.concat([frame.drop(columns=list(own)), own], axis=1)[list(frame)]


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def _is_whole(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_boolean(kind)


def _fits_float(values: Any) -> bool:
    if pa.types.is_integer(values.type):
        return all(abs(end or 0) < 2**53 for end in pc.min_max(values).as_py().values())
    tests = (pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal, pa.types.is_null)
    return any(test(values.type) for test in tests)
