"""What speaks for each cell being on, apart from its own value: its held-out score, and the rest of its row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from mlcore.incomplete.tuning import known_rate
from mlcore.runtime.progress import track

FOLDS = 8
MOST_TELLERS = 600  # the commonest labels, which are the ones allowed to tell on others
BLOCK_CELLS = 500_000
SMALL_SCORE = 0.05  # scores count by their differences below this, and by their ratios above it
TURNING_TERMS = 2  # the last ones, which let the chance stop falling where a score is below 0


@dataclass(frozen=True)
class CellEvidence:
    """Labels, their held-out scores, and what the other labels of a row add to each. All are rows × labels.

    by_surprise: from how far the other labels are from their scores, as in ILDLR's conditional mean.
    by_presence: from how far they are from their base rates, which holds even where the scores are poor.
    """

    Y: np.ndarray
    scores: np.ndarray
    rates: np.ndarray
    by_surprise: np.ndarray
    by_presence: np.ndarray

    @classmethod
    def of(
        cls, Y: np.ndarray, scores: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> "CellEvidence":
        """Every label must be on in some row and off in another."""
        units = np.arange(len(Y)) if groups is None else groups
        fold, rates = rng.permutation(units.max() + 1)[units] % FOLDS, known_rate(Y)
        tellers = np.sort(np.argsort(-(Y == 1).sum(axis=0), kind="stable")[:MOST_TELLERS])
        added = (from_other_labels(np.nan_to_num(Y - expected), tellers, fold) for expected in (scores, rates))
        return cls(Y, scores, rates, *added)

    @property
    def conditional(self) -> np.ndarray:
        """Each cell's mean, given the features and the rest of its row."""
        return self.scores + self.by_surprise

    @property
    def unexplained(self) -> float:
        """The share of the known cells' variance that their conditional means leave, from 0 to 1."""
        left, whole = (np.nansum((self.Y - means) ** 2) for means in (self.conditional.clip(0, 1), self.rates))
        return min(float(left / whole), 1)

    def terms(self) -> Iterator[tuple[slice, list[np.ndarray]]]:
        """For each block of rows, the terms of the cells' log-odds. The first is the conditional mean."""
        height = max(BLOCK_CELLS // self.Y.shape[1], 1)
        for start in range(0, len(self.Y), height):
            rows = slice(start, start + height)
            yield rows, self._terms(rows)

    def _terms(self, rows: slice) -> list[np.ndarray]:
        scores, Y = self.scores[rows], self.Y[rows]
        conditional, likely = scores + self.by_surprise[rows], scores.clip(0, 1)
        on = np.where(np.isnan(Y), likely, Y)
        others_on, damped = _without_own(on), [np.arcsinh(each / SMALL_SCORE) for each in (conditional, scores)]
        return [
            conditional,
            scores,
            *damped,
            np.arcsinh(self.by_presence[rows] / np.sqrt(self.rates * (1 - self.rates))),
            np.broadcast_to(logit(self.rates), Y.shape),
            # Rows tend to have a usual number of labels, so a cell competes with those that are on or could be.
            np.maximum(1 - others_on, 0),
            np.log1p(others_on),
            np.log(SMALL_SCORE + _without_own(likely * on)),
            np.log(SMALL_SCORE + _without_own(likely**2 * (1 - on))),
            *(np.minimum(each, 0) for each in damped),
        ]


def from_other_labels(values: np.ndarray, tellers: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """Each column as ridge regression predicts it from the other `tellers` columns, learned outside its row's fold.

    Learned on all rows, a wrong cell of a rare label would be explained by its own row.
    """
    told, result = values[:, tellers], np.empty_like(values)
    products = (told.T @ values).astype(float)
    squares = np.diag(products[:, tellers])
    penalty = (2 * len(tellers) / len(values) + 0.02) * (squares + squares.mean()) / 2 + 1e-6
    for k in track(np.unique(fold)):
        rows = fold == k
        outside = products - told[rows].T @ values[rows]
        precision = np.linalg.inv(outside[:, tellers] + np.diag(penalty))
        weights = precision @ outside
        weights[:, tellers] = np.eye(len(tellers)) - precision / np.diag(precision)
        result[rows] = told[rows] @ weights.astype(values.dtype)
    return result


def _without_own(values: np.ndarray) -> np.ndarray:
    """For each cell, the sum of the others in its row."""
    return np.maximum(values.sum(axis=1, keepdims=True) - values, 0)
