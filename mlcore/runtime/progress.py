"""Progress and cancelling for long computations, with no callback to pass around.

Library code wraps its loops in `track`. That costs nothing until a caller opens `watching(monitor)`.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


class Cancelled(BaseException):
    """The watcher asked to stop. Not an Exception, so that code which reports failures lets it through."""


@dataclass
class Monitor:
    """What a watcher sees of a computation, and its means to stop it."""

    fraction: float = 0.0
    text: str = ""
    partial: Any = None
    stop: threading.Event = field(default_factory=threading.Event)
    on_change: Callable[["Monitor"], None] | None = None


@dataclass(frozen=True)
class _Span:
    """The part of a monitor's bar that the running code may fill."""

    monitor: Monitor
    start: float = 0.0
    width: float = 1.0


_span: ContextVar[_Span | None] = ContextVar("span", default=None)


@contextmanager
def _within(span: _Span) -> Iterator[None]:
    token = _span.set(span)
    try:
        yield
    finally:
        _span.reset(token)


@contextmanager
def watching(monitor: Monitor) -> Iterator[Monitor]:
    """Send the progress of the enclosed code to `monitor`."""
    with _within(_Span(monitor)):
        yield monitor


def checkpoint() -> None:
    """Raise Cancelled if the watcher asked to stop."""
    span = _span.get()
    if span and span.monitor.stop.is_set():
        raise Cancelled


def report(fraction: float, text: str = "") -> None:
    """Say how far the current step has come, from 0 to 1. Also a checkpoint."""
    checkpoint()
    span = _span.get()
    if span and span.width:
        monitor = span.monitor
        monitor.fraction = max(monitor.fraction, span.start + span.width * min(fraction, 1.0))
        monitor.text = text or monitor.text
        if monitor.on_change:
            monitor.on_change(monitor)


def publish(partial: Any) -> None:
    """Offer the result so far to the watcher."""
    span = _span.get()
    if span and span.width:
        span.monitor.partial = partial


@contextmanager
def step(start: float, end: float, text: str = "") -> Iterator[None]:
    """Give the enclosed code the part of the current step from `start` to `end`. An empty part reports nothing."""
    span = _span.get()
    if span is None:
        yield
        return
    report(start, text)
    with _within(_Span(span.monitor, span.start + span.width * start, span.width * (end - start))):
        yield


def track(items: Iterable[T], text: str = "", total: int | None = None) -> Iterator[T]:
    """Yield `items`, each with an equal part of the current step. Loops nest; give `total` for a generator."""
    span = _span.get()
    if span is None:
        yield from items
        return
    count = max(len(items) if isinstance(items, Sized) else total or 1, 1)
    mine = span
    try:
        for i, item in enumerate(items):
            mine = _Span(span.monitor, span.start + span.width * min(i, count - 1) / count, span.width / count)
            _span.set(mine)
            report(0, text)
            yield item
    finally:
        # An abandoned loop may be closed late, when other code owns the span.
        if _span.get() is mine:
            _span.set(span)
    report(1)
