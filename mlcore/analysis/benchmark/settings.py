"""What the user chose on the Benchmark page."""

from typing import Literal

from pydantic import Field

from mlcore.runtime.settings import Settings

FamilyKey = Literal["chains", "incomplete", "hierarchy"]


class BenchmarkSettings(Settings):
    """None stands for the page's own choice: the family's quick comparison, its first metric and first method."""

    family: FamilyKey = "chains"
    paper: bool = False
    datasets: tuple[str, ...] | None = Field(default=None, max_length=50)
    methods: tuple[str, ...] | None = Field(default=None, max_length=50)
    metric: str | None = None
    control: str | None = None
    level: float = Field(default=0.1, ge=0.01, le=0.2)
