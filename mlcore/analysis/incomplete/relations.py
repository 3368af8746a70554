"""What ILDLR learned: direct label relations beside plain correlation."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from mlcore.analysis.incomplete.recovery import Recovery
from mlcore.chains.cooccurrence import cooccurrence

MOST_LABELS = 24


@dataclass(frozen=True)
class LabelLinks:
    """Two graphs on the same labels, related ones next to each other. Edges have a "weight"; nodes a "size".

    least: the weakest link that they hold. labels: how many there are in all.
    """

    direct: nx.Graph
    together: nx.Graph
    least: float
    labels: int


def relations(recovery: Recovery, least: float, label: str | None = None) -> LabelLinks:
    """The links at least this strong. Of many labels it shows `label` and the most strongly linked."""
    names, shown = recovery.label_names, recovery.labels.shown
    direct, together = recovery.model.partial_correlations(), cooccurrence(shown, "phi")
    positives = (shown == 1).sum(axis=0)
    weight = np.abs(direct).max(axis=0) * np.sqrt(positives)
    kept = np.sort(np.argsort(-np.where(names == label, np.inf, weight), kind="stable")[:MOST_LABELS])
    backbone = nx.maximum_spanning_tree(nx.from_numpy_array(np.abs(direct[np.ix_(kept, kept)])))
    kept = kept[[node for end in _one_end_of_each(backbone) for node in nx.dfs_preorder_nodes(backbone, end)]]

    def graph(values: np.ndarray) -> nx.Graph:
        values = values[np.ix_(kept, kept)]
        linked = nx.from_numpy_array(np.where(np.abs(values) >= least, values, 0), nodelist=list(names[kept]))
        nx.set_node_attributes(linked, dict(zip(names[kept], positives[kept].tolist(), strict=True)), "size")
        return linked

    return LabelLinks(graph(direct), graph(together), least, len(names))


def _one_end_of_each(forest: nx.Graph) -> list[int]:
    return [min(sorted(tree), key=forest.degree) for tree in nx.connected_components(forest)]
