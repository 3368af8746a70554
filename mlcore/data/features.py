"""Feature columns as numbers, categories, text or dates. The dtype carries the kind from here on."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcore.data import numbers
from mlcore.data.dataset import Features
from mlcore.data.errors import DataError, Question, counted, listed, quoted
from mlcore.data.names import folded
from mlcore.data.options import Kind
from mlcore.data.reading import Log
from mlcore.data.table import Table, as_text, is_list, kind_of, sparse_frame

_LOOK = 500
_DAY_FIRST = {True: "01/02/2024 is the 1st of February", False: "01/02/2024 is January 2nd"}
_SHORT_DATE = r"[0-9]{1,2}[/.-][0-9]{1,2}[/.-][0-9]{4}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}"
_MONTH = r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DATE = re.compile(
    rf"([0-9]{{4}}[/-][0-9]{{1,2}}[/-][0-9]{{1,2}}|{_SHORT_DATE}|[0-9]{{1,2}}[ -]{_MONTH}[ -][0-9]{{2,4}}"
    rf"|{_MONTH} [0-9]{{1,2}},? [0-9]{{4}})([ T][0-9]{{1,2}}:[0-9:.+ APMZ-]*)?"
)


def read_columns(table: Table, names: Sequence[str], kinds: Mapping[str, Kind], log: Log) -> Features:
    """These columns as features, of the given `kinds` or else the kind that each looks like."""
    stored = [name for name in names if name in table.in_matrix and kinds.get(name, "number") == "number"]
    matrix = table.block(stored) if stored else None
    if matrix is not None and np.isinf(matrix.data).any():
        cell = np.isinf(matrix.data).argmax()
        raise _infinite(
            table, int(np.searchsorted(matrix.indptr, cell, side="right")) - 1, stored[matrix.indices[cell]]
        )
    if matrix is not None and len(stored) == len(names):
        return matrix
    columns, changed = {} if matrix is None else dict(sparse_frame(matrix, stored).items()), matrix is not None
    for name in names:
        if name not in columns:
            column = table.column(name)
            columns[name] = typed = _typed(table, column, kinds.get(name), log)
            changed |= typed is not column or name in table.in_matrix
            if typed.dtype.kind == "f" and (infinite := np.isinf(typed.values)).any():
                raise _infinite(table, infinite.argmax(), name)
    if not changed:
        return table.frame[list(names)]
    return pd.DataFrame({name: columns[name] for name in names}, index=table.frame.index)


def note_kinds(features: Features, log: Log) -> None:
    """Say which columns are not plain numbers, and what becomes of missing values."""
    if not isinstance(features, pd.DataFrame):
        return
    kinds = {name: kind_of(dtype) for name, dtype in features.dtypes.items()}
    fates = {"category": "Categories, one feature per value", "text": "Text, one feature per word", "date": "Dates"}
    for kind, fate in fates.items():
        if found := [name for name in kinds if kinds[name] == kind]:
            log.note(f"{fate}: {listed(found)}.")
    if missing := np.count_nonzero(features.loc[:, features.dtypes == np.float64].isna().to_numpy()):
        log.note(f"{counted(missing, 'missing number')} will be filled in from the training rows of each fold.")


def is_prose(cells: pd.Series) -> bool:
    """Whether text cells are sentences or titles rather than the names of a few categories."""
    look = cells.dropna().iloc[:_LOOK]
    words = look.str.count(r"\S+") + look.str.count("[\u3040-\u9fff]") / 2
    return bool(len(look)) and look.nunique() > (0.3 if words.mean() >= 3 else 0.7) * len(look) and words.mean() >= 1.5


def is_value(cells: pd.Series) -> bool:
    """Whether text cells are mostly numbers or dates."""
    look = cells.dropna().iloc[:50]
    return _mostly(look.map(_DATE.fullmatch).notna()) or _mostly(numbers.bare(look).map(numbers.is_number))


def _mostly(flags: Any) -> bool:
    return len(flags) > 0 and np.mean(np.asarray(flags, dtype=bool)) >= 0.7


def _typed(table: Table, column: pd.Series, kind: Kind | None, log: Log) -> pd.Series:
    has = kind_of(column.dtype)
    if (has != "text" and kind in (None, has)) or (table.typed and kind is None and is_prose(as_text(column))):
        return column
    cells = as_text(column)
    if kind == "text" or (kind is None and is_list(column)):
        return cells
    codes, values = pd.factorize(cells)
    values = pd.Series(values, dtype="str")
    given = ~values.str.lower().isin(numbers.MISSING).to_numpy()
    look = values[given]
    if kind == "date" or (kind is None and _mostly(look.iloc[:_LOOK].map(_DATE.fullmatch).notna())):
        parsed, kind = _dates(look, table, str(column.name), log), "date"
    elif kind == "number" or (kind is None and not table.typed and (look.empty or is_value(look))):
        parsed, kind = _numbers(look, table, str(column.name), log), "number"
    elif kind is None and is_prose(cells):
        return cells
    else:
        return _category(codes, values)
    if len(unread := look[pd.isna(parsed)]):
        if column.name not in dict(log.options.kinds) and len(look) <= 8 and not look.str.contains("[.,/-]").any():
            return _category(codes, values)  # 1, 2, 3, "4+"
        _settle_unread(table, str(column.name), kind, unread, int((codes == unread.index[0]).argmax()), log)
    return pd.Series(pd.Series(parsed, look.index).reindex(codes).to_numpy(), name=column.name)


def _category(codes: np.ndarray, values: pd.Series) -> pd.Series:
    """Spellings that differ only in case or spacing are one category. "None" and "NA" may be real ones."""
    first: dict[str, str] = {}
    spelled = [None if value == "?" else first.setdefault(folded(value), value) for value in values]
    return pd.Series(pd.Categorical(pd.array(spelled, dtype="str")).take(codes, allow_fill=True))


def _numbers(cells: pd.Series, table: Table, name: str, log: Log) -> np.ndarray:
    cells = numbers.bare(cells)
    if log.options.decimal:
        return numbers.parse(cells, log.options.decimal)
    point, comma = numbers.parse(cells, "."), numbers.parse(cells, ",")
    if np.array_equal(point, comma, equal_nan=True):
        return point
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    mark = ("." if lead > 0 else ",") if lead else table.decimal or _mark_elsewhere(table)
    if mark is None:
        example = (
            cells[(point != comma) & ~np.isnan(point)].iloc[0]
            if (point < comma).any() or (point > comma).any()
            else cells.iloc[0]
        )
        question = f"{table.file}, column {quoted(name)} has numbers like {quoted(example)}. Which is the decimal mark?"
        raise Question(question, "decimal", numbers.MARKS)
    if mark == "," or cells.str.contains(",").any():
        log.note(f"The decimal mark is “{mark}”.", "decimal", mark, numbers.MARKS)
    return point if mark == "." else comma


def _mark_elsewhere(table: Table) -> str | None:
    texts = (as_text(column.iloc[:_LOOK]).dropna() for column in table.series.values() if column.dtype == "str")
    return numbers.mark_shown(cell for cells in texts for cell in numbers.bare(cells))


def _dates(cells: pd.Series, table: Table, name: str, log: Log) -> np.ndarray:
    day_first = log.options.day_first
    short = cells.str.match(_SHORT_DATE)
    if short.any():
        first, second = cells[short].str.extract(r"([0-9]+).([0-9]+)").astype(int).max() > 12
        if day_first is None and first == second:
            question = (
                f"{table.file}, column {quoted(name)} has dates like {quoted(cells[short].iloc[0])}. Which is the day?"
            )
            raise Question(question, "day_first", _DAY_FIRST)
        day_first = bool(first) if day_first is None else day_first
        log.note(f"Dates have the {'day' if day_first else 'month'} first.", "day_first", day_first, _DAY_FIRST)
    dates = (
        pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        .dt.tz_localize(None)
        .to_numpy("datetime64[s]", copy=True)
    )
    for rows, swapped in (
        (short.to_numpy(), bool(day_first)),
        (np.isnat(dates) & cells.map(_DATE.fullmatch).notna().to_numpy() & ~short.to_numpy(), False),
    ):
        parsed = pd.to_datetime(cells[rows], format="mixed", dayfirst=swapped, errors="coerce", utc=True)
        dates[rows] = parsed.dt.tz_localize(None).to_numpy("datetime64[s]")
    return dates


def _settle_unread(table: Table, name: str, kind: Kind, unread: pd.Series, row: int, log: Log) -> None:
    """Cells that do not fit their column are missing, but only once the user has named its kind."""
    kinds = dict(log.options.kinds)
    if kinds.get(name) == kind:
        log.note(f"In {quoted(name)}, what is not a {kind} counts as missing: {listed(unread)}.")
        return
    meanings = {
        kind: f"It holds {kind}s, and such cells are missing",
        "category": "It holds categories",
        "text": "It holds text",
    }
    raise Question(
        f"{table.place(row)}, column {quoted(name)}: {quoted(unread.iloc[0])} is not a {kind}. "
        "Correct the cell, or say what the column holds.",
        "kinds",
        {tuple({**kinds, name: choice}.items()): meaning for choice, meaning in meanings.items()},
    )


def _infinite(table: Table, row: int, name: str) -> DataError:
    return DataError(
        f"{table.place(row)}, column {quoted(name)}: the value is infinite. Give it a finite value, or leave it blank."
    )
