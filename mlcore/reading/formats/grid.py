"""Finding the table among the rows of a text file or a sheet."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, Question
from mlcore.data.frames import distinct
from mlcore.reading.numbers import MISSING, is_number
from mlcore.reading.spelling import folded, words
from mlcore.reading.table import Table, as_text
from mlcore.runtime.phrases import counted, listed, quoted

HEAD_ROWS = 30
_FIRST_COLUMNS = 60
_TOTALS = ("total", "totals", "grand total", "sum")
_NOTE = re.compile(r"[*#]|\w+( \w+)?: ")
_NAMING = re.compile(
    r"id \w+|(\w+ ){0,2}(id|uuid|name|key|code|gene|item"
    r"|tags?|labels?|genres?|topics?|class(es)?|categor(y|ies)|targets?)"
)
Rows = Sequence[Sequence[str]]


def names_things(heading: str) -> bool:
    """Whether a heading says that its cells are names, even if they are written in digits."""
    return bool(_NAMING.fullmatch(words(heading)))


def find_header(head: Rows, file: str, log: Log) -> tuple[list[str], int]:
    """The cells of the header (none if there is no header), and the position of the first row of data."""
    filled = [sum(map(bool, row)) for row in head]
    if not any(filled):
        raise DataError(f"{file} is empty. Save or download it again.")
    chosen = log.options.header_row
    if chosen and chosen > len(head):
        raise DataError(f"{file} has no row {chosen} to take the column names from. Choose another header row.")
    named = [len(log.expected.intersection(map(folded, row))) for row in head] if log.expected else []
    if chosen is None and any(named):
        chosen = named.index(max(named)) + 1
    # A saved index has no name, so a blank first cell does not count against a row.
    enough = 0.7 * max(filled)
    top = next(i for i, row in enumerate(head) if filled[i] and filled[i] + (not row[0] and all(row[1:])) >= enough)
    if chosen == 0 or (chosen is None and _is_data(head[top], head[top + 1 :])):
        header, start, text = 0, top, f"{file} has no row of column names, so its columns are numbered."
    else:
        header = start = chosen or top + 1
        if start < len(head) and not log.expected and _is_caption(head[start], head[start + 1 :]):
            start += 1
            if not chosen and len(set(head[header]) - {""}) > len(set(head[header - 1]) - {""}):
                header += 1
        text = f"The column names of {file} are in row {header}, and its data starts in row {start + 1}."
    log.settle(file, header_row=header)
    if log.options.header_row is not None or (header, start) != (1, 1):
        rows = {i + 1: f"Row {i + 1}: {listed(filter(None, head[i]), 3)}" for i in range(min(len(head), start + 3))}
        log.note(
            text,
            "header_row",
            header,
            {0: "No row of names", **rows},
            doubt=not header and not _reads_on(head[top], head[top + 1 :]),
        )
    return list(head[header - 1]) if header else [], start


def _is_numeric(cell: str) -> bool:
    return is_number(cell) or cell.replace(",", "").isdigit()


def _numeric_columns(rows: Rows, width: int) -> list[int]:
    """Among the first columns, those that hold numbers and nothing else."""
    found = []
    for j in range(min(width, _FIRST_COLUMNS)):
        cells = [row[j] for row in rows[:10] if j < len(row) and row[j].lower() not in MISSING]
        if cells and all(map(_is_numeric, cells)):
            found.append(j)
    return found


def _is_caption(row: Sequence[str], below: Rows) -> bool:
    """Whether a row is words over columns of numbers, as names and units are."""
    if any(map(is_number, row)):
        return False
    cells = [row[j] for j in _numeric_columns(below, len(row))]
    worded = sum(cell.lower() not in MISSING for cell in cells)
    return len(below) > 1 and (worded > 0 or set(row) - {""} == {"-"}) and len(cells) > 1


def _is_data(row: Sequence[str], below: Rows) -> bool:
    """Whether the first row is like those below it. Distinct whole numbers may well be names."""
    if any(map(names_things, row[:5])):
        return False
    cells = [row[j] for j in _numeric_columns(below, len(row))]
    if not cells:
        return len(row) > 1 and not {cell for other in below for cell in other}.isdisjoint(filter(None, row))
    if not row[0] or not all(_is_numeric(cell) or cell in ("", "?") for cell in cells):
        return False
    if _reads_on(row, below):
        return True
    return len(set(cells)) < len(cells) or not all(map(str.isdigit, cells)) or max(map(len, cells)) == len(cells) == 1


def _reads_on(row: Sequence[str], below: Rows) -> bool:
    """Whether a cell is a sentence above sentences, or a code above codes of its length."""
    for cell, *under in zip(row, *(other for other in below[:10] if len(other) == len(row)), strict=True):
        is_code = len(cell) > 5 and {*map(len, under)} == {len(cell)} and len(set(under)) > 5 and cell.isalnum()
        if is_code or (cell.count(" ") > 2 and " ".join(under).count(" ") > 4 * len(under)):
            return True
    return False


def column_names(header: Sequence[str], width: int, log: Log) -> list[str]:
    """A distinct name for each of `width` columns."""
    padded = [*header, *[""] * width][:width]
    given = [unicodedata.normalize("NFC", cell).strip() or f"column {j + 1}" for j, cell in enumerate(padded)]
    found = distinct(given)
    if renamed := [name for name, old in zip(found, given, strict=True) if name != old]:
        log.note(f"Repeated column names are numbered: {listed(renamed)}.")
    return found


def headings(header: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
    """What the header says, where that is not the column's name."""
    return {name: cell for name, cell in zip(columns, header, strict=False) if name != cell}


