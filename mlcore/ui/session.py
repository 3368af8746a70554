"""One visitor's datasets, each with its analysis."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, ClassVar

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.work import Work, sample_work
from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.export.saved import open_files
from mlcore.runtime.cache import forget
from mlcore.samples.catalogue import DEFAULT_SAMPLE, SAMPLES
from mlcore.workspace.history import HANDIWORK, History

MOST_UPLOADS = 20
MOST_BYTES = 2_000_000_000

read_upload = open_files


@dataclass
class Session:
    """What a browser tab has open. The tabs of one browser share `token` and `works`.

    works: by `Work.key`; an analysis that a link or saved file displaced stays under that key and "-1", "-2", ….
    opening: what the command line gave, of which every visitor gets a copy.
    """

    opening: ClassVar[Work | None] = None

    token: str = field(default_factory=secrets.token_urlsafe)
    works: dict[str, Work] = field(default_factory=dict)
    current: str = DEFAULT_SAMPLE
    histories: defaultdict[str, History] = field(default_factory=lambda: defaultdict(History))
    lock: Any = field(default_factory=threading.RLock)

    @classmethod
    def new(cls) -> "Session":
        session = cls()
        if cls.opening:
            session.adopt(replace(cls.opening))
        return session

    @property
    def work(self) -> Work:
        if self.current not in self.works and self.current not in SAMPLES:  # closed in another tab
            self.current = next(iter(self.titles()))
        return self.work_on(self.current)

    def work_on(self, key: str) -> Work:
        if key not in self.works:
            self.works[key] = sample_work(key)
        return self.works[key]

    def update(self, function: Callable[[Analysis], Analysis]) -> None:
        """Change the open analysis as it now stands, whichever tab changed it last."""
        with self.lock:
            work = self.work
            before, work.analysis = work.analysis, function(work.analysis)
            self.histories[self.current].record(before, work.analysis)

    def undo(self) -> None:
        with self.lock:
            self.work.analysis = self.histories[self.current].undone(self.work.analysis)

    def last_change(self) -> str | None:
        return self.histories[self.current].last()

    def uploads(self) -> dict[str, Work]:
        """The datasets that are this visitor's alone."""
        return {key: work for key, work in list(self.works.items()) if work.dataset.owner}

    def bytes_held(self) -> int:
        files = [source for work in self.uploads().values() for source in work.sources]
        files += [source for work in list(self.works.values()) for source in work.new_rows]
        return sum({source.digest: len(source.content) for source in files}.values())

    def titles(self) -> dict[str, str]:
        """Everything that can be opened, uploads first, under distinct titles."""
        titles: dict[str, str] = {}
        for key, work in list(self.works.items()):
            if key not in SAMPLES:
                name = work.dataset.name if key == work.key else f"{work.dataset.name}, as you had it"
                numbered = (f"{name} ({copy})" if copy > 1 else name for copy in count(1))
                titles[key] = next(title for title in numbered if title not in titles.values())
        return titles | {key: f"Sample: {sample.title}" for key, sample in SAMPLES.items()}

    def start_of(self, key: str) -> Analysis | None:
        """The analysis that every visitor has of this dataset at first; None if others do not have it."""
        if self.opening and key == self.opening.key and not self.work_on(key).dataset.owner:
            return self.opening.analysis
        return Analysis(sample=key) if key in SAMPLES else None

    def adopt(self, work: Work) -> None:
        """Open freshly read files, keeping the decisions made on them before, or a saved analysis with its own."""
        self._check_room({each.key: each for each in (work, *(work.saved_with or ()))})
        if work.saved_with is not None:
            for each in (*work.saved_with, work):
                self.restore(replace(each, saved_with=None))
            return
        opened = self.works.get(self.current)
        key = self.current if opened and opened.key == work.key else work.key
        if before := self.works.get(key):
            work = replace(work, analysis=before.analysis.replace(reading=work.analysis.reading))
        self._put(key, work)

    def take_new_rows(self, sources: tuple[Source, ...]) -> None:
        """Keep files to be labelled with the open dataset."""
        self._check_room({self.current: replace(self.work, new_rows=sources)})
        self.work.new_rows = sources

    def restore(self, work: Work) -> None:
        """Open an analysis from a link or a file. One that it would cost handiwork is set aside, not lost."""
        before = self.works.get(work.key)
        if before and any(before.analysis.at(path) not in ((), work.analysis.at(path)) for path in HANDIWORK):
            keys = (f"{work.key}-{copy}" for copy in count(1))
            self.works[next(key for key in keys if self.works.get(key, before).analysis == before.analysis)] = before
        self._put(work.key, work)

    def close(self, key: str) -> None:
        """Let go of a dataset, its analysis and its results. What the server opened on returns as it first was."""
        self._release(self.works.pop(key, None))
        if self.opening and key == self.opening.key:
            self.adopt(replace(self.opening))

    def _put(self, key: str, work: Work) -> None:
        before, self.works[key], self.current = self.works.get(key), work, key
        self.histories.pop(key, None)
        self._release(before)

    def _release(self, work: Work | None) -> None:
        owner = work.dataset.owner if work else ""
        if owner and all(other.dataset.owner != owner for other in self.uploads().values()):
            forget(owner)

    def _check_room(self, works: dict[str, Work]) -> None:
        after = replace(self, works=self.works | works)
        if len({work.key for work in after.uploads().values()}) > MOST_UPLOADS or after.bytes_held() > MOST_BYTES:
            raise DataError(
                f"You can keep {MOST_UPLOADS} uploads open, of {MOST_BYTES / 1e9:g} GB in all. "
                "Choose one in the sidebar, save it if you need it, and close it."
            )
