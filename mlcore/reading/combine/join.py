"""Labels kept apart from the features: in a file of their own, or in a long table of (id, label)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.reading import names
from mlcore.reading.infer.label_columns import find_labels, tick_form
from mlcore.reading.infer.rows import ids_of, is_key
from mlcore.reading.infer.tags import tag_lists
from mlcore.reading.looks import like_values
from mlcore.reading.table import Table
from mlcore.runtime.phrases import counted, listed, quoted


def join(tables: Sequence[Table], log: Log) -> tuple[Table, str | None]:
    """One table with a row per item, and the id column that it was joined or gathered by."""
    if len(tables) == 1:
        return _gather_alone(tables[0], log)
    labelled = max(tables, key=lambda table: _label_score(table, log))
    base, *others = [table for table in tables if table is not labelled]
    key = None
    for other in [*others, labelled]:
        key, theirs, ids = _keys(base, other, log)
        base = _attach(base, ids, other, theirs, other is labelled, log)
    return base, key


def _label_score(table: Table, log: Log) -> tuple[bool, bool, bool, int]:
    chosen = log.options.labels
    named = any(names.says_tags(word) or word in ("y", "target", "targets") for word in names.words(table.file).split())
    rest = [name for name in list(table.frame)[1:] if not names.says_row_name(name) and not names.says_tags(name)]
    measures = any(tick_form(table, name) == "no" and like_values(table.look(name)) for name in rest)
    return (chosen[0] in table.columns if chosen else bool(table.labels)), named, not measures, -len(table.columns)


def _key_columns(table: Table, other: Table, log: Log) -> list[str]:
    if log.options.id_column in table.columns:
        return [log.options.id_column]
    shared = set(other.columns)
    likely = [name for name in table.frame if name in shared or names.says_row_name(name)] or table.columns[:1]
    return [
        name
        for name in dict.fromkeys([*likely, table.columns[0]])
        if is_key(table, name) and name not in (table.labels or ())
    ][:8]


def _keys(base: Table, other: Table, log: Log) -> tuple[str, str, pd.Series]:
    """The two id columns that match in most rows, and the base's ids as the other table writes them."""
    matches = []
    for mine in _key_columns(base, other, log):
        ids = base.text(mine)
        for theirs in _key_columns(other, base, log):
            known = other.text(theirs).dropna().unique()
            spelled = ids.where(ids.isin(known), ids.map(other.aliases).fillna(ids)) if other.aliases else ids
            counter = names.says_index(mine) or names.says_index(theirs)
            count = spelled[spelled.isin(known)].nunique()
            matches.append(((bool(count), not counter, mine == theirs, count), mine, theirs, spelled, known))
    if not matches:
        raise DataError(
            f"{base.file} and {other.file} have different columns and no id column to join them by. "
            "Give both an id column, or put the labels in the same file as the features."
        )
    score, mine, theirs, spelled, known = max(matches, key=lambda match: match[0])
    if not score[0]:
        raise DataError(
            f"No id in {base.file}, column {quoted(mine)} ({listed(spelled.dropna()[:3])}) is found in {other.file}, "
            f"column {quoted(theirs)} ({listed(known[:3])}). Write the ids the same way in both."
        )
    log.note(f"{other.file} is joined to {base.file} by id: its {quoted(theirs)} to {quoted(mine)}.")
    return mine, theirs, spelled


def _attach(base: Table, ids: pd.Series, other: Table, key: str, has_labels: bool, log: Log) -> Table:
    rest = [name for name in other.frame if name != key and not names.says_index(name)]
    other = other.take(np.flatnonzero(other.text(key).notna()))
    labels: Sequence[str] = ()
    if has_labels:
        chosen = [name for name in log.options.labels or other.labels or () if name in rest]
        all_ticks = all(tick_form(other, name) != "no" for name in rest)
        labels = chosen or (
            rest if len(rest) == 1 or all_ticks else _worded(other, key, rest) or find_labels(other, rest, log)
        )
    is_long = len(labels) == 1 and tick_form(other, labels[0]) == "no"
    if other.text(key).duplicated().any():
        if is_long:
            other = _gather(other, key, labels[0], log)
            labels = other.labels or ()
            if beside := [name for name in other.frame if name != key and name not in labels]:
                log.note(f"Left out, as details of the labels in {other.file}: {listed(beside)}.")
            rest = list(labels)
        else:
            other = _without_repeats(other, key)
    theirs = pd.Index(other.text(key))
    rows = theirs.get_indexer(ids)
    if len(unused := theirs[~theirs.isin(ids)]):
        log.note(f"{counted(len(unused), 'id')} in {other.file} with no row in {base.file} left out: {listed(unused)}.")
    absent = rows < 0
    if absent.any():
        log.note(
            f"{counted(absent.sum(), 'row')} of {base.file} not in {other.file}: {listed(ids[absent].fillna(''))}."
        )
    renamed = dict(zip(rest, distinct([*base.columns, *rest])[len(base.columns) :], strict=True))
    added = other.frame[rest].reindex(rows).reset_index(drop=True).rename(columns=renamed)
    joined = replace(
        base, frame=pd.concat([base.frame, added], axis=1), order=(*base.columns, *added), typed=False, origin=None
    )
    if not has_labels:
        return joined
    return replace(
        joined, labels=tuple(renamed[name] for name in labels), absent=None if is_long and len(labels) == 1 else absent
    )


