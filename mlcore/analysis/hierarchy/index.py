"""A hierarchy as people see it: what each class is called and how many rows it has."""

from collections import Counter
from dataclasses import dataclass

import networkx as nx

from mlcore.analysis.hierarchy.methods import is_tree, taxonomy
from mlcore.analysis.problem import Problem
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted

ROOT_TITLE = "All classes"


@dataclass(frozen=True)
class HierarchyIndex:
    """titles: a distinct name for each class. searchable: the same with its id, the root first and then by size.

    start: the largest class whose children divide its rows, on which the page opens.
    """

    graph: nx.DiGraph
    root: str
    start: str
    tree: bool
    depth: int
    titles: dict[str, str]
    searchable: dict[str, str]
    rows: dict[str, int]

    def children(self, node: str) -> list[str]:
        """Largest first."""
        return sorted(self.graph.succ[node], key=lambda child: -self.rows[child])

    def inner(self, node: str) -> str:
        """The class whose features tell `node` apart: itself or, for a leaf, its largest parent."""
        return node if self.graph.succ[node] else max(self.graph.pred[node], key=self.rows.__getitem__)

    def path(self, node: str) -> list[str]:
        """A shortest way down from the root."""
        return nx.shortest_path(self.graph, self.root, node)

    def search(self, query: str) -> list[str]:
        """The classes whose name or id holds every word of `query`: an exact match first, and then by size."""
        words = _folded(query).split()
        texts = ((node, _folded(text)) for node, text in self.searchable.items())
        found = [node for node, text in texts if all(word in text for word in words)]
        return sorted(found, key=lambda node: " ".join(words) not in (_folded(node), _folded(self.titles[node])))

    def whereabouts(self, node: str) -> str:
        way, children = " › ".join(self.titles[step] for step in self.path(node)), len(self.graph.succ[node])
        return f"{way}, with {counted(children, 'child', 'children')}." if children else f"{way}."


def _folded(text: str) -> str:
    """Files write the same id as GO:0008150 and as GO0008150."""
    return text.casefold().replace(":", "")


@memo
def atlas(problem: Problem) -> HierarchyIndex:
    classes = taxonomy(problem.dataset)
    root, counts = classes.names[-1], classes.close(problem.dataset.labels.select(problem.live)).positives
    rows = dict(zip(classes.names, [*counts.tolist(), len(problem.live)], strict=True))
    given = nx.get_node_attributes(problem.dataset.hierarchy, "name")
    names = {node: str(given.get(node) or node) for node in classes.names} | {root: ROOT_TITLE}
    uses = Counter(names.values())
    titles, searchable = {}, {}
    for node in sorted(classes.names, key=lambda node: (node != root, -rows[node])):
        # A path such as "a/b/c" already holds its name.
        full = node if node.endswith(names[node]) else f"{names[node]} ({node})"
        searchable[node] = ROOT_TITLE if node == root and uses[ROOT_TITLE] == 1 else full
        titles[node] = names[node] if uses[names[node]] == 1 and not names[node].isdecimal() else full
    depth = nx.dag_longest_path_length(classes.graph)
    start = next((n for n in titles if any(0 < rows[child] < rows[n] for child in classes.graph.succ[n])), root)
    return HierarchyIndex(classes.graph, root, start, is_tree(classes), depth, titles, searchable, rows)
