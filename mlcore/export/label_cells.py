"""Mended labels written into the user's own label columns, the way those write them. Other cells are not touched."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from mlcore.analysis.rows import written
from mlcore.data.dataset import Dataset
from mlcore.data.frames import distinct
from mlcore.data.labels import Labels
from mlcore.data.schema import LabelColumns, TagForm
from mlcore.data.uploaded import Uploaded
from mlcore.reading.decode.labels import label_of
from mlcore.reading.decode.tags import cell_tags

OFF, ON, UNKNOWN = 0, 1, 2
UNKNOWN_MARK = "?"


@dataclass(frozen=True, eq=False)
class Mending:
    """Labels before and after. `names` gives each earlier label its later name, or None if it is dropped."""

    dataset: Dataset
    after: Labels
    names: dict[str, str | None]

    @classmethod
    def of(cls, dataset: Dataset, after: Labels, names: Mapping[str, str | None]) -> "Mending":
        return cls(dataset, after, {name: names.get(name, name) for name in dataset.labels.names})

    @property
    def before(self) -> Labels:
        return self.dataset.labels

    @cached_property
    def earlier_name(self) -> dict[str, str]:
        """For each later label, the earlier one whose place it takes: its namesake, or the first merged into it."""
        first = {new: old for old, new in reversed(self.names.items()) if new is not None}
        return first | {old: old for old, new in self.names.items() if new == old}

    @cached_property
    def changed_cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The row, later label, earlier state and later state of each cell that differs for more than a new name.

        Of a row that was unlabelled, only the cells that are not off now are given.
        """
        column = {name: j for j, name in enumerate(self.after.names)}
        pairs = [(j, column[new]) for j, new in enumerate(self.names.values()) if new is not None]
        shape = len(self.names), len(column)
        merge = sparse.csr_array((np.ones(len(pairs), bool), tuple(zip(*pairs, strict=True))), shape)
        on = self.before.on @ merge
        before, after = _states(on, (self.before.unknown @ merge) > on), _states(self.after.on, self.after.unknown)
        rows, columns = (before != after).nonzero()
        kept = ~self.after.unlabelled[rows]
        rows, columns = rows[kept], columns[kept]
        if not len(rows):
            return rows, columns, rows, rows
        was = np.where(self.before.unlabelled[rows], UNKNOWN, before[rows, columns])
        return rows, columns, was, after[rows, columns]

    @property
    def newly_labelled(self) -> np.ndarray:
        return np.flatnonzero(self.before.unlabelled & ~self.after.unlabelled)

    @cached_property
    def changed_rows(self) -> np.ndarray:
        """The rows with a changed cell, or with a label that is renamed or dropped."""
        renamed = [j for j, (old, new) in enumerate(self.names.items()) if new != old]
        return np.unique(np.r_[self.changed_cells[0], self.newly_labelled, self.before.on[:, renamed].nonzero()[0]])

    def on(self, row: int) -> list[str]:
        cells = self.after.on
        return [self.after.names[j] for j in np.sort(cells.indices[cells.indptr[row] : cells.indptr[row + 1]])]

    def above(self, names: Sequence[str]) -> set[str]:
        """The labels that these later ones imply, as their ancestors."""
        graph = self.dataset.hierarchy
        if graph is None:
            return set()
        return {above for name in names for above in nx.ancestors(graph, self.earlier_name[name])}


def rewritten(uploaded: Uploaded, blocks: Sequence[LabelColumns], mending: Mending) -> pd.DataFrame:
    """The uploaded cells with the later labels."""
    cells = uploaded.cells.reset_index(drop=True)
    if not len(mending.changed_rows) and all(old == new for old, new in mending.names.items()):
        return cells
    for block, own in zip(blocks, _shared_out(blocks, cells, mending), strict=True):
        if block.form == "indicators":
            cells = _indicators(cells, uploaded.positions, block, mending)
        elif block.form == "levels":
            cells = _levels(cells, uploaded.positions, block, mending)
        else:
            cells = _tags(cells, uploaded.positions, block, mending, own)
    return cells


