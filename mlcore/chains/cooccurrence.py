"""How often two labels go together, over the rows where both are known."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.data.labels import Labels
from mlcore.learners.linalg import inner_products

ORDERING_MEASURES = ("joint", "agreement", "jaccard", "phi")
MEASURES = (*ORDERING_MEASURES, "conditional")


@dataclass(frozen=True)
class PairCounts:
    """For labels i and j, the rows with both on, with i on and j known, and with both known."""

    both: np.ndarray
    first: np.ndarray
    known: np.ndarray

    def table(self, i: int, j: int) -> np.ndarray:
        """The 2 × 2 counts: i on and off down, j on and off across."""
        both, first, second = self.both[i, j], self.first[i, j], self.first[j, i]
        return np.array([[both, first - both], [second - both, self.known[i, j] - first - second + both]], int)

    def measure(self, name: str) -> np.ndarray:
        both, first, second, known = self.both, self.first, self.first.T, self.known
        match name:
            case "joint":
                top, bottom = both, known
            case "agreement":
                top, bottom = known - first - second + 2 * both, known
            case "jaccard":
                top, bottom = both, first + second - both
            case "phi":
                spread = first * (known - first)
                top, bottom = known * both - first * second, np.sqrt(spread * spread.T)
            case "conditional":
                top, bottom = both, first
            case _:
                raise ValueError(f"Unknown measure {name!r}. Choose from {', '.join(MEASURES)}.")
        values = np.divide(top, bottom, out=np.zeros(both.shape), where=bottom > 0)
        np.fill_diagonal(values, 0)
        return values


def pair_counts(labels: Labels) -> PairCounts:
    on = labels.on.T.astype(float)
    both = inner_products(on)
    first = np.broadcast_to(labels.positives[:, None].astype(float), both.shape)
    known = np.broadcast_to(float((~labels.unlabelled).sum()), both.shape)
    if labels.unknown.nnz:
        unknown = labels.unknown.T.astype(float)
        neither = inner_products(unknown)
        first = first - inner_products(on, unknown)
        known = known - neither.diagonal() - neither.diagonal()[:, None] + neither
    return PairCounts(both, first, known)


def cooccurrence(Y: Any, measure: str = "joint") -> np.ndarray:
    """How strongly each pair of labels goes together, over the rows where both are known.

    Parameters
    ----------
    Y : array, sparse matrix or DataFrame of shape (rows, labels), or list of tag lists
        Cells are 1, 0 or NaN for unknown.
    measure : str, default "joint"
        "joint" is the share of rows with both labels on, and "agreement" the share with both on or both off. "jaccard"
        is both on ÷ either on, "phi" their correlation, and "conditional" P(column | row).

    Returns
    -------
    ndarray of shape (labels, labels)
        0 on the diagonal and wherever the measure is undefined.

    Examples
    --------
    >>> cooccurrence([[1, 1], [1, 0]])
    array([[0. , 0.5],
           [0.5, 0. ]])
    """
    return pair_counts(Labels.of(Y)).measure(measure)
