"""Whether a single column gives the labels away."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse, special

from mlcore.data.labels import Labels
from mlcore.data.profile import fingerprints
from mlcore.data.schema import Parsing
from mlcore.reading.decode.features import NUMBER, read_column
from mlcore.reading.formats.text import mask
from mlcore.reading.spelling import words
from mlcore.reading.table import Table, arrow
from mlcore.runtime.phrases import quoted

_FEWEST_ROWS, _MOST_ROWS, _MOST_PARTS = 20, 1000, 500
_SPELLED = 30
# Of a label's variance. A measurement that decides a label at a threshold explains about three quarters.
_SETTLED = 0.9


def find_leaks(table: Table, columns: Sequence[str], parsing: Mapping[str, Parsing], labels: Labels) -> dict[str, str]:
    """The columns that are made from the labels, each with the reason.

    A column is taken apart into numbers: itself, or an indicator for each of its values or tags. It is made from the
    labels if a part follows a label that it names, or if its parts follow, beyond chance, labels that hold a fifth of
    all positives. So it is too if it counts the labels, or is a code for their combination. Free text is expected to
    hold telling words, so it counts only if it spells out nearly all the labels.
    """
    known = np.flatnonzero(~labels.unlabelled)
    rows = known[:: len(known) // _MOST_ROWS + 1]  # spread out, since the file may be sorted by label
    if len(rows) < _FEWEST_ROWS:
        return {}
    sample = labels.select(rows)
    sample = sample.select(
        columns=np.argsort(-sample.positives, kind="stable")[: 10_000_000 // max(len(columns), _MOST_PARTS)]
    )
    names, counts, sets = [words(name) for name in sample.names], sample.on.sum(axis=1), fingerprints(sample.on)
    numbers, found = {}, {}
    for name in columns:
        kind = parsing.get(name, NUMBER).kind
        if name in table.in_matrix or kind == "date":
            continue
        if kind == "text":
            if _spells_out(table.text(name).iloc[rows], names, sample):
                found[name] = "it spells out its row's labels"
            continue
        if kind == "number":
            cells = (
                table.floats[name] if name in table.floats else read_column(table, name, parsing[name])[0].to_numpy()
            )
            numbers[name] = cells = cells[rows]
            if np.ptp(counts) and np.array_equal(cells, counts):
                found[name] = "it counts the labels"
        elif kind == "vector":
            vectors = read_column(table, name, parsing[name])[0].iloc[rows]
            blank = [np.nan] * parsing[name].size
            parts = np.array([(vector or blank)[:_MOST_PARTS] for vector in arrow(vectors).to_pylist()])
            if why := _reason(_follows(sample, parts, len(columns)), [""] * parts.shape[1], names, sample):
                found[name] = why
            continue
        else:
            cells = read_column(table, name, parsing[name])[0].iloc[rows]
            parts, values = _indicators(cells)
            titles = [words(value) if len(values) > 2 else words(f"{name} {value}") for value in values]
            if why := _reason(_follows(sample, parts, len(columns)), titles, names, sample):
                found[name] = why
            elif _only_names_labels(parts, titles, names, sample):
                found[name] = "it names the row's labels"
        if (
            kind != "tags"
            and name not in table.measures
            and name not in found
            and settles(pd.factorize(cells)[0], sets)
        ):
            found[name] = "it is a code for the labels"
    if numbers:
        exact, certain = _follows(sample, np.column_stack(list(numbers.values())), len(columns))
        for j, name in enumerate(numbers):
            if exact[:, j].any() and (why := _reason((exact[:, [j]], certain), [words(name)], names, sample)):
                found[name] = why
    return {name: found[name] for name in columns if name in found}


def settles(codes: np.ndarray, label_sets: np.ndarray) -> bool:
    """Whether rows with the same code nearly always have the same labels, and too often for that to be chance."""
    values, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    repeats = len(codes) - len(values)
    if 2 * repeats < len(codes) or np.count_nonzero(label_sets[first][inverse] != label_sets) > 0.01 * repeats:
        return False
    shares = np.unique(label_sets, return_counts=True)[1] / len(codes)
    return bool(shares.max() < 0.9 and -repeats * np.log(shares @ shares) > 12)


def _indicators(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Rows × the commonest values or tags, and those."""
    if cells.dtype == "category":
        rows, items = np.arange(len(cells)), cells.astype("str")
    else:
        rows, items = pc.list_parent_indices(arrow(cells)).to_numpy(), pd.Series(arrow(cells).flatten(), dtype="str")
    values = items.value_counts().index[:_MOST_PARTS]
    parts = np.zeros((len(cells), len(values) + 1), np.float32)
    parts[rows, values.get_indexer(items)] = 1
    return parts[:, :-1], values.tolist()


