"""What a user has decided on the Clean labels page."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from mlcore.analysis.row_keys import LabelName, RowName
from mlcore.runtime.settings import Handiwork, Settings

MOST_DECISIONS = 200_000
Suspect = Literal["blank", "forgotten", "wrong"]
Origin = Literal["queue", "bulk", "row"]


class CellDecision(NamedTuple):
    """One cell's value. The label goes by its name in the file, so renaming and merging never strand a decision.

    step: decisions that were made by one action share it, and are undone together.
    origin: an answer to one suggestion, one of many accepted at once, or part of labelling an unlabelled row.
    """

    row: RowName
    label: LabelName
    on: bool
    step: int = 0
    origin: Origin = "queue"


class Mends(Settings):
    """The changes that every page and model sees.

    names: a label of the file and its new name, or None to drop it. Labels with the same new name are merged.
    """

    cells: tuple[CellDecision, ...] = Field(default=(), max_length=MOST_DECISIONS)
    names: tuple[tuple[str, str | None], ...] = ()


class CleaningSettings(Settings):
    """pending: decisions that are not yet applied. skipped: (row, label) pairs; the label of a whole row is ""."""

    applied: Annotated[Mends, Handiwork("the mended labels")] = Mends()
    pending: Annotated[tuple[CellDecision, ...], Handiwork("the label decisions")] = Field(
        default=(), max_length=MOST_DECISIONS
    )
    skipped: Annotated[tuple[tuple[RowName, str], ...], Handiwork("the skipped suggestions")] = Field(
        default=(), max_length=MOST_DECISIONS
    )

    # These change only what the queue shows.
    show: Suspect | Literal["all", "unlabelled"] = "all"
    label: str | None = None
    order: Literal["chance", "label", "row"] = "chance"
    held_back: bool = False
    bulk_from: float = Field(default=0.9, ge=0.5, le=1.0)
