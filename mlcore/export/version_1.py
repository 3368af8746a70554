"""Opening version 1 of saved analyses, which held no Schema: its data is read by today's guessing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.carrying import on_same_rows
from mlcore.analysis.row_keys import mentioned
from mlcore.analysis.work import Counts, Work, counts_of, read_work
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError, Question
from mlcore.data.frames import distinct
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.reading.spelling import words
from mlcore.reading.table import as_text

_MOST_READINGS = 12
_RIVALS = ("labels", "sheet", "skip_files", "total_row")
# The headings under which version 1 took any column, or a first column of whole numbers, to name the rows.
_ID = re.compile(r"(.* )?(id|uuid|guid|identifier|accession)|id .*")
_ROW_NAME = re.compile(
    r"(.* )?(name|key|code|url|file|filename|no|nr)|row|gene|protein|orf|symbol|sku|isbn|item"
    r"|(?!.*(paid|acid|lipid|liquid|fluid|solid|humid|valid|\bbid|\baid)$).*id"
)
_INDEX = re.compile(r"column 1|unnamed 0( \d+)?|index( level 0)?|level 0")


def with_keys(analysis: Analysis) -> Analysis:
    """Version 1 named the control of a benchmark by its title."""
    if (title := analysis.benchmark.control) is None:
        return analysis
    from mlcore.analysis.catalogue import PAPERS, methods  # scikit-learn is slow to import

    family = analysis.benchmark.family
    keys = {method.title: method.key for method in (*methods(family, analysis).values(), *PAPERS[family].methods)}
    return analysis.changed("benchmark.control", (keys | {"Kernel ridge ceiling": "ceiling"}).get(title, title))


def migrated(analysis: Analysis, counts: Counts, sources: Sequence[Source], token: str) -> Work:
    """The work with every decision on its row. Of several readings, the one with the saved rows and labels is taken."""
    best, named = None, {*mentioned(analysis, "label"), *(name for pin in analysis.chains.pins for name in pin.order)}
    for work in islice(_readings(sources, analysis.reading, token), _MOST_READINGS):
        fit = (
            _rows_and_labels(counts_of(work.dataset)) == _rows_and_labels(counts),
            named <= {*work.dataset.labels.names},
        )
        if best is None or fit > best[0]:
            best = fit, work
        if all(fit):
            break
    work = best[1] if best else read_work(sources, analysis.reading, token)  # which refuses, with the reason
    dataset, notices = work.dataset, []
    names = _row_names(dataset, analysis)
    is_regrouped = bool(dataset.schema and dataset.schema.options.duplicates)
    before = replace(dataset, row_names=names, groups=None if is_regrouped else dataset.groups)
    is_placed = names.name is not None or counts[0] == dataset.n_rows
    places = np.arange(dataset.n_rows) if is_placed else np.full(dataset.n_rows, -1)
    if work.analysis.reading != analysis.reading:
        changed = [name for name, value in work.analysis.reading if value != analysis.reading.at(name)]
        notices.append(
            f"This version of Labelweave would ask about this data, or read it differently, so it has set "
            f"{', '.join(changed)} to open the analysis. Check that under How it was read."
        )
    if is_placed and names.name != dataset.row_names.name:
        now = f"“{dataset.row_names.name}”" if dataset.row_names.name else "their numbers"
        notices.append(f"The rows are now named by {now}. Your decisions have moved with them.")
    if is_regrouped:
        notices.append("Rows with the same features now stay in one fold, so scores may differ.")
    analysis = on_same_rows(analysis.replace(reading=work.analysis.reading), before, dataset, places)
    return replace(work, analysis=analysis, notices=tuple(notices))


def _rows_and_labels(counts: Counts) -> tuple[int, ...]:
    return counts[0], *counts[2:]


def _readings(sources: Sequence[Source], saved: ReadOptions, token: str) -> Iterator[Work]:
    """The saved choices first, with each answer to what is now a question; then their rivals; then fewer of them."""
    fewer = saved.replace(features=(), ignore=(), kinds=(), outside=saved.outside or "keep")
    waiting, fallbacks, tried = [saved], [fewer, ReadOptions()], 0
    while (waiting or fallbacks) and (tried := tried + 1) <= 3 * _MOST_READINGS:
        options = (waiting or fallbacks).pop(0)
        try:
            work = read_work(sources, options, token)
        except Question as question:
            if options.at(question.field) in (None, ()) or question.field == "kinds":
                waiting[:0] = [options.replace(**{question.field: answer}) for answer in question.answers]
            continue
        except DataError:
            continue
        yield work
        fallbacks = []
        for decision in work.dataset.schema.decisions if work.dataset.schema else ():
            if decision.option in _RIVALS and options.at(decision.option) is None:
                rivals = dict.fromkeys([*decision.answers, decision.value])  # chosen labels keep their columns' names
                waiting += [options.replace(**{decision.option: answer}) for answer in rivals]


def _row_names(dataset: Dataset, analysis: Analysis) -> pd.Index:
    """What version 1 called the rows: of the namings that it could have chosen, the one that the decisions use."""
    if analysis.reading.id_column is not None or not (dataset.schema and dataset.uploaded):
        return dataset.row_names
    ranked = [(5, pd.Index(np.arange(1, dataset.n_rows + 1)).astype("str"))]
    roles = dataset.schema.roles
    for position, name in enumerate(roles):
        could_name = (
            position == 0 or roles[name] in ("id", "ignored") or dataset.schema.kind(name) in ("text", "category")
        )
        if (
            could_name
            and roles[name] != "label"
            and name not in dataset.sparse_names[:1]
            and name in dataset.uploaded.cells
        ):
            cells = as_text(dataset.uploaded.cells[name].iloc[dataset.uploaded.positions].reset_index(drop=True))
            if cells.nunique() >= 0.9 * len(cells) and (rank := _rank(words(name), cells, position == 0)):
                filled = cells.fillna("row " + ranked[0][1].to_series(index=cells.index))
                ranked.append((rank, pd.Index(distinct(filled), dtype="str", name=name)))
    used = mentioned(analysis, "row")
    return max(ranked, key=lambda naming: (naming[1].isin(used).sum(), -naming[0]))[1]


def _rank(heading: str, cells: pd.Series, is_first: bool) -> int | None:
    """How readily version 1 named rows by a column: 1 first, 5 like their numbers, and 6 hardly."""
    if _ID.fullmatch(heading):
        return 1
    numbers = pd.to_numeric(cells, errors="coerce")
    counts_up = numbers[0] in (0, 1) and bool(((numbers.diff() == 1) | (numbers == numbers[0])).all())
    if _INDEX.fullmatch(heading):
        return None if counts_up else 4
    if numbers.count() == cells.count():
        is_named = _ROW_NAME.fullmatch(heading) or (counts_up and len(cells) >= 10)
        return 3 if is_first and is_named and not (numbers % 1).any() else None
    is_prose = (
        cells[:200].str.split().str.len().mean() >= 1.5 and cells[:20].str.replace(r"\d+", "", regex=True).nunique() > 1
    )
    if _ROW_NAME.fullmatch(heading) and (is_first or not is_prose):
        return 2
    return 6 if is_prose or not (is_first or len(cells) >= 10) else 3
