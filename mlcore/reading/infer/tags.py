"""How the cells of a column list tags, if they do."""

import re
from collections.abc import Sequence

import pandas as pd

from mlcore.data.decisions import Log
from mlcore.data.schema import TagForm
from mlcore.reading.decode.literals import LITERAL, items_of
from mlcore.reading.decode.tags import item_lists
from mlcore.reading.infer.appearance import like_paths, like_values, mean_words, mostly
from mlcore.reading.infer.hints import says_tags
from mlcore.reading.numbers import MISSING
from mlcore.reading.table import Table, is_list, kept
from mlcore.runtime.phrases import quoted

SEPARATORS = {"|": "a|b", ";": "a; b", ",": "a, b", "\n": "One per line", " ": "a b", "/": "a/b", "#": "a#b"}
SEPARATORS[""] = "One tag per cell"
_STRONG = ("|", ";", "\n", ",", "；", "，", "、")
_WEAK = (" / ", "#", "+", "/", "&")  # they separate only where the outcome says so
_NO_TAG = ("n/a", "#n/a", "nan", "null", "<na>")
_FLAG = re.compile(r".+([-:=])\s*[01]")
_WRAPPINGS = (("<", "><", ">"), ("'", "', '", "'"), ('"', '", "', '"'), ("__label__", " __label__", ""))
_MOST_CELLS = 1000
_WORDS = {" ": "spaces", "\n": "line breaks"}


def tag_form(table: Table, name: str, holds_tags: bool = False, chosen: str | None = None) -> TagForm:
    """The likeliest form. Spaces separate only where the column `holds_tags`, and `chosen` is the user's separator."""
    return _tag_form(table, name, holds_tags or says_tags(name), chosen)


@kept
def _tag_form(table: Table, name: str, holds_tags: bool, chosen: str | None) -> TagForm:
    form = TagForm(blanks=(*TagForm().blanks, *_NO_TAG))
    if is_list(table.column(name)):
        form = form.replace(syntax="list", separators=(chosen, ", ") if chosen else ())
        return _with_shape(table, name, form)
    distinct = table.coded(name)[1][:_MOST_CELLS].to_pylist() if holds_tags else list(dict.fromkeys(table.sample(name)))
    cells = [cell for cell in distinct if cell.lower() not in form.blanks]
    literals = [cell for cell in cells if LITERAL.fullmatch(cell) and not re.fullmatch(r"\([^,'\"]+\)", cell)]
    bare = set(cells).difference(literals)  # R and Label Studio write a single tag as it is
    if (
        chosen is None
        and literals
        and (
            not bare
            or (
                re.search("[\"']", literals[0])
                and mostly(["," not in cell for cell in bare])
                and 4 * len(literals) >= len(bare)
            )
        )
    ):
        return _with_shape(table, name, _literal(literals, form))
    for opening, joint, closing in _WRAPPINGS if chosen is None and cells else ():
        if all(cell.startswith(opening) and cell.endswith(closing) for cell in cells) and joint in "".join(
            f"{cell}\0" for cell in cells
        ):
            return form.replace(separators=(joint,), opening=opening, joint=joint, closing=closing)
    if (
        holds_tags
        and len(sizes := {*map(len, cells)}) == 1
        and re.fullmatch("[01]+", "".join(cells))
        and min(sizes) > 2
    ):
        return form.replace(shape="vector", joint="", names=tuple(map(str, range(min(sizes)))))
    marks = _separators(cells, holds_tags) if chosen is None else tuple(filter(None, [chosen]))
    if marks:
        is_spaced = mostly([f"{marks[0]} " in cell for cell in cells if marks[0] in cell])
        form = form.replace(separators=marks, joint=marks[0] + " " * is_spaced if is_spaced else marks[0])
    # "N/A" is a tag only if it also stands beside others, and "NA" may be a class.
    several = [cell for cell in cells if any(mark in cell for mark in marks)]
    beside = _tags(several, marks) if several else set()
    blanks = [blank for blank in (*form.blanks, *(["na"] if beside else [])) if blank not in beside]
    return _with_shape(table, name, form.replace(blanks=tuple(blanks)))


def sampled_items(table: Table, name: str, form: TagForm) -> list[list[str]]:
    """The items of the first filled cells."""
    cells = table.column(name).dropna()[:200] if form.syntax == "list" else pd.Series(table.sample(name), dtype="str")
    return [[(item or "").strip() for item in items] for items in item_lists(cells, form).to_pylist() if items]


