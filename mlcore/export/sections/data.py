"""The report's account of the dataset."""

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.data import findings
from mlcore.analysis.data.profile import profile
from mlcore.analysis.problem import flat_problem
from mlcore.data.dataset import Dataset
from mlcore.export.section import Section
from mlcore.figures.data.profile import frequency_chart, per_row_chart
from mlcore.reading.summary import facts, remarks


def sections(ds: Dataset, analysis: Analysis, rows: bool) -> list[Section]:
    """The reader's notes may quote ids and cells, so they go in only with `rows`."""
    found = profile(ds)
    figures = " ".join(f"{title}: {text}." for title, text in facts(ds, found).items())
    parts = [
        Section("The dataset", f"{figures} {findings.division(flat_problem(ds, analysis), ds)}"),
        Section("Labels", " ".join([findings.spread(found), *remarks(found)]), frequency_chart(found)),
        Section("Labels per row", findings.per_row(found), per_row_chart(found)),
    ]
    return [*parts, Section("How it was read", " ".join(ds.notes))] if rows and ds.notes else parts
