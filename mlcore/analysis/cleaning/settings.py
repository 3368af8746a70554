"""What a user has decided on the Clean labels page."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from mlcore.analysis.row_keys import LabelName, RowName
from mlcore.runtime.settings import Handiwork, Settings

MOST_DECISIONS = 200_000
DECISIONS, MENDS, SKIPS = "the label decisions", "the mended labels", "the skipped suggestions"
Suspect = Literal["blank", "forgotten", "wrong"]
Guesses = Literal["none", "blanks", "all"]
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
    """pending: decisions that are not yet applied. skipped: (row, label) pairs; the label of a whole row is "".

    held_back: whether the held-back rows are searched too. thorough: whether the search blends several learners.
    """

    applied: Annotated[Mends, Handiwork(MENDS)] = Mends()
    pending: Annotated[tuple[CellDecision, ...], Handiwork(DECISIONS)] = Field(default=(), max_length=MOST_DECISIONS)
    skipped: Annotated[tuple[tuple[RowName, str], ...], Handiwork(SKIPS)] = Field(default=(), max_length=MOST_DECISIONS)

    held_back: bool = False
    thorough: bool = False

    # These change only what the queue shows.
    show: Suspect | Literal["all", "unlabelled"] = "all"
    label: str | None = None
    order: Literal["chance", "label", "row"] = "chance"
    bulk_from: float = Field(default=0.9, ge=0.5, le=1.0)
    guesses: Guesses = "none"
