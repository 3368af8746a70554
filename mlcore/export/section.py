"""One part of the report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlcore.figures.style import Chart


@dataclass(frozen=True)
class Section:
    """A heading, its finding as plain text, and the chart that shows it. The chart's table is exported with it."""

    title: str
    finding: str
    chart: Chart | None = None
