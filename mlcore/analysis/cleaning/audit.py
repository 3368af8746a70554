"""The search for wrong labels in a dataset, and the model's proposals for its unlabelled rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy.special import entr

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.cleaning.mending import implied_classes
from mlcore.analysis.cleaning.settings import Suspect
from mlcore.analysis.method import training_rows
from mlcore.analysis.problem import Problem, held_back_mask, hierarchy_problem
from mlcore.data.dataset import Dataset
from mlcore.data.labels import Labels
from mlcore.evaluation.calibration import fit_calibration
from mlcore.evaluation.folds import group_codes
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.thresholds import tune_threshold
from mlcore.incomplete.label_errors import as_learned, check_cells, errors_from_scores, quick_learner
from mlcore.learners.catalogue import fit_learner
from mlcore.learners.linalg import squared_norms
from mlcore.learners.ridge import Regression
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step, track

KINDS: tuple[Suspect, ...] = get_args(Suspect)
LEAST_CHANCE, MOST_SUSPECTS = 0.1, 100_000
ESTIMATE_CELLS, ESTIMATE_ROWS = 500_000, (700, 1_200)
MOST_PROPOSALS, BATCH_ROWS, OFFERED_LABELS = 5_000, 2_000, 9


@dataclass(frozen=True)
class SearchScope:
    """The labelled rows to learn from and to search, and the unlabelled ones that may be offered.

    sampled_from: for a first estimate, the number of rows of which `rows` are a sample.
    """

    problem: Problem
    rows: np.ndarray
    unlabelled: np.ndarray
    thorough: bool
    sampled_from: int = 0

    @property
    def owner(self) -> str:
        return self.problem.owner


@dataclass(frozen=True)
class ScoredRows:
    """Some rows as a learner saw them, and its fit."""

    prepare: Any
    X: Any
    labels: Labels
    learner: str
    fit: Regression


@dataclass(frozen=True, eq=False)
class Audit:
    """suspects: cells by falling `chance` of error, each with its `row` and `label` positions and its `kind`.

    judged: marks the labels that were searched.
    nearest: the most similar rows of those rows that have been explained so far.
    """

    scope: SearchScope
    scored: ScoredRows
    suspects: pd.DataFrame
    judged: np.ndarray
    nearest: dict[int, np.ndarray] = field(default_factory=dict)

    @property
    def dataset(self) -> Dataset:
        return self.scope.problem.dataset

    @cached_property
    def squared_lengths(self) -> np.ndarray:
        return squared_norms(self.scored.X)


@dataclass(frozen=True)
class Proposals:
    """Unlabelled rows, the least certain first, each with its likeliest labels, their chances, and which are on."""

    rows: np.ndarray
    labels: np.ndarray
    chances: np.ndarray
    on: np.ndarray


def scope_of(dataset: Dataset, analysis: Analysis) -> SearchScope:
    """Every label, and no row that is held back or would be once it had labels, unless the user asked for those."""
    problem, settings, unlabelled = hierarchy_problem(dataset, analysis), analysis.cleaning, dataset.labels.unlabelled
    if len(problem.held_back) and not settings.held_back:
        if problem.published:
            unlabelled = unlabelled & np.asarray(dataset.split != "test")
        else:
            unlabelled = unlabelled & ~held_back_mask(dataset, analysis.evaluation.held_back, analysis.held_back.rows)
    rows = problem.labelled if settings.held_back else problem.live
    return SearchScope(problem, rows, np.flatnonzero(unlabelled), settings.thorough)


def first_scope(scope: SearchScope) -> SearchScope | None:
    """A sample of the rows for a first estimate, or None if searching them all is quick enough."""
    count = int(np.clip(ESTIMATE_CELLS // scope.problem.dataset.labels.shape[1], *ESTIMATE_ROWS))
    if len(scope.rows) <= 2 * count:
        return None
    rows = np.sort(np.random.default_rng(scope.problem.seed).choice(scope.rows, count, replace=False))
    return replace(scope, rows=rows, thorough=False, sampled_from=len(scope.rows))


@memo
def scored_rows(problem: Problem, rows: np.ndarray, thorough: bool) -> ScoredRows:
    check_cells(len(rows), problem.dataset.labels.shape[1])
    Y = as_learned(problem.dataset.labels.select(rows).dense(np.float32))
    with step(0, 0.3, "Reading the features"):
        data = training_rows(problem, rows)
    learner = "auto" if thorough else quick_learner(data.X, Y)
    with step(0.3, 1):
        fit = fit_learner(learner, data.X, Y, problem.groups(rows), problem.seed)
    return ScoredRows(data.prepare, data.X, Labels.of(Y, data.labels.names), learner, fit)


@memo
def audit(problem: Problem, scope: SearchScope) -> Audit:
    """`label_errors` on the rows of the scope. `problem` is the scope's own, and sizes the job."""
    dataset, rows = problem.dataset, scope.rows
    with step(0, 0.75):
        scored = scored_rows(problem, rows, scope.thorough)
    # An implied class would give its children away.
    judged = ~implied_classes(dataset) & (scored.labels.known > 0)
    Y, scores = scored.labels.dense(np.float32)[:, judged], np.asarray(scored.fit.held_out)[:, judged]
    with step(0.75, 1):
        chances = errors_from_scores(Y, scores, group_codes(problem.groups(rows), len(rows)), problem.seed)
    cells = np.flatnonzero(chances >= LEAST_CHANCE)
    cells = cells[np.argsort(-chances.take(cells), kind="stable")[:MOST_SUSPECTS]]
    at, columns = np.unravel_index(cells, chances.shape)
    suspects = pd.DataFrame({"row": rows[at], "label": np.flatnonzero(judged)[columns], "chance": chances.take(cells)})
    return Audit(scope, scored, suspects.assign(kind=_kinds(dataset.labels, suspects)), judged)


