"""Labels named in the cells: a list of tags, a single class, or one class per level."""

import json
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mlcore.data import limits
from mlcore.data.errors import DataError, listed, quoted
from mlcore.data.formats.arff_header import QUOTED, unquote
from mlcore.data.labels import Labels
from mlcore.data.names import folded, natural
from mlcore.data.reading import Log
from mlcore.data.table import TAG_LIST, Table, Taxonomy, arrow, as_text, distinct, is_list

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
_BRACKETED = r"(?s)\[.*\]|\{.*\}|\(.*\)|set\(\)"


def tag_lists(column: pd.Series, log: Log, single: bool = False) -> pa.Array:
    """The tags of each row as written. `single` says that a cell is one tag unless the user names a separator."""
    if is_list(column):
        return arrow(column).cast(TAG_LIST)
    cells = as_text(column)
    codes, values = pd.factorize(cells.mask(cells == "?"))
    separator = log.options.tag_separator
    if separator is None and len(values) and values.str.fullmatch(_BRACKETED).all():
        lists = pa.array([_literal(value) for value in values], TAG_LIST)
    else:
        if separator is None:
            separator, doubt = ("", False) if single else _separator(values)
        else:
            doubt = False
        if separator or values.str.contains("[|;,]").any():
            how = (
                f"are split at {quoted(separator)}"
                if separator.strip()
                else f"are read as: {SEPARATORS.get(separator)}"
            )
            log.note(f"The tags in {quoted(column.name)} {how}.", "tag_separator", separator, SEPARATORS, doubt)
        lists = pc.split_pattern(arrow(pd.Series(values)), separator or "\0").cast(TAG_LIST)
    return lists.take(pa.array(codes, mask=codes < 0))


def has_several(column: pd.Series) -> bool:
    """Whether the cells look like lists drawn from a shared stock of short tags."""
    if is_list(column):
        return True
    look = as_text(column.iloc[:1000]).dropna()
    if len(look) and look.str.fullmatch(_BRACKETED).all():
        return True
    tags = look.str.split(r"\s*[|;,]\s*", regex=True).explode()
    return (
        len(tags) > len(look)
        and tags.nunique() < min(0.6 * len(tags), 2 * look.nunique())
        and tags.str.len().mean() < 40
    )


def _separator(values: pd.Index) -> tuple[str, bool]:
    """The likeliest separator, and whether another is possible."""
    present = [mark for mark in "|;\n," if values.str.contains(mark, regex=False).any()]
    if present:
        return present[0], len(present) > 1
    words = {word for value in values[:5000] for word in value.split()}
    spaced = 2 * len(words) < len(values[:5000]) and not values.str.contains("[>/]|::").any()
    return " " if spaced else "", spaced


def _literal(text: str) -> list[str]:
    """The items of a list written as JSON or Python."""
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
    keys = written if table.typed else [folded(tag) for tag in written]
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


def read_levels(table: Table, names: Sequence[str]) -> tuple[Labels, Taxonomy]:
    """Each row's deepest class, and the tree that the level columns spell out. A blank level is skipped."""
    limits.check("levels", len(names), table.file)
    cells = pd.DataFrame({name: as_text(table.column(name)) for name in names}).fillna("")
    codes, combinations = pd.MultiIndex.from_frame(cells).factorize()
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
    repeated = pd.Series([key[-1] for key in keys]).duplicated(keep=False)
    titles = [
        " > ".join(spelled[key]) if twice else spelled[key][-1] for key, twice in zip(keys, repeated, strict=True)
    ]
    name_of = dict(zip(keys, distinct(titles), strict=True))
    position = {key: j for j, key in enumerate(keys)}
    columns = np.array([position.get(key, -1) for key in deepest])[codes]
    labels = _labels(list(name_of.values()), np.flatnonzero(columns >= 0), columns[columns >= 0], len(table))
    edges = [(name_of[key[:-1]], name_of[key]) for key in keys if len(key) > 1]
    return labels, Taxonomy(table.file, labels.names, edges, spelled=True)


def _labels(names: list[str], rows: np.ndarray, columns: np.ndarray, n_rows: int) -> Labels:
    on = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(n_rows, len(names)))
    return Labels(tuple(names), on, sparse.csr_array(on.shape, dtype=bool), np.zeros(n_rows, bool))