def tidy(table: Table, log: Log) -> Table:
    """The table without its empty rows, its empty columns that have no name, repeats of its header, and its totals."""
    blank = np.arange(len(table))
    for name in table.columns:
        if not len(blank):
            break
        blank = blank[
            np.isnan(table.floats[name][blank]) if name in table.floats else table.text(name).isna().values[blank]
        ]
    if len(blank):
        table = table.take(np.delete(np.arange(len(table)), blank))
        log.note(f"{counted(len(blank), 'empty row')} in {table.file} left out.")
    if len(table.columns) > 1 and not table.floats and len(again := _headers(table)):
        table = table.take(np.delete(np.arange(len(table)), again))
        log.note(f"{counted(len(again), 'repeat')} of the column names in {table.file} left out.")
    if not len(table):
        raise DataError(f"{table.file} has column names but no rows. Check that the file is complete.")
    unnamed = [name for j, name in enumerate(table.columns) if name == f"column {j + 1}"]
    if empty := [name for name in unnamed if name not in table.measures and not table.sample(name)]:
        table = replace(table, frame=table.frame.drop(columns=empty), origin=table.uploaded)
        log.note(f"{counted(len(empty), 'empty column')} in {table.file} left out.")
    return table if log.expected else _without_totals(_without_notes(table, log), log)


def _headers(table: Table) -> np.ndarray:
    """The rows that hold the column names, as where files were pasted together."""
    rows = np.arange(len(table))
    for name in table.columns[:_FIRST_COLUMNS]:
        if len(rows):
            rows = rows[(table.text(name) == name).to_numpy()[rows]]
    return rows


def _without_notes(table: Table, log: Log) -> Table:
    """Notes below a table fill only its first column, and stand apart or begin like "Source:"."""
    first, *others = table.columns[:_FIRST_COLUMNS] or [""]
    if len(others) < 2 or table.dtypes[first] != "str" or len(table) < 5:
        return table
    if any(not np.isnan(table.floats[name][-1]) for name in others if name in table.floats):
        return table
    tail = np.all([as_text(table.column(name).iloc[-10:]).isna() for name in others], axis=0)
    start = len(table) - int(tail[::-1].cumprod().sum())
    if not max(len(table) - 10, 1) < start < len(table):
        return table
    notes, positions = table.text(first)[start:].fillna("").tolist(), table.uploaded.positions
    if positions[start] == positions[start - 1] + 1 and not _NOTE.match(notes[0]):
        return table
    drop, answers = log.options.total_row is not False, {True: "They are notes", False: "They are rows of data"}
    log.note(f"Below the table, {'left out' if drop else 'kept'}: {listed(notes, 2)}.", "total_row", drop, answers)
    return table.take(np.arange(start)) if drop else table


def _without_totals(table: Table, log: Log) -> Table:
    texts = [name for name in table.columns[:_FIRST_COLUMNS] if table.dtypes[name] == "str"]
    last = {name: str(table.column(name).iloc[-1]).strip() for name in texts}
    said = next((name for name in texts if words(last[name]) in _TOTALS), None)
    if said is None or len(table) < 3 or (table.text(said) == last[said]).sum() > 1:
        return table
    answers = {True: "It is a row of totals: leave it out", False: "It is a row of data"}
    where = f"{table.place(len(table) - 1)} says {quoted(last[said])}"
    is_total = log.options.total_row
    if is_total is None:
        floats = table.floats.values()
        if not any(np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3) and values[-1] for values in floats):
            raise Question(f"{where}. Is it a row of totals?", "total_row", answers)
        is_total = True
    log.note(f"{where}, and is {'left out' if is_total else 'kept'}.", "total_row", is_total, answers)
    return table.take(np.arange(len(table) - 1)) if is_total else table
