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
from mlcore.data.hierarchy import close_upward, from_edges, path_edges
from mlcore.data.labels import Labels
from mlcore.reading.infer.labelling import without_rows
from mlcore.reading.names import folded
from mlcore.reading.table import DeclaredHierarchy
from mlcore.runtime.phrases import counted, listed, quoted

_SEPARATORS = {"::": "Split at ::", ">": "Split at >", "/": "Split at /", "": "Do not split"}
_NO_PATH = re.compile(r"<|://|>=|^[^>]*> ?-?[0-9.]+ ?%?$")  # markup, an address, or a comparison such as age>30
_OUTSIDE = {"keep": "Keep them, directly under the root", "drop": "Drop them"}
_USE = {True: "Use the hierarchy", False: "Use the labels as they are, with no hierarchy"}


def with_hierarchy(
    labels: Labels, taxonomy: DeclaredHierarchy | None, declared: bool, log: Log
) -> tuple[Labels, nx.DiGraph | None]:
    """The labels closed upward and their hierarchy, if they have one. `declared` names are not split unasked."""
    if taxonomy is None or not taxonomy.edges:
        labels, taxonomy = _from_names(labels, declared, log)
    if taxonomy is None:
        return labels, None
    if not log.options.hierarchy:
        log.note("The hierarchy is not used.", "hierarchy", False, _USE)
        return labels, None
    whole = from_edges(taxonomy.edges, taxonomy.classes, taxonomy.root, file=taxonomy.file)
    root = whole.graph["root"]
    labels = _matched(labels, taxonomy, whole, log)
    used = set(labels.names)
    if taxonomy.root is None and not taxonomy.spelled and len(tops := list(whole[root])) == 1 and tops[0] not in used:
        whole.remove_node(root)
        root = tops[0]
    if taxonomy.ontology:
        used.update(nx.multi_source_dijkstra_path_length(whole.reverse(copy=False), used & set(whole)))
        log.note("Only the terms in use and their ancestors are kept.")
    kept = [node for node in whole if node in used or not taxonomy.ontology]
    classes = [node for node in dict.fromkeys([*kept, *labels.names]) if node != root]
    limits.check("labels", len(classes), taxonomy.file)
    edges = [(parent, child) for child in kept for parent in whole.pred[child]]
    graph = from_edges(edges, classes, root, taxonomy.titles, taxonomy.file)
    closed = close_upward(labels, graph)
    added = closed.on.nnz - labels.on.nnz
    filled = f"; {counted(added, 'label')} added for the ancestors of each row's classes" if added else ""
    log.note(f"The hierarchy has {counted(len(classes), 'class', 'classes')}{filled}.", "hierarchy", True, _USE)
    return closed, graph


def _matched(labels: Labels, taxonomy: DeclaredHierarchy, graph: nx.DiGraph, log: Log) -> Labels:
    """The labels under the names that the hierarchy has for them."""
    root = graph.graph["root"]
    targets = {name: [name] for name in labels.names if name in graph and name != root}
    if taxonomy.root in labels.names:
        targets[root] = []
    if strangers := [name for name in labels.names if name not in targets]:
        spellings = [
            (folded(other), node) for node in graph for other in {node, taxonomy.titles.get(node, node)} if node != root
        ]
        uses = Counter(key for key, _ in spellings)
        loosely = {key: [node] for key, node in spellings if uses[key] == 1}
        for name in strangers:
            if (found := taxonomy.aliases.get(name, loosely.get(folded(name)))) is not None:
                targets[name] = list(found)
        if renamed := [f"{name} → {', '.join(targets[name])}" for name in strangers if targets.get(name)]:
            log.note(f"{counted(len(renamed), 'label')} matched to the hierarchy's own ids: {listed(renamed)}.")
        if retired := [name for name in strangers if targets.get(name) == []]:
            log.note(f"{counted(len(retired), 'obsolete term')} with no replacement left out: {listed(retired)}.")
    if not any(targets.values()):
        raise DataError(
            f"None of the labels ({listed(labels.names, 3)}) is a class of {taxonomy.file} "
            f"({listed(taxonomy.classes, 3)}). Check that the files belong together."
        )
    if outside := [name for name in labels.names if name not in targets]:
        answer = log.options.outside or "keep"
        fate = "kept under the root" if answer == "keep" else "dropped"
        text = f"{counted(len(outside), 'label')} not in {taxonomy.file}, {fate}: {listed(outside, 20)}."
        log.note(text, "outside", answer, _OUTSIDE, doubt=True)
        for name in outside:
            targets[name] = [f"{name} (label)" if name == root else name] if answer == "keep" else []
    matched = _renamed(labels, targets)
    if taxonomy.ontology and log.options.empty_rows != "none":  # a gene left with no current term is not annotated
        emptied = (np.diff(matched.on.indptr) == 0) & (np.diff(labels.on.indptr) > 0)
        matched = without_rows(matched, matched.unlabelled | emptied)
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


