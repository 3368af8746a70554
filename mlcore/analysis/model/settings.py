"""What a user has decided on the Model page. The choice of model is `ExportSettings.model`."""

from typing import Annotated, Literal

from pydantic import Field

from mlcore.runtime.settings import Handiwork, Settings

# Labels by name, each with the probability from which it is on.
OwnThresholds = tuple[tuple[str, Annotated[float, Field(ge=0, le=1)]], ...]


class ModelSettings(Settings):
    """thorough: the slow models compete too.

    precision: the percentage that a label's threshold is asked to reach.
    mistaken, slice: the missed and the wrongly given label, and the slice, whose rows are shown.
    """

    thorough: bool = False
    thresholds: Annotated[OwnThresholds, Handiwork("the thresholds")] = ()

    precision: int = Field(90, ge=1, le=100)
    label_view: Literal["alarms", "misses", "reasons"] = "alarms"
    mistakes_view: Literal["mix-ups", "slices"] = "mix-ups"
    mistaken: tuple[str, str] | None = None
    slice: str | None = None
