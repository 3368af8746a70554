"""File names and archives."""

import io
import re
import zipfile
from collections.abc import Mapping


def file_stem(title: str) -> str:
    """A title made fit to begin a file name."""
    return re.sub(r"\W+", "-", title).strip("-").lower()[:60] or "analysis"


def zip_bytes(members: Mapping[str, bytes]) -> bytes:
    """The same members always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()
