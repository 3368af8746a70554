"""A dataset with a user's decisions applied: first the cells, then the vocabulary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import networkx as nx
import numpy as np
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


@memo
def _mended(dataset: Dataset, mends: Mends) -> Dataset:
    names = new_names(dataset, mends)
    labels = _renamed(_with_cells(dataset, mends.cells), names)
    graph = dataset.hierarchy
    if graph is not None and mends.names:
        graph = _renamed_leaves(graph, names)
        labels = _closed(labels, ancestor_matrix(graph, labels.names))
    return replace(dataset, labels=labels, hierarchy=graph).known_as(dataset.digest, mends)


def _with_cells(dataset: Dataset, decisions: Sequence[CellDecision]) -> Labels:
    """Of several decisions on a cell the last holds. Deciding on an unlabelled row turns its other labels off."""
    labels = dataset.labels
    latest = {(each.row, each.label): each.on for each in decisions}
    position = {name: j for j, name in enumerate(labels.names)}
    rows = dataset.row_names.get_indexer([row for row, _ in latest])
    columns = np.array([position.get(label, -1) for _, label in latest], int)
    values, found = np.array(list(latest.values()), bool), (rows >= 0) & (columns >= 0)

    def cells(chosen: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((chosen[chosen], (rows[chosen], columns[chosen])), shape=labels.shape)

    on, off = cells(found & values), cells(found & ~values)
    if dataset.hierarchy is not None:
        ancestors = ancestor_matrix(dataset.hierarchy, labels.names)
        on, off = on @ ancestors, off @ ancestors.T
    unlabelled = labels.unlabelled.copy()
    unlabelled[rows[found]] = False
    return _labels(labels.names, (labels.on > off) + on, labels.unknown > (on + off), unlabelled)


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


def _closed(labels: Labels, ancestors: sparse.csr_array) -> Labels:
    on = labels.on @ ancestors
    return _labels(labels.names, on, labels.unknown > on, labels.unlabelled)


def _labels(names: tuple[str, ...], on: sparse.csr_array, unknown: sparse.csr_array, unlabelled: np.ndarray) -> Labels:
    for matrix in (on, unknown):
        matrix.eliminate_zeros()
        matrix.sort_indices()
    return Labels(names, on, unknown, unlabelled)