def _shared_out(blocks: Sequence[LabelColumns], cells: pd.DataFrame, mending: Mending) -> list[set[str]]:
    """The earlier labels that each block writes. Those that none has written yet go to the first block of tags."""
    if len(blocks) == 1:
        return [set(mending.names)]
    found: list[set[str]] = []
    for block in blocks:
        texts = set(block.columns)
        if block.form == "tags":
            texts = {tag for name in block.columns for tags in cell_tags(cells[name], block.tags) for tag in tags}
        found.append(set(filter(None, map(label_of(mending.dataset, block), texts))))
    rest = set(mending.names).difference(*found)
    next((own for own, block in zip(found, blocks, strict=True) if block.form == "tags"), set()).update(rest)
    return found


def _indicators(cells: pd.DataFrame, positions: np.ndarray, block: LabelColumns, mending: Mending) -> pd.DataFrame:
    """A class of a hierarchy that has no column follows from the columns below it."""
    before, after = (
        (
            _states(labels.on, labels.unknown).tocsc(),
            labels.unlabelled,
            {name: j for j, name in enumerate(labels.names)},
        )
        for labels in (mending.before, mending.after)
    )

    def states(side: tuple[Any, np.ndarray, dict[str, int]], label: str) -> np.ndarray:
        matrix, unlabelled, column = side
        return np.where(unlabelled, UNKNOWN, matrix[:, [column[label]]].toarray().ravel())

    headings, dropped, label = {}, [], label_of(mending.dataset, block)
    for name, on, off in zip(block.columns, block.on, block.off, strict=True):
        if (old := label(name)) is None:
            continue
        new = mending.names[old]
        if new is None or mending.earlier_name[new] != old:
            dropped.append(name)
            continue
        now = states(after, new)
        if len(rows := np.flatnonzero(states(before, old) != now)):
            unknown = UNKNOWN_MARK if name in block.blank_is_off else ""
            spelled = [_in_type(text, cells[name]) for text in (off, on, unknown)]
            cells[name] = _with_cells(cells[name], positions[rows], [spelled[state] for state in now[rows]])
        if new != old:
            headings[name] = new
    cells = cells.drop(columns=dropped)
    return cells.set_axis(distinct(headings.get(name, name) for name in cells), axis=1)


def _tags(
    cells: pd.DataFrame, positions: np.ndarray, block: LabelColumns, mending: Mending, own: set[str]
) -> pd.DataFrame:
    """Tags that stay keep their spelling and their order, and new ones follow them."""
    form, rows, earlier_label = block.tags, mending.changed_rows, label_of(mending.dataset, block)
    # Where a cell holds numbers or positions, their names are in another file, which stays as it is.
    coded = bool(form.names) and form.shape != "flags"

    def tag_of(label: str) -> str:
        return (mending.earlier_name[label] if coded else label).removeprefix(block.prefix)

    if form.shape == "flags":
        later = (mending.names.get(earlier_label(name) or "") for name in form.names)
        form = form.replace(names=tuple(dict.fromkeys(tag_of(label) for label in later if label)))
        if form != block.tags:
            rows = np.flatnonzero(~mending.after.unlabelled)
    changed: dict[int, list[str]] = {}
    by_column = [cell_tags(cells[name].iloc[positions[rows]], block.tags) for name in block.columns]
    for row, *in_cells in zip(rows, *by_column, strict=True):
        wanted = [label for label in mending.on(row) if mending.earlier_name[label] in own]
        earlier = [tag for tags in in_cells for tag in tags]
        tags, kept = [], []
        for tag in earlier:
            old = earlier_label(tag)
            if old is None:  # it was never read as a label
                tags.append(tag)
            elif (new := mending.names[old]) in wanted and new not in kept:
                tags.append(tag if new == old else tag_of(new))
                kept.append(new)
        implied = mending.above(wanted)
        tags += [tag_of(label) for label in wanted if label not in kept and label not in implied]
        if tags != earlier or form != block.tags or mending.before.unlabelled[row]:
            changed[int(positions[row])] = tags
    return _with_tags(cells, block.columns, form, changed)


