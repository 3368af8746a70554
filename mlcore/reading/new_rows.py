"""Rows to be labelled, read by the Schema of the rows that a model was trained on."""

import csv
import gzip
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from mlcore.data.dataset import Dataset, Features
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, Question, refusing
from mlcore.data.frames import distinct, from_sparse_frame, kind_of
from mlcore.data.options import ReadOptions
from mlcore.data.schema import LabelColumns, Parsing, Schema, TagForm
from mlcore.data.source import Source
from mlcore.data.uploaded import Uploaded
from mlcore.reading.combine.stack import aligned, respelled, stacked
from mlcore.reading.decode.dataset import apply, numbered, row_names
from mlcore.reading.decode.features import NUMBER, read_features
from mlcore.reading.formats.delimited import find_delimiter
from mlcore.reading.formats.detect import read_parts
from mlcore.reading.formats.records import array_of, table_of
from mlcore.reading.formats.text import encoding_of
from mlcore.reading.infer.features import day_first, decimal_mark
from mlcore.reading.infer.rows import COUNTER, find_ids
from mlcore.reading.read import Paths, load_sources
from mlcore.reading.spelling import folded
from mlcore.reading.table import Table
from mlcore.runtime.phrases import listed

Rows: TypeAlias = pd.DataFrame | Paths | Iterable[Source]


@dataclass(frozen=True, eq=False)
class NewRows:
    """`features` have the form of the training rows' own. Blank rows of a file are only in `uploaded`."""

    features: Features
    row_names: pd.Index
    uploaded: Uploaded
    notes: tuple[str, ...]


def read_new_rows(rows: Rows, schema: Schema, options: ReadOptions | None = None) -> NewRows:
    """Read a DataFrame or files as the Schema's own rows were read.

    Columns are matched by name, whatever its letter case; others, labels included, are passed over. A cell that is not
    of its column's kind is missing, and the notes say so. Only what the training rows cannot have settled is a
    `Question` (`day_first`, `sheet`, `encoding`), and `options` hold the answers.
    """
    log = _log(schema, options)
    table = _table(rows, schema, schema.having("feature"), log)
    return _new_rows(table, _adapted(table, schema, log), log)


def stream_new_rows(
    paths: Paths, schema: Schema, batch_rows: int = 50_000, options: ReadOptions | None = None
) -> Iterator[NewRows]:
    """As `read_new_rows`, file by file, and for CSV and TSV (also in gzip) in batches. Row numbers go on counting."""
    done = 0
    for path in [Path(paths)] if isinstance(paths, str | PathLike) else map(Path, paths):
        is_text = path.name.lower().removesuffix(".gz").endswith((".csv", ".tsv")) and path.is_file()
        first, adapted = _log(schema, options), schema
        for i, sources in enumerate(_batches(path, batch_rows, first) if is_text else [load_sources(path)]):
            log = replace(first, decisions=[], layouts={})
            table = _table(sources, schema, schema.having("feature"), log)
            adapted = _adapted(table, adapted, log, is_first=not i)
            yield _new_rows(table, adapted, log, done)
            done += table.uploaded.n_rows


def read_labelled_rows(rows: Rows, schema: Schema, options: ReadOptions | None = None) -> Dataset:
    """Other rows with the Schema's feature and label columns, to score a model on. Tags that are new are kept."""
    log = _log(schema, options)
    needed = [*schema.having("feature"), *schema.having("label")]
    table = _table(rows, schema, needed, log)
    schema = _adapted(table, schema, log)
    group = schema.options.group_column if schema.options.group_column in table.columns else ""
    settled = schema.options.replace(group_column=group, split_column="")
    return apply(
        table,
        schema.replace(roles={name: schema.roles[name] for name in needed}, options=settled, decisions=()),
        table.file,
    )


