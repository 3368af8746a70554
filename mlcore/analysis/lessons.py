"""What the two lessons on chains compute, all from planted data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import orders, propagation, scoring
from mlcore.analysis.chains.settings import Names, Rule
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.chains.orders import Ordering
from mlcore.data.dataset import Dataset
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import quoted
from mlcore.runtime.progress import track
from mlcore.samples.planted import NOISE, PULL, TRUE_ORDER, planted_chain

# Picked because GCC and NCC part ways on these twelve days with no tie on the way.
DOZEN_SEED = 40
RULE = Rule(n=3)
SETUP = Setup(learner="kernel_ridge")


@dataclass(frozen=True)
class Parting:
    """GCC and NCC on the dozen rows, and the 0-based position at which they first differ."""

    gcc: Ordering
    ncc: Ordering
    position: int


@memo
def days(pull: float = PULL, noise: float = NOISE) -> Problem:
    """With the defaults, this is the planted sample as the full pages divide it."""
    return flat_problem(planted_chain(pull=pull, noise=noise), Analysis())


def knock_on(problem: Problem) -> pd.Series:
    """How often each label is on, on days with and without the label before it."""
    Y = problem.dataset.Y
    return pd.Series(
        {
            f"{label}, {when}": Y.loc[Y[cause] == value, label].mean()
            for cause, label in pairwise(TRUE_ORDER)
            for when, value in ((f"if {cause}", 1), ("otherwise", 0))
        }
    )


@memo
def chain_against_none(problem: Problem) -> tuple[pd.Series, str]:
    """The overlap of the true chain and of separate models, with the verdict."""
    chain, apart = (scoring.scores(problem, SETUP, order) for order in (TRUE_ORDER, "none"))
    verdict = scoring.difference(chain, apart).sentence("the chain", "separate models")
    return pd.Series({"The chain": chain.mean(), "Separate models": apart.mean()}), verdict


def traced(problem: Problem, row: int, flipped: Names) -> propagation.Trace:
    return propagation.trace(problem, SETUP, TRUE_ORDER, row, flipped)


def link_costs(problem: Problem) -> propagation.Propagation:
    return propagation.propagation(problem, SETUP, Rule(), TRUE_ORDER, TRUE_ORDER)


@memo
def fragile_day(problem: Problem) -> int:
    """Of the rows that the chain gets right, the one on which a wrong first answer does most harm."""
    harm: dict[int, int] = {}
    order = [problem.dataset.labels.names.index(name) for name in TRUE_ORDER]
    for fold in scoring.scorer(problem, SETUP).folds:
        before, given = fold.run(order).on, np.full(fold.truth.shape, np.nan)
        given[:, order[0]] = ~before[:, order[0]]
        changed = (fold.run(order, given).on != before)[:, order[1:]].sum(axis=1)
        harm |= dict(zip(fold.split[1].tolist(), changed * (before == fold.truth).all(axis=1), strict=True))
    return max(harm, key=harm.__getitem__)


@memo
def dozen() -> Dataset:
    return planted_chain(12, seed=DOZEN_SEED)


def parting() -> Parting:
    gcc, ncc = (orders.ordering(dozen(), method, RULE) for method in ("gcc", "ncc"))
    return Parting(gcc, ncc, [a != b for a, b in zip(gcc.order, ncc.order, strict=True)].index(True))


def _days_with(labels: Sequence[str]) -> int:
    return int((dozen().Y[list(labels)] == 1).all(axis=1).sum())


def tally(labels: Sequence[str]) -> str:
    """On how many of the dozen days all these labels are on."""
    if not labels:
        return "Choose labels to count."
    on = "are on together" if len(labels) > 1 else "is on"
    return f"{' and '.join(map(quoted, labels))} {on} in {_days_with(labels)} of the {dozen().n_rows} days."


def ncc_by_hand() -> str:
    """The sum behind NCC's score where it parts from GCC."""
    parted = parting()
    step, names = parted.ncc.steps[parted.position], parted.ncc.label_names
    hits = _days_with([names[j] for j in (*step.context, step.label)])
    return (
        f"It is on in {hits} of those {step.rows} days. NCC adds one to the days when it divides, so the score is "
        f"{hits} ÷ ({step.rows} + 1) = {step.score:.3f}."
    )


@memo
def every_order(problem: Problem) -> pd.Series:
    """The cross-validated overlap of every order, best first."""
    scorer, found = scoring.scorer(problem, SETUP), list(permutations(TRUE_ORDER))
    overlap = pd.Series([scorer.score(order) for order in track(found)], pd.Index(found, tupleize_cols=False))
    return overlap.sort_values(ascending=False, kind="stable")


def place_of(order: Names, overlap: pd.Series) -> int:
    """1 for the best; equal scores share a place."""
    return int((overlap > overlap[order] + 1e-12).sum()) + 1
