"""Keeps each visitor's work in memory for a while, under a random token that only their browser holds."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cachetools import TTLCache

from mlcore.runtime.cache import forget
from mlcore.ui.session import MOST_BYTES, Session

KEPT_HOURS = 12
KEPT_BYTES = 2 * MOST_BYTES
# Charging every session a minimum also bounds how many there are.
LEAST_BYTES = 400_000
SWEEP_SECONDS = 60


class _Visits(TTLCache[str, Session]):
    """When a session goes, so do the results computed from its uploads."""

    def expire(self, time: Any = None) -> Any:
        gone = super().expire(time)
        for _, session in gone:
            _forget(session)
        return gone

    def popitem(self) -> tuple[str, Session]:
        token, session = super().popitem()
        _forget(session)
        return token, session


class SessionStore:
    """Past `most_bytes` of uploaded data, the visits that have been idle longest go first."""

    def __init__(self, most_bytes: int = KEPT_BYTES, clock: Callable[[], float] = time.time) -> None:
        self._visits = _Visits(most_bytes, KEPT_HOURS * 3600, clock, lambda session: min(_size(session), most_bytes))
        self._guard = threading.Lock()

    def resume(self, token: str | None) -> Session:
        """A new tab of the session kept under `token`. A token that was not issued here is never taken up."""
        with self._guard:
            kept = self._visits.get(token or "")
        return replace(kept) if kept else Session.new()

    def keep(self, session: Session) -> None:
        """Start this session's time again."""
        with self._guard:
            self._visits[session.token] = session

    def sweep_forever(self) -> None:
        """Drop visits on time even when nobody comes by."""
        while True:
            time.sleep(SWEEP_SECONDS)
            with self._guard:
                self._visits.expire()


def _size(session: Session) -> int:
    """The files, and roughly what they take once read: a compressed one can grow many times."""
    cells = sum(int(work.dataset.features.size) for work in session.uploads().values())
    return LEAST_BYTES + session.bytes_held() + 8 * cells


def _forget(session: Session) -> None:
    for work in session.uploads().values():
        forget(work.dataset.owner)
