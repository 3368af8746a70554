"""Labels named in the cells: a list of tags, a single class, or one class per level."""

import json
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.data.labels import Labels
from mlcore.reading.formats.arff_header import QUOTED, unquote
from mlcore.reading.looks import BRACKETED, like_paths
from mlcore.reading.names import folded, natural, spelling_keys
from mlcore.reading.table import TAG_LIST, DeclaredHierarchy, Table, arrow, is_list
from mlcore.runtime.phrases import listed, quoted

SEPARATORS = {
    "|": "a|b",
    ";": "a; b",
    ",": "a, b",
    "\n": "One per line",
    " ": "a b",
    "/": "a/b",
    "": "One tag per cell",
}
_ITEM = re.compile(rf"{QUOTED}|[^,\s][^,]*")
_NO_TAG = ("?", "-", "–", "—")
_WORDS = {" ": "spaces", "\n": "line breaks"}


def tag_lists(table: Table, name: str, log: Log, single: bool = False) -> pa.Array:
    """The tags of each row as written. `single` says that a cell is one tag unless the user names a separator."""
    if is_list(table.column(name)):
        return arrow(table.column(name)).cast(TAG_LIST)
    cells, look = arrow(table.text(name)), [cell for cell in table.look(name) if cell not in _NO_TAG]
    if (unknown := pc.is_in(cells, pa.array(_NO_TAG, cells.type))).true_count:
        cells = pc.if_else(unknown, None, cells)
    separator, doubt = log.options.tag_separator, False
    if separator is None and look and all(map(BRACKETED.fullmatch, look)):
        encoded = cells.dictionary_encode()
        return pa.array(map(_literal, encoded.dictionary.to_pylist()), TAG_LIST).take(encoded.indices)
    written = cells.buffers()[2].to_pybytes()
    present = [mark for mark in "|;\n,；，" if mark.encode() in written]
    if separator is None and not single:
        # In "Home > Pots, Pans" the comma is part of a name: what follows it is no path.
        after_commas = [piece for cell in look for piece in cell.split(",")[1:]]
        in_names = like_paths(look) and not like_paths(after_commas)
        marks = [mark for mark in present if mark != "," or not in_names]
        separator = marks[0] if marks else " " * _spaced(table.coded(name)[1][:5000].to_pylist())
        for mark in marks[1:]:
            if _also_separates(cells, separator, mark):
                cells = pc.replace_substring(cells, mark, separator)
                present.remove(mark)
                log.note(f"In {quoted(name)}, {quoted(mark)} also separates tags.")
        doubt = len(present) > bool(marks) or separator == " "
    if separator or present:
        how = f"are split at {_WORDS.get(separator, quoted(separator))}" if separator else "are not split"
        log.note(f"The tags in {quoted(name)} {how}.", "tag_separator", separator or "", SEPARATORS, doubt)
    return pc.split_pattern(cells, separator or "\0").cast(TAG_LIST)


def _also_separates(cells: pa.Array, separator: str, mark: str) -> bool:
    """Whether what stands around a second mark are tags in their own right, as when people type "a, b" and "a; b"."""
    tags = {folded(tag) for cell in cells.drop_null().unique()[:5000].to_pylist() for tag in cell.split(separator)}
    pieces = [piece.strip() for tag in tags if mark in tag for piece in tag.split(mark)]
    return sum(piece in tags for piece in pieces) > 0.7 * len(pieces)


def _spaced(values: list[str]) -> bool:
    """Whether splitting the distinct cells at spaces would give far fewer tags than there are of them."""
    text = " ".join(values)
    return 2 * len(set(text.split())) < len(values) and not re.search("[>/]|::", text)


def _literal(text: str) -> list[str]:
    """The items of a list written as JSON or Python."""
    if not BRACKETED.fullmatch(text):
        return [text]
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        items = None
    if isinstance(items, list):
        return [str(item).encode(errors="replace").decode() for item in items if item is not None]
    return [] if text == "set()" else [unquote(item) for item in _ITEM.findall(text[1:-1])]


def read_tags(columns: Sequence[pa.Array], table: Table, log: Log) -> Labels:
    """A label for each tag in any of the lists, under its commonest spelling."""
    rows = np.concatenate([pc.list_parent_indices(lists).to_numpy() for lists in columns])
    encoded = pa.concat_arrays([lists.flatten() for lists in columns]).fill_null("").dictionary_encode()
    limits.check("labels", len(encoded.dictionary) // 10, table.file)
    codes, written = encoded.indices.to_numpy(), [" ".join(tag.split()) for tag in encoded.dictionary.to_pylist()]
    keys = written if table.typed else spelling_keys(written)
    spelling: dict[str, str] = {}
    for j in np.argsort(-np.bincount(codes, minlength=len(keys)), kind="stable"):
        spelling.setdefault(keys[j], written[j])
    spelling.pop("", None)
    limits.check("labels", len(spelling), table.file)
    if merged := {
        f"{tag} = {spelling[key]}": 0 for tag, key in zip(written, keys, strict=True) if spelling.get(key, tag) != tag
    }:
        log.note(f"Tags that differ only in letter case or form are one label: {listed(merged)}.")
    position = {key: j for j, key in enumerate(sorted(spelling, key=natural))}
    columns_of = np.array([position.get(key, -1) for key in keys], dtype=np.intp)[codes]
    return _labels([spelling[key] for key in position], rows[columns_of >= 0], columns_of[columns_of >= 0], len(table))


def read_levels(table: Table, names: Sequence[str]) -> tuple[Labels, DeclaredHierarchy]:
    """Each row's deepest class, and the tree that the level columns spell out. A blank level is skipped."""
    limits.check("levels", len(names), table.file)
    codes = np.zeros(len(table), np.int64)
    for name in names:
        positions, values = table.coded(name)
        codes = pd.factorize(codes * (len(values) + 1) + positions + 1)[0]
    examples = np.unique(codes, return_index=True)[1]
    combinations = zip(
        *(arrow(table.text(name)).take(examples).fill_null("").to_pylist() for name in names), strict=True
    )
    spelled: dict[tuple[str, ...], tuple[str, ...]] = {(): ()}
    deepest = []
    for combination in combinations:
        key: tuple[str, ...] = ()
        for step in combination:
            if step not in ("", "?", "-", "NA", "N/A", "NaN"):
                parent, key = key, (*key, folded(step))
                spelled.setdefault(key, (*spelled[parent], step))
        deepest.append(key)
    keys = sorted(filter(None, spelled), key=lambda key: [natural(step) for step in key])
    if not keys:
        raise DataError(f"{table.file}: the columns {listed(names)} are empty. Choose other label columns.")
    limits.check("labels", len(keys), table.file)
    uses = Counter(key[-1] for key in keys)
    titles = [" > ".join(spelled[key]) if uses[key[-1]] > 1 else spelled[key][-1] for key in keys]
    name_of = dict(zip(keys, distinct(titles), strict=True))
    position = {key: j for j, key in enumerate(keys)}
    columns = np.array([position.get(key, -1) for key in deepest])[codes]
    labels = _labels(list(name_of.values()), np.flatnonzero(columns >= 0), columns[columns >= 0], len(table))
    edges = [(name_of[key[:-1]], name_of[key]) for key in keys if len(key) > 1]
    return labels, DeclaredHierarchy(table.file, labels.names, edges, spelled=True)


def _labels(names: list[str], rows: np.ndarray, columns: np.ndarray, n_rows: int) -> Labels:
    on = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(n_rows, len(names)))
    return Labels(tuple(names), on, sparse.csr_array(on.shape, dtype=bool), np.zeros(n_rows, bool))
