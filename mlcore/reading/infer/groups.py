"""Columns that would leak the labels across folds: ids that repeat, and whatever gives the labels away."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.data.decisions import Log
from mlcore.data.labels import Labels
from mlcore.data.profile import fingerprints
from mlcore.reading import names
from mlcore.reading.infer.rows import is_key
from mlcore.reading.table import LOOK, Table
from mlcore.runtime.phrases import listed, quoted

FEWEST_GROUPS = 10
_FEWEST_ROWS = 20
_PIECES = re.compile("[|;,+]")


def find_copies(table: Table, free: Sequence[str], labels: Labels, log: Log) -> list[str]:
    """Columns made from the labels: their names, their count, a code for them, or a label again as 1s and 0s."""
    known = np.flatnonzero(~labels.unlabelled)
    rows = known[:: len(known) // LOOK + 1]  # spread out, since the file may be sorted by label
    if table.typed or len(rows) < _FEWEST_ROWS:
        return []
    on = labels.on[rows].toarray()
    counts = on.sum(axis=1)
    position = {names.words(name): j for j, name in enumerate(labels.names)}
    label_sets = fingerprints(labels.on[rows])

    def is_copy(name: str) -> bool:
        if names.mentions_labels(name):  # label_code, n_tags
            codes = pd.factorize(table.column(name).iloc[rows].astype(str))[0]
            if 0 < codes.max() < len(rows) / 4 and any(_matches(codes, fact) for fact in (label_sets, counts)):
                return True
        if name in table.floats:
            said = names.words(name)
            j = position.get(said, position.get(said.partition(" ")[2]))
            values = table.floats[name][rows]
            return np.ptp(values) > 0 and np.array_equal(values, counts if j is None else on[:, j])
        if not any(names.words(_PIECES.split(cell)[0]) in position for cell in table.look(name)[:5]):
            return False
        cells = zip(on, table.text(name).iloc[rows], strict=True)
        pieces = [(row, piece) for row, cell in cells if isinstance(cell, str) for piece in _PIECES.split(cell)]
        named = [row[position[said]] for row, piece in pieces if (said := names.words(piece)) in position]
        return len(named) >= max(0.9 * len(pieces), _FEWEST_ROWS / 2) and bool(np.mean(named) > 0.95)

    copies = [name for name in free if name not in table.measures and name not in table.in_matrix and is_copy(name)]
    if copies:
        log.note(f"Left out, as made from the labels: {listed(copies)}.")
    return copies


def find_groups(table: Table, free: Sequence[str], labels: Labels, log: Log) -> tuple[str | None, list[str]]:
    """The column to group by, and others to leave out."""
    found, left_out, offered = _suspects(table, [] if table.typed else free, labels, log)
    chosen = log.options.group_column
    group = next(iter(found), None) if chosen is None else chosen or None
    candidates = [*filter(None, [group]), *found, *offered]
    answers = {name: f"Keep rows with the same {quoted(name)} together" for name in candidates} | {"": "No groups"}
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


def _suspects(
    table: Table, free: Sequence[str], labels: Labels, log: Log
) -> tuple[dict[str, str], list[str], list[str]]:
    """Groups with the reason for each, columns that are neither group nor feature, and columns that may be groups."""
    found, left_out, offered = {}, [], []
    keys = [name for name in free if is_key(table, name)]
    known = np.flatnonzero(~labels.unlabelled)
    label_sets = fingerprints(labels.on)[known] if keys else known
    for name in keys:
        is_id, is_number = names.says_id(name), name in table.floats
        if not (is_id or is_number) and len(set(table.look(name))) == LOOK and _is_spaced(table.look(name)):
            continue  # free text
        values = table.floats[name] if is_number else table.coded(name)[0]
        telling = _agrees(values[known[:LOOK]], label_sets[:LOOK]) and _gives_away(values[known], label_sets)
        if not (telling or is_id):
            continue
        codes, distinct = table.coded(name)
        if len(distinct) < FEWEST_GROUPS or (not is_id and len(distinct) <= len(pd.unique(label_sets))):
            left_out.append(name)
            log.note(f"{quoted(name)} {'only restates the labels' if telling else 'is an id'}, so it is not a feature.")
        elif is_number and not is_id and np.count_nonzero(np.diff(codes)) >= len(distinct):
            offered.append(name)  # scattered through the file, it may be a true measurement
        else:
            found[name] = "gives the labels away" if telling else "is an id that several rows share"
    return found, left_out, offered


def _is_spaced(cells: Sequence[str]) -> bool:
    return " ".join(cells).count(" ") > 3 * len(cells)


def _agrees(values: np.ndarray, label_sets: np.ndarray) -> bool:
    """Whether rows with the same value nearly always have the same labels."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    example = np.empty(len(distinct), label_sets.dtype)
    example[codes] = label_sets
    return bool(np.count_nonzero(example[codes] != label_sets) <= 0.01 * (len(codes) - len(distinct)))


def _matches(values: np.ndarray, facts: np.ndarray) -> bool:
    """Whether each settles the other."""
    return _agrees(values, facts) and _agrees(facts, values)


def _gives_away(values: np.ndarray, label_sets: np.ndarray) -> bool:
    """Agreement is telling only if values repeat and rows in general differ."""
    if not FEWEST_GROUPS <= len(pd.unique(values)) <= len(values) / 2 or not _agrees(values, label_sets):
        return False
    return bool(np.bincount(pd.factorize(label_sets)[0]).max() < 0.9 * len(values))
