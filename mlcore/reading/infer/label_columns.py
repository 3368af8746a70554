"""Which columns hold the labels, when neither the user nor the format says."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from mlcore.data.decisions import Log
from mlcore.data.errors import Question
from mlcore.reading.decode.indicators import MORE, OFF, OTHER, tally, word_code
from mlcore.reading.infer import hints
from mlcore.reading.infer.appearance import indicator_form, like_paths, like_prose, like_values
from mlcore.reading.infer.tags import lists_tags, sampled_items, tag_form
from mlcore.reading.spelling import words
from mlcore.reading.table import SAMPLE, Table, is_whole
from mlcore.runtime.phrases import counted, listed, quoted

Columns = tuple[str, ...]
# How strongly a table suggests a reading: by the word "label", by the word "tag", by its form, or as a last resort.
CERTAIN, NAMED, LIKELY, POSSIBLE, LAST = 5, 4, 3, 2, 1
_MOST_INDICATORS = 50


def find_labels(table: Table, free: Sequence[str], log: Log) -> tuple[Columns, dict[Columns, str]]:
    """The likeliest label columns among the `free` ones, and every reading. Two equally likely ones are a question."""
    if table.matrix is not None:
        raise undeclared(table)
    ranks: dict[Columns, int] = {}
    for rank, columns in sorted(_readings(table, free, log), key=lambda reading: -reading[0]):
        if columns and not any(set(columns) <= set(other) for other in ranks):
            ranks[tuple(columns)] = rank
    if not ranks:
        raise Question(
            f"{table.file} has no column that looks like labels: none of 1s and 0s, of tags or of classes. "
            "Which columns hold the labels?",
            "labels",
            {},
            table.columns,
        )
    best, *rivals = ranks
    answers = {columns: described(columns) for columns in ranks}
    if tied := [other for other in rivals if ranks[other] == ranks[best] >= POSSIBLE and not set(best) & set(other)]:
        question = f"The labels of {table.file} could be in {answers[best]}, or in {answers[tied[0]]}. Which is it?"
        raise Question(question, "labels", answers, table.columns)
    text = f"The labels are taken from {answers[best]}."
    doubt = bool(rivals) and ranks[rivals[0]] >= max(ranks[best] - 1, POSSIBLE)
    if doubt:
        text += f" They could also be in {answers[rivals[0]]}."
    if ranks[best] < CERTAIN and len({_is_worded(table, name) for name in best}) > 1:
        text, doubt = f"{text} Are they all labels? If some are features, choose the label columns.", True
    log.note(text, "labels", best, answers if rivals or doubt else {}, doubt)
    return best, answers


def _is_worded(table: Table, name: str) -> bool:
    return name not in table.floats and not any(map(str.isdigit, table.sample(name)))


def described(columns: Columns) -> str:
    return f"{counted(len(columns), 'column')}: {listed(columns, 3)}"


def undeclared(table: Table) -> Question:
    return Question(
        f"{table.file} does not say which of its columns are labels. Add its XML label file, put -C and the number of "
        f"labels in its @relation line, or choose them (its last column is {quoted(table.columns[-1])}).",
        "labels",
        {},
        table.columns,
    )


def are_nested(table: Table, columns: Sequence[str]) -> bool:
    """Whether the columns go from broad to narrow, with most classes under a single class of the level above."""
    for (upper, _), (lower, classes) in pairwise(table.coded(name) for name in columns):
        both = (upper >= 0) & (lower >= 0)
        pairs = np.unique(upper[both].astype(np.int64) * len(classes) + lower[both])
        parents, children = np.divmod(pairs, len(classes) or 1)
        if len(np.unique(parents)) == len(parents) or np.mean(np.bincount(children)[children] > 1) > 0.5:
            return False
    return len(columns) > 1


def are_slots(columns: Sequence[str]) -> bool:
    """Whether they are tag 1, tag 2, …, or one heading repeated."""
    return len({words(name).rstrip("0123456789 ") for name in columns}) == 1 and all(map(hints.says_tag_slot, columns))


def _readings(table: Table, free: Sequence[str], log: Log) -> Iterator[tuple[int, Sequence[str]]]:
    """Each way in which the table could hold labels. Of equal rank, the first is the likelier."""
    forms = {name: indicator_form(table, name) for name in free}
    others = [name for name in free if forms[name] == "no" and name not in table.measures]
    lists = [name for name in others if lists_tags(table, name)]
    single = [name for name in others if name not in lists and _names_classes(table, name)]
    if table.typed and _MOST_INDICATORS < sum(form != "no" for form in forms.values()) >= len(free) - 1:
        raise undeclared(table)
    attached = [name for name in table.attached if name in forms and forms[name] != "empty"]
    if all(forms[name] != "no" for name in attached) or (len(attached) == 1 and attached[0] in lists + single):
        yield CERTAIN, attached
    if numbered := [name for name in others if table.class_names and tag_form(table, name, True).names]:
        yield CERTAIN, numbered[-1:]
    slots = list(filter(hints.says_tag_slot, free))
    if len(slots) > 1 and are_slots(slots) and 2 * len(set(slots) & set(others)) >= len(slots):
        yield CERTAIN, slots
    yield from _lists(table, lists)
    yield from _indicators(table, forms, any(map(hints.says_tags, lists)), log)
    levels = list(filter(hints.says_level, others))
    if len(levels) > 1 and (not table.floats.keys() >= set(levels) or are_nested(table, levels)):
        yield LIKELY, levels
    runs = (list(run) for is_class, run in groupby(free, set(single).__contains__) if is_class)
    tails = (run[start:] for run in runs for start in range(max(len(run) - 6, 0), len(run) - 1))
    nested = (tail for tail in tails if 2 * len(table.coded(tail[-1])[1]) <= len(table) and are_nested(table, tail))
    for name in reversed(single):
        if words(name) in ("label", "labels", "target", "tags") or (
            hints.says_class(name) and like_paths(table.sample(name))
        ):
            yield LIKELY, [name]
    yield LAST, [] if len(levels) > 1 else next((tail for tail in nested if not table.floats.keys() & tail), [])
    for says in (hints.says_tags, hints.says_class):
        yield LAST, [name for name in free if says(name) and (name in single or forms[name] != "no")][-1:]
    yield LAST, [name for name in free if forms[name] == "clean"]
    if single and single[-1] == free[-1] and (len(free) == 1 or 2 * len(table.coded(free[-1])[1]) <= len(table)):
        yield LAST, free[-1:]


def _names_classes(table: Table, name: str) -> bool:
    """Whether each cell could name a class: it is no measurement, date or sentence."""
    is_named = hints.says_tags(name) or hints.says_class(name)
    if name in table.floats:
        return is_named and is_whole(table.floats[name]) and 0 < len(table.coded(name)[1]) <= len(table) / 2
    return table.dtypes[name].kind != "M" and (
        is_named or not (like_values(cells := table.sample(name)) or like_prose(cells))
    )


def _lists(table: Table, columns: list[str]) -> Iterator[tuple[int, Sequence[str]]]:
    """Columns of tags. Labels are few and recur, and most rows have several, unlike a film's cast or its countries."""
    scores, ranks = {}, {}
    for name in columns:
        form = tag_form(table, name)
        lists = sampled_items(table, name, form)
        items = [item for row in lists for item in row]
        is_vector = len({*map(len, lists)}) == 1 and len(lists[0]) > 1 and like_values(items) and form.shape == "names"
        is_float = form.syntax == "list" and table.dtypes[name].pyarrow_dtype.value_type == "double"
        if not items or (form.shape == "names" and is_float) or (is_vector and not hints.says_tags(name)):
            continue
        scores[name] = (
            np.mean([len(row) > 1 for row in lists]) * (1 - len(set(items)) / len(items)) * table.column(name).count()
        )
        said = set(words(name).split())
        if said & {"label", "labels", "target", "targets"}:
            ranks[name] = CERTAIN
        elif said & {"tag", "tags"}:
            ranks[name] = NAMED
        elif hints.says_tags(name) and "keywords" not in said:
            ranks[name] = LIKELY
    unnamed = [name for name in sorted(scores, key=lambda name: -scores[name]) if name not in ranks]
    yield from ((rank, [name]) for name, rank in reversed(ranks.items()))
    for name in unnamed:
        if not ranks and scores[name] >= max(scores[unnamed[0]] / 2, len(table) / 20):
            yield LIKELY, [name]
        else:
            yield POSSIBLE if scores[name] > len(table) / 5 else LAST, [name]


