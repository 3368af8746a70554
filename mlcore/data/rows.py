"""Columns that describe rows rather than predict labels: ids, groups and a published split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.data import names
from mlcore.data.errors import DataError, counted, quoted
from mlcore.data.features import is_prose, is_value
from mlcore.data.labels import Labels
from mlcore.data.profile import fingerprints
from mlcore.data.reading import Log
from mlcore.data.table import Table, as_text, distinct, is_list, is_whole

FEWEST_GROUPS = 10
_LOOK = 500


def is_key(table: Table, name: str) -> bool:
    """Whether a column could identify rows: it has words or whole numbers, and more than a flag's two values."""
    if name in table.in_matrix:
        return False
    column = table.column(name)
    if column.dtype.kind == "f":
        head = column.values[:_LOOK]
        return is_whole(head) and (len(table) <= 2 or bool((abs(head) > 1).any())) and is_whole(column.values)
    return column.dtype.kind != "M" and not is_list(column)


def find_ids(table: Table, free: Sequence[str]) -> list[str]:
    """The columns that identify rows, the best name for a row first."""
    ranks = {name: rank for name in free if name not in table.in_matrix and (rank := _id_rank(table, name))}
    return sorted(ranks, key=ranks.__getitem__)


def _id_rank(table: Table, name: str) -> int:
    """From 1 for a plain id to 5 for a saved index; 0 for a column that is no id."""
    column, first = table.column(name), name == table.columns[0]
    suggestive = names.says_row_name(name) or names.says_index(name)
    if not (first or suggestive or column.dtype == "str") or not is_key(table, name):
        return 0
    if names.says_tags(name) or names.says_class(name) or names.says_level(name):
        return 0
    if is_counter(table, name):
        return 5
    look, enough = as_text(column.iloc[:_LOOK]), len(table) >= FEWEST_GROUPS
    if look.nunique() < 0.9 * len(look):
        return 0
    if names.says_id(name) or names.says_index(name):
        return 4 if names.says_index(name) else 1
    if column.dtype.kind == "f":
        return 3 if first and (suggestive or (enough and _counts_up(column))) else 0
    if suggestive:
        return 2 if first or not is_prose(look) else 0
    if not (first or enough) or is_value(look) or look.str.contains("[|;,]").any():
        return 0
    is_numbered = look.str.replace("[0-9]+", "", regex=True).nunique() == 1  # "day 1", "day 2" …
    return 3 if is_numbered or not is_prose(look) else 0


def _counts_up(column: pd.Series) -> bool:
    """Whether it runs 0, 1, 2 … or 1, 2, 3 …, perhaps starting again in each file."""
    values = pd.to_numeric(column.to_numpy(), errors="coerce").astype(float)
    steady = (np.diff(values) == 1) | (values[1:] == values[0])
    return bool(values[0] in (0, 1) and steady.all() and values.max() > values[0])


def is_counter(table: Table, name: str) -> bool:
    """Whether it is a saved index that only numbers the rows."""
    return names.says_index(name) and _counts_up(table.column(name))


def row_names(table: Table, name: str | None, log: Log) -> pd.Index:
    """A distinct name per row: its id, or its number from 1."""
    if not name:
        return pd.Index(as_text(pd.Series(np.arange(1, len(table) + 1))).array)
    found = pd.Index(ids_of(table, name).array, name=name)
    if found.is_unique:
        return found
    log.note(f"{counted(found.duplicated().sum(), 'repeated id')} in {quoted(name)} numbered to tell the rows apart.")
    return pd.Index(distinct(found), dtype="str", name=name)


def ids_of(table: Table, name: str) -> pd.Series:
    """A column of ids or groups as text. A row with a blank gets a value of its own."""
    cells = as_text(table.column(name))
    return cells.fillna("row " + as_text(pd.Series(np.arange(1, len(table) + 1)))) if cells.hasnans else cells


def find_split(table: Table, free: Sequence[str]) -> str | None:
    for name in free:
        if (
            name not in table.in_matrix
            and table.column(name).dtype.kind == "O"
            and not is_list(column := table.column(name))
        ):
            if str(column.iloc[0]).strip().lower() not in names.SPLITS:
                continue
            found = set(as_text(column).str.lower().map(names.SPLITS).fillna("").unique())
            if "train" in found and len(found) > 1 and "" not in found:
                return name
    return None


def split_values(table: Table, name: str) -> np.ndarray:
    split = as_text(table.column(name)).str.lower().map(names.SPLITS)
    if split.hasnans:
        row = int(split.isna().argmax())
        raise DataError(
            f"{table.place(row)}, column {quoted(name)}: {quoted(table.column(name).iloc[row])} is not train, valid or "
            "test. Correct it, or give the column another role."
        )
    return split.to_numpy("U5")


def find_groups(table: Table, free: Sequence[str], labels: Labels, log: Log) -> tuple[str | None, list[str]]:
    """The column to group by, and others to leave out: ids that repeat, and columns that give the labels away."""
    known = np.flatnonzero(~labels.unlabelled)
    label_sets = fingerprints(labels.on)[known]
    found: dict[str, str] = {}
    left_out, offered = [], []
    for name in () if table.typed else free:
        if not is_key(table, name):
            continue
        column, is_id = table.column(name), names.says_id(name)
        telling = _gives_away(column.values[known[:_LOOK]], label_sets[:_LOOK], 0) and _gives_away(
            column.values[known], label_sets, FEWEST_GROUPS
        )
        if not (telling or is_id):
            continue
        codes, values = pd.factorize(column)
        if len(values) < FEWEST_GROUPS or (telling and len(values) <= len(np.unique(label_sets)) and not is_id):
            left_out.append(name)
            log.note(f"{quoted(name)} {'only restates the labels' if telling else 'is an id'}, so it is not a feature.")
        elif column.dtype.kind == "f" and not is_id and np.count_nonzero(np.diff(codes)) >= len(values):
            offered.append(name)  # a true measurement may settle the labels, too
        else:
            found[name] = "gives the labels away" if telling else "is an id that several rows share"
    chosen = log.options.group_column
    group = next(iter(found), None) if chosen is None else chosen or None
    answers = {
        name: f"Keep rows with the same {quoted(name)} together" for name in [*filter(None, [group]), *found, *offered]
    } | {"": "No groups"}
    if group:
        why = f"{quoted(group)} {found[group]}, so it is not a feature. " if group in found else ""
        log.note(f"{why}Rows with the same {quoted(group)} stay in one fold.", "group_column", group, answers)
    for name in found:
        if name != group:
            left_out.append(name)
            log.note(f"{quoted(name)} {found[name]}, so it is not a feature.", "group_column", group or "", answers)
    if offered and not group:
        text = f"Rows with the same {quoted(offered[0])} have the same labels. Is it a recording or a person?"
        log.note(text, "group_column", "", answers, doubt=True)
    return group, left_out


def _gives_away(values: np.ndarray, label_sets: np.ndarray, fewest: int) -> bool:
    """Whether rows with the same value nearly always have the same labels, which rows in general do not."""
    codes, uniques = pd.factorize(values, use_na_sentinel=False)
    example = np.empty(len(uniques), label_sets.dtype)
    example[codes] = label_sets
    repeats = len(codes) - len(uniques)
    if np.count_nonzero(example[codes] != label_sets) > 0.01 * repeats:
        return False
    if not fewest:
        return True
    commonest = np.unique(label_sets, return_counts=True)[1].max() / len(codes)
    return len(uniques) >= fewest and repeats >= len(codes) / 2 and commonest < 0.9
