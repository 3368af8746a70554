"""Rows that belong in one fold: those of one subject or recording, and those that repeat each other."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mlcore.data.decisions import Log
from mlcore.data.errors import Question
from mlcore.data.labels import Labels
from mlcore.data.profile import fingerprints
from mlcore.data.schema import Parsing
from mlcore.reading.decode.dataset import first_twins
from mlcore.reading.infer import hints
from mlcore.reading.infer.appearance import is_key, like_codes, like_prose
from mlcore.reading.infer.leaks import settles
from mlcore.reading.infer.tags import lists_tags
from mlcore.reading.table import SAMPLE, Table
from mlcore.runtime.phrases import counted, quoted

FEWEST_GROUPS = 10
TELLING, SHARED = "rows that share it have the same labels", "it is an id that several rows share"


def find_group(table: Table, free: Sequence[str], labels: Labels, log: Log) -> tuple[str, dict[str, str], list[str]]:
    """The column to group by, the columns that are then no features with the reasons, and those that may be groups."""
    known = np.flatnonzero(~labels.unlabelled)
    keys = [name for name in free if is_key(table, name)]
    keys = [
        name for name in keys if name in table.floats or not (like_prose(table.sample(name)) or lists_tags(table, name))
    ]
    sets = fingerprints(labels.on)[known] if keys else known
    found, offered = {}, []
    for name in keys:
        values = table.floats[name] if name in table.floats else table.coded(name)[0]
        is_named = hints.says_id(name) or hints.says_subject(name)
        head = pd.DataFrame({"value": values[known[:SAMPLE]], "set": sets[:SAMPLE]}).drop_duplicates()
        may_tell = head["value"].duplicated().sum() <= 2
        if not (is_named or may_tell or (name not in table.floats and like_codes(table.sample(name)))):
            continue
        codes, distinct = pd.factorize(values)
        if not FEWEST_GROUPS <= len(distinct) < len(table):
            continue
        is_telling = may_tell and settles(codes[known], sets) and (is_named or len(distinct) > len(pd.unique(sets)))
        in_runs = np.count_nonzero(np.diff(codes)) < len(distinct) <= len(table) / 2
        if is_telling and name in table.floats and not (is_named or in_runs):
            offered.append(name)  # scattered through the file, it may be a true measurement
        elif is_telling or is_named or (in_runs and name not in table.floats and like_codes(table.sample(name))):
            found[name] = (is_telling, len(distinct))
    ranked = sorted(found, key=found.__getitem__, reverse=True)
    chosen = log.options.group_column
    group = next(iter(ranked), "") if chosen is None else chosen
    others = [name for name in [*ranked, *offered] if name != group]
    answers = {name: f"Keep rows with the same {quoted(name)} together" for name in filter(None, [group, *others])}
    answers[""] = "No groups"
    if group:
        is_sure = not others and (hints.says_id(group) or hints.says_subject(group) or found.get(group, (True,))[0])
        log.note(f"Rows with the same {quoted(group)} stay in one fold.", "group_column", group, answers, not is_sure)
    elif offered:
        text = f"Rows with the same {quoted(offered[0])} have the same labels. Is it a recording or a person?"
        log.note(text, "group_column", "", answers, doubt=True)
    elif ranked:
        log.note("Rows are not grouped.", "group_column", "", answers)
    return (
        group,
        {name: TELLING if found[name][0] else SHARED for name in found if found[name][0] or name == group},
        offered,
    )


def find_duplicates(
    table: Table, features: Sequence[str], parsing: Mapping[str, Parsing], log: Log
) -> np.ndarray | None:
    """Each row's first twin, if rows with the same features are to stay in one fold.

    Features of a few values repeat by chance, so it takes text, a vector or three measurements to tell twins.
    """
    chosen = log.options.duplicates
    can_tell = (
        any(parsing[name].kind in ("text", "vector") for name in parsing)
        or len(table.measures.intersection(features)) > 2
    )
    if not features or not (chosen or (can_tell and not table.typed)):
        return None
    twins = first_twins(table, tuple(features))
    repeats = np.count_nonzero(twins != np.arange(len(table)))
    if not repeats or len(table) - repeats < FEWEST_GROUPS:
        return None
    fate = "They may fall into different folds" if chosen is False else "Each stays in one fold with that row"
    text = f"{counted(repeats, 'row')} with the same features as an earlier row. {fate}."
    log.note(text, "duplicates", chosen is not False, {True: "Keep them together", False: "Treat them as unrelated"})
    return None if chosen is False else twins


def check_split(split: np.ndarray, groups: np.ndarray, column: str, log: Log) -> None:
    """Ask about a published split with a group on both sides. Repeated rows, with no `column`, are only a doubt."""
    is_test = split == "test"
    if not (shared := np.count_nonzero(is_test & (groups >= 0) & np.isin(groups, groups[~is_test]))):
        return
    same = f"the same {quoted(column)}" if column else "the same content"
    text = (
        f"In the published split, {same} as in a training row is found in {shared:,} of "
        f"{counted(is_test.sum(), 'test row')}, which flatters test scores."
    )
    answers = {
        "drop_split": "Ignore the split, and keep such rows together",
        "keep_split": "Use the split as published",
    }
    answer = log.options.shared_groups
    if answer is None and column:
        raise Question(f"{text} Should it be used?", "shared_groups", answers)
    fate = "It is ignored." if answer == "drop_split" else "It is used as published."
    log.note(f"{text} {fate}", "shared_groups", answer or "keep_split", answers, doubt=True)
