"""One function per command. Streamlit, Plotly and scikit-learn load only in those that use them."""

import sys
from argparse import Namespace
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from mlcore.analysis.cluster import on_cluster
from mlcore.analysis.work import Work
from mlcore.cli.arguments import EVERY_INTERFACE
from mlcore.cli.terminal import progress_bar, write_files
from mlcore.data.errors import DataError
from mlcore.data.options import ReadOptions
from mlcore.export.saved import open_files
from mlcore.reading.read import load_sources
from mlcore.reading.summary import describe
from mlcore.runtime.paths import app_folder

INCOMPLETE = 3
LOOPBACK = ("localhost", "127.0.0.1")


def serve(arguments: Namespace) -> int:
    from streamlit.web import cli

    from mlcore.ui.offline import stop_address_lookups
    from mlcore.ui.session import Session

    stop_address_lookups()
    if arguments.files:
        Session.opening = _open(arguments.files, arguments.reading)
    if arguments.host not in (None, *LOOPBACK):
        _say("Labelweave has no login: anyone who can reach this address can use it, and see the files it opened on.")
    with _cluster(arguments.dask):
        cli.main(["run", str(app_folder() / "app.py"), *server_flags(arguments)], standalone_mode=False)
    return 0


def server_flags(arguments: Namespace) -> list[str]:
    """What to tell Streamlit besides .streamlit/config.toml. The address never changes without the allowed hosts."""
    host = LOOPBACK[1] if arguments.host is None else arguments.host
    names = [*arguments.allow_host, *(LOOPBACK if host in (*LOOPBACK, *EVERY_INTERFACE) else [host])]
    flags = [f"--server.address={host or '0.0.0.0'}", *(f"--server.allowedHosts={name}" for name in names)]
    if host not in LOOPBACK:
        flags.append(f"--browser.serverAddress={names[0]}")
    if arguments.port:
        flags.append(f"--server.port={arguments.port}")
    return flags + ["--server.headless=true"] * arguments.no_browser


def inspect(arguments: Namespace) -> int:
    print(describe(_open(arguments.files, arguments.reading).dataset))
    return 0


def run(arguments: Namespace) -> int:
    from mlcore.export.bundle import bundle
    from mlcore.export.report import build_report

    if arguments.out.exists() and not arguments.out.is_dir():
        raise DataError(f"{arguments.out} is a file. Give --out a folder.")
    work = _open([arguments.analysis], arguments.reading)
    with _cluster(arguments.dask), progress_bar("Computing"):
        report = build_report(work, {other.key: other for other in work.saved_with or ()}, arguments.rows)
        files = bundle(work, report)
    write_files({arguments.out / name: content for name, content in files.items()})
    print(f"Wrote {arguments.out / 'report.html'} and {len(files) - 1} more files.")
    for failure in report.failures:
        _say(failure)
    return INCOMPLETE if report.failures else 0


def predict(arguments: Namespace) -> int:
    from mlcore.analysis.export.labelling import choose_model, label_rows
    from mlcore.export.tables import csv_bytes, excel_bytes

    out: Path = arguments.out
    if out.suffix.lower() not in ("", ".csv", ".txt", ".xlsx"):
        raise DataError(f"Labels are written as CSV or Excel, not as {out.suffix}. Give --out a .csv or .xlsx file.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in (arguments.analysis, *arguments.files)):
        raise DataError(f"{out} is one of the input files. Give --out another name.")
    work = _open([arguments.analysis], arguments.reading)
    model = choose_model(work.dataset, work.analysis, arguments.model)
    sources = tuple(load_sources(arguments.files)) if arguments.files else ()
    with progress_bar("Labelling"):
        labelled = label_rows(work.dataset, model.problem, model.method, sources, work.analysis.reading)
    content = excel_bytes({"Labels": labelled.table}) if out.suffix.lower() == ".xlsx" else csv_bytes(labelled.table)
    if str(out) == "-":
        sys.stdout.buffer.write(content)
    else:
        write_files({out: content})
    _say(labelled.finding)
    return 0


def _open(paths: list[Path], reading: ReadOptions) -> Work:
    with progress_bar("Reading"):
        work = open_files(load_sources(paths), reading)
    if work.saved_with is not None and reading != ReadOptions():
        raise DataError(f"{paths[0]} holds its own reading choices. Leave out the reading options.")
    return work


def _cluster(address: str | None) -> AbstractContextManager[None]:
    return on_cluster(address) if address else nullcontext()


def _say(message: str) -> None:
    print(message, file=sys.stderr)
