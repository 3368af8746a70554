"""CSV, TSV and their dialects. The first rows settle the layout, and Arrow reads the rest."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, Question, refusing
from mlcore.data.uploaded import Uploaded
from mlcore.reading import numbers
from mlcore.reading.formats.grid import HEAD_ROWS, Rows, column_names, find_header, headings, names_things, tidy
from mlcore.reading.spelling import folded
from mlcore.reading.table import Table
from mlcore.runtime.phrases import counted

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces", "": "nothing"}
_NO_DELIMITER = "\x1f"
_NULLS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A"]
csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


def read_delimited(text: bytes, file: str, log: Log) -> Table:
    if text.startswith(b"```"):
        raise DataError(f"{file}, line 1 is a code fence (```), not a row of the table. Remove the fence lines.")
    delimiter = find_delimiter(text, file, log)
    widest = max(line.count(delimiter) for line in islice(_lines(text), HEAD_ROWS))
    if widest > 10 * limits.LIMITS["columns"]:  # before the line is cut up; some may be inside quotes
        limits.check("columns", widest + 1, file)
    if f"{delimiter} " in next(_lines(text)) and b'"' in text:
        text = re.sub(rf'(?<={re.escape(delimiter)}) +(?="[^"])'.encode(), b"", text)
    quoting = log.options.quoting is not False
    records = list(islice(_records(text, delimiter, file, quoting), max(HEAD_ROWS, (log.options.header_row or 0) + 2)))
    head = [[cell.strip() for cell in row] for _, row in records]
    limits.check("columns", max(map(len, head), default=0), file)
    header, start = find_header(head, file, log)
    body = [row for row in head[start:] if any(row)]
    if not body:
        raise DataError(f"{file} has column names but no rows. Check that the file is complete.")
    usual = Counter(map(len, body)).most_common(1)[0][0]
    if header and usual == len(header) + 1 and all(len(row) == usual for row in body):
        header = ["", *header] if any(row[-1] for row in body) else [*header, ""]  # R gives row names no heading
    width = len(header) if any(header[usual:]) or len(header) < usual else usual
    columns = column_names(header, width or usual, log)
    first_line = records[start][0]
    text = _with_even_end(text, delimiter, len(columns))

    def rows() -> Iterator[tuple[int, list[str]]]:
        return ((line, row) for line, row in _records(text, delimiter, file, quoting) if line >= first_line)

    def locate(row: int) -> str:
        lines = (line for line, cells in rows() if len(cells) in (0, len(columns)))
        return f"{file}, line {next(islice(lines, row, None), first_line + row):,}"

    skipped = len("".join(islice(_lines(text), first_line - 1)).encode())
    quotes = text.count(b'"', skipped) if quoting and text.find(b'"', skipped) >= 0 else 0
    if quotes % 2:  # Arrow would take the rest of the file as one cell
        _check_quotes(text, delimiter, file)
    if len(text) > limits.LIMITS["filled cells"]:
        limits.check("filled cells", text.count(delimiter.encode()), file)
    decimal, floats = _number_columns([row for row in body if len(row) == len(columns)], columns, delimiter, log)
    with refusing(file, "a table"):
        parse = partial(_parse, pa.py_buffer(text)[skipped:], columns, delimiter, decimal, bool(quotes))
        try:
            cells = parse(floats)
        except pa.ArrowInvalid:
            _check_widths(rows(), len(columns), file)
            cells = parse(set())
        if marked := {name for name in floats if _only_ones(cells[name])}:
            cells = parse(floats - marked)
    if (
        quotes
        and not log.options.quoting
        and any(_holds_rows(column, delimiter, len(columns)) for column in cells.columns)
    ):
        _check_quotes(text, delimiter, file)
    limits.check("rows", cells.num_rows, file)
    log.settle(file, decimal=decimal)
    origin = Uploaded.of(partial(_as_written, parse), cells.num_rows, headings(header, columns))
    origin = replace(origin, delimiter=delimiter)
    return tidy(Table(file, cells.to_pandas(), decimal=decimal, locate=locate, origin=origin), log)


def _as_written(parse: Callable[[set[str]], pa.Table]) -> pd.DataFrame:
    return parse(set()).to_pandas()


def _with_even_end(text: bytes, delimiter: str, width: int) -> bytes:
    """Without blank lines at the end, and with all their cells for the notes that follow a blank line there."""
    tail = text[-2000:]
    even = tail.rstrip(b"\n") + b"\n" if tail.endswith(b"\n\n") else tail
    if width > 2 and (notes := re.search(rf'\n(\n[^\n"{re.escape(delimiter)}]+){{1,9}}$'.encode(), even)):
        even = even[: notes.start()] + re.sub(b".+", lambda note: note[0] + delimiter.encode() * (width - 1), notes[0])
    return text if even == tail else text[:-2000] + even


def _holds_rows(column: pa.ChunkedArray, delimiter: str, width: int) -> bool:
    """Whether a cell could be whole rows between two stray quotes."""
    if column.type != pa.large_string():
        return False
    broken = column.filter(pc.match_substring(column, "\n"))
    return (pc.max(pc.count_substring(broken, delimiter)).as_py() or 0) >= max(width - 1, 1)


def _check_quotes(text: bytes, delimiter: str, file: str) -> None:
    for _ in _records(text, delimiter, file, strict=True):
        pass


def _lines(text: bytes) -> Iterator[str]:
    return (line.decode(errors="ignore") for line in io.BytesIO(text))  # a sample may end within a character


def _records(
    text: bytes, delimiter: str, file: str, quoting: bool = True, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on."""
    quote = '"' if quoting else None
    reader, line = csv.reader(_lines(text), delimiter=delimiter, quotechar=quote, strict=strict), 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        question = f"{file}, line {line:,}: a quote is opened and not closed. Close or remove it, or say what it is."
        answers = {False: "Quotes are ordinary characters", True: "It opens one long cell, up to the next quote"}
        raise Question(question, "quoting", answers if text.count(b'"') % 2 == 0 else {False: answers[False]}) from None


