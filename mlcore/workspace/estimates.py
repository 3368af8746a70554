"""What a job will take of the server's memory, from the size of what it is given."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from mlcore.analysis.problem import Problem, flat_problem
from mlcore.analysis.work import Work
from mlcore.data.dataset import Dataset
from mlcore.data.errors import TooLarge
from mlcore.data.source import Source
from mlcore.features.text import expected_terms
from mlcore.runtime.memory import budget
from mlcore.runtime.phrases import size_in_words

# Rules of thumb, meant to err high. `python -m benchmarks.memory` sets them beside measured peaks.
BASE_BYTES = 20_000_000
BYTES_PER_LABEL_CELL = 100
COPIES_OF_FEATURES, COPIES_WHILE_ENCODING = 6, 4
BYTES_PER_PAIR_OF_ROWS, MOST_PAIRED_ROWS = 32, 4000
COPIES_OF_FILE = 8
EMBEDDING_LENGTH = 768
LEAST_SAMPLE = 100


def checked_estimate(arguments: tuple[Any, ...], known: int | None = None) -> int:
    """The peak bytes of a job on these arguments, unless they are `known`.

    Raises TooLarge, with the rows that would do, if fitting a problem could not keep to the budget even alone.
    """
    if known is not None:
        return known
    given = list(_flattened(arguments))
    given += [flat_problem(each.mended, each.analysis) for each in given if isinstance(each, Work)]
    fits = [_checked_fit(each) for each in given if isinstance(each, Problem)]
    held = [dataset_bytes(each) for each in given if isinstance(each, Dataset)]
    files = sum(len(each.content) for each in given if isinstance(each, Source))
    return BASE_BYTES + max([0, *fits, *held]) + COPIES_OF_FILE * files


def dataset_bytes(dataset: Dataset) -> int:
    """Roughly what a dataset holds."""
    return _feature_bytes(dataset) + 12 * int(dataset.labels.on.nnz + dataset.labels.unknown.nnz) + 32 * dataset.n_rows


def fitting_bytes(dataset: Dataset, rows: int) -> int:
    """The peak of fitting and scoring models on this many of a dataset's rows."""
    return (
        BYTES_PER_LABEL_CELL * rows * len(dataset.labels.names)
        + COPIES_OF_FEATURES * encoded_bytes(dataset, rows)
        + BYTES_PER_PAIR_OF_ROWS * min(rows, MOST_PAIRED_ROWS) ** 2
    )


def contest_bytes(problem: Problem) -> int:
    """The peak of comparing models, which encodes every labelled row but trains on the live ones alone."""
    encoding = COPIES_WHILE_ENCODING * encoded_bytes(problem.dataset, len(problem.live) + len(problem.held_back))
    return BASE_BYTES + max(encoding, fitting_bytes(problem.dataset, len(problem.live)) + encoding // 2)


def encoded_bytes(dataset: Dataset, rows: int) -> int:
    """What this many of a dataset's rows hold as numbers. A text grows many times over."""
    share, values = rows / max(dataset.n_rows, 1), 0.0
    for name, kind in dataset.kinds.items():
        if kind.name == "text":
            values += expected_terms(share * dataset.table[name].array.nbytes, len(dataset.labels.names))
            values += rows * EMBEDDING_LENGTH * bool(kind.language_model)
    return int(share * _feature_bytes(dataset) + 8 * values)


def _checked_fit(problem: Problem) -> int:
    dataset, rows = problem.dataset, len(problem.live) + len(problem.held_back)
    needed, room = fitting_bytes(dataset, rows), budget.jobs - BASE_BYTES
    if needed <= room:
        return needed
    most = bisect_right(range(rows), room, key=lambda count: fitting_bytes(dataset, count)) - 1
    step = 10 ** (len(str(most)) - 2)
    raise TooLarge(
        f"With {rows:,} rows and {len(dataset.labels.names):,} labels this would take about {size_in_words(needed)} of "
        f"memory, and the server has {size_in_words(budget.jobs)} for computing. Use fewer rows or labels.",
        rows=most // step * step if most >= LEAST_SAMPLE else None,
    )


def _feature_bytes(dataset: Dataset) -> int:
    features = dataset.features
    if isinstance(features, pd.DataFrame):
        numbers = features.select_dtypes("number").shape[1]  # asking thousands of columns one by one is slow
        others = features.select_dtypes(exclude="number").memory_usage(index=False).sum()
        return 8 * len(features) * numbers + int(others)
    return 12 * int(features.nnz)


def _flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple | list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _flattened(item)
    else:
        yield value
