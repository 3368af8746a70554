"""Labelling uploaded files whole, for the page."""

from mlcore.analysis.method import Method
from mlcore.analysis.model.labeller import final_labeller
from mlcore.analysis.model.settings import OwnThresholds
from mlcore.analysis.predict.labelling import Labelled, label_rows, unlabelled_rows
from mlcore.analysis.problem import Problem
from mlcore.data.errors import DataError
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.reading.new_rows import read_new_rows, schema_of
from mlcore.runtime.progress import step

MOST_CELLS = 50_000_000


def label_files(
    problem: Problem, method: Method, thresholds: OwnThresholds, sources: tuple[Source, ...], options: ReadOptions
) -> Labelled:
    """Label the rows of `sources` or, without any, the dataset's own unlabelled rows."""
    dataset = problem.dataset
    with step(0, 0.3, "Reading the rows"):
        rows = read_new_rows(sources, schema_of(dataset), options) if sources else unlabelled_rows(dataset)
    count, labels = len(rows.row_names), len(dataset.labels.names)
    if not count:
        raise DataError("The file has no rows to label.")
    if count * labels > MOST_CELLS:
        raise DataError(
            f"The page labels up to {MOST_CELLS // labels:,} rows with {labels:,} labels, and this has {count:,}. "
            "Download the model and give it to labelweave predict, which takes any number."
        )
    with step(0.3, 1, "Labelling"):
        return label_rows(final_labeller(problem, method, thresholds), rows)
