"""Independent pieces of numerical work, spread over threads."""

import contextvars
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import joblib

from mlcore.runtime.progress import step, track

T = TypeVar("T")
R = TypeVar("R")

_share: contextvars.ContextVar[int | None] = contextvars.ContextVar("share", default=None)
all_cores = cache(joblib.cpu_count)


def cores() -> int:
    """How many cores the running code may use."""
    return _share.get() or all_cores()


@contextmanager
def core_share(count: int) -> Iterator[None]:
    """Hold the enclosed code to `count` threads."""
    token = _share.set(max(count, 1))
    try:
        yield
    finally:
        _share.reset(token)


def thread_map(function: Callable[[T], R], items: Iterable[T], text: str = "") -> list[R]:
    """`[function(item) for item in items]` on this caller's share of the cores, with progress and cancelling.

    It pays where `function` releases the GIL, as NumPy, libsvm and liblinear do. Nested calls run in line.
    """
    work = list(items)
    if min(cores(), len(work)) <= 1:
        return [function(item) for item in track(work, text)]

    def run(item: T) -> R:
        with core_share(1), step(0, 0):
            return function(item)

    pool = ThreadPoolExecutor(min(cores(), len(work)))
    try:
        futures = [pool.submit(contextvars.copy_context().run, run, item) for item in work]
        return [future.result() for future in track(futures, text)]
    finally:
        pool.shutdown(cancel_futures=True)
