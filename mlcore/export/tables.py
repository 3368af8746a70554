"""Tables as CSV and Excel files in which no name can act as a formula."""

import io
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from mlcore.data.errors import DataError

# Spreadsheets skip a leading tab or line break before they look for a formula.
FORMULA = r"^ *[=+\-@\t\r\n]"
# In the user's own cells, a signed number or a dash starts like a formula but is none, and comes back unchanged.
SIGNED = r"^ *[+\-][0-9.,]*([eE][+\-]?[0-9]+)? *%?$"
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_TITLE = 1_048_576, 16_384, 31


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would start a formula gets a leading apostrophe."""
    table = flat(frame)
    header = [inert(name) for name in table.columns]
    for j, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(j, table.iloc[:, j].astype(object).map(inert))
    return table.to_csv(index=False, header=header).encode("utf-8-sig")


def excel_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A workbook with a sheet per table. Text is stored as text, unchanged."""
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as writer:
        for title, frame in zip(_sheet_titles(list(sheets)), sheets.values(), strict=True):
            table = flat(frame)
            if not fits_excel(frame):
                raise DataError(f"{title} has more rows or columns than an Excel sheet holds. Download it as CSV.")
            sheet = writer.book.add_worksheet(title)
            # The workbook's strings_to_formulas option still lets "{=…}" through as an array formula.
            sheet.add_write_handler(str, _write_text)
            table.to_excel(writer, sheet_name=title, index=False, freeze_panes=(1, 0))
            sheet.autofit(300)
    return buffer.getvalue()


def fits_excel(frame: pd.DataFrame) -> bool:
    return len(frame) < EXCEL_ROWS and frame.shape[1] + frame.index.nlevels <= EXCEL_COLUMNS


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    return sheet.write_string(row, column, text, *style) if text else 0


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """One header row, with the index as leading columns unless it only counts the rows."""
    table = frame.copy(deep=False)
    if isinstance(table.columns, pd.MultiIndex):
        table.columns = [" ".join(map(str, levels)).strip() for levels in table.columns]
    if table.index.name is None and pd.api.types.is_integer_dtype(table.index):
        return table
    return table.reset_index(names=[name or "" for name in table.index.names], allow_duplicates=True)


def inert(value: Any) -> Any:
    """Text that would start a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and re.match(FORMULA, value) else value


def inert_own(cell: Any) -> Any:
    """`inert` for a cell of the user's own table."""
    return cell if isinstance(cell, str) and re.fullmatch(SIGNED, cell) else inert(cell)


def _sheet_titles(names: list[str]) -> list[str]:
    """Names as Excel allows them: short, distinct in any letter case, and without its reserved characters."""
    titles: dict[str, str] = {}
    for name in names:
        base = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name).strip() or "Table"
        title, count = base[:EXCEL_TITLE], 1
        while title.lower() in titles:
            count += 1
            title = f"{base[: EXCEL_TITLE - 1 - len(str(count))]} {count}"
        titles[title.lower()] = title
    return list(titles.values())
