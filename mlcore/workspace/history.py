"""The undo history of one analysis: what it would take to put its handiwork back, a change at a time."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import compress, count
from typing import Any, NamedTuple

from mlcore.analysis.analysis import Analysis

UNDO_STEPS = 200
HANDIWORK = {path: mark.noun for path, mark in Analysis.handiwork()}


class Earlier(NamedTuple):
    """A field's earlier value. Of a tuple it holds only what lay between the `head` and `tail` items that stayed."""

    path: str
    value: Any
    head: int = 0
    tail: int = 0

    @classmethod
    def of(cls, path: str, before: Any, after: Any) -> "Earlier":
        if not (isinstance(before, tuple) and isinstance(after, tuple)):
            return cls(path, before)
        shortest = min(len(before), len(after))
        head = _first_difference(before, after, shortest)
        tail = _first_difference(reversed(before[head:]), reversed(after[head:]), shortest - head)
        return cls(path, before[head : len(before) - tail], head, tail)

    def put_back(self, analysis: Analysis) -> Analysis:
        now = analysis.at(self.path)
        spliced = self.head or self.tail
        value = (*now[: self.head], *self.value, *now[len(now) - self.tail :]) if spliced else self.value
        return analysis.changed(self.path, value)


@dataclass(frozen=True)
class History:
    """It must be told of every change to the analysis, in order. `steps` are numbered from the first ever made."""

    steps: Mapping[int, tuple[Earlier, ...]] = field(default_factory=dict)

    def after(self, before: Analysis, after: Analysis) -> "History":
        """With this change as its last step, unless the change leaves the handiwork as it was."""
        pairs = [(path, before.at(path), after.at(path)) for path in HANDIWORK]
        step = tuple(Earlier.of(path, old, new) for path, old, new in pairs if old is not new and old != new)
        if not step:
            return self
        number = max(self.steps, default=0) + 1
        return History({n: old for n, old in self.steps.items() if n > number - UNDO_STEPS} | {number: step})

    def last(self) -> str | None:
        """What the next undo would put back, such as "the pins"."""
        step = self.steps[max(self.steps)] if self.steps else ()
        return " and ".join(dict.fromkeys(HANDIWORK[earlier.path] for earlier in step)) or None

    def undone(self, analysis: Analysis) -> tuple["History", Analysis]:
        """This history and `analysis`, both without the last step."""
        steps = dict(self.steps)
        for earlier in steps.pop(max(steps, default=0), ()):
            analysis = earlier.put_back(analysis)
        return History(steps), analysis


def would_lose(mine: Analysis, other: Analysis) -> bool:
    """Whether `mine` has handiwork that `other` does not."""
    untouched = Analysis()
    return any(mine.at(path) not in (untouched.at(path), other.at(path)) for path in HANDIWORK)


def _first_difference(first: Iterable[Any], second: Iterable[Any], default: int) -> int:
    return next(compress(count(), map(operator.ne, first, second)), default)
