"""A model's predictions for rows that it was not trained on, which all of the Model page rests on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlcore.analysis.hierarchy.methods import TopDownOptions
from mlcore.analysis.method import Method
from mlcore.analysis.model.methods import labelled_rows
from mlcore.analysis.problem import Problem
from mlcore.chains.classifier import ChainEstimator
from mlcore.chains.rules import chained_positions
from mlcore.chains.training import FAST_LEARNERS, train
from mlcore.data.labels import Labels
from mlcore.evaluation.folds import group_codes
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS, ROW_METRICS, flat_score, flat_scores, row_scores
from mlcore.evaluation.significance import Difference, pooled_difference, row_difference
from mlcore.evaluation.thresholds import tune_threshold
from mlcore.hierarchical.global_model import GlobalClassifier
from mlcore.learners.blend import blend
from mlcore.learners.catalogue import fit_learner, suitable_learners
from mlcore.learners.ridge import Regression
from mlcore.runtime.cache import memo
from mlcore.runtime.digest import digest
from mlcore.runtime.progress import step, track

MOST_ROWS, MOST_CELLS = 50_000, 10_000_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """Rows × labels for the positions `rows` of the problem's dataset. `digest` names what they were made from."""

    problem: Problem
    rows: np.ndarray
    on: np.ndarray
    probabilities: np.ndarray
    digest: str

    @cached_property
    def labels(self) -> Labels:
        return self.problem.dataset.labels.select(self.rows)

    @cached_property
    def truth(self) -> np.ndarray:
        return _truth(self.problem, self.rows)

    @cached_property
    def scores(self) -> dict[str, float]:
        return flat_scores(self.truth, self.on)

    def difference(self, other: "Predictions | None", goal: Goal) -> Difference:
        """This score less that of other predictions for the same rows. Without any, the score with its interval."""
        truth, groups, higher = self.truth, self.problem.groups(self.rows), FLAT_METRICS[goal].higher_is_better
        # With unknown cells, Hamming loss is no plain mean over the rows.
        if goal in ROW_METRICS and not (goal == "hamming_loss" and self.labels.unknown.nnz):
            theirs = row_scores(truth, other.on, goal) if other else np.zeros(len(truth))
            return row_difference(row_scores(truth, self.on, goal), theirs, groups, higher)

        def gap(rows: np.ndarray) -> float:
            part = truth[rows]
            return flat_score(part, self.on[rows], goal) - (flat_score(part, other.on[rows], goal) if other else 0)

        return pooled_difference(gap, len(truth), groups, higher)


