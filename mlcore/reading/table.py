"""What a file holds, before any column has a role."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, wraps
from itertools import compress
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mlcore.data.frames import sparse_frame
from mlcore.data.uploaded import Uploaded
from mlcore.reading.numbers import Mark

TAG_LIST = pa.list_(pa.large_string())
SAMPLE = 200
T = TypeVar("T")


def kept(function: Callable[..., T]) -> Callable[..., T]:
    """Compute once per table and positional arguments, so that what inference has tried is not decoded again."""

    @wraps(function)
    def once(table: "Table", *arguments: Any, **unkeyed: Any) -> T:
        if (key := (function, *arguments)) not in table.known:
            table.known[key] = function(table, *arguments, **unkeyed)
        return table.known[key]

    return once


@dataclass(frozen=True, eq=False)
class DeclaredHierarchy:
    """Classes and their (parent, child) edges, as a file declares them.

    root: the node that every row belongs to by definition, where the format has one.
    titles: what people call a class. aliases: other ids of a class. An obsolete id may stand for none.
    spelled: the rows or names spell it out, so a single top class is still a class, and not the root.
    names_columns: the classes are columns of the data file (Mulan XML).
    ontology: keep only the classes in use and their ancestors. slim: it is a subset of an ontology.
    mapped_to: the classes of the slim that was given with it.
    """

    file: str
    classes: Sequence[str]
    edges: Sequence[tuple[str, str]]
    root: str | None = None
    titles: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    spelled: bool = False
    names_columns: bool = False
    ontology: bool = False
    slim: bool = False
    mapped_to: Sequence[str] = ()
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns: those of `frame` and, for sparse formats, those of `matrix`.

    order: all column names in the file's order, where `frame` does not give it.
    labels, key: the label columns and the id column, where the format says which they are.
    stale: the columns were filtered after the labels were declared. opaque: columns of bytes.
    class_names: what the numbers in a column stand for; under "", those from a file of label names.
    no_data: the column that lists, for each row, the classes below which nothing is known.
    is_nested: objects were opened into columns, named like "parent.key".
    typed: the format declares its column types, and a row without labels has none.
    numbered: the columns have only numbers for names, so another file of the set may have more of them.
    decimal: the decimal mark, where the file has shown it.
    locate: a row position → its place in the file, for messages.
    split: train, valid or test per row.
    attached: the columns of the file that was joined last. absent: the rows that it does not mention.
    aliases: other names for the ids in the first column.
    """

    file: str
    frame: pd.DataFrame
    matrix: sparse.csr_array | None = None
    matrix_names: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    labels: tuple[str, ...] | None = None
    hierarchy: DeclaredHierarchy | None = None
    key: str | None = None
    stale: bool = False
    opaque: tuple[str, ...] = ()
    class_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    no_data: str | None = None
    is_nested: bool = False
    typed: bool = False
    numbered: bool = False
    decimal: Mark | None = None
    locate: Callable[[int], str] | None = None
    split: np.ndarray | None = None
    attached: tuple[str, ...] = ()
    absent: np.ndarray | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    origin: Uploaded | None = None

    @property
    def uploaded(self) -> Uploaded:
        """The cells as they came, where `origin` has them, and otherwise as they are."""
        cells = partial(_whole, self.frame, self.matrix, self.matrix_names, self.order)
        return self.origin or Uploaded.of(cells, len(self))

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return self.order or (*self.frame.columns.tolist(), *self.matrix_names)

    @cached_property
    def in_matrix(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.matrix_names)}

    @cached_property
    def dtypes(self) -> dict[str, Any]:
        return dict(zip(self.frame.columns.tolist(), self.frame.dtypes, strict=True))

    @cached_property
    def floats(self) -> dict[str, np.ndarray]:
        """The columns of `frame` that hold numbers, without the cost of a Series for each."""
        numeric = self.frame.select_dtypes(float)
        return dict(zip(numeric.columns.tolist(), numeric.to_numpy().T, strict=True))

    @cached_property
    def measures(self) -> set[str]:
        """The columns that start with fractions, and so are neither labels nor ids."""
        head = np.array([values[:8] for values in self.floats.values()], ndmin=2)
        return set(compress(self.floats, (np.floor(head) < head).mean(axis=1) > 0.3)) if head.size else set()

    @cached_property
    def known(self) -> dict[tuple[Any, ...], Any]:
        return {}

    def take(self, rows: np.ndarray) -> "Table":
        """These row positions, which keep their places in the file."""
        per_row = {name: getattr(self, name) for name in ("matrix", "split", "absent")}
        taken: dict[str, Any] = {name: values[rows] for name, values in per_row.items() if values is not None}
        locate = self.locate or Table(self.file, pd.DataFrame()).place
        frame = self.frame.iloc[rows].reset_index(drop=True)
        return replace(
            self, frame=frame, locate=lambda row: locate(int(rows[row])), origin=self.uploaded.take(rows), **taken
        )

    def block(self, names: Iterable[str]) -> sparse.csr_array:
        """These columns of `matrix`."""
        assert self.matrix is not None
        return self.matrix[:, np.array([self.in_matrix[name] for name in names], dtype=np.intp)]

    @kept
    def column(self, name: str) -> pd.Series:
        if name in self.in_matrix:
            return pd.Series(self.block([name]).toarray().ravel(), name=name)
        return self.frame[name]

    @kept
    def text(self, name: str) -> pd.Series:
        return as_text(self.column(name))

    @kept
    def sample(self, name: str) -> list[str]:
        """The first filled cells, as text."""
        for rows in (SAMPLE, len(self)):
            cells = _strings(self.column(name).iloc[:rows]).drop_null()[:SAMPLE].to_pylist()
            if 2 * len(cells) >= SAMPLE or rows >= len(self):
                break
        return cells

    @kept
    def coded(self, name: str) -> tuple[np.ndarray, pa.Array]:
        """Each cell's position among the distinct texts, or −1 for a blank, and those texts."""
        encoded = arrow(self.text(name)).dictionary_encode()
        return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary

    def place(self, row: int) -> str:
        """The file and line of a row."""
        return self.locate(int(row)) if self.locate else f"{self.file}, row {row + 1:,}"


