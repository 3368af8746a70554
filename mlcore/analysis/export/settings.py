"""What the user chose on the Export page."""

from typing import Literal

from mlcore.analysis.benchmark.settings import FamilyKey
from mlcore.runtime.settings import Settings

Part = Literal[FamilyKey, "benchmark"]


class ExportSettings(Settings):
    """model: the name of the model that labels new rows. parts: what the report covers. None suits the dataset."""

    model: str | None = None
    parts: tuple[Part, ...] | None = None
