"""A hierarchy as people see it: what each class is called, how many rows it has, and how to find it."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import networkx as nx
import numpy as np

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.hierarchy import grouping
from mlcore.analysis.hierarchy.methods import is_tree, matched_hierarchy
from mlcore.analysis.hierarchy.settings import LabelGroup
from mlcore.analysis.problem import Problem, hierarchy_problem
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.data.hierarchy import close_upward
from mlcore.data.labels import Labels
from mlcore.runtime.cache import memo

ROOT_TITLE = "All classes"
NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Matches:
    """What a search found, best first.

    classes: each with the synonym or earlier id that matched, or "" if its own name or id did.
    unused: the names of ontology terms that match but have no rows. `unused_exactly`: the query is the first of them.
    """

    classes: dict[str, str]
    unused: tuple[str, ...] = ()
    unused_exactly: bool = False


@dataclass(frozen=True)
class HierarchyIndex:
    """titles: a distinct name for each class. searchable: the same with its id, the root first and then by size.

    rows: counted over the whole dataset, held-back rows included.
    start: the class on which the page opens: the largest whose children divide its rows.
    aliases: the synonyms and earlier ids of classes. unused: the name and aliases of terms left out for lack of rows.
    groups: where the tree was made for flat labels, the group that each inner class is.
    """

    graph: nx.DiGraph
    root: str
    start: str
    tree: bool
    depth: int
    titles: dict[str, str]
    searchable: dict[str, str]
    rows: dict[str, int]
    aliases: dict[str, tuple[str, ...]]
    unused: dict[str, tuple[str, ...]]
    groups: dict[str, LabelGroup] | None

    def children(self, node: str) -> list[str]:
        """Largest first."""
        return sorted(self.graph.succ[node], key=lambda child: -self.rows[child])

    def parent(self, node: str) -> str:
        """The largest parent."""
        return max(self.graph.pred[node], key=self.rows.__getitem__)

    def inner(self, node: str) -> str:
        """The class whose features tell `node` apart: itself or, for a leaf, its largest parent."""
        return node if self.graph.succ[node] else self.parent(node)

    def wider(self, node: str) -> str:
        """The nearest ancestor that has more rows, or else the root."""
        above = node
        while above != self.root and self.rows[above] == self.rows[node]:
            above = self.parent(above)
        return above

    def path(self, node: str) -> list[str]:
        """A shortest way down from the root."""
        return nx.shortest_path(self.graph, self.root, node)

    def search(self, query: str) -> Matches:
        """The terms with a name, id or alias that holds every word of `query`.

        Exact matches come first, then names and ids before aliases, and then larger classes.
        """
        words = _folded(query).split()
        if not words:
            return Matches(dict.fromkeys(self.searchable, ""))
        entries, exact = self._entries, " ".join(words)
        for word in words:
            entries = [entry for entry in entries if word in entry[0]]
        classes: dict[str, str] = {}
        unused: dict[str, None] = {}
        entries = sorted(entries, key=lambda entry: (entry[0] != exact, bool(entry[2])))
        for _, term, alias in entries:
            if term in self.titles:
                classes.setdefault(term, alias)
            else:
                unused[f"{self.unused[term][0]} ({term})"] = None
        exactly = {term for text, term, _ in entries if text == exact}
        first_is_unused = bool(exactly) and entries[0][1] not in self.titles
        return Matches(classes, tuple(unused), first_is_unused)

    @cached_property
    def _entries(self) -> list[tuple[str, str, str]]:
        """Each text to search, folded, with its term and, if it is an alias, that alias."""
        names = [(text, node, "") for node, full in self.searchable.items() for text in (node, self.titles[node], full)]
        names += [(alias, node, alias) for node in self.searchable for alias in self.aliases.get(node, ())]
        for term, (name, *aliases) in self.unused.items():
            names += [(term, term, ""), (name, term, ""), *((alias, term, alias) for alias in aliases)]
        return [(_folded(text), term, alias) for text, term, alias in names]


def _folded(text: str) -> str:
    """Files write the same id as GO:0008150 and as GO0008150."""
    return text.casefold().replace(":", "")


def explored_problem(dataset: Dataset, analysis: Analysis) -> Problem:
    """What the page explores: always cross-validated on the live rows, and with a tree made for flat labels."""
    problem = hierarchy_problem(dataset, analysis)
    problem.require_features()
    if not len(problem.live):
        raise DataError("No row of this dataset has a known class.")
    if (dataset.labels.known == dataset.labels.positives).all():
        raise DataError(
            "No row is known to lack any label, so there is nothing to tell apart. If a blank cell means no, say so on "
            "the Data page."
        )
    return _explored(problem, analysis.hierarchy.groups if dataset.hierarchy is None else None)


@memo
def derived_groups(problem: Problem) -> grouping.Groups:
    return grouping.derive_groups(problem.dataset.labels.select(problem.live))


@memo
def _explored(problem: Problem, groups: grouping.Groups | None) -> Problem:
    dataset = problem.dataset
    if dataset.hierarchy is None:
        labels = dataset.labels
        groups = derived_groups(problem) if groups is None else groups
        tree = grouping.tree_of(grouping.applicable(groups, labels), labels)
        dataset = replace(dataset, labels=close_upward(labels, tree), hierarchy=tree).known_as(dataset, groups)
    return replace(problem, dataset=dataset, published=None)


@memo
def closed_labels(dataset: Dataset) -> Labels:
    """A column for every class but the root, at its position in `matched_hierarchy`."""
    return matched_hierarchy(dataset).close(dataset.labels)


@memo
def hierarchy_index(dataset: Dataset) -> HierarchyIndex:
    classes, labels, graph = matched_hierarchy(dataset), closed_labels(dataset), dataset.hierarchy
    assert graph is not None
    root = classes.names[-1]
    rows = dict(zip(classes.names, [*labels.positives.tolist(), int(np.sum(~labels.unlabelled))], strict=True))
    given, groups = nx.get_node_attributes(graph, "name"), graph.graph.get("groups")
    names = {node: str(given.get(node) or node) for node in classes.names} | {root: ROOT_TITLE}
    uses = Counter(names.values())
    titles, searchable = {}, {}
    for node in sorted(classes.names, key=lambda node: (node != root, -rows[node])):
        # A path such as "a/b/c" already holds its name.
        full = node if node.endswith(names[node]) else f"{names[node]} ({node})"
        titles[node] = names[node] if uses[names[node]] == 1 and not names[node].isdecimal() else full
        searchable[node] = titles[node] if node == root or node in (groups or ()) else full
    return HierarchyIndex(
        graph=classes.graph,
        root=root,
        start=root if groups is not None else next((n for n in titles if _divides(classes.graph, rows, n)), root),
        tree=is_tree(classes),
        depth=nx.dag_longest_path_length(classes.graph),
        titles=titles,
        searchable=searchable,
        rows=rows,
        aliases={node: found for node, found in nx.get_node_attributes(graph, "aliases").items() if found},
        unused=graph.graph.get("unused", {}),
        groups=groups,
    )


def _divides(graph: nx.DiGraph, rows: dict[str, int], node: str) -> bool:
    """Whether the class has children with rows, none of which holds nearly all of them."""
    return 0 < max((rows[child] for child in graph.succ[node]), default=0) < NEARLY_ALL * rows[node]
