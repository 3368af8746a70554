"""Whether a feature tells classes apart better than chance. Every ranking has a top, even one of pure noise.

The evidence has two parts, which are shuffled apart. Between groups, each group is one observation and whole groups
change places. Within a group whose rows differ in class, its rows change places. Without groups, each row is a group.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.evaluation.folds import group_codes
from mlcore.learners.linalg import best_storage
from mlcore.runtime.progress import track

SHUFFLES, LEVEL = 99, 0.05
# Beyond these, the test takes a sample of the groups, and the largest classes.
MOST_GROUPS, MOST_CLASSES = 50_000, 24
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Evidence:
    """beyond_chance: per feature. association: features × tested classes, positive where high values go with one."""

    beyond_chance: np.ndarray
    association: np.ndarray


def evidence(X: Any, member: np.ndarray, groups: Any = None, seed: int = 0) -> Evidence:
    """Find the features that go with `member` (rows × classes) more than the best feature does after shuffling.

    If no feature has anything to do with the classes, the chance that any is found is at most LEVEL.
    """
    rng = np.random.default_rng(seed)
    codes = group_codes(groups, len(member))
    codes = np.arange(len(member)) if codes is None else codes
    member = member[:, np.sort(np.argsort(-member.sum(axis=0), kind="stable")[:MOST_CLASSES])]
    if codes.max() >= MOST_GROUPS:
        codes = rng.permutation(codes.max() + 1)[codes]
        rows = np.flatnonzero(codes < MOST_GROUPS)
        X, member, codes = X[rows], member[rows], codes[rows]
    parts = _Parts.of(best_storage(X), member.astype(float), codes)
    [association] = parts.associations([np.arange(len(parts.between_y))], [np.arange(len(parts.within_y))])

    at_once = max(CELLS_AT_ONCE // (max(X.shape) * member.shape[1]), 1)
    best = []
    for batch in track(np.array_split(np.arange(SHUFFLES), -(-SHUFFLES // at_once))):
        between = [rng.permutation(len(parts.between_y)) for _ in batch]
        within = [np.argsort(parts.within_codes + rng.random(len(parts.within_y))) for _ in batch]
        best += np.square(parts.associations(between, within)).sum(axis=2).max(axis=1).tolist()
    bar = sorted(best)[-round(LEVEL * (SHUFFLES + 1))]
    return Evidence(np.square(association).sum(axis=1) > bar * (1 + 1e-9) + 1e-9, association)


@dataclass(frozen=True)
class _Parts:
    """Features and classes between the groups, and within those that hold several classes, sorted by group.

    The features stay sparse: `between_x` is centred by taking away `weights` × `centre`. `spread` is the standard
    deviation of each feature's association over all shuffles.
    """

    between_x: Any
    weights: np.ndarray
    centre: np.ndarray
    between_y: np.ndarray
    within_x: Any
    within_y: np.ndarray
    within_codes: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, X: Any, Y: np.ndarray, codes: np.ndarray) -> "_Parts":
        if not sparse.issparse(X):
            X = X - X[0]  # A large offset would cost the sums of squares their precision.
        sizes = np.bincount(codes)
        averaging = sparse.csr_array((1 / sizes[codes], (codes, np.arange(len(codes)))))
        means_x, means_y = averaging @ X, averaging @ Y
        weights, weights_y = _equalising(X, means_x, sizes), _equalising(Y, means_y, sizes)
        centre = weights**2 @ means_x / (weights @ weights)
        between_x = sparse.diags_array(weights) @ means_x
        between_y = weights_y[:, None] * (means_y - weights_y**2 @ means_y / (weights_y @ weights_y))
        squares = (between_x * between_x).sum(axis=0)
        variance = (squares - centre**2 * (weights @ weights)) * np.square(between_y).sum() / max(len(sizes) - 1, 1)

        deviations = Y - means_y[codes]
        mixing = np.bincount(codes, np.square(deviations).sum(axis=1)) / np.maximum(sizes - 1, 1)
        rows = np.flatnonzero(mixing[codes] > 1e-12)
        rows = rows[np.argsort(codes[rows], kind="stable")]
        within_x = X[rows]
        variance += mixing[codes[rows]] @ (within_x * within_x) - (mixing * sizes) @ (means_x * means_x)
        spread = np.sqrt(np.where(variance > 1e-10 * squares, variance, np.inf))
        return cls(between_x, weights, centre, between_y, within_x, deviations[rows], codes[rows], spread)

    def associations(self, between: list[np.ndarray], within: list[np.ndarray]) -> np.ndarray:
        """Shuffles × features × classes, for these orders of the groups and of the rows within them."""
        moved = np.hstack([self.between_y[order] for order in between])
        products = self.between_x.T @ moved - np.outer(self.centre, self.weights @ moved)
        if len(self.within_y):
            products += self.within_x.T @ np.hstack([self.within_y[order] for order in within])
        return (products / self.spread[:, None]).reshape(len(products), len(between), -1).swapaxes(0, 1)


def _equalising(values: Any, means: Any, sizes: np.ndarray) -> np.ndarray:
    """A weight per group that gives the means of small and large groups one variance, so that they can change places.

    It is 1 if the rows of a group are alike, and the square root of its size if they are independent.
    """
    n_rows = sizes.sum()
    squares = (values * values).sum(axis=0)
    total, within = squares - (sizes @ means) ** 2 / n_rows, squares - sizes @ (means * means)
    varies = total > 1e-10 * squares
    if n_rows == len(sizes) or not varies.any():
        return np.ones(len(sizes))
    independence = min((within[varies] / total[varies]).mean() * (n_rows - 1) / (n_rows - len(sizes)), 1)
    return (1 - independence + independence / sizes) ** -0.5
