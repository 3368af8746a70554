"""Texts as words, and words as character n-grams. Each rule runs once per distinct word, not once per use."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

SHORTEST_GRAM, LONGEST_GRAM = 3, 4


@dataclass(frozen=True)
class Tokens:
    """The tokens of all rows in order, as positions in `distinct`, with the row of each."""

    distinct: pa.Array
    codes: np.ndarray
    rows: np.ndarray
    n_rows: int

    @classmethod
    def of_texts(cls, cells: pd.Series) -> "Tokens":
        """Words in lower case. A missing text has none."""
        spaced = cls.of_lists(pc.utf8_split_whitespace(_arrow(cells.astype("str"))))
        plain = pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(spaced.distinct, "NFKC")), "’", "'")
        pieces = pc.utf8_split_whitespace(pc.replace_substring_regex(plain, _standing_alone(plain), r" \1 "))
        words = pc.utf8_trim(pieces.flatten(), "'")
        real = pc.not_equal(words, "").to_numpy(zero_copy_only=False)
        coded = words.filter(real).dictionary_encode()
        offsets = np.r_[0, np.cumsum(real)][pieces.offsets.to_numpy()]
        inside = pa.LargeListArray.from_arrays(offsets, coded.indices).take(spaced.codes)
        rows = spaced.rows[inside.value_parent_indices().to_numpy()]
        return cls(coded.dictionary, inside.flatten().to_numpy(), rows, len(cells))

    @classmethod
    def of_lists(cls, cells: Any) -> "Tokens":
        """From a Series or Arrow array of lists of strings."""
        lists = _arrow(cells)
        coded = lists.flatten().cast(pa.large_string()).fill_null("").dictionary_encode()
        rows = np.repeat(np.arange(len(lists), dtype=np.int32), lists.value_lengths().fill_null(0).to_numpy())
        return cls(coded.dictionary, coded.indices.to_numpy(), rows, len(lists))

    def positions(self, vocabulary: pd.Index) -> np.ndarray:
        """The position of each token in `vocabulary`, or −1."""
        return vocabulary.get_indexer(pd.Index(self.distinct.to_pylist(), object)).astype(np.int32)[self.codes]

    def counts(self) -> sparse.csr_array:
        """Rows × distinct tokens."""
        return count_matrix(self.rows, self.codes, (self.n_rows, len(self.distinct)))


def count_matrix(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each cell is named. A column of −1 is none."""
    known = columns >= 0
    cells = rows[known].astype(np.int32), columns[known].astype(np.int32)
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape=shape)


def character_grams(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Every n-gram of the words, each with a space at either end, and the position of the word that it is from."""
    owners = np.repeat(np.arange(len(words), dtype=np.int32), [len(word) + 2 for word in words])
    padded = "".join(f" {word} " for word in words) + " " * LONGEST_GRAM
    windows = np.lib.stride_tricks.sliding_window_view(np.frombuffer(padded.encode("utf-32-le"), "<u4"), LONGEST_GRAM)
    lengths = range(SHORTEST_GRAM, LONGEST_GRAM + 1)
    starts = [np.flatnonzero(owners[: 1 - n] == owners[n - 1 :]) for n in lengths]
    letters = np.concatenate(
        [windows[at] * (np.arange(LONGEST_GRAM) < n) for n, at in zip(lengths, starts, strict=True)]
    )
    return letters.view(f"<U{LONGEST_GRAM}").ravel(), owners[np.concatenate(starts)]


def gram_keys(grams: Any) -> np.ndarray:
    """A 64-bit hash of each n-gram, since numbers are matched far faster than strings."""
    keys = np.zeros(len(grams), np.uint64)
    for letters in np.asarray(grams, f"<U{LONGEST_GRAM}").view("<u4").reshape(-1, LONGEST_GRAM).T:
        keys = keys * np.uint64(0x9E3779B97F4A7C15) + letters
    return keys


def _standing_alone(words: pa.Array) -> str:
    """A pattern for punctuation and emoji, and for each character of Chinese and Japanese, which have no spaces.

    It lists those that occur, since one with Unicode's classes takes longer to compile than a row does to label.
    """
    present = set("".join(words.filter(pc.invert(pc.utf8_is_alpha(words))).to_pylist())) - {"'"}
    marks = "".join(rf"\x{{{ord(each):x}}}" for each in present if unicodedata.category(each)[0] not in "LMN")
    return rf"([{marks}\x{{3040}}-\x{{9fff}}])"


def _arrow(cells: Any) -> pa.Array:
    array = pa.array(cells) if isinstance(cells, pd.Series) else cells
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
