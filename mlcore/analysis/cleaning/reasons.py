"""Facts about the other rows that bear on one cell. Each can be checked by counting."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logit

from mlcore.analysis.cleaning.audit import Audit
from mlcore.learners.linalg import dense

MOST_NEAREST, ROWS_PER_NEAREST = 10, 6
# A tally is told if it is this far from the label's usual rate, in standard errors and in log-odds.
LEAST_ERRORS, LEAST_LOG_ODDS = 2.0, 0.5
MOST_TOLD = 2


@dataclass(frozen=True)
class Tally:
    """In how many rows a label is on, of some in which it is known."""

    on: int
    known: int


@dataclass(frozen=True)
class CellFacts:
    """A label's tally in the searched rows outside this row's group: all, the most similar, and some like this row.

    beside: among the rows that agree with this one on another label, by that label's position and value.
    alone: among the rows with no other label, if this is one.
    The last two are given only where they speak for the suspicion.
    """

    overall: Tally
    similar: Tally
    beside: dict[tuple[int, bool], Tally]
    alone: Tally | None


def cell_facts(found: Audit, row: int, label: int) -> CellFacts:
    """For the cell at these positions of the dataset."""
    labels, at = found.scored.labels, int(np.searchsorted(found.scope.rows, row))
    groups = found.scope.problem.groups(found.scope.rows)
    outside = np.arange(labels.shape[0]) != at
    if groups is not None:
        outside &= np.asarray(groups != groups[at])
    is_on = dense(labels.on[:, [label]]).ravel()
    known = outside & ~dense(labels.unknown[:, [label]]).ravel()

    def tally(rows: np.ndarray) -> Tally:
        return Tally(int((is_on & known)[rows].sum()), int(known[rows].sum()))

    overall, others = tally(outside), found.judged & (np.arange(labels.shape[1]) != label)
    has, blank = (dense(cells[[at]]).ravel() for cells in (labels.on, labels.unknown))

    def agreeing(rows: np.ndarray) -> np.ndarray:
        """For each label, how many of these rows have the value that this row has."""
        on, unknown = (rows.astype(int) @ cells for cells in (labels.on, labels.unknown))
        return np.where(has, on, rows.sum() - on - unknown)

    on, among = agreeing(is_on & known), agreeing(known)
    support = _support(on, among, overall, is_on[at]) * (others & ~blank)
    told = np.argsort(-support, kind="stable")[: min(MOST_TOLD, np.count_nonzero(support))]
    beside = {(int(k), bool(has[k])): Tally(int(on[k]), int(among[k])) for k in told}
    alone = tally(labels.on @ others.astype(int) == 0)
    is_alone = not (has & others).any() and _support(alone.on, alone.known, overall, is_on[at]) > 0
    return CellFacts(overall, tally(_nearest(found, at, outside)), beside, alone if is_alone else None)


def _support(on: Any, known: Any, overall: Tally, is_on: bool) -> np.ndarray:
    """How far, in log-odds, tallies lean away from a cell's value; 0 where that is little or could be chance."""
    rate, away = (overall.on + 0.5) / (overall.known + 1), -1 if is_on else 1
    lean = away * (logit((on + rate) / (known + 1)) - logit(rate))
    errors = away * (on - known * rate) / np.sqrt(np.maximum(known, 1) * rate * (1 - rate))
    return np.where((lean >= LEAST_LOG_ODDS) & (errors >= LEAST_ERRORS) & (is_on | (on > 1)), lean, 0)


def _nearest(found: Audit, at: int, among: np.ndarray) -> np.ndarray:
    """The places among the searched rows of those most like the one at this place."""
    if at not in found.nearest:
        X, candidates = found.scored.X, np.flatnonzero(among)
        point = (X[[at]].toarray() if sparse.issparse(X) else X[at]).ravel()
        distances = (found.squared_lengths - 2 * (X @ point))[candidates]
        count = min(MOST_NEAREST, len(candidates) // ROWS_PER_NEAREST)
        found.nearest[at] = candidates[np.argsort(distances, kind="stable")[:count]]
    return found.nearest[at]
