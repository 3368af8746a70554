"""The user's own table, kept beside what was read from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd


@dataclass(eq=False)
class _Deferred:
    """A table that is made when it is first needed, since most readings never show it."""

    make: Callable[[], pd.DataFrame]
    made: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class Uploaded:
    """The columns and cells of the files, with every row below the header in its place, even those not read.

    positions: for each row that was read, its position in `cells`.
    headings: what the header says, for columns whose names were made up because it is blank or repeats itself.
    delimiter: that of the text file whose cells these are, as written; None for any other format.
    """

    source: _Deferred
    n_rows: int
    positions: np.ndarray
    headings: Mapping[str, str] = field(default_factory=dict)
    delimiter: str | None = None

    @classmethod
    def of(cls, make: Callable[[], pd.DataFrame], n_rows: int, headings: Mapping[str, str] | None = None) -> "Uploaded":
        return cls(_Deferred(make), n_rows, np.arange(n_rows), headings or {})

    @property
    def cells(self) -> pd.DataFrame:
        """A text file's cells as written, and other formats' in their own types. Treat it as read-only."""
        if self.source.made is None:
            self.source.made = self.source.make()
        return self.source.made

    def with_cells(self, make: Callable[[], pd.DataFrame]) -> "Uploaded":
        """The same rows with other columns."""
        return replace(self, source=_Deferred(make))

    def take(self, rows: np.ndarray) -> "Uploaded":
        """The same table, of which only these rows are read."""
        return replace(self, positions=self.positions[rows])
