"""Giving labels their hierarchy: one that a file declares, or one that their names spell out."""

import re
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
from scipy import sparse

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.hierarchy import ancestor_matrix, classes_of, close_upward, from_edges, path_edges
from mlcore.data.labels import Labels
from mlcore.data.options import ReadOptions
from mlcore.data.schema import TagForm
from mlcore.reading.decode.tags import read_tags
from mlcore.reading.spelling import folded
from mlcore.reading.table import DeclaredHierarchy, Table
from mlcore.runtime.phrases import counted, listed

_OUTSIDE = {"keep": "Keep them, directly under the root", "drop": "Drop them"}
_USE = {True: "Use the hierarchy", False: "Use the labels as they are, with no hierarchy"}


def with_hierarchy(
    labels: Labels, declared: DeclaredHierarchy | None, table: Table, log: Log
) -> tuple[Labels, nx.DiGraph | None]:
    """The labels closed upward and their hierarchy, if they have one."""
    if log.options.path_separator and log.options.hierarchy:
        labels, declared = _from_paths(labels, log.options)
    if not log.options.hierarchy and (log.options.path_separator or (declared and declared.edges)):
        log.note("The hierarchy is not used.", "hierarchy", False, _USE)
    if declared is None or not declared.edges or not log.options.hierarchy:
        return labels, None
    whole = from_edges(declared.edges, declared.classes, declared.root, file=declared.file)
    root = whole.graph["root"]
    labels = _matched(labels, declared, whole, log)
    used = set(labels.names)
    if declared.root is None and not declared.spelled and len(tops := list(whole[root])) == 1 and tops[0] not in used:
        whole.remove_node(root)
        root = tops[0]
    if declared.ontology:
        used.update(nx.multi_source_dijkstra_path_length(whole.reverse(copy=False), used & set(whole)))
        log.note("Only the terms in use and their ancestors are kept.")
    kept = [node for node in whole if node in used or not declared.ontology]
    classes = [node for node in dict.fromkeys([*kept, *labels.names]) if node != root]
    limits.check("labels", len(classes), declared.file)
    edges = [(parent, child) for child in kept for parent in whole.pred[child]]
    graph = from_edges(edges, classes, root, declared.titles, declared.file)
    closed = close_upward(labels, graph)
    added = closed.on.nnz - labels.on.nnz
    if table.no_data in table.dtypes:
        closed = _with_unknown_branches(closed, graph, read_tags(table, [table.no_data], TagForm(), log))
    if declared.mapped_to:
        closed, graph = _mapped_up(closed, graph, declared)
    if declared.ontology:
        nx.set_node_attributes(graph, declared.synonyms, "aliases")
        unused = (term for term in declared.mapped_to or declared.classes if term not in graph)
        graph.graph["unused"] = {
            term: (declared.titles.get(term, term), *declared.synonyms.get(term, ())) for term in unused
        }
    filled = (
        f"; {counted(added, 'label')} added for the ancestors of each row's classes"
        if added and not declared.mapped_to
        else ""
    )
    log.note(f"The hierarchy has {counted(len(closed.names), 'class', 'classes')}{filled}.", "hierarchy", True, _USE)
    return closed, graph


def _with_unknown_branches(labels: Labels, graph: nx.DiGraph, tops: Labels) -> Labels:
    """Where a row has one of `tops`, that class and all below it are unknown, unless they are on."""
    position = {name: j for j, name in enumerate(labels.names)}
    present = [j for j, name in enumerate(tops.names) if name in position]
    below = ancestor_matrix(graph, labels.names)[:, [position[tops.names[j]] for j in present]].T
    unknown = (labels.unknown + tops.without_rows(labels.unlabelled).on[:, present] @ below) > labels.on
    return replace(labels, unknown=unknown.sorted_indices()).select(columns=range(len(position)))


def _mapped_up(labels: Labels, graph: nx.DiGraph, declared: DeclaredHierarchy) -> tuple[Labels, nx.DiGraph]:
    """Only the classes of a slim, each under the nearest ones that the whole ontology puts above it."""
    slim = set(declared.mapped_to)
    names = [name for name in classes_of(graph) if name in slim]
    if not names:
        raise DataError(f"No row has a term at or below those of the slim. Check that it belongs to {declared.file}.")
    above = nx.DiGraph(
        (names[j], names[i]) for i, j in zip(*ancestor_matrix(graph, names).nonzero(), strict=True) if i != j
    )
    mapped = from_edges(sorted(nx.transitive_reduction(above).edges), names, None, declared.titles)
    return labels.select(columns=[j for j, name in enumerate(labels.names) if name in slim]), mapped


