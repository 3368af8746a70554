"""What a user has decided on the co-occurrence and order pages."""

from typing import Annotated, Literal

from pydantic import Field

from mlcore.runtime.settings import Settings

OrderingMeasure = Literal["joint", "agreement", "jaccard", "phi"]
Learner = Literal["kernel_ridge", "ridge", "logistic", "svm"]
MAX_N = 12
MAX_PINS = 12


class Scoring(Settings):
    """All that the score of a given order depends on, besides the data and the folds."""

    learner: Learner = "kernel_ridge"
    tuned_cut: bool = True

    @property
    def threshold(self) -> str | None:
        return "auto" if self.tuned_cut else None


class Rule(Settings):
    """How GCC and NCC choose."""

    measure: OrderingMeasure = "joint"
    n: int = Field(4, ge=2, le=MAX_N)


class Pin(Settings):
    """A named order, by label name."""

    name: Annotated[str, Field(min_length=1, max_length=60)]
    order: tuple[str, ...]


class CooccurrenceView(Settings):
    measure: Literal[OrderingMeasure, "conditional"] = "joint"
    sort: Literal["cluster", "frequency", "gcc", "ncc"] = "cluster"
    path: Literal["none", "gcc", "ncc"] = "ncc"
    shown: int = Field(40, ge=2)
    partner: str | None = None
    cut_off: float | None = None


class ChainSettings(Settings):
    """order: the order being edited; empty until the user changes NCC's.

    fixed: labels that a search must leave where they are.
    confirmations: how many times the held-back rows have been looked at. confirmed: a digest of what for, last time.
    """

    scoring: Scoring = Scoring()
    rule: Rule = Rule()
    order: tuple[str, ...] = ()
    pins: tuple[Pin, ...] = Field((), max_length=MAX_PINS)
    fixed: tuple[str, ...] = ()
    confirmations: int = Field(0, ge=0)
    confirmed: str = ""

    cooccurrence: CooccurrenceView = CooccurrenceView()
    explained: Literal["gcc", "ncc"] = "ncc"
    step: int = Field(1, ge=1)
    metric: Literal["accuracy", "example_f1", "micro_f1", "macro_f1", "hamming_loss", "exact_match"] = "accuracy"
    rival: str | None = None
    traced_row: str | None = None
    flipped: tuple[str, ...] = ()
    second_learner: Learner = "svm"
    baselines: bool = False
