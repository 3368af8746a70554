"""gzip, bzip2, xz and zip, unpacked in memory and within the limits."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from mlcore.data import limits
from mlcore.data.errors import DataError, refusing
from mlcore.data.source import Source

_CLUTTER = re.compile(r"\..*|(readme|licen[sc]e)(\.\w+)?|.*\.(md|pdf|names)", re.I)
_STREAMS: dict[bytes, tuple[str, Any]] = {
    rb"\x1f\x8b": ("a gzip file", gzip.open),
    rb"BZh[1-9]1AY": ("a bzip2 file", bz2.open),
    rb"\xfd7zXZ\0": ("an xz file", lzma.open),
}


def is_clutter(name: str) -> bool:
    """Whether a file found in an archive or folder is plainly not data."""
    return bool(_CLUTTER.fullmatch(name))


def unpack(sources: Iterable[Source]) -> list[Source]:
    """The files, with each archive replaced by its members. An archive may hold packed files, but no deeper."""
    files = list(sources)
    packed = sum(len(source.content) for source in files)
    limits.check("bytes", packed, "The upload")
    for _ in range(2):
        opened: list[Source] = []
        for source in files:
            before = sum(len(file.content) for file in opened)
            if stream := next((_STREAMS[magic] for magic in _STREAMS if re.match(magic, source.content)), None):
                opened.append(_inflated(source, before, *stream))
            elif source.content.startswith(b"PK\x03\x04") and not is_workbook(source):
                if not (found := [file for file in members(source, before) if not is_clutter(file.name)]):
                    raise DataError(f"{source.name} holds no data file. Check that it is the right archive.")
                opened += found
            else:
                opened.append(source)
            limits.check("files", len(opened), "The upload")
            limits.check_unpacked(before + len(opened[-1].content), packed, source.name)
        files = opened
    return files


def is_workbook(source: Source) -> bool:
    if not source.content.startswith(b"PK\x03\x04"):
        return source.content.startswith(b"\xd0\xcf\x11\xe0")
    with refusing(source.name, "a zip archive or workbook"), zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())


def members(source: Source, before: int = 0) -> list[Source]:
    """The files in a zip archive, by their names without folders."""
    with refusing(source.name, "a zip archive"), zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        entries = archive.infolist()
        size = sum(entry.file_size for entry in entries)
        limits.check_unpacked(size, len(source.content), source.name)
        limits.check("unpacked bytes", before + size, source.name)
        found = []
        for entry in entries:
            if entry.is_dir():
                continue
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
                raise DataError(f"{source.name} uses a compression other than Deflate. Zip it again, or unpack it.")
            with archive.open(entry) as member:
                found.append(Source(PurePosixPath(entry.filename).name, member.read(entry.file_size + 1)))
    return found


def _inflated(source: Source, before: int, kind: str, opener: Any) -> Source:
    packed, unpacked = io.BytesIO(source.content), io.BytesIO()
    with refusing(source.name, kind), opener(packed) as stream:
        while unpacked.write(stream.read(1 << 22)):
            limits.check_unpacked(unpacked.tell(), packed.tell(), source.name)
            limits.check("unpacked bytes", before + unpacked.tell(), source.name)
    return Source(re.sub(r"(?i)\.(gz|gzip|bz2|xz)$", "", source.name), unpacked.getvalue())
