"""A tree for flat labels: groups derived from their co-occurrence, which a user can rename and regroup."""

from collections.abc import Iterable, Sequence

import networkx as nx
import numpy as np
from scipy import sparse

from mlcore.analysis.hierarchy.settings import LabelGroup
from mlcore.data.hierarchy import from_edges
from mlcore.data.labels import Labels
from mlcore.runtime.progress import checkpoint

Groups = tuple[LabelGroup, ...]

# Two labels are linked where they share several rows, and their correlation is this many standard errors above zero
# and among the strongest of either.
LEAST_EVIDENCE, MOST_LINKS = 2.0, 8
ROOMY_GROUP = 12
NAMED_AFTER = 2


def derive_groups(labels: Labels) -> Groups:
    """Louvain communities of the labels that go together, largest first. A label that goes with none is in no group."""
    links = _links(labels)
    largest = max(ROOMY_GROUP, 2 * np.sqrt(labels.shape[1]))
    pending, found = _communities(links, range(labels.shape[1])), []
    while pending:
        members = pending.pop()
        if len(members) > largest and len(parts := _communities(links, members)) > 1:
            pending += parts
        elif 1 < len(members) < labels.shape[1]:
            found.append(members)
    found.sort(key=lambda members: (-labels.positives[members].sum(), members))
    return tuple(
        LabelGroup(number=number, labels=tuple(labels.names[j] for j in members))
        for number, members in enumerate(found, 1)
    )


def _links(labels: Labels) -> sparse.csr_array:
    """Labels × labels: the correlation of each linked pair. Unknown cells count as off."""
    on, n_rows = labels.on.astype(np.int32), np.count_nonzero(~labels.unlabelled)
    both, share = sparse.coo_array(on.T @ on), labels.positives / max(n_rows, 1)
    deviation = np.sqrt(np.maximum(share * (1 - share), 1e-12))
    i, j = both.coords
    correlation = (both.data / max(n_rows, 1) - share[i] * share[j]) / (deviation[i] * deviation[j])
    linked = np.flatnonzero((i != j) & (both.data > 1) & (correlation * np.sqrt(n_rows) > LEAST_EVIDENCE))
    linked = linked[np.lexsort((-correlation[linked], i[linked]))]
    linked = linked[np.arange(len(linked)) - np.searchsorted(i[linked], i[linked]) < MOST_LINKS]
    strongest = sparse.csr_array((correlation[linked], (i[linked], j[linked])), shape=both.shape)
    return strongest.maximum(strongest.T)


def _communities(links: sparse.csr_array, members: Sequence[int]) -> list[list[int]]:
    checkpoint()
    graph = nx.from_scipy_sparse_array(links[list(members)][:, list(members)])
    return [[members[k] for k in sorted(part)] for part in nx.community.louvain_communities(graph, seed=0)]


def applicable(groups: Groups, labels: Labels) -> Groups:
    """Stored groups with only the labels that the dataset has, each in the first group that names it."""
    free, found = set(labels.names), {}
    for group in groups:
        members = tuple(name for name in dict.fromkeys(group.labels) if name in free)
        if members and group.number not in found:
            found[group.number] = group.replace(labels=members)
            free.difference_update(members)
    return tuple(found.values())


def tree_of(groups: Groups, labels: Labels) -> nx.DiGraph:
    """The root, the groups and then the labels. `graph.graph["groups"]` has the group that each inner node is."""
    rows, nodes = dict(zip(labels.names, labels.positives.tolist(), strict=True)), {}
    for group in groups:
        node = f"group {group.number}"
        while node in rows:
            node = f"({node})"
        nodes[node] = group
    titles = {node: group.name or _default_name(group.labels, rows) for node, group in nodes.items()}
    edges = [(node, name) for node, group in nodes.items() for name in group.labels]
    graph = from_edges(edges, [*labels.names, *nodes], titles=titles)
    graph.graph["groups"] = nodes
    return graph


def _default_name(members: Sequence[str], rows: dict[str, int]) -> str:
    if len(members) == 1:
        return f"{members[0]} (group)"
    commonest = sorted(members, key=lambda name: -rows[name])[:NAMED_AFTER]
    if len(members) == NAMED_AFTER:
        return " + ".join(commonest)
    return f"{', '.join(commonest)} + {len(members) - NAMED_AFTER:,}"


def renamed(groups: Groups, number: int, name: str) -> Groups:
    return tuple(group.replace(name=name.strip()) if group.number == number else group for group in groups)


def moved(groups: Groups, labels: Iterable[str], number: int | None) -> Groups:
    """With these labels in the group of this number, which may be new, or in none. An emptied group goes."""
    moving = dict.fromkeys(labels)
    if number is not None and all(group.number != number for group in groups):
        groups = (*groups, LabelGroup(number=number))
    changed = []
    for group in groups:
        members = [name for name in group.labels if name not in moving]
        if group.number == number:
            members += moving
        if members:
            changed.append(group.replace(labels=tuple(members)))
    return tuple(changed)


def unused_number(groups: Groups) -> int:
    return max((group.number for group in groups), default=0) + 1