@kept
def lists_tags(table: Table, name: str) -> bool:
    """Whether the cells are lists of short names, and not numbers, dates or sentences with commas."""
    if is_list(table.column(name)):
        return True
    if table.dtypes.get(name) not in ("str", "category") or (like_values(table.sample(name)) and not says_tags(name)):
        return False
    if (
        not says_tags(name)
        and re.fullmatch(r"[\w .-]*", "".join(table.sample(name)))
        and "__" not in "".join(table.sample(name)[:1])
    ):
        return False
    form = tag_form(table, name)
    if form.syntax == "literal" or form.opening or not form.separators:
        return form.syntax == "literal" or bool(form.opening)
    lists = sampled_items(table, name, form)
    tags = [tag for items in lists for tag in items]
    if not says_tags(name) and {*map(len, lists)} == {2} and not _shuffles(table.sample(name), form.separators[0]):
        return False  # "Austin, TX"
    recur = len(set(tags)) < min(0.6 * len(tags), 2 * len(set(table.sample(name))))
    return len(tags) > len(lists) and mean_words(tags) < 4 and (recur or says_tags(name) or len(tags) > 3 * len(lists))


def note_form(name: str, form: TagForm, log: Log) -> None:
    if form.syntax == "joined" and form.separators:
        marks = " and ".join(_WORDS.get(mark, quoted(mark)) for mark in form.separators)
        first = form.separators[0]
        answers = {first: f"a{first}b"} | SEPARATORS
        log.note(f"The tags in {quoted(name)} are split at {marks}.", "tag_separator", first, answers, first == " ")


def _tags(cells: Sequence[str], marks: Sequence[str]) -> set[str]:
    return {tag.strip().casefold() for tag in set(re.split("|".join(map(re.escape, marks)), marks[0].join(cells)))} - {
        ""
    }


def _separators(cells: Sequence[str], holds_tags: bool) -> tuple[str, ...]:
    """The main separator, then any other whose pieces are tags in their own right, as when people type both."""
    text = "".join(cells)
    uses = {mark: sum(mark in cell for cell in cells) for mark in (*_STRONG, *_WEAK) if mark in text}
    # In "Home > Pots, Pans" the comma is part of a name: what follows it is no path.
    if like_paths(cells) and not like_paths([piece for cell in cells for piece in cell.split(",")[1:]]):
        uses.pop(",", None)
    strong = {mark: count for mark, count in uses.items() if mark in _STRONG}
    marks = [mark for mark, count in strong.items() if 3 * count >= max(strong.values())][:1]
    marks = marks or [mark for mark in uses if _shuffles(cells, mark)][:1]
    if not marks:
        is_spaced = holds_tags and 2 * len(_tags(cells, " ")) < len(cells) and not re.search("[>/]", text)
        return (" ",) if is_spaced else ()
    for mark in [mark for mark in uses if mark not in marks]:
        whole = _tags(cells, marks)
        pieces = [piece.strip() for tag in whole if mark in tag for piece in tag.split(mark)]
        if mark in (*_STRONG, " / ") and sum(piece in whole for piece in pieces) > 0.7 * len(pieces):
            marks.append(mark)
    return tuple(marks)


def _shuffles(cells: Sequence[str], mark: str) -> bool:
    """Whether the pieces around a mark recur, and come both first and later, as the steps of paths do not."""
    lists = [pieces for cell in cells if (pieces := list(filter(None, map(str.strip, cell.split(mark)))))]
    first, later = {pieces[0] for pieces in lists}, {piece for pieces in lists for piece in pieces[1:]}
    return len(first & later) > max(1, 0.3 * len(later)) and len(first | later) < len(cells)


def _literal(cells: Sequence[str], form: TagForm) -> TagForm:
    """What stands around the items is taken from a cell with two. Where that holds data of its own, JSON is used."""
    for cell in cells[:200]:
        if len(items := items_of(cell)) == 2 and (
            match := re.fullmatch("(?s)(.*?){}(.+?){}(.*)".format(*map(re.escape, items)), cell)
        ):
            if not re.search(r":.*:|: *[^\[ ]", "".join(match.groups())):
                return form.replace(syntax="literal", opening=match[1], joint=match[2], closing=match[3])
            break
    return form.replace(syntax="literal", opening='["', joint='", "', closing='"]')


def _with_shape(table: Table, name: str, form: TagForm) -> TagForm:
    """Whether the items are names, numbers that stand for names, a 0/1 vector or flags."""
    lists = sampled_items(table, name, form)
    items, sizes = {"" if item.lower() in MISSING else item for items in lists for item in items}, set(map(len, lists))
    names = table.class_names.get(name, table.class_names.get("", ()))
    size = sizes.pop() if len(sizes) == 1 else 0
    if size > 1 and items <= {"0", "1", "0.0", "1.0", "0.", "1.", "True", "False", ""} and any(items):
        names = names if len(names) == size else tuple(map(str, range(size)))
        around = {"opening": "[", "closing": "]"} if form.syntax == "literal" else {}
        return form.replace(shape="vector", names=names, **(around and around | {"joint": ", "}))
    flags = [match for item in items if (match := _FLAG.fullmatch(item))]
    if size > 1 and len(flags) == len(items) <= 2 * size:
        names = tuple(dict.fromkeys(item.rpartition(flags[0][1])[0].strip() for items in lists for item in items))
        if len(names) == size:
            return form.replace(shape="flags", flag_mark=flags[0][1], names=names)
    return (
        form.replace(names=names)
        if all(item.isdecimal() and len(item) < 9 and int(item) < len(names) for item in items)
        else form
    )
