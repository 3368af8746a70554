"""Making, applying and taking back decisions. Each change is a function from one analysis to the next."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.cleaning.mending import new_names
from mlcore.analysis.cleaning.settings import CellDecision, Mends, Origin
from mlcore.data.dataset import Dataset

Answer = tuple[str, str, bool]  # a row's name, a label's mended name, and whether it is on


def pending(analysis: Analysis) -> tuple[CellDecision, ...]:
    """The decisions that are not yet applied, oldest first. Those of format version 1 have steps below 0."""
    old = analysis.incomplete
    cells = [(*cell, True) for cell in old.accepted] + [(*cell, False) for cell in old.rejected]
    earlier = tuple(CellDecision(*cell, step) for step, cell in enumerate(cells, -len(cells)))
    return earlier + analysis.cleaning.pending


def all_mends(analysis: Analysis) -> Mends:
    """The mends as they will be once the pending decisions are applied."""
    applied = analysis.cleaning.applied
    return applied.model_copy(update={"cells": applied.cells + pending(analysis)})


def with_answers(analysis: Analysis, as_read: Dataset, answers: Iterable[Answer], origin: Origin) -> Analysis:
    """One more step of decisions. A cell that is already decided, as in another tab, stays so."""
    made = all_mends(analysis).cells
    taken, step = {each[:2] for each in made}, max([each.step for each in made] + [0]) + 1
    parts: dict[str | None, list[int]] = {}
    for j, name in enumerate(new_names(as_read, analysis.cleaning.applied).values()):
        parts.setdefault(name, []).append(j)
    new = []
    for row, label, on in answers:
        columns = parts.get(label, [])
        if on and len(columns) > 1:
            # A merged label is off only if all its parts are. For on, one is enough: that which the row has, if any.
            columns = [max(columns, key=lambda j: as_read.labels.on[as_read.row_names.get_loc(row), j])]
        new += [CellDecision(row, as_read.labels.names[j], on, step, origin) for j in columns]
    return _with_pending(analysis, pending(analysis) + tuple(each for each in new if each[:2] not in taken))


def with_row(analysis: Analysis, as_read: Dataset, row: str, labels: Collection[str]) -> Analysis:
    """An unlabelled row gets these labels, and no others."""
    first = next(name for name in new_names(as_read, analysis.cleaning.applied).values() if name is not None)
    return with_answers(analysis, as_read, [(row, label, True) for label in labels] or [(row, first, False)], "row")


def with_skip(analysis: Analysis, row: str, label: str) -> Analysis:
    return analysis.changed("cleaning.skipped", tuple(dict.fromkeys((*analysis.cleaning.skipped, (row, label)))))


def with_all_applied(analysis: Analysis) -> Analysis:
    return _with_pending(analysis.changed("cleaning.applied.cells", all_mends(analysis).cells), ())


def without(analysis: Analysis, cells: Collection[tuple[str, str]]) -> Analysis:
    """The analysis without its decisions on these (row, label as read) cells, applied or not.

    A row that was labelled whole is unlabelled whole.
    """
    gone, applied = set(cells), analysis.cleaning.applied.cells
    rows = {each.row for each in all_mends(analysis).cells if each.origin == "row" and each[:2] in gone}

    def kept(decisions: Iterable[CellDecision]) -> tuple[CellDecision, ...]:
        return tuple(each for each in decisions if each[:2] not in gone and each.row not in rows)

    if len(still := kept(applied)) < len(applied):
        analysis = analysis.changed("cleaning.applied.cells", still)
    return _with_pending(analysis, kept(pending(analysis)))


def decision_table(as_read: Dataset, analysis: Analysis) -> pd.DataFrame:
    """Every decision that the dataset has a cell for, oldest first.

    Beside a decision's fields it has the row's `position`; the label's mended `name`, None if dropped; the value that
    the cell `was`, 1, 0 or NaN; whether that `changed`; and whether the decision is `applied`.
    """
    applied, labels = analysis.cleaning.applied, as_read.labels
    table = pd.DataFrame(list(all_mends(analysis).cells), columns=list(CellDecision._fields))
    table["applied"] = np.arange(len(table)) < len(applied.cells)
    table["position"] = as_read.row_names.get_indexer(table["row"])
    columns = pd.Index(labels.names).get_indexer(table["label"])
    found = (table["position"] >= 0) & (columns >= 0)
    table, columns = table[found].astype({"on": bool}), columns[found]
    rows = table["position"].to_numpy()
    was = np.zeros(len(table))
    if len(table):
        was = np.where(labels.unknown[rows, columns] | labels.unlabelled[rows], np.nan, labels.on[rows, columns])
    names = np.array(list(new_names(as_read, applied).values()), object)
    return table.assign(name=names[columns], was=was, changed=table["on"] != was)


def recent_hits(table: pd.DataFrame, most: int = 20) -> tuple[int, int]:
    """Of the last suggestions that were answered one by one, how many were right, and how many there were."""
    single = table[table["origin"] == "queue"]
    # A suggestion is that a 1 is off, or that anything else is on.
    right = (single["on"] != (single["was"] == 1)).groupby(single["step"], sort=False).any().tail(most)
    return int(right.sum()), len(right)


def _with_pending(analysis: Analysis, decisions: tuple[CellDecision, ...]) -> Analysis:
    old = analysis.incomplete
    if old.accepted or old.rejected:
        analysis = analysis.replace(incomplete=old.replace(accepted=(), rejected=()))
    return analysis.changed("cleaning.pending", decisions)
