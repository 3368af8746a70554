"""The kind of each feature column, and how its cells are written."""

import numpy as np
import pandas as pd

from mlcore.data.decisions import Log
from mlcore.data.errors import Question
from mlcore.data.frames import kind_of
from mlcore.data.kinds import Kind
from mlcore.data.schema import Parsing
from mlcore.reading import numbers
from mlcore.reading.decode.features import SHORT_DATE, read_column
from mlcore.reading.infer import appearance, hints
from mlcore.reading.infer.tags import lists_tags, sampled_items, tag_form
from mlcore.reading.table import Table
from mlcore.runtime.phrases import quoted

_DAY_FIRST = {True: "01/02/2024 is the 1st of February", False: "01/02/2024 is January 2nd"}
_MOST_VALUES = 2000


def find_parsing(table: Table, name: str, log: Log) -> Parsing:
    """How to read a column. Cells that do not fit are missing only once the user has named its kind."""
    kinds, model = dict(log.options.kinds), dict(log.options.language_models).get(name)
    kind = kinds.get(name) or ("text" if model else _likely_kind(table, name))
    how = (
        _parsing(table, name, kind, log).replace(language_model=model)
        if model and kind == "text"
        else _parsing(table, name, kind, log)
    )
    if name in kinds or kind not in ("number", "date") or table.dtypes[name] != "str":
        return how
    column, unread = read_column(table, name, how)
    if not unread.any():
        return how
    few = table.coded(name)[1][:9].to_pylist()
    if unread.sum() > column.count() or (len(few) <= 8 and not set(".,/-").intersection("".join(few))):
        return _parsing(table, name, "category", log)  # 1, 2, 3, "4+"
    meanings = {
        kind: f"It holds {kind}s, and such cells are missing",
        "category": "It holds categories",
        "text": "It holds text",
    }
    row = int(unread.argmax())
    raise Question(
        f"{table.place(row)}, column {quoted(name)}: {quoted(table.text(name)[row])} is not a {kind}. "
        "Correct the cell, or say what the column holds.",
        "kinds",
        {tuple({**kinds, name: choice}.items()): meaning for choice, meaning in meanings.items()},
    )


def _likely_kind(table: Table, name: str) -> Kind:
    if (own := kind_of(table.dtypes[name])) in ("category", "date"):
        return own
    cells = table.sample(name)
    if lists_tags(table, name):
        form = tag_form(table, name)
        lists = sampled_items(table, name, form)
        is_even = len({*map(len, lists)}) == 1 and len(lists[0]) > 1 and form.shape != "flags"
        return "vector" if is_even and form.syntax != "joined" and appearance.like_numbers(lists[0]) else "tags"
    if appearance.like_dates(cells):
        return "date"
    is_number = appearance.like_numbers(cells) or {*map(str.lower, cells)} <= {*numbers.MISSING, "true", "false"}
    if is_number and not table.typed and not hints.says_id(name):
        return "number"
    return "text" if appearance.like_prose(cells) or 10 <= len(set(cells)) > 0.8 * len(cells) else "category"


def _parsing(table: Table, name: str, kind: Kind, log: Log) -> Parsing:
    if kind == "number":
        return Parsing(decimal=decimal_mark(table, name, log))
    if kind == "date":
        return Parsing(kind=kind, day_first=day_first(table, name, log))
    if kind == "category":
        is_declared = table.dtypes.get(name) == "category"
        values = table.dtypes[name].categories if is_declared else table.text(name).value_counts().index
        return Parsing(kind=kind, values=tuple(values[:_MOST_VALUES].tolist()))
    if kind == "text":
        return Parsing(kind=kind)
    form = tag_form(table, name, name in dict(log.options.kinds))
    if kind == "tags":
        return Parsing(kind=kind, tags=form)
    return Parsing(kind=kind, size=max(map(len, sampled_items(table, name, form)), default=1))


def decimal_mark(table: Table, name: str, log: Log, settled: numbers.Mark | None = None) -> numbers.Mark:
    """The mark under which more cells are numbers. If both do, the one that is `settled` or that the file shows."""
    cells = numbers.given(pd.Series(table.coded(name)[1][:5000], dtype="str"))
    point, comma = numbers.parse(cells, "."), numbers.parse(cells, ",")
    if log.options.decimal or np.array_equal(point, comma, equal_nan=True):
        return log.options.decimal or settled or table.decimal or "."
    if lead := np.isnan(comma).sum() - np.isnan(point).sum():
        settled = "." if lead > 0 else ","
    others = (
        table.sample(other) for other, dtype in table.dtypes.items() if dtype == "str" and not hints.says_tags(other)
    )
    mark = settled or table.decimal or numbers.mark_shown(cell for cells in others for cell in numbers.bare(cells))
    if mark is None:
        example = quoted(cells[cells.str.contains("[.,]")].iloc[0])
        question = f"{table.file}, column {quoted(name)} has numbers like {example}. Which is the decimal mark?"
        raise Question(question, "decimal", numbers.MARKS)
    if mark == "," or cells.str.contains(",").any():
        log.note(f"The decimal mark is “{mark}”.", "decimal", mark, numbers.MARKS)
    return mark


def day_first(table: Table, name: str, log: Log, settled: bool | None = None) -> bool | None:
    """Whether the day comes first: as the user says, as the cells show, or as is `settled`."""
    cells = pd.Series(table.coded(name)[1] if table.dtypes.get(name) == "str" else [], dtype="str")
    if (short := cells[cells.str.match(SHORT_DATE)]).empty:
        return settled if log.options.day_first is None else log.options.day_first
    first, second = short.str.extract(r"([0-9]+).([0-9]+)").astype(int).max() > 12
    found = next(
        (
            each
            for each in (log.options.day_first, None if first == second else bool(first), settled)
            if each is not None
        ),
        None,
    )
    if found is None:
        question = f"{table.file}, column {quoted(name)} has dates like {quoted(short.iloc[0])}. Which is the day?"
        raise Question(question, "day_first", _DAY_FIRST)
    log.note(f"Dates have the {'day' if found else 'month'} first.", "day_first", found, _DAY_FIRST)
    return found
