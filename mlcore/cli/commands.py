"""One function per command. Streamlit, Plotly and scikit-learn load only in those that use them."""

import sys
from argparse import Namespace
from pathlib import Path

from mlcore.analysis.cluster import on_cluster
from mlcore.cli.serve import serve as serve
from mlcore.cli.terminal import check_outputs, open_inputs, progress_bar, say, write_files
from mlcore.data.errors import DataError
from mlcore.reading.read import load_sources
from mlcore.reading.summary import describe

INCOMPLETE = 3


def inspect(arguments: Namespace) -> int:
    print(describe(open_inputs(arguments.files, arguments.reading).dataset))
    return 0


def run(arguments: Namespace) -> int:
    from mlcore.export.bundle import bundle
    from mlcore.export.report import build_report

    if arguments.out.exists() and not arguments.out.is_dir():
        raise DataError(f"{arguments.out} is a file. Give --out a folder.")
    # The tables' names are known only once they are computed, so any that is there already may be replaced.
    outputs = [arguments.out / "report.html", arguments.out / "tables.xlsx", *arguments.out.glob("tables/*.csv")]
    check_outputs(outputs, [arguments.analysis])
    work = open_inputs([arguments.analysis], arguments.reading)
    with on_cluster(arguments.dask), progress_bar("Computing"):
        report = build_report(work, {other.key: other for other in work.saved_with or ()}, arguments.rows)
        files = bundle(work, report)
    write_files({arguments.out / name: content for name, content in files.items()}, [arguments.analysis])
    print(f"Wrote {arguments.out / 'report.html'} and {len(files) - 1} more files.")
    for failure in report.failures:
        say(failure)
    return INCOMPLETE if report.failures else 0


def predict(arguments: Namespace) -> int:
    from mlcore.analysis.export.labelling import choose_model, label_rows
    from mlcore.export.tables import csv_bytes, excel_bytes

    out: Path = arguments.out
    if out.suffix.lower() not in ("", ".csv", ".txt", ".xlsx"):
        raise DataError(f"Labels are written as CSV or Excel, not as {out.suffix}. Give --out a .csv or .xlsx file.")
    inputs = [arguments.analysis, *arguments.files]
    if str(out) != "-":
        check_outputs([out], inputs)
    work = open_inputs([arguments.analysis], arguments.reading)
    model = choose_model(work.dataset, work.analysis, arguments.model)
    sources = tuple(load_sources(arguments.files)) if arguments.files else ()
    with progress_bar("Labelling"):
        labelled = label_rows(work.dataset, model.problem, model.method, sources, work.analysis.reading)
    content = excel_bytes({"Labels": labelled.table}) if out.suffix.lower() == ".xlsx" else csv_bytes(labelled.table)
    if str(out) == "-":
        sys.stdout.buffer.write(content)
    else:
        write_files({out: content}, inputs)
    say(labelled.finding)
    return 0
