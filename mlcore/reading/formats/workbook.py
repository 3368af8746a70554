"""Workbooks (.xlsx, .xlsb, .xls and .ods), through calamine."""

import io
import re
from dataclasses import replace
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, Question, refusing
from mlcore.data.source import Source
from mlcore.reading.formats.grid import HEAD_ROWS, column_names, find_header, headings, tidy
from mlcore.reading.formats.records import array_of, cell_text, table_of
from mlcore.reading.formats.workbook_check import check_workbook
from mlcore.reading.table import Table
from mlcore.runtime.phrases import quoted


def read_workbook(source: Source, log: Log) -> Table:
    file = source.name
    with refusing(file, "an Excel or OpenDocument workbook without a password"):
        check_workbook(source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.content))
        can_merge = not re.search(rb"opendocument|content\.xml", source.content[:200] + source.content[-5000:])
        sheet = book.get_sheet_by_name(_choose(book, file, log), load_merged_cells=can_merge)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        head = [[cell_text(cell).strip() for cell in row] for row in rows[: HEAD_ROWS + (log.options.header_row or 0)]]
        header, start = find_header(head, file, log)
        _fill_merged(rows, (can_merge and sheet.merged_cell_ranges) or [], start)
        names = column_names(header, len(rows[0]), log)
        arrays = (array_of([None if row[j] == "" else row[j] for row in rows[start:]]) for j in range(len(names)))
        table = table_of(names, arrays, len(rows) - start, file, headings(header, names))
    return tidy(replace(table, decimal=None, locate=lambda row: f"{file}, row {start + row + 1:,}"), log)


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]], start: int) -> None:
    """A cell that is merged down over several rows of data holds for each of them."""
    done: dict[int, int] = {}
    for (top, column), (bottom, _) in sorted(ranges):
        if top >= done.get(column, start) and column < len(rows[0]):
            done[column] = bottom + 1
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


def _choose(book: CalamineWorkbook, file: str, log: Log) -> str:
    """The only large sheet among the visible ones. For new rows, any of them may be meant."""
    sheets = {each.name: each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet}
    opened = ((title, book.get_sheet_by_name(title, load_merged_cells=False)) for title in sheets)
    sizes = {title: (sheet.height, sheet.width) for title, sheet in opened if sheet.height and sheet.width}
    if not sizes:
        raise DataError(f"{file} is empty. Save or download it again.")
    answers = {title: f"{title} ({rows:,} rows × {columns:,} columns)" for title, (rows, columns) in sizes.items()}
    chosen = log.options.sheet
    if chosen is not None and chosen not in sizes:
        raise Question(f"{file} has no filled sheet {quoted(chosen)}. Which sheet holds the data?", "sheet", answers)
    visible = [title for title in sizes if sheets[title].visible == SheetVisibleEnum.Visible] or list(sizes)
    cells = {title: sizes[title][0] * sizes[title][1] for title in visible}
    large = [title for title in cells if log.expected or 4 * cells[title] > max(cells.values())]
    if chosen is None and len(large) > 1:
        raise Question(f"Which sheet of {file} holds the data?", "sheet", answers)
    title = chosen or large[0]
    log.settle(file, sheet=title)
    if len(sizes) > 1:
        log.note(f"The data is taken from the sheet {quoted(title)}.", "sheet", title, answers)
    return title
