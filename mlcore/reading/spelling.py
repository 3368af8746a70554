"""Names compared as people compare them: by their words, whatever the letter case or spacing."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

SPLITS = {
    **dict.fromkeys(["train", "training", "trn"], "train"),
    **dict.fromkeys(["valid", "validation", "val", "dev"], "valid"),
    **dict.fromkeys(["test", "testing", "tst"], "test"),
}


@lru_cache(maxsize=100_000)
def words(name: str) -> str:
    """The words of a name in lower case: "record id" for RecordID or record_id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name[:200])
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))


def folded(name: str) -> str:
    """The same for names that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def spelling_keys(names: Iterable[str]) -> list[str]:
    """`folded` names. A final full stop is dropped where the name also occurs without it."""
    keys = [folded(name) for name in names]
    known = set(keys)
    return [key[:-1] if key.endswith(".") and key[:-1] in known else key for key in keys]


def natural(name: str) -> list[tuple[str, int]]:
    """A sort key that puts "a2" before "a10"."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"([^0-9]*)([0-9]{0,18})", name.casefold())]


def split_named(name: str) -> str | None:
    """Train, valid or test, if the name of a file or variable says so."""
    found = {SPLITS[word] for word in words(name).split() if word in SPLITS}
    return found.pop() if len(found) == 1 else None
