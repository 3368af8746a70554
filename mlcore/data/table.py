"""What a file holds, before any column has a role."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data.options import Kind

SPLITS = {
    **dict.fromkeys(["train", "training", "trn"], "train"),
    **dict.fromkeys(["valid", "validation", "val", "dev"], "valid"),
    **dict.fromkeys(["test", "testing", "tst"], "test"),
}


@dataclass(frozen=True, eq=False)
class Taxonomy:
    """Classes and their (parent, child) edges, as a file declares them.

    root: the node that every row belongs to by definition, where the format has one.
    titles: what people call a class. aliases: other ids of a class. retired: obsolete ids with no successor.
    names_columns: the classes are columns of the data file (Mulan XML).
    ontology: keep only the classes in use and their ancestors.
    """

    file: str
    classes: Sequence[str]
    edges: Sequence[tuple[str, str]]
    root: str | None = None
    titles: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    retired: frozenset[str] = frozenset()
    names_columns: bool = False
    ontology: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns: those of `frame` and, for sparse formats, those of `matrix`.

    order: all column names in the file's order, where `frame` does not give it.
    labels: the label columns, where the format says which they are.
    typed: the format declares its column types, and a row without labels has none.
    numbered: the columns have only numbers for names, so another file of the set may have more of them.
    decimal: the decimal mark, where the file has shown it.
    locate: a row position → its place in the file, for messages.
    split: train, valid or test per row. absent: rows that the label file does not mention.
    """

    file: str
    frame: pd.DataFrame
    matrix: sparse.csr_array | None = None
    matrix_names: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    labels: tuple[str, ...] | None = None
    taxonomy: Taxonomy | None = None
    typed: bool = False
    numbered: bool = False
    decimal: str | None = None
    locate: Callable[[int], str] | None = None
    split: np.ndarray | None = None
    absent: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return self.order or (*self.frame.columns, *self.matrix_names)

    @cached_property
    def in_matrix(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.matrix_names)}

    def block(self, names: Iterable[str]) -> sparse.csr_array:
        """These columns of `matrix`."""
        assert self.matrix is not None
        return self.matrix[:, np.array([self.in_matrix[name] for name in names], dtype=np.intp)]

    def column(self, name: str) -> pd.Series:
        if name in self.in_matrix:
            return pd.Series(self.block([name]).toarray().ravel(), name=name)
        return self.frame[name]

    def place(self, row: int) -> str:
        """The file and line of a row."""
        return self.locate(int(row)) if self.locate else f"{self.file}, row {row + 1:,}"


def kind_of(dtype: Any) -> Kind:
    """A feature column's kind is held in its dtype."""
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if dtype.kind == "M":
        return "date"
    return "number" if dtype.kind in "biuf" else "text"


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with " (2)", " (3)" … after repeats."""
    names = list(names)
    taken = set(names)
    if len(taken) == len(names):
        return names
    copies: dict[str, int] = {}
    for i, name in enumerate(names):
        copies[name] = copies.get(name, 0) + 1
        if copies[name] > 1:
            while f"{name} ({copies[name]})" in taken:
                copies[name] += 1
            names[i] = f"{name} ({copies[name]})"
            taken.add(names[i])
    return names


def sparse_frame(matrix: sparse.csr_array, names: Sequence[str]) -> pd.DataFrame:
    """A DataFrame of sparse columns whose omitted cells are 0. pandas' own `from_spmatrix` makes them NaN."""
    columns = matrix.tocsc()
    arrays = [pd.arrays.SparseArray.from_spmatrix(columns[:, [j]]) for j in range(len(names))]
    return pd.DataFrame(dict(zip(names, arrays, strict=True)), index=pd.RangeIndex(matrix.shape[0]), copy=False)


def from_sparse_frame(frame: pd.DataFrame) -> sparse.csr_array:
    """The columns as CSR, whether they are stored sparse or not."""
    return sparse.csr_array(frame.astype(pd.SparseDtype(float, 0.0)).sparse.to_coo())


def split_named(name: str) -> str | None:
    """ "train", "valid" or "test", if the name of a file or variable says so."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[A-Za-z])(?=[A-Z][a-z])", " ", name).lower())
    found = {SPLITS[word] for word in words if word in SPLITS}
    return found.pop() if len(found) == 1 else None
