"""Files in, a Dataset out."""

import copy
import os
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mlcore.data import limits
from mlcore.data.dataset import Dataset
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.options import ReadOptions
from mlcore.data.schema import Schema, TableLink
from mlcore.data.source import Source
from mlcore.reading.combine.declare import declare, from_edge_table
from mlcore.reading.combine.join import join
from mlcore.reading.combine.stack import stack_alike
from mlcore.reading.decode.dataset import apply
from mlcore.reading.formats.archive import is_clutter
from mlcore.reading.formats.detect import read_parts
from mlcore.reading.infer.links import find_links, find_repeats
from mlcore.reading.infer.schema import infer
from mlcore.reading.spelling import SPLITS, natural, split_named
from mlcore.reading.table import DeclaredHierarchy, Part, Table
from mlcore.runtime.digest import digest
from mlcore.runtime.phrases import counted
from mlcore.runtime.progress import step

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def read_dataset(paths: Paths, labels: Sequence[str] | None = None, **options: Any) -> Dataset:
    """Read a file, several files or a folder as one dataset.

    Parameters
    ----------
    paths : path or iterable of paths
    labels : sequence of str, optional
        The label columns. Without it they are inferred.
    **options
        The other fields of `ReadOptions`.

    Returns
    -------
    Dataset
        What was decided is in its `notes` and its `schema`.

    Raises
    ------
    DataError
        For input that cannot be used, and its subclass `Question` for input that can be read in several ways.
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
    with step(0.7, 1, "finding the labels"), ThreadPoolExecutor(1) as spare_core:
        spare_core.submit(digest, sources)  # each keeps its digest, which the dataset's is made from
        repeats = find_repeats([part for part in parts if isinstance(part, Table)], log)
        tables = _stacked(parts, repeats, log)
        links = find_links(tables, log)
        table = _joined(parts, tables, links, log)
        schema = infer(table, log)
        schema = schema.replace(links=links, options=schema.options.replace(skip_files=repeats))
        return _applied(table, schema, sources)


def read_by_schema(sources: Iterable[Source], schema: Schema) -> Dataset:
    """Read the files that a Schema was made for, with no guessing."""
    sources, log = list(sources), Log(schema.options.replace(decimal=None), layouts=copy.deepcopy(schema.layouts))
    parts = read_parts(sources, log)
    table = _joined(parts, _stacked(parts, schema.options.skip_files or (), log), schema.links, log)
    return _applied(table, schema, sources)


def _stacked(parts: Sequence[Part], repeats: Sequence[str], log: Log) -> list[Table]:
    tables = stack_alike([part for part in parts if isinstance(part, Table) and part.file not in repeats], log)
    if tables:
        return tables
    if found := next((part for part in parts if isinstance(part, DeclaredHierarchy)), None):
        raise DataError(
            f"{found.file} lists {counted(len(found.classes), 'class', 'classes')} with "
            f"{counted(len(found.edges), 'link')}, but no rows. Add the file that holds the data."
        )
    raise DataError("No file with rows is left to read. Add the file that holds the data.")


def _joined(parts: Sequence[Part], tables: Sequence[Table], links: Sequence[TableLink], log: Log) -> Table:
    edges = [from_edge_table(tables[link.table], link) for link in links if link.use == "edges"]
    return declare(join(tables, links, log), [*parts, *edges], log)


def _applied(table: Table, schema: Schema, sources: Sequence[Source]) -> Dataset:
    stem = re.sub(r"\.\w+$", "", table.file) or table.file
    name = stem if table.split is None else re.sub(rf"(?i)[ ._-]*({'|'.join(SPLITS)})$", "", stem)
    return apply(table, schema, name or stem).known_as(sources, schema.model_dump_json(exclude={"decisions"}))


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
