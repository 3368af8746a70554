"""One work in memory, and how it gets to the database and back."""

import json
import secrets
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from mlcore.analysis.work import Work
from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.export import saved
from mlcore.workspace.database import Database, Heading, StorageError
from mlcore.workspace.estimates import dataset_bytes
from mlcore.workspace.history import HANDIWORK, Earlier, History
from mlcore.workspace.parts import Place, assembled, differences, parts_of

UNDO = "(undo)"
# The fields of a Work that hold files.
ROLES = ("sources", "new_rows")
# Charging every record a minimum also bounds how many there are.
LEAST_BYTES = 400_000


@dataclass(eq=False)
class Record:
    """revision: that of the stored work which this one equals or grew from; None if there is none.

    failure: why the last write failed. Until one succeeds, this is the only copy.
    """

    work: Work
    history: History = field(default_factory=History)
    revision: str | None = None
    failure: str | None = None
    _parts: dict[Place, Any] = field(default_factory=dict)
    _files: dict[str, tuple[Source, ...]] | None = None

    @classmethod
    def read(cls, database: Database, visitor: str, key: str, heading: Heading, token: str) -> "Record":
        """The stored work, through the migrations of saved analyses. Its files are read by their stored Schema."""
        try:
            return cls._read(database, visitor, key, heading, token)
        except (StorageError, ValidationError, DataError) as error:
            cause = "its settings are not valid" if isinstance(error, ValidationError) else str(error).rstrip(".")
            raise DataError(f"The work on {heading.name} is still stored, but cannot be opened: {cause}.") from error

    @classmethod
    def _read(cls, database: Database, visitor: str, key: str, heading: Heading, token: str) -> "Record":
        if heading.version > saved.VERSION:
            raise StorageError(f"it was stored by a newer Labelweave, in format {heading.version}")
        parts = database.parts(visitor, key)
        steps = {number: json.loads(parts.pop((path, number))) for path, number in list(parts) if path == UNDO}
        files = {role: database.files(visitor, key, role) for role in ROLES}
        work = saved.restore(assembled(parts), heading.version, files["sources"], token if heading.private else "")
        history = History({number: tuple(Earlier(*each) for each in step) for number, step in steps.items()})
        # Steps are not migrated, so they go when they might name other fields or rows.
        known = all(earlier.path in HANDIWORK for step in history.steps.values() for earlier in step)
        usable = known and heading.version == saved.VERSION
        # With no parts noted, the first write replaces them all, in the current version.
        return cls(replace(work, new_rows=files["new_rows"]), history if usable else History(), heading.revision)

    def write(self, database: Database, visitor: str, key: str, now: float) -> None:
        """Store whatever differs from the last write that succeeded."""
        parts = dict(parts_of(saved.entry_of(self.work))) | {(UNDO, n): step for n, step in self.history.steps.items()}
        files, heading = self.files(), replace(self.heading(), revision=secrets.token_hex(8))
        changed, changed_files = differences(self._parts, parts), None if files == self._files else files
        try:
            if changed or changed_files or self.failure:
                database.write(visitor, key, heading, changed, changed_files, afresh=not self._parts, now=now)
                self.revision = heading.revision
            self._parts, self._files, self.failure = parts, files, None
        except StorageError as error:
            self.failure = str(error)

    def heading(self) -> Heading:
        dataset = self.work.dataset
        return Heading(dataset.name, self.work.key, bool(dataset.owner), saved.VERSION, self.revision or "")

    def files(self) -> dict[str, tuple[Source, ...]]:
        return {role: getattr(self.work, role) for role in ROLES}

    def size(self) -> int:
        """Roughly the memory that letting go of this record would free."""
        held = sum(len(source.content) for source in self.work.new_rows)
        if self.work.dataset.owner:
            # The files are held as bytes, and once more as the table that the user is shown.
            held += dataset_bytes(self.work.dataset) + 3 * sum(len(source.content) for source in self.work.sources)
        return LEAST_BYTES + held
