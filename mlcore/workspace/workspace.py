"""Every visitor's work: stored as it changes, held in memory while there is room, and kept within the quota."""

import logging
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from mlcore.analysis.work import Work
from mlcore.data.errors import DataError
from mlcore.runtime.cache import forget
from mlcore.runtime.memory import budget
from mlcore.runtime.phrases import size_in_words
from mlcore.workspace.database import Database, StorageError
from mlcore.workspace.policy import Policy
from mlcore.workspace.record import Record

SWEEP_SECONDS = 600


class Workspace:
    """opening: what the command line gave, of which every visitor gets a copy."""

    def __init__(self, policy: Policy, opening: Work | None = None, clock: Callable[[], float] = time.time) -> None:
        self.policy, self.opening, self.clock = policy, opening, clock
        self.database = Database(policy.folder)
        # Held from checking the quota to storing the files, so that two uploads cannot both take the last room.
        self.admitting = threading.RLock()
        self._held: OrderedDict[tuple[str, str], tuple[Record, int]] = OrderedDict()
        self._locks: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
        self._guard = threading.RLock()

    def lock_of(self, visitor: str) -> Any:
        """The lock that all of a visitor's tabs share."""
        with self._guard:
            return self._locks.setdefault(visitor, threading.RLock())

    def record(self, visitor: str, key: str) -> Record | None:
        """The work, if it is in memory."""
        with self._guard:
            if (visitor, key) not in self._held:
                return None
            self._held.move_to_end((visitor, key))
            return self._held[visitor, key][0]

    def records(self, visitor: str) -> dict[str, Record]:
        with self._guard:
            return {key: record for (owner, key), (record, _) in self._held.items() if owner == visitor}

    def hold(self, visitor: str, key: str, record: Record) -> None:
        """Keep a work in memory. Past the budget, those longest unused go, unless they could not be stored."""
        size = record.size()
        with self._guard:
            before = self.record(visitor, key)
            self._held[visitor, key] = record, size
            self._release(before)
            excess = sum(size for _, size in self._held.values()) - budget.datasets
            for place, (other, size) in list(self._held.items()):
                if excess > 0 and other is not record and not other.failure:
                    self.let_go(*place)
                    excess -= size

    def let_go(self, visitor: str, key: str) -> None:
        """Drop a work, and the results computed from it, from memory."""
        with self._guard:
            self._release(self._held.pop((visitor, key), (None, 0))[0])

    def check_quota(self, visitor: str, records: Mapping[str, Record], without: Collection[str] = ()) -> None:
        """Refuse the files of `records` unless they fit in place of the works of their keys and of `without`."""
        uses = self.database.file_sizes()
        with self._guard:
            uses += _uses({place: record for place, (record, _) in self._held.items() if record.failure})
        new = _uses({(visitor, key): record for key, record in records.items()})
        staying = [use for use in uses if use[0] != visitor or use[1] not in (*records, *without)]
        free = {source.digest for source in self.opening.sources} if self.opening else set()

        def total(among: list[tuple[str, str, str, int]], owner: str | None = None) -> int:
            sizes = {digest: size for who, _, digest, size in among if owner in (None, who) and digest not in free}
            return sum(sizes.values())

        # What takes no new room is let in even past a quota that has since been lowered.
        if total(staying + new, visitor) > max(self.policy.visitor_quota, total(uses, visitor)):
            raise DataError(
                f"Your uploads may take {size_in_words(self.policy.visitor_quota)} in all, and this would make it "
                f"{size_in_words(total(staying + new, visitor))}. Choose one in the sidebar, save it if you need it, "
                "and close it."
            )
        if total(staying + new) > max(self.quota, total(uses)):
            raise DataError(
                f"This server keeps {size_in_words(self.quota)} of uploads for all its visitors, and this one does not "
                "fit. Close one of your own, or ask whoever runs the server for more room."
            )

    @property
    def quota(self) -> int:
        return self.policy.quota if self.policy.folder else min(self.policy.quota, budget.datasets)

    def sweep(self) -> None:
        """Delete the work of visitors who have been away past the expiry, and files that nothing uses."""
        if self.policy.expiry_days:
            for visitor in self.database.delete_visitors(self.clock() - 86400 * self.policy.expiry_days):
                for key in self.records(visitor):
                    self.let_go(visitor, key)
        self.database.tidy()

    def tidy(self) -> None:
        with suppress(StorageError):  # the next sweep tries again
            self.database.tidy()

    def sweep_forever(self) -> None:
        while True:
            try:
                self.sweep()
            except StorageError as error:
                logging.getLogger(__name__).warning("The workspace could not be tidied: %s.", error)
            time.sleep(SWEEP_SECONDS)

    def _release(self, record: Record | None) -> None:
        owner = record.work.dataset.owner if record else ""
        if owner and all(other.work.dataset.owner != owner for other, _ in self._held.values()):
            forget(owner)


def _uses(records: Mapping[tuple[str, str], Record]) -> list[tuple[str, str, str, int]]:
    return [
        (*place, source.digest, len(source.content))
        for place, record in records.items()
        for sources in record.files().values()
        for source in sources
    ]
