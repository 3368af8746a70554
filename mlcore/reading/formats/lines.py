"""Text with one item on each line: fastText's labelled texts, and lists of label names."""

import re
from dataclasses import replace

import pyarrow as pa

from mlcore.data import limits
from mlcore.reading.formats.records import table_of
from mlcore.reading.spelling import words
from mlcore.reading.table import TAG_LIST, NameList, Table

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


def read_fasttext(text: str, file: str) -> Table:
    lines = list(filter(str.strip, text.split("\n")))
    labels = pa.array(map(_LABEL.findall, lines), TAG_LIST)
    texts = pa.array([_LABEL.sub("", line).strip() for line in lines])
    table = table_of(("labels", "text"), (labels, texts), len(lines), file)
    return replace(table, labels=("labels",))


def read_names(text: str, file: str) -> NameList | None:
    """The names, if every line is another one, alone or after its number."""
    lines = text.strip().split("\n", limits.LIMITS["labels"])
    names = [re.sub(rf"^{number}[\t:,] ?", "", line).strip() for number, line in enumerate(lines)]
    is_named = not {"label", "labels", "classes", "names", "tags"}.isdisjoint(words(file).split())
    if len(set(names)) < len(names) or re.search("[\t;|]" if is_named else "[\t;|,0-9]", "".join(names)):
        return None
    return None if all("," in name for name in names) else NameList(file, tuple(names))