def _with_tags(
    cells: pd.DataFrame, columns: Sequence[str], form: TagForm, changed: Mapping[int, list[str]]
) -> pd.DataFrame:
    if len(columns) == 1:
        cells[columns[0]] = _with_cells(
            cells[columns[0]], list(changed), [form.write(tags) for tags in changed.values()]
        )
        return cells
    # Several columns hold one tag each, so a row with more tags than columns needs another.
    columns = list(columns)
    while len(columns) < max(map(len, changed.values()), default=0):
        name = distinct([*cells.columns, re.sub(r"\d*$", str(len(columns) + 1), columns[-1], count=1)])[-1]
        cells.insert(cells.columns.get_loc(columns[-1]) + 1, name, pd.Series("", cells.index, "str"))
        columns.append(name)
    for k, name in enumerate(columns):
        slots = [form.write(tags[k : k + 1]) for tags in changed.values()]
        cells[name] = _with_cells(cells[name], list(changed), slots)
    return cells


def _levels(cells: pd.DataFrame, positions: np.ndarray, block: LabelColumns, mending: Mending) -> pd.DataFrame:
    """The columns hold one path. Where two are on, it is the one that the row did not have before."""
    rows, paths = mending.changed_rows, []
    for row in rows:
        on = mending.on(row)
        ends = sorted(set(on) - mending.above(on))
        had = {mending.names[mending.before.names[j]] for j in mending.before.on[[row]].indices}
        end = [min(ends, key=lambda name: name in had)] if ends else []
        path = sorted(mending.above(end) & set(on), key=lambda name: len(mending.above([name]))) + end
        paths.append([name.rpartition(" > ")[2] for name in path])
    for k, name in enumerate(block.columns):
        steps = [_in_type(path[k] if k < len(path) else "", cells[name].iloc[:0]) for path in paths]
        cells[name] = _with_cells(cells[name], positions[rows], steps)
    return cells


def _in_type(text: str, column: pd.Series) -> Any:
    """The cell that a column, of any type, would hold for this text."""
    if isinstance(column.dtype, pd.StringDtype):
        return text
    if not text:
        return None
    values = column.dropna().unique().tolist()
    for value in values:
        if written(value).casefold() == text.casefold():
            return value
    if pd.api.types.is_bool_dtype(column) or (values and all(isinstance(value, bool) for value in values)):
        return {"true": True, "1": True, "false": False, "0": False}.get(text.casefold(), text)
    numeric = pd.api.types.is_numeric_dtype(column) or not any(isinstance(value, str) for value in values)
    return int(text) if numeric and re.fullmatch(r"[+-]?\d+", text) else text


def _with_cells(column: pd.Series, positions: Sequence[int] | np.ndarray, values: Sequence[Any]) -> pd.Series:
    """The column with these cells replaced, in its own type where that can hold them."""
    if not len(values):
        return column
    cells = column.to_numpy(object, copy=True, na_value=None)
    for position, value in zip(positions, values, strict=True):
        cells[position] = value
    if isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_nested(column.dtype.pyarrow_dtype):
        lists = pa.array([None if cell is None else list(map(written, cell)) for cell in cells], pa.list_(pa.string()))
        return pd.Series(lists.cast(column.dtype.pyarrow_dtype), dtype=column.dtype)
    if isinstance(column.dtype, pd.StringDtype):
        return pd.Series(cells, dtype=column.dtype)
    changed = pd.Series(cells, dtype=object)
    holds_blanks = isinstance(column.dtype, pd.ArrowDtype) or column.dtype.kind == "f"
    if (holds_blanks or changed.notna().all()) and not any(isinstance(value, str) for value in values):
        return changed.astype(column.dtype)
    return changed


def _states(on: sparse.csr_array, unknown: sparse.csr_array) -> sparse.csr_array:
    return ON * on.astype(np.int8) + UNKNOWN * unknown.astype(np.int8)
