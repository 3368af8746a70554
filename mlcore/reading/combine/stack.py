"""Files with the same columns, one below the other."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import kind_of
from mlcore.data.uploaded import Uploaded
from mlcore.reading.spelling import folded, natural, split_named
from mlcore.reading.table import Table
from mlcore.runtime.phrases import counted, listed


def stack_alike(tables: Sequence[Table], log: Log) -> list[Table]:
    """One table for each set of columns."""
    alike: list[list[Table]] = []
    for table in tables:
        home = next((group for group in alike if _same_columns(group[0], respelled(table, group[0].columns))), None)
        if home is None:
            alike.append([table])
        else:
            home.append(respelled(table, home[0].columns))
    return [group[0] if len(group) == 1 else stacked(group, log) for group in alike]


def respelled(table: Table, names: Collection[str]) -> Table:
    """The table with these names for the columns that differ from them only in letter case or spacing."""
    if not (renamed := _spellings(table.frame.columns, names)):
        return table
    order = tuple(renamed.get(name, name) for name in table.columns)
    return replace(table, frame=table.frame.rename(columns=renamed), order=order, origin=table.uploaded)


def _spellings(own: Collection[str], names: Collection[str]) -> dict[str, str]:
    wanted, strangers = {folded(name): name for name in set(names).difference(own)}, set(own).difference(names)
    return {name: wanted.pop(folded(name)) for name in sorted(strangers) if folded(name) in wanted}


def _same_columns(first: Table, other: Table) -> bool:
    mine, theirs = set(first.columns), set(other.columns)
    if mine == theirs or (first.numbered and other.numbered):
        return True
    if len(mine & theirs) > max(2, min(len(mine), len(theirs)) / 2) or (
        len(mine & theirs) == min(len(mine), len(theirs)) > 1
    ):
        lacking, having, missing = (other, first, mine - theirs) if mine - theirs else (first, other, theirs - mine)
        raise DataError(
            f"{lacking.file} lacks columns of {having.file}: {listed(sorted(missing, key=natural))}. Files that are "
            "read together need the same columns. Rows without labels can be labelled on the Predict page."
        )
    return False


def stacked(tables: list[Table], log: Log) -> Table:
    """The columns that all the tables have, with the rows of one below those of the other."""
    first = tables[0]
    starts = np.cumsum([0, *map(len, tables)])
    limits.check("rows", starts[-1], "The upload")
    stored = [name for name in first.matrix_names if all(name in table.in_matrix for table in tables)]
    shared = set(first.columns).intersection(*(table.columns for table in tables))
    labels, order = first.labels, tuple(name for name in first.columns if name in shared)
    if first.numbered:
        labels = tuple(sorted({name for table in tables for name in table.labels or ()}, key=int))
        stored = sorted({name for table in tables for name in table.columns} - set(labels), key=natural) + list(labels)
        order = tuple(stored)
    matrix = sparse.vstack([aligned(table, stored) for table in tables], format="csr") if stored else None
    dense = list(pd.Index(order).difference(stored, sort=False))
    limits.check_dense(starts[-1], len(dense), "The upload")
    alike = [
        name
        for name in dense
        if all(name in table.dtypes and table.dtypes[name] == first.dtypes.get(name) for table in tables)
    ]
    frame = pd.concat([table.frame[alike] for table in tables], ignore_index=True)
    if unlike := {name: _joined(tables, name) for name in set(dense).difference(alike)}:
        frame = pd.concat([frame, pd.DataFrame(unlike)], axis=1)[dense]

    named = [split_named(table.file) if table.split is None else table.split[0] for table in tables]
    split = np.repeat(np.array(named), np.diff(starts)) if all(named) and len(set(named)) > 1 else None
    parts = (
        f"{t.file} ({counted(len(t), 'row')}{'' if split is None else f', {s}'})"
        for t, s in zip(tables, named, strict=True)
    )
    log.note(f"Stacked in this order: {', '.join(parts)}.")

    def locate(row: int) -> str:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return tables[part].place(row - starts[part])

    hierarchy = first.hierarchy
    if any(t.hierarchy and hierarchy and set(t.hierarchy.edges) != set(hierarchy.edges) for t in tables):
        raise DataError(
            f"{listed(t.file for t in tables)} declare different hierarchies. Check that they belong together."
        )
    decimal = first.decimal if len({table.decimal for table in tables}) == 1 else None
    aliases = {alias: key for table in tables for alias, key in table.aliases.items()}
    return replace(
        first,
        frame=frame,
        matrix=matrix,
        matrix_names=tuple(stored),
        order=order,
        labels=labels,
        decimal=decimal,
        locate=locate,
        split=split,
        aliases=aliases,
        origin=None if first.typed else _one_below_another([table.uploaded for table in tables]),
    )


def _one_below_another(parts: list[Uploaded]) -> Uploaded:
    starts = np.cumsum([0, *(part.n_rows for part in parts)])
    positions = np.concatenate([part.positions + start for part, start in zip(parts, starts, strict=False)])
    whole = Uploaded.of(partial(_all_cells, parts), int(starts[-1]), parts[0].headings)
    return replace(whole, positions=positions, delimiter=parts[0].delimiter)


def _all_cells(parts: list[Uploaded]) -> pd.DataFrame:
    first, *others = (part.source.make() for part in parts)
    others = [cells.rename(columns=_spellings(cells.columns, first.columns)) for cells in others]
    return pd.concat([first, *others], ignore_index=True)


def aligned(table: Table, names: Sequence[str]) -> sparse.csr_array:
    """The sparse columns in this order, all 0 where the table has no such column."""
    assert table.matrix is not None
    padded = sparse.hstack([table.matrix, sparse.csr_array((len(table), 1))], format="csr")
    return padded[:, [table.in_matrix.get(name, len(table.matrix_names)) for name in names]]


def _joined(tables: list[Table], name: str) -> pd.Series:
    """One column from files that give it different types: text again, with each file's own decimal mark."""
    kinds = {kind_of(table.column(name).dtype) for table in tables}
    if kinds == {"number"}:
        return pd.concat([table.column(name) for table in tables], ignore_index=True)
    texts = [t.text(name).str.replace(".", t.decimal or ".") if name in t.floats else t.text(name) for t in tables]
    joined = pd.concat(texts, ignore_index=True)
    return joined.astype("category") if kinds == {"category"} else joined
