"""Rows as their owner knows them: their own cells and their labels."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data.dataset import Dataset
from mlcore.data.frames import distinct, kind_of

SHOWN_COLUMNS = 30
SHOWN_ITEMS = 40
NOT_ZERO = "Columns that are not 0"
UNLABELLED = "(not labelled)"
_SAMPLED_ROWS = 200
# What tells a reader most about a row comes first.
_RANKS = {"text": 0, "tags": 1, "category": 2, "date": 2, "not a feature": 3, "number": 4, "vector": 5}

Rows: TypeAlias = Sequence[int] | np.ndarray


@dataclass(frozen=True)
class Card:
    """One row in words.

    texts, cells: (column, what the cell says) for its free text and for its other cells, without the blank ones.
    omitted: how many columns are not shown.
    """

    name: str
    texts: tuple[tuple[str, str], ...]
    cells: tuple[tuple[str, str], ...]
    omitted: int
    on: tuple[str, ...]
    unknown: tuple[str, ...]
    unlabelled: bool


@dataclass(frozen=True)
class _Layout:
    """columns: those shown one by one. bag: many number columns that are mostly 0, shown as those that are not."""

    columns: tuple[str, ...]
    kinds: dict[str, str]
    bag: tuple[str, ...]


_layouts: WeakKeyDictionary[Dataset, _Layout] = WeakKeyDictionary()


def label_titles(dataset: Dataset) -> tuple[str, ...]:
    """What people call each label. An ontology's ids come after their terms' names."""
    if dataset.hierarchy is None:
        return dataset.labels.names
    called = dict(dataset.hierarchy.nodes(data="name", default=""))
    return tuple(name if called[name] in name else f"{called[name]} ({name})" for name in dataset.labels.names)


def titles(dataset: Dataset, rows: Rows, characters: int = 60) -> list[str]:
    """A few words for each of these row positions: its name, then the start of its first text. No two are alike."""
    rows = np.asarray(rows, np.intp)
    names = [str(name) for name in dataset.row_names[rows]]
    texts = text_columns(dataset)
    if not texts:
        return names
    starts = (" ".join(written(cell).split()) for cell in _cells(dataset, rows, texts[:1]).iloc[:, 0])
    return [
        f"{name} · {_clipped(start, max(characters - len(name) - 3, 12))}" if start else name
        for name, start in zip(names, starts, strict=True)
    ]


def text_columns(dataset: Dataset) -> list[str]:
    return [name for name, kind in _layout(dataset).kinds.items() if kind == "text"]


def omitted_columns(dataset: Dataset) -> int:
    """How many columns `table` leaves out, unless it is asked for all."""
    return max(len(_layout(dataset).columns) - SHOWN_COLUMNS, 0)


def table(
    dataset: Dataset, rows: Rows, extra: pd.DataFrame | None = None, most_columns: int | None = SHOWN_COLUMNS
) -> pd.DataFrame:
    """These row positions: each one's name, any `extra` columns, its first text, its labels, and its other cells."""
    rows, layout = np.asarray(rows, np.intp), _layout(dataset)
    own = _cells(dataset, rows, layout.columns[:most_columns])
    cells = [
        (name, column.to_numpy() if layout.kinds[str(name)] == "number" else [written(cell) for cell in column])
        for name, column in own.items()
    ]
    if layout.bag:
        cells.append((NOT_ZERO, _not_zero(dataset, rows)))
    labels = [
        UNLABELLED if unlabelled else ", ".join([*on, *(f"{name}?" for name in unknown)])
        for on, unknown, unlabelled in _labels(dataset, rows)
    ]
    cells.insert(min(len(text_columns(dataset)), 1), ("Labels", labels))
    added = [] if extra is None else [(name, column.to_numpy()) for name, column in extra.items()]
    columns = [(dataset.row_names.name or "Row", dataset.row_names[rows]), *added, *cells]
    names = distinct(str(name) for name, _ in columns)
    return pd.DataFrame({name: values for name, (_, values) in zip(names, columns, strict=True)})


def card(dataset: Dataset, row: int, most_cells: int = 12) -> Card:
    """The row at this position."""
    rows, layout = np.array([row], np.intp), _layout(dataset)
    shown = layout.columns[: len(text_columns(dataset)) + most_cells]
    said = [(name, written(cell)) for name, cell in zip(shown, _values(dataset, row, shown), strict=True)]
    texts = [(name, cell) for name, cell in said if cell and layout.kinds[name] == "text"]
    cells = [(name, cell) for name, cell in said if cell and layout.kinds[name] != "text"]
    if layout.bag:
        cells.append((NOT_ZERO, _not_zero(dataset, rows)[0] or "none"))
    on, unknown, unlabelled = _labels(dataset, rows)[0]
    omitted = len(layout.columns) - len(shown)
    return Card(str(dataset.row_names[row]), tuple(texts), tuple(cells), omitted, on, unknown, unlabelled)


