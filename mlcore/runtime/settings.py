"""The base of everything that is saved in an analysis."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


@dataclass(frozen=True)
class Handiwork:
    """Marks a field that takes effort to make again: `pins: Annotated[tuple[Pin, ...], Handiwork("the pins")]`.

    Changes to such a field can be undone, and no link or saved file replaces it without setting it aside.

    noun: completes the sentence "Undo the last change to …".
    """

    noun: str


class Settings(BaseModel):
    """Immutable, checked and serialisable as JSON. Unknown fields are refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """A checked copy with these fields changed. The other fields keep their very objects, however long they are."""
        copy = self.model_construct(**{name: getattr(self, name) for name in type(self).model_fields})
        for name, value in changes.items():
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
    def handiwork(cls) -> Iterator[tuple[str, Handiwork]]:
        """The dotted path of each field that is marked as handiwork, with its mark."""
        for name, field in cls.model_fields.items():
            if marks := [mark for mark in field.metadata if isinstance(mark, Handiwork)]:
                yield name, marks[0]
            elif isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
                yield from ((f"{name}.{path}", mark) for path, mark in field.annotation.handiwork())