def find_delimiter(text: bytes, file: str, log: Log) -> str:
    """The delimiter that gives the most of the first rows one width. A single column has none."""
    sample = text[:1_000_000]
    lines = [line.strip() for line in islice(_lines(sample), 20)]
    first = lines[0].strip('"')

    def regularity(delimiter: str) -> int:
        widths = Counter(len(row) for _, row in islice(_records(sample, delimiter, file), 20))
        return max((count for width, count in widths.items() if width > 1), default=0)

    found: str | None = log.options.delimiter
    if found is None and re.fullmatch(r"sep=[\t;,|]", first):
        found = first[-1]
    elif found is None:
        candidates = [mark for mark in "\t;,|" if mark.encode() in sample] or [
            " " if file.endswith((".txt", ".dat")) else ","
        ]
        found = max(candidates, key=regularity)
        is_title = len(lines) < 2 or not lines[1] or any(map(names_things, lines[1].split(found)))
        is_heading = re.fullmatch(r"\w+", first) and (names_things(first) or log.options.labels == (first,))
        is_ragged = found not in first and 2 * regularity(found) < len(list(filter(None, lines))) - 3
        if folded(first) in log.expected or ((is_heading or is_ragged) and not is_title):
            found = ""
    log.settle(file, delimiter=found)
    if found not in (",", "") or log.options.delimiter is not None:
        choices = {mark: name.capitalize() for mark, name in DELIMITERS.items()}
        log.note(f"Columns are separated by {DELIMITERS[found]}.", "delimiter", found, choices)
    return found or _NO_DELIMITER


def _number_columns(body: Rows, columns: list[str], delimiter: str, log: Log) -> tuple[numbers.Mark | None, set[str]]:
    """The decimal mark if it is known, and the columns that start with plain numbers, which Arrow can convert.

    Ids and tags stay text, since 007 is not 7.
    """
    options = log.options
    as_written = {options.id_column, options.group_column, *(name for name, kind in options.kinds if kind != "number")}
    if len(options.labels or ()) == 1:
        as_written.update(options.labels or ())
    as_written = {folded(name) for name in as_written if name}
    head = {
        name: set(cells).difference(_NULLS)
        for name, cells in zip(columns, zip(*body, strict=True), strict=False)
        if not names_things(name) and folded(name) not in as_written
    }
    decimal = options.decimal or numbers.mark_shown(cell for cells in head.values() for cell in cells)
    if decimal is None and delimiter != ";" and not any("," in cell for cells in head.values() for cell in cells):
        decimal = (
            "." if any("." in cell and numbers.is_number(cell) for cells in head.values() for cell in cells) else None
        )
    if decimal == "," and delimiter != ";" and not options.decimal:
        return None, set()  # "4,27" may as well be two tags
    if decimal == "," or options.decimal:
        log.note(f"The decimal mark is “{decimal}”.", "decimal", decimal, numbers.MARKS)
    fraction = rf"(?:{re.escape(decimal)}[0-9]*)?(?:[eE][+-]?[0-9]+)?" if decimal else ""
    plain = re.compile(rf"(?:[+-]?(?:0|[1-9][0-9]{{0,14}}|(?=[.,][0-9])){fraction}\n)+")
    floats = {name for name, cells in head.items() if plain.fullmatch("\n".join([*cells, ""]))}
    return decimal, floats


def _parse(
    content: pa.Buffer, columns: list[str], delimiter: str, decimal: str | None, quoted: bool, floats: set[str]
) -> pa.Table:
    """`floats` are read as numbers. Without any, the blocks are large, since no row may be longer than a block."""
    # With semicolons and no decimal mark yet, a later 1.234 must fail here rather than be guessed.
    point = decimal or ("_" if delimiter == ";" else ".")
    return arrow_csv.read_csv(
        content,
        arrow_csv.ReadOptions(
            column_names=columns, block_size=max(1 << 20, 4000 * len(columns)) if floats else 1 << 25
        ),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            quote_char='"' if quoted else False,
            newlines_in_values=quoted,
            ignore_empty_lines=False,
            invalid_row_handler=lambda row: "error" if row.text.strip(f'{delimiter} \t"') else "skip",
        ),
        arrow_csv.ConvertOptions(
            column_types={name: pa.float64() if name in floats else pa.large_string() for name in columns},
            null_values=_NULLS,
            decimal_point=point,
        ),
    )


def _only_ones(column: pa.ChunkedArray) -> bool:
    """Whether a column is 1s and gaps, where it matters if a gap was a blank or a "?"."""
    return bool(column.null_count) and pa.types.is_floating(column.type) and bool(pc.all(pc.equal(column, 1)).as_py())


def _check_widths(rows: Iterator[tuple[int, list[str]]], width: int, file: str) -> None:
    for line, row in rows:
        if len(row) != width and "".join(row).strip():
            remedy = (
                "Complete or remove the row" if len(row) < width else "Put quotes around cells that hold the delimiter"
            )
            raise DataError(
                f"{file}, line {line:,} has {counted(len(row), 'cell')}, "
                f"but the table has {counted(width, 'column')}. {remedy}."
            )
