"""From the name of a rule, or a user's sequence, to an order."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mlcore.chains.links.base import NO_CHAIN, Order
from mlcore.chains.orders import Ordering, frequency_order, gcc_order, label_positions, ncc_order, order_positions
from mlcore.chains.search import search_order
from mlcore.chains.training import Training
from mlcore.data.labels import Labels
from mlcore.evaluation.metrics import label_f1
from mlcore.learners.linalg import squared_distances
from mlcore.runtime.progress import track

RULES = ("gcc", "ncc", "random", "search", "frequency", "file", "locc", "none")
MOST_CHAINED = 400
NEIGHBOURS = 10
LOCC_ROWS = 5000


def chained_positions(chosen: Sequence[Any] | None, labels: Labels, limited: bool = True) -> np.ndarray:
    """The ascending positions of the chosen labels, or of all, but if `limited` only the MOST_CHAINED commonest."""
    if chosen is not None:
        return np.unique(np.array(label_positions(list(chosen), labels.names), int))
    return np.sort(frequency_order(labels)[:MOST_CHAINED]) if limited else np.arange(labels.shape[1])


def check_order(order: Any, names: tuple[str, ...], chained: np.ndarray) -> str | list[int]:
    """A known rule's name, or the column positions of an order of the `chained` labels. Call it before slow work."""
    if not isinstance(order, str):
        return order_positions(order.order if isinstance(order, Ordering) else list(order), names, chained.tolist())
    if order not in RULES:
        raise ValueError(f"Unknown order {order!r}. Give a sequence of labels or one of {', '.join(RULES)}.")
    return order


def apply_rule(
    rule: str | list[int],
    training: Training,
    features: Callable[[], Any] | None = None,
    guide: Callable[[], Training] | None = None,
    n: int = 4,
    measure: str = "joint",
) -> Order:
    """The order that a rule makes of a training's chained labels.

    Parameters
    ----------
    rule : str or list of int
        As `check_order` gives it.
    training : Training
    features : callable, optional
        Gives the training rows' features, which "locc" needs.
    guide : callable, optional
        Gives a training with fast links for "search" to score moves on, in place of `training`.
    n, measure
        For "ncc" and "gcc".

    Returns
    -------
    sequence of int
        Column positions; empty for no chain.
    """
    if not isinstance(rule, str):
        return rule
    if rule == "none" or not len(training.chained):
        return NO_CHAIN
    labels, seed = training.chained_labels, training.recipe.seed
    match rule:
        case "search":
            return search_order(guide() if guide else training)
        case "gcc":
            within = gcc_order(labels, measure).order
        case "ncc":
            within = ncc_order(labels, n, measure).order
        case "random":
            within = np.random.default_rng(seed).permutation(labels.shape[1]).tolist()
        case "frequency":
            within = frequency_order(labels)
        case "locc":
            assert features is not None
            within = locc_order(features(), labels.dense(np.float32), seed)
        case _:
            within = list(range(labels.shape[1]))
    return training.chained[within].tolist()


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
