"""A file that a dataset is read from."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Source:
    """A file's name, without any folder, and its bytes."""

    name: str
    content: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        sha = hashlib.sha256(self.name.encode(errors="replace") + b"\0")
        sha.update(self.content)
        return sha.hexdigest()

    def emptied(self) -> "Source":
        """Its name and digest without its bytes, for where the file will be neither read again nor saved."""
        empty = Source(self.name, b"")
        empty.__dict__["digest"] = self.digest
        return empty
