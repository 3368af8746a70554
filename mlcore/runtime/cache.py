"""One bounded cache of results, keyed by the full digest of what they were computed from."""

import functools
import math
import sys
import threading
import weakref
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache

from mlcore.runtime.digest import digest
from mlcore.runtime.memory import budget
from mlcore.runtime.progress import checkpoint

P = ParamSpec("P")
R = TypeVar("R")

# Charging small results a minimum also bounds how many there are.
LEAST_BYTES = 1 << 18


@dataclass(frozen=True)
class CachedResult:
    value: Any
    owner: str
    size: int


_entries: LRUCache[str, CachedResult] = LRUCache(math.inf, getsizeof=lambda entry: entry.size)
_computing: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
_guard = threading.RLock()
# One flag for each memoised call that the running code is inside.
_failures: ContextVar[tuple[threading.Event, ...]] = ContextVar("failures", default=())


def memo(function: Callable[P, R]) -> Callable[P, R]:
    """Compute each result once, however many threads ask for it. Callers must not change what they get."""

    @functools.wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> R:
        key = call_key(function, args, kwargs)
        with _guard:
            lock = _computing.setdefault(key, threading.Lock())
        while not lock.acquire(timeout=0.1):
            checkpoint()
        failed = threading.Event()
        token = _failures.set((*_failures.get(), failed))
        try:
            if entry := lookup(key):
                return entry.value
            value = function(*args, **kwargs)
            if not failed.is_set():
                given = (*args, *kwargs.values())
                _keep(key, CachedResult(value, _owner(given), max(_bytes_held(value, given), LEAST_BYTES)))
            return value
        finally:
            _failures.reset(token)
            lock.release()

    return cached


def do_not_keep() -> None:
    """Part of the running computation failed, so neither its result nor any that is made from it is to be cached."""
    for failed in _failures.get():
        failed.set()


def call_key(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    """The cache key of a call."""
    return digest(function.__module__, function.__qualname__, args, sorted(kwargs.items()))


def lookup(key: str) -> CachedResult | None:
    """The finished result under `key`, if there is one."""
    with _guard:
        return _entries.get(key)


def forget(owner: str | None = None) -> None:
    """Drop the results computed from one visitor's uploads, or all results."""
    with _guard:
        for key in [key for key in _entries if owner is None or _peek(key).owner == owner]:
            del _entries[key]


def _keep(key: str, entry: CachedResult) -> None:
    with _guard:
        _entries[key] = entry
        # The newest stays whatever its size, or the steps of one job would each compute it again.
        while _entries.currsize > budget.results and len(_entries) > 1:
            _entries.popitem()


def _peek(key: str) -> CachedResult:
    # LRUCache's own look-up would mark the entry as recently used.
    return super(LRUCache, _entries).__getitem__(key)


def _owner(arguments: Any) -> str:
    if isinstance(arguments, tuple | list):
        return next(filter(None, map(_owner, arguments)), "")
    owner = None if isinstance(arguments, pd.DataFrame | pd.Series) else getattr(arguments, "owner", None)
    return owner or ""


def _owned_parts(values: Iterable[Any]) -> set[int]:
    """The ids of what the datasets among these values are made of."""
    owned = [value for value in values if hasattr(type(value), "owner")]
    parts = [part for value in owned for part in list(vars(value).values())]
    return {*map(id, parts), *(_owned_parts(parts) if parts else ())}


def _bytes_held(result: Any, arguments: tuple[Any, ...]) -> int:
    """Roughly the memory that a result keeps alive, apart from the datasets that its visitor holds anyway."""
    total, seen, pending = 0, _owned_parts(arguments), [result]
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray):
            total += value.nbytes
        elif isinstance(value, pd.DataFrame | pd.Series):
            total += int(np.sum(value.memory_usage()))
        elif isinstance(value, dict):
            pending += list(value.values())
        elif isinstance(value, tuple | list):
            pending += value
        elif hasattr(value, "__dict__") and not callable(value) and not hasattr(value, "owner"):
            pending.append(vars(value))
        else:
            total += sys.getsizeof(value)
    return total
