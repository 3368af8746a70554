"""The bytes of uploaded files, each kept once under its digest."""

import os
import re
import tempfile
import time
from collections.abc import Collection
from pathlib import Path

from mlcore.data.source import Source

# A draft this old was left by a server that stopped while writing it.
ABANDONED_SECONDS = 3600


class UploadsOnDisk:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(0o700, exist_ok=True)
        self._folder = folder

    def put(self, source: Source) -> None:
        """Write the file whole or not at all, readable by its owner alone."""
        if (self._folder / source.digest).exists():
            return
        handle, draft = tempfile.mkstemp(".draft", "labelweave-", self._folder)
        try:
            with open(handle, "wb") as file:
                file.write(source.content)
                file.flush()
                os.fsync(handle)
            os.replace(draft, self._folder / source.digest)
        finally:
            Path(draft).unlink(missing_ok=True)

    def get(self, digest: str) -> bytes:
        return (self._folder / digest).read_bytes()

    def keep_only(self, digests: Collection[str]) -> None:
        """Delete the other uploads, and nothing that is not named like one."""
        for path in self._folder.iterdir():
            unused = re.fullmatch("[0-9a-f]{64}", path.name) and path.name not in digests
            if unused or (path.match("labelweave-*.draft") and time.time() - path.stat().st_mtime > ABANDONED_SECONDS):
                path.unlink(missing_ok=True)


class UploadsInMemory:
    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}

    def put(self, source: Source) -> None:
        self._contents[source.digest] = source.content

    def get(self, digest: str) -> bytes:
        return self._contents[digest]

    def keep_only(self, digests: Collection[str]) -> None:
        for digest in [digest for digest in list(self._contents) if digest not in digests]:
            del self._contents[digest]
