"""What a user corrects on the Data page, as options for reading the files again."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from mlcore.data.decisions import Role, with_roles
from mlcore.data.kinds import Kind
from mlcore.data.options import ReadOptions
from mlcore.data.schema import Schema
from mlcore.data.source import Source

# Choices that give another table, to which nothing said about the old one's columns applies.
_RESHAPING = ("sheet", "delimiter", "header_row")
_NAMING_COLUMNS = ("labels", "features", "ignore", "id_column", "group_column", "split_column")
_PAIRS = ("kinds", "language_models")
_COMPANIONS = {".xml", ".obo", ".gaf"}
_WITHOUT_ROWS = {".xml", ".obo"}


def with_columns(
    options: ReadOptions, schema: Schema, roles: Mapping[str, Role], kinds: Mapping[str, Kind]
) -> ReadOptions:
    """The options under which these columns get these roles and kinds, and the others keep theirs."""
    after = schema.roles | dict(roles)
    declared = {
        name: kind for name, kind in (dict(options.kinds) | dict(kinds)).items() if after.get(name) == "feature"
    }
    models = [pair for pair in options.language_models if after.get(pair[0]) == "feature"]
    models = [(name, model) for name, model in models if declared.get(name, "text") == "text"]
    return with_roles(options, schema.roles, roles).replace(
        kinds=tuple(declared.items()), language_models=tuple(models)
    )


def answered(options: ReadOptions, taken: Mapping[str, Any], changes: Mapping[str, Any]) -> ReadOptions:
    """The options with these choices, less those about columns that the new reading will not have.

    taken: the answers in force, by option. Confirming one of them changes no column.
    """
    changed = {name for name, value in changes.items() if value != options.at(name)}
    changed -= {name for name in taken if taken[name] == changes.get(name)}
    stale = []
    if changed.intersection(_RESHAPING):
        stale = [*_NAMING_COLUMNS, *_PAIRS]
    elif "encoding" in changed:
        stale = [name for name in (*_NAMING_COLUMNS, *_PAIRS) if not str(options.at(name)).isascii()]
    return options.replace(**{name: ReadOptions().at(name) for name in stale} | dict(changes))


def only_companions(files: Sequence[Source]) -> bool:
    """Whether these are all lists of labels, ontologies or annotations, which describe the rows of another file."""
    return _suffixes(files) <= _COMPANIONS


def stand_alone(files: Sequence[Source]) -> bool:
    """Whether the files hold any rows."""
    return not _suffixes(files) <= _WITHOUT_ROWS


def completes(earlier: Sequence[Source], new: Sequence[Source], unread: bool) -> bool:
    """Whether files dropped just after others surely belong with them. `unread`: the earlier ones gave no dataset."""
    before, after = _suffixes(earlier), _suffixes(new)
    if not earlier or ".labelweave" in before | after:
        return False
    if after == {".xml"} and ".arff" in before:
        named_alike = any(_stem(data).startswith(_stem(labels)) for data in earlier for labels in new)
        return named_alike or (unread and ".xml" not in before)
    if before == {".xml"}:
        return ".arff" in after and ".xml" not in after
    if only_companions(earlier):
        return not before & after and ".xml" not in before | after
    return unread and only_companions(new) and ".xml" not in after


def joined(earlier: Sequence[Source], new: Sequence[Source]) -> tuple[Source, ...]:
    """Both sets of files. A new one replaces one of its name, as a new XML of labels does the old."""
    replaced = {source.name for source in new} | (_suffixes(new) & {".xml"})
    return (*(old for old in earlier if not {old.name, *_suffixes([old])} & replaced), *new)


def _path(source: Source) -> PurePath:
    path = PurePath(source.name.lower())
    return path.with_suffix("") if path.suffix in (".gz", ".bz2", ".xz") else path


def _stem(source: Source) -> str:
    return _path(source).stem


def _suffixes(files: Sequence[Source]) -> set[str]:
    return {_path(source).suffix for source in files}
