"""The kinds that a feature column can be declared to have. `mlcore.features` turns each into numbers."""

from typing import Literal

from mlcore.runtime.settings import Settings

Kind = Literal["number", "category", "text", "date"]


class ColumnKind(Settings):
    """A column's kind, with that kind's settings."""

    name: Kind
