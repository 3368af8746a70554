"""The undo history of one analysis: what it would take to put its handiwork back, a change at a time."""

import operator
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, count
from typing import Any

from mlcore.analysis.analysis import Analysis

UNDO_STEPS = 200
HANDIWORK = {
    "chains.pins": "the pins",
    "chains.order": "the order",
    "incomplete.accepted": "the review decisions",
    "incomplete.rejected": "the review decisions",
    "incomplete.mask.cells": "the hidden cells",
} | {path: mark.noun for path, mark in Analysis.handiwork()}


@dataclass(frozen=True)
class _Earlier:
    """A field's earlier value. Of a tuple it holds only what lay between the `head` and `tail` items that stayed."""

    value: Any
    head: int = 0
    tail: int = 0

    @classmethod
    def of(cls, before: Any, after: Any) -> "_Earlier":
        if not (isinstance(before, tuple) and isinstance(after, tuple)):
            return cls(before)
        shortest = min(len(before), len(after))
        head = _first_difference(before, after, shortest)
        tail = _first_difference(reversed(before[head:]), reversed(after[head:]), shortest - head)
        return cls(before[head : len(before) - tail], head, tail)

    def restored(self, now: Any) -> Any:
        if self.head or self.tail:
            return now[: self.head] + self.value + now[len(now) - self.tail :]
        return self.value


class History:
    """It must see every change to the analysis, in order."""

    def __init__(self) -> None:
        self._steps: deque[dict[str, _Earlier]] = deque(maxlen=UNDO_STEPS)

    def record(self, before: Analysis, after: Analysis) -> None:
        """Note a change. One that leaves the handiwork as it was is not a step."""
        pairs = {path: (before.at(path), after.at(path)) for path in HANDIWORK}
        if step := {path: _Earlier.of(old, new) for path, (old, new) in pairs.items() if old is not new and old != new}:
            self._steps.append(step)

    def last(self) -> str | None:
        """What the next undo would put back, such as "the pins"."""
        return " and ".join(dict.fromkeys(HANDIWORK[path] for path in self._steps[-1])) if self._steps else None

    def undone(self, analysis: Analysis) -> Analysis:
        """`analysis` without the last step, which leaves the history."""
        for path, earlier in (self._steps.pop() if self._steps else {}).items():
            analysis = analysis.changed(path, earlier.restored(analysis.at(path)))
        return analysis


def _first_difference(first: Iterable[Any], second: Iterable[Any], default: int) -> int:
    return next(compress(count(), map(operator.ne, first, second)), default)
