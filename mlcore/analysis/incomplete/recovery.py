"""ILDLR on the live rows under one mask: what it recovers, and whether the label relations help."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis.incomplete.masking import Masked, marked, masked
from mlcore.analysis.incomplete.methods import method_under
from mlcore.analysis.incomplete.settings import Cell, Mask, Priors
from mlcore.analysis.method import TrainingRows, training_rows
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import run_study
from mlcore.evaluation.metrics import pooled_average_precision
from mlcore.evaluation.significance import Difference, pooled_difference
from mlcore.incomplete.baselines import RidgePerLabel
from mlcore.incomplete.ildlr import ILDLR
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step

ENOUGH_ON = 30  # hidden cells that are on; with fewer, average precision is mostly luck
ESTIMATE_ROWS, ESTIMATE_TOL = 600, 0.05
SLOW_WORK = 4e7  # as `is_slow` counts it; from here a fit takes more than a second or so
WORDS_PER_TEXT = 2000


@dataclass(frozen=True)
class HiddenCounts:
    """How the answers for the scored cells fell. `zeros` counts the true 0s that were doubted beside the hidden."""

    hidden: int
    hidden_on: int
    found: int
    false_alarms: int
    zeros: int


@dataclass(frozen=True)
class RelationGain:
    """Average precision on the hidden cells, by ILDLR and from the features alone."""

    ildlr: float
    alone: float
    difference: Difference


@dataclass(frozen=True)
class Recovery:
    """The live rows' labels under a mask, and ILDLR as fitted on those at the places `fitted` among them.

    scores: for the fitted rows. gain: None in a first estimate, or where too few hidden cells are on.
    """

    problem: Problem
    mask: Mask
    priors: Priors
    labels: Masked
    prepare: Any
    model: ILDLR
    fitted: np.ndarray
    scores: np.ndarray
    gain: RelationGain | None = None

    @property
    def is_estimate(self) -> bool:
        return len(self.fitted) < len(self.problem.live)

    @cached_property
    def row_names(self) -> pd.Index:
        return pd.Index(self.problem.dataset.row_names[self.problem.live], name="Row")

    @cached_property
    def label_names(self) -> pd.Index:
        return pd.Index(self.problem.dataset.labels.names, name="Label")

    @cached_property
    def counts(self) -> HiddenCounts:
        labels, on = self.labels.of_rows(self.fitted), self.model.turn_on(self.scores)
        truly_on, truly_off = labels.answers == 1, labels.answers == 0
        cells = labels.hidden, truly_on, on & truly_on, on & truly_off, labels.scored & ~labels.hidden
        return HiddenCounts(*(int(each.sum()) for each in cells))

    def features(self, places: Any) -> Any:
        """The live rows at these places, as the model takes them."""
        return self.prepare.transform(self.problem.dataset.feature_rows(self.problem.live[places]))

    def with_cells(self, cells: tuple[Cell, ...]) -> "Recovery":
        """The same fit, shown the labels with these cells hidden by hand: what is on screen until the next fit."""
        if cells == self.mask.cells:
            return self
        return replace(
            self, labels=replace(self.labels, by_hand=marked(self.problem.dataset, cells)[self.problem.live])
        )


@memo
def recover(problem: Problem, mask: Mask, priors: Priors) -> Recovery:
    grouped = problem.dataset.groups is not None
    with step(0, 0.2 if grouped else 0.8):
        found = _fit(problem, mask, priors, np.arange(len(problem.live)))
    if found.counts.hidden_on < ENOUGH_ON:
        return found
    with step(0.2 if grouped else 0.8, 1, "Comparing with the features alone"):
        return replace(found, gain=_gain_in_new_groups(found) if grouped else _gain(found))


@memo
def first_estimate(problem: Problem, mask: Mask, priors: Priors) -> Recovery:
    """`recover` from a sample of the rows, and stopped early."""
    sample = np.random.default_rng(problem.seed).permutation(len(problem.live))[:ESTIMATE_ROWS]
    return _fit(problem, mask, priors, np.sort(sample), tol=ESTIMATE_TOL)


def is_slow(problem: Problem) -> bool:
    """Whether a first estimate would come much sooner than the fit on all rows."""
    dataset, rows = problem.dataset, len(problem.live)
    labels, texts = dataset.labels.shape[1], sum(kind.name in ("text", "tags") for kind in dataset.kinds.values())
    features = dataset.features.shape[1] + WORDS_PER_TEXT * texts
    fits = 1 if dataset.groups is None else 1 + problem.folds
    # Finding the axes of the features costs as much as a few dozen labels.
    return rows > 2 * ESTIMATE_ROWS and fits * rows * (labels + 30) * (labels + features) > SLOW_WORK


def precision_gap(answers: np.ndarray, first: np.ndarray, second: np.ndarray, groups: Any) -> Difference:
    """The first scores' average precision less the second's, with each group of rows as one observation."""

    def gap(rows: np.ndarray) -> float:
        truth = answers[rows]
        return pooled_average_precision(truth, first[rows]) - pooled_average_precision(truth, second[rows])

    return pooled_difference(gap, len(answers), groups)


def _fit(problem: Problem, mask: Mask, priors: Priors, places: np.ndarray, **options: Any) -> Recovery:
    every, rows = masked(problem, problem.live, mask), problem.live[places]
    data, labels = _prepared(problem, rows), every.of_rows(places)
    model = ILDLR(**priors.model_dump(exclude_none=True), **options, random_state=problem.seed)
    model.fit(data.X, labels.shown, problem.groups(rows))
    return Recovery(problem, mask, priors, every, data.prepare, model, places, labels.recover(model, data.X))


def _gain(found: Recovery) -> RelationGain:
    answers, alone = found.labels.answers, _features_alone(found.problem, found.mask)
    ours, theirs = (pooled_average_precision(answers, scores) for scores in (found.scores, alone))
    return RelationGain(ours, theirs, precision_gap(answers, found.scores, alone, None))


def _gain_in_new_groups(found: Recovery) -> RelationGain | None:
    """Within a group that the fit has seen, labels would seem related merely because they tell the group."""
    problem = found.problem
    folds = min(problem.folds, len(set(np.asarray(problem.groups(problem.live)))))
    if folds < 2:
        return None
    methods = [method_under(key, found.mask, found.priors) for key in ("ildlr", "br")]
    study = run_study([replace(problem, folds=folds)], methods).complete()
    means = study.means()["hidden_ap"].droplevel("dataset")
    return RelationGain(means["ildlr"], means["br"], study.difference("ildlr", "br", "hidden_ap"))


@memo
def _prepared(problem: Problem, rows: np.ndarray) -> TrainingRows:
    return training_rows(problem, rows, words_only=True)


@memo
def _features_alone(problem: Problem, mask: Mask) -> np.ndarray:
    labels, X = masked(problem, problem.live, mask), _prepared(problem, problem.live).X
    model = RidgePerLabel(random_state=problem.seed).fit(X, labels.shown)
    return labels.recover(model, X)
