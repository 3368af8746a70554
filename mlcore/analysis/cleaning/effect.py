"""What the decisions do to a model, measured on rows whose labels they did not touch."""

from dataclasses import dataclass

import numpy as np

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.cleaning.audit import scored_rows
from mlcore.analysis.cleaning.decisions import all_mends
from mlcore.analysis.cleaning.mending import mended
from mlcore.analysis.cleaning.settings import Mends
from mlcore.analysis.problem import Problem, hierarchy_problem
from mlcore.data.dataset import Dataset
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS, flat_score
from mlcore.evaluation.significance import Difference, pooled_difference
from mlcore.evaluation.thresholds import tune_threshold
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import track


@dataclass(frozen=True)
class MendEffect:
    """The goal's metric on the held-back rows, for one learner trained without and with the decisions."""

    goal: Goal
    before: float
    after: float
    difference: Difference


def before_and_after(as_read: Dataset, analysis: Analysis) -> tuple[Problem, Problem]:
    """The dataset without any decision on a cell and with all of them, both in the mended vocabulary."""
    mends = all_mends(analysis)
    before, after = (hierarchy_problem(mended(as_read, each), analysis) for each in (Mends(names=mends.names), mends))
    return before, after


def use_of(analysis: Analysis) -> tuple[object, ...]:
    """What tells this use of the held-back rows from others. Applying decisions does not change it."""
    return "cleaning", analysis.goal, sorted({each[:2]: each.on for each in all_mends(analysis).cells}.items())


@memo
def effect(before: Problem, after: Problem, goal: Goal) -> MendEffect:
    """The held-back rows keep the labels of the file, so that no model is marked on answers that it suggested."""
    test = before.held_back
    truth, answers = before.Y(test), []
    for problem in track((before, after)):
        scored = scored_rows(problem, np.setdiff1d(problem.live, test), False)
        threshold = tune_threshold(scored.labels.dense(np.float32), np.asarray(scored.fit.held_out), None, goal)
        X = scored.prepare.transform(before.dataset.feature_rows(test))
        answers.append(threshold.apply(scored.fit.model.predict(X)))

    def gap(rows: np.ndarray) -> float:
        return flat_score(truth[rows], answers[1][rows], goal) - flat_score(truth[rows], answers[0][rows], goal)

    difference = pooled_difference(gap, len(test), before.groups(test), FLAT_METRICS[goal].higher_is_better)
    return MendEffect(goal, flat_score(truth, answers[0], goal), flat_score(truth, answers[1], goal), difference)
