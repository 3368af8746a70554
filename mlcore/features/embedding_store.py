"""Embeddings that have been computed, by a hash of their model and text. The texts themselves are not kept."""

import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path

import numpy as np

MOST_VECTORS = 500_000


class EmbeddingStore:
    """The latest vectors, in memory until `keep_in` names a folder."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self.keep_in(None)

    def keep_in(self, folder: Path | None) -> None:
        """Use a file in this folder from now on, so that embeddings outlast the process, or with None use memory."""
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        place = folder / "embeddings.sqlite" if folder else ":memory:"
        connection = sqlite3.connect(place, timeout=60, check_same_thread=False)
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
        with self._guard:
            self._connection = connection

    def find(self, keys: Iterable[bytes]) -> dict[bytes, np.ndarray]:
        """The vectors of those keys that have one."""
        query = "SELECT vector FROM vectors WHERE key = ?"
        with self._guard:
            rows = {key: self._connection.execute(query, (key,)).fetchone() for key in keys}
        return {key: np.frombuffer(row[0], np.float16) for key, row in rows.items() if row}

    def add(self, vectors: dict[bytes, np.ndarray]) -> None:
        """Keep these half-precision vectors, and drop the oldest beyond the limit."""
        with self._guard, self._connection as connection:
            rows = [(key, vector.tobytes()) for key, vector in vectors.items()]
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            connection.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT MAX(rowid) FROM vectors) - ?", [MOST_VECTORS]
            )


embeddings = EmbeddingStore()
