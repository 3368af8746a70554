"""Excel workbooks (.xlsx), through calamine."""

import io
import re
from collections import Counter
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, Question, refusing
from mlcore.data.source import Source
from mlcore.data.uploaded import Uploaded
from mlcore.reading.formats.archive import members
from mlcore.reading.formats.grid import HEAD_ROWS, column_names, find_header, headings, tidy
from mlcore.reading.formats.records import array_of, cell_text, frame_of
from mlcore.reading.table import Table
from mlcore.runtime.phrases import quoted

_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)([0-9]+)["']""")
_SHARED = re.compile(rb"""t=["']s["'][^<]{0,200}<(?:\w+:)?v>([0-9]{1,9})<""")
_BYTES_PER_CELL = 32


def read_workbook(source: Source, log: Log) -> Table:
    file = source.name
    parts = members(source)
    _check_extent(parts, file)
    _check_strings(parts, source)
    with refusing(file, "an Excel workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.content))
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sizes = {
            title: ((sheet := book.get_sheet_by_name(title, load_merged_cells=False)).height, sheet.width)
            for title in titles
        }
        title = _choose({title: size for title, size in sizes.items() if all(size)}, file, log)
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        rows = sheet.to_python(skip_empty_area=False)
        head = [[cell_text(cell).strip() for cell in row] for row in rows[: HEAD_ROWS + (log.options.header_row or 0)]]
        header, start = find_header(head, file, log)
        _fill_merged(rows, sheet.merged_cell_ranges or [], start)
        names = column_names(header, len(rows[0]), log)
        arrays = (array_of([None if row[j] == "" else row[j] for row in rows[start:]]) for j in range(len(names)))
        frame = frame_of(dict(zip(names, arrays, strict=True)), file)
    origin = Uploaded.of(frame.copy, len(frame), headings(header, names))
    return tidy(Table(file, frame, locate=lambda row: f"{file}, row {start + row + 1:,}", origin=origin), log)


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]], start: int) -> None:
    """A cell that is merged down over several rows of data holds for each of them."""
    done: dict[int, int] = {}
    for (top, column), (bottom, _) in sorted(ranges):
        if top >= done.get(column, start) and column < len(rows[0]):
            done[column] = bottom + 1
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


def _check_extent(parts: list[Source], file: str) -> None:
    """calamine lays out the whole rectangle of a sheet, so one far cell in a small file could take all memory."""
    for member in parts:
        letters, height = set(), 0
        for match in _CELL.finditer(member.content) if b"sheetData" in member.content else ():
            if match[1]:
                letters.add(match[1])
            height = max(height, int(match[2][:12]))
        last = max(letters, key=lambda name: (len(name), name.upper()), default=b"A").upper()[:8]
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
        if _BYTES_PER_CELL * height * width > max(limits.ALWAYS_UNPACKED, 10 * len(member.content)):
            raise DataError(
                f"{file} has a mostly empty sheet that reaches to column {last.decode()} and row {height:,}. "
                "Delete the stray cells, or save the sheet as CSV."
            )


def _check_strings(parts: list[Source], source: Source) -> None:
    """A shared string is copied into every cell that uses it, and room is made for as many as are declared."""
    shared = b"".join(part.content for part in parts if part.name.lower() == "sharedstrings.xml")
    sizes = [len(item) for item in re.split(rb"<(?:\w+:)?si[\s/>]", shared)[1:]]
    declared = re.findall(rb"""uniqueCount\s*=\s*["']\+?0*([0-9]{1,30})""", shared)
    total = _BYTES_PER_CELL * max(map(int, declared), default=0)
    if max(sizes, default=0) > 200:
        uses = Counter(int(match[1]) for part in parts for match in _SHARED.finditer(part.content))
        total += sum(sizes[i] * count for i, count in uses.items() if i < len(sizes))
    limits.check_unpacked(total, len(source.content), source.name)


def _choose(sizes: dict[str, tuple[int, int]], file: str, log: Log) -> str:
    if not sizes:
        raise DataError(f"{file} is empty. Save or download it again.")
    answers = {title: f"{title} ({rows:,} rows × {columns:,} columns)" for title, (rows, columns) in sizes.items()}
    chosen = log.options.sheet
    if chosen is not None and chosen not in sizes:
        raise Question(f"{file} has no filled sheet {quoted(chosen)}. Which sheet holds the data?", "sheet", answers)
    cells = {title: rows * columns for title, (rows, columns) in sizes.items()}
    large = [title for title in sizes if 4 * cells[title] > max(cells.values())]
    if chosen is None and len(large) > 1:
        raise Question(f"Which sheet of {file} holds the data?", "sheet", answers)
    title = chosen or large[0]
    if len(sizes) > 1:
        log.note(f"The data is taken from the sheet {quoted(title)}.", "sheet", title, answers)
    return title
