"""What every kind of link offers: trained once on some rows, it can be run in any order."""

import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.evaluation.thresholds import Threshold
from mlcore.runtime.progress import checkpoint
from mlcore.runtime.threads import thread_map

# None is no chain: each label sees the features alone.
Order = Sequence[int] | None
Place = tuple[int, tuple[int, ...]]
ORDERS_REMEMBERED = 24


@dataclass(frozen=True)
class Answers:
    """Rows × labels in the caller's column order. The learner's own rule is a score above 0.5."""

    scores: np.ndarray
    on: np.ndarray


class Links(ABC):
    @abstractmethod
    def prepare(self, X: Any) -> Any:
        """The part of predicting these rows that no order changes."""

    @abstractmethod
    def scores(self, rows: Any, order: Order, cut: float, given: np.ndarray | None) -> np.ndarray:
        """Each link's score for prepared `rows`, when each passes on whether its score exceeds `cut`."""

    def fit(self, order: Order) -> float:
        """Train what `order` still needs. Returns the seconds of training that are particular to it."""
        return 0.0

    def run(self, rows: Any, order: Order, cut: Threshold, given: np.ndarray | None = None) -> Answers:
        """Pass prepared `rows` down the chain. Where `given` is not NaN, later links get it in place of the answer."""
        scores = self.scores(rows, order, cut.value, given)
        return Answers(scores, cut.apply(scores))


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
    def train_one(self, label: int, before: tuple[int, ...]) -> Link: ...

    def train(self, places: list[Place]) -> list[tuple[Link, float]]:
        """The links of these labels after these predecessors, each with the seconds that it took."""

        def timed(place: Place) -> tuple[Link, float]:
            start = time.thread_time()
            return self.train_one(*place), time.thread_time() - start

        return thread_map(timed, places)

    def identity(self, label: int, before: tuple[int, ...]) -> Hashable:
        """What a link depends on: its label and the set of its predecessors."""
        return label, sum(1 << k for k in before)

    def fit(self, order: Order) -> float:
        return sum(seconds for _, seconds in self._links(order).values())

    def scores(self, rows: Any, order: Order, cut: float, given: np.ndarray | None) -> np.ndarray:
        shape = (rows.shape[0], self.Y.shape[1])
        scores, passed = np.empty(shape, order="F"), np.zeros(shape, order="F")
        for label, (link, _) in self._links(order).items():
            checkpoint()
            scores[:, label] = link.score(rows, passed)
            passed[:, label] = scores[:, label] > cut
            if given is not None:
                np.copyto(passed[:, label], given[:, label], where=~np.isnan(given[:, label]))
        return scores

    def _links(self, order: Order) -> dict[int, tuple[Link, float]]:
        count = self.Y.shape[1]
        places = (
            [(j, ()) for j in range(count)] if order is None else [(j, tuple(order[:p])) for p, j in enumerate(order)]
        )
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
