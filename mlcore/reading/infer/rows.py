"""Columns that describe rows rather than predict labels: ids and a published split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.reading.infer import hints
from mlcore.reading.infer.appearance import WHOLE, is_key, like_codes, like_prose, like_values
from mlcore.reading.spelling import SPLITS
from mlcore.reading.table import Table

ID, CODE, RUNNING, INDEX, COUNTER = _REASONS = (  # the best name for a row first
    "it is an id",
    "it is a code that differs in every row",
    "it is a running number",
    "it is a saved index",
    "it only numbers the rows",
)
_ENOUGH_ROWS = 10


def find_ids(table: Table, free: Sequence[str]) -> dict[str, str]:
    """The columns that only identify rows, each with the reason, the best name for a row first."""
    found = {name: reason for name in free if (reason := _id_reason(table, name))}
    return dict(sorted(found.items(), key=lambda item: _REASONS.index(item[1])))


def is_index(table: Table, name: str) -> bool:
    """Whether the column has the name, or the lack of one, that pandas and R give to a saved index."""
    return hints.says_index(name) or (name == "column 1" and table.uploaded.headings.get(name) == "")


def _id_reason(table: Table, name: str) -> str | None:
    if name in table.measures or name in table.in_matrix:
        return None
    is_first, enough = name == table.columns[0], len(table) >= _ENOUGH_ROWS
    if is_index(table, name) and not like_prose(cells := table.sample(name)):
        is_distinct = len(table.coded(name)[1]) == len(table)
        if all(map(str.isdigit, cells)):
            return (
                INDEX
                if is_distinct and not np.array_equal(np.diff(_numbers(table, name)), np.ones(len(table) - 1))
                else COUNTER
            )
        return INDEX if is_distinct else None
    is_named = hints.says_row_name(name) or hints.may_be_id(name)
    if table.dtypes[name] == "category" and len(table.dtypes[name].categories) < 0.9 * len(table):
        return None
    if not is_key(table, name):
        return None
    if name in table.floats and len(pd.unique(head := table.floats[name][:200])) < min(len(head) / 2, _ENOUGH_ROWS):
        return None
    cells, reason = table.sample(name), None
    if hints.says_id(name):
        reason = ID
    elif cells and all(map(WHOLE.fullmatch, cells)):
        if (enough or is_named) and _runs(_numbers(table, name), is_first or is_named, is_named):
            return RUNNING
        reason = CODE if is_first and hints.says_row_name(name) else None
    elif hints.says_tags(name) or hints.says_class(name) or hints.says_level(name):
        reason = CODE if all("." in cell for cell in cells) and like_codes(cells) else None  # image_path
    elif len(set(cells)) >= 0.7 * len(cells):
        is_name = is_named and not like_prose(cells) and not like_values(cells)
        reason = CODE if is_name or ((is_first or enough) and like_codes(cells)) else None
    return reason if reason and len(table.coded(name)[1]) >= 0.9 * len(table) else None


def _numbers(table: Table, name: str) -> np.ndarray:
    return (
        table.floats[name]
        if name in table.floats
        else pd.to_numeric(table.text(name).str.replace(r"[^0-9-]", "", regex=True), "coerce").to_numpy(float)
    )


def _runs(values: np.ndarray, may_skip: bool, is_named: bool) -> bool:
    """Whether whole numbers count the rows: in steps of one, afresh in each file, with gaps, or shuffled."""
    steps, span = np.diff(values), np.ptp(values)
    if span >= min(_ENOUGH_ROWS, len(values)) - 1 and (
        ((steps == 1) | (values[1:] == values[0])).all() and (steps == 1).mean() > 0.97
    ):
        return True
    if (steps > 0).all() or (steps < 0).all():
        return span < len(values) or is_named or (may_skip and span < (20 if values.min() > span else 4) * len(values))
    is_dense = len(values) >= 2 * _ENOUGH_ROWS and span < 1.2 * len(values)
    return is_dense and len(pd.unique(values)) >= 0.98 * len(values)


def find_split(table: Table, free: Sequence[str]) -> str | None:
    for name in free:
        dtype = table.dtypes.get(name)
        sample: Sequence[str] = (
            dtype.categories if isinstance(dtype, pd.CategoricalDtype) else table.sample(name) if dtype == "str" else ()
        )
        if len(sample) and sample[0].lower() in SPLITS:
            codes, values = table.coded(name)
            found = {SPLITS.get(value.lower()) for value in values.to_pylist()}
            if "train" in found and len(found) > 1 and None not in found and codes.min() >= 0:
                return name
    return None
