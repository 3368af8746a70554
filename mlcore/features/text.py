"""Text as TF-IDF over words, pairs of words and character n-grams, or as indicators of whole words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from mlcore.features.part import FittedParts, Part
from mlcore.features.tokens import Tokens, character_grams, count_matrix, gram_keys

MOST_WHOLE_WORDS = 2000
# Training takes time in proportion to words × labels, and five times as long with n-grams. Memory sets the same bound
# as 150 labels do.
MOST_WORK_FOR_GRAMS, MOST_WORK_FOR_PAIRS, LEAST_LABELS = 4e8, 5e9, 150
MOST_ROWS_FOR_RARE_WORDS = 20_000
# The lengths of a row's words, pairs and n-grams. Their squares sum to 1.
LENGTHS = np.sqrt(np.array([0.35, 0.25, 0.4], np.float32))
# A name or a short title is often all new words, and no less usual for it.
FAMILIAR_SHARE, FEWEST_TO_JUDGE = 0.25, 4
BYTES_PER_WORD, TERMS_PER_WORD, TERMS_PER_WORD_WITH_GRAMS = 7, 2, 10


def expected_terms(text_bytes: float, n_labels: int) -> float:
    """Roughly the most values that `TfIdf` stores for this much text, or for any part of it."""
    words, most_for_grams = text_bytes / BYTES_PER_WORD, MOST_WORK_FOR_GRAMS / max(n_labels, LEAST_LABELS)
    return max(TERMS_PER_WORD * words, TERMS_PER_WORD_WITH_GRAMS * min(words, most_for_grams))


@dataclass(frozen=True)
class _Vocabulary(Part):
    words: tuple[str, ...]

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.words, object)  # it keeps its hash table between look-ups

    def _indicators(self, tokens: Tokens) -> sparse.csr_array:
        counts = count_matrix(tokens.rows, tokens.positions(self._index), (tokens.n_rows, len(self.words)))
        counts.data[:] = 1
        return counts

    @property
    def names(self) -> list[str]:
        return [f"{self.column}: {word}" for word in self.words]


@dataclass(frozen=True)
class WholeWords(_Vocabulary):
    """An indicator for each of the commonest words, for views that name their features."""

    scaling = "bag"

    @classmethod
    def fit(cls, cells: pd.Series) -> FittedParts:
        tokens = Tokens.of_texts(cells)
        is_word = pc.match_substring_regex(tokens.distinct, r"^[\pL\pN].|^[\x{3040}-\x{9fff}]")
        part = cls(str(cells.name), _commonest(tokens, MOST_WHOLE_WORDS, is_word.to_numpy(zero_copy_only=False)))
        return [(part, part._indicators(tokens))]

    def transform(self, cells: pd.Series) -> sparse.csr_array:
        return self._indicators(Tokens.of_texts(cells))


@dataclass(frozen=True)
class TagIndicators(_Vocabulary):
    """An indicator for each tag that is in two rows or more."""

    scaling = "bag"

    @classmethod
    def fit(cls, cells: pd.Series, most: int | None) -> FittedParts:
        tokens = Tokens.of_lists(cells)
        part = cls(str(cells.name), _commonest(tokens, most))
        return [(part, part._indicators(tokens))]

    def transform(self, cells: pd.Series) -> sparse.csr_array:
        return self._indicators(Tokens.of_lists(cells))


@dataclass(frozen=True)
class TfIdf(_Vocabulary):
    """pairs: the first word's position × the number of words + the second's. idf: of words, pairs and n-grams."""

    scaling = "unit"
    pairs: np.ndarray
    grams: tuple[str, ...]
    idf: np.ndarray

    @classmethod
    def fit(cls, cells: pd.Series, n_labels: int) -> FittedParts:
        tokens = Tokens.of_texts(cells)
        work = len(tokens.codes) * max(n_labels, LEAST_LABELS)
        every_word = tokens.counts()
        kept = _rows_with(every_word) >= (1 if tokens.n_rows <= MOST_ROWS_FOR_RARE_WORDS else 2)
        words = tuple(tokens.distinct.filter(kept).to_pylist())

        positions = np.where(kept & (work <= MOST_WORK_FOR_PAIRS), np.cumsum(kept, dtype=np.int32) - 1, -1)
        rows, keys = _pairs(tokens, positions[tokens.codes], len(words))
        codes, pairs = pd.factorize(keys)
        every_pair = count_matrix(rows, codes, (tokens.n_rows, len(pairs)))
        repeated = _rows_with(every_pair) >= 2

        grams, owners = character_grams(tokens.distinct.to_pylist() if work <= MOST_WORK_FOR_GRAMS else [])
        codes, distinct = pd.factorize(gram_keys(grams))
        spelling = count_matrix(owners, codes, (len(tokens.distinct), len(distinct)))
        shared = spelling.T @ _rows_with(every_word) >= 2
        example = np.empty(len(distinct), np.intp)
        example[codes] = np.arange(len(codes))

        counts = [every_word[:, kept], every_pair[:, repeated], every_word @ spelling[:, shared]]
        idf = 1 + np.log((1 + tokens.n_rows) / (1 + np.concatenate([_rows_with(each) for each in counts])))
        part = cls(
            str(cells.name), words, pairs[repeated], tuple(grams[example[shared]].tolist()), idf.astype(np.float32)
        )
        return [(part, part._weighted(counts))]

    @property
    def width(self) -> int:
        return len(self.idf)

    @property
    def names(self) -> list[str]:
        first, second = np.divmod(self.pairs, max(len(self.words), 1))
        pairs = [f"{self.words[a]} {self.words[b]}" for a, b in zip(first.tolist(), second.tolist(), strict=True)]
        return [f"{self.column}: {term}" for term in (*self.words, *pairs, *(f"[{gram}]" for gram in self.grams))]

    def transform(self, cells: pd.Series) -> sparse.csr_array:
        tokens = Tokens.of_texts(cells)
        positions = tokens.positions(self._index)
        words = count_matrix(tokens.rows, positions, (len(cells), len(self.words)))
        rows, keys = _pairs(tokens, positions, len(self.words))
        pair_index, gram_index = self._indexes
        pairs = count_matrix(rows, pair_index.get_indexer(keys), (len(cells), len(self.pairs)))
        grams, owners = character_grams(tokens.distinct.to_pylist() if self.grams else [])
        shape = len(tokens.distinct), len(self.grams)
        spelling = count_matrix(owners, gram_index.get_indexer(gram_keys(grams)), shape)
        return self._weighted([words, pairs, tokens.counts() @ spelling])

    def unfamiliar(self, cells: pd.Series) -> np.ndarray:
        tokens = Tokens.of_texts(cells)
        known = np.bincount(tokens.rows, tokens.positions(self._index) >= 0, len(cells))
        words = np.bincount(tokens.rows, minlength=len(cells))
        return (words >= FEWEST_TO_JUDGE) & (known < FAMILIAR_SHARE * words)

    @cached_property
    def _indexes(self) -> tuple[pd.Index, pd.Index]:
        return pd.Index(self.pairs), pd.Index(gram_keys(self.grams))

    def _weighted(self, counts: list[sparse.csr_array]) -> sparse.csr_array:
        idfs = np.split(self.idf, np.cumsum([len(self.words), len(self.pairs)]))
        lengths = LENGTHS / (np.linalg.norm(LENGTHS[[len(idf) > 0 for idf in idfs]]) or 1)
        for block, idf, length in zip(counts, idfs, lengths, strict=True):
            block.data = (1 + np.log(block.data)) * idf[block.indices]
            squares = sparse.csr_array((block.data**2, block.indices, block.indptr), block.shape).sum(axis=1)
            block.data *= np.repeat(length / np.sqrt(np.maximum(squares, 1)), np.diff(block.indptr))
        return sparse.hstack(counts, format="csr")


def _pairs(tokens: Tokens, positions: np.ndarray, n_words: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and the key of each two known words that follow each other."""
    paired = (tokens.rows[1:] == tokens.rows[:-1]) & (positions[1:] >= 0) & (positions[:-1] >= 0)
    return tokens.rows[1:][paired], positions[:-1][paired].astype(np.int64) * n_words + positions[1:][paired]


def _rows_with(counts: sparse.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _commonest(tokens: Tokens, most: int | None, allowed: Any = True) -> tuple[str, ...]:
    """In alphabetical order, the tokens that are in the most rows, and in two at least."""
    rows = np.where(allowed, _rows_with(tokens.counts()), 0)
    chosen = np.argsort(-rows, kind="stable")[:most]
    return tuple(sorted(tokens.distinct.take(chosen[rows[chosen] >= 2]).to_pylist()))
