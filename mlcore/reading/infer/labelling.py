"""The label columns of a table as Labels, whatever their form."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.data.labels import Labels
from mlcore.reading import names
from mlcore.reading.infer.indicators import MORE, OFF, TWO_ANSWERS, codes_of, read_ticks
from mlcore.reading.infer.label_columns import are_nested, tick_form, top_first
from mlcore.reading.infer.tags import read_levels, read_tags, tag_lists
from mlcore.reading.table import DeclaredHierarchy, Table, is_whole
from mlcore.runtime.phrases import counted, listed

_EMPTY_ANSWERS = {"unlabelled": "Not labelled yet: keep them out of training", "none": "They have none of the labels"}
_LEVEL_ANSWERS = {True: "They are levels of one hierarchy", False: "They are separate sets of labels"}


def read_labels(table: Table, columns: Sequence[str], log: Log) -> tuple[Labels, DeclaredHierarchy | None]:
    """The labels, and the hierarchy if they are level columns."""
    limits.check("labels", len(columns), table.file)
    worded = [] if log.options.levels else [name for name in columns if _names_classes(table, name, len(columns), log)]
    if 2 * len(worded) >= len(columns) and all(map(names.says_tag_slot, columns)):
        worded = list(columns)
    ticks = [] if log.options.levels else [name for name in columns if name not in worded]
    taxonomy = None
    if (
        len(columns) > 1
        and not ticks
        and not all(map(names.says_tag_slot, columns))
        and _are_levels(table, columns, log)
    ):
        labels, taxonomy = read_levels(table, top_first(table, columns))
        empty = _bare(labels)
    elif not worded and ticks:
        labels, empty = read_ticks(table, ticks, log)
    elif not ticks and len({names.words(name).rstrip("0123456789") for name in columns}) == 1:
        labels = read_tags([tag_lists(table, name, log, table.typed) for name in columns], table, log)
        empty = _bare(labels)
    else:
        parts = [read_ticks(table, ticks, log)[0]] if ticks else []
        labels = _side_by_side(parts + [_prefixed(table, name, log) for name in worded or columns])
        empty = np.zeros(len(table), bool)
    if not labels.names:
        raise DataError(f"{table.file} has no label in {listed(columns)}. Fill it in, or choose other label columns.")

    unlabelled = labels.unlabelled if table.absent is None else labels.unlabelled | table.absent
    if (empty := empty & ~unlabelled).any():
        answer = log.options.empty_rows or "unlabelled"
        fate = "read as having no label" if answer == "none" else "kept out of training, as not labelled yet"
        text = f"{counted(empty.sum(), 'row')} with no tag or tick: {fate}."
        log.note(text, "empty_rows", answer, _EMPTY_ANSWERS, doubt=True)
        unlabelled = unlabelled | (empty & (answer == "unlabelled"))
    if unlabelled.all():
        raise DataError(
            f"{table.file} has no row with a known label. Fill in {listed(columns)}, or choose other label columns."
        )
    return without_rows(labels, unlabelled), taxonomy


def without_rows(labels: Labels, unlabelled: np.ndarray) -> Labels:
    """The labels with these rows unlabelled."""
    if (unlabelled == labels.unlabelled).all():
        return labels
    keep = sparse.diags_array(~unlabelled, dtype=bool, format="csr")
    on, unknown = (sparse.csr_array(keep @ cells).sorted_indices() for cells in (labels.on, labels.unknown))
    return Labels(labels.names, on, unknown, unlabelled)


def _names_classes(table: Table, name: str, n_columns: int, log: Log) -> bool:
    """Whether the cells of a label column name classes or tags, rather than tick one label."""
    if name in table.in_matrix:
        return False
    if name in table.floats and log.options.twos != "classes":
        may_number = n_columns == 1 or names.says_tag_slot(name)
        return may_number and is_whole(table.floats[name]) and bool((codes_of(table, name) == MORE).any())
    form = tick_form(table, name)
    if form == "twos" and log.options.twos == "classes":
        log.note("Each number in a label column is a class of its own.", "twos", "classes", TWO_ANSWERS)
        return True
    if form != "no":
        return form == "flawed" and n_columns == 1 and names.says_tags(name)
    return n_columns == 1 or bool(np.mean(codes_of(table, name) == OFF) < 0.2)  # with many offs, ticks with a slip


def _are_levels(table: Table, columns: Sequence[str], log: Log) -> bool:
    levels = log.options.levels
    if levels is None:
        levels = all(map(names.says_level, columns)) or are_nested(table, top_first(table, columns))
    if levels:
        log.note(
            f"The levels of the hierarchy are {listed(top_first(table, columns))}.", "levels", True, _LEVEL_ANSWERS
        )
    else:
        log.note(f"{listed(columns)} are not levels of a hierarchy.", "levels", False, _LEVEL_ANSWERS)
    return levels


def _bare(labels: Labels) -> np.ndarray:
    return np.diff(labels.on.indptr) == 0


def _prefixed(table: Table, name: str, log: Log) -> Labels:
    """One of several sets of labels. Where its cell is blank, they are unknown."""
    labels = read_tags([tag_lists(table, name, log, table.typed)], table, log)
    return replace(labels, names=tuple(f"{name}={tag}" for tag in labels.names), unlabelled=_bare(labels))


def _side_by_side(parts: list[Labels]) -> Labels:
    unlabelled = np.all([part.unlabelled for part in parts], axis=0)
    unknown = []
    for part in parts:
        rows = sparse.csr_array((part.unlabelled & ~unlabelled)[:, None])
        limits.check("filled cells", rows.nnz * part.shape[1], "The label columns")
        unknown.append(part.unknown + rows @ sparse.csr_array(np.ones((1, part.shape[1]), bool)))
    on = sparse.hstack([part.on for part in parts], format="csr")
    found = distinct(name for part in parts for name in part.names)
    return Labels(tuple(found), on, sparse.hstack(unknown, format="csr"), unlabelled)
