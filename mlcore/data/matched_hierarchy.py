"""A hierarchy matched to the columns of a label matrix, as positions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from mlcore.data.errors import DataError
from mlcore.data.hierarchy import check_hierarchy, close_upward
from mlcore.data.labels import Labels
from mlcore.runtime.phrases import listed


@dataclass(frozen=True, eq=False)
class MatchedHierarchy:
    """Classes as positions: the label columns, then any ancestors that have no column, then the root.

    Every row belongs to the root, which is added above a forest or above a top class that has a column. Children and
    parents are sorted by name, so nothing depends on the order of edges. `order` has parents before their children.
    """

    graph: nx.DiGraph
    names: tuple[Any, ...]
    n_columns: int
    children: tuple[tuple[int, ...], ...]
    parents: tuple[tuple[int, ...], ...]
    order: tuple[int, ...]
    added_root: bool

    @classmethod
    def of(cls, hierarchy: Any, Y: Any) -> "MatchedHierarchy":
        """Match a tree, forest or DAG to the columns of `Y`.

        Named columns match by name. Otherwise they are the graph's nodes in order, with or without a sole root.
        Classes with no column at or below them are left out, so a whole ontology will do.
        """
        if isinstance(hierarchy, MatchedHierarchy):
            return hierarchy
        if not isinstance(hierarchy, nx.DiGraph):
            raise DataError("The hierarchy must be a networkx.DiGraph with edges from parent to child.")
        columns = _columns(hierarchy, Y)
        _, *layers = nx.bfs_layers(hierarchy.reverse(copy=False), columns)
        others = sorted(chain.from_iterable(layers), key=str)
        tops = [node for node in columns + others if not hierarchy.pred[node]]
        added_root = len(tops) != 1 or tops[0] not in others
        root = "(root)" if added_root else tops[0]
        while added_root and root in hierarchy:
            root = f"({root})"
        names = (*columns, *(node for node in others if node != root), root)

        graph = nx.DiGraph(root=root)
        graph.add_nodes_from(names)
        for child in sorted(names[:-1], key=str):
            graph.add_edges_from((parent, child) for parent in sorted(hierarchy.pred[child], key=str) or [root])
        check_hierarchy(graph)
        position = {name: i for i, name in enumerate(names)}.__getitem__
        children, parents = (tuple(tuple(map(position, near[n])) for n in names) for near in (graph.succ, graph.pred))
        order = tuple(map(position, nx.topological_sort(graph)))
        return cls(graph, names, len(columns), children, parents, order, added_root)

    @property
    def root(self) -> int:
        return len(self.names) - 1

    @cached_property
    def position(self) -> dict[Any, int]:
        return {name: i for i, name in enumerate(self.names)}

    @cached_property
    def inner(self) -> tuple[int, ...]:
        """The classes that have children, parents first."""
        return tuple(i for i in self.order if self.children[i])

    def close(self, Y: Any) -> Labels:
        """Labels for every class but the root. "On" passes upward, and "off" downward into unknown cells."""
        labels = Labels.of(Y)
        if labels.shape[1] != self.n_columns:
            raise DataError(f"The hierarchy was matched to {self.n_columns} label columns, not {labels.shape[1]}.")
        return close_upward(replace(labels, names=self.names[: self.n_columns]), self.graph)


def _columns(hierarchy: nx.DiGraph, Y: Any) -> list[Hashable]:
    """The node that each column of `Y` stands for."""
    if isinstance(Y, Labels):
        return _by_name(hierarchy, Y.names)
    if isinstance(Y, pd.DataFrame) and not isinstance(Y.columns, pd.RangeIndex):
        return _by_name(hierarchy, list(Y.columns))
    shape = Y.shape if hasattr(Y, "shape") else np.shape(Y)
    count = shape[1] if len(shape) > 1 else 1
    nodes: list[Any] = list(hierarchy)
    tops = [node for node in nodes if not hierarchy.pred[node]]
    if len(nodes) == count + 1 and len(tops) == 1:
        nodes.remove(tops[0])
    if len(nodes) != count:
        raise DataError(
            f"Y has {count} unnamed columns, but the hierarchy has {len(hierarchy)} classes. "
            "Pass Y as a DataFrame with a column per class."
        )
    return sorted(nodes) if set(nodes) == set(range(count)) else nodes


def _by_name(hierarchy: nx.DiGraph, names: Sequence[Any]) -> list[Hashable]:
    spelt = {str(node): node for node in hierarchy}
    columns = [name if name in hierarchy else spelt.get(str(name)) for name in names]
    if missing := [str(name) for name, node in zip(names, columns, strict=True) if node is None]:
        raise DataError(f"The hierarchy has no class {listed(missing)}. Add it there, or drop its column.")
    if not columns or len(set(columns)) < len(columns):
        raise DataError("Y needs one column per class, each with a name of its own.")
    return columns
