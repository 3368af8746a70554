"""Independent pieces of numerical work, spread over threads."""

import contextvars
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from mlcore.runtime.progress import step, track

T = TypeVar("T")
R = TypeVar("R")

_share: contextvars.ContextVar[int | None] = contextvars.ContextVar("share", default=None)
all_cores = cache(joblib.cpu_count)


class _Blas:
    """Keeps BLAS to one thread while any of ours is busy: its pool spins against them, and against the browser."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._busy = 0
        self._controller: Any = None
        self._limit: Any = None

    def count(self, change: int) -> None:
        with self._guard:
            self._busy += change
            if self._busy and not self._limit:
                import scipy.linalg  # noqa: F401  SciPy's own BLAS must be loaded to be found

                self._controller = self._controller or ThreadpoolController()
                self._limit = self._controller.limit(limits=1, user_api="blas")
            elif not self._busy and self._limit:
                self._limit.restore_original_limits()
                self._limit = None


_blas = _Blas()


def cores() -> int:
    """How many cores the running code may use."""
    return _share.get() or all_cores()


@contextmanager
def core_share(count: int) -> Iterator[None]:
    """Hold the enclosed code to `count` threads."""
    token = _share.set(max(count, 1))
    _blas.count(+1)
    try:
        yield
    finally:
        _blas.count(-1)
        _share.reset(token)


def thread_map(function: Callable[[T], R], items: Iterable[T], text: str = "") -> list[R]:
    """`[function(item) for item in items]` on this caller's share of the cores, with progress and cancelling.

    It pays where `function` releases the GIL, as NumPy, libsvm and liblinear do. Nested calls run in line.
    """
    work = list(items)
    if min(cores(), len(work)) <= 1:
        return [function(item) for item in track(work, text)]
    with _started(function, work) as futures:
        return [future.result() for future in track(futures, text)]


def thread_stream(function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[int, R]]:
    """Each item's position and `function(item)`, as they finish. It can be cancelled; the caller reports progress."""
    with _started(function, list(items)) as futures:
        positions = {future: position for position, future in enumerate(futures)}
        for future in as_completed(futures):
            yield positions[future], future.result()


@contextmanager
def _started(function: Callable[[T], R], work: Sequence[T]) -> Iterator[list[Future[R]]]:
    """Run the items on threads that divide the caller's cores among them. Leaving drops those not yet begun."""
    threads = max(min(cores(), len(work)), 1)
    share = cores() // threads

    def run(item: T) -> R:
        with core_share(share), step(0, 0):
            return function(item)

    pool = ThreadPoolExecutor(threads)
    _blas.count(+1)  # for the whole run, as setting the limit for each item takes time
    try:
        yield [pool.submit(contextvars.copy_context().run, run, item) for item in work]
    finally:
        pool.shutdown(cancel_futures=True)
        _blas.count(-1)
