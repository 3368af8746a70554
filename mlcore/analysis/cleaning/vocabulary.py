"""Merging, renaming and dropping labels, and finding those that may be one label twice."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from mlcore.analysis.cleaning.mending import new_names
from mlcore.analysis.cleaning.settings import Mends
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import quoted

LEAST_LETTERS = 5  # in shorter words, one letter makes another word
LEAST_OVERLAP, LEAST_SHARED = 0.8, 5
FEW_ROWS, SLIP_SHARE = 3, 0.1
MOST_ALIKE = 20  # more names than this with one spelling are a series


@dataclass(frozen=True)
class NearDuplicate:
    """Two labels with their numbers of rows, the commoner one second, and the rows that they share."""

    rarer: str
    commoner: str
    rows: tuple[int, int]
    shared: int
    by_spelling: bool


def changeable(dataset: Dataset) -> list[str]:
    """Every label, or of a hierarchy the leaves."""
    graph = dataset.hierarchy
    return [name for name in dataset.labels.names if graph is None or not graph.out_degree[name]]


def renamed(as_read: Dataset, mends: Mends, old: str, new: str | None) -> Mends:
    """The mends with the label that is now called `old` renamed, merged into the label `new`, or dropped for None."""
    graph = as_read.hierarchy
    if new is not None and not (new := new.strip()):
        raise DataError("Type the new name first.")
    if graph is not None and new in graph and graph.out_degree[new]:
        raise DataError(f"{quoted(new)} has classes below it, so no label can be merged into it.")
    names = {label: new if name == old else name for label, name in new_names(as_read, mends).items()}
    if not any(names.values()):
        raise DataError("The last label cannot be dropped.")
    return mends.replace(names=tuple((label, name) for label, name in names.items() if name != label))


def restored(mends: Mends, label: str) -> Mends:
    """The mends with this label of the file under its own name again."""
    return mends.replace(names=tuple(pair for pair in mends.names if pair[0] != label))


@memo
def near_duplicates(dataset: Dataset) -> list[NearDuplicate]:
    """Pairs that are spelled nearly alike, then pairs that are on in nearly the same rows."""
    labels, allowed = dataset.labels, set(changeable(dataset))
    names, counts, on = labels.names, labels.positives, labels.on.astype(np.int32)
    together = sparse.csr_array(on.T @ on)
    words = [_words(name) for name in names]
    # A slip is rare. Two common names that are a letter apart, as batter and butter, are both meant.
    slips = {
        pair
        for pair in _sharing(map(_slips, words))
        if min(counts[[*pair]]) <= max(FEW_ROWS, SLIP_SHARE * max(counts[[*pair]]))
    }
    spelled = slips | _sharing({"".join(each)} for each in words)
    pairs = sparse.triu(together, 1, format="coo")
    either = counts[pairs.row] + counts[pairs.col] - pairs.data
    # Labels that are on nearly everywhere overlap by chance.
    overlapping = (pairs.data >= LEAST_SHARED) & (pairs.data >= LEAST_OVERLAP * either)
    overlapping &= either - pairs.data <= (1 - LEAST_OVERLAP) * ((~labels.unlabelled).sum() - pairs.data)
    found = []
    for pair in spelled | set(zip(pairs.row[overlapping].tolist(), pairs.col[overlapping].tolist(), strict=True)):
        rarer, commoner = sorted(pair, key=lambda j: (counts[j], -j))
        if names[rarer] in allowed and names[commoner] in allowed:
            rows = int(counts[rarer]), int(counts[commoner])
            found.append(NearDuplicate(names[rarer], names[commoner], rows, int(together[pair]), pair in spelled))
    return sorted(found, key=lambda each: (not each.by_spelling, each.rows[0] / max(each.rows[1], 1), each.rarer))


def _words(name: str) -> list[str]:
    """A name without case, punctuation or plurals."""
    words = re.findall(r"\d+|[^\W\d_]+|[+#<>%$]", name.casefold()) or [name]
    return [f"({word})" if word.isdecimal() else re.sub(r"(?<=\w\w\w)s$", "", word) for word in words]


def _slips(words: list[str]) -> set[str]:
    """Patterns that two names share if, within a long word, one letter is added or replaced, or two change places."""
    keys = set()
    for k, word in enumerate(words):
        if word.isalpha() and len(word) >= LEAST_LETTERS:
            for i in range(1, len(word) + 1):
                rests = "?" + word[i:], "?" + word[i + 1 :], f"[{''.join(sorted(word[i : i + 2]))}]{word[i + 2 :]}"
                keys |= {"".join([*words[:k], word[:i], rest, *words[k + 1 :]]) for rest in rests}
    return keys


def _sharing(keys: Iterable[set[str]]) -> set[tuple[int, int]]:
    """The pairs of positions whose sets have a key in common."""
    by_key: dict[str, list[int]] = {}
    for j, own in enumerate(keys):
        for key in own:
            by_key.setdefault(key, []).append(j)
    return {pair for alike in by_key.values() if len(alike) <= MOST_ALIKE for pair in combinations(alike, 2)}
