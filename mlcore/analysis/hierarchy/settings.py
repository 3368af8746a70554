"""What a user decides on the Hierarchy page."""

from typing import Annotated, Literal

from pydantic import Field

from mlcore.runtime.settings import Handiwork, Settings


class Weighting(Settings):
    """The settings that change HierASFC's weights.

    `lam` is λ for every class, as in the paper. Without it each class takes `lam_share` of the λ that zeroes it.
    """

    lam: float | None = Field(default=None, gt=0, le=1e6)
    lam_share: float = Field(default=0.1, gt=0, le=1)
    alpha: float = Field(default=0.01, ge=0, le=1000)
    solver: Literal["exact", "paper"] = "exact"


PRESETS = {
    "Default": Weighting(),
    "Paper, trees": Weighting(lam=10, solver="paper"),
    "Paper, DAGs": Weighting(lam=100, solver="paper"),
}
PAPER_GRID = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)


class LabelGroup(Settings):
    """A group in the tree of flat labels. Its `number` never changes; without a `name` it goes by its labels."""

    number: int = Field(ge=1)
    name: str = Field(default="", max_length=80)
    labels: tuple[str, ...] = ()


class HierarchySettings(Settings):
    """Only `weighting` refits the weights; `keep` and `learner` refit the classifier; the rest choose a view.

    The chosen class is the analysis's selected label.

    groups: the user's own groups of flat labels, in place of those derived from co-occurrence.
    """

    weighting: Weighting = Weighting()
    keep: float = Field(default=0.2, gt=0, le=1)
    learner: Literal["svm", "ridge"] = "svm"
    query: str = Field(default="", max_length=200)
    feature: str | None = None
    metric: Literal["h_f1", "tie", "auprc"] = "h_f1"
    every_method: bool = False
    colour: Literal["rows", "score"] = "rows"
    groups: Annotated[tuple[LabelGroup, ...] | None, Handiwork("the groups of labels")] = None