def _from_names(labels: Labels, declared: bool, log: Log) -> tuple[Labels, DeclaredHierarchy | None]:
    """Split names such as a/b/c, where most of the names are part of such paths."""
    present = {mark: text for mark, text in _SEPARATORS.items() if any(mark in name for name in labels.names)}
    separator = log.options.path_separator
    if separator is None:
        separator = next((mark for mark in present if mark and not declared and _are_paths(labels.names, mark)), "")
        if separator and labels.names == log.options.labels and _lacks_parents(labels.names, separator):
            separator = ""  # the user named each label, and splitting would add others
    paths = [_steps(name, separator, log.options.whole_names) for name in labels.names] if separator else []
    longest = max(paths, key=len, default=[])
    if len(longest) < 2:
        if example := next((name for name in labels.names if any(mark and mark in name for mark in present)), None):
            log.note(f"Names such as {quoted(example)} are not split into paths.", "path_separator", "", present)
        return labels, None
    text = f"Label names are split into paths at {quoted(separator)}, such as {' → '.join(longest)}."
    doubt = len(longest) == 2 and separator != ">" and _lacks_parents(labels.names, separator)  # Sci/Tech, Sci/Fi
    log.note(text, "path_separator", separator, {separator: f"Split at {separator}"} | present, doubt)
    spelling: dict[tuple[str, ...], str] = {}
    paths = [
        [spelling.setdefault(tuple(map(folded, path[: i + 1])), step) for i, step in enumerate(path[:101])]
        for path in paths
    ]
    joint = " > " if separator == ">" else separator
    classes, edges, titles = path_edges(paths, joint, "A label's name")
    targets = {name: [joint.join(path)] for name, path in zip(labels.names, paths, strict=True)}
    taxonomy = DeclaredHierarchy("the label names", classes, edges, titles=titles, spelled=True)
    return _renamed(labels, targets) if log.options.hierarchy else labels, taxonomy


def _steps(name: str, separator: str, whole: tuple[str, ...]) -> list[str]:
    mark = re.escape(separator)
    kept = "".join(rf"\s*{re.escape(part)}\s*(?={mark}|$)|" for part in sorted(whole, key=len, reverse=True) if part)
    steps = [step.strip() for step in re.findall(rf"(?s)(?:^|{mark})({kept}(?:(?!{mark}).)*)", name)]
    return [step for step in steps if step] or [name]


def _lacks_parents(names: tuple[str, ...], separator: str) -> bool:
    return not {name.rpartition(separator)[0].strip() for name in names} <= {"", *names}


def _are_paths(names: tuple[str, ...], separator: str) -> bool:
    heads = Counter(name.partition(separator)[0].strip() for name in names)
    split = [name for name in names if separator in name and not _NO_PATH.search(name)]
    related = {head for name in split if heads[head := name.partition(separator)[0].strip()] > 1}
    return bool(related) and 2 * len({*split, *related.intersection(names)}) > len(names)