@dataclass(frozen=True)
class NameList:
    """A file with a label's name on each line, which the data numbers from 0."""

    file: str
    names: tuple[str, ...]


Part = Table | DeclaredHierarchy | NameList


def _whole(frame: pd.DataFrame, matrix: Any, names: tuple[str, ...], order: tuple[str, ...]) -> pd.DataFrame:
    frame = frame if matrix is None else pd.concat([frame, sparse_frame(matrix, names)], axis=1)
    return frame[list(order)] if order else frame


def is_list(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_list(column.dtype.pyarrow_dtype)


def arrow(column: pd.Series) -> pa.Array:
    values = pa.array(column, from_pandas=True)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def as_text(column: pd.Series) -> pd.Series:
    """Any column as trimmed strings, missing where it is blank. Whole numbers have no ".0"."""
    return pd.Series(_strings(column), dtype="str", name=column.name)


def _strings(column: pd.Series) -> pa.Array:
    values = arrow(column)
    if is_list(column):
        values = pc.binary_join(values.cast(TAG_LIST), pa.scalar(", ", pa.large_string()))
    elif column.dtype.kind == "f" and is_whole(column.to_numpy()):
        values = values.cast(pa.int64())
    values = pc.utf8_trim_whitespace(values.cast(pa.large_string()))
    blank = pc.equal(values, "")
    return pc.if_else(blank, None, values) if blank.true_count else values


def is_whole(values: np.ndarray) -> bool:
    """Whether the floats are integers or NaN."""
    return not ((np.abs(values) > 2**53) | (np.floor(values) < values)).any()
