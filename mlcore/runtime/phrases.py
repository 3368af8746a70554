"""Names and counts as they read in a sentence."""

from collections.abc import Iterable
from typing import Any, SupportsInt


def quoted(value: Any) -> str:
    """A name or cell for a message. A long one keeps its end, where names that begin alike differ."""
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return f"“{text if len(text) <= 110 else text[:60] + '…' + text[-45:]}”"


def listed(values: Iterable[Any], most: int = 5) -> str:
    """The first few names for a message, and how many more there are."""
    names = list(values)
    shown = ", ".join(map(quoted, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def joined(parts: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: SupportsInt, noun: str, plural: str = "") -> str:
    """ "1 row", "1,200 rows"."""
    return f"{int(count):,} {noun if count == 1 else plural or noun + 's'}"


def size_in_words(size: float) -> str:
    """ "2 GB", "1.25 MB", "300 bytes"."""
    rounded = float(f"{size:.3g}")
    unit, scale = next((each for each in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)) if rounded >= each[1]), ("bytes", 1))
    return f"{rounded / scale:,g} {unit}"