@memo
def proposals(problem: Problem, scope: SearchScope, goal: Goal) -> Proposals:
    """The model is least certain of the rows whose labels have the most entropy."""
    with step(0, 0.4):
        scored = scored_rows(problem, scope.rows, scope.thorough)
        truth, held_out = scored.labels.dense(np.float32), np.asarray(scored.fit.held_out)
        threshold, calibration = tune_threshold(truth, held_out, None, goal), fit_calibration(truth, held_out)
    own, found = np.flatnonzero(~implied_classes(problem.dataset)), []
    with step(0.4, 1, "Scoring the unlabelled rows"):
        for rows in track(np.array_split(scope.unlabelled, -(-len(scope.unlabelled) // BATCH_ROWS))):
            scores = scored.fit.model.predict(scored.prepare.transform(problem.dataset.feature_rows(rows)))
            chances, on = calibration.apply(scores)[:, own], threshold.apply(scores)[:, own]
            best = np.argsort(-(chances + on), axis=1, kind="stable")[:, :OFFERED_LABELS]
            offered = [np.take_along_axis(each, best, axis=1) for each in (chances, on)]
            found.append((uncertainty(chances), rows, own[best], *offered))
    entropy, *parts = (np.concatenate(part) for part in zip(*found, strict=True))
    order = np.argsort(-entropy, kind="stable")[:MOST_PROPOSALS]
    return Proposals(*(part[order] for part in parts))


def uncertainty(chances: np.ndarray) -> np.ndarray:
    """The entropy of each row's labels, taken as independent."""
    return (entr(chances) + entr(1 - chances)).sum(axis=1)


def _kinds(labels: Labels, cells: pd.DataFrame) -> pd.Categorical:
    at = cells["row"].to_numpy(), cells["label"].to_numpy()
    kinds: Any = np.select([labels.unknown[at], labels.on[at]], ["blank", "wrong"], "forgotten") if len(cells) else []
    return pd.Categorical(kinds, KINDS)
