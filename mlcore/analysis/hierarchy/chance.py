"""Whether a feature tells classes apart better than chance. Every ranking has a top, even one of pure noise."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.learners.linalg import dense

SHUFFLES, LEVEL = 99, 0.05
MOST_SHUFFLED_ROWS = 2000


def stands_out(X: Any, member: np.ndarray, seed: int = 0) -> np.ndarray:
    """The features that go with `member` (rows × classes) more than the best feature does once rows are shuffled.

    If no feature has anything to do with the classes, the chance that any stands out is about LEVEL.
    """
    rng = np.random.default_rng(seed)
    # Chance strengths hardly depend on the number of rows, so a sample of them sets the bar.
    rows = rng.permutation(len(member))[:MOST_SHUFFLED_ROWS]
    shuffles = (rng.permutation(len(rows)) for _ in range(SHUFFLES))
    best = sorted(strength.max() for strength in _strengths(X[rows], member[rows], shuffles))
    [found] = _strengths(X, member, [np.arange(len(member))])
    return found > best[-round(LEVEL * (SHUFFLES + 1))] * (1 + 1e-9)


def _strengths(X: Any, member: np.ndarray, orders: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """For each order of the rows: rows × each feature's squared correlation with the classes, weighed by variance."""
    mean, counts = np.ravel(X.mean(axis=0)), member.sum(axis=0)
    variance = np.ravel((X * X).mean(axis=0)) - mean**2
    scale = np.where(variance > 1e-12, variance, np.inf) * (counts @ (1 - counts / len(member)) or np.inf)
    classes, expected = sparse.csr_array(member.T, dtype=float), np.outer(counts, mean)
    for order in orders:
        moved = sparse.csr_array((classes.data, order[classes.indices], classes.indptr), classes.shape)
        yield ((dense(moved @ X) - expected) ** 2).sum(axis=0) / scale
