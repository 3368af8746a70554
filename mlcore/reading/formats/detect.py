"""Which reader a file goes to. Its content decides, and its extension where the content leaves a doubt."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.reading.formats.archive import is_workbook, unpack
from mlcore.reading.formats.arff import read_arff
from mlcore.reading.formats.delimited import read_delimited
from mlcore.reading.formats.mulan import read_mulan
from mlcore.reading.formats.ontology import read_gaf, read_obo
from mlcore.reading.formats.records import read_json, read_parquet
from mlcore.reading.formats.text import decode
from mlcore.reading.formats.workbook import read_workbook
from mlcore.reading.table import DeclaredHierarchy, Table
from mlcore.runtime.progress import track

_LIBSVM = re.compile(r"(?:#.*\n)*+(?:[0-9]+ [0-9]+ [0-9]+ *\n|(?:[-+0-9, ]*\n)*+(?:[-+0-9., ]* )?[0-9]+:[-+.0-9e]+\s)")


def read_parts(sources: Iterable[Source], log: Log) -> list[Table | DeclaredHierarchy]:
    """What the files hold, in their order, with MATLAB files last."""
    files = unpack(sources)
    matlab = [file for file in files if file.content.startswith(b"MATLAB ") or _suffix(file) == ".mat"]
    parts = [_read(file, log) for file in track([file for file in files if file not in matlab])]
    if matlab:
        from mlcore.reading.formats.matlab import read_matlab  # slow to import, like the LIBSVM reader

        parts += read_matlab(matlab, log)
    return parts


def _suffix(source: Source) -> str:
    return PurePath(source.name).suffix.lower()


def _read(source: Source, log: Log) -> Table | DeclaredHierarchy:
    file, suffix = source.name, _suffix(source)
    if not source.content:
        raise DataError(f"{file} is empty. Save or download it again.")
    if source.content.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in source.content):
        return read_parquet(source, log)
    if is_workbook(source):
        return read_workbook(source, log)
    if source.content.startswith(b"\xd0\xcf\x11\xe0"):
        raise DataError(f"{file} is an old or password-protected Office file. Save it as .xlsx without a password.")
    text = decode(source, log)
    start = text[:100_000].lstrip("\n")
    if suffix == ".arff" or re.match(r"(?i)(?:\s*+%.*+)*+\s*+@relation", start):
        return read_arff(text, file, log)
    if suffix == ".xml" or re.match(r"\s*<(\?xml|labels)", start):
        return read_mulan(text, file)
    if suffix == ".obo" or start.startswith("format-version:"):
        return read_obo(text, file, log)
    if suffix == ".gaf" or start.startswith("!gaf-version"):
        return read_gaf(text, file, log)
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\[?\s*+\{\s*+"', start):
        return read_json(text, file, log)
    if suffix in (".svm", ".libsvm") or (_LIBSVM.match(start) and (":" in start or start.count("\n") < 2)):
        from mlcore.reading.formats.libsvm import read_libsvm

        return read_libsvm(text, file)
    return read_delimited(text, source, log)
