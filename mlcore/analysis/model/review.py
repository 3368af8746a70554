"""One model's out-of-fold predictions under the user's thresholds, and their check on the held-back rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.method import Method
from mlcore.analysis.model.labels import average_precisions, label_table
from mlcore.analysis.model.leaderboard import Contest, predictions_of
from mlcore.analysis.model.methods import Model
from mlcore.analysis.model.predictions import Predictions, commonest, tested
from mlcore.analysis.model.settings import OwnThresholds
from mlcore.analysis.model.thresholds import with_thresholds
from mlcore.analysis.predict.labelling import joined, rounded, score_columns
from mlcore.analysis.problem import Problem
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.significance import Difference
from mlcore.runtime.cache import memo


@dataclass(frozen=True)
class Review:
    """`plain` are the model's own predictions, and `predictions` and the `labels` table follow `thresholds`."""

    model: Model
    goal: Goal
    thresholds: OwnThresholds
    plain: Predictions
    predictions: Predictions
    labels: pd.DataFrame

    def position(self, name: str | None) -> int:
        """Of the label with this name or, if there is none, of the one with the most mistakes."""
        names = self.predictions.problem.dataset.labels.names
        return (
            names.index(name) if name in names else int(np.argmax(self.labels["False alarms"] + self.labels["Misses"]))
        )

    def table(self, with_scores: bool = True) -> pd.DataFrame:
        """Each scored row with its recorded and predicted labels, then a 0/1 and a probability per label."""
        found, dataset = self.predictions, self.predictions.problem.dataset
        names, index = dataset.labels.names, dataset.row_names[found.rows]
        parts = [joined(found.truth == 1, names).rename("recorded labels"), joined(found.on, names)]
        if with_scores:
            parts.append(pd.DataFrame(found.on.astype(np.int8), columns=list(names)))
            parts.append(pd.DataFrame(rounded(found.probabilities), columns=score_columns(names)))
        return pd.concat(parts, axis=1).set_axis(index.rename(index.name or "row"))


@dataclass(frozen=True)
class Confirmation:
    """The goal's metric on the held-back rows with its interval, and its lead over always giving the commonest."""

    rows: int
    score: Difference
    over_floor: Difference


def review(contest: Contest, model: Model, thresholds: OwnThresholds) -> Review:
    plain, present = predictions_of(contest, model), set(contest.problem.dataset.labels.names)
    thresholds = tuple(pair for pair in thresholds if pair[0] in present)
    predictions = with_thresholds(plain, thresholds)
    labels = label_table(predictions, average_precisions(contest.problem.dataset, plain))
    return Review(model, contest.goal, thresholds, plain, predictions, labels)


def confirmation(problem: Problem, method: Method, goal: Goal, thresholds: OwnThresholds) -> Confirmation:
    """Train on the live rows alone, and score the held-back ones."""
    found = with_thresholds(_held_back(problem, method), thresholds)
    over_floor = found.difference(commonest(problem, goal, problem.held_back), goal)
    return Confirmation(len(found.rows), found.difference(None, goal), over_floor)


def confirmed_for(found: Review) -> tuple[object, ...]:
    """What counts as one use of the held-back rows."""
    return "model", found.model.method.digest, found.goal, found.thresholds


def chosen_model(offered: dict[str, Model], analysis: Analysis, winner: Model) -> Model:
    return offered.get(analysis.export.model or "", winner)


@memo
def _held_back(problem: Problem, method: Method) -> Predictions:
    return tested(problem, method, problem.live, problem.held_back)
