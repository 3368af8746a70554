"""The label columns of a table as Labels, whatever their form."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from mlcore.data import limits
from mlcore.data.dataset import Dataset
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.data.labels import Labels
from mlcore.data.schema import LabelColumns
from mlcore.reading.decode.hierarchy import path_name
from mlcore.reading.decode.indicators import read_indicators
from mlcore.reading.decode.tags import item_lists, read_levels, read_tags
from mlcore.reading.numbers import MISSING
from mlcore.reading.spelling import folded
from mlcore.reading.table import DeclaredHierarchy, Table, kept
from mlcore.runtime.phrases import counted, listed

_EMPTY_ANSWERS = {"unlabelled": "Not labelled yet: keep them out of training", "none": "They have none of the labels"}


@kept
def read_labels(table: Table, blocks: tuple[LabelColumns, ...], *, log: Log) -> tuple[Labels, DeclaredHierarchy | None]:
    """The labels, and the hierarchy if they are level columns."""
    columns = [name for block in blocks for name in block.columns]
    parts = [_read(table, block, log) for block in blocks]
    labels, empty, levels = parts[0]
    if len(parts) > 1:  # where one of several sets of labels is blank, its labels are unknown
        labels = _side_by_side([part.without_rows(part.unlabelled | blank) for part, blank, _ in parts])
        empty = np.zeros(len(table), bool)
    if not labels.names:
        raise DataError(f"{table.file} has no label in {listed(columns)}. Fill it in, or choose other label columns.")
    unlabelled = labels.unlabelled
    if table.absent is not None and columns[0] in table.attached:
        unlabelled = unlabelled | table.absent
    if (empty := empty & ~unlabelled).any():
        answer = log.options.empty_rows or "unlabelled"
        fate = "read as having no label" if answer == "none" else "kept out of training, as not labelled yet"
        text = f"{counted(empty.sum(), 'row')} with no tag or mark: {fate}."
        log.note(text, "empty_rows", answer, _EMPTY_ANSWERS, doubt=True)
        unlabelled = unlabelled | (empty & (answer == "unlabelled"))
    if unlabelled.all():
        raise DataError(
            f"{table.file} has no row with a known label. Fill in {listed(columns)}, or choose other label columns."
        )
    return labels.without_rows(unlabelled), levels


def label_of(dataset: Dataset, block: LabelColumns) -> Callable[[str], str | None]:
    """A function from a tag as it is written, or the name of an indicator column, to the dataset's label."""
    assert dataset.schema is not None
    options, exact = dataset.schema.options, set(dataset.labels.names)
    nodes = () if dataset.hierarchy is None else dataset.hierarchy.nodes(data=True)
    known = {
        folded(other): node for node, about in nodes for other in (about.get("name", node), *about.get("aliases", ()))
    }
    known |= {folded(name): name for name in exact}
    renamed = dict(zip(block.columns, block.names, strict=False))

    def label(written: str) -> str | None:
        name = block.prefix + renamed.get(written, written)
        key = folded(path_name(name, options) if dataset.hierarchy is not None else name)
        return name if name in exact else known.get(key, known.get(key.removesuffix("."), known.get(key + ".")))

    return label


def _read(table: Table, block: LabelColumns, log: Log) -> tuple[Labels, np.ndarray, DeclaredHierarchy | None]:
    """The labels of one block, the rows in which nothing is written, and the hierarchy of levels."""
    limits.check("labels", len(block.columns), table.file)
    if block.form == "indicators":
        return *read_indicators(table, block, log), None
    if block.form == "levels":
        labels, levels = read_levels(table, block.columns)
        return labels, np.diff(labels.on.indptr) == 0, levels
    labels = read_tags(table, block.columns, block.tags, log)
    empty = np.diff(labels.on.indptr) == 0
    if block.tags.shape != "names":  # their zeros say that the row has no label
        lists = item_lists(table.column(block.columns[0]), block.tags)
        empty &= lists.is_null().to_numpy(zero_copy_only=False)
        labels = _with_gaps(labels, lists) if block.tags.shape == "vector" else labels
    return replace(labels, names=tuple(block.prefix + name for name in labels.names)), empty, None


def _with_gaps(labels: Labels, vectors: pa.Array) -> Labels:
    """What is missing in a 0/1 vector is unknown."""
    rows, items = vectors.value_parent_indices().to_numpy(), pd.Series(vectors.flatten(), dtype="str")
    places = np.arange(len(rows)) - np.searchsorted(rows, rows)
    gaps = items.fillna("").str.strip().str.lower().isin(MISSING).to_numpy() & (places < labels.shape[1])
    unknown = sparse.csr_array((gaps[gaps], (rows[gaps], places[gaps])), shape=labels.shape)
    return replace(labels, unknown=unknown).select(columns=range(labels.shape[1]))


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
