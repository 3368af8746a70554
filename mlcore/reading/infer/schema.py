"""Giving each column of a table its role."""

from collections.abc import Mapping

import numpy as np

from mlcore.data.decisions import Log, Role
from mlcore.data.errors import DataError, Question
from mlcore.data.frames import kind_of
from mlcore.data.schema import Parsing, Schema
from mlcore.reading.decode.dataset import split_values
from mlcore.reading.decode.labels import read_labels
from mlcore.reading.infer import groups, rows
from mlcore.reading.infer.features import find_parsing
from mlcore.reading.infer.label_columns import Columns, described, find_labels
from mlcore.reading.infer.label_forms import ENOUGH_ROWS, judge, label_blocks, path_separator
from mlcore.reading.infer.leaks import find_leaks
from mlcore.reading.table import Table
from mlcore.runtime.phrases import listed, quoted


class _Roles:
    """The roles given so far, with the reader's reasons."""

    def __init__(self, table: Table, log: Log) -> None:
        self.table, self.log = table, log
        self.given, self.reasons = _chosen_roles(table, log), dict[str, str]()

    def free(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.given]

    def having(self, role: Role) -> Columns:
        return tuple(name for name in self.table.columns if self.given.get(name) == role)

    def leave_out(self, reasons: Mapping[str, str]) -> None:
        alike: dict[str, list[str]] = {}
        for name, reason in reasons.items():
            if name not in self.given:
                self.given[name], self.reasons[name] = "ignored", reason
                alike.setdefault(reason, []).append(name)
        for reason, names in alike.items():
            self.log.note(f"Left out: {listed(names)}, since {reason}.")


