"""Settings that name rows. Typed as `RowName`, they follow their rows when the rows get other names."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from pydantic import AfterValidator, ValidationInfo

from mlcore.runtime.settings import Settings

S = TypeVar("S", bound=Settings)


def _visited(what: str) -> AfterValidator:
    def visit(name: str, info: ValidationInfo) -> str:
        return info.context[what](name) if info.context and what in info.context else name

    return AfterValidator(visit)


RowName = Annotated[str, _visited("row")]
LabelName = Annotated[str, _visited("label")]  # a label as it was read, in a decision about a row
Cell = tuple[RowName, LabelName]


def renamed(settings: S, **rename: Callable[[str], str]) -> S:
    """The settings with every row name passed through `row`, and every label of a decision through `label`."""
    return settings.model_validate(settings.model_dump(), context=rename)


def mentioned(settings: Settings, what: str) -> list[str]:
    """The distinct names of each "row" or "label" in the settings."""
    found: dict[str, str] = {}
    renamed(settings, **{what: lambda name: found.setdefault(name, name)})
    return list(found)
