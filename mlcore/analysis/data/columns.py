"""The head of the user's table: each column with its role, its kind and its first cells."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from mlcore.analysis.rows import written
from mlcore.data.dataset import Dataset
from mlcore.data.decisions import Role
from mlcore.data.frames import kind_of
from mlcore.data.kinds import Kind
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, listed

FIRST_ROWS = 6
MOST_COLUMNS = 6000
MOST_REASONS = 3
CELL_CHARACTERS = 160
_CHOSEN = "you chose to"
_LABEL_FORMS = {"indicators": "on or off", "tags": "names of labels", "levels": "a level of a hierarchy"}


@dataclass(frozen=True)
class Column:
    """`note` says how a label column is written, or why a column is not a feature."""

    name: str
    role: Role
    kind: Kind | None
    note: str
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Head:
    """Of very many columns, those in the middle are `omitted`. `rows` counts the table's rows."""

    columns: tuple[Column, ...]
    omitted: int
    rows: int


@memo
def head(dataset: Dataset) -> Head:
    schema, roles = dataset.schema, roles_of(dataset)
    names, half = list(roles), MOST_COLUMNS // 2
    shown = names if len(names) <= MOST_COLUMNS else names[:half] + names[-half:]
    notes = dict(schema.reasons) if schema else {}
    notes |= {name: _LABEL_FORMS[block.form] for block in (schema.labels if schema else ()) for name in block.columns}
    kinds: dict[str, Kind] = {}
    if isinstance(dataset.features, pd.DataFrame):
        kinds = {name: kind_of(dtype) for name, dtype in dataset.features.dtypes.items()}
    cells = _first_cells(dataset, set(shown))
    columns = tuple(
        Column(
            name,
            roles[name],
            kinds.get(name, "number") if roles[name] == "feature" else None,
            notes.get(name, ""),
            tuple(written(cell)[:CELL_CHARACTERS] for cell in cells.get(name, ())),
        )
        for name in shown
    )
    return Head(columns, len(names) - len(shown), dataset.n_rows)


def roles_of(dataset: Dataset) -> dict[str, Role]:
    """Every column's role. A dataset that was not read from files has a column for each feature and label."""
    if dataset.schema:
        return dataset.schema.roles
    features = dataset.features.columns if isinstance(dataset.features, pd.DataFrame) else dataset.sparse_names
    roles: dict[str, Role] = dict.fromkeys(features, "feature")
    return roles | dict.fromkeys(dataset.labels.names, "label")


def left_out(dataset: Dataset) -> list[str]:
    """A sentence for each reason for which columns are left out, and one for rows of the files that were not read."""
    by_reason: dict[str, list[str]] = defaultdict(list)
    if schema := dataset.schema:
        for name in schema.having("ignored"):
            by_reason[schema.reasons.get(name) or _CHOSEN].append(name)
    sentences = [
        f"{listed(names)}: {'in each case, ' if len(names) > 1 and reason != _CHOSEN else ''}{reason}."
        for reason, names in islice(by_reason.items(), MOST_REASONS)
    ]
    if others := [name for names in islice(by_reason.values(), MOST_REASONS, None) for name in names]:
        sentences.append(f"{listed(others)}. The table above gives the reason for each.")
    if dataset.uploaded and (unread := dataset.uploaded.n_rows - dataset.n_rows) > 0:
        sentences.append(f"{counted(unread, 'row')} of the table, such as a blank line or a total.")
    return sentences


def _first_cells(dataset: Dataset, wanted: set[str]) -> dict[str, list]:
    """The first rows as uploaded. What the upload does not hold as a column is taken as it was read."""
    rows = np.arange(min(FIRST_ROWS, dataset.n_rows))
    cells = dict(zip(dataset.labels.names, dataset.labels.select(rows).dense().T.tolist(), strict=True))
    features = dataset.feature_rows(rows)
    if isinstance(features, pd.DataFrame):
        cells |= _by_column(features, wanted)
    else:
        places = [j for j, name in enumerate(dataset.sparse_names) if name in wanted]
        cells |= zip((dataset.sparse_names[j] for j in places), features[:, places].toarray().T.tolist(), strict=True)
    if dataset.uploaded:
        cells |= _by_column(dataset.uploaded.cells.iloc[dataset.uploaded.positions[rows]], wanted)
    return cells


def _by_column(frame: pd.DataFrame, wanted: set[str]) -> dict[str, list]:
    frame = frame.loc[:, frame.columns.isin(wanted)]
    return dict(zip(frame.columns, frame.to_numpy(object).T.tolist(), strict=True))
