"""Writing out a workspace as saved analyses, for work whose browser no longer has its cookie."""

from itertools import count
from pathlib import Path

from mlcore.cli.terminal import say, write_files
from mlcore.data.errors import DataError
from mlcore.export.files import file_stem
from mlcore.export.saved import SUFFIX, save
from mlcore.runtime.phrases import counted
from mlcore.workspace.database import FILE, Database, StorageError
from mlcore.workspace.record import Record

INCOMPLETE = 3


def recover(workspace: Path | None, out: Path) -> int:
    """One file for each work of each visitor, under a name that is not yet taken. The workspace is not changed."""
    if workspace is None or not (workspace / FILE).is_file():
        raise DataError(f"There is no workspace in {workspace or 'memory'} to recover. Give --workspace its folder.")
    try:
        database = Database(workspace)
        works = [(who, *stored) for who in database.visitors() for stored in database.headings(who).items()]
    except StorageError as error:
        raise DataError(f"The workspace in {workspace} cannot be read: {error}.") from None
    out.mkdir(0o700, parents=True, exist_ok=True)
    written = 0
    for visitor, key, heading in works:
        try:
            content = save(Record.read(database, visitor, key, heading, token="").work)
        except DataError as error:
            say(str(error))
            continue
        stem = f"{visitor[:6]}-{file_stem(heading.name)}"
        names = (out / (f"{stem}-{copy}{SUFFIX}" if copy > 1 else stem + SUFFIX) for copy in count(1))
        write_files({next(name for name in names if not name.exists()): content}, [])
        written += 1
    print(f"Wrote {counted(written, 'saved analysis', 'saved analyses')} to {out}.")
    return 0 if written == len(works) else INCOMPLETE
