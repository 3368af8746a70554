"""A dataset with a user's decisions applied: first the cells, then the vocabulary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.analysis.cleaning.settings import CellDecision, Mends
from mlcore.data.dataset import Dataset
from mlcore.data.hierarchy import ancestor_matrix
from mlcore.data.labels import Labels
from mlcore.runtime.cache import memo


def mended(dataset: Dataset, mends: Mends) -> Dataset:
    """The dataset as it was read, with `analysis.cleaning.applied`. Without any mend it is the same object.

    Rows keep their places. Names that the dataset does not have are passed over.
    """
    return _mended(dataset, mends) if mends.cells or mends.names else dataset


def new_names(dataset: Dataset, mends: Mends) -> dict[str, str | None]:
    """Each label of the dataset as it was read, with its mended name, or None if it is dropped."""
    graph, wanted = dataset.hierarchy, dict(mends.names)
    fixed = set() if graph is None else {node for node, children in graph.out_degree if children}
    names = {
        name: name if name in fixed or wanted.get(name) in fixed else wanted.get(name, name)
        for name in dataset.labels.names
    }
    return names if any(names.values()) else {name: name for name in names}


def implied_classes(dataset: Dataset) -> np.ndarray:
    """Marks the inner classes at which no row stops. They only repeat their children, and so follow them."""
    labels, graph = dataset.labels, dataset.hierarchy
    if graph is None:
        return np.zeros(labels.shape[1], bool)
    above = ancestor_matrix(graph, labels.names) > sparse.eye_array(labels.shape[1], dtype=bool)
    return (above.sum(axis=0) > 0) & ((labels.on > labels.on @ above).sum(axis=0) == 0)


def with_cells(dataset: Dataset, on: sparse.csr_array, off: sparse.csr_array, whole_rows: np.ndarray) -> Labels:
    """The dataset's labels with these cells set. In a hierarchy, on passes upward and off downward.

    An unlabelled row's other cells are off if it is among `whole_rows`, and otherwise stay unknown.
    """
    return _closed(_set(dataset, on, off, whole_rows), dataset.hierarchy)


def cells_at(shape: tuple[int, int], rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


@memo
def _mended(dataset: Dataset, mends: Mends) -> Dataset:
    names = new_names(dataset, mends)
    graph = None if dataset.hierarchy is None else _renamed_leaves(dataset.hierarchy, names)
    labels = _closed(_renamed(_decided(dataset, mends.cells), names), graph)
    return replace(dataset, labels=labels, hierarchy=graph).known_as(dataset.digest, mends)


def _decided(dataset: Dataset, decisions: Sequence[CellDecision]) -> Labels:
    """Of several decisions on a cell the last holds."""
    latest = list({(each.row, each.label): each for each in decisions}.values())
    rows = dataset.row_names.get_indexer([each.row for each in latest])
    columns = pd.Index(dataset.labels.names).get_indexer([each.label for each in latest])
    values, found = np.array([each.on for each in latest], bool), (rows >= 0) & (columns >= 0)
    on, off = (cells_at(dataset.labels.shape, rows[at], columns[at]) for at in (found & values, found & ~values))
    return _set(dataset, on, off, rows[found & np.array([each.origin == "row" for each in latest], bool)])


def _set(dataset: Dataset, on: sparse.csr_array, off: sparse.csr_array, whole_rows: np.ndarray) -> Labels:
    """`with_cells`, but with the implied classes left for `_closed` to fill in."""
    labels = dataset.labels
    if dataset.hierarchy is not None:
        off = off @ ancestor_matrix(dataset.hierarchy, labels.names).T
    decided = on + off
    touched = labels.unlabelled & (np.diff(decided.indptr) > 0)
    partly = np.setdiff1d(np.flatnonzero(touched), whole_rows)
    every = np.arange(labels.shape[1])
    unknown = labels.unknown + cells_at(labels.shape, np.repeat(partly, len(every)), np.tile(every, len(partly)))
    own = sparse.csr_array(labels.on.multiply(~implied_classes(dataset)))
    return _labels(labels.names, (own > off) + on, unknown > decided, labels.unlabelled & ~touched)


def _renamed(labels: Labels, names: Mapping[str, str | None]) -> Labels:
    """A merged label is on where any of its parts is, and otherwise unknown where any is."""
    kept = tuple(dict.fromkeys(name for name in names.values() if name is not None))
    position = {name: j for j, name in enumerate(kept)}
    pairs = np.array([(j, position[name]) for j, name in enumerate(names.values()) if name is not None]).T
    merge = sparse.csr_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(len(names), len(kept)))
    on = labels.on @ merge
    # Selecting marks the rows that have nothing known left as unlabelled.
    return _labels(kept, on, (labels.unknown @ merge) > on, labels.unlabelled).select(columns=range(len(kept)))


def _renamed_leaves(graph: nx.DiGraph, names: Mapping[str, str | None]) -> nx.DiGraph:
    """A leaf that is merged into another takes that one's place in the hierarchy."""
    graph = graph.copy()
    moved = {old: new for old, new in names.items() if new != old}
    placed = {name for name in names if name not in moved}
    for old, new in moved.items():
        if new is None or new in placed:
            graph.remove_node(old)
        else:
            graph.nodes[old].pop("name", None)
            placed.add(new)
    return nx.relabel_nodes(graph, {old: new for old, new in moved.items() if old in graph})


def _closed(labels: Labels, graph: nx.DiGraph | None) -> Labels:
    if graph is None:
        return labels
    ancestors = ancestor_matrix(graph, labels.names)
    on = labels.on @ ancestors
    return _labels(labels.names, on, (labels.unknown @ ancestors) > on, labels.unlabelled)


def _labels(names: tuple[str, ...], on: sparse.csr_array, unknown: sparse.csr_array, unlabelled: np.ndarray) -> Labels:
    for matrix in (on, unknown):
        matrix.eliminate_zeros()
        matrix.sort_indices()
    return Labels(names, on, unknown, unlabelled)
