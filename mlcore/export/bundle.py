"""Everything that an analysis gives, as files."""

from mlcore.analysis.problem import flat_problem
from mlcore.analysis.work import Work
from mlcore.export.files import file_stem
from mlcore.export.graphs import chain_graphml, labels_graphml
from mlcore.export.report import Report, report_html
from mlcore.export.tables import csv_bytes, excel_bytes


def bundle(work: Work, report: Report) -> dict[str, bytes]:
    """The report, its tables and the graphs, by relative path."""
    problem = flat_problem(work.mended, work.analysis)
    return {
        "report.html": report_html(report),
        "tables.xlsx": excel_bytes(report.tables()),
        **csv_files(report),
        "chain.graphml": chain_graphml(problem, work.analysis),
        "labels.graphml": labels_graphml(problem, work.analysis),
    }


def csv_files(report: Report) -> dict[str, bytes]:
    return {f"tables/{file_stem(title)}.csv": csv_bytes(table) for title, table in report.tables().items()}
