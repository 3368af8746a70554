"""One function per command. Streamlit, Plotly and scikit-learn load only in those that use them."""

from argparse import Namespace

from mlcore.analysis.cluster import on_cluster
from mlcore.cli.inputs import open_work
from mlcore.cli.serve import serve as serve
from mlcore.cli.terminal import check_outputs, progress_bar, say, write_files
from mlcore.data.errors import DataError
from mlcore.reading.summary import describe

INCOMPLETE = 3


def inspect(arguments: Namespace) -> int:
    print(describe(open_work(arguments.files, arguments.reading, to_fit=False).dataset))
    return 0


def run(arguments: Namespace) -> int:
    from mlcore.export.bundle import bundle
    from mlcore.export.report import build_report

    if arguments.out.exists() and not arguments.out.is_dir():
        raise DataError(f"{arguments.out} is a file. Give --out a folder.")
    # The tables' names are known only once they are computed, so any that is there already may be replaced.
    outputs = [arguments.out / "report.html", arguments.out / "tables.xlsx", *arguments.out.glob("tables/*.csv")]
    check_outputs(outputs, [arguments.analysis])
    work = open_work([arguments.analysis], arguments.reading)
    with on_cluster(arguments.dask), progress_bar("Computing"):
        report = build_report(work, {other.key: other for other in work.saved_with or ()}, arguments.rows)
        files = bundle(work, report)
    write_files({arguments.out / name: content for name, content in files.items()}, [arguments.analysis])
    print(f"Wrote {arguments.out / 'report.html'} and {len(files) - 1} more files.")
    for failure in report.failures:
        say(failure)
    return INCOMPLETE if report.failures else 0


def train(arguments: Namespace) -> int:
    from mlcore.cli import models

    return models.train(arguments)


def predict(arguments: Namespace) -> int:
    from mlcore.cli import models

    return models.predict(arguments)


def evaluate(arguments: Namespace) -> int:
    from mlcore.cli import models

    return models.evaluate(arguments)
