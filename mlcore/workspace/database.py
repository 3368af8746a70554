"""The stored form of a workspace: one SQLite file, and a folder of uploads. docs/serving.md describes it."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlcore.data.source import Source
from mlcore.workspace.parts import Place
from mlcore.workspace.uploads import UploadsInMemory, UploadsOnDisk

FORMAT = 1
FILE = "labelweave.sqlite3"
UPLOADS = "labelweave-uploads"

_OF_A_WORK = "FOREIGN KEY (visitor, key) REFERENCES works ON DELETE CASCADE"
_TABLES = (
    "workspace (id TEXT NOT NULL)",
    "visitors (visitor TEXT PRIMARY KEY, seen REAL NOT NULL, opened TEXT NOT NULL)",
    """works (visitor TEXT REFERENCES visitors ON DELETE CASCADE, key TEXT, name TEXT NOT NULL, origin TEXT NOT NULL,
        private INTEGER NOT NULL, version INTEGER NOT NULL, revision TEXT NOT NULL, PRIMARY KEY (visitor, key))""",
    f"""parts (visitor TEXT, key TEXT, path TEXT, part INTEGER, json TEXT NOT NULL,
        PRIMARY KEY (visitor, key, path, part), {_OF_A_WORK})""",
    f"""files (visitor TEXT, key TEXT, role TEXT, position INTEGER, name TEXT NOT NULL, digest TEXT NOT NULL,
        size INTEGER NOT NULL, PRIMARY KEY (visitor, key, role, position), {_OF_A_WORK})""",
)


class StorageError(Exception):
    """The workspace could not be opened, read or written. The message is the cause, as a clause."""


@dataclass(frozen=True)
class Heading:
    """What is known of a stored work without reading it.

    origin: the `Work.key` of its data, which is its own key unless it was set aside.
    private: whether the data is the visitor's own upload.
    version: that of the saved-analysis format, in which its parts are written.
    revision: changes with every write, which shows one server that another has made one.
    """

    name: str
    origin: str
    private: bool
    version: int
    revision: str


class Database:
    """Every write is on the disk when it returns. Several threads and servers may use one at once."""

    def __init__(self, folder: Path | None) -> None:
        self._guard = threading.RLock()
        with self._locked():
            if folder:
                folder.mkdir(0o700, parents=True, exist_ok=True)
                (folder / FILE).touch(0o600)
            file = folder / FILE if folder else ":memory:"
            self._connection = sqlite3.connect(file, timeout=10, isolation_level=None, check_same_thread=False)
            if (found := self._rows("PRAGMA user_version")[0][0]) > FORMAT:
                raise StorageError(f"it was written by a newer Labelweave, in format {found}")
            for setting in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
                self._rows(f"PRAGMA {setting}")
            self._uploads = UploadsOnDisk(folder / UPLOADS) if folder else UploadsInMemory()
        with self._transaction():
            if not self._rows("PRAGMA user_version")[0][0]:
                for table in _TABLES:
                    self._rows(f"CREATE TABLE {table}")
                self._rows("INSERT INTO workspace VALUES (?)", secrets.token_hex(4))
                self._rows(f"PRAGMA user_version={FORMAT}")
            self.id: str = self._rows("SELECT id FROM workspace")[0][0]

    def visitors(self) -> list[str]:
        """The hash of each visitor's token, the latest visitor first."""
        return [row[0] for row in self._rows("SELECT visitor FROM visitors ORDER BY seen DESC")]

    def headings(self, visitor: str) -> dict[str, Heading]:
        """A visitor's works by key, oldest first."""
        query = "SELECT key, name, origin, private, version, revision FROM works WHERE visitor=? ORDER BY rowid"
        return {key: Heading(*rest) for key, *rest in self._rows(query, visitor)}

    def parts(self, visitor: str, key: str) -> dict[Place, str]:
        rows = self._rows("SELECT path, part, json FROM parts WHERE visitor=? AND key=?", visitor, key)
        return {(path, part): text for path, part, text in rows}

    def files(self, visitor: str, key: str, role: str) -> tuple[Source, ...]:
        query = "SELECT name, digest FROM files WHERE visitor=? AND key=? AND role=? ORDER BY position"
        sources = []
        for name, digest in self._rows(query, visitor, key, role):
            with _as_storage_error():
                sources.append(Source(name, self._uploads.get(digest)))
            if sources[-1].digest != digest:
                raise StorageError(f"its copy of {name} is damaged")
        return tuple(sources)

    def file_sizes(self) -> list[tuple[str, str, str, int]]:
        """The visitor, key, digest and size of every use of a file."""
        return self._rows("SELECT visitor, key, digest, size FROM files")

    def write(
        self,
        visitor: str,
        key: str,
        heading: Heading,
        parts: Mapping[Place, str | None],
        files: Mapping[str, Sequence[Source]] | None,
        afresh: bool,
        now: float,
    ) -> None:
        """Store a work's changed parts, where None deletes one, and its files by role if they have changed.

        afresh: drop all the parts that were there.
        """
        uses = [(role, i, source) for role, sources in (files or {}).items() for i, source in enumerate(sources)]
        with _as_storage_error():
            for *_, source in uses:  # before the lock, so that a large file keeps nobody waiting
                self._uploads.put(source)
        with self._transaction():
            self._rows("INSERT OR IGNORE INTO visitors VALUES (?, ?, ?)", visitor, now, key)
            self._rows(
                """INSERT INTO works VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                ON CONFLICT (visitor, key) DO UPDATE SET name=?3, origin=?4, private=?5, version=?6, revision=?7""",
                *(visitor, key, heading.name, heading.origin, heading.private, heading.version, heading.revision),
            )
            if afresh:
                self._rows("DELETE FROM parts WHERE visitor=? AND key=?", visitor, key)
            for place, text in parts.items():
                if text is None:
                    self._rows(
                        "DELETE FROM parts WHERE visitor=? AND key=? AND path=? AND part=?", visitor, key, *place
                    )
                else:
                    self._rows("REPLACE INTO parts VALUES (?, ?, ?, ?, ?)", visitor, key, *place, text)
            if files is not None:
                self._rows("DELETE FROM files WHERE visitor=? AND key=?", visitor, key)
            for role, position, source in uses:
                self._uploads.put(source)  # again, in case it was tidied away while nothing named it
                row = (visitor, key, role, position, source.name, source.digest, len(source.content))
                self._rows("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", *row)

    def delete(self, visitor: str, key: str) -> None:
        self._rows("DELETE FROM works WHERE visitor=? AND key=?", visitor, key)

    def last_opened(self, visitor: str) -> str | None:
        rows = self._rows("SELECT opened FROM visitors WHERE visitor=?", visitor)
        return rows[0][0] if rows else None

    def note_visit(self, visitor: str, opened: str, now: float) -> None:
        """A visitor who has stored nothing leaves no trace."""
        self._rows("UPDATE visitors SET seen=?, opened=? WHERE visitor=?", now, opened, visitor)

    def delete_visitors(self, unseen_since: float) -> list[str]:
        with self._transaction():
            gone = [row[0] for row in self._rows("SELECT visitor FROM visitors WHERE seen<?", unseen_since)]
            self._rows("DELETE FROM visitors WHERE seen<?", unseen_since)
        return gone

    def tidy(self) -> None:
        """Delete the files that no work uses, and the journal's copy of whatever was deleted."""
        with self._transaction():
            self._uploads.keep_only({row[0] for row in self._rows("SELECT digest FROM files")})
        self._rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def _rows(self, statement: str, *values: Any) -> list[Any]:
        with self._locked():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._guard, _as_storage_error():
            yield

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._locked(), self._connection:
            self._rows("BEGIN IMMEDIATE")
            yield


@contextmanager
def _as_storage_error() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        raise StorageError(cause[:1].lower() + cause[1:]) from error
