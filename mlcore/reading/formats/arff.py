"""ARFF with dense or sparse rows, as Weka, Mulan, MEKA and Clus write it.

The rows are cut into one flat array of tokens and converted together, so the cost does not grow with the width.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, refusing
from mlcore.data.frames import distinct
from mlcore.reading.formats.arff_header import QUOTED, Attribute, clus_hierarchy, meka_count, parse_header, unquote
from mlcore.reading.formats.text import lengths, lines_of, mask, numbers
from mlcore.reading.table import Table
from mlcore.runtime.phrases import counted, listed, quoted

# A quote opens a string only at the start of a value, and % opens a comment anywhere else but inside a word.
_STRING_OR_COMMENT = re.compile(rf"(?=['\"%])(?<![^\s,{{}}\0'\"])(?:{QUOTED}|%.*)")
_JAVA_FIELDS = {"yy": "y", "MMMM": "B", "MMM": "b", "EEEE": "A"} | dict(
    zip("yMdHhmsSaEZXz", "YmdHIMSfpazzZ", strict=True)
)


@dataclass(frozen=True)
class _Cells:
    """The written values, row by row. A quoted value is a NUL followed by its position in `strings`."""

    tokens: pa.Array
    columns: np.ndarray
    starts: np.ndarray
    strings: list[str]
    locate: Callable[[int], str]

    def row(self, cells: Any) -> Any:
        return np.searchsorted(self.starts, cells, side="right") - 1

    def text(self, token: str) -> str:
        return re.sub("\0([0-9]+)\0", lambda match: self.strings[int(match[1])], token) if "\0" in token else token


def read_arff(text: str, file: str, log: Log) -> Table:
    marker = re.search(r"^[ \t]*@data\b", text, re.I | re.M)
    if not marker:
        raise DataError(f"{file} has no @data line, so it holds no rows. Check that the file is complete.")
    relation, attributes = parse_header(text[: marker.start()], file)
    names = distinct(attribute.name for attribute in attributes)
    if renamed := [name for name, attribute in zip(names, attributes, strict=True) if name != attribute.name]:
        log.note(f"Repeated column names are numbered: {listed(renamed)}.")
    cells, is_sparse = _tokenised(text[marker.end() :], text.count("\n", 0, marker.end()) + 1, attributes, file)
    values, words = _convert(cells, attributes)

    n_rows = len(cells.starts) - 1
    plain = np.array([_is_plain(attribute) for attribute in attributes])
    plain_names = [name for name, keep in zip(names, plain, strict=True) if keep]
    others = np.flatnonzero(~plain)
    matrix = None
    if is_sparse:
        limits.check_dense(n_rows, len(others), file)
        limits.check_unpacked(8 * n_rows * len(others), len(text), file)
        whole = sparse.csr_array((values, cells.columns, cells.starts), shape=(n_rows, len(names)))
        matrix, codes = whole[:, np.flatnonzero(plain)], whole[:, others].toarray()
        matrix.eliminate_zeros()
        frame = pd.DataFrame(index=pd.RangeIndex(n_rows))
    else:
        grid = values.reshape(n_rows, len(names))
        frame, codes = pd.DataFrame(grid[:, plain], columns=plain_names, copy=False), grid[:, others]
    dtypes = {values: pd.CategoricalDtype(values) for values in {a.values for a in attributes if a.kind == "nominal"}}
    decoded = {names[j]: _column(attributes[j], codes[:, k], words, dtypes, file) for k, j in enumerate(others)}
    if decoded:
        frame = pd.concat([frame, pd.DataFrame(decoded, copy=False)], axis=1)

    labels: tuple[str, ...] | None = None
    hierarchy = None
    if tree := [j for j, attribute in enumerate(attributes) if attribute.kind == "hierarchical"]:
        labels, hierarchy = (names[tree[-1]],), clus_hierarchy(attributes[tree[-1]].values, file)
    elif 0 < abs(count := meka_count(relation)) <= len(names):
        labels = tuple(names[:count] if count > 0 else names[count:])
    key = next((name for name, attribute in zip(names, attributes, strict=True) if attribute.kind == "key"), None)
    stale = not tree and bool(re.search(r"-[Cc]\s.*weka\.filters", relation))
    sparse_names = tuple(plain_names) if is_sparse else ()
    return Table(
        file, frame, matrix, sparse_names, tuple(names), labels, hierarchy, key, stale, typed=True, locate=cells.locate
    )


def _tokenised(body: str, first_line: int, attributes: list[Attribute], file: str) -> tuple[_Cells, bool]:
    """The cells of the data section, and whether any row is sparse."""
    strings: list[str] = []
    width, is_clus = len(attributes), any(each.kind == "hierarchical" for each in attributes)

    def set_aside(match: re.Match[str]) -> str:
        if match[0][0] == "%":
            return ""
        strings.append(unquote(match[0]))
        return f"\0{len(strings) - 1}\0"

    if any(mark in body for mark in "'\"%"):
        body = _STRING_OR_COMMENT.sub(set_aside, body)
    lines, positions = lines_of(body)
    if not len(lines):
        raise DataError(f"{file} has no rows after @data. Check that the file is complete.")

    def locate(row: int) -> str:
        return f"{file}, line {first_line + positions[row]:,}"

    braced = mask(pc.starts_with(lines, "{"))
    if (cut_short := braced & ~mask(pc.ends_with(lines, "}"))).any():
        raise DataError(f"{locate(cut_short.argmax())}: the row has no closing brace. Check that the file is complete.")
    if braced.any():
        lines = pc.if_else(braced, pc.ascii_trim(lines, "{} \t"), lines)
        lines = pc.if_else(pc.equal(lines, ""), None, lines)
    separator = "," if "," in body or braced.any() else "\t"
    counts = pc.count_substring(lines, separator).fill_null(-1).to_numpy() + 1
    limits.check("filled cells", counts.sum(), file)
    if (ragged := np.where(braced, counts > width, counts != width)).any():
        row = int(ragged.argmax())
        raise DataError(
            f"{locate(row)}: the row has {counted(counts[row], 'value')}, but {counted(width, 'attribute')} are "
            "declared. Complete or remove the row."
        )
    tokens = pc.ascii_trim_whitespace(pc.split_pattern(lines, separator).flatten())
    starts = np.append(0, np.cumsum(counts))
    cells = _Cells(tokens, np.arange(len(tokens)) - np.repeat(starts[:-1], counts), starts, strings, locate)
    return (_index_sparse(cells, np.repeat(braced, counts), width, is_clus), True) if braced.any() else (cells, False)


def _index_sparse(cells: _Cells, paired: np.ndarray, width: int, is_clus: bool) -> _Cells:
    """Split the `paired` tokens, "index value", into their column and their value."""
    where = np.flatnonzero(paired)
    pairs = pc.ascii_split_whitespace(cells.tokens.filter(paired), max_splits=1)

    def place(i: int) -> str:
        return cells.locate(cells.row(where[i]))

    if (lone := lengths(pairs) != 2).any():
        raise DataError(f"{place(int(lone.argmax()))}: a sparse row must be “{{index value, …}}”. Correct the row.")
    columns = cells.columns.copy()
    indices = numbers(pc.list_element(pairs, 0), pa.int64(), place)
    first = int(is_clus and indices.all())  # Clus counts from 1
    columns[where] = indices = indices - first
    if (outside := (indices < 0) | (indices >= width)).any():
        i = int(outside.argmax())
        raise DataError(
            f"{place(i)}: there is no attribute {indices[i] + first}; they run from {first} to {width + first - 1}."
        )
    keys = np.repeat(np.arange(len(cells.starts) - 1), np.diff(cells.starts)) * width + columns
    if (np.diff(keys) <= 0).any() and not (gaps := np.diff(ordered := np.sort(keys))).all():
        row, column = divmod(ordered[gaps.argmin()], width)
        raise DataError(f"{cells.locate(row)}: attribute {column + first} is given twice. Remove one of its values.")
    values = pc.list_element(pairs, 1)
    tokens = values if paired.all() else pc.replace_with_mask(cells.tokens, pa.array(paired), values)
    return _Cells(tokens, columns, cells.starts, cells.strings, cells.locate)


def _convert(cells: _Cells, attributes: list[Attribute]) -> tuple[np.ndarray, list[str]]:
    """A float per cell, and the distinct words. A nominal gives its position, and a string its word's, from 1."""
    values = np.full(len(cells.tokens), np.nan)
    given = ~mask(pc.equal(cells.tokens, "?"))
    numeric = np.array([attribute.kind == "number" for attribute in attributes])[cells.columns]

    def place(cell: int) -> str:
        return f"{cells.locate(cells.row(cell))}, column {quoted(attributes[cells.columns[cell]].name)}"

    where = np.flatnonzero(given & numeric)
    tokens = cells.tokens.filter(given & numeric)
    if cells.strings and (in_quotes := pc.match_substring(tokens, "\0")).true_count:
        plain = pa.array(map(cells.text, tokens.filter(in_quotes).to_pylist()), tokens.type)
        tokens = pc.replace_with_mask(tokens, in_quotes, plain)
    values[where] = numbers(tokens, pa.float64(), lambda i: place(where[i]))

    where = np.flatnonzero(given & ~numeric)
    encoded = cells.tokens.filter(given & ~numeric).dictionary_encode()
    words = [cells.text(token) for token in encoded.dictionary.to_pylist()]
    # Columns with the same declaration share a look-up, and each distinct word is looked up once in each.
    shared, declarations = pd.factorize(pd.Series([a.values if a.kind == "nominal" else None for a in attributes]))
    lookups = [{value: i for i, value in enumerate(nominals)} for nominals in declarations]
    pair_of_cell, pairs = pd.factorize((shared[cells.columns[where]] + 1) * len(words) + encoded.indices.to_numpy())
    meanings = np.empty(len(pairs))
    for i, pair in enumerate(pairs.tolist()):
        lookup, word = divmod(pair, len(words))
        meaning = lookups[lookup - 1].get(words[word]) if lookup else word + 1
        if meaning is None:
            raise DataError(
                f"{place(where[(pair_of_cell == i).argmax()])}: {quoted(words[word])} is not one of the declared "
                f"values {listed(declarations[lookup - 1])}. Correct it, or write ? if it is unknown."
            )
        meanings[i] = meaning
    values[where] = meanings[pair_of_cell]
    return values, words


