"""What every column kind provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

# standard: each feature to unit variance. indicator: 0 or 1, doubled. The others weigh, as a whole, as much as all
# standard and indicator features together. bag: each row to that length. unit: rows already of length 1, stretched to
# it. joint: centred, with one factor for all.
PartScaling = Literal["standard", "indicator", "bag", "unit", "joint"]


@dataclass(frozen=True)
class Purpose:
    """What the features are for: a view that names them (`words_only`), or a model of so many labels."""

    words_only: bool = False
    n_labels: int = 1


@dataclass(frozen=True)
class Part(ABC):
    """Features made from one column, with all that was learned about it as plain values and arrays."""

    scaling: ClassVar[PartScaling]
    column: str

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """A name for each feature."""

    @property
    def width(self) -> int:
        return len(self.names)

    @abstractmethod
    def transform(self, cells: pd.Series) -> Any:
        """Rows × features as an array or CSR, with NaN where a value is missing."""

    def unfamiliar(self, cells: pd.Series) -> np.ndarray:
        """Which cells hold something that the training rows did not prepare a model for."""
        return np.zeros(len(cells), bool)


# Each part of a column with its features of the training rows, which fitting has often computed anyway.
FittedParts = list[tuple[Part, Any]]
