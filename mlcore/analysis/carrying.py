"""Keeping decisions on their rows when the files are read another way."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.held_back import with_stored_rows
from mlcore.analysis.row_keys import mentioned, renamed
from mlcore.analysis.work import Work
from mlcore.data.dataset import Dataset
from mlcore.reading.table import as_text
from mlcore.runtime.phrases import counted, listed

_COMPARED_COLUMNS = 50


def carried(before: Work, after: Work) -> Work:
    """The dataset and files of `after`, with all that was decided about `before`."""
    analysis = before.analysis.replace(reading=after.analysis.reading, sources=after.analysis.sources)
    if chosen := analysis.benchmark.datasets:
        analysis = analysis.changed("benchmark.datasets", [after.key if key == before.key else key for key in chosen])
    analysis = on_same_rows(analysis, before.dataset, after.dataset, _places(before, after))
    return replace(after, analysis=analysis, new_rows=before.new_rows, notices=unplaced(analysis, after.dataset))


def on_same_rows(analysis: Analysis, before: Dataset, after: Dataset, places: np.ndarray) -> Analysis:
    """The analysis under the row names of `after`. `places` has the position there of each row of `before`, or −1.

    A name whose row is gone is kept, and is marked if it would now name another row.
    """
    found = places >= 0
    names: Mapping[str, str] = dict(zip(before.row_names[found], after.row_names[places[found]], strict=True))
    taken, by_id = set(after.row_names), after.row_names.name is not None

    def rename(name: str) -> str:
        may_return = by_id and name not in before.row_names
        return names.get(name) or (f"{name} (earlier)" if name in taken and not may_return else name)

    added = np.ones(after.n_rows, bool)
    added[places[found]] = False
    return with_stored_rows(renamed(with_stored_rows(analysis, before), row=rename), after, added)


def unplaced(analysis: Analysis, dataset: Dataset) -> tuple[str, ...]:
    """Sentences on the decisions that name rows or labels which the dataset does not have."""
    analysis = analysis.changed("held_back.rows", None)
    rows = [name for name in mentioned(analysis, "row") if name not in dataset.row_names]
    ordered = [name for pin in analysis.chains.pins for name in pin.order]
    known = {*dataset.labels.names, *(new for _, new in analysis.cleaning.applied.names)}
    labels = [name for name in dict.fromkeys([*mentioned(analysis, "label"), *ordered]) if name not in known]
    return tuple(
        f"Your decisions name {counted(len(names), noun)} that the data does not have as it is read now: "
        f"{listed(names, 10)}. They are kept and saved, but have no effect."
        for noun, names in (("row", rows), ("label", labels))
        if names
    )


def _places(before: Work, after: Work) -> np.ndarray:
    """Rows are the same if they have the same id, the same place in the same table or, failing both, the same cells."""
    old, new = before.dataset, after.dataset
    same_id = old.row_names.name is not None and old.row_names.name == new.row_names.name
    if same_id or not (old.schema and new.schema and old.uploaded and new.uploaded):
        return new.row_names.get_indexer(old.row_names)
    if (
        after.analysis.sources[: len(before.sources)] == before.analysis.sources
        and all(new.schema.layouts.get(file) == layout for file, layout in old.schema.layouts.items())
        and (old.schema.links[0], old.schema.options.skip_files) == (new.schema.links[0], new.schema.options.skip_files)
    ):
        return pd.Index(new.uploaded.positions).get_indexer(pd.Index(old.uploaded.positions))
    was, now = (each.cells.iloc[each.positions] for each in (old.uploaded, new.uploaded))
    if was.shape[1] == now.shape[1] and was.columns.intersection(now.columns).empty:  # another row of column names
        now = now.set_axis(was.columns, axis=1)
    shared = [name for name in was if name in now and old.schema.roles.get(name) != "label"][:_COMPARED_COLUMNS]
    return _contents(now[shared]).get_indexer(_contents(was[shared])) if shared else np.full(old.n_rows, -1)


def _contents(cells: pd.DataFrame) -> pd.MultiIndex:
    """Each row by its cells, and by how many rows before it have the same."""
    dense = (
        column.sparse.to_dense() if isinstance(column.dtype, pd.SparseDtype) else column for _, column in cells.items()
    )
    hashes = pd.util.hash_pandas_object(pd.concat(map(as_text, dense), axis=1), index=False)
    return pd.MultiIndex.from_arrays([hashes, hashes.groupby(hashes).cumcount()])