def _is_flag(nominals: tuple[str, ...]) -> bool:
    return bool(nominals) and set(nominals) <= {"0", "1"}


def _is_plain(attribute: Attribute) -> bool:
    """Whether the converted floats are the column itself, an omitted value being 0."""
    if attribute.kind == "nominal":
        return _is_flag(attribute.values) and attribute.values[0] == "0"
    return attribute.kind == "number"


def _column(attribute: Attribute, floats: np.ndarray, words: list[str], dtypes: dict[Any, Any], file: str) -> Any:
    if attribute.kind == "nominal" and _is_flag(attribute.values):
        return 1 - floats  # declared as {1,0}
    codes = np.where(np.isnan(floats), -1, floats).astype(np.int32)
    if attribute.kind == "nominal":
        codes = codes if attribute.values else np.full_like(codes, -1)
        return pd.Categorical.from_codes(codes, dtype=dtypes[attribute.values], validate=False)
    strings = pa.array([words[code - 1] if code > 0 else None for code in codes.tolist()], pa.large_string())
    if attribute.kind == "hierarchical":
        return pd.arrays.ArrowExtensionArray(pc.split_pattern(strings, "@"))
    if attribute.kind in ("string", "key"):
        return pd.array(strings, dtype="str")
    with refusing(f"{file}, column {quoted(attribute.name)},", "dates"):
        java = attribute.values[0] if attribute.values else "yyyy-MM-dd"
        is_iso = java.startswith("yyyy-MM-dd") and "h" not in java
        pattern = "ISO8601" if is_iso else re.sub(r"'([^']*)'|([A-Za-z])\2*", _python_field, java)
        return pd.to_datetime(strings.to_pylist(), format=pattern, utc=True).tz_localize(None)


def _python_field(java: re.Match[str]) -> str:
    """Quoted text or a field of Java's SimpleDateFormat, as strptime writes it."""
    return java[1] if java[2] is None else "%" + (_JAVA_FIELDS.get(java[0]) or _JAVA_FIELDS[java[2]])
