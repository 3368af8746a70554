"""The kinds of field that a stored part can have. Each writes a value as JSON, and checks it when it is read.

Sizes have names. Within a part, all that share a name must agree, which makes the arrays fit each other.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.stored.archive import ArrayReader, ArrayWriter, Damaged


class NotStorable(TypeError):
    """The value holds something for which the format has no part."""


@dataclass
class Scope:
    """What is known while one part is read: its sizes, and the arrays of positions that must stay below them."""

    arrays: ArrayReader
    sizes: dict[str, int] = field(default_factory=dict)
    positions: list[tuple[np.ndarray, str]] = field(default_factory=list)

    def bind(self, name: str, size: int) -> None:
        if name and self.sizes.setdefault(name, size) != size:
            raise Damaged(f"it has both {self.sizes[name]:,} and {size:,} {name}")


class Field(ABC):
    def write(self, value: Any, arrays: ArrayWriter) -> Any:
        return value.item() if isinstance(value, np.generic) else value

    @abstractmethod
    def read(self, found: Any, scope: Scope) -> Any: ...


@dataclass(frozen=True)
class Plain(Field):
    """A bool, str, finite float, or int that is not negative. An int can be a `size`, or a position `below` one."""

    kind: type
    size: str = ""
    below: str = ""

    def write(self, value: Any, arrays: ArrayWriter) -> Any:
        return self.kind(value)

    def read(self, found: Any, scope: Scope) -> Any:
        fits = type(found) is self.kind
        if not fits or (self.kind is float and not math.isfinite(found)):
            raise Damaged(f"it is no {self.kind.__name__}")
        if self.kind is int and not 0 <= found < 2**31:
            raise Damaged("it is out of range")
        scope.bind(self.size, found)
        if self.below:
            scope.positions.append((np.array(found), self.below))
        return found


@dataclass(frozen=True)
class Names(Field):
    """Strings, which are `distinct` unless it says otherwise."""

    size: str = ""
    distinct: bool = True

    def read(self, found: Any, scope: Scope) -> tuple[str, ...]:
        if type(found) is not list or set(map(type, found)) - {str}:
            raise Damaged("it is no list of strings")
        if self.distinct and len(set(found)) < len(found):
            raise Damaged("it repeats a name")
        "".join(found).encode()  # JSON can spell half of a character
        scope.bind(self.size, len(found))
        return tuple(found)


class Array(Field):
    """An array of NumPy's kind "f", "i" or "b" with these named sizes. Positions are from 0 and `below` a size."""

    def __init__(self, kinds: str, *sizes: str, below: str = "") -> None:
        self.kinds, self.sizes, self.below = kinds, sizes, below

    def write(self, value: Any, arrays: ArrayWriter) -> Any:
        return arrays.add(np.asarray(value))

    def read(self, found: Any, scope: Scope) -> np.ndarray:
        array = scope.arrays.take(found)
        if array.dtype.kind not in self.kinds or array.ndim != len(self.sizes):
            raise Damaged("it is the wrong kind of array")
        if array.dtype.kind == "f" and not np.isfinite([array.min(initial=0), array.max(initial=0)]).all():
            raise Damaged("it holds a value that is not a number")
        for name, size in zip(self.sizes, array.shape, strict=True):
            scope.bind(name, size)
        if self.below:
            scope.positions.append((array, self.below))
        return array


class Matrix(Field):
    """Rows × columns in compressed sparse rows or, if `dense` is allowed, as an array."""

    _ARRAYS = (("data", Array("fb", "")), ("indices", Array("i", "")), ("indptr", Array("i", "")))

    def __init__(self, rows: str, columns: str, dense: bool = True) -> None:
        self.sizes, self.dense = (rows, columns), dense

    def write(self, value: Any, arrays: ArrayWriter) -> Any:
        if not sparse.issparse(value):
            return arrays.add(value)
        value = sparse.csr_array(value)
        return {"columns": int(value.shape[1])} | {name: arrays.add(getattr(value, name)) for name, _ in self._ARRAYS}

    def read(self, found: Any, scope: Scope) -> Any:
        if self.dense and not (type(found) is dict and "indptr" in found):
            return Array("f", *self.sizes).read(found, scope)
        data, indices, indptr = (kind.read(found[name], scope) for name, kind in self._ARRAYS)
        matrix = sparse.csr_array((data, indices, indptr), (len(indptr) - 1, Plain(int).read(found["columns"], scope)))
        # SciPy's compiled code trusts these positions, and checks those of an empty matrix only in part.
        matrix.check_format(full_check=True)
        if (indptr[1:] < indptr[:-1]).any():
            raise Damaged("its rows are out of order")
        for name, size in zip(self.sizes, matrix.shape, strict=True):
            scope.bind(name, size)
        return matrix


