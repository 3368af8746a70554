"""The base of everything that is saved in an analysis."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable, checked and serialisable as JSON. Unknown fields are refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """A checked copy with these fields changed."""
        return type(self)(**{**dict(self), **changes})

    def at(self, path: str) -> Any:
        """The value at a dotted path such as "chains.n"."""
        name, _, rest = path.partition(".")
        value = getattr(self, name)
        return value.at(rest) if rest else value

    def changed(self, path: str, value: Any) -> Self:
        """A checked copy with the value at a dotted path replaced."""
        name, _, rest = path.partition(".")
        return self.replace(**{name: getattr(self, name).changed(rest, value) if rest else value})
