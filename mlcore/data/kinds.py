"""The kinds that a feature column can be declared to have. `mlcore.features` turns each into numbers."""

from typing import Literal

from mlcore.runtime.settings import Settings

Kind = Literal["number", "category", "text", "date", "tags", "vector"]


class ColumnKind(Settings):
    """A column's kind, with that kind's settings.

    The cells of "tags" are Arrow lists of strings, and those of "vector" Arrow lists of floats of one length.
    language_model: for text, the hub name or folder of a model that embeds it.
    """

    name: Kind
    language_model: str | None = None
