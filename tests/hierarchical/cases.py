"""Small hierarchies with data, and HierASFC's objective written out as it is defined."""

import networkx as nx
import numpy as np
import pandas as pd

DIAMOND = nx.DiGraph({"root": ["a", "b"], "a": ["c", "d", "e"], "b": ["d", "f"], "d": ["g", "h"]})


def closed(graph, rows):
    """A label frame from each row's deepest classes."""
    full = [set(row).union(*(nx.ancestors(graph, name) for name in row)) for row in rows]
    return pd.DataFrame({node: [float(node in row) for row in full] for node in graph if node != "root"})


def tangled(n_rows=120, n_features=6, seed=0, graph=DIAMOND):
    """Rows with several paths, some of which stop at an inner class, and correlated features that tell on them."""
    rng = np.random.default_rng(seed)
    names = [node for node in graph if node != "root"]
    Y = closed(graph, [rng.choice(names, rng.integers(1, 4)).tolist() for _ in range(n_rows)])
    effects = rng.standard_normal((Y.shape[1], n_features)) * (rng.random(n_features) < 0.7)
    X = Y.to_numpy() @ effects + rng.standard_normal((n_rows, n_features)) + rng.standard_normal((n_rows, 1))
    return (X - X.mean(axis=0)) / X.std(axis=0), Y


def rows_of(X, Y, node, children):
    inside = np.ones(len(Y), bool) if node == "root" else Y[node].to_numpy() == 1
    member = Y.loc[inside, children].to_numpy()
    return X[inside] - X[inside].mean(axis=0), member - member.mean(axis=0)


def smooth_part(X, Y, node, children, alpha=0.0, inherited=None):
    """W → the objective without its l2,1 penalty."""
    Xi, Yi = rows_of(X, Y, node, children)
    columns = Y.assign(root=1.0)[[*children, node]].to_numpy()
    unit = columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
    C = 1 - unit.T @ unit
    np.fill_diagonal(C, 0)
    among = C[:-1, :-1] + max(0, -np.linalg.eigvalsh(C[:-1, :-1])[0]) * np.eye(len(children))
    parent = np.zeros(len(Xi)) if inherited is None else Xi @ inherited

    def value(W):
        F = Xi @ W
        return ((F - Yi) ** 2).sum() + alpha * (np.trace(F @ among @ F.T) + 2 * parent @ F @ C[:-1, -1])

    return value
