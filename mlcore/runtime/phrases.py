"""Names and counts as they read in a sentence."""

from collections.abc import Iterable
from typing import Any, SupportsInt


def quoted(value: Any) -> str:
    """A name or cell for a message."""
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def listed(values: Iterable[Any], most: int = 5) -> str:
    """The first few names for a message, and how many more there are."""
    names = list(values)
    shown = ", ".join(map(quoted, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: SupportsInt, noun: str, plural: str = "") -> str:
    """ "1 row", "1,200 rows"."""
    return f"{int(count):,} {noun if count == 1 else plural or noun + 's'}"
