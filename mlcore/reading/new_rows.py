"""Rows to be labelled, read as a dataset's own rows were."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd
from scipy import sparse

from mlcore.data.dataset import Dataset, Features
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, Question
from mlcore.data.frames import from_sparse_frame, kind_of
from mlcore.data.kinds import Kind
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.reading.combine.stack import aligned, stack_alike
from mlcore.reading.formats.detect import read_parts
from mlcore.reading.infer import rows
from mlcore.reading.infer.features import read_columns
from mlcore.reading.names import folded
from mlcore.reading.table import Table
from mlcore.runtime.phrases import listed


def read_features(
    sources: Iterable[Source], like: Dataset, options: ReadOptions | None = None
) -> tuple[Features, pd.Index]:
    """The features and names of new rows, in the form of `like.features`.

    Columns are matched by name and parsed as the same kinds; others, labels included, are passed over. `options` are
    those that `like` was read with. The new file's layout (sheet, delimiter, header, encoding) is found afresh.
    """
    options = options or ReadOptions()
    is_frame = isinstance(like.features, pd.DataFrame)
    kinds: dict[str, Kind] = (
        {name: kind_of(dtype) for name, dtype in like.features.dtypes.items()}
        if is_frame
        else dict.fromkeys(like.sparse_names, "number")
    )
    id_name = like.row_names.name
    as_written = tuple((name, kind) for name, kind in kinds.items() if kind in ("category", "text"))
    settled = {
        d.option: d.value
        for d in (like.reading.decisions if like.reading else ())
        if d.option in ("decimal", "day_first", "sheet")
    }
    log = Log(ReadOptions(kinds=(*options.kinds, *as_written), id_column=id_name, encoding=options.encoding))
    sources = list(sources)
    while True:
        try:
            table = _table(sources, list(kinds), log)
            if table.numbered and not is_frame:
                return aligned(table, like.sparse_names), rows.row_names(table, None, log)
            features = _read(table, kinds, like, log)
            break
        except Question as question:  # what the training file settled holds where the new one leaves a doubt
            if question.field not in settled:
                raise DataError(question.question) from None
            log = Log(log.options.replace(**{question.field: settled.pop(question.field)}))
    ids = (
        [id_name]
        if id_name in table.columns
        else rows.find_ids(table, [name for name in table.columns if name not in kinds])
    )
    ids = [name for name in ids if not rows.is_counter(table, name)]
    return features, rows.row_names(table, ids[0] if ids else None, log)


def _table(sources: list[Source], wanted: list[str], log: Log) -> Table:
    """The table with most of the wanted columns, under their wanted spelling."""
    tables = stack_alike([part for part in read_parts(sources, log) if isinstance(part, Table)], log)
    if not tables:
        raise DataError("There are no rows to label. Give a file with the feature columns.")
    table = max(tables, key=lambda table: len(set(table.columns).intersection(wanted)))
    present, exact = set(table.columns), set(wanted)
    spelling = {folded(name): name for name in wanted if name not in present}
    renamed = {
        name: spelling.pop(folded(name)) for name in table.frame if name not in exact and folded(name) in spelling
    }
    table = replace(table, frame=table.frame.rename(columns=renamed), order=())
    present = set(table.columns)
    if (missing := [name for name in wanted if name not in present]) and not table.numbered:
        raise DataError(f"{table.file} lacks the feature columns {listed(missing)}. Add them, even if they are blank.")
    return table


def _read(table: Table, kinds: dict[str, Kind], like: Dataset, log: Log) -> Features:
    if table.numbered:
        table = replace(table, matrix=aligned(table, list(kinds)), matrix_names=tuple(kinds), order=())
    found = read_columns(table, list(kinds), kinds, log)
    if not isinstance(like.features, pd.DataFrame):
        return from_sparse_frame(found) if isinstance(found, pd.DataFrame) else found
    if sparse.issparse(found):
        return pd.DataFrame(found.toarray(), columns=list(kinds))
    for name in kinds:
        if kinds[name] == "category":
            known = {folded(str(value)): value for value in like.features[name].cat.categories}
            found[name] = (
                found[name]
                .map(lambda value, known=known: known.get(folded(value), value), na_action="ignore")
                .astype("category")
            )
    return found