def infer(table: Table, log: Log) -> Schema:
    """The Schema of a table. The user's choices come first, then the format's, and the reader guesses the rest."""
    options, roles = log.options, _Roles(table, log)
    if len(table) < 2:
        raise DataError(f"{table.file} has only one row, and labels are compared across rows. Add more rows.")
    if not options.labels:
        _check_declaration(table)
        roles.given |= {name: "label" for name in table.labels or () if name not in roles.given}
    roles.leave_out(dict.fromkeys(table.opaque, "it holds bytes, such as a picture"))
    roles.leave_out({table.no_data: "it names the aspects with no data"} if table.no_data in table.columns else {})
    id_column = _take_id(table, roles, log)
    split_column = options.split_column
    if split_column is None and table.split is None and (split_column := rows.find_split(table, roles.free())):
        roles.given[split_column] = "split"
    if split_column:
        text = f"{quoted(split_column)} gives the published split."
        log.note(text, "split_column", split_column, {split_column: "Use it", "": "No split"})

    columns, rivals = tuple(dict.fromkeys(options.labels or roles.having("label"))), dict[Columns, str]()
    if not columns:
        columns, rivals = find_labels(table, roles.free(), log)
        roles.given |= dict.fromkeys(columns, "label")
    blocks = label_blocks(table, columns, log)
    labels, levels = read_labels(table, blocks, log=log)
    judge(table, blocks, labels, rivals, log)
    has_hierarchy = levels is not None or (table.hierarchy is not None and bool(table.hierarchy.edges))
    separator = "" if has_hierarchy else path_separator(labels.names, table.typed, log)

    is_declared = table.typed and not options.labels  # the format has said what the features are
    roles.leave_out({} if table.typed else _unusable(table, roles.free()))
    group, shared, offered = groups.find_group(table, [] if table.typed else roles.free(), labels, log)
    if group := group or _repeated_id(table, id_column, log):
        roles.given.setdefault(group, "group")
        roles.reasons[group] = shared.get(group, groups.SHARED)
    roles.leave_out(shared)
    chosen = {*dict(options.kinds), *dict(options.language_models)}
    parsing: dict[str, Parsing] = {
        name: find_parsing(table, name, log)
        for name in [*roles.having("feature"), *roles.free()]
        if name in chosen or not (name in table.floats or name in table.in_matrix)
    }
    suspects = (
        [] if is_declared else [name for name in [*roles.free(), *roles.having("feature")] if name not in offered]
    )
    leaks = find_leaks(table, suspects, parsing, labels) if suspects else {}
    texts = [name for name in suspects if name in parsing and parsing[name].kind == "text"]
    if texts and leaks.keys() >= {*texts}:  # it may be all the signal there is, with labels given by keyword
        log.note(
            f"{quoted(texts[0])} is kept as the only text, but {leaks.pop(texts[0])}. If they were written into it "
            "afterwards, leave it out: scores will be too good."
        )
    roles.leave_out(leaks)
    for name in leaks.keys() & options.features:
        log.note(f"{quoted(name)} is a feature as you chose, but {leaks[name]}. Scores will be too good.")
    roles.given |= dict.fromkeys(roles.free(), "feature")
    features = roles.having("feature")
    if rivals and not features and len(table) >= ENOUGH_ROWS and len(columns) < len(table.columns) - bool(id_column):
        question = (
            f"With the labels in {described(columns)}, {table.file} has no feature left. Which columns hold the labels?"
        )
        raise Question(question, "labels", rivals, table.columns)
    if rivals and not features and len(columns) > ENOUGH_ROWS:
        question = f"Every column of {table.file} could be a label, and then it has no feature. Which are the labels?"
        raise Question(question, "labels", rivals, table.columns)

    parsing = {name: parsing[name] for name in features if name in parsing}
    twins = None if group else groups.find_duplicates(table, features, parsing, log)
    split = split_values(table, split_column) if split_column else table.split
    if split is not None and (together := table.coded(group)[0] if group else twins) is not None:
        groups.check_split(split, together, group, log)
    settled = {"id_column": id_column, "group_column": group, "split_column": split_column or ""}
    return Schema(
        roles={name: roles.given[name] for name in table.columns},
        reasons=roles.reasons,
        parsing=parsing,
        sparse=bool(features) and all(name in table.in_matrix and name not in parsing for name in features),
        labels=blocks,
        options=options.replace(
            **settled, path_separator=separator, duplicates=twins is not None, decimal=options.decimal or table.decimal
        ),
        layouts=log.layouts,
        decisions=tuple(log.decisions),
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
        question = f"{table.file} has no column {listed(missing)}; it has {listed(table.columns)}."
        raise Question(f"{question} Which hold the labels?", "labels", {}, table.columns)
    roles = {name: role for role, members in chosen.items() for name in members if name}
    named = dict.fromkeys([*roles, *dict(options.kinds), *dict(options.language_models)])
    if missing := [name for name in named if name not in columns]:
        if options.sheet is None or any(roles.get(name) in ("id", "group", "split") for name in missing):
            raise DataError(
                f"{table.file} has no column {listed(missing)}. Its columns are {listed(table.columns, 10)}."
            )
        log.note(f"This sheet has no column {listed(missing)}, so what you chose for that does not apply.")
    return roles


def _check_declaration(table: Table) -> None:
    """Weka's filters move and remove columns, but keep MEKA's -C in the relation's name."""
    if table.stale and table.labels:
        ends = (table.labels, table.columns[: len(table.labels)], table.columns[-len(table.labels) :])
        question = f"The -C in {table.file} is older than a Weka filter, which may have moved the columns."
        raise Question(
            f"{question} Which hold the labels?", "labels", {end: described(end) for end in ends}, table.columns
        )


def _take_id(table: Table, roles: _Roles, log: Log) -> str:
    """The column that names the rows. Other ids and saved indexes are left out."""
    found = rows.find_ids(table, roles.free())
    if table.key and table.key not in roles.given:
        found = {table.key: rows.ID} | found
    id_column = log.options.id_column
    if id_column is None:
        id_column = next((name for name in found if found[name] != rows.COUNTER), "")
    if id_column:
        roles.given[id_column], roles.reasons[id_column] = "id", found.get(id_column, rows.ID)
        answers = {name: f"Name the rows by {quoted(name)}" for name in [id_column, *found]} | {"": "Number the rows"}
        log.note(f"{quoted(id_column)} names the rows, and is not a feature.", "id_column", id_column, answers)
    roles.leave_out(found)
    return id_column


def _repeated_id(table: Table, name: str, log: Log) -> str:
    """The id column, if it should also keep the few rows that share an id in one fold."""
    if not name or log.options.group_column is not None or table.split is not None:
        return ""
    codes, ids = table.coded(name)
    if len(ids) == np.count_nonzero(codes >= 0):
        return ""
    answers = {name: "Keep them together", "": "No groups"}
    log.note("Rows with the same id stay in one fold.", "group_column", name, answers)
    return name


def _unusable(table: Table, free: list[str]) -> dict[str, str]:
    found = {}
    for name in free:
        if name in table.in_matrix or (name in table.floats and not np.isnan(table.floats[name][0])):
            continue
        if not table.sample(name):
            found[name] = "it is empty"
        elif kind_of(table.dtypes[name]) == "vector" and table.column(name).list.len().nunique() > 1:
            found[name] = "its lists of numbers differ in length"
    return found
