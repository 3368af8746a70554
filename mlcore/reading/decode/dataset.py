"""A table and its Schema as a Dataset."""

import numpy as np
import pandas as pd
import pyarrow as pa

from mlcore.data.dataset import Dataset, Features
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.data.schema import Schema
from mlcore.reading.decode.features import read_features
from mlcore.reading.decode.hierarchy import with_hierarchy
from mlcore.reading.decode.labels import read_labels
from mlcore.reading.spelling import SPLITS
from mlcore.reading.table import Table, as_text, is_list, kept
from mlcore.runtime.phrases import counted, listed, quoted


def apply(table: Table, schema: Schema, name: str) -> Dataset:
    """Read every column as the Schema says. What that does to the data is added to its decisions."""
    options, log = schema.options, Log(schema.options, list(schema.decisions))
    columns = set(table.columns)
    if missing := [column for column, role in schema.roles.items() if role != "ignored" and column not in columns]:
        raise DataError(f"{table.file} lacks the columns {listed(missing)}. Add them.")
    labels, levels = read_labels(table, schema.labels, log=log)
    labels, hierarchy = with_hierarchy(labels, levels or table.hierarchy, table, log)
    feature_names = schema.having("feature")
    features = read_features(table, feature_names, schema.parsing, log)
    _note_kinds(schema, features, log)
    groups = None
    if options.group_column:
        groups = ids_of(table, options.group_column).to_numpy(object)
    elif options.duplicates:
        groups = numbered(first_twins(table, tuple(feature_names)) + 1).to_numpy(object)
    split = split_values(table, options.split_column) if options.split_column else table.split
    names = row_names(table, options.id_column, log)
    return Dataset(
        name,
        features,
        labels,
        names,
        sparse_names=() if isinstance(features, pd.DataFrame) else tuple(feature_names),
        hierarchy=hierarchy,
        groups=groups,
        split=None if options.shared_groups == "drop_split" else split,
        notes=tuple(decision.text for decision in log.decisions),
        kinds=schema.kinds,
        schema=schema.replace(decisions=tuple(log.decisions)),
        uploaded=table.uploaded,
    )


def _note_kinds(schema: Schema, features: Features, log: Log) -> None:
    fates = {
        "category": "Categories, one feature per value",
        "text": "Text, as words, pairs of words and parts of words",
        "date": "Dates",
        "tags": "Lists of tags, one feature per tag",
        "vector": "Vectors, one feature per position",
    }
    for kind, fate in fates.items():
        if found := [name for name, how in schema.parsing.items() if how.kind == kind]:
            log.note(f"{fate}: {listed(found)}.")
    if not features.shape[1]:
        log.note("There are no features, so labels can be explored and ordered, but not predicted.")
    elif isinstance(features, pd.DataFrame):
        numbers = features.loc[:, features.dtypes == np.float64].to_numpy(float)
        if missing := np.count_nonzero(np.isnan(numbers)):
            log.note(f"{counted(missing, 'missing number')} will be filled in from the training rows of each fold.")


def numbered(numbers: np.ndarray) -> pd.Series:
    return pd.Series(pa.array(numbers).cast(pa.large_string()), dtype="str")


def row_names(table: Table, name: str | None, log: Log) -> pd.Index:
    """A distinct name per row: its id, or its number from 1."""
    if not name:
        return pd.Index(numbered(np.arange(len(table)) + 1).array)
    found = pd.Index(ids_of(table, name).array, name=name)
    if len(table.coded(name)[1]) == len(table) or found.is_unique:
        return found
    log.note(f"{counted(found.duplicated().sum(), 'repeated id')} in {quoted(name)} numbered to tell the rows apart.")
    return pd.Index(distinct(found), dtype="str", name=name)


def ids_of(table: Table, name: str) -> pd.Series:
    """A column of ids or groups as text. A row with a blank gets a value of its own."""
    cells = table.text(name)
    return cells.fillna("row " + numbered(np.arange(len(table)) + 1)) if cells.hasnans else cells


@kept
def first_twins(table: Table, columns: tuple[str, ...]) -> np.ndarray:
    """For each row, the first one with the same cells in these columns. A row of blanks is like no other."""
    first, filled = np.arange(len(table)), np.zeros(len(table), bool)
    rows = first.copy()
    if measures := [table.floats[name] for name in columns if name in table.measures][:4]:  # a quick sieve
        bits = sum(values.view(np.uint64) * np.uint64(2 * j + 3) >> np.uint64(j) for j, values in enumerate(measures))
        ordered = np.sort(bits)
        rows = rows[pd.Index(bits).isin(ordered[1:][ordered[1:] == ordered[:-1]])]
    codes = np.zeros(len(rows), np.int64)
    for name in columns:  # each column leaves fewer rows to compare
        if not len(rows):
            break
        cells = table.column(name).iloc[rows]
        own, values = pd.factorize(as_text(cells) if is_list(cells) or cells.dtype == "str" else cells)
        filled[rows[own >= 0]] = True
        codes = pd.factorize(codes * (len(values) + 1) + own + 1)[0]
        shared = np.bincount(codes)[codes] > 1
        rows, codes = rows[shared], codes[shared]
    _, starts, group = np.unique(codes, return_index=True, return_inverse=True)
    first[rows] = np.where(filled[rows], rows[starts][group], rows)
    return first


def split_values(table: Table, name: str) -> np.ndarray:
    codes, values = table.coded(name)
    split = np.array([SPLITS.get(value.lower(), "") for value in values.to_pylist()] + [""])[codes]
    if (split == "").any():
        row = int((split == "").argmax())
        raise DataError(
            f"{table.place(row)}, column {quoted(name)}: {quoted(table.column(name).iloc[row])} is not train, valid or "
            "test. Correct it, or give the column another role."
        )
    return split
