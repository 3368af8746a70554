"""Which columns hold the labels, when neither the user nor the format says."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from mlcore.data.decisions import Log
from mlcore.data.errors import Question
from mlcore.data.frames import kind_of
from mlcore.reading import looks, names
from mlcore.reading.infer.indicators import (
    BLANK,
    MARK,
    MINUS,
    MORE,
    OFF,
    ON,
    OTHER,
    TWO,
    UNKNOWN,
    codes_of,
    tally,
    word_code,
)
from mlcore.reading.table import LOOK, Table, is_list, is_whole
from mlcore.runtime.phrases import counted, listed, quoted

_MANY = 20


def tick_form(table: Table, name: str) -> str:
    """How far a column is one of ticks: "ticks", "mixed" (with −1 and 0), "twos", "flawed", "empty" or "no"."""
    if name in table.measures:
        return "no"
    if name in table.floats:
        if np.count_nonzero(abs(table.floats[name][:LOOK]) > 2) > LOOK / 4:
            return "no"
    elif is_list(table.column(name)) or len(words := set(table.look(name))) > 20 or {*map(word_code, words)} == {OTHER}:
        return "no"
    counts = tally(codes_of(table, name))
    filled = len(table) - counts[BLANK] - counts[UNKNOWN]
    if not filled:
        return "empty"
    if strays := counts[MORE] + counts[OTHER]:
        if strays > max(0.03 * filled, filled >= 6) or not counts[[ON, MARK, OFF]].any():
            return "no"
        return "flawed" if counts[OTHER] or not counts[TWO] else "twos"
    return "twos" if counts[TWO] else "mixed" if counts[MINUS] and counts[OFF] else "ticks"


def has_several(table: Table, name: str) -> bool:
    """Whether the cells are lists of tags."""
    return is_list(table.column(name)) or looks.like_lists(table.look(name))


def are_nested(table: Table, columns: Sequence[str]) -> bool:
    """Whether the columns go from broad to narrow, with most classes under a single class of the level above."""
    for (upper, _), (lower, classes) in pairwise(table.coded(name) for name in columns):
        both = (upper >= 0) & (lower >= 0)
        parents, children = np.divmod(
            np.unique(upper[both].astype(np.int64) * len(classes) + lower[both]), len(classes) or 1
        )
        if len(np.unique(parents)) == len(parents) or np.mean(np.bincount(children)[children] > 1) > 0.5:
            return False
    return len(columns) > 1


def top_first(table: Table, columns: Sequence[str]) -> list[str]:
    """Level columns from broad to narrow, whichever way the file has them."""
    return list(columns[::-1] if not are_nested(table, columns) and are_nested(table, columns[::-1]) else columns)


def find_labels(table: Table, free: Sequence[str], log: Log) -> tuple[str, ...]:
    """The likeliest label columns among the `free` ones. Other likely sets are offered in the note."""
    if table.matrix is not None:
        raise _undeclared(table)
    candidates = list(dict.fromkeys(tuple(columns) for columns in _ranked(table, free, log) if columns))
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
    is_plain = len(best) > 1 and all(map(names.says_label_column, best))
    doubt = not is_plain and any(len(columns) > 1 or names.says_tags(columns[0]) for columns in others)
    if len(best) == len(free) > _MANY or 0 < sum(name in table.floats for name in best) < len(best):
        text, doubt = f"{text} Are they all labels? If some are features, choose the label columns.", True
    log.note(text, "labels", best, answers if others or doubt else {}, doubt)
    return best


def _ranked(table: Table, free: Sequence[str], log: Log) -> list[list[str]]:
    """Each way in which the table could hold labels, the likeliest first. A way that does not apply is empty."""
    forms = {name: tick_form(table, name) for name in free if name not in table.measures}
    (ticks, *other_ticks), every_tick = _tick_columns(table, {name: forms.get(name, "no") for name in free}, log)
    if table.typed and len(every_tick) > 50 and len(every_tick) >= len(free) - 1:
        raise _undeclared(table)
    others = [name for name in forms if forms[name] == "no"]
    worded = [
        name
        for name in others
        if kind_of(table.dtypes[name]) in ("text", "category", "tags") and _names_things(table, name)
    ]
    lists = [name for name in worded if has_several(table, name)]
    slots = [name for name in forms if names.says_tag_slot(name)]
    named = [name for name in forms if names.says_class(name) or names.says_tags(name)]
    last = free[-1] if free else None
    return [
        slots if len(slots) > 1 and 2 * len(set(slots) & set(others)) >= len(slots) else [],
        list(filter(names.says_tags, lists))[-1:],
        [name for name in named if name in worded and looks.like_paths(table.look(name))][-1:] * (len(ticks) < 3),
        ticks if len(ticks) > 1 else [],
        _level_columns(table, free, others, [name for name in worded if name not in lists]),
        list(filter(names.says_tags, worded))[-1:],
        lists[-1:],
        [name for name in named if name in worded or name in every_tick or _numbers_classes(table, name)][-1:],
        ticks,
        *other_ticks[:5],
        every_tick,
        [last] if last in worded and (len(free) == 1 or len(table.coded(last)[1]) <= len(table) / 2) else [],
    ]


def _names_things(table: Table, name: str) -> bool:
    """Whether a column of text could name classes or tags: it holds neither numbers, dates nor prose."""
    look = table.look(name)
    if names.says_tags(name) or names.says_class(name) or has_several(table, name):
        return True
    return not (looks.like_values(look) or looks.like_prose(look))


def _numbers_classes(table: Table, name: str) -> bool:
    return name in table.floats and is_whole(table.floats[name]) and 0 < len(table.coded(name)[1]) <= len(table) / 2


def _level_columns(table: Table, free: Sequence[str], others: list[str], worded: list[str]) -> list[str]:
    """Columns that are named like levels, or else neighbours that are nested."""
    if len(named := list(filter(names.says_level, others))) > 1 and (
        set(named) & set(worded) or are_nested(table, named)
    ):
        return named
    runs = (list(run) for is_worded, run in groupby(free, set(worded).__contains__) if is_worded)
    tails = (run[start:] for run in runs for start in range(max(len(run) - 6, 0), len(run) - 1))
    return next((tail for tail in tails if are_nested(table, tail)), [])


def _tick_columns(table: Table, forms: dict[str, str], log: Log) -> tuple[list[list[str]], list[str]]:
    """The sets of tick columns, the likeliest first, and all of them.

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
    named = list(filter(names.says_label_column, every))
    if len(named) >= 2 and (len(named) >= min(len(every) / 2, 4) or named == every[-len(named) :]):
        return [named], every
    runs = [_without_last_features(table, run) for run in runs[::-1] if len(run) > 1]
    last = next(reversed(forms), None)
    runs.sort(key=lambda run: (_is_one_hot(table, run), run[-1] != last or len(run) < 3, -len(run)))
    return runs or [every], every


def _without_last_features(table: Table, run: list[str]) -> list[str]:
    """The last feature before 0/1 labels may pass for one: a yes/no, or an amount that is mostly 0."""
    while len(run) > 2 and all(name in table.floats for name in run[-2:]):
        first = run[0]
        if first in table.floats:
            is_unlike = tally(codes_of(table, first))[[MORE, OTHER]].sum() > 1  # a single stray is a slip
        else:
            is_unlike = any(cell.isalpha() and word_code(cell) == OFF for cell in table.look(first))
        if not is_unlike:
            break
        run = run[1:]
    return run


def _is_one_hot(table: Table, run: list[str]) -> bool:
    """Whether each row has exactly one of the columns on, as an encoded category has."""
    return {*run} <= table.floats.keys() and bool(np.all(sum(table.floats[name][:LOOK] for name in run) == 1))


def _undeclared(table: Table) -> Question:
    return Question(
        f"{table.file} does not say which of its columns are labels. Add its XML label file, put -C and the number of "
        f"labels in its @relation line, or choose them (its last column is {quoted(table.columns[-1])}).",
        "labels",
        {},
        table.columns,
    )