@dataclass(frozen=True)
class NumberOrArray(Field):
    """One number for all, or one for each."""

    size: str

    def write(self, value: Any, arrays: ArrayWriter) -> Any:
        return arrays.add(value) if np.ndim(value) else float(value)

    def read(self, found: Any, scope: Scope) -> Any:
        return (Array("f", self.size) if type(found) is dict else Plain(float)).read(found, scope)


@dataclass(frozen=True)
class Maybe(Field):
    """A field that can be null. One that a later release adds must be of this kind, since older files lack it."""

    kind: Field

    def write(self, value: Any, arrays: ArrayWriter) -> Any:
        return None if value is None else self.kind.write(value, arrays)

    def read(self, found: Any, scope: Scope) -> Any:
        return None if found is None else self.kind.read(found, scope)


@dataclass(frozen=True)
class Many(Field):
    """A tuple of at `most` values of one kind."""

    kind: Field
    most: int
    size: str = ""

    def write(self, value: Any, arrays: ArrayWriter) -> Any:
        return [self.kind.write(each, arrays) for each in value]

    def read(self, found: Any, scope: Scope) -> tuple[Any, ...]:
        if type(found) is not list or len(found) > self.most:
            raise Damaged(f"it is no list of up to {self.most:,} items")
        scope.bind(self.size, len(found))
        return tuple(self.kind.read(each, scope) for each in found)


@dataclass(frozen=True)
class StoredPart:
    """How one frozen dataclass is stored. The `tag` and the names of the `fields` never change.

    attributes: the class's own name for a field, where that differs.
    sizes: those that follow from the value as a whole.
    sound: what the names of sizes cannot express.
    """

    tag: str
    cls: type
    fields: Mapping[str, Field]
    attributes: Mapping[str, str] = field(default_factory=dict)
    sizes: Callable[[Any], dict[str, int]] = lambda value: {}
    sound: Callable[[Any], Any] = lambda value: True

    def write(self, value: Any, arrays: ArrayWriter) -> dict[str, Any]:
        values = {name: getattr(value, self.attributes.get(name, name)) for name in self.fields}
        return {"part": self.tag} | {name: kind.write(values[name], arrays) for name, kind in self.fields.items()}

    def read(self, found: dict[str, Any], scope: Scope) -> Any:
        if unknown := found.keys() - {"part", *self.fields}:
            raise Damaged(f"its {self.tag} has the unknown field {min(unknown)[:40]!r}")
        values = {}
        for name, kind in self.fields.items():
            try:
                values[self.attributes.get(name, name)] = kind.read(found.get(name), scope)
            except Damaged as fault:
                raise Damaged(f"{name}{'.' if ':' in str(fault) else ': '}{fault}") from None
        value = self.cls(**values)
        for name, size in self.sizes(value).items():
            scope.bind(name, size)
        for array, name in scope.positions:
            if array.size and not 0 <= array.min() <= array.max() < scope.sizes[name]:
                raise Damaged(f"its {self.tag} points outside its {name}")
        if not self.sound(value):
            raise Damaged(f"the fields of its {self.tag} do not fit each other")
        return value


class Child(Field):
    """One of these parts. Each keyword is a size of the child, with the name of that size in its parent."""

    def __init__(self, *parts: StoredPart, **shared: str) -> None:
        self.parts, self.shared = parts, shared

    def write(self, value: Any, arrays: ArrayWriter) -> Any:
        for part in self.parts:
            if type(value) is part.cls:
                return part.write(value, arrays)
        raise NotStorable(type(value).__name__)

    def read(self, found: Any, scope: Scope) -> Any:
        for part in self.parts:
            if type(found) is dict and found.get("part") == part.tag:
                known = {name: scope.sizes[there] for name, there in self.shared.items() if there in scope.sizes}
                value = part.read(found, own := Scope(scope.arrays, known))
                for name in self.shared.keys() & own.sizes.keys():
                    scope.bind(self.shared[name], own.sizes[name])
                return value
        raise Damaged("it is no part that belongs there")
