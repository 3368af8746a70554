"""Tables with different columns side by side, and long tables of (id, tag) as a row per id."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.data.schema import TableLink
from mlcore.data.uploaded import Uploaded
from mlcore.reading.table import Table, arrow, is_list
from mlcore.runtime.phrases import counted, listed, quoted


def join(tables: Sequence[Table], links: Sequence[TableLink], log: Log) -> Table:
    """One table with a row per item. The first link is the table of rows."""
    first, *others = [link for link in links if link.use != "edges"]
    base = _gathered(tables[first.table], first, log) if first.tags else tables[first.table]
    for link in others:
        other = tables[link.table]
        other = other.take(np.flatnonzero(other.text(link.key).notna()))
        base = _attach(base, _gathered(other, link, log) if link.tags else _without_repeats(other, link.key), link, log)
    return base


def ids_as_in(ids: pd.Series, other: Table, key: str) -> pd.Series:
    """The ids as another table writes them, where it knows them by an alias."""
    return ids.where(ids.isin(other.text(key)), ids.map(other.aliases).fillna(ids)) if other.aliases else ids


def varying(table: Table, key: str) -> Iterator[str]:
    """The columns that differ among the rows of some id."""
    codes = pd.factorize(table.coded(key)[0])[0]
    first = np.unique(codes, return_index=True)[1][codes]
    cells = ((name, table.floats[name] if name in table.floats else table.coded(name)[0]) for name in table.frame)
    return (name for name, values in cells if not np.array_equal(values, values[first], equal_nan=True))


def _attach(base: Table, other: Table, link: TableLink, log: Log) -> Table:
    log.note(f"{other.file} is joined to {base.file} by id: its {quoted(link.key)} to {quoted(link.to)}.")
    ids, theirs = ids_as_in(base.text(link.to), other, link.key), pd.Index(other.text(link.key))
    rows = theirs.get_indexer(ids)
    if len(unused := theirs[~theirs.isin(ids)]):
        log.note(f"{counted(len(unused), 'id')} in {other.file} with no row in {base.file} left out: {listed(unused)}.")
    if (absent := rows < 0).any():
        shown = listed(ids[absent].fillna(""))
        log.note(f"{counted(absent.sum(), 'row')} of {base.file} not in {other.file}: {shown}.")
    rest = [name for name in other.frame if name != link.key]
    renamed = dict(zip(rest, distinct([*base.columns, *rest])[len(base.columns) :], strict=True))
    added = other.frame[rest].reindex(rows).reset_index(drop=True).rename(columns=renamed)
    no_data = renamed.pop(other.no_data or "", None)  # it is no column of the user's
    cells = partial(_beside, base.uploaded, other.uploaded, rows, renamed)
    return replace(
        base,
        frame=pd.concat([base.frame, added], axis=1),
        order=(*base.columns, *renamed.values()),
        labels=tuple(renamed[name] for name in other.labels if name in renamed) if other.labels else base.labels,
        key=link.to,
        no_data=no_data,
        class_names={**base.class_names, **other.class_names},
        typed=False,
        attached=tuple(added),
        absent=None if link.tags and not link.verdict else absent,
        origin=base.uploaded.with_cells(cells),
    )


def _beside(base: Uploaded, other: Uploaded, rows: np.ndarray, names: dict[str, str]) -> pd.DataFrame:
    places = np.full(base.n_rows, -1)
    places[base.positions] = np.where(rows < 0, -1, other.positions[rows])
    added = other.cells[list(names)].reindex(places).reset_index(drop=True).rename(columns=names)
    return pd.concat([base.cells, added], axis=1)


def _without_repeats(table: Table, key: str) -> Table:
    if table.text(key).is_unique:
        return table
    table = table.take(np.flatnonzero(~pd.DataFrame({name: table.text(name) for name in table.frame}).duplicated()))
    if (again := table.text(key).duplicated()).any():
        row = int(again.argmax())
        twice = quoted(table.text(key)[row])
        raise DataError(f"{table.place(row)}: the id {twice} is given twice, with different values. Keep one.")
    return table


def _gathered(table: Table, link: TableLink, log: Log) -> Table:
    """A row per id with all its tags. Other columns stay if they never differ within an id."""
    codes, found = pd.factorize(table.coded(link.key)[0])
    log.note(
        f"{table.file} is a long table: {len(table):,} rows are gathered into {len(found):,} by {quoted(link.key)}."
    )
    if details := [name for name in varying(table, link.key) if name not in (link.tags, link.verdict)]:
        log.note(f"Left out, because they differ within an id: {listed(details)}.")
    gathered = table.take(np.unique(codes, return_index=True)[1])
    frame, tags = gathered.frame.drop(columns=details), table.text(link.tags)
    if link.verdict:
        places, names = pd.factorize(tags, sort=True)
        limits.check_dense(len(found), len(names), table.file)
        limits.check_unpacked(8 * len(found) * len(names), len(table), table.file)
        cells = np.full((len(found), len(names)), None, object)
        cells[codes[places >= 0], places[places >= 0]] = table.text(link.verdict)[places >= 0]
        frame = frame.drop(columns=[link.tags, link.verdict])
        labels = distinct([*frame, *names])[frame.shape[1] :]
        frame = frame.join(pd.DataFrame(cells, columns=labels, dtype="str"))
        log.note(f"{quoted(link.verdict)} says whether each label is on.")
    else:
        if is_list(table.column(link.tags)):
            lists = arrow(table.column(link.tags))
            codes, tags = codes[lists.value_parent_indices()], pd.Series(lists.flatten(), dtype="str")
        order, labels = np.argsort(codes, kind="stable"), [link.tags]
        starts = np.searchsorted(codes[order], np.arange(len(found) + 1))
        frame[link.tags] = pd.arrays.ArrowExtensionArray(pa.ListArray.from_arrays(starts, arrow(tags).take(order)))
    return replace(gathered, frame=frame, order=(), labels=tuple(labels), key=link.key, origin=None)
