"""Would more labelled rows help? The same test rows are predicted from ever more training rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.method import Method
from mlcore.analysis.model.predictions import Predictions, tested
from mlcore.analysis.problem import Problem
from mlcore.data.errors import DataError
from mlcore.evaluation.folds import group_codes
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.significance import Difference
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import track

SHARES = (0.125, 0.25, 0.5, 1)
FEWEST_TRAINING_ROWS = 10
ENOUGH_TEST_ROWS, MOST_FOLDS = 300, 3


@dataclass(frozen=True)
class LearningCurve:
    """`table` has the score, with its interval, by the number of training rows. `gain` is that of the last doubling."""

    goal: Goal
    test_rows: int
    table: pd.DataFrame
    gain: Difference


@memo
def learning_curve(problem: Problem, method: Method, goal: Goal) -> LearningCurve:
    """As many folds are used as give enough test rows. Each training set holds the smaller ones, in whole groups."""
    splits = problem.splits[:MOST_FOLDS]
    splits = splits[: int(np.searchsorted(np.cumsum([len(test) for _, test in splits]), ENOUGH_TEST_ROWS)) + 1]
    plans = [[(_share_of(problem, train, share), test) for train, test in splits] for share in SHARES]
    sizes = {round(np.mean([len(train) for train, _ in plan])): plan for plan in plans}
    sizes = {size: plan for size, plan in sizes.items() if size >= FEWEST_TRAINING_ROWS}
    if len(sizes) < 2:
        raise DataError("There are too few labelled rows, or groups, to see what fewer of them would do.")
    found = {}
    for size, plan in track(sizes.items(), "Training on more and more rows"):
        parts = [tested(problem, method, train, test) for train, test in track(plan)]
        rows, on = np.concatenate([part.rows for part in parts]), np.vstack([part.on for part in parts])
        found[size] = Predictions(problem, rows, on, on, "")
    scores = {size: each.difference(None, goal) for size, each in found.items()}
    lines = [(score.mean, score.low, score.high) for score in scores.values()]
    table = pd.DataFrame(lines, pd.Index(list(scores), name="Training rows"), ["Score", "Low", "High"]).clip(0, 1)
    *_, half, whole = found.values()
    return LearningCurve(goal, len(whole.rows), table, whole.difference(half, goal))


def _share_of(problem: Problem, rows: np.ndarray, share: float) -> np.ndarray:
    codes = group_codes(problem.groups(rows), len(rows))
    codes = np.arange(len(rows)) if codes is None else codes
    ranks = np.random.default_rng(problem.seed).permutation(codes.max() + 1)
    return rows[ranks[codes] < np.ceil(share * len(ranks))]
