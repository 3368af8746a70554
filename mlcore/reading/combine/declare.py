"""What the files beside a table say about its labels: which columns they are, their names and their hierarchy."""

from collections.abc import Sequence
from dataclasses import replace

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.schema import TableLink
from mlcore.reading.spelling import spelling_keys
from mlcore.reading.table import DeclaredHierarchy, NameList, Part, Table
from mlcore.runtime.phrases import counted, listed


def declare(table: Table, parts: Sequence[Part], log: Log) -> Table:
    hierarchies = [part for part in parts if isinstance(part, DeclaredHierarchy)]
    linked = sorted((each for each in hierarchies if each.edges), key=lambda each: -len(each.classes))
    if len(linked) == 2 and linked[0].ontology and linked[1].ontology:
        whole, slim = linked
        if 2 * len(set(slim.classes).intersection(whole.classes)) > len(slim.classes):
            log.note(f"The terms of {whole.file} are mapped up to those of {slim.file}.")
            linked = [replace(whole, mapped_to=slim.classes)]
    listing = [each for each in hierarchies if each.names_columns]
    names = [part for part in parts if isinstance(part, NameList)]
    for rivals in (linked, listing, names):
        if len(rivals) > 1:
            raise DataError(f"{listed(each.file for each in rivals)} each describe the labels. Keep one of them.")
    if listing and not log.options.labels:
        wanted, columns = set(listing[0].classes), set(table.columns)
        missing = [name for name in listing[0].classes if name not in columns]
        if missing and (wanted & columns or not linked):
            raise DataError(
                f"{listing[0].file} names labels that are not columns of {table.file}: {listed(missing)}. "
                "Check that the files belong together."
            )
        if not missing:
            but = ", which overrules the -C in the ARFF file" if table.labels and set(table.labels) != wanted else ""
            log.note(f"The labels are the {counted(len(wanted), 'column')} named in {listing[0].file}{but}.")
            table = replace(table, labels=tuple(name for name in table.columns if name in wanted), stale=False)
    elif table.labels and table.typed and not log.options.labels:
        log.note(f"The labels are those that {table.file} declares.")
    if names:
        table = replace(table, class_names={**table.class_names, "": names[0].names})
    return replace(table, hierarchy=linked[0]) if linked else table


def from_edge_table(table: Table, link: TableLink) -> DeclaredHierarchy:
    limits.check("ontology terms", len(table), table.file)
    parents, children = (table.text(name).fillna("").tolist() for name in (link.to, link.key))
    nothing = {name for name in parents if name.lower() in ("na", "null", "none", "nan", "-")}.difference(children)
    written = children + ["" if name in nothing else name for name in parents]
    spelling: dict[str, str] = {}
    same = [spelling.setdefault(key, name) for key, name in zip(spelling_keys(written), written, strict=True)]
    pairs = list(zip(same[len(table) :], same[: len(table)], strict=True))
    classes = list(dict.fromkeys(name for pair in pairs for name in pair if name))
    titles = table.text(link.title).set_axis(same[: len(table)]).dropna().to_dict() if link.title else {}
    return DeclaredHierarchy(table.file, classes, [pair for pair in pairs if all(pair)], titles=titles)
