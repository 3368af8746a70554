"""What the name of a column or file suggests about it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

SPLITS = {
    **dict.fromkeys(["train", "training", "trn"], "train"),
    **dict.fromkeys(["valid", "validation", "val", "dev"], "valid"),
    **dict.fromkeys(["test", "testing", "tst"], "test"),
}
_ID = re.compile(r"(.* )?(id|uuid|guid|identifier|accession)|id .*")
# "userid" and "pmid" are ids, but "paid" and "uric acid" are not.
_ROW_NAME = re.compile(
    r"(.* )?(name|key|code|url|file|filename|no|nr)|row|gene|protein|orf|symbol|sku|isbn|item"
    r"|(?!.*(paid|acid|lipid|liquid|fluid|solid|humid|valid|\bbid|\baid)$).*id"
)
_INDEX = re.compile(r"column 1|unnamed 0( \d+)?|index( level 0)?|level 0")
_TAGS = re.compile(r"(.* )?(tags?|labels?|genres?|topics?|categories|classes|keywords|terms|themes|annotations?)")
_CLASS = re.compile(r"(.* )?(class|category|target|path|term|species|y)")
_LABEL_COLUMN = re.compile(r"(label|class|tag|target|lbl|y) .+|.+ label")
_LEVEL = re.compile(
    r"(sub ?|super ?)*(kingdom|phylum|class|order|family|genus|species|category)( \d)?|(.* )?(level|lvl|l|cat|tier) \d+"
)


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


def says_id(name: str) -> bool:
    return bool(_ID.fullmatch(words(name)))


def says_row_name(name: str) -> bool:
    """It could be an id, if its values are distinct."""
    return says_id(name) or bool(_ROW_NAME.fullmatch(words(name)))


def says_index(name: str) -> bool:
    """It is what pandas, R or a blank header cell leaves on a saved index."""
    return bool(_INDEX.fullmatch(words(name)))


def says_tags(name: str) -> bool:
    return bool(_TAGS.fullmatch(words(name)))


def says_tag_slot(name: str) -> bool:
    """It is one of a set such as tag 1, tag 2, each with one of the row's tags."""
    stem, _, number = words(name).rpartition(" ")
    return number.isdigit() and says_tags(stem)


def says_class(name: str) -> bool:
    return bool(_CLASS.fullmatch(words(name)))


def says_label_column(name: str) -> bool:
    """It is one of a set such as label_a, Class3 or y2."""
    return bool(_LABEL_COLUMN.fullmatch(words(name)))


def mentions_labels(name: str) -> bool:
    return any(says_tags(word) or says_class(word) for word in words(name).split())


def says_level(name: str) -> bool:
    return bool(_LEVEL.fullmatch(words(name)))
