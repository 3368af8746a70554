"""Class hierarchies: directed graphs, parent → child, under one root, `graph.graph["root"]`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import networkx as nx
import numpy as np
from scipy import sparse

from mlcore.data import limits
from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.runtime.phrases import listed


def from_edges(
    edges: Iterable[tuple[str, str]],
    classes: Iterable[str] = (),
    root: str | None = None,
    titles: Mapping[str, str] | None = None,
    file: str = "The hierarchy",
) -> nx.DiGraph:
    """A checked hierarchy from (parent, child) pairs.

    Nodes are in the order of `classes`, then of first mention. Every class without a parent goes under `root`, which
    is a new node unless one is named. `titles` become the nodes' "name" attribute.
    """
    graph = nx.DiGraph()
    graph.add_nodes_from(classes)
    graph.add_edges_from(edges)
    if root is None:
        root = "root"
        while root in graph:
            root = f"({root})"
    tops = [node for node, parents in graph.in_degree if not parents and node != root]
    graph.add_node(root)
    graph.add_edges_from((root, top) for top in tops)
    graph.graph["root"] = root
    nx.set_node_attributes(graph, titles or {}, "name")
    check_hierarchy(graph, file)
    return graph


def from_paths(paths: Iterable[str], separator: str = "/") -> nx.DiGraph:
    """A tree from names such as "a/b/c". A node is its whole path, and its "name" is the last step."""
    classes, edges, titles = path_edges([path.split(separator) for path in paths], separator)
    return from_edges(edges, classes, titles=titles)


def path_edges(
    paths: Iterable[Sequence[str]], separator: str, file: str = "The hierarchy"
) -> tuple[list[str], list[tuple[str, str]], dict[str, str]]:
    """The classes (parents first), edges and last steps of paths given as their steps."""
    titles: dict[str, str] = {}
    edges = []
    for steps in paths:
        limits.check("levels", len(steps), file)
        parent = None
        for step in steps:
            node = step if parent is None else parent + separator + step
            if node not in titles:
                titles[node] = step
                if parent is not None:
                    edges.append((parent, node))
            parent = node
    return list(titles), edges, titles


def check_hierarchy(graph: nx.DiGraph, file: str = "The hierarchy") -> None:
    """Refuse a cycle, by naming it, and a depth past the limit."""
    try:
        depth = depth_of(graph)
    except nx.NetworkXUnfeasible:
        knot = next(
            part for part in nx.strongly_connected_components(graph) if len(part) > 1 or graph.has_edge(*[*part] * 2)
        )
        cycle = [str(parent) for parent, _ in nx.find_cycle(graph.subgraph(knot), min(knot, key=str))]
        shown = " → ".join([*cycle[:20], *["…"] * (len(cycle) > 20), cycle[0]])
        raise DataError(f"{file} has a cycle: {shown}. Remove one of these parent → child links.") from None
    limits.check("levels", depth, file)


def depth_of(graph: nx.DiGraph) -> int:
    """The number of steps on the longest path from the root."""
    return sum(1 for _ in nx.topological_generations(graph)) - 1


def classes_of(graph: nx.DiGraph) -> list[str]:
    """Every node but the root."""
    return [node for node in graph if node != graph.graph.get("root")]


def ancestor_matrix(graph: nx.DiGraph, names: Sequence[str]) -> sparse.csr_array:
    """Boolean, names × names: [i, j] says that j is i or an ancestor of i."""
    position = {name: j for j, name in enumerate(names)}
    above: dict[str, set[int]] = {}
    links = 0
    for node in nx.topological_sort(graph):
        own = {position[node]} if node in position else set()
        above[node] = own.union(*(above[parent] for parent in graph.pred[node]))
        limits.check("ancestor links", links := links + len(above[node]), "The hierarchy")
    rows = [sorted(above[name]) for name in names]
    indices = np.fromiter(chain.from_iterable(rows), np.int32)
    indptr = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(indices), bool), indices, indptr), shape=(len(names), len(names)))


def close_upward(labels: Labels, graph: nx.DiGraph) -> Labels:
    """Labels with a column for each class of `graph`, in its order, that agree with it.

    On passes upward, and off passes downward into unknown cells. A class with no column of its own is unknown where
    none of its descendants is on and one is unknown.
    """
    names = classes_of(graph)
    position = {name: j for j, name in enumerate(names)}
    if outside := [name for name in labels.names if name not in position]:
        raise DataError(f"The hierarchy has no class {listed(outside)}.")
    if labels.unknown.nnz and list(labels.names) == names and _is_closed(labels, graph):
        return labels
    ancestors = ancestor_matrix(graph, names)
    given = np.array([position[name] for name in labels.names], dtype=np.intp)
    limits.check("filled cells", int(labels.positives @ np.diff(ancestors.indptr)[given]), "The closed hierarchy")
    on = labels.on @ ancestors[given]
    unknown = sparse.csr_array(on.shape, dtype=bool)
    if labels.unknown.nnz:
        own = sparse.eye_array(len(names), dtype=bool, format="csr")[given]
        # An unknown cell stays so only if every ancestor with a column is on or unknown.
        possible = ((on @ own.T) + labels.unknown).astype(np.int32)
        among_given = ancestors[given][:, given].astype(np.int32)
        allowed = labels.unknown.multiply(possible @ among_given.T).tocsr()
        allowed.data = allowed.data == among_given.sum(axis=1)[allowed.indices]
        unknown = (allowed.astype(bool) @ ancestors[given]) > on
    for matrix in (on, unknown):
        matrix.eliminate_zeros()
        matrix.sort_indices()
    return Labels(tuple(names), on, unknown, labels.unlabelled)


def _is_closed(labels: Labels, graph: nx.DiGraph) -> bool:
    """Whether every class that is on, or may be, has parents that are too."""
    upward = nx.to_scipy_sparse_array(graph, labels.names, bool).T.tocsr()
    return not any((cells @ upward > cells).nnz for cells in (labels.on, labels.on + labels.unknown))
