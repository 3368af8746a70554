"""How a mistake at one link spreads down the chain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.chains.scoring import fold_mean, scorer
from mlcore.analysis.chains.settings import Names, Rule
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import Problem
from mlcore.chains.orders import order_positions
from mlcore.chains.scorer import Fold
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import flat_score, label_f1
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import track

OFFERED_ROWS = 200


@dataclass(frozen=True)
class Propagation:
    """A chain that is fed its own answers, as in use, and one that is fed the true earlier labels.

    f1: of each link's own answers, in the columns "predicted" and "true".
    score, helped_score: the goal's metric both ways.
    rows: positions worth tracing. Those that true labels help most come first.
    """

    f1: pd.DataFrame
    score: float
    helped_score: float
    goal: Goal
    rows: list[int]


@dataclass(frozen=True)
class Passage:
    """One row's way down the chain, by label in chain order.

    answers: what each link passes on.
    added: the label that the last step turns on, where no link is on and every row must get one.
    """

    scores: pd.Series
    answers: pd.Series
    added: str | None

    @property
    def labels(self) -> pd.Series:
        """The row's final labels."""
        return self.answers | (self.answers.index == self.added)


@dataclass(frozen=True)
class Trace:
    """One row before and after some links are flipped. `last_step` is whether every row must get a label."""

    before: Passage
    after: Passage
    flipped: Names
    truth: pd.Series
    thresholds: pd.Series
    last_step: bool

    @property
    def changed(self) -> list[str]:
        """The links that answer otherwise because of the flips."""
        differs = self.after.answers != self.before.answers
        return [name for name in differs.index[differs] if name not in self.flipped]

    @property
    def wrong(self) -> list[str]:
        return list(self.truth.index[self.truth.notna() & (self.after.labels != (self.truth == 1))])


@memo
def propagation(problem: Problem, setup: Setup, rule: Rule, order: Names, scored: str | Names) -> Propagation:
    """`scored` is the order, or the rule that made it. The links are listed in `order`."""
    fitted = scorer(problem, setup)
    folds, orders = fitted.folds, fitted.orders(scored, rule.n, rule.measure)
    truth, answers, means = np.vstack([fold.truth for fold in folds]), {}, {}
    for fed in track(("predicted", "true")):
        runs = [fold.run(each, fold.truth if fed == "true" else None) for fold, each in zip(folds, orders, strict=True)]
        answers[fed] = np.vstack([run.scores > run.threshold for run in runs])
        by_fold = [flat_score(fold.truth, run.on, setup.goal) for fold, run in zip(folds, runs, strict=True)]
        means[fed] = fold_mean(np.array(by_fold))
    f1 = pd.DataFrame({fed: label_f1(truth, on) for fed, on in answers.items()}, list(fitted.names)).loc[list(order)]
    rows = np.concatenate([fold.split[1] for fold in folds])
    rescued = (answers["true"] == truth).sum(axis=1) - (answers["predicted"] == truth).sum(axis=1)
    offered = rows[np.lexsort((rows, -rescued))[:OFFERED_ROWS]].tolist()
    return Propagation(f1, means["predicted"], means["true"], setup.goal, offered)


@memo
def trace(problem: Problem, setup: Setup, order: Names, row: int, flipped: Names) -> Trace:
    """A live row, scored by the fold that did not train on it."""
    fitted = scorer(problem, setup)
    fold = next(fold for fold in fitted.folds if row in fold.split[1])
    i, positions = int(np.flatnonzero(fold.split[1] == row)[0]), order_positions(order, fitted.names)
    threshold, flipped = fold.training.threshold, tuple(name for name in order if name in flipped)
    thresholds = pd.Series(np.broadcast_to(threshold.value, len(order))[positions], list(order))
    before, after = (_passage(fold, i, positions, thresholds, flips) for flips in ((), flipped))
    truth = pd.Series(fold.truth[i, positions], list(order))
    return Trace(before, after, flipped, truth, thresholds, threshold.at_least_one)


def _passage(fold: Fold, i: int, positions: list[int], thresholds: pd.Series, flipped: Names) -> Passage:
    """A flipped link passes on the opposite of what it would say after the flips before it."""
    names, given = thresholds.index, np.full(fold.truth.shape, np.nan, np.float32)
    scores = pd.Series(fold.run(positions).scores[i, positions], names)
    for name in flipped:
        given[i, positions[names.get_loc(name)]] = not scores[name] > thresholds[name]
        scores = pd.Series(fold.run(positions, given).scores[i, positions], names)
    flips = names.isin(flipped)
    answers = (scores > thresholds) != flips
    # The last step does not undo a flip. Among equal scores it takes the earlier column.
    by_column = np.argsort(positions)
    candidates = scores.iloc[by_column][~flips[by_column]]
    needed = fold.training.threshold.at_least_one and not answers.any() and len(candidates) > 0
    return Passage(scores, answers, candidates.idxmax() if needed else None)
