"""What every kind of link offers: trained once on some rows, it can be run in any order."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.evaluation.thresholds import Threshold
from mlcore.learners.estimator import Prediction
from mlcore.runtime.progress import checkpoint
from mlcore.runtime.threads import thread_map

# Column positions. A label that is left out sees the features alone, so the empty order is no chain.
Order = Sequence[int]
NO_CHAIN: Order = ()
# A label and its predecessors.
Place = tuple[int, tuple[int, ...]]
ORDERS_REMEMBERED = 24


class Links(ABC):
    """One model per label. Results are rows × labels in the caller's column order."""

    @abstractmethod
    def prepare(self, X: Any) -> Any:
        """The part of predicting these rows that no order changes."""

    @abstractmethod
    def scores(self, rows: Any, order: Order, threshold: Any = 0.5, given: np.ndarray | None = None) -> np.ndarray:
        """Each link's score for prepared `rows`, when each passes on whether its score exceeds `threshold`.

        `threshold` is a number, or one for each label. Where `given` is not NaN, it is passed on instead.
        """

    def fit(self, order: Order) -> float:
        """Train what `order` still needs. Returns the seconds of training that are particular to it."""
        return 0.0

    def run(self, rows: Any, order: Order, threshold: Threshold, given: np.ndarray | None = None) -> Prediction:
        """The scores of prepared `rows`, and the answers that `threshold` makes of them."""
        scores = self.scores(rows, order, threshold.value, given)
        return Prediction(threshold.apply(scores), scores, threshold.value)


class Link(ABC):
    """One label's trained model."""

    @abstractmethod
    def score(self, rows: Any, passed: np.ndarray) -> Any:
        """From prepared rows and the labels passed down so far (rows × all labels)."""


@dataclass(frozen=True)
class ConstantLink(Link):
    value: float

    def score(self, rows: Any, passed: np.ndarray) -> float:
        return self.value


class SeparateLinks(Links):
    """Links that are each a model of their own. They train on true labels, so they are independent and reusable."""

    def __init__(self, Y: np.ndarray) -> None:
        self.Y = Y
        self._trained: dict[Hashable, tuple[Link, float]] = {}

    @abstractmethod
    def train(self, places: list[Place]) -> list[tuple[Link, float]]:
        """The links of these labels after these predecessors, each with the seconds that it took."""

    def identity(self, label: int, before: tuple[int, ...]) -> Hashable:
        """What a link depends on: its label and the set of its predecessors."""
        return label, sum(1 << k for k in before)

    def fit(self, order: Order) -> float:
        return sum(seconds for _, seconds in self._links(order).values())

    def scores(self, rows: Any, order: Order, threshold: Any = 0.5, given: np.ndarray | None = None) -> np.ndarray:
        shape = (rows.shape[0], self.Y.shape[1])
        scores, passed = np.empty(shape, order="F"), np.zeros(shape, order="F")
        thresholds = np.broadcast_to(threshold, shape[1])
        for label, (link, _) in self._links(order).items():
            checkpoint()
            scores[:, label] = link.score(rows, passed)
            passed[:, label] = scores[:, label] > thresholds[label]
            if given is not None:
                np.copyto(passed[:, label], given[:, label], where=~np.isnan(given[:, label]))
        return scores

    def _links(self, order: Order) -> dict[int, tuple[Link, float]]:
        count, chain = self.Y.shape[1], tuple(map(int, order))
        places = [(label, chain[:position]) for position, label in enumerate(chain)]
        places += [(label, ()) for label in sorted(set(range(count)) - set(chain))]
        keys = {label: self.identity(label, before) for label, before in places}
        links = {label: self._trained.get(key) for label, key in keys.items()}
        for label in np.flatnonzero(self.Y.min(axis=0) == self.Y.max(axis=0)).tolist():
            links[label] = ConstantLink(float(self.Y[0, label])), 0.0
        if missing := [place for place in places if links[place[0]] is None]:
            links.update(zip((label for label, _ in missing), self.train(missing), strict=True))
        found = {label: link for label, link in links.items() if link}
        # Replaced whole, most recent last, so that a job on another thread never sees it half changed.
        fresh = {keys[label]: link for label, link in found.items()}
        older = [item for item in self._trained.items() if item[0] not in fresh]
        self._trained = dict(older[-ORDERS_REMEMBERED * count :]) | fresh
        return found


def train_each(train_one: Callable[[int, tuple[int, ...]], Link], places: list[Place]) -> list[tuple[Link, float]]:
    """`SeparateLinks.train` for links that are fitted one at a time, spread over threads."""

    def timed(place: Place) -> tuple[Link, float]:
        start = time.thread_time()
        return train_one(*place), time.thread_time() - start

    return thread_map(timed, places)