def scored_part(problem: Problem) -> Problem:
    """The problem with no more live rows than models are compared on. The rest still train the final model."""
    most = min(MOST_ROWS, MOST_CELLS // max(problem.dataset.labels.shape[1], 1))
    if len(problem.live) <= most and not problem.published:
        return problem
    part = problem.sampled(most)
    return replace(part, held_back=np.setdiff1d(problem.labelled, part.live))


def needs_folds(problem: Problem, method: Method) -> bool:
    """Whether the method has to be trained once per fold, because one training gives no held-out scores."""
    return _one_training(problem, method) is None


@memo
def out_of_fold(problem: Problem, method: Method) -> Predictions:
    """Each live row's labels and probabilities, from a model that saw no label of that row or of its group."""
    estimator = _one_training(problem, method)
    if isinstance(estimator, ChainEstimator):
        on, probabilities = _chain_answers(problem, estimator)
    elif estimator is not None:
        data = method.family.training(method.settings, problem, problem.labelled)
        live = np.searchsorted(problem.labelled, problem.live)
        on, probabilities = estimator.fit_held_out(data.X[live], data.labels.select(live), problem.groups(problem.live))
    else:
        on, probabilities = np.empty((2, len(problem.live), problem.dataset.labels.shape[1]), np.float32)
        for train_rows, test_rows in track(problem.splits):
            found, at = tested(problem, method, train_rows, test_rows), np.searchsorted(problem.live, test_rows)
            on[at], probabilities[at] = found.on, found.probabilities
    return Predictions(problem, problem.live, on == 1, np.asarray(probabilities, np.float32), digest(problem, method))


def tested(problem: Problem, method: Method, train_rows: np.ndarray, test_rows: np.ndarray) -> Predictions:
    """Train on some rows and predict others."""
    with step(0, 0.9):
        fitted = method.fit(problem, train_rows)
    with step(0.9, 1):
        on, probabilities = fitted.label(problem.dataset.feature_rows(test_rows))
    origin = digest(problem, method, train_rows, test_rows)
    return Predictions(problem, test_rows, on == 1, np.asarray(probabilities, np.float32), origin)


@memo
def commonest(problem: Problem, goal: Goal, rows: np.ndarray) -> Predictions:
    """The floor: all of `rows` get the same labels, as many of the commonest as suits the goal on the live rows."""
    live = problem.dataset.labels.select(problem.live)
    rates, truth = (live.positives / np.maximum(live.known, 1)).astype(np.float32), _truth(problem, problem.live)
    threshold = tune_threshold(truth, np.broadcast_to(rates, truth.shape), None, goal, per_label=False)
    # Tuning looks between two base rates, so it tries neither no label nor all of them.
    answers = [threshold.apply(rates[None]), rates[None] > 1, rates[None] > 0]
    sign = 1 if FLAT_METRICS[goal].higher_is_better else -1
    best = max(answers, key=lambda on: sign * flat_score(truth, np.broadcast_to(on, truth.shape), goal))
    on, probabilities = (np.broadcast_to(each, (len(rows), len(rates))) for each in (best, rates))
    return Predictions(problem, rows, on, probabilities, digest(problem, goal, rows))


def learners_for(problem: Problem) -> list[str]:
    """The keys of the learners that suit the data, which are the ones that `auto` blends."""
    data = labelled_rows(problem)
    return suitable_learners(data.X, data.labels)


@memo
def _truth(problem: Problem, rows: np.ndarray) -> np.ndarray:
    return problem.dataset.labels.select(rows).dense(np.float32)


def _one_training(problem: Problem, method: Method) -> ChainEstimator | GlobalClassifier | None:
    """The method's unfitted estimator, if one training of it gives held-out answers."""
    if isinstance(method.settings, TopDownOptions):  # even building one selects its features
        return None
    estimator = method.build(method.settings, problem, problem.live)
    if isinstance(estimator, ChainEstimator):
        # Plain ridge links are made from training residuals. A search would be scored on the rows that guided it.
        shares_a_fit = estimator.recipe.learner in FAST_LEARNERS and estimator.recipe.learner != "ridge"
        return estimator if shares_a_fit and estimator.get_params().get("order") not in ("locc", "search") else None
    return estimator if isinstance(estimator, GlobalClassifier) else None


def _chain_answers(problem: Problem, estimator: ChainEstimator) -> tuple[np.ndarray, np.ndarray]:
    labels, recipe = problem.dataset.labels.select(problem.live), estimator.recipe
    with step(0, 0.8):
        fitted = Regression(None, None, _held_out_scores(problem, recipe.learner))
    with step(0.8, 1):
        chained = chained_positions(estimator.get_params()["chained"], labels)
        model = estimator.from_training(
            train(np.empty((len(problem.live), 0)), labels, recipe, None, chained, fitted=fitted)
        )
        return model.answer(fitted.held_out).on, model.probabilities(fitted.held_out)


@memo
def _held_out_scores(problem: Problem, learner: str) -> np.ndarray:
    """One fit of each learner serves every goal and chain, and the blend."""
    if learner == "auto":
        parts = {key: _held_out_scores(problem, key) for key in track(learners_for(problem))}
        truth = _truth(problem, problem.live)
        truth = np.where(np.isnan(truth), sum(parts.values()) / len(parts), truth)
        return np.asarray(blend({key: Regression(None, None, each) for key, each in parts.items()}, truth).held_out)
    data, live = labelled_rows(problem), np.searchsorted(problem.labelled, problem.live)
    groups = group_codes(problem.groups(problem.live), len(live))
    return np.asarray(fit_learner(learner, data.X[live], data.labels.select(live), groups, problem.seed).held_out)
