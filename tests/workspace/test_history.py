import random

import pytest
from pydantic import ValidationError

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains.settings import Pin
from mlcore.workspace.history import History


def test_undoing_retraces_random_changes():
    chance, history, seen = random.Random(0), History(), [Analysis()]
    for _ in range(150):
        order = list(seen[-1].chains.order)
        start = chance.randint(0, len(order))
        order[start : start + chance.randint(0, 2)] = chance.choices("ab", k=chance.randint(0, 3))
        after = seen[-1].changed("chains.order", order)
        history = history.after(seen[-1], after)
        if after != seen[-1]:
            seen.append(after)
    analysis = seen.pop()
    while history.last():
        history, analysis = history.undone(analysis)
        assert analysis == seen.pop()
    assert not seen


def test_undoing_takes_back_handiwork_and_leaves_the_view():
    history, start = History(), Analysis()
    pinned = start.changed("chains.pins", [Pin(name="mine", order=("a",))])
    viewed = pinned.changed("chains.rule.n", 7)
    history = history.after(start, pinned)
    history = history.after(pinned, viewed)
    assert history.last() == "the pins"
    history, undone = history.undone(viewed)
    assert undone == start.changed("chains.rule.n", 7)
    assert history.last() is None


def test_a_change_is_checked_and_touches_nothing_else():
    start = Analysis().changed("chains.order", ["a", "b"])
    assert start.changed("chains.rule.n", 7).chains.order is start.chains.order
    assert start.chains.order == ("a", "b") and start.chains.rule.n == 4
    for path, value in [("chains.rule.n", 99), ("chains.unknown", 1)]:
        with pytest.raises(ValidationError):
            start.changed(path, value)


def test_a_long_field_checks_its_new_items_and_its_limit():
    cells = tuple((f"row {i}", "late") for i in range(9999))
    start = Analysis().changed("incomplete.mask.cells", cells)
    held = start.incomplete.mask.cells
    changed = start.changed("incomplete.mask.cells", (*held[:5], ["new", "late"], *held[6:], ["last", "late"]))
    assert changed.incomplete.mask.cells == (*cells[:5], ("new", "late"), *cells[6:], ("last", "late"))
    for bad in [(*held, ("no label",)), (*held, *held[:2])]:
        with pytest.raises(ValidationError):
            start.changed("incomplete.mask.cells", bad)
