"""GCC and NCC: chain orders from label co-occurrence (Lai, Luo and Ma 2021).

Ties go to the label with more positives, then to the earlier column.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

import numpy as np

from mlcore.chains.cooccurrence import ORDERING_MEASURES, pair_counts
from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.runtime.phrases import listed
from mlcore.runtime.progress import checkpoint

TIE = 1e-12


@dataclass(frozen=True)
class Step:
    """Why one label was placed.

    kind: "head", the first label, where the candidates are the labels of the strongest pairs and each scores its
        strongest other link; "pair", scored by the measure with the last label; "context", scored by NCC.
    context: the placed labels that the scores rest on. rows: how many rows have all of them on.
    dropped: the older context labels that NCC gave up because every candidate scored 0.
    """

    label: int
    kind: Literal["head", "pair", "context"]
    context: tuple[int, ...]
    rows: int
    candidates: np.ndarray
    scores: np.ndarray
    dropped: tuple[int, ...] = ()

    @property
    def score(self) -> float:
        return float(self.scores[self.candidates == self.label][0])


@dataclass(frozen=True)
class Ordering:
    """`order` holds column positions; `steps` has one entry for each."""

    order: list[int]
    steps: tuple[Step, ...]
    label_names: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [self.label_names[j] for j in self.order]


def gcc_order(Y: Any, measure: str = "joint") -> Ordering:
    """Start with the strongest pair, then keep appending the label that goes most with the last one.

    Parameters
    ----------
    Y : array, sparse matrix or DataFrame of shape (rows, labels), or list of tag lists
        Cells are 1, 0 or NaN for unknown.
    measure : {"joint", "agreement", "jaccard", "phi"}, default "joint"
        See `cooccurrence`.

    Returns
    -------
    Ordering

    Examples
    --------
    >>> gcc_order([[0, 1, 1], [0, 1, 1], [1, 0, 1]]).order
    [2, 1, 0]
    """
    return OrderBuilder(Y, measure).gcc()


def ncc_order(Y: Any, n: int = 4, measure: str = "joint") -> Ordering:
    """Start with the strongest pair, then keep appending the label likeliest given that the last n − 1 are on.

    Parameters
    ----------
    Y : array, sparse matrix or DataFrame of shape (rows, labels), or list of tag lists
        Cells are 1, 0 or NaN for unknown.
    n : int, default 4
        At least 2.
    measure : {"joint", "agreement", "jaccard", "phi"}, default "joint"
        See `cooccurrence`.

    Returns
    -------
    Ordering

    Examples
    --------
    >>> ncc_order([[0, 1, 1], [0, 1, 1], [1, 0, 1]], n=3).order
    [2, 1, 0]
    """
    return OrderBuilder(Y, measure).ncc(n)


class OrderBuilder:
    """Counts the pairs once, for any number of orders."""

    def __init__(self, Y: Any, measure: str = "joint") -> None:
        if measure not in ORDERING_MEASURES:
            raise ValueError(f"Cannot order by {measure!r}. Choose from {', '.join(ORDERING_MEASURES)}.")
        self.labels = Labels.of(Y)
        if not self.labels.shape[1]:
            raise DataError("There are no labels to order.")
        self.counts = pair_counts(self.labels)
        self.strength = self.counts.measure(measure)

    def gcc(self) -> Ordering:
        return self._build(self._pair_step)

    def ncc(self, n: int = 4) -> Ordering:
        if not isinstance(n, Integral) or n < 2:
            raise ValueError(f"NCC needs a whole number n of at least 2, not {n!r}.")
        by_label = self.labels.on.tocsc()
        rows_of = np.split(by_label.indices, by_label.indptr[1:-1])
        return self._build(lambda placed, left: self._context_step(placed[1 - n :], left, rows_of))

    def _build(self, next_step: Callable[[list[int], np.ndarray], Step]) -> Ordering:
        steps = [self._head_step()]
        placed, left = [steps[0].label], np.delete(np.arange(len(self.strength)), steps[0].label)
        while len(left):
            checkpoint()
            steps.append((self._pair_step if len(placed) == 1 else next_step)(placed, left))
            placed.append(steps[-1].label)
            left = left[left != placed[-1]]
        return Ordering(placed, tuple(steps), self.labels.names)

    def _head_step(self) -> Step:
        count = len(self.strength)
        links = np.sort(self.strength[~np.eye(count, dtype=bool)].reshape(count, count - 1), axis=1)
        candidates = np.flatnonzero(links[:, -1] >= links.max() - TIE) if count > 1 else np.arange(1)
        scores = links[candidates, -2] if count > 2 else np.zeros(len(candidates))
        rows = int((~self.labels.unlabelled).sum())
        return Step(self._best(candidates, scores), "head", (), rows, candidates, scores)

    def _pair_step(self, placed: list[int], left: np.ndarray, dropped: Sequence[int] = ()) -> Step:
        last = placed[-1]
        scores = self.strength[last, left]
        rows = int(self.labels.positives[last])
        return Step(self._best(left, scores), "pair", (last,), rows, left, scores, tuple(dropped))

    def _context_step(self, context: list[int], left: np.ndarray, rows_of: list[np.ndarray]) -> Step:
        rows = [rows_of[context[-1]]]
        for label in context[-2::-1]:
            if not len(shared := _intersection(rows[-1], rows_of[label])):
                break
            rows.append(shared)
        for size in range(len(rows), 0, -1):
            block = rows[size - 1]
            if size == 1:
                on, known = self.counts.both[context[-1]], self.counts.first[context[-1]]
            else:
                on, known = (
                    _column_counts(self.labels.on, block),
                    len(block) - _column_counts(self.labels.unknown, block),
                )
            if (scores := on[left] / (known[left] + 1)).any():
                used, dropped = tuple(context[-size:]), tuple(context[:-size])
                return Step(self._best(left, scores), "context", used, len(block), left, scores, dropped)
        return self._pair_step(context, left, dropped=context)

    def _best(self, candidates: np.ndarray, scores: np.ndarray) -> int:
        tied = candidates[scores >= scores.max() - TIE]
        return int(tied[self.labels.positives[tied].argmax()])


def frequency_order(labels: Labels) -> list[int]:
    """The commonest label first."""
    return np.argsort(-labels.positives, kind="stable").tolist()


def label_positions(chosen: Sequence[Any], names: Sequence[str]) -> list[int]:
    """Column positions from label names (strings) or positions (integers). Unknown ones are refused by name."""
    found = _positions(chosen, names)
    if unknown := [item for item, j in zip(chosen, found, strict=True) if j not in range(len(names))]:
        raise DataError(f"There is no label {listed(unknown)}.")
    return [int(j) for j in found]


def order_positions(order: Sequence[Any], names: Sequence[str], among: Sequence[int] | None = None) -> list[int]:
    """The same for an order, which must hold each label once: all of them, or those at the positions `among`."""
    found, wanted = _positions(order, names), set(range(len(names)) if among is None else among)
    if len(found) == len(wanted) and set(found) == wanted:
        return [int(j) for j in found]
    counts = Counter(found)
    faults = {
        "names the unknown label": [item for item, j in zip(order, found, strict=True) if j not in range(len(names))],
        "names the unchained label": [name for j, name in enumerate(names) if counts[j] and j not in wanted],
        "repeats": [name for j, name in enumerate(names) if counts[j] > 1],
        "is missing": [name for j, name in enumerate(names) if j in wanted and not counts[j]],
    }
    said = [f"{fault} {listed(items)}" for fault, items in faults.items() if items]
    raise DataError(f"The order {' and '.join(said)}. It must hold each label once.")


def _positions(items: Sequence[Any], names: Sequence[str]) -> list[Any]:
    position = {name: j for j, name in enumerate(names)}
    return [position.get(item, -1) if isinstance(item, str) else item for item in items]


def _intersection(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of two ascending arrays."""
    small, large = sorted((a, b), key=len)
    return small[large[np.searchsorted(large, small).clip(max=len(large) - 1)] == small]


def _column_counts(cells: Any, rows: np.ndarray) -> np.ndarray:
    return np.bincount(cells[rows].indices if cells.nnz else cells.indices, minlength=cells.shape[1])