def schema_of(dataset: Dataset) -> Schema:
    """A dataset's Schema. One that was not read from files gets that of a table with a 0/1 column per label."""
    if dataset.schema is not None:
        return dataset.schema
    is_frame = isinstance(dataset.features, pd.DataFrame)
    parsing = {}
    for name, column in dataset.features.items() if isinstance(dataset.features, pd.DataFrame) else ():
        if (kind := kind_of(column.dtype)) != "number":
            parsing[str(name)] = Parsing(
                kind=kind,
                values=tuple(map(str, column.cat.categories)) if kind == "category" else (),
                tags=TagForm(syntax="list") if kind == "tags" else None,
                size=int(column.list.len().max()) if kind == "vector" else 0,
                language_model=dataset.kinds[str(name)].language_model if name in dataset.kinds else None,
            )
    names, features = dataset.labels.names, dataset.table.columns if is_frame else dataset.sparse_names
    return Schema(
        roles=dict.fromkeys(names, "label") | dict.fromkeys(map(str, features), "feature"),
        parsing=parsing,
        sparse=not is_frame,
        labels=(LabelColumns(form="indicators", columns=names, on=("1",) * len(names), off=("0",) * len(names)),),
    )


def _log(schema: Schema, options: ReadOptions | None) -> Log:
    """The formats are told which columns to expect, and to keep those that are not numbers as they are written."""
    written = [name for name, how in schema.parsing.items() if how.kind != "number"]
    written += [name for block in schema.labels if block.form != "indicators" for name in block.columns]
    hints = {"kinds": tuple((name, "text") for name in written), "id_column": schema.options.id_column}
    return Log((options or ReadOptions()).replace(**hints), expected=frozenset(map(folded, schema.roles)))


def _table(rows: Rows, schema: Schema, needed: list[str], log: Log) -> Table:
    if isinstance(rows, pd.DataFrame):
        return _matched(_from_frame(rows), schema, needed)
    given = [rows] if isinstance(rows, str | PathLike) else list(rows)
    sources = [source for each in given for source in ([each] if isinstance(each, Source) else load_sources(each))]
    tables = [table for source in sources for table in _tables(source, schema, needed, log)]
    if not tables:
        raise DataError("There are no rows to label. Give a file with the feature columns.")
    return tables[0] if len(tables) == 1 else stacked(tables, log)


def _tables(source: Source, schema: Schema, needed: list[str], log: Log) -> list[Table]:
    """Of several sheets, the one that has the columns and, if the labels are not needed, is not labelled yet."""
    try:
        return [_matched(part, schema, needed) for part in read_parts([source], log) if isinstance(part, Table)]
    except Question as question:
        if question.field != "sheet" or log.options.sheet is not None:
            raise
        fitting, refusals = {}, []
        for sheet in question.answers:
            try:
                fitting[sheet] = _tables(
                    source,
                    schema,
                    needed,
                    replace(log, options=log.options.replace(sheet=sheet), decisions=[], layouts={}),
                )
            except DataError as refusal:
                refusals.append(refusal)
        labels = set(schema.having("label")).difference(needed)
        blank = [
            sheet
            for sheet, (table,) in fitting.items()
            if not any(map(table.sample, labels.intersection(table.columns)))
        ]
        if not fitting:
            raise refusals[0] from None
        if len(sheets := blank or list(fitting)) > 1:
            raise Question(question.question, "sheet", {sheet: question.answers[sheet] for sheet in sheets}) from None
        log.note(f"The rows are taken from the sheet {listed(sheets)}.", "sheet", sheets[0], question.answers)
        return fitting[sheets[0]]


def _from_frame(frame: pd.DataFrame) -> Table:
    def array(column: pd.Series) -> pa.Array:
        if column.dtype != object:
            return pa.array(
                column.sparse.to_dense() if isinstance(column.dtype, pd.SparseDtype) else column, from_pandas=True
            )
        cells = [
            cell.tolist() if isinstance(cell, np.ndarray | np.generic) else cell
            for cell in column.where(column.notna(), None)
        ]
        return array_of([list(cell) if isinstance(cell, tuple | set) else cell for cell in cells])

    names = distinct(str(name).strip() for name in frame.columns)
    own = frame.set_axis(names, axis=1).reset_index(drop=True)
    with refusing("The table", "numbers, text or lists"):
        rest = [name for name, dtype in own.dtypes.items() if dtype != np.float64]
        others = table_of(rest, (array(own[name]) for name in rest), len(own), "The table")
    cells = pd.concat([own.loc[:, own.dtypes == np.float64], others.frame], axis=1)
    return replace(others, frame=cells, order=tuple(names), origin=Uploaded.of(own.copy, len(own)))


