"""What a column looks like, from its first filled cells."""

import re
from collections.abc import Sequence

import numpy as np

from mlcore.reading import numbers
from mlcore.reading.decode.features import DATE
from mlcore.reading.decode.indicators import BLANK, MARK, MINUS, MORE, OFF, ON, OTHER, TWO, UNKNOWN, tally, word_code
from mlcore.reading.table import SAMPLE, Table, is_list, is_whole, kept

_NO_VALUE = numbers.MISSING | {"inf", "infinity"}
WHOLE = re.compile(r"[0-9]+|[1-9][0-9]{0,2}([,. \xa0\u202f][0-9]{3})+")
_UNSPACED = re.compile("[\u3040-\u9fff]")
_ADDRESS = re.compile(r"\S+\.[A-Za-z]\w{1,3}|\w+://\S+")


def _given(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells[:30] if cell.lower().lstrip("+-") not in _NO_VALUE]


def mostly(flags: list[bool]) -> bool:
    return bool(flags) and sum(flags) >= 0.7 * len(flags)


def like_dates(cells: Sequence[str]) -> bool:
    return mostly([bool(DATE.fullmatch(cell)) for cell in _given(cells)])


def like_numbers(cells: Sequence[str]) -> bool:
    given = _given(cells)
    if not mostly([len(cell) < 50 and any(map(str.isdigit, cell)) for cell in given]):
        return False
    return mostly(list(map(numbers.is_number, numbers.bare(given))))


def like_values(cells: Sequence[str]) -> bool:
    return like_dates(cells) or like_numbers(cells)


def mean_words(cells: Sequence[str]) -> float:
    text = " ".join(cell[:200] for cell in cells)
    return (len(text.split()) + len(_UNSPACED.findall(text)) / 2) / max(len(cells), 1)


def like_prose(cells: Sequence[str]) -> bool:
    """Sentences or titles, rather than the names of a few categories."""
    words = mean_words(cells)
    return words >= 6 or (words >= 1.5 and len(set(cells)) > (0.3 if words >= 3 else 0.7) * len(cells))


def like_paths(cells: Sequence[str]) -> bool:
    return mostly([">" in cell or "/" in cell or "::" in cell for cell in cells])


def like_codes(cells: Sequence[str]) -> bool:
    """Names that say nothing about their rows: T-1001, day 3, hashes of one length, file names or addresses."""
    if like_values(cells) or not mostly([bool(re.search(r"[0-9./]", cell)) for cell in cells]):
        return False
    patterns = {re.sub("[0-9]+", "0", cell) for cell in cells}
    if mostly([bool(re.fullmatch(r"[0-9.]+ ?[^\W\d]+", cell)) for cell in cells]):
        return False  # amounts, such as 90 min and 2 seasons
    is_hash = len({*map(len, cells)}) == 1 and all(re.fullmatch(r"[\w-]+", cell) for cell in cells)
    return (
        is_hash
        or (len(patterns) <= 1 + len(cells) // 10 and mean_words(cells) <= 2)
        or all(map(_ADDRESS.fullmatch, cells))
    )


def is_key(table: Table, name: str) -> bool:
    """Whether a column could identify rows: it has words or whole numbers, and is no flag."""
    if name in table.in_matrix or name in table.measures:
        return False
    if name in table.floats:
        head = table.floats[name][:SAMPLE]
        return bool((abs(head) > 1).any()) and is_whole(head)
    if table.dtypes[name].kind == "M" or is_list(table.column(name)):
        return False
    return not all(numbers.is_number(cell) and not WHOLE.fullmatch(cell) for cell in table.sample(name)[:20])


@kept
def indicator_form(table: Table, name: str) -> str:
    """How far a column says on and off: "clean", "mixed" (with −1 and 0), "twos", "flawed", "empty" or "no"."""
    if name in table.measures:
        return "no"
    if name in table.floats:
        if np.count_nonzero(abs(table.floats[name][:SAMPLE]) > 2) > SAMPLE / 4:
            return "no"
    elif (
        is_list(table.column(name)) or len(words := set(table.sample(name))) > 20 or {*map(word_code, words)} == {OTHER}
    ):
        return "no"
    counts = tally(table, name)
    filled = len(table) - counts[BLANK] - counts[UNKNOWN]
    if not filled:
        return "empty"
    if strays := counts[MORE] + counts[OTHER]:
        if strays > max(0.03 * filled, filled >= 6) or not counts[[ON, MARK, OFF]].any():
            return "no"
        return "flawed" if counts[OTHER] or not counts[TWO] else "twos"
    return "twos" if counts[TWO] else "mixed" if counts[MINUS] and counts[OFF] else "clean"