def _matched(labels: Labels, hierarchy: DeclaredHierarchy, graph: nx.DiGraph, log: Log) -> Labels:
    """The labels under the names that the hierarchy has for them."""
    root = graph.graph["root"]
    targets = {name: [name] for name in labels.names if name in graph and name != root}
    if hierarchy.root in labels.names:
        targets[root] = []
    if strangers := [name for name in labels.names if name not in targets]:
        spellings = [
            (folded(other), node)
            for node in graph
            for other in {node, hierarchy.titles.get(node, node)}
            if node != root
        ]
        uses = Counter(key for key, _ in spellings)
        loosely = {key: [node] for key, node in spellings if uses[key] == 1}
        for name in strangers:
            if (found := hierarchy.aliases.get(name, loosely.get(folded(name)))) is not None:
                targets[name] = list(found)
        if renamed := [f"{name} → {', '.join(targets[name])}" for name in strangers if targets.get(name)]:
            log.note(f"{counted(len(renamed), 'label')} matched to the hierarchy's own ids: {listed(renamed)}.")
        if retired := [name for name in strangers if targets.get(name) == []]:
            log.note(f"{counted(len(retired), 'obsolete term')} with no replacement left out: {listed(retired)}.")
    if hierarchy.slim and log.options.outside is None and len(targets) < len(labels.names):
        raise DataError(
            f"{hierarchy.file} is a slim, which lacks {len(labels.names) - len(targets):,} of the terms in use. "
            "It needs the full ontology, such as go-basic.obo, to map them up to its own. Add that file."
        )
    if not any(targets.values()):
        raise DataError(
            f"None of the labels ({listed(labels.names, 3)}) is a class of {hierarchy.file} "
            f"({listed(hierarchy.classes, 3)}). Check that the files belong together."
        )
    if outside := [name for name in labels.names if name not in targets]:
        answer = "drop" if hierarchy.mapped_to else log.options.outside or "keep"
        fate = "kept under the root" if answer == "keep" else "dropped"
        text = f"{counted(len(outside), 'label')} not in {hierarchy.file}, {fate}: {listed(outside, 10)}."
        log.note(text, "outside", answer, {} if hierarchy.mapped_to else _OUTSIDE, doubt=not hierarchy.mapped_to)
        for name in outside:
            targets[name] = [f"{name} (label)" if name == root else name] if answer == "keep" else []
    matched = _renamed(labels, targets)
    if hierarchy.ontology and log.options.empty_rows != "none":  # a gene left with no current term is not annotated
        emptied = (np.diff(matched.on.indptr) == 0) & (np.diff(labels.on.indptr) > 0)
        matched = matched.without_rows(matched.unlabelled | emptied)
    return matched


def _renamed(labels: Labels, targets: dict[str, list[str]]) -> Labels:
    """Each label as none, one or several new ones. Labels with the same new name are merged."""
    position: dict[str, int] = {}
    pairs = [(j, position.setdefault(new, len(position))) for j, old in enumerate(labels.names) for new in targets[old]]
    move = sparse.csr_array(
        (np.ones(len(pairs), bool), tuple(zip(*pairs, strict=True))), (len(labels.names), len(position))
    )
    on = labels.on @ move
    return replace(labels, names=tuple(position), on=on, unknown=(labels.unknown @ move) > on)


def _from_paths(labels: Labels, options: ReadOptions) -> tuple[Labels, DeclaredHierarchy]:
    paths = [steps_of(name, options.path_separator or "", options.whole_names) for name in labels.names]
    spelling: dict[tuple[str, ...], str] = {}
    paths = [
        [spelling.setdefault(tuple(map(folded, path[: i + 1])), step) for i, step in enumerate(path[:101])]
        for path in paths
    ]
    joint = _joint(options)
    classes, edges, titles = path_edges(paths, joint, "A label's name")
    targets = {name: [joint.join(path)] for name, path in zip(labels.names, paths, strict=True)}
    return _renamed(labels, targets), DeclaredHierarchy("the label names", classes, edges, titles=titles, spelled=True)


def _joint(options: ReadOptions) -> str:
    return " > " if options.path_separator == ">" else options.path_separator or ""


def path_name(name: str, options: ReadOptions) -> str:
    """A path as the hierarchy spaces it."""
    return _joint(options).join(steps_of(name, options.path_separator or "", options.whole_names))


def steps_of(name: str, separator: str, whole: tuple[str, ...]) -> list[str]:
    """The steps of a path. The names in `whole` are not split."""
    if not separator:
        return [name]
    mark = re.escape(separator)
    kept = "".join(rf"\s*{re.escape(part)}\s*(?={mark}|$)|" for part in sorted(whole, key=len, reverse=True) if part)
    steps = [step.strip() for step in re.findall(rf"(?s)(?:^|{mark})({kept}(?:(?!{mark}).)*)", name)]
    return [step for step in steps if step] or [name]
