"""What the user chose on the Export page."""

from typing import Literal

from mlcore.analysis.benchmark.settings import FamilyKey
from mlcore.runtime.settings import Settings

Part = Literal[FamilyKey, "benchmark"]


class ExportSettings(Settings):
    """The model that labels new rows, the order to hand over, and what the report covers. None suits the dataset."""

    model: str | None = None
    order: str | None = None
    parts: tuple[Part, ...] | None = None
