"""The Analysis: everything that a user has decided about one dataset."""

from functools import cached_property
from typing import Any

from pydantic import Field, model_validator

from mlcore.analysis.benchmark.settings import BenchmarkSettings
from mlcore.analysis.chains.settings import ChainSettings
from mlcore.analysis.cleaning.settings import CleaningSettings
from mlcore.analysis.export.settings import ExportSettings
from mlcore.analysis.hierarchy.settings import HierarchySettings
from mlcore.analysis.incomplete.settings import IncompleteSettings
from mlcore.analysis.model.settings import ModelSettings
from mlcore.analysis.predict.settings import PredictSettings
from mlcore.analysis.row_keys import RowName
from mlcore.data.options import ReadOptions
from mlcore.evaluation.goals import Goal
from mlcore.runtime.digest import digest
from mlcore.runtime.settings import Settings


class SourceRef(Settings):
    """An uploaded file, by its name and digest."""

    name: str
    digest: str


class Evaluation(Settings):
    """How rows are divided for scoring.

    held_back: the share of rows kept out of every live score.
    keep_split: where the data has a published split, its test rows are the ones held back or, for a hierarchy, scored.
    max_rows: work on a random sample of this many rows.
    """

    seed: int = Field(0, ge=0, le=2**31 - 1)
    folds: int = Field(5, ge=2, le=20)
    held_back: float = Field(0.2, ge=0, le=0.5)
    keep_split: bool = True
    max_rows: int | None = Field(None, ge=10)


class HeldBackRows(Settings):
    """The rows that were held back at this share."""

    share: float = Field(ge=0, le=0.5)
    names: tuple[RowName, ...]

    @cached_property
    def digest(self) -> str:
        return digest(self.share, "\0".join(self.names))


class HeldBack(Settings):
    """The rows kept out of every live score.

    rows: which they are. Until they are stored, a hash of the row names or groups chooses them.
    uses: how many results on them have been shown, on any page. seen: digests of the latest of those.
    """

    rows: HeldBackRows | None = None
    uses: int = Field(default=0, ge=0)
    seen: tuple[str, ...] = ()


class Analysis(Settings):
    """A sample's key or uploaded sources, how to read them, and each page's settings.

    Labels are referred to by name and rows by row name, so that reading again keeps whatever still applies.

    goal: the metric that thresholds, searches, verdicts and the choice of model follow.
    labels: the labels of the flat pages; if empty, the `top_labels` commonest, or a number that suits the dataset.
    label: the selected label or class, shared by all pages.
    tabs: the open tab of each set of tabs.
    lessons: the guesses made and the controls set in lessons.
    """

    sample: str | None = None
    sources: tuple[SourceRef, ...] = ()
    reading: ReadOptions = ReadOptions()
    evaluation: Evaluation = Evaluation()
    held_back: HeldBack = HeldBack()
    goal: Goal = "accuracy"
    labels: tuple[str, ...] = ()
    top_labels: int | None = Field(None, ge=1)
    label: str | None = None
    tabs: dict[str, str] = Field(default_factory=dict)

    lessons: dict[str, bool | int | float | str | tuple[str, ...]] = Field(default_factory=dict, max_length=200)
    chains: ChainSettings = ChainSettings()
    incomplete: IncompleteSettings = IncompleteSettings()
    hierarchy: HierarchySettings = HierarchySettings()
    model: ModelSettings = ModelSettings()
    cleaning: CleaningSettings = CleaningSettings()
    predict: PredictSettings = PredictSettings()
    benchmark: BenchmarkSettings = BenchmarkSettings()
    export: ExportSettings = ExportSettings()

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, fields: Any) -> Any:
        """Version 1 counted uses of the held-back rows under `chains`, in saved files and in exported scripts."""
        chains = fields.get("chains") if isinstance(fields, dict) else None
        if not isinstance(chains, dict):
            return fields
        rest = {name: value for name, value in chains.items() if name not in ("confirmations", "confirmed")}
        return {"held_back": {"uses": chains.get("confirmations", 0)}} | fields | {"chains": rest}
