"""What the user chose to hand over."""

from typing import Literal

from mlcore.analysis.benchmark.settings import FamilyKey
from mlcore.analysis.chains.settings import OrderKey
from mlcore.runtime.settings import Settings

Part = Literal[FamilyKey, "model", "cleaning", "benchmark"]


class ExportSettings(Settings):
    """The model that labels new rows, the order to hand over, and what the report covers. None is the default."""

    model: str | None = None
    order: OrderKey | None = None
    parts: tuple[Part, ...] | None = None
