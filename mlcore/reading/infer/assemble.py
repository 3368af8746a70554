"""Giving each column of a table its role, and making the Dataset."""

import numpy as np
import pandas as pd

from mlcore.data.dataset import Dataset, Features
from mlcore.data.decisions import Log, Reading, Role
from mlcore.data.errors import DataError, Question
from mlcore.data.frames import kind_of
from mlcore.data.schema import LabelColumns, Parsing, Schema, TagForm
from mlcore.reading import names
from mlcore.reading.infer import rows
from mlcore.reading.infer.classes import with_hierarchy
from mlcore.reading.infer.features import note_kinds, read_columns
from mlcore.reading.infer.groups import find_copies, find_groups
from mlcore.reading.infer.label_columns import find_labels, has_several, tick_form
from mlcore.reading.infer.labelling import read_labels
from mlcore.reading.table import Table
from mlcore.runtime.phrases import listed, quoted


def assemble(name: str, table: Table, key: str | None, log: Log) -> Dataset:
    """`key` is the id column, where joining has settled it. The user's choices come first, then the format's."""
    options = log.options
    if len(table) < 2:
        raise DataError(f"{table.file} has only one row, and labels are compared across rows. Add more rows.")
    roles = _chosen_roles(table, log)

    def free() -> list[str]:
        return [column for column in table.columns if column not in roles]

    def having(role: Role) -> list[str]:
        return [column for column in table.columns if roles.get(column) == role]

    if not options.labels:
        roles |= {column: "label" for column in table.labels or () if column not in roles}
    id_column = _take_id(table, free(), key, roles, log)
    if options.split_column is None and table.split is None and (found := rows.find_split(table, free())):
        roles[found] = "split"
    if not having("label"):
        roles |= dict.fromkeys(find_labels(table, free(), log), "label")
    label_columns = list(dict.fromkeys(options.labels or having("label")))
    labels, levels = read_labels(table, label_columns, log)
    labels, hierarchy = with_hierarchy(labels, levels or table.taxonomy, table.typed, log)

    roles |= dict.fromkeys(_unusable(table, free(), log), "ignored")
    roles |= dict.fromkeys(find_copies(table, free(), labels, log), "ignored")
    group, left_out = find_groups(table, free(), labels, log)
    roles |= dict.fromkeys(left_out, "ignored")
    if group := group or _repeated_id(table, id_column, log):
        roles.setdefault(group, "group")
    split = table.split
    for column in having("split"):
        split = rows.split_values(table, column)
        log.note(
            f"{quoted(column)} gives the published split.", "split_column", column, {column: "Use it", "": "No split"}
        )

    roles |= dict.fromkeys(free(), "feature")
    feature_names = having("feature")
    features = read_columns(table, feature_names, dict(options.kinds), log)
    note_kinds(features, log)
    if not feature_names:
        log.note("There are no features, so labels can be explored and ordered, but not predicted.")
    row_names = rows.row_names(table, id_column, log)
    schema = _schema(
        table, {column: roles[column] for column in table.columns}, features, label_columns, levels is not None, log
    )
    return Dataset(
        name,
        features,
        labels,
        row_names,
        sparse_names=() if isinstance(features, pd.DataFrame) else tuple(feature_names),
        hierarchy=hierarchy,
        groups=rows.ids_of(table, group).to_numpy(object) if group else None,
        split=split,
        notes=tuple(dict.fromkeys(decision.text for decision in log.decisions)),
        kinds=schema.kinds,
        schema=schema,
        uploaded=table.uploaded,
        reading=Reading({column: roles[column] for column in table.columns}, tuple(log.decisions)),
    )


