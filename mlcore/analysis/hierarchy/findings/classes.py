"""Sentences on the hierarchy, on a search, and on what marks a class."""

import pandas as pd

from mlcore.analysis.hierarchy.findings.wording import named
from mlcore.analysis.hierarchy.index import HierarchyIndex, Matches
from mlcore.analysis.hierarchy.marks import Contrast, Marks
from mlcore.runtime.phrases import counted, joined, listed, quoted

NAMED_MARKS, FEW_GROUPS = 3, 10


def shape(index: HierarchyIndex) -> str:
    classes, levels = counted(len(index.titles) - 1, "class", "classes"), counted(index.depth, "level")
    return f"A {'tree' if index.tree else 'DAG'} of {classes}, {levels} deep."


def derived(index: HierarchyIndex, edited: bool) -> str:
    """What a tree for flat labels is made of."""
    assert index.groups is not None
    groups = counted(len(index.groups), "group")
    if edited:
        return f"Derived tree, edited by you: your labels have no hierarchy of their own, and are in {groups}."
    if not index.groups:
        return "Derived tree: the labels have no hierarchy and fall into no groups, so all are at the top."
    return f"Derived tree: the labels have no hierarchy, so those that go together in the training rows form {groups}."


def whereabouts(index: HierarchyIndex, node: str, hidden: int) -> str:
    way, children = " › ".join(index.titles[step] for step in index.path(node)), len(index.graph.succ[node])
    said = f"{way}, with {counted(children, 'child', 'children')}." if children else f"{way}."
    if hidden:
        said += f" {counted(hidden, 'class is', 'classes are')} out of view: click to move, or search."
    return said


def search(index: HierarchyIndex, matches: Matches) -> str:
    count, unused = len(matches.classes), matches.unused
    said = []
    if matches.unused_exactly:
        said.append(f"{unused[0]} is in the ontology, but no row has it.")
    if count:
        best, alias = next(iter(matches.classes.items()))
        said.append(f"{counted(count, 'class matches', 'classes match')} the search.")
        if alias:
            said.append(f"{quoted(alias)} is another name for {named(index, best)}.")
    elif unused and not matches.unused_exactly:
        terms = counted(len(unused), "term of the ontology matches", "terms of the ontology match")
        said.append(f"{terms}, but no row has {'it' if len(unused) == 1 else 'any of them'}: {listed(unused, 3)}.")
    return " ".join(said) or "No class matches the search."


def marked(index: HierarchyIndex, marks: Marks) -> str:
    """The class with its own count, and what tells it from all other rows."""
    title, rows = named(index, marks.node), index.rows[marks.node]
    subject = f"{title} ({counted(rows, 'row')})"
    if not rows:
        return f"{title} is in the hierarchy, but no row has it."
    if rows == index.rows[index.root]:
        return f"{subject} holds every labelled row, so nothing can mark it."
    if not marks.contrasts:
        return f"{subject} cannot be compared: the rows in use are not known to be both in it and outside it."
    everyone = marks.contrasts[0]
    if signs := _signs(everyone.table[everyone.table["beyond chance"]]):
        return f"{subject} is marked by {signs}, compared with all other rows."
    return f"{subject} has no mark beyond chance{_too_few(everyone)}.{_largest(everyone)}"


def marked_within(index: HierarchyIndex, marks: Marks) -> str:
    """What tells the class from the other rows of its nearest larger ancestor; empty if that is all rows."""
    if len(marks.contrasts) < 2:
        return ""
    near = marks.contrasts[1]
    others = "the one other row" if near.others == 1 else f"the {near.others:,} other rows"
    against = f"Compared with {others} of {named(index, near.within)}"
    if signs := _signs(near.table[near.table["beyond chance"]]):
        return f"{against}, it has {signs}."
    return f"{against}, it has no mark beyond chance.{_largest(near)}"


def _signs(table: pd.DataFrame) -> str:
    leading = table.head(NAMED_MARKS)
    kinds: dict[str, list[str]] = {}
    for feature, difference, indicator in leading[["difference", "indicator"]].itertuples():
        more, less = ("more frequent", "less frequent") if indicator else ("high", "low")
        kinds.setdefault(more if difference > 0 else less, []).append(quoted(feature))
    return ", and ".join(f"{kind} {joined(names)}" for kind, names in kinds.items())


def _too_few(contrast: Contrast) -> str:
    if contrast.groups < min(contrast.rows, FEW_GROUPS):
        return f", with only {counted(contrast.groups, 'group')} of rows to go on"
    return ""


def _largest(contrast: Contrast) -> str:
    first = contrast.table.head(1)
    return f" Its largest difference is {_signs(first)}." if first["difference"].any() else ""
