"""Long names shortened to the words that tell them apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

SHOWN_CHARACTERS = 28
_MOST_WORDS = 60
# A word with the punctuation after it. Long runs, as in scripts without spaces, are taken in pieces.
_WORD = re.compile(r"[^\W_]{1,14}[\W_]{0,3}|[\W_]{1,3}")

Words = tuple[str, ...]


def abbreviations(names: Iterable[Any], characters: int = SHOWN_CHARACTERS) -> list[str]:
    """Each name within `characters`, as plain text. Different names stay different.

    Examples
    --------
    >>> abbreviations([f"Customer complaint about {what} handling in the region" for what in ("refund", "repair")])
    ['Customer…refund handling in…', 'Customer…repair handling in…']
    """
    texts = tuple(map(str, names))
    if all(len(text) <= characters for text in texts):
        return list(texts)
    shortened = _shortened(tuple(sorted(set(texts))), characters)
    return [shortened[text] for text in texts]


@lru_cache(maxsize=32)
def _shortened(texts: tuple[str, ...], characters: int) -> dict[str, str]:
    words = {text: tuple(_WORD.findall(text)) for text in texts}
    following: dict[Words, set[Words]] = defaultdict(set)
    for own in words.values():
        for k in range(min(len(own), _MOST_WORDS) + 1):
            following[own[:k]].add(own[k : k + 1])
    shortened = {}
    for text, own in words.items():
        forks = [k for k in range(min(len(own), _MOST_WORDS)) if len(following[own[:k]]) > 1]
        shortened[text] = text if len(text) <= characters else _fitted(own, forks or [0], characters)
    # What still looks alike differs in too many places to show, and is numbered.
    counts, seen = Counter(shortened.values()), Counter[str]()
    for text, short in shortened.items():
        if counts[short] > 1 and short != text:
            seen[short] += 1
            number = f" ({seen[short]})"
            shortened[text] = short[: characters - len(number) - 1].rstrip("… ") + "…" + number
    return shortened


def _fitted(words: Words, forks: list[int], characters: int) -> str:
    """The words at which this name parts from others, then its first word, then what follows each while it fits."""
    kept: set[int] = set()

    def keep(k: int) -> bool:
        fits = len(_joined(words, kept | {k})) <= characters
        if fits:
            kept.add(k)
        return fits

    if not keep(forks[-1]):
        return ("…" if forks[-1] else "") + words[forks[-1]][: characters - 2] + "…"
    for k in [*reversed(forks), 0]:
        keep(k)
    for start in (forks[-1], 0):
        for k in range(start + 1, len(words)):
            if not keep(k):
                break
    return _joined(words, kept)


def _joined(words: Words, kept: set[int]) -> str:
    text = ""
    for k in sorted(kept):
        gap = k > 0 and k - 1 not in kept
        text = text.rstrip() + "…" + words[k] if gap else text + words[k]
    return text if len(words) - 1 in kept else text.rstrip() + "…"