def _chosen_roles(table: Table, log: Log) -> dict[str, Role]:
    options, columns = log.options, set(table.columns)
    chosen: dict[Role, tuple[str | None, ...]] = {
        "feature": options.features,
        "ignored": options.ignore,
        "group": (options.group_column,),
        "split": (options.split_column,),
        "id": (options.id_column,),
        "label": options.labels or (),
    }
    if missing := [name for name in options.labels or () if name not in columns]:
        question = (
            f"{table.file} has no column {listed(missing)}; it has {listed(table.columns)}. Which hold the labels?"
        )
        raise Question(question, "labels", {}, table.columns)
    roles = {name: role for role, members in chosen.items() for name in members if name}
    if missing := [name for name in [*roles, *dict(options.kinds)] if name not in columns]:
        raise DataError(f"{table.file} has no column {listed(missing)}. Its columns are {listed(table.columns, 10)}.")
    return roles


def _take_id(table: Table, free: list[str], key: str | None, roles: dict[str, Role], log: Log) -> str | None:
    """The column that names the rows. Other ids and saved indexes are left out."""
    found = rows.find_ids(table, free)
    id_column = log.options.id_column
    if id_column is None:
        id_column = key if key in free else next((name for name in found if not rows.is_counter(table, name)), None)
    if id_column:
        roles[id_column] = "id"
        answers = {name: f"Name the rows by {quoted(name)}" for name in [id_column, *found]} | {"": "Number the rows"}
        log.note(f"{quoted(id_column)} names the rows, and is not a feature.", "id_column", id_column, answers)
    if others := [name for name in found if name != id_column]:
        roles |= dict.fromkeys(others, "ignored")
        log.note(f"Left out, as an id or a saved index: {listed(others)}.")
    return id_column


def _repeated_id(table: Table, name: str | None, log: Log) -> str | None:
    """The id column, if it should also keep the few rows that share an id in one fold."""
    if not name or log.options.group_column is not None or table.split is not None:
        return None
    codes, ids = table.coded(name)
    if len(ids) == np.count_nonzero(codes >= 0):
        return None
    log.note(
        "Rows with the same id stay in one fold.", "group_column", name, {name: "Keep them together", "": "No groups"}
    )
    return name


def _unusable(table: Table, free: list[str], log: Log) -> list[str]:
    """Columns with nothing in them, and other lists of tags, which may well restate the labels."""
    if table.typed:
        return []
    dense = [name for name in free if name not in table.in_matrix and name not in table.measures]
    empty = [
        name for name in dense if (name not in table.floats or np.isnan(table.floats[name][0])) and not table.look(name)
    ]
    tagged = [name for name in dense if name not in table.floats and names.says_tags(name) and has_several(table, name)]
    if empty:
        log.note(f"Left out, as empty: {listed(empty)}.")
    if tagged:
        log.note(f"Left out, as tags that could give the labels away: {listed(tagged)}.")
    return empty + tagged


def _schema(
    table: Table, roles: dict[str, Role], features: Features, labels: list[str], are_levels: bool, log: Log
) -> Schema:
    dtypes = features.dtypes.items() if isinstance(features, pd.DataFrame) else ()
    models = dict(log.options.language_models)
    parsing = {
        str(name): Parsing(kind=kind, language_model=models.get(str(name)))
        for name, dtype in dtypes
        if (kind := kind_of(dtype)) != "number"
    }
    reasons = {
        name: next((d.text for d in log.decisions if quoted(name) in d.text), "")
        for name, role in roles.items()
        if role == "ignored"
    }
    if are_levels:
        block = LabelColumns(form="levels", columns=tuple(labels))
    elif labels[0] in table.in_matrix or tick_form(table, labels[0]) != "no":
        block = LabelColumns(
            form="indicators", columns=tuple(labels), on=("1",) * len(labels), off=("0",) * len(labels)
        )
    else:
        mark = next((str(d.value) for d in log.decisions if d.option == "tag_separator"), "")
        block = LabelColumns(form="tags", columns=tuple(labels), tags=TagForm(separators=(mark,), joint=mark or ", "))
    return Schema(
        roles=roles,
        reasons=reasons,
        parsing=parsing,
        labels=(block,),
        options=log.options,
        decisions=tuple(log.decisions),
    )