def _follows(labels: Labels, parts: np.ndarray, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels × parts: whether the part explains the label where that is known. And per label, if that is no chance."""
    with np.errstate(all="ignore"):
        parts = np.nan_to_num(parts - np.nansum(parts, axis=0) / np.sum(parts == parts, axis=0), posinf=0, neginf=0)
        on, unknown = (sparse.csr_array(cells.T, dtype=parts.dtype) for cells in (labels.on, labels.unknown))
        known, positives = labels.known[:, None], labels.positives[:, None]
        total, squares = (each.sum(axis=0) - (unknown @ each if unknown.nnz else 0) for each in (parts, parts**2))
        spreads = (squares - total**2 / known) * positives * (1 - positives / known)
        exact = ((on @ parts - total * positives / known) ** 2 > _SETTLED * spreads) & (spreads > 1e-12)
    ways = -special.betaln(labels.positives + 1, labels.known - labels.positives + 1) - np.log(labels.known + 1)
    return exact, ways > np.log(max(n_columns, parts.shape[1]) * labels.shape[1]) + 7


def _reason(follows: tuple[np.ndarray, np.ndarray], titles: list[str], names: list[str], labels: Labels) -> str | None:
    exact, certain = follows
    named = [
        j
        for j, part in np.argwhere(exact)
        if names[j]
        and f" {names[j]} " in f" {titles[part]} "
        and (certain[j] or names[j] == titles[part] or labels.positives[j] > 2)
    ]
    settled = np.flatnonzero(exact.any(axis=1) & certain)
    if named or (len(settled) and 5 * labels.positives[settled].sum() >= labels.positives.sum()):
        return f"it gives away the label {quoted(labels.names[[*named, *settled][0]])}"
    return None


def _spells_out(texts: pd.Series, names: list[str], labels: Labels) -> bool:
    """Whether the commonest labels are named in the text of nearly all their rows, and in hardly any other."""
    lowered = pc.utf8_lower(arrow(texts.fillna("")))
    hits = errors = 0
    for j, name in enumerate(names[:_SPELLED]):
        pattern = r"(^|\PL)" + r"[^\pL\pN]*".join(name.split()) + r"(\PL|$)"
        is_named = mask(pc.match_substring_regex(lowered, pattern))
        on, unknown = (cells[:, [j]].toarray().ravel() for cells in (labels.on, labels.unknown))
        hits, errors = hits + np.sum(is_named & on), errors + np.sum((is_named != on) & ~unknown)
        if errors > 0.1 * labels.positives[:_SPELLED].sum():
            return False
    return hits >= _FEWEST_ROWS


def _only_names_labels(parts: np.ndarray, titles: list[str], names: list[str], labels: Labels) -> bool:
    """Whether nearly every value is the name of a label that the row has, as in a column of main topics."""
    position = {name: j for j, name in enumerate(names)}
    named = [part for part, title in enumerate(titles) if title in position]
    on = (labels.on + labels.unknown)[:, [position[titles[part]] for part in named]].toarray()
    return bool((parts[:, named] * on).sum() >= max(0.9 * parts.sum(), _FEWEST_ROWS / 2))
