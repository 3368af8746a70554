"""Which columns hold the labels, when neither the user nor the format says."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import pandas as pd

from mlcore.data import names
from mlcore.data.errors import Question, counted, listed, quoted
from mlcore.data.features import is_prose, is_value
from mlcore.data.reading import Log
from mlcore.data.table import Table, as_text, is_list, is_whole, kind_of
from mlcore.data.tags import has_several
from mlcore.data.ticks import BLANK, MARK, MINUS, MORE, OFF, ON, OTHER, TWO, UNKNOWN, codes_of, tally

_LOOK = 200


def tick_form(column: pd.Series) -> str:
    """How far a column is one of ticks: "ticks", "mixed" (with −1 and 0), "twos", "flawed", "empty" or "no"."""
    if column.dtype.kind == "M" or is_list(column):
        return "no"
    if column.dtype.kind == "f":
        head = column.values[:_LOOK]
        if 2 * ((head != head.round()) | (abs(head) > 2)).sum() > len(head) + (head != head).sum():
            return "no"
    elif len(set(column.iloc[:_LOOK].tolist())) > 20:
        return "no"
    counts = tally(codes_of(column))
    filled = len(column) - counts[BLANK] - counts[UNKNOWN]
    if not filled:
        return "empty"
    if strays := counts[MORE] + counts[OTHER]:
        return "flawed" if strays <= max(0.03 * filled, filled >= 6) and counts[[ON, MARK, OFF]].any() else "no"
    return "twos" if counts[TWO] else "mixed" if counts[MINUS] and counts[OFF] else "ticks"


def are_nested(table: Table, columns: Sequence[str]) -> bool:
    """Whether the columns go from broad to narrow, with nearly every class under a single class of the level above."""
    cells = pd.DataFrame({name: as_text(table.column(name)) for name in columns}).drop_duplicates()
    for upper, lower in pairwise(columns):
        pairs = cells[[upper, lower]].dropna().drop_duplicates()
        if pairs.empty or pairs[upper].nunique() >= len(pairs) or pairs[lower].duplicated(keep=False).mean() > 0.5:
            return False
    return len(columns) > 1


def top_first(table: Table, columns: Sequence[str]) -> list[str]:
    """Level columns from broad to narrow, whichever way the file has them."""
    return list(columns[::-1] if not are_nested(table, columns) and are_nested(table, columns[::-1]) else columns)


def find_labels(table: Table, free: Sequence[str], log: Log) -> tuple[str, ...]:
    """The likeliest label columns among the `free` ones. Other likely sets are offered in the note."""
    if table.matrix is not None:
        raise _undeclared(table)
    forms = {name: tick_form(table.column(name)) for name in free}
    worded = [
        name for name in free if forms[name] == "no" and kind_of(table.column(name).dtype) in ("text", "category")
    ]
    lists = [name for name in worded if names.says_tags(name) and has_several(table.column(name))]
    worded = [name for name in worded if name in lists or not _is_content(table.column(name), name)]
    named = [name for name in worded if names.says_tags(name)]
    ticks, every_tick = _tick_columns(forms, log)
    if table.typed and len(every_tick) > 50 and len(every_tick) >= len(free) - 1:
        raise _undeclared(table)

    levels = [name for name in free if names.says_level(name) and (name in worded or forms[name] == "no")]
    if len(levels) < 2 or not set(levels) & set(worded):
        runs = (list(run) for is_worded, run in groupby(free, set(worded).__contains__) if is_worded)
        tails = (run[start:] for run in runs for start in range(max(len(run) - 6, 0), len(run) - 1))
        levels = next((tail for tail in tails if are_nested(table, tail)), [])
    numbered = [name for name in named if name[-1].isdigit()]
    single = [name for name in free if forms[name] != "empty" and (names.says_class(name) or names.says_tags(name))]
    ranked = [
        numbered if len(numbered) > 1 else [],
        lists[-1:],
        ticks if len(ticks) > 1 else [],
        levels,
        named[-1:],
        [name for name in worded if has_several(table.column(name))][-1:],
        [name for name in single if name in worded or name in every_tick or _numbers_classes(table.column(name))][-1:],
        ticks,
        every_tick,
        [
            name
            for name in free[-1:]
            if name in worded and (len(free) == 1 or as_text(table.column(name)).nunique() <= len(table) / 2)
        ],
    ]
    candidates = list(dict.fromkeys(tuple(columns) for columns in ranked if columns))
    if not candidates:
        raise Question(
            f"{table.file} has no column that looks like labels: none of 1s and 0s, of tags or of classes. "
            "Which columns hold the labels?",
            "labels",
            {},
            table.columns,
        )
    best = candidates[0]
    others = [columns for columns in candidates[1:] if not set(columns) <= set(best)]
    answers = {columns: f"{counted(len(columns), 'column')}: {listed(columns, 3)}" for columns in [best, *others]}
    text = f"The labels are taken from {answers[best]}."
    log.note(text, "labels", best, answers if others else {}, doubt=any(len(columns) > 1 for columns in others))
    return best


def _is_content(column: pd.Series, name: str) -> bool:
    """Whether a column of text holds numbers, dates or prose."""
    if is_list(column) or names.says_tags(name) or names.says_class(name):
        return False
    cells = as_text(column.iloc[:1000])
    return is_value(cells) or (is_prose(cells) and not has_several(column))


def _numbers_classes(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and is_whole(column.values) and column.nunique() <= len(column) / 2


def _tick_columns(forms: dict[str, str], log: Log) -> tuple[list[str], list[str]]:
    """The likeliest tick columns, and all of them.

    Doubtful columns beside clean ones count too, so that reading them asks rather than making them features.
    """
    refused = {"no", "mixed" * (log.options.minus_one == "feature"), "twos" * (log.options.twos == "feature")}
    runs = []
    for is_tick, members in groupby(forms, lambda name: forms[name] not in refused):
        run = list(members)
        filled = [i for i, name in enumerate(run) if forms[name] != "empty"]
        if is_tick and filled:
            run = run[filled[0] : filled[-1] + 1]
            runs.append(run)
    clean = [run for run in runs if any(forms[name] == "ticks" for name in run)]
    runs = clean or [run for run in runs if len(run) > 1]
    every = [name for run in runs for name in run]
    if len(named := [name for name in every if names.says_label_column(name)]) > 1 and 2 * len(named) > min(
        len(every), 8
    ):
        return named, every
    longest = max(reversed(runs), key=len, default=[])
    return (longest if len(longest) > 1 else every), every


def _undeclared(table: Table) -> Question:
    return Question(
        f"{table.file} does not say which of its columns are labels. Add its XML label file, put -C and the number of "
        f"labels in its @relation line, or choose them (its last column is {quoted(table.columns[-1])}).",
        "labels",
        {},
        table.columns,
    )
