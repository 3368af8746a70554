"""The base of everything that is saved in an analysis."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count
from math import inf
from typing import Any, Self, cast

from pydantic import BaseModel, ConfigDict

LONG = 1000


@dataclass(frozen=True)
class Handiwork:
    """Marks a field that takes effort to make again: `pins: Annotated[tuple[Pin, ...], Handiwork("the pins")]`.

    Changes to such a field can be undone, and no link or saved file replaces it without setting it aside.

    noun: completes the sentence "Undo the last change to …".
    """

    noun: str


class Settings(BaseModel):
    """Immutable, checked and serialisable as JSON. Unknown fields are refused.

    A field that can hold more than LONG items may have rules on each item and on their greatest number, but no others.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """A checked copy with these fields changed. The other fields keep their very objects, however long they are."""
        copy = cast(Self, self.model_construct(**{name: getattr(self, name) for name in type(self).model_fields}))
        for name, value in changes.items():
            if self._is_long(name, value):
                copy._assign_long(name, value)
            else:
                self.__pydantic_validator__.validate_assignment(copy, name, value)
        return copy

    def at(self, path: str) -> Any:
        """The value at a dotted path such as "chains.n"."""
        name, _, rest = path.partition(".")
        value = getattr(self, name)
        return value.at(rest) if rest else value

    def changed(self, path: str, value: Any) -> Self:
        """A checked copy with the value at a dotted path replaced."""
        name, _, rest = path.partition(".")
        return self.replace(**{name: getattr(self, name).changed(rest, value) if rest else value})

    @classmethod
    def handiwork(cls, within: Handiwork | None = None) -> Iterator[tuple[str, Handiwork]]:
        """The dotted path of each field that is marked as handiwork, or lies in one that is, with its mark."""
        for name, field in cls.model_fields.items():
            mark = next((each for each in field.metadata if isinstance(each, Handiwork)), within)
            if isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
                yield from ((f"{name}.{path}", inner) for path, inner in field.annotation.handiwork(mark))
            elif mark:
                yield name, mark

    def _is_long(self, name: str, value: Any) -> bool:
        """Whether `value` is a long tuple for a field that holds one, and is within the field's limit."""
        if not (isinstance(value, tuple) and len(value) > LONG and isinstance(getattr(self, name, None), tuple)):
            return False
        return all(len(value) <= getattr(rule, "max_length", inf) for rule in type(self).model_fields[name].metadata)

    def _assign_long(self, name: str, value: tuple[Any, ...]) -> None:
        """Check only the items that the field does not hold already: 100,000 decisions would take 0.2 s."""
        held, items = getattr(self, name), list(value)
        same = next(compress(count(), map(operator.is_not, held, value)), min(len(held), len(value)))
        checked = set(map(id, held[same:]))
        new = [position for position in range(same, len(items)) if id(items[position]) not in checked]
        self.__pydantic_validator__.validate_assignment(self, name, [items[position] for position in new])
        for position, item in zip(new, getattr(self, name), strict=True):
            items[position] = item
        vars(self)[name] = tuple(items)
