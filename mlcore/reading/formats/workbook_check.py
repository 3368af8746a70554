"""A workbook's size in memory, found before calamine reads it.

calamine lays out the whole rectangle of a sheet, so one far cell in a small file could take all memory.
"""

import io
import re
import struct
from collections import Counter

import olefile

from mlcore.data import limits
from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.reading.formats.archive import members

_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)([0-9]{1,12})""")
_SHARED = re.compile(rb"""t=["']s["'][^<]{0,200}<(?:\w+:)?v>([0-9]{1,9})<""")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(\s[^>]*|/?)>")
_XLSB_RECORD = re.compile(rb"(?s)([\x80-\xff]?.)([\x80-\xff]{0,3}.)")
_XLS_DIMENSIONS, _XLS_RUN = 0x200, 0xBD
_XLS_CELLS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _XLS_RUN}
_BYTES_PER_CELL = 32


def check_workbook(source: Source) -> None:
    parts = members(source) if source.content.startswith(b"PK") else _streams(source)
    for part in parts:
        is_xlsb = re.fullmatch(r"(?i)sheet.*\.bin", part.name)
        extent = {"content.xml": _ods, "Workbook": _xls, "Book": _xls}.get(part.name, _xlsb if is_xlsb else _xlsx)
        height, width = extent(part.content)
        if _BYTES_PER_CELL * height * width > max(limits.ALWAYS_UNPACKED, 10 * len(part.content)):
            raise DataError(
                f"{source.name} has a mostly empty sheet that reaches to column {width:,} and row {height:,}. "
                "Delete the stray cells, or save the sheet as CSV."
            )
    # A shared string is copied into every cell that uses it, and room is made for as many as are declared.
    shared = b"".join(part.content for part in parts if part.name.lower() == "sharedstrings.xml")
    sizes = [len(item) for item in re.split(rb"<(?:\w+:)?si[\s/>]", shared)[1:]]
    declared = re.findall(rb"""uniqueCount\s*=\s*["']\+?0*([0-9]{1,30})""", shared)
    total = _BYTES_PER_CELL * max(map(int, declared), default=0)
    if max(sizes, default=0) > 200:
        uses = Counter(int(match[1]) for part in parts for match in _SHARED.finditer(part.content))
        total += sum(sizes[i] * count for i, count in uses.items() if i < len(sizes))
    limits.check_unpacked(total, len(source.content), source.name)


def _streams(source: Source) -> list[Source]:
    with olefile.OleFileIO(io.BytesIO(source.content)) as book:
        return [Source(name, book.openstream(name).read()) for name in ("Workbook", "Book") if book.exists(name)]


def _xls(content: bytes) -> tuple[int, int]:
    """A record is its type, its size and its body. A cell's body begins with its row and its column."""
    at = height = width = 0
    while at + 16 <= len(content):
        kind, size, row, column = struct.unpack_from("<4H", content, at)
        if kind in _XLS_CELLS:
            height, width = max(height, row + 1), max(width, column + (size // 6 - 1 if kind == _XLS_RUN else 1))
        elif kind == _XLS_DIMENSIONS and size == 14:  # room is made for as many cells as are declared
            rows, columns = struct.unpack_from("<4xI2xH", content, at + 4)
            height, width = max(height, rows), max(width, columns)
        at += 4 + size
    return height, width


def _xlsx(content: bytes) -> tuple[int, int]:
    letters, height = set(), 0
    for match in _CELL.finditer(content) if b"sheetData" in content else ():
        letters.add(match[1].upper())
        height = max(height, int(match[2]))
    last = max(letters, key=lambda name: (len(name), name), default=b"")[:8] or b"A"
    return height, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))


def _ods(content: bytes) -> tuple[int, int]:
    """Rows and cells say how often they repeat."""
    row = column = height = width = 0
    for tag in _ODS_TAG.finditer(content):
        times = int(found[1]) if (found := re.search(rb"""repeated\s*=\s*["']([0-9]{1,12})""", tag[2])) else 1
        row, column = {b"": (0, 0), b"-row": (row + times, 0), b"-cell": (row, column + times)}[tag[1]]
        if b"value" in tag[2]:
            height, width = max(height, row), max(width, column)
    return height, width


def _xlsb(content: bytes) -> tuple[int, int]:
    """A record is its type, its size and its body. Type 0 begins with a row's number, and 2 to 11 with a column's."""
    at = row = height = width = 0
    while record := _XLSB_RECORD.match(content, at):
        number = int.from_bytes(content[record.end() : record.end() + 4], "little") + 1
        if record[1] == b"\0":
            row = number
        elif 2 <= record[1][0] <= 11:
            height, width = max(height, row), max(width, number)
        at = record.end() + sum((byte & 127) << 7 * place for place, byte in enumerate(record[2]))
    return height, width
