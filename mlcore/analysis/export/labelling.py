"""Labels and scores for new rows, from a model trained on every labelled row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.catalogue import models
from mlcore.analysis.method import Fitted, Method
from mlcore.analysis.problem import Problem
from mlcore.data.dataset import Dataset, Features
from mlcore.data.errors import DataError
from mlcore.data.limits import check
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.reading.new_rows import read_new_rows, schema_of
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, listed, quoted
from mlcore.runtime.progress import step, track

BATCH_ROWS = 20_000
SEPARATOR = " | "


@dataclass(frozen=True)
class Model:
    """A method by its name in the catalogue, with the problem that it is trained on."""

    name: str
    method: Method
    problem: Problem


@dataclass(frozen=True)
class Labelled:
    """`table` is indexed by row name. It holds each row's labels as a list, then 0/1 per label, then the scores."""

    table: pd.DataFrame
    finding: str


def choose_model(dataset: Dataset, analysis: Analysis, name: str | None = None) -> Model:
    """The model called `name`; without one, the analysis's choice or else the default."""
    offered = models(dataset, analysis)
    if name is None:
        name = analysis.export.model if analysis.export.model in offered else next(iter(offered))
    if name not in offered:
        raise DataError(f"There is no model called {quoted(name)}. Choose from {listed(offered, len(offered))}.")
    return Model(name, offered[name], offered[name].family.problem(dataset, analysis))


@memo
def final_model(problem: Problem, method: Method) -> Fitted:
    if not len(problem.labelled):
        raise DataError("No row of this dataset has a known label, so there is nothing to learn from.")
    return method.fit(problem, problem.labelled)


def label_rows(
    dataset: Dataset, problem: Problem, method: Method, sources: tuple[Source, ...], reading: ReadOptions
) -> Labelled:
    """Label the rows of `sources`, matching columns by name, or else the dataset's own unlabelled rows.

    `reading` is how the dataset itself was read.
    """
    problem.require_features()
    with step(0, 0.1, "Reading the rows"):
        new = read_new_rows(sources, schema_of(dataset)) if sources else None
        features, names = (new.features, new.row_names) if new else _unlabelled(dataset)
    if not len(names):
        raise DataError("The file has no rows to label.")
    check("filled cells", 2 * len(names) * len(problem.dataset.labels.names), "The table of labels and scores")
    with step(0.1, 0.8, "Training"):
        fitted = final_model(problem, method)
    with step(0.8, 1):
        starts = track(range(0, len(names), BATCH_ROWS), "Labelling")
        on, scores = map(np.vstack, zip(*(fitted.label(features[i : i + BATCH_ROWS]) for i in starts), strict=True))
    return Labelled(_table(on == 1, scores, fitted.label_names, names), _finding(on, dataset, problem, method))


def _unlabelled(dataset: Dataset) -> tuple[Features, pd.Index]:
    rows = np.flatnonzero(dataset.labels.unlabelled)
    if not len(rows):
        raise DataError(f"Every row of {dataset.name} has labels already. Give a file of new rows.")
    return dataset.feature_rows(rows), dataset.row_names[rows]


def _table(on: np.ndarray, scores: np.ndarray, labels: tuple[str, ...], rows: pd.Index) -> pd.DataFrame:
    names = np.array(labels, object)
    parts = [
        pd.DataFrame({"predicted labels": [SEPARATOR.join(names[row]) for row in on]}),
        pd.DataFrame(on.astype(np.int8), columns=names),
        pd.DataFrame(scores.astype(float).round(4), columns=[f"{name} (score)" for name in labels]),
    ]
    return pd.concat(parts, axis=1).set_axis(rows.rename(rows.name or "row"))


def _finding(on: np.ndarray, dataset: Dataset, problem: Problem, method: Method) -> str:
    said = (
        f"{method.title}, trained on {counted(len(problem.labelled), 'labelled row')}, gives "
        f"{counted(len(on), 'row')} {on.sum(axis=1).mean():.1f} labels each on average."
    )
    if bare := int((~on.any(axis=1)).sum()):
        said += f" It finds none for {bare:,}."
    if on.shape[1] < len(dataset.labels.names):
        said += f" It covers {on.shape[1]:,} of the {len(dataset.labels.names):,} labels."
    return said
