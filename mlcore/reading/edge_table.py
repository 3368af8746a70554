"""A hierarchy given as a table of parents and children."""

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.reading import names
from mlcore.reading.table import DeclaredHierarchy, Table
from mlcore.runtime.phrases import quoted

_DIRECTIONS = {True: "The first column is the parent", False: "The second column is the parent"}


def as_taxonomy(table: Table, log: Log) -> DeclaredHierarchy | None:
    """The hierarchy, if the table has a parent column, or two columns of names that lead on to each other."""
    columns = [name for name in table.columns if name != "column 1" or len(table.columns) == 2]
    if table.typed or table.labels or not 2 <= len(columns) <= 4:
        return None
    words = {name: set(names.words(name).split()) for name in columns}
    parent = next((name for name in columns if words[name] & {"parent", "broader", "superclass"}), None)
    if parent:
        others = [name for name in columns if name != parent]
        child = next((name for name in others if "child" in words[name] or names.says_id(name)), others[0])
        title = next((name for name in others if name != child and words[name] & {"name", "title", "label"}), None)
    else:
        first, second = (set(table.text(name).dropna()) for name in columns[:2])
        linked = not all(name.isdigit() for name in first & second)
        named = bool({"hierarchy", "taxonomy", "edges", "tree", "dag"} & set(names.words(table.file).split()))
        if len(columns) != 2 or not (linked or named):
            return None
        parent_first = len(first) <= len(second) if log.options.parent_first is None else log.options.parent_first
        (parent, child), title = columns if parent_first else columns[::-1], None
        text = f"In {table.file}, {quoted(parent)} is taken as the parent of {quoted(child)}."
        log.note(text, "parent_first", parent_first, _DIRECTIONS, doubt=True)
    limits.check("ontology terms", len(table), table.file)
    parents, children = (table.text(name).fillna("").tolist() for name in (parent, child))
    declared = set(children)
    parents = [
        "" if name not in declared and name.lower() in ("na", "null", "none", "nan", "-") else name for name in parents
    ]
    spelling: dict[str, str] = {}
    written = children + parents
    same = [spelling.setdefault(key, name) for key, name in zip(names.spelling_keys(written), written, strict=True)]
    children, parents = same[: len(table)], same[len(table) :]
    pairs = list(zip(parents, children, strict=True))
    classes = list(dict.fromkeys(name for pair in pairs for name in pair if name))
    titles = table.text(title).set_axis(children).dropna().to_dict() if title else {}
    return DeclaredHierarchy(table.file, classes, [pair for pair in pairs if all(pair)], titles=titles)
