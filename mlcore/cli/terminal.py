"""Progress bars, and files that are written whole or not at all."""

import errno
import os
import secrets
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mlcore.runtime.progress import Monitor, watching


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


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its place, and only then move them all there."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            target = path.resolve()
            if target.exists() and not target.is_file():
                raise OSError(errno.EEXIST, "It is there already and is not a regular file", str(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".labelweave-{secrets.token_hex(8)}")
            # A file that was private stays private.
            drafts[target].touch(target.stat().st_mode & 0o777 if target.exists() else 0o666, exist_ok=False)
            with drafts[target].open("wb") as draft:
                draft.write(content)
                draft.flush()
                os.fsync(draft.fileno())
        for target, draft_path in drafts.items():
            draft_path.replace(target)
    finally:
        for draft_path in drafts.values():
            draft_path.unlink(missing_ok=True)
