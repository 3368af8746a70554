"""The order being edited: where it starts, how it is changed and pinned, and how it is read from pasted text."""

import csv
import io
import re
from itertools import count

import numpy as np

from mlcore.analysis.chains.entries import YOURS, Entry, pinned
from mlcore.analysis.chains.settings import MAX_PINS, ChainSettings, Names, Pin, Rule
from mlcore.analysis.problem import Problem
from mlcore.chains.orders import OrderBuilder, frequency_order, order_positions
from mlcore.data.errors import DataError
from mlcore.runtime.cache import memo

STARTS = {"ncc": "NCC", "gcc": "GCC", "frequency": "Commonest first", "file": "File order", "random": "Random"}
# The starting orders that are made by counting the rows' labels.
COUNTED_STARTS = ("ncc", "gcc", "frequency")


@memo
def starting_order(problem: Problem, start: str, rule: Rule, seed: int = 0) -> Names:
    """One of STARTS, made from the live rows so that the held-back ones stay unseen."""
    labels = problem.dataset.labels.select(problem.live)
    match start:
        case "ncc":
            order = OrderBuilder(labels, rule.measure).ncc(rule.n).order
        case "gcc":
            order = OrderBuilder(labels, rule.measure).gcc().order
        case "frequency":
            order = frequency_order(labels)
        case "random":
            order = np.random.default_rng(seed).permutation(len(labels.names)).tolist()
        case _:
            order = list(range(len(labels.names)))
    return tuple(labels.names[j] for j in order)


@memo
def counted_orders(problem: Problem, rule: Rule) -> dict[Names, str]:
    """The rule behind each order that was made from the live rows' labels.

    Those rows cannot score such an order fairly, so it is scored as its rule, applied within each training fold.
    """
    return {starting_order(problem, start, rule): start for start in reversed(COUNTED_STARTS)}


def current_order(problem: Problem, settings: ChainSettings) -> Names:
    if set(settings.order) & set(problem.dataset.labels.names):
        return fitted_to(settings.order, problem.dataset.labels.names)
    return starting_order(problem, "ncc", settings.rule)


def named_orders(problem: Problem, settings: ChainSettings) -> dict[Entry, Names]:
    """The edited order and the pinned ones."""
    names = problem.dataset.labels.names
    pins = {pinned(pin.name): fitted_to(pin.order, names) for pin in settings.pins}
    return {YOURS: current_order(problem, settings)} | pins


def fitted_to(order: Names, names: Names) -> Names:
    """A saved order on today's labels: those that are gone are dropped, and new ones go last."""
    present = set(names)
    return tuple(name for name in dict.fromkeys((*order, *names)) if name in present)


def moved_before(order: Names, label: str, following: str | None) -> Names:
    """`order` with `label` just before `following`, or last if that is None. Unchanged if either is not in it."""
    rest = [name for name in order if name != label]
    if len(rest) == len(order) or (following is not None and following not in rest):
        return order
    rest.insert(len(rest) if following is None else rest.index(following), label)
    return tuple(rest)


def free_pin_name(pins: tuple[Pin, ...], wanted: str = "") -> str:
    taken = {pin.name for pin in pins}
    if wanted and wanted not in taken:
        return wanted
    names = (f"{wanted[:54]} ({k + 1})" if wanted else f"Order {k}" for k in count(1))
    return next(name for name in names if name not in taken)


def with_pin(pins: tuple[Pin, ...], order: Names, name: str = "") -> tuple[Pin, ...]:
    """The pins and one more. Pinning the last pin again, as a double click does, adds nothing."""
    if pins and pins[-1].order == order and name in ("", pins[-1].name):
        return pins
    if len(pins) >= MAX_PINS:
        raise DataError(f"At most {MAX_PINS} orders can be pinned. Remove one first.")
    return (*pins, Pin(name=free_pin_name(pins, name), order=order))


def parse_order(text: str, names: Names) -> Names:
    """Label names or numbers, a line each or separated by commas, semicolons, tabs, arrows or spaces.

    Numbers count `names` from 1, unless one of them is 0, as in a list pasted from Python. A name wins over a number.
    """
    text, known = text.strip(), set(names)
    inner = text[1:-1] if text[:1] + text[-1:] in ("[]", "()") else text
    readings = [text.splitlines(), re.split(r"->|→|\s>\s", inner), inner.split()]
    for delimiter in ",;\t":
        for quote in "\"'":
            rows = csv.reader(io.StringIO(inner, None), delimiter=delimiter, quotechar=quote, skipinitialspace=True)
            readings.append([cell for row in rows for cell in row])
    readings = [[item.strip() for item in reading if item.strip()] for reading in readings]
    items = max(readings, key=lambda reading: sum(item in known or item.isdecimal() for item in reading))
    if not items:
        raise DataError("Paste the labels in order, a line each or separated by commas.")
    if not known.issuperset(items) and all(item.isdecimal() and len(item) < 10 for item in items):
        first = min(1, *map(int, items))
        if beyond := [item for item in items if int(item) - first >= len(names)]:
            raise DataError(f"There is no label number {beyond[0]}: they run from {first} to {len(names) - 1 + first}.")
        items = [names[int(item) - first] for item in items]
    return tuple(names[j] for j in order_positions(items, names))
