"""Files in, a Dataset out."""

import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data.dataset import Dataset
from mlcore.data.formats.arff import read_arff
from mlcore.data.formats.matlab import read_matlab
from mlcore.data.formats.mulan import read_mulan
from mlcore.data.formats.text import decode
from mlcore.data.hierarchy import close_upward, from_edges
from mlcore.data.labels import Labels
from mlcore.data.options import ReadOptions
from mlcore.data.reading import Log
from mlcore.data.source import Source
from mlcore.data.table import Table, Taxonomy, split_named


def read_dataset(paths: Any, labels: Sequence[str] | None = None, **options: Any) -> Dataset:
    files = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    files = [file for path in files for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    if len(files) == 1 and files[0].suffix == ".arff":
        files += list(files[0].parent.glob("*.xml"))[:1]
    return read_sources([Source(file.name, file.read_bytes()) for file in files], ReadOptions(labels=labels, **options))


def read_sources(sources: Iterable[Source], options: ReadOptions | None = None) -> Dataset:
    sources = list(sources)
    log = Log(options or ReadOptions())
    mats = [source for source in sources if source.name.endswith(".mat")]
    parts = read_matlab(mats, log) if mats else []
    for source in sources:
        if source.name.endswith(".arff"):
            parts.append(read_arff(decode(source, log), source.name, log))
        elif source.name.endswith(".xml"):
            parts.append(read_mulan(decode(source, log), source.name))
        elif source not in mats:
            gz = "gzip" if source.name.endswith(".gz") else None
            parts.append(Table(source.name, pd.read_csv(io.BytesIO(source.content), compression=gz)))
    tables = [part for part in parts if isinstance(part, Table)]
    first = tables[0]
    taxonomy = next((part for part in parts if isinstance(part, Taxonomy)), first.taxonomy)
    frame = pd.concat([table.frame for table in tables], ignore_index=True)
    matrix = None if first.matrix is None else sparse.vstack([table.matrix for table in tables], format="csr")
    table = Table(first.file, frame, matrix, first.matrix_names, first.order)
    names = log.options.labels or (taxonomy.classes if taxonomy and taxonomy.names_columns else first.labels)
    chosen = set(names or [name for name in frame if frame[name].dropna().isin([0, 1]).all()])
    names = [name for name in table.columns if name in chosen]
    if first.taxonomy:
        tags = frame[names[0]].explode()
        codes, found = pd.factorize(tags)
        on = sparse.csr_array((np.ones(len(codes)), (tags.index, codes)), shape=(len(frame), len(found)))
        labels = Labels.of(on > 0, list(found))
    else:
        labels = Labels.of(frame[names].replace(-1, 0) if matrix is None else table.block(names), names)
    graph = None
    if taxonomy and taxonomy.edges and log.options.hierarchy:
        graph = from_edges(taxonomy.edges, taxonomy.classes, taxonomy.root)
        labels = close_upward(labels, graph)
    rest = [name for name in table.columns if name not in chosen]
    splits = [split_named(table.file) for table in tables]
    split = np.repeat(splits, [len(table) for table in tables]) if len(tables) > 1 and all(splits) else None
    rows = pd.RangeIndex(1, len(frame) + 1).astype(str)
    features = frame[rest] if matrix is None else table.block(rest)
    return Dataset(
        Path(first.file).stem, features, labels, rows, () if matrix is None else tuple(rest), graph, split=split
    )