def written(cell: Any) -> str:
    """A cell of any type as text, which is empty for a missing one."""
    if isinstance(cell, list | tuple | np.ndarray):
        return _enumerated([written(item) for item in cell[:SHOWN_ITEMS]], len(cell))
    if isinstance(cell, bytes):
        return f"({len(cell):,} bytes)"
    if isinstance(cell, dict):
        return ", ".join(f"{key}: {written(value)}" for key, value in cell.items())
    if pd.isna(cell):
        return ""
    if isinstance(cell, float | np.floating):
        number = float(cell)
        return f"{number:.0f}" if number.is_integer() and abs(number) < 1e16 else f"{number:.7g}"
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def _layout(dataset: Dataset) -> _Layout:
    if dataset not in _layouts:
        _layouts[dataset] = _find_layout(dataset)
    return _layouts[dataset]


def _find_layout(dataset: Dataset) -> _Layout:
    features, schema = dataset.features, dataset.schema
    if not isinstance(features, pd.DataFrame):
        return _Layout((), {}, dataset.sparse_names)
    dtypes = dict(zip(features.columns, features.dtypes, strict=True))
    kinds: dict[str, str] = {name: kind_of(dtype) for name, dtype in dtypes.items()}
    bag = [name for name, dtype in dtypes.items() if isinstance(dtype, pd.SparseDtype)]
    numbers = [name for name, kind in kinds.items() if kind == "number"]
    if not bag and len(numbers) > SHOWN_COLUMNS:
        zeros = features.iloc[:_SAMPLED_ROWS][numbers].to_numpy(float, na_value=np.nan) == 0
        if zeros.mean() > 0.7:
            bag = [name for name, has_zero in zip(numbers, zeros.any(axis=0), strict=True) if has_zero]
    for name in bag:
        del kinds[name]
    if schema and dataset.uploaded:
        others = [name for name, role in schema.roles.items() if role in ("ignored", "group", "split")]
        kinds |= {name: "not a feature" for name in others if name in dataset.uploaded.cells}
    return _Layout(tuple(sorted(kinds, key=lambda name: _RANKS[kinds[name]])), kinds, tuple(bag))


def _sources(dataset: Dataset, columns: Sequence[str]) -> list[tuple[pd.Series, np.ndarray | None]]:
    """Each column as uploaded, with the rows' positions in it; numbers as read, so that they sort as numbers."""
    kinds, uploaded = _layout(dataset).kinds, dataset.uploaded
    return [
        (uploaded.cells[name], uploaded.positions)
        if uploaded and kinds[name] != "number" and name in uploaded.cells
        else (dataset.table[name], None)
        for name in columns
    ]


def _cells(dataset: Dataset, rows: np.ndarray, columns: Sequence[str]) -> pd.DataFrame:
    taken = [column.array[rows if at is None else at[rows]] for column, at in _sources(dataset, columns)]
    return pd.DataFrame(dict(zip(columns, taken, strict=True)))


def _values(dataset: Dataset, row: int, columns: Sequence[str]) -> list[Any]:
    return [column.array[row if at is None else at[row]] for column, at in _sources(dataset, columns)]


def _not_zero(dataset: Dataset, rows: np.ndarray) -> list[str]:
    names, features = _layout(dataset).bag, dataset.feature_rows(rows)
    if isinstance(features, pd.DataFrame):
        features = features[list(names)].to_numpy(float, na_value=np.nan)
    cells = sparse.csr_array(features)
    texts = []
    for start, end in zip(cells.indptr[:-1], cells.indptr[1:], strict=True):
        order = start + np.argsort(-np.abs(cells.data[start:end]), kind="stable")[:SHOWN_ITEMS]
        found = [
            names[j] if value == 1 else f"{names[j]} ({written(value) or 'missing'})"
            for j, value in zip(cells.indices[order], cells.data[order], strict=True)
        ]
        texts.append(_enumerated(found, end - start))
    return texts


def _labels(dataset: Dataset, rows: np.ndarray) -> list[tuple[tuple[str, ...], tuple[str, ...], bool]]:
    """Each row's labels that are on, those that are unknown, and whether it is unlabelled."""
    labels, names = dataset.labels, label_titles(dataset)

    def named(cells: sparse.csr_array, row: int) -> tuple[str, ...]:
        start, end = cells.indptr[row : row + 2].tolist()
        return tuple([names[j] for j in sorted(cells.indices[start:end].tolist())])

    return [(named(labels.on, row), named(labels.unknown, row), bool(labels.unlabelled[row])) for row in rows]


def _enumerated(first: list[str], count: int) -> str:
    return ", ".join(first) + (f" and {count - len(first):,} more" if count > len(first) else "")


def _clipped(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1].rstrip() + "…"
