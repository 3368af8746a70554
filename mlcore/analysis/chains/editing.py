"""The order being edited: where it starts, and how it is read from pasted text."""

import csv
import io
import re

import numpy as np

from mlcore.analysis.chains.methods import fitted_to
from mlcore.analysis.chains.scoring import Names
from mlcore.analysis.chains.settings import ChainSettings, Rule
from mlcore.analysis.problem import Problem
from mlcore.chains.orders import OrderBuilder, frequency_order, order_positions
from mlcore.data.errors import DataError
from mlcore.runtime.cache import memo

STARTS = {"ncc": "NCC", "gcc": "GCC", "frequency": "Commonest first", "file": "File order", "random": "Random"}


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


def current_order(problem: Problem, settings: ChainSettings) -> Names:
    if set(settings.order) & set(problem.dataset.labels.names):
        return fitted_to(settings.order, problem.dataset.labels.names)
    return starting_order(problem, "ncc", settings.rule)


def parse_order(text: str, names: Names) -> Names:
    """Label names or 0-based positions, a line each or separated by commas, semicolons, tabs, arrows or spaces.

    A name wins over a position. A pasted Python list is fine.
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
    by_position = not known.issuperset(items) and all(item.isdecimal() for item in items)
    return tuple(names[j] for j in order_positions([int(item) for item in items] if by_position else items, names))
