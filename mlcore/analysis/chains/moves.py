"""What moving one label would score, at every place where it could land."""

from dataclasses import dataclass

import numpy as np

from mlcore.analysis.chains.editing import counted_orders
from mlcore.analysis.chains.scoring import fold_mean, scorer, scores
from mlcore.analysis.chains.settings import Names, Rule
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import Problem
from mlcore.evaluation.significance import paired_difference
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import track

BEST_MOVES = 3
# Scoring an order costs about as much as passing over its cells, and over this many more for each label.
CELLS_PER_LINK = 1500
MOST_SURVEYED_CELLS = 2_000_000_000


@dataclass(frozen=True)
class Landings:
    """For one label, by the position that it is moved to.

    scores: what the page would show.
    gains: how much the move alone improves the score. noise: half the width of that gain's 95% interval over the folds.
    """

    scores: np.ndarray
    gains: np.ndarray
    noise: np.ndarray

    @property
    def best(self) -> list[int]:
        """The positions that gain most, if any gain."""
        ranked = np.argsort(-self.gains, kind="stable")[:BEST_MOVES]
        return ranked[self.gains[ranked] > 1e-12].tolist()


def can_survey(problem: Problem) -> bool:
    """Whether every move of every label can be scored in well under a minute."""
    count = len(problem.dataset.labels.names)
    return count**3 * (len(problem.live) + CELLS_PER_LINK) <= MOST_SURVEYED_CELLS


@memo
def landings(problem: Problem, setup: Setup, rule: Rule, order: Names, labels: Names) -> dict[str, Landings]:
    """For each of `labels`.

    The page scores a rule's order as the rule. Gains compare fixed orders, or that offset would pass for a move's gain.
    """
    found, rules = {}, counted_orders(problem, rule)
    for label in track(labels):
        others = tuple(name for name in order if name != label)
        folds = _fold_scores(problem, setup, label, others)
        gaps = [paired_difference(row, folds[order.index(label)]) for row in folds]
        changes, noise = np.nan_to_num([(gap.mean, gap.high - gap.mean) for gap in gaps]).T
        shown = [
            scores(problem, setup, rules[moved], rule).mean() if moved in rules else fold_mean(row)
            for moved, row in zip(_placed(label, others), folds, strict=True)
        ]
        found[label] = Landings(np.array(shown), changes if setup.metric.higher_is_better else -changes, noise)
    return found


def best_moves(found: dict[str, Landings]) -> dict[str, int]:
    """The labels whose best move gains most, each with the position that it should take."""
    moves = {label: each.best[0] for label, each in found.items() if each.best}
    ranked = sorted(moves, key=lambda label: -found[label].gains[moves[label]])
    return {label: moves[label] for label in ranked[:BEST_MOVES]}


@memo
def _fold_scores(problem: Problem, setup: Setup, label: str, others: Names) -> np.ndarray:
    """Positions × folds. Moving the label leaves these as they are."""
    fitted = scorer(problem, setup)
    return np.array([fitted.fold_scores(order) for order in track(_placed(label, others))])


def _placed(label: str, others: Names) -> list[Names]:
    return [(*others[:position], label, *others[position:]) for position in range(len(others) + 1)]