def _indicators(table: Table, forms: dict[str, str], has_tags: bool, log: Log) -> Iterator[tuple[int, Sequence[str]]]:
    """Runs of indicator columns. Doubtful columns beside clean ones count too, so that reading them asks."""
    refused = {"no"} | {
        form for form, option in (("mixed", "minus_one"), ("twos", "twos")) if log.options.at(option) == "feature"
    }
    runs = []
    for is_indicator, members in groupby(forms, lambda name: forms[name] not in refused):
        run = list(members)
        if is_indicator and (filled := [i for i, name in enumerate(run) if forms[name] != "empty"]):
            runs.append(run[filled[0] : filled[-1] + 1])
    runs = [run for run in runs if any(forms[name] == "clean" for name in run)] or [run for run in runs if len(run) > 1]
    every = [name for run in runs for name in run]
    named = list(filter(hints.says_label_column, every))
    if len(named) >= 2 and (len(named) >= min(len(every) / 2, 4) or named == every[-len(named) :]):
        yield CERTAIN, named
        return
    last = next(reversed(forms), None)
    runs = [run for run in runs[::-1] if len(run) > 1]
    runs.sort(key=lambda run: (_is_one_hot(table, run), run[-1] != last or len(run) < 3, -len(run)))
    if runs:
        best = _without_last_features(table, runs[0])
        is_likely = len(best) > 2 and not _is_one_hot(table, best) and not (has_tags and len(best) > _MOST_INDICATORS)
        rank = LIKELY if is_likely else POSSIBLE
        yield LAST if has_tags and not is_likely else rank, best
        yield rank - 1, runs[0]
        yield from ((rank - 1 if len(run) > 2 and not _is_one_hot(table, run) else LAST, run) for run in runs[1:5])
        yield LAST, every


def _without_last_features(table: Table, run: list[str]) -> list[str]:
    """The last feature before 0/1 labels may pass for one: a yes/no, or an amount that is mostly 0."""
    while len(run) > 2 and all(name in table.floats for name in run[-2:]):
        first = run[0]
        if first in table.floats:
            is_unlike = tally(table, first)[[MORE, OTHER]].sum() > 1  # a single stray is a slip
        else:
            is_unlike = any(cell.isalpha() and word_code(cell) == OFF for cell in table.sample(first))
        if not is_unlike:
            break
        run = run[1:]
    return run


def _is_one_hot(table: Table, run: list[str]) -> bool:
    """Whether each row has exactly one of the columns on, as an encoded category has."""
    return {*run} <= table.floats.keys() and bool(np.all(sum(table.floats[name][:SAMPLE] for name in run) == 1))
