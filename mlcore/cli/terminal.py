"""What commands share: progress bars, messages, their inputs, and files that are written whole or not at all."""

import errno
import os
import secrets
import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from mlcore.data.errors import DataError
from mlcore.data.options import ReadOptions
from mlcore.runtime.progress import Monitor, watching

if TYPE_CHECKING:
    from mlcore.analysis.work import Work


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[None]:
    """Show the enclosed code's progress on a terminal, and make Ctrl-C stop its threads too."""
    look = "{desc} {percentage:3.0f}%|{bar:30}| {elapsed}{postfix}"
    with tqdm(desc=title, total=1.0, bar_format=look, disable=None, leave=False, miniters=0) as bar:

        def redraw(monitor: Monitor) -> None:
            bar.set_postfix_str(monitor.text, refresh=False)
            bar.n = min(monitor.fraction, 1.0)
            bar.update(0)

        def interrupt(*_: Any) -> None:
            monitor.stop.set()
            raise KeyboardInterrupt

        monitor = Monitor(on_change=redraw)
        before = signal.signal(signal.SIGINT, interrupt)
        try:
            with watching(monitor):
                yield
        finally:
            signal.signal(signal.SIGINT, before)


def open_inputs(paths: Sequence[Path], reading: ReadOptions) -> "Work":
    """Data files, or one saved analysis."""
    from mlcore.export.saved import open_files
    from mlcore.reading.read import load_sources

    with progress_bar("Reading"):
        work = open_files(load_sources(paths), reading)
    if work.saved_with is not None and reading != ReadOptions():
        raise DataError(f"{paths[0]} holds its own reading choices. Leave out the reading options.")
    return work


def check_outputs(outputs: Iterable[Path], inputs: Sequence[Path]) -> None:
    """Refuse an output that is an input, under any name, or that cannot be written. It leaves nothing behind."""
    given = [file for path in inputs for file in (path, *path.rglob("*")) if file.is_file()]
    for path in outputs:
        target = path.resolve()
        with _naming(path):
            if target.exists() and not target.is_file():
                raise OSError(errno.EEXIST, "It is there already and is not a regular file")
            if target.exists() and any(map(target.samefile, given)):
                raise DataError(f"{path} is one of the input files. Give --out another name.")
            with tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())) as probe:
                probe.write(b"Is there room?")


def write_files(files: Mapping[Path, bytes | Iterable[bytes]], inputs: Sequence[Path]) -> None:
    """Write every file beside its place, and only then move them all there. None may be one of `inputs`."""
    check_outputs(files, inputs)
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            target = path.resolve()
            with _naming(path):
                target.parent.mkdir(parents=True, exist_ok=True)
                drafts[target] = target.with_name(f".labelweave-{secrets.token_hex(8)}")
                # A file that was private stays private.
                drafts[target].touch(target.stat().st_mode & 0o777 if target.exists() else 0o666, exist_ok=False)
                with drafts[target].open("wb") as draft:
                    draft.writelines([content] if isinstance(content, bytes) else content)
                    draft.flush()
                    os.fsync(draft.fileno())
        for target, draft_path in drafts.items():
            draft_path.replace(target)
    finally:
        for draft_path in drafts.values():
            draft_path.unlink(missing_ok=True)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A full disk names no file, and other failures would name a draft that the user never asked for."""
    try:
        yield
    except OSError as error:
        if error.errno is None:  # not the system's, so it comes from whatever makes the content
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