def _matched(table: Table, schema: Schema, needed: list[str]) -> Table:
    """The table with its columns under the Schema's spelling."""
    if table.numbered and schema.roles.keys() & table.columns:  # a column that is all 0 is not written
        return replace(
            table, matrix=aligned(table, needed), matrix_names=tuple(needed), order=(), labels=None, numbered=False
        )
    table = respelled(table, schema.roles)
    present = set(table.columns)
    if missing := [name for name in needed if name not in present]:
        found = f"{table.file} lacks the columns {listed(missing)}; it has {listed(table.columns)}"
        raise DataError(f"{found}. Add them, even if they are blank.")
    if not needed:
        raise DataError("The data has no features, so new rows cannot be labelled.")
    return table


def _adapted(table: Table, schema: Schema, log: Log, is_first: bool = True) -> Schema:
    """The Schema with this file's ids, and its decimal mark and order of day and month where its cells show them."""
    parsing = dict(schema.parsing)
    for name in schema.having("feature"):
        if table.dtypes.get(name) == "str":
            how = parsing.get(name, NUMBER.replace(decimal=schema.options.decimal or "."))
            if how.kind == "number":
                parsing[name] = how.replace(decimal=decimal_mark(table, name, log, how.decimal))
            elif how.kind == "date":
                parsing[name] = how.replace(day_first=day_first(table, name, log, how.day_first))
    id_column = schema.options.id_column
    if is_first and id_column not in table.columns:
        ids = find_ids(table, [name for name in table.columns if name not in schema.roles])
        id_column = next((name for name in ids if ids[name] != COUNTER), "")
    return schema.replace(parsing=parsing, options=schema.options.replace(id_column=id_column))


def _new_rows(table: Table, schema: Schema, log: Log, done: int = 0) -> NewRows:
    """Of how the file was read, only doubts and the choice of sheet are worth a note."""
    log = Log(log.options, [each for each in log.decisions if each.doubt or each.option == "sheet"])
    names = schema.having("feature")
    features = read_features(table, names, schema.parsing, log)
    if schema.sparse and isinstance(features, pd.DataFrame):
        features = from_sparse_frame(features)
    elif sparse.issparse(features) and not schema.sparse:
        features = pd.DataFrame(features.toarray(), columns=names)
    id_column = schema.options.id_column
    titles = (
        row_names(table, id_column, log) if id_column else pd.Index(numbered(table.uploaded.positions + done + 1).array)
    )
    return NewRows(features, titles, table.uploaded, tuple(decision.text for decision in log.decisions))


def _batches(path: Path, batch_rows: int, log: Log) -> Iterator[list[Source]]:
    """Parts of a delimited file, each under its header. The layout that the file's start shows goes into `log`."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with refusing(path.name, "a table"), opener(path, "rb") as stream:
        start = b"".join(stream.readlines(1 << 20))
        encoding = log.options.encoding or encoding_of(start)
        stream.seek(0)
        first_lines = start.decode(encoding, "ignore").lstrip("\ufeff") or "\n"
        delimiter = find_delimiter(first_lines.encode(), path.name, log)
        log.options = log.options.replace(encoding="utf-8", delimiter=log.layouts[path.name]["delimiter"])
        header, lines, count, name = "", list[str](), 0, path.name.removesuffix(".gz")

        def noted(text: Iterable[str]) -> Iterator[str]:
            for line in text:
                lines.append(line)
                yield line

        reader, ready = csv.reader(noted(io.TextIOWrapper(stream, encoding)), delimiter=delimiter), 0
        for row in reader:
            if (
                not header
                and reader.line_num <= 100
                and log.expected.intersection(folded(cell.lstrip("\ufeff")) for cell in row)
            ):
                header, count = "".join(lines), 0
                lines.clear()
            elif any(row):  # a batch ends with a filled row, so that blank ones keep their places
                if count >= batch_rows:
                    yield [Source(name, "".join(chain([header], lines[:ready])).encode())]
                    del lines[:ready]
                    count, name = 0, f"{path.name} (counting from line {reader.line_num:,} as its first row)"
                count, ready = count + 1, len(lines)
        yield [Source(name, "".join(chain([header], lines)).encode())]
