"""One visitor's works. All their tabs change them through here, one change at a time."""

import hashlib
import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.work import Work, sample_work
from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.samples.catalogue import SAMPLES
from mlcore.workspace.database import Heading, StorageError
from mlcore.workspace.history import would_lose
from mlcore.workspace.policy import MOST_UPLOADS
from mlcore.workspace.record import Record
from mlcore.workspace.workspace import Workspace

TOKEN = r"[A-Za-z0-9_-]{43}"


class Visitor(Mapping[str, Work]):
    """The works that a visitor has, by key, read from the workspace when they are asked for.

    A key is the `Work.key`; an analysis that a link or saved file displaced stays under that key and "-1", "-2", ….
    A sample is among them once it has been changed, but `record` opens any.

    token: the visitor's secret, which is never stored. Without a well-formed one, this is a new visitor.
    """

    def __init__(self, workspace: Workspace, token: str | None = None) -> None:
        self.workspace = workspace
        self.token = token if token and re.fullmatch(TOKEN, token) else secrets.token_urlsafe(32)
        self.id = hashlib.sha256(self.token.encode()).hexdigest()
        self.lock = workspace.lock_of(self.id)

    def __getitem__(self, key: str) -> Work:
        if key not in self:
            raise KeyError(key)
        return self.record(key).work

    def __contains__(self, key: object) -> bool:
        return key in self.headings()

    def __iter__(self) -> Iterator[str]:
        return iter(self.headings())

    def __len__(self) -> int:
        return len(self.headings())

    def headings(self) -> dict[str, Heading]:
        """Of what the server opened on, what is stored, and what could not be."""
        opening = self.workspace.opening
        first = {opening.key: Record(opening).heading()} if opening else {}
        unsaved = {key: record.heading() for key, record in self.workspace.records(self.id).items() if record.failure}
        return first | self._stored() | unsaved

    def can_open(self, key: str) -> bool:
        return key in SAMPLES or self.in_memory(key) or key in self

    def in_memory(self, key: str) -> bool:
        return self.workspace.record(self.id, key) is not None

    def has_changed(self, key: str) -> bool:
        """Whether anything of the visitor's own is kept under this key."""
        record = self.workspace.record(self.id, key)
        return key in self._stored() or bool(record and record.failure)

    def stored_bytes(self, key: str) -> int:
        return sum(size for *place, _, size in self.workspace.database.file_sizes() if place == [self.id, key])

    def failure(self) -> str | None:
        """Why some of this visitor's work is not stored, if any is not."""
        return next(filter(None, (record.failure for record in self.workspace.records(self.id).values())), None)

    def record(self, key: str) -> Record:
        if record := self.workspace.record(self.id, key):
            return record
        with self.lock:
            if not (record := self.workspace.record(self.id, key)):
                self.workspace.hold(self.id, key, record := self._read(key))
            return record

    def refresh(self) -> None:
        """Let go of whatever another server on the same workspace has changed since it was read."""
        with self.lock:
            stored = {key: heading.revision for key, heading in self._stored().items()}
            for key, record in self.workspace.records(self.id).items():
                if record.revision != stored.get(key) and not record.failure:
                    self.workspace.let_go(self.id, key)

    def note_visit(self, opened: str) -> None:
        with suppress(StorageError):  # nothing of theirs is lost by it, and their next change will say so
            self.workspace.database.note_visit(self.id, opened, self.workspace.clock())

    def update(self, key: str, function: Callable[[Analysis], Analysis]) -> None:
        """Change an analysis as it now stands, as one step of its history."""
        with self._changing(key) as record:
            before = record.work.analysis
            record.work.analysis = function(before)
            record.history = record.history.after(before, record.work.analysis)

    def undo(self, key: str) -> None:
        with self._changing(key) as record:
            record.history, record.work.analysis = record.history.undone(record.work.analysis)

    def take_new_rows(self, key: str, sources: tuple[Source, ...]) -> None:
        with self._changing(key) as record, self.workspace.admitting:
            self.workspace.check_quota(self.id, {key: Record(replace(record.work, new_rows=sources))})
            record.work.new_rows = sources
            self._store(key, record)
            self.workspace.hold(self.id, key, record)
        self.workspace.tidy()

    def put(self, works: Mapping[str, Work], replacing: str | None = None) -> None:
        """Keep these works under their keys, or refuse them all. `replacing` is closed once they are stored."""
        records = {key: Record(work) for key, work in works.items()}
        leaving = [replacing] if replacing and replacing not in works else []
        with self.lock, self.workspace.admitting:
            self._check_count(records, leaving)
            self.workspace.check_quota(self.id, records, leaving)
            for key, record in records.items():
                record.revision = heading.revision if (heading := self._stored().get(key)) else None
                self._store(key, record)
                self.workspace.hold(self.id, key, record)
            if leaving and not any(record.failure for record in records.values()):
                self.close(leaving[0])

    def displaced_by(self, work: Work) -> dict[str, Work]:
        """The work whose handiwork `work` would replace, if any, under a key to set it aside."""
        if not (work.key in self or self.in_memory(work.key)):
            return {}
        try:
            before = self.record(work.key).work
        except DataError as error:
            raise DataError(f"{error} Close it if you want to start again.") from None
        if not would_lose(before.analysis, work.analysis):
            return {}
        keys = (f"{work.key}-{copy}" for copy in count(1))
        return {next(key for key in keys if self.get(key, before).analysis == before.analysis): replace(before)}

    def close(self, key: str) -> None:
        """Delete a work, its files and its results. A sample, or what the server opened on, is as it first was."""
        with self.lock:
            try:
                self.workspace.database.delete(self.id, key)
            except StorageError as error:
                raise DataError(f"The dataset could not be deleted from the workspace: {error}.") from None
            self.workspace.let_go(self.id, key)
        self.workspace.tidy()

    def store_again(self) -> None:
        """Try once more to store what could not be."""
        with self.lock:
            for key, record in self.workspace.records(self.id).items():
                if record.failure:
                    self._store(key, record)

    @contextmanager
    def _changing(self, key: str) -> Iterator[Record]:
        with self.lock:
            self.refresh()
            record = self.record(key)
            yield record
            self._store(key, record)
            if self.workspace.record(self.id, key) is not record:  # it made room for another's meanwhile
                self.workspace.hold(self.id, key, record)

    def _store(self, key: str, record: Record) -> None:
        record.write(self.workspace.database, self.id, key, self.workspace.clock())

    def _stored(self) -> dict[str, Heading]:
        return self.workspace.database.headings(self.id)

    def _read(self, key: str) -> Record:
        opening, heading = self.workspace.opening, self._stored().get(key)
        if heading is None:
            return Record(replace(opening) if opening and key == opening.key else sample_work(key))
        record = Record.read(self.workspace.database, self.id, key, heading, self.token)
        if opening and record.work.dataset.digest == opening.dataset.digest:
            record.work = replace(record.work, dataset=opening.dataset, sources=opening.sources)  # one copy for all
        return record

    def _check_count(self, records: Mapping[str, Record], leaving: list[str]) -> None:
        after = self.headings() | {key: record.heading() for key, record in records.items()}
        if len({each.origin for key, each in after.items() if each.private and key not in leaving}) > MOST_UPLOADS:
            raise DataError(
                f"You can keep {MOST_UPLOADS} uploads. Choose one in the sidebar, save it if you need it, and close it."
            )
