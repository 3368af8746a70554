"""How several tables fit together: which repeat the others, which has the rows, and by what ids the rest join it."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.schema import TableLink
from mlcore.reading.combine.join import ids_as_in, varying
from mlcore.reading.infer import hints
from mlcore.reading.infer.appearance import indicator_form, is_key, like_prose, like_values
from mlcore.reading.infer.rows import is_index
from mlcore.reading.infer.tags import lists_tags
from mlcore.reading.spelling import split_named, words
from mlcore.reading.table import Table
from mlcore.runtime.phrases import listed, quoted

_DIRECTIONS = {True: "The first column is the parent", False: "The second column is the parent"}


def find_repeats(tables: Sequence[Table], log: Log) -> tuple[str, ...]:
    """The files whose rows are all in the others, such as a whole set beside its train and test parts."""
    files = {table.file: table for table in tables}
    splits = [split_named(file) for file in files]
    repeats = log.options.skip_files
    if repeats is None:
        repeats = ()
        are_parts = all(splits) and len(set(splits)) == len(splits)
        rows = {} if are_parts or not 1 < len(files) == len(tables) else {file: _rows(files[file]) for file in files}
        for file in sorted(rows, key=lambda file: (bool(split_named(file)), -len(file))):
            others = [other for other in rows if other != file and other not in repeats]
            if 2 * len(rows[file]) > max(len(files[file]), 10) and rows[file] <= sum(
                map(rows.__getitem__, others), Counter()
            ):
                repeats += (file,)
    if repeats or log.options.skip_files is not None:
        text = f"Left out, as a repeat of the other files: {listed(repeats)}." if repeats else "Every file is read."
        log.note(text, "skip_files", repeats, {repeats: "Leave them out", (): "Read every file"})
    return repeats


def _rows(table: Table) -> Counter[int]:
    """How often each row occurs, by a number that is the same whether it is stored sparse or dense."""
    weights = dict(zip(sorted(table.columns), np.random.default_rng(0).random(len(table.columns)), strict=True))
    total = (
        np.zeros(len(table))
        if table.matrix is None
        else table.matrix @ np.array([*map(weights.get, table.matrix_names)])
    )
    hashes = np.zeros(len(table), np.uint64)
    with np.errstate(all="ignore"):
        for name in table.frame:
            if name in table.floats:
                total = total + weights[name] * table.floats[name]
            else:
                hashes += pd.util.hash_pandas_object(table.text(name), index=False).to_numpy()
        return Counter((hashes + np.nan_to_num(total).astype(np.float32).view(np.uint32)).tolist())


def find_links(tables: Sequence[Table], log: Log) -> tuple[TableLink, ...]:
    """The table of rows, then those that are joined to it, the likeliest file of labels last, then tables of edges."""
    edges: list[TableLink] = []
    for i in reversed(range(len(tables))):
        if len(tables) - len(edges) > 1 and (link := _edges(tables[i], i, log)):
            edges.append(link)
    rest = [i for i in range(len(tables)) if all(link.table != i for link in edges)]
    if len(rest) == 1:
        return (_alone(tables[rest[0]], rest[0], log), *edges)
    last = max(rest, key=lambda i: _like_label_file(tables[i], log))
    first, *others = [i for i in rest if i != last] + [last]
    links = [TableLink(table=first, use="rows")]
    for i in others:
        to, key = _keys(tables[first], tables[i], log)
        links.append(_long(tables[i], TableLink(table=i, use="joined", key=key, to=to), log))
    return (*links, *edges)


def _edges(table: Table, position: int, log: Log) -> TableLink | None:
    """A table with a parent column, or with two columns of names that lead on to each other."""
    columns = [name for name in table.columns if name != "column 1" or len(table.columns) == 2]
    if table.typed or table.labels or not 2 <= len(columns) <= 4:
        return None
    said = {name: set(words(name).split()) for name in columns}
    if parent := next((name for name in columns if said[name] & {"parent", "broader", "superclass"}), None):
        others = [name for name in columns if name != parent]
        child = next((name for name in others if "child" in said[name] or hints.says_id(name)), others[0])
        title = next((name for name in others if name != child and said[name] & {"name", "title", "label"}), "")
        return TableLink(table=position, use="edges", key=child, to=parent, title=title)
    first, second = (set(table.text(name).dropna()) for name in columns[:2])
    is_named = bool({"hierarchy", "taxonomy", "edges", "tree", "dag"} & set(words(table.file).split()))
    if len(columns) != 2 or (all(name.isdigit() for name in first & second) and not is_named):
        return None
    parent_first = len(first) <= len(second) if log.options.parent_first is None else log.options.parent_first
    parent, child = columns if parent_first else columns[::-1]
    text = f"In {table.file}, {quoted(parent)} is taken as the parent of {quoted(child)}."
    log.note(text, "parent_first", parent_first, _DIRECTIONS, doubt=True)
    return TableLink(table=position, use="edges", key=child, to=parent)


def _like_label_file(table: Table, log: Log) -> tuple[bool, bool, bool, int]:
    chosen = log.options.labels
    is_named = any(hints.says_tags(word) or word == "y" for word in words(table.file).split())
    rest = [name for name in list(table.frame)[1:] if not hints.says_row_name(name) and not hints.says_tags(name)]
    samples = (
        table.sample(name) for name in rest if indicator_form(table, name) == "no" and not lists_tags(table, name)
    )
    has_features = any(like_values(cells) or like_prose(cells) for cells in samples)
    return (
        (chosen[0] in table.columns if chosen else bool(table.labels)),
        is_named,
        not has_features,
        -len(table.columns),
    )


def _key_columns(table: Table, other: Table, log: Log) -> list[str]:
    if log.options.id_column in table.columns:
        return [log.options.id_column]
    shared = set(other.columns)
    likely = [name for name in table.frame if name in shared or hints.says_row_name(name)]
    names = dict.fromkeys([*likely, table.columns[0]])
    return [name for name in names if is_key(table, name) and name not in (table.labels or ())][:8]


def _keys(base: Table, other: Table, log: Log) -> tuple[str, str]:
    """The two id columns that match in most rows."""
    scores = {}
    for mine in _key_columns(base, other, log):
        for theirs in _key_columns(other, base, log):
            ids = ids_as_in(base.text(mine), other, theirs)
            count = ids[ids.isin(other.text(theirs))].nunique()
            scores[mine, theirs] = (
                bool(count),
                not (is_index(base, mine) or is_index(other, theirs)),
                mine == theirs,
                count,
            )
    if not scores:
        raise DataError(
            f"{base.file} and {other.file} have different columns and no id column to join them by. "
            "Give both an id column, or put the labels in the same file as the features."
        )
    mine, theirs = max(scores, key=scores.__getitem__)
    if not scores[mine, theirs][0]:
        raise DataError(
            f"No id in {base.file}, column {quoted(mine)} ({listed(base.sample(mine)[:3])}) is found in {other.file}, "
            f"column {quoted(theirs)} ({listed(other.sample(theirs)[:3])}). Write the ids the same way in both."
        )
    return mine, theirs


def _long(table: Table, link: TableLink, log: Log) -> TableLink:
    """The link with the column to gather, if ids repeat with one tag in each row."""
    if table.text(link.key).dropna().is_unique:
        return link
    rest = [name for name in table.frame if name != link.key and not is_index(table, name)]
    differing = [name for name in varying(table, link.key) if name in rest]
    verdicts = [name for name in differing if indicator_form(table, name) in ("clean", "mixed")]
    worded = [name for name in differing if name not in verdicts and name not in table.measures]
    chosen = [name for name in log.options.labels or () if name in rest]
    named = [name for name in worded if hints.says_tags(name) or hints.says_class(name)]
    if len(chosen) > 1 or not (tags := chosen or named or (worded if len(worded) == 1 else [])) or tags[0] in verdicts:
        return link
    return link.replace(tags=tags[0], verdict=verdicts[0] if len(verdicts) == 1 else "")


def _alone(table: Table, position: int, log: Log) -> TableLink:
    """A single table is long if ids repeat with different single tags, and all else the same."""
    plain, columns = TableLink(table=position, use="rows"), table.columns
    key = log.options.id_column or next(filter(hints.says_id, columns), columns[0])
    if table.typed or table.labels or len(columns) < 2 or log.options.id_column == "" or key not in columns:
        return plain
    is_id = hints.says_row_name(key) or key == log.options.id_column
    named = [name for name in columns if hints.says_tags(name) or hints.says_class(name)]
    if not (named or log.options.labels or len(columns) == 2) or hints.says_level(key) or not is_key(table, key):
        return plain
    codes, ids = table.coded(key)
    if codes.min() < 0 or len(ids) > (len(table) - 1 if is_id else 0.9 * len(table)) or lists_tags(table, key):
        return plain
    if len(list(islice(varying(table, key), 4))) > 3:  # more than tags, verdicts and a saved index
        return plain
    link = _long(table, plain.replace(key=key), log)
    if not link.tags or lists_tags(table, link.tags):
        return plain
    is_tags = link.tags in (*named, *(log.options.labels or ()))
    if not (is_tags or (len(columns) == 2 and key not in named and (is_id or not like_prose(table.sample(link.tags))))):
        return plain
    others = {name for name in varying(table, key) if name != link.tags and not is_index(table, name)}
    if others and not (is_id and len(columns) == 3 and link.verdict):
        return plain
    repeated = pd.DataFrame({"id": codes, "tag": table.coded(link.tags)[0]}).duplicated().mean()
    return link if repeated <= 0.1 or (is_id and len(columns) == 2) else plain
