"""From the name of a rule, or a user's sequence, to an order."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlcore.chains.links.base import Order
from mlcore.chains.orders import frequency_order, gcc_order, ncc_order, order_positions
from mlcore.chains.search import search_order
from mlcore.chains.training import Training
from mlcore.evaluation.metrics import label_f1
from mlcore.learners.linalg import squared_distances
from mlcore.runtime.progress import track

RULES = ("gcc", "ncc", "random", "search", "frequency", "file", "locc", "none")
NEIGHBOURS = 10
LOCC_ROWS = 5000


def check_order(order: Any, names: tuple[str, ...]) -> str | list[int]:
    """A known rule's name, or column positions. Call it before any slow work."""
    if not isinstance(order, str):
        return order_positions(list(getattr(order, "order", order)), names)
    if order not in RULES:
        raise ValueError(f"Unknown order {order!r}. Give a sequence of labels or one of {', '.join(RULES)}.")
    return order


def apply_rule(
    rule: str | list[int],
    training: Training,
    features: Callable[[], Any],
    guide: Callable[[], Training],
    n: int = 4,
    measure: str = "joint",
    seed: int | None = 0,
) -> Order:
    """The order that `rule` makes from training rows.

    features: gives those rows' features. guide: gives a training with fast links, for a search to score moves on.
    """
    count = len(training.names)
    match rule:
        case list():
            return rule
        case "gcc":
            return gcc_order(training.known, measure).order
        case "ncc":
            return ncc_order(training.known, n, measure).order
        case "random":
            return np.random.default_rng(seed).permutation(count).tolist()
        case "search":
            return search_order(guide(), seed=seed)
        case "frequency":
            return frequency_order(training.known)
        case "file":
            return list(range(count))
        case "locc":
            return locc_order(features(), training.Y, seed)
    return None


def locc_order(X: Any, Y: np.ndarray, seed: int | None = 0) -> list[int]:
    """LOCC-style: first the labels best predicted (F1) by the vote of each row's ten nearest others.

    Beyond LOCC_ROWS rows, F1 is measured on a sample of them; their neighbours still come from all rows.
    """
    n = len(Y)
    asked = np.sort(np.random.default_rng(seed).permutation(n)[:LOCC_ROWS])
    count, votes = min(NEIGHBOURS, n - 1), []
    for rows in track(np.array_split(asked, min(-(-len(asked) * n // 20_000_000), len(asked)))):
        distances = squared_distances(X[rows], X)
        distances[np.arange(len(rows)), rows] = np.inf
        nearest = Y[np.argpartition(distances, count, axis=1)[:, :count]]
        votes.append((nearest == 1).sum(axis=1) > (nearest == 0).sum(axis=1))
    return np.lexsort((-np.nansum(Y, axis=0), -label_f1(Y[asked], np.vstack(votes)))).tolist()
