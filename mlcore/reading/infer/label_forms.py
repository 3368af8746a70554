"""How the label columns write their labels, and whether the outcome makes sense."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from mlcore.data.decisions import Log
from mlcore.data.errors import Question
from mlcore.data.labels import Labels
from mlcore.data.schema import LabelColumns, TagForm
from mlcore.reading.decode.hierarchy import steps_of
from mlcore.reading.decode.indicators import BLANK, MARK, MINUS, MORE, OFF, ON, TWO_ANSWERS, codes_of, tally
from mlcore.reading.infer import hints
from mlcore.reading.infer.appearance import indicator_form
from mlcore.reading.infer.label_columns import Columns, are_nested, are_slots, described
from mlcore.reading.infer.tags import SEPARATORS, lists_tags, note_form, tag_form
from mlcore.reading.table import Table, is_whole
from mlcore.runtime.phrases import counted, listed, quoted

ENOUGH_ROWS = 20
_LEVEL_ANSWERS = {True: "They are levels of one hierarchy", False: "They are separate sets of labels"}
_PATH_MARKS = {"::": "Split at ::", ">": "Split at >", "/": "Split at /", "": "Do not split"}
_NO_PATH = re.compile(r"<|://|>=|^[^>]*> ?-?[0-9.]+ ?%?$")  # markup, an address, or a comparison such as age>30


def label_blocks(table: Table, columns: Columns, log: Log) -> tuple[LabelColumns, ...]:
    worded = [name for name in columns if log.options.levels or _names_classes(table, name, columns, log)]
    if is_pool := len(columns) == 1 or (2 * len(worded) >= len(columns) and are_slots(columns)):
        worded = list(columns) if worded else []
    if len(worded) == len(columns) > 1 and not is_pool and (levels := _levels(table, columns, log)):
        return (LabelColumns(form="levels", columns=levels),)
    if worded and is_pool:
        return (LabelColumns(form="tags", columns=columns, tags=_form(table, columns[0], log)),)
    sets = [
        LabelColumns(form="tags", columns=(name,), tags=_form(table, name, log), prefix=f"{name}=") for name in worded
    ]
    indicators = tuple(name for name in columns if name not in worded)
    return (_indicators(table, indicators, log), *sets) if indicators else tuple(sets)


def judge(
    table: Table, blocks: Sequence[LabelColumns], labels: Labels, rivals: Mapping[Columns, str], log: Log
) -> None:
    """Ask where the labels that came out are unlikely. `rivals` are the readings, if the reader chose the columns."""
    columns, form = tuple(name for block in blocks for name in block.columns), blocks[0].tags
    if blocks[0].form == "tags" and form.syntax == "joined" and log.options.tag_separator is None and not table.typed:
        suspects = [name for name in labels.names if re.search(r"""[|;,\n]|^[\[{'"]|[\]}'"]$""", name)]
        if suspects:
            text = f"Some labels in {quoted(columns[0])} still hold a separator or a bracket: {listed(suspects, 3)}."
            mark = form.separators[0] if form.separators else ""
            if len(suspects) >= max(3, 0.3 * len(labels.names)) and not all(">" in name for name in suspects):
                raise Question(f"{text} What separates the tags?", "tag_separator", SEPARATORS)
            log.note(text, "tag_separator", mark, {mark: f"a{mark}b"} | SEPARATORS, doubt=True)
    rows = np.count_nonzero(~labels.unlabelled)
    if not rivals or rows < ENOUGH_ROWS:
        return
    is_named = hints.says_tags(columns[0]) and lists_tags(table, columns[0])
    if blocks[0].form == "tags" and len(labels.names) > 0.8 * rows and not is_named:
        found = f"{quoted(columns[0])} gives {len(labels.names):,} labels for {rows:,} rows"
        question = f"{found}, such as {listed(labels.names, 2)}. Which columns hold the labels?"
        raise Question(question, "labels", rivals, table.columns)
    if always := [name for name, count in zip(labels.names, labels.positives, strict=True) if count == rows]:
        rest = tuple(name for name in columns if name not in always)
        answers = {rest: described(rest), **rivals} if rest else rivals
        question = f"{listed(always)} would be on in every row of {table.file}. Which columns hold the labels?"
        raise Question(question, "labels", answers, table.columns)


def path_separator(names: tuple[str, ...], declared: bool, log: Log) -> str:
    """What splits names such as a/b/c, where most names are part of such paths. `declared` ones are left whole."""
    present = {mark: text for mark, text in _PATH_MARKS.items() if any(mark in name for name in names)}
    separator = log.options.path_separator
    if separator is None:
        separator = next((mark for mark in present if mark and not declared and _are_paths(names, mark)), "")
        if separator and names == log.options.labels and _lacks_parents(names, separator):
            separator = ""  # the user named each label, and splitting would add others
    longest = max((steps_of(name, separator, log.options.whole_names) for name in names), key=len)
    if len(longest) < 2:
        if example := next((name for name in names if any(mark and mark in name for mark in present)), None):
            log.note(f"Names such as {quoted(example)} are not split into paths.", "path_separator", "", present)
        return ""
    text = f"Label names are split into paths at {quoted(separator)}, such as {' → '.join(longest)}."
    doubt = len(longest) == 2 and separator != ">" and _lacks_parents(names, separator)  # Sci/Tech, Sci/Fi
    log.note(text, "path_separator", separator, {separator: f"Split at {separator}"} | present, doubt)
    return separator


def _form(table: Table, name: str, log: Log) -> TagForm:
    chosen = log.options.tag_separator
    form = tag_form(table, name, True, "" if table.typed and chosen is None else chosen)
    note_form(name, form, log)
    return form.replace(blanks=TagForm().blanks) if table.typed else form


def _names_classes(table: Table, name: str, columns: Columns, log: Log) -> bool:
    """Whether the cells of a label column name classes or tags, rather than say on or off."""
    if name in table.in_matrix or name in table.class_names:
        return name in table.class_names
    if name in table.floats and log.options.twos != "classes":
        may_number = len(columns) == 1 or hints.says_tag_slot(name)
        return may_number and bool(tally(table, name)[MORE]) and is_whole(table.floats[name])
    form = indicator_form(table, name)
    if form == "twos" and log.options.twos == "classes":
        log.note("Each number in a label column is a class of its own.", "twos", "classes", TWO_ANSWERS)
        return True
    if form != "no":
        return form == "flawed" and len(columns) == 1 and hints.says_tags(name)
    return len(columns) == 1 or tally(table, name)[OFF] < 0.2 * len(table)  # with many offs, indicators with a slip


def _levels(table: Table, columns: Columns, log: Log) -> Columns:
    """The columns from broad to narrow, if they are levels of a hierarchy."""
    if not are_nested(table, columns) and are_nested(table, columns[::-1]):
        columns = columns[::-1]
    are_levels = log.options.levels
    if are_levels is None:
        is_nested = are_nested(table, columns) and not any(lists_tags(table, name) for name in columns)
        are_levels = is_nested or all(map(hints.says_level, columns))
    text = "The levels of the hierarchy are {}." if are_levels else "{} are not levels of a hierarchy."
    log.note(text.format(listed(columns)), "levels", are_levels, _LEVEL_ANSWERS)
    return columns if are_levels else ()


def _indicators(table: Table, columns: Columns, log: Log) -> LabelColumns:
    """A blank is off in columns of marks, and in all of them where nothing is ever written for off."""
    names = table.class_names.get("", ())
    parents, _, keys = zip(*(name.rpartition(".") for name in columns), strict=True)
    if len({*parents}) == 1 and all(parents + keys) and table.is_nested and not log.options.labels:
        names = keys  # an object of flags
    block = LabelColumns(form="indicators", columns=columns, names=names if len(names) == len(columns) else ())
    if all(name in table.in_matrix for name in columns):
        return block.replace(on=("1",) * len(columns), off=("0",) * len(columns))
    counts = np.stack([tally(table, name) for name in columns])
    has_off = counts[:, [OFF, MINUS]].any(axis=1)
    blank_is_off = ~has_off & ((counts[:, MARK] > 0) | ~has_off.any()) & (not table.typed)
    if not table.typed:
        if log.options.blanks:
            blank_is_off[:] = log.options.blanks == "off"
        for value, among in (("off", blank_is_off), ("unknown", ~blank_is_off)):
            if cells := counts[among, BLANK].sum():
                answers = {"off": "A blank is off", "unknown": "A blank is unknown"}
                log.note(f"{counted(cells, 'blank label cell')} read as {value}.", "blanks", value, answers)

    def spellings(*codes: int) -> list[str | None]:
        """The first cell of each column that says one of `codes`, tried in their order."""
        found = (next((code for code in codes if row[code]), None) for row in counts)
        rows = (
            None if code is None else (codes_of(table, name) == code).argmax()
            for name, code in zip(columns, found, strict=True)
        )
        cells = (None if row is None else table.column(name).iloc[row] for name, row in zip(columns, rows, strict=True))
        return [f"{cell:g}" if isinstance(cell, float) else cell and str(cell).strip() for cell in cells]

    on, off = spellings(ON, MARK), spellings(OFF, MINUS)
    usual_on, usual_off = next(filter(None, on), "1"), next(filter(None, off), "0")
    return block.replace(
        on=tuple(cell or usual_on for cell in on),
        off=tuple(cell or ("" if blank else usual_off) for cell, blank in zip(off, blank_is_off, strict=True)),
        blank_is_off=tuple(np.array(columns, object)[blank_is_off]),
    )


def _lacks_parents(names: tuple[str, ...], separator: str) -> bool:
    return not {name.rpartition(separator)[0].strip() for name in names} <= {"", *names}


def _are_paths(names: tuple[str, ...], separator: str) -> bool:
    heads = Counter(name.partition(separator)[0].strip() for name in names)
    split = [name for name in names if separator in name and not _NO_PATH.search(name)]
    related = {head for name in split if heads[head := name.partition(separator)[0].strip()] > 1}
    return bool(related) and 2 * len({*split, *related.intersection(names)}) > len(names)
