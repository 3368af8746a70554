"""What a user has decided on the Missing labels page."""

from typing import Annotated, Literal

from pydantic import Field

from mlcore.analysis.cleaning.settings import DECISIONS
from mlcore.analysis.row_keys import Cell, RowName
from mlcore.runtime.settings import Handiwork, Settings

MaskKind = Literal["cells", "paper", "positives", "labels", "rows", "none"]
Kind = Literal["ildlr", "br", "blank_no", "cplst", "fasttag", "mlrgl"]


class Mask(Settings):
    """Which known cells to hide: those that `kind` draws, and `cells`, chosen by hand."""

    kind: MaskKind = "cells"
    share: float = Field(default=0.5, ge=0.0, le=0.9)
    k: int = Field(default=1, ge=1, le=3)
    cells: Annotated[tuple[Cell, ...], Handiwork("the cells hidden by hand")] = Field(default=(), max_length=10_000)


class Priors(Settings):
    """ILDLR's priors, in the units of its parameters. None leaves one to its default or to tuning."""

    lambda0: float | None = Field(default=None, ge=0.1, le=1e4)
    lambda1: float | None = Field(default=None, ge=1e-3, le=100.0)
    lambda2: float | None = Field(default=None, ge=0.0, le=1.0)
    beta1: float | None = Field(default=None, ge=1e-8, le=1e3)
    beta2: float | None = Field(default=None, ge=0.0, le=1.0)
    kinship: float | None = Field(default=None, ge=0.0, le=1.0)


class IncompleteSettings(Settings):
    mask: Mask = Mask()
    priors: Priors = Priors()
    baselines: tuple[Kind, ...] = ("br", "blank_no", "fasttag", "cplst")
    # Decisions of format version 1. Clean labels shows them as not yet applied, until it takes them over.
    accepted: Annotated[tuple[Cell, ...], Handiwork(DECISIONS)] = Field(default=(), max_length=100_000)
    rejected: Annotated[tuple[Cell, ...], Handiwork(DECISIONS)] = Field(default=(), max_length=100_000)

    # These change only the view.
    first_row: int = Field(default=1, ge=1)
    row: RowName | None = None
    min_strength: float = Field(default=0.1, ge=0.0, le=1.0)
    review: Literal["blanks", "zeros"] | None = None  # of format version 1; nothing reads it
