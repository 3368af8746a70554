"""Files in, a Dataset out."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mlcore.data import limits
from mlcore.data.dataset import Dataset
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.reading.combine.join import join
from mlcore.reading.combine.stack import stack_alike
from mlcore.reading.edge_table import as_taxonomy
from mlcore.reading.formats.archive import is_clutter
from mlcore.reading.formats.detect import read_parts
from mlcore.reading.infer.assemble import assemble
from mlcore.reading.names import SPLITS, natural, split_named
from mlcore.reading.table import DeclaredHierarchy, Table
from mlcore.runtime.phrases import counted, listed
from mlcore.runtime.progress import step

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def read_dataset(paths: Paths, labels: Sequence[str] | None = None, **options: Any) -> Dataset:
    """Read a file, several files or a folder as one dataset.

    `labels` names the label columns; without it they are inferred. `options` are the other fields of `ReadOptions`.
    What was decided is in the result's `notes`. Raises `DataError` for input that cannot be used, and its subclass
    `Question` for input that can be read in several ways.
    """
    try:
        chosen = ReadOptions.model_validate({"labels": (labels,) if isinstance(labels, str) else labels, **options})
    except ValidationError as error:
        problem = error.errors()[0]
        raise DataError(f"The option {problem['loc'][0]} cannot be used: {problem['msg']}.") from None
    return read_sources(load_sources(paths), chosen)


def load_sources(paths: Paths) -> list[Source]:
    """The files at these paths. A folder gives its files, and ARFF files bring the XML that is named after them."""
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    try:
        files = [file for path in given for file in (_folder(path) if path.is_dir() else [path])]
        if files and all(file.suffix.lower() == ".arff" for file in files):
            files += _label_file(files[0])
        for file in files:
            limits.check("bytes", file.stat().st_size, file.name)
        return [Source(file.name, file.read_bytes()) for file in files]
    except OSError as error:
        raise DataError(f"{error.filename} cannot be opened: {error.strerror}. Check the path.") from None


def read_sources(sources: Iterable[Source], options: ReadOptions | None = None) -> Dataset:
    """Read files that are already in memory. Nothing else is opened, whatever they say."""
    sources, log = list(sources), Log(options or ReadOptions())
    if not sources:
        raise DataError("There is no file to read. Give at least one.")
    with step(0, 0.7, "parsing"):
        parts = read_parts(sources, log)
    with step(0.7, 1, "finding the labels"):
        tables = stack_alike([part for part in parts if isinstance(part, Table)], log)
        taxonomies = [part for part in parts if isinstance(part, DeclaredHierarchy)]
        for table in tables[::-1]:
            if len(tables) > 1 and (taxonomy := as_taxonomy(table, log)):
                taxonomies.append(taxonomy)
                tables.remove(table)
        if not tables:
            found = taxonomies[0]
            raise DataError(
                f"{found.file} lists {counted(len(found.classes), 'class', 'classes')} with "
                f"{counted(len(found.edges), 'link')}, but no rows. Add the file that holds the data."
            )
        table, key = join(tables, log)
        table = _declare(table, taxonomies, log)
        return assemble(_title(table.file, table.split is not None), table, key, log).known_as(sources, log.options)


def _declare(table: Table, taxonomies: list[DeclaredHierarchy], log: Log) -> Table:
    """The table with what the other files say about its labels."""
    linked = [taxonomy for taxonomy in taxonomies if taxonomy.edges]
    listing = [taxonomy for taxonomy in taxonomies if taxonomy.names_columns]
    if len(linked) > 1 or len(listing) > 1:
        raise DataError(
            f"{listed(taxonomy.file for taxonomy in taxonomies)} each describe the labels. Keep one of them."
        )
    if listing and not log.options.labels:
        wanted, columns = set(listing[0].classes), set(table.columns)
        if (missing := [name for name in listing[0].classes if name not in columns]) and (
            wanted & columns or not linked
        ):
            raise DataError(
                f"{listing[0].file} names labels that are not columns of {table.file}: {listed(missing)}. "
                "Check that the files belong together."
            )
        if not missing:
            overruled = (
                ", which overrules the -C in the ARFF file" if table.labels and set(table.labels) != wanted else ""
            )
            log.note(f"The labels are the {counted(len(wanted), 'column')} named in {listing[0].file}{overruled}.")
            table = replace(table, labels=tuple(name for name in table.columns if name in wanted))
    elif table.labels and table.typed and not log.options.labels:
        log.note(f"The labels are those that {table.file} declares.")
    return replace(table, taxonomy=linked[0]) if linked else table


def _title(file: str, is_split: bool) -> str:
    stem = re.sub(r"\.\w+$", "", file) or file
    return (re.sub(rf"(?i)[ ._-]*({'|'.join(SPLITS)})$", "", stem) if is_split else stem) or stem


def _folder(path: Path) -> list[Path]:
    files = [file for file in path.iterdir() if file.is_file() and not is_clutter(file.name)]
    return sorted(
        files, key=lambda file: ([None, "train", "valid", "test"].index(split_named(file.name)), natural(file.name))
    )


def _label_file(arff: Path) -> list[Path]:
    """x.xml for x.arff, x-train.arff or x-sparse.arff."""
    beside = {file.stem.lower(): file for file in arff.parent.iterdir() if file.suffix.lower() == ".xml"}
    stems = (arff.stem.lower(), re.sub(rf"[._-]({'|'.join(SPLITS)}|sparse)$", "", arff.stem.lower()))
    return [beside[stem] for stem in stems if stem in beside][:1]
