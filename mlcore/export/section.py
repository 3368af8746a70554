"""One part of the report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from mlcore.figures.style import Chart


@dataclass(frozen=True)
class Section:
    """A heading, its finding as plain text, and the chart that shows it or the table that it speaks of."""

    title: str
    finding: str
    chart: Chart | None = None
    own_table: pd.DataFrame | None = None

    @property
    def table(self) -> pd.DataFrame | None:
        """The numbers that are exported with it."""
        return self.chart.table if self.chart else self.own_table
