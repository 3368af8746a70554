"""Feature columns as numbers, categories, text or dates. The dtype carries the kind from here on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcore.data.dataset import Features
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, Question
from mlcore.data.frames import kind_of, sparse_frame
from mlcore.data.kinds import Kind
from mlcore.reading import looks, numbers
from mlcore.reading.names import folded, says_tags
from mlcore.reading.table import Table, is_list
from mlcore.runtime.phrases import counted, listed, quoted

_DAY_FIRST = {True: "01/02/2024 is the 1st of February", False: "01/02/2024 is January 2nd"}
_TRUTH = {"true": "1", "false": "0"}  # as workbooks, Parquet and JSON give them


def read_columns(table: Table, names: Sequence[str], kinds: Mapping[str, Kind], log: Log) -> Features:
    """These columns as features, of the given `kinds` or else the kind that each looks like."""
    stored = [name for name in names if name in table.in_matrix and kinds.get(name, "number") == "number"]
    matrix = table.block(stored) if stored else None
    if matrix is not None and np.isinf(matrix.data).any():
        name = stored[matrix.indices[np.isinf(matrix.data).argmax()]]
        raise _infinite(table, name, table.column(name).to_numpy())
    if matrix is not None and len(stored) == len(names):
        return matrix
    has = {name: kind_of(table.dtypes[name]) for name in names if name in table.dtypes}
    plain = [name for name, kind in has.items() if kind not in ("text", "tags") and kinds.get(name, kind) == kind]
    for name in plain:
        if name in table.floats and np.isinf(table.floats[name]).any():
            raise _infinite(table, name, table.floats[name])
    done = {*plain, *stored}
    others = {name: _typed(table, name, kinds.get(name), log) for name in names if name not in done}
    parts = [table.frame[plain]] + [pd.DataFrame(others, copy=False)] * bool(others)
    if matrix is not None:
        parts.append(sparse_frame(matrix, stored))
    return pd.concat(parts, axis=1)[list(names)] if len(parts) > 1 else parts[0]


def note_kinds(features: Features, log: Log) -> None:
    """Say which columns are not plain numbers, and what becomes of missing values."""
    if not isinstance(features, pd.DataFrame):
        return
    kinds = {name: kind_of(dtype) for name, dtype in features.dtypes.items()}
    fates = {"category": "Categories, one feature per value", "text": "Text, one feature per word", "date": "Dates"}
    for kind, fate in fates.items():
        if found := [name for name in kinds if kinds[name] == kind]:
            log.note(f"{fate}: {listed(found)}.")
    if missing := np.count_nonzero(np.isnan(features.loc[:, features.dtypes == np.float64].to_numpy(float))):
        log.note(f"{counted(missing, 'missing number')} will be filled in from the training rows of each fold.")


def _typed(table: Table, name: str, kind: Kind | None, log: Log) -> pd.Series:
    is_free = kind is None
    kind = kind or _likely_kind(table, name)
    if kind == "text":
        return table.text(name)
    codes, distinct = table.coded(name)
    values = distinct.to_pylist()
    if kind == "category":
        return _category(codes, values)
    cells = pd.Series(values, dtype="str")
    cells = cells[~cells.str.lower().isin(numbers.MISSING)]
    if kind == "number":
        cells = cells.str.lower().map(_TRUTH).fillna(cells).astype("str")
    parsed = (_dates if kind == "date" else _numbers)(cells, table, name, log)
    if len(unread := cells[pd.isna(parsed)]):
        if is_free and len(cells) <= 8 and not cells.str.contains("[.,/-]").any():
            return _category(codes, values)  # 1, 2, 3, "4+"
        _settle_unread(table, name, kind, unread, int((codes == unread.index[0]).argmax()), log)
    typed = pd.Series(parsed, cells.index).reindex(codes).to_numpy()
    if kind == "number" and np.isinf(typed).any():
        raise _infinite(table, name, typed)
    return pd.Series(typed)


def _likely_kind(table: Table, name: str) -> Kind:
    look = table.look(name)
    if is_list(table.column(name)) or looks.like_lists(look):
        return "text"
    if looks.like_dates(look):
        return "date"
    if not table.typed and (looks.like_numbers(look) or {*map(str.lower, look)} <= {*numbers.MISSING, *_TRUTH}):
        return "number"
    return "text" if looks.like_prose(look) else "category"


def _category(codes: np.ndarray, values: list[str]) -> pd.Series:
    """Spellings that differ only in case or spacing are one category. "None" and "NA" may be real ones."""
    first: dict[str, str] = {}
    spelled = [None if value == "?" else first.setdefault(folded(value), value) for value in values]
    return pd.Series(pd.Categorical(pd.array(spelled, dtype="str")).take(codes, allow_fill=True))


def _numbers(cells: pd.Series, table: Table, name: str, log: Log) -> np.ndarray:
    cells = pd.Series(numbers.bare(cells.tolist()), dtype="str")
    if log.options.decimal:
        return numbers.parse(cells, log.options.decimal)
    point, comma = numbers.parse(cells, "."), numbers.parse(cells, ",")
    if np.array_equal(point, comma, equal_nan=True):
        return point
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    mark = ("." if lead > 0 else ",") if lead else table.decimal or _mark_elsewhere(table)
    if mark is None:
        example = cells[cells.str.contains("[.,]")].iloc[0]
        question = f"{table.file}, column {quoted(name)} has numbers like {quoted(example)}. Which is the decimal mark?"
        raise Question(question, "decimal", numbers.MARKS)
    if mark == "," or cells.str.contains(",").any():
        log.note(f"The decimal mark is “{mark}”.", "decimal", mark, numbers.MARKS)
    return point if mark == "." else comma


def _mark_elsewhere(table: Table) -> str | None:
    texts = (table.look(name) for name, dtype in table.dtypes.items() if dtype == "str" and not says_tags(name))
    return numbers.mark_shown(cell for cells in texts for cell in numbers.bare(cells))


def _dates(cells: pd.Series, table: Table, name: str, log: Log) -> np.ndarray:
    day_first = log.options.day_first
    short = cells.str.match(looks.SHORT_DATE)
    if short.any():
        first, second = cells[short].str.extract(r"([0-9]+).([0-9]+)").astype(int).max() > 12
        if day_first is None and first == second:
            question = (
                f"{table.file}, column {quoted(name)} has dates like {quoted(cells[short].iloc[0])}. Which is the day?"
            )
            raise Question(question, "day_first", _DAY_FIRST)
        day_first = bool(first) if day_first is None else day_first
        log.note(f"Dates have the {'day' if day_first else 'month'} first.", "day_first", day_first, _DAY_FIRST)
    dates = _parse_dates(cells, format="ISO8601")
    worded = np.isnat(dates) & ~short.to_numpy()
    worded[worded] = [bool(looks.DATE.fullmatch(cell)) for cell in cells[worded]]
    dates[worded] = _parse_dates(cells[worded], format="mixed")
    dates[short.to_numpy()] = _parse_dates(cells[short], format="mixed", dayfirst=bool(day_first))
    return dates


def _parse_dates(cells: pd.Series, **how: Any) -> np.ndarray:
    parsed = pd.to_datetime(cells, errors="coerce", utc=True, **how)
    return parsed.dt.tz_localize(None).to_numpy("datetime64[s]", copy=True)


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


def _infinite(table: Table, name: str, values: np.ndarray) -> DataError:
    row = int(np.isinf(values).argmax())
    return DataError(
        f"{table.place(row)}, column {quoted(name)}: the value is infinite. Give it a finite value, or leave it blank."
    )
