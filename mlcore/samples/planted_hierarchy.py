"""Made-up hierarchies in which the features that separate each class's children are known."""

import networkx as nx
import numpy as np
import pandas as pd

from mlcore.data.dataset import Dataset
from mlcore.data.labels import Labels

ROOT = "root"
TRUE_PER_CLASS = 3

TREE = {
    ROOT: ["animal", "plant", "fungus"],
    "animal": ["bird", "fish", "mammal"],
    "plant": ["flower", "tree"],
    "fungus": ["mould", "mushroom", "yeast"],
    "bird": ["duck", "owl", "wren"],
    "mammal": ["bat", "fox", "seal"],
    "tree": ["birch", "oak", "pine"],
}
DAG = {
    ROOT: ["land", "water", "air"],
    "land": ["car", "train", "amphibious"],
    "water": ["ship", "amphibious", "seaplane"],
    "air": ["airliner", "balloon", "seaplane"],
    "car": ["taxi", "van"],
    "amphibious": ["hovercraft", "duck boat"],
    "ship": ["ferry", "tanker", "yacht"],
}


def planted_tree(n_rows: int = 1200, n_features: int = 40, signal: float = 2.0, seed: int = 0) -> Dataset:
    """Living things, each row on one path from the root to a leaf. See `true_features`."""
    return plant(TREE, "Planted tree", n_rows, n_features, signal, seed)


def planted_dag(n_rows: int = 1200, n_features: int = 40, signal: float = 2.0, seed: int = 0) -> Dataset:
    """Vehicles, of which some travel in two ways. See `true_features`."""
    return plant(DAG, "Planted DAG", n_rows, n_features, signal, seed)


def true_features(hierarchy: nx.DiGraph) -> dict[str, tuple[str, ...]]:
    """The features planted at each inner class; empty for a hierarchy that was not planted."""
    return nx.get_node_attributes(hierarchy, "true_features")


def plant(children: dict[str, list[str]], name: str, n_rows: int, n_features: int, signal: float, seed: int) -> Dataset:
    """Give each inner class three features of its own, on which its children lie `signal` from a common centre.

    Everything else is unit Gaussian noise, and so are a class's features on rows outside it.
    """
    graph = nx.DiGraph(children, root=ROOT)
    if n_features < TRUE_PER_CLASS * len(children):
        raise ValueError(f"{len(children)} inner classes need at least {TRUE_PER_CLASS * len(children)} features.")
    rng = np.random.default_rng(seed)
    leaves = [node for node in graph if not graph.succ[node]]
    leaf = rng.permutation(n_rows) % len(leaves)
    under = {node: np.isin(leaves, [node, *nx.descendants(graph, node)])[leaf] for node in graph}

    X = rng.standard_normal((n_rows, n_features))
    names = [f"feature {j + 1:0{len(str(n_features))}}" for j in range(n_features)]
    shuffled = rng.permutation(n_features)
    for i, (node, below) in enumerate(children.items()):
        own = np.sort(shuffled[i * TRUE_PER_CLASS : (i + 1) * TRUE_PER_CLASS])
        graph.nodes[node]["true_features"] = tuple(names[j] for j in own)
        for k, child in enumerate(below):
            # Children sit evenly on a circle, which the three features view from three sides.
            angles = 2 * np.pi * (k / len(below) + np.arange(TRUE_PER_CLASS) / TRUE_PER_CLASS)
            X[np.ix_(under[child], own)] += signal * np.sqrt(2 / TRUE_PER_CLASS) * np.cos(angles)
    Y = pd.DataFrame({node: under[node] for node in graph if node != ROOT})
    rows = pd.Index([str(i + 1) for i in range(n_rows)])
    return Dataset(name, pd.DataFrame(X.round(3), columns=names), Labels.of(Y), rows, hierarchy=graph)
