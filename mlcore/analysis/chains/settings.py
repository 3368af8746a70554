"""What a user has decided on the co-occurrence and order pages."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from mlcore.analysis.row_keys import RowName
from mlcore.evaluation.goals import Goal
from mlcore.runtime.settings import Handiwork, Settings

OrderingMeasure = Literal["joint", "agreement", "jaccard", "phi"]
Learner = Literal["kernel_ridge", "ridge", "linear", "forest", "auto", "logistic", "svm"]
Names = tuple[str, ...]
MAX_N = 12
MAX_PINS = 12

_VERSION_1_KEYS = {
    "Your order": "yours",
    "NCC": "ncc",
    "GCC": "gcc",
    "No chain (BR)": "br",
    "Tuned ensemble": "ensemble",
}


def _migrated(value: Any) -> Any:
    """Version 1 stored an order's title, in links and exported scripts as well as in saved files."""
    if not isinstance(value, str):
        return value
    return value.replace("Pinned: ", "pin:", 1) if value.startswith("Pinned: ") else _VERSION_1_KEYS.get(value, value)


OrderKey = Annotated[str, BeforeValidator(_migrated)]


class Scoring(Settings):
    """learner: None is the one that suits the dataset. tuned_cut: a tuned threshold, and not the plain rule."""

    learner: Learner | None = None
    tuned_cut: bool = True


class Rule(Settings):
    """How GCC and NCC choose."""

    measure: OrderingMeasure = "joint"
    n: int = Field(4, ge=2, le=MAX_N)


class Pin(Settings):
    """A named order, by label name."""

    name: Annotated[str, Field(min_length=1, max_length=60)]
    order: Names


class CooccurrenceView(Settings):
    measure: Literal[OrderingMeasure, "conditional"] = "joint"
    sort: Literal["cluster", "frequency", "gcc", "ncc"] = "cluster"
    path: Literal["none", "gcc", "ncc"] = "none"
    shown: int = Field(40, ge=2)
    partner: str | None = None
    cut_off: float | None = None


class ChainSettings(Settings):
    """order: the order being edited; empty until the user changes NCC's.

    fixed: labels that a search must leave where they are.
    metric: what the orders are compared on side by side; None is the goal.
    """

    scoring: Scoring = Scoring()
    rule: Rule = Rule()
    order: Annotated[Names, Handiwork("the order")] = ()
    pins: Annotated[tuple[Pin, ...], Field(max_length=MAX_PINS), Handiwork("the pins")] = ()
    fixed: Annotated[Names, Handiwork("the labels kept in place")] = ()

    cooccurrence: CooccurrenceView = CooccurrenceView()
    explained: Literal["gcc", "ncc"] = "ncc"
    step: int = Field(1, ge=1)
    metric: Goal | None = None
    rival: OrderKey | None = None
    traced_row: RowName | None = None
    flipped: Names = ()
    second_learner: Learner = "svm"
    baselines: bool = False
