"""Labels named in the cells: a list of tags, a single class, or one class per level."""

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
from mlcore.data.schema import TagForm
from mlcore.reading.decode.literals import items_of
from mlcore.reading.formats.text import lengths
from mlcore.reading.spelling import folded, natural, spelling_keys
from mlcore.reading.table import TAG_LIST, DeclaredHierarchy, Table, arrow, as_text, is_list
from mlcore.runtime.phrases import listed


def item_lists(column: pd.Series, form: TagForm) -> pa.Array:
    """Each cell's items as they are written, or null for a blank."""
    lists, rows = _distinct_lists(column, form)
    return lists.take(rows)


def _distinct_lists(column: pd.Series, form: TagForm) -> tuple[pa.Array, pa.Array]:
    """The items of each distinct cell, and which of them each row has."""
    if is_list(column) and not form.separators:
        return arrow(column).cast(TAG_LIST), pa.array(np.arange(len(column)))
    encoded = arrow(as_text(column)).dictionary_encode()
    cells = encoded.dictionary
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(form.blanks, cells.type)), None, cells)
    if form.syntax != "joined" and not form.separators:
        lists = pa.array([None if cell is None else items_of(cell) for cell in cells.to_pylist()], TAG_LIST)
    else:
        if form.opening:
            cells = pc.replace_substring_regex(cells, rf"^\Q{form.opening}\E|\Q{form.closing}\E$", "")
        if form.shape == "vector" and not form.separators:  # 0101
            cells = pc.replace_substring_regex(cells, "(.)", "\\1\0")
        first, *others = form.separators or ["\0"]
        for other in others:
            cells = pc.replace_substring(cells, other, first)
        lists = pc.split_pattern(cells, first).cast(TAG_LIST)
    return lists, encoded.indices


def tags_in(column: pd.Series, form: TagForm) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """For each tag that is on, its row and its position among the distinct tags; and those, which may hold ""."""
    lists, cells = _distinct_lists(column, form)
    encoded = lists.flatten().fill_null("").dictionary_encode()
    written = [" ".join(tag.split()) for tag in encoded.dictionary.to_pylist()]
    starts = np.append(0, np.cumsum(lengths(lists)))
    coded = pa.LargeListArray.from_arrays(starts, encoded.indices).take(cells)
    rows, codes = np.repeat(np.arange(len(column)), lengths(coded)), coded.flatten().to_numpy()
    if form.shape == "vector":
        places = np.arange(len(rows)) - np.searchsorted(rows, rows)
        is_on = np.isin(written, ("1", "1.0", "1.", "True", "true"))[codes] & (places < len(form.names))
        return rows[is_on], places[is_on], list(form.names)
    if form.shape == "flags":
        written = [
            name.strip() if flag == "1" else "" for name, _, flag in (tag.rpartition(form.flag_mark) for tag in written)
        ]
    elif form.names:
        numbered = {str(number): name for number, name in enumerate(form.names)}
        written = [numbered.get(tag, tag) for tag in written]
    return rows, codes, written


def tag_lists(column: pd.Series, form: TagForm) -> pa.Array:
    """Each cell's tags, in the order written."""
    rows, codes, written = tags_in(column, form)
    filled = np.array([*map(bool, written)], bool)[codes]
    starts = np.searchsorted(rows[filled], np.arange(len(column) + 1))
    return pa.ListArray.from_arrays(starts, pa.array(written, pa.large_string()).take(codes[filled]))


def cell_tags(cells: pd.Series, form: TagForm) -> list[list[str]]:
    """The tags of the user's own cells."""
    return tag_lists(cells, form).to_pylist()


def read_tags(table: Table, columns: Sequence[str], form: TagForm, log: Log) -> Labels:
    """A label for each tag in any of the columns, under its commonest spelling."""
    rows, codes, written = tags_in(table.column(columns[0]), form)
    for name in columns[1:]:
        more_rows, more_codes, more = tags_in(table.column(name), form)
        rows, codes, written = np.append(rows, more_rows), np.append(codes, more_codes + len(written)), written + more
    limits.check("labels", len(written) // 10, table.file)
    keys = written if table.typed or form.names else spelling_keys(written)
    spelling = {name: name for name in form.names}
    for j in np.argsort(-np.bincount(codes, minlength=len(keys)), kind="stable"):
        spelling.setdefault(keys[j], written[j])
    spelling.pop("", None)
    limits.check("labels", len(spelling), table.file)
    merged = {
        f"{tag} = {spelling[key]}" for tag, key in zip(written, keys, strict=True) if spelling.get(key, tag) != tag
    }
    if merged:
        log.note(f"Tags that differ only in letter case or form are one label: {listed(sorted(merged))}.")
    position = {key: j for j, key in enumerate(spelling if form.names else sorted(spelling, key=natural))}
    places = np.array([position.get(key, -1) for key in keys], dtype=np.intp)[codes]
    return _labels([spelling[key] for key in position], rows[places >= 0], places[places >= 0], len(table))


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
