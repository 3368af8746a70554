"""What ILDLR learned: direct label relations beside plain correlation, and how its objective fell."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from mlcore.analysis.incomplete.recovery import Recovery
from mlcore.chains.cooccurrence import cooccurrence
from mlcore.runtime.phrases import counted, quoted

MOST_LABELS = 24


@dataclass(frozen=True)
class Relations:
    """Two graphs on the same labels, related ones next to each other. Edges have a "weight"; nodes a "size"."""

    direct: nx.Graph
    together: nx.Graph
    finding: str


def relations(recovery: Recovery, least: float, label: str | None = None) -> Relations:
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

    graphs = graph(direct), graph(together)
    among = f"Among the {len(kept)} most strongly linked labels, " if len(kept) < len(names) else ""
    return Relations(*graphs, among + _finding(*graphs, least))


def convergence(recovery: Recovery) -> tuple[pd.DataFrame, str]:
    """The objective after each round, and a sentence about it."""
    model = recovery.model
    history = model.objective_history_
    table = pd.DataFrame({"J": history}, index=np.arange(1, len(history) + 1))
    rounds, step = counted(len(history), "round"), f"{model.tol:g} per known cell"
    ending = f"once the relations gained less than {step}" if model.converged_ else "before it had converged"
    return table, f"From the tuned start, the fit ran for {rounds} and stopped {ending}."


def _one_end_of_each(forest: nx.Graph) -> list[int]:
    return [min(sorted(tree), key=forest.degree) for tree in nx.connected_components(forest)]


def _finding(direct: nx.Graph, together: nx.Graph, least: float) -> str:
    explained = [edge for edge in together.edges(data="weight") if not direct.has_edge(*edge[:2])]
    finding = (
        f"{counted(len(together.edges), 'pair')} of labels correlate by {least:.2f} or more. For {len(explained):,} of "
        "them the link is weaker than that once the features and the other labels are taken into account."
    )
    if not together.edges:
        finding = f"No two labels correlate by {least:.2f} or more."
    if direct.edges:
        first, second, weight = max(direct.edges(data="weight"), key=lambda edge: abs(edge[2]))
        finding += f" The strongest direct link is between {quoted(first)} and {quoted(second)} ({weight:+.2f})."
    return finding