def _worded(table: Table, key: str, rest: Sequence[str]) -> list[str]:
    """The label column of a long table, if it is one and its name says which."""
    named = [name for name in rest if names.says_tags(name) or names.says_class(name)]
    return named[:1] if table.column(key).duplicated().any() else []


def _without_repeats(table: Table, key: str) -> Table:
    cells = pd.DataFrame({name: table.text(name) for name in table.frame})
    table = table.take(np.flatnonzero(~cells.duplicated()))
    ids = table.text(key)
    if (again := ids.duplicated()).any():
        row = int(again.argmax())
        raise DataError(
            f"{table.place(row)}: the id {quoted(ids[row])} is given twice, with different values. Keep one."
        )
    return table


def _gather(table: Table, key: str, label: str, log: Log) -> Table:
    """A row per id with all its tags. Other columns stay if they never differ within an id."""
    codes, found = pd.factorize(ids_of(table, key))
    varying = list(_varying(table, codes, (key, label)))
    gathered = table.take(np.unique(codes, return_index=True)[1])
    frame = gathered.frame.drop(columns=varying)
    log.note(f"{table.file} is a long table: {len(table):,} rows are gathered into {len(found):,} by {quoted(key)}.")
    says = [name for name in varying if _is_verdict(table, name)]
    if says:
        tags, tag_names = pd.factorize(table.text(label), sort=True)
        limits.check_dense(len(found), len(tag_names), table.file)
        limits.check_unpacked(8 * len(found) * len(tag_names), len(table), table.file)
        cells = np.full((len(found), len(tag_names)), None, object)
        cells[codes[tags >= 0], tags[tags >= 0]] = table.text(says[0])[tags >= 0]
        frame = frame.drop(columns=[label, says[0]], errors="ignore")
        labels = distinct([*frame, *tag_names])[frame.shape[1] :]
        log.note(f"{quoted(says[0])} says whether each label is on.")
        return replace(
            gathered,
            frame=frame.join(pd.DataFrame(cells, columns=labels, dtype="str")),
            order=(),
            labels=tuple(labels),
            origin=None,
        )
    if varying:
        log.note(f"Left out, because they differ within an id: {listed(varying)}.")
    lists = tag_lists(table, label, log, single=True)
    owners = codes[pc.list_parent_indices(lists).to_numpy()]
    order = np.argsort(owners, kind="stable")
    starts = np.searchsorted(owners[order], np.arange(len(found) + 1))
    frame[label] = pd.arrays.ArrowExtensionArray(pa.ListArray.from_arrays(starts, lists.flatten().take(order)))
    return replace(gathered, frame=frame, order=(), labels=(label,), origin=None)


def _is_verdict(table: Table, name: str) -> bool:
    """Whether a long table's column says yes or no for each (id, label)."""
    return tick_form(table, name) in ("ticks", "mixed", "twos")


def _varying(table: Table, codes: np.ndarray, but: Sequence[str]) -> Iterator[str]:
    first = np.unique(codes, return_index=True)[1][codes]
    cells = (
        (name, table.floats[name] if name in table.floats else table.coded(name)[0])
        for name in table.columns
        if name not in but and name not in table.in_matrix
    )
    return (name for name, values in cells if not np.array_equal(values, values[first], equal_nan=True))


def _gather_alone(table: Table, log: Log) -> tuple[Table, str | None]:
    """A single table is long if an id repeats with different labels and all else the same."""
    options, columns = log.options, table.columns
    if table.typed or len(columns) < 2 or options.id_column == "":
        return table, None
    key = options.id_column or next(filter(names.says_id, columns), columns[0])
    named = [name for name in columns if name != key and (names.says_tags(name) or names.says_class(name))]
    chosen = options.labels or table.labels or named[-1:] or (columns[1:] if len(columns) == 2 else ())
    if len(chosen) != 1 or key == chosen[0] or not {key, chosen[0]} <= set(columns) or names.says_level(key):
        return table, None
    if not is_key(table, key) or tick_form(table, chosen[0]) not in ("no", "twos"):
        return table, None
    codes, found = table.coded(key)
    if len(found) == len(table) or codes.min() < 0:
        return table, None
    is_id = names.says_row_name(key) or key == options.id_column
    varying = (name for name in _varying(table, codes, (key, chosen[0])) if not names.says_index(name))
    if (other := next(varying, None)) and not (is_id and len(columns) == 3 and _is_verdict(table, other)):
        return table, None
    repeated = pd.DataFrame({"id": codes, "label": table.coded(chosen[0])[0]}).duplicated().mean()
    if repeated > 0.1 and not (is_id and len(columns) == 2):
        return table, None
    return _gather(table, key, chosen[0], log), key
