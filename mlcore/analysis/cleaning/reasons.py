"""Facts about the other rows that bear on one cell. Each can be checked by counting."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlcore.analysis.cleaning.audit import Audit
from mlcore.learners.linalg import dense

MOST_NEAREST, ROWS_PER_NEAREST = 10, 6
LEAST_ROWS = 5
LEAST_LOG_ODDS = 1.0  # how far a tally must be from the label's usual rate to be worth telling
MOST_TOLD = 2


@dataclass(frozen=True)
class Tally:
    """In how many rows a label is on, of some in which it is known."""

    on: int
    known: int

    @property
    def log_odds(self) -> float:
        return float(np.log((self.on + 0.5) / (self.known - self.on + 0.5)))


@dataclass(frozen=True)
class CellFacts:
    """A label's tally in the searched rows outside this row's group: all, the most similar, and some like this row.

    beside: among the rows that have another label of this row, by that label's position.
    alone: among the rows with no other label, if this is one.
    The last two are given only where they speak for the suspicion.
    """

    overall: Tally
    similar: Tally
    beside: dict[int, Tally]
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

    def support(among: Tally) -> float:
        """How far a tally leans the way of the suspicion."""
        lean = among.log_odds - overall.log_odds
        expected = among.known * overall.on / max(overall.known, 1)
        # A tally of 0 says nothing where less than a few were to be expected.
        if among.known < LEAST_ROWS or max(among.on, expected) < 2:
            return 0.0
        return -lean if is_on[at] else lean

    overall, others = tally(outside), found.judged & (np.arange(labels.shape[1]) != label)
    own = [int(k) for k in labels.on[[at]].indices if others[k]]
    with_each = dense(labels.on[:, own])
    beside = {k: tally(with_each[:, place]) for place, k in enumerate(own)}
    told = sorted((k for k in own if support(beside[k]) >= LEAST_LOG_ODDS), key=lambda k: -support(beside[k]))
    alone = None if own or not others.any() else tally(labels.on @ others.astype(int) == 0)
    if alone and support(alone) < LEAST_LOG_ODDS:
        alone = None
    return CellFacts(overall, tally(_nearest(found, at, outside)), {k: beside[k] for k in told[:MOST_TOLD]}, alone)


def _nearest(found: Audit, at: int, among: np.ndarray) -> np.ndarray:
    """The places among the searched rows of those most like the one at this place."""
    if at not in found.nearest:
        X, candidates = found.scored.X, np.flatnonzero(among)
        point = (X[[at]].toarray() if sparse.issparse(X) else X[at]).ravel()
        distances = (found.squared_lengths - 2 * (X @ point))[candidates]
        count = min(MOST_NEAREST, len(candidates) // ROWS_PER_NEAREST)
        found.nearest[at] = candidates[np.argsort(distances, kind="stable")[:count]]
    return found.nearest[at]
