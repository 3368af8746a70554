"""Hiding known labels, to measure how well they are recovered.

Each function takes labels of 1, 0 and NaN and returns which cells to hide. With one seed, a larger share hides the same
cells and more.
"""

import numpy as np


def random_cells(Y: np.ndarray, share: float, seed: int = 0) -> np.ndarray:
    """Each known cell with probability `share`."""
    return (np.random.default_rng(seed).random(Y.shape, np.float32) < share) & ~np.isnan(Y)


def positives(Y: np.ndarray, share: float, seed: int = 0) -> np.ndarray:
    """Each cell that is on with probability `share`. These are to be shown as 0, not as unknown."""
    return random_cells(Y, share, seed) & (Y == 1)


def whole_rows(Y: np.ndarray, share: float, seed: int = 0) -> np.ndarray:
    """Every known cell of `share` of the rows, but never of all rows."""
    hidden = np.random.default_rng(seed).permutation(len(Y)) < min(round(share * len(Y)), len(Y) - 1)
    return hidden[:, None] & ~np.isnan(Y)


def whole_labels(Y: np.ndarray, share: float, seed: int = 0) -> np.ndarray:
    """Every known cell of `share` of the labels, but never of all labels."""
    return whole_rows(Y.T, share, seed).T


def keep_k_positives(Y: np.ndarray, k: int, seed: int = 0) -> np.ndarray:
    """The paper's mask. A row keeps half its labels: `k` that are on and the rest off, as far as it has them."""
    order = np.random.default_rng(seed).permuted(np.broadcast_to(np.arange(Y.shape[1]), Y.shape), axis=1)
    shuffled = np.take_along_axis(Y, order, axis=1)
    on, off = shuffled == 1, shuffled == 0
    kept = on & (on.cumsum(axis=1) <= k)
    kept |= off & (off.cumsum(axis=1) <= -(-Y.shape[1] // 2) - kept.sum(axis=1, keepdims=True))
    hidden = np.empty(Y.shape, bool)
    np.put_along_axis(hidden, order, (on | off) & ~kept, axis=1)
    return hidden
