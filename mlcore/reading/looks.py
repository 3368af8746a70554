"""What a column looks like, from its first filled cells."""

import re
from collections.abc import Sequence

from mlcore.reading import numbers

SHORT_DATE = r"[0-9]{1,2}[/.-][0-9]{1,2}[/.-][0-9]{4}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}"
_MONTH = r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
DATE = re.compile(
    rf"([0-9]{{4}}[/-][0-9]{{1,2}}[/-][0-9]{{1,2}}|{SHORT_DATE}|[0-9]{{1,2}}[ -]{_MONTH}[ -][0-9]{{2,4}}"
    rf"|{_MONTH} [0-9]{{1,2}},? [0-9]{{4}})([ T][0-9]{{1,2}}:[0-9:.+ APMZ-]*)?"
)
BRACKETED = re.compile(r"(?s)\[.*\]|\{.*\}|\(.*\)|set\(\)")
_NO_VALUE = numbers.MISSING | {"inf", "infinity"}
_UNSPACED = re.compile("[\u3040-\u9fff]")


def _given(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells[:50] if cell.lower().lstrip("+-") not in _NO_VALUE]


def _mostly(flags: list[bool]) -> bool:
    return bool(flags) and sum(flags) >= 0.7 * len(flags)


def like_dates(cells: Sequence[str]) -> bool:
    return _mostly([bool(DATE.fullmatch(cell)) for cell in _given(cells)])


def like_numbers(cells: Sequence[str]) -> bool:
    given = _given(cells)
    if not _mostly([len(cell) < 50 and any(map(str.isdigit, cell)) for cell in given]):
        return False
    return _mostly(list(map(numbers.is_number, numbers.bare(given))))


def like_values(cells: Sequence[str]) -> bool:
    return like_dates(cells) or like_numbers(cells)


def like_prose(cells: Sequence[str]) -> bool:
    """Sentences or titles, rather than the names of a few categories."""
    text = " ".join(cell[:200] for cell in cells)
    words = (len(text.split()) + len(_UNSPACED.findall(text)) / 2) / max(len(cells), 1)
    return words >= 1.5 and len(set(cells)) > (0.3 if words >= 3 else 0.7) * len(cells)


def like_paths(cells: Sequence[str]) -> bool:
    return _mostly([">" in cell or "/" in cell or "::" in cell for cell in cells])


def like_lists(cells: Sequence[str]) -> bool:
    """Lists drawn from a shared stock of short tags."""
    if cells and all(map(BRACKETED.fullmatch, cells)):
        return True
    tags = [tag.strip() for tag in re.split("[|;,]", "|".join(cells))]
    if len(tags) <= max(len(cells), 1) or like_values(cells):
        return False
    return len(set(tags)) < min(0.6 * len(tags), 2 * len(set(cells))) and sum(map(len, tags)) < 40 * len(tags)
