"""Which reader a file goes to. Its content decides, and its extension where the content leaves a doubt."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from pathlib import PurePath

from mlcore.data import limits
from mlcore.data.decisions import Log
from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.reading.formats.archive import is_workbook, unpack
from mlcore.reading.formats.arff import read_arff
from mlcore.reading.formats.delimited import read_delimited
from mlcore.reading.formats.lines import read_fasttext, read_names
from mlcore.reading.formats.mulan import read_mulan
from mlcore.reading.formats.ontology import read_gaf, read_obo
from mlcore.reading.formats.records import read_json, read_parquet
from mlcore.reading.formats.text import as_utf8
from mlcore.reading.formats.workbook import read_workbook
from mlcore.reading.table import Part
from mlcore.runtime.progress import track

_LIBSVM = re.compile(r"(?:#.*\n)*+(?:[0-9]+ [0-9]+ [0-9]+ *\n|(?:[-+0-9, ]*\n)*+(?:[-+0-9., ]* )?[0-9]+:[-+.0-9e]+\s)")
_NO_DATA = {
    rb"%PDF-": "a PDF document. Export the table from the program that made it",
    rb"(?is)(\xef\xbb\xbf)?\s*+(<\?xml[^>]*>\s*+)?<(!doctype html|html|head|table)": "a web page. Get the raw file",
    rb"version https://git-lfs": "a Git LFS pointer, not the data that it points to. Run git lfs pull",
}


def read_parts(sources: Iterable[Source], log: Log) -> list[Part]:
    """What the files hold, in their order, with MATLAB files last."""
    files = unpack(sources)
    for file, (start, what) in product(files, _NO_DATA.items()):
        if re.match(start, file.content):
            raise DataError(f"{file.name} is {what}.")
    matlab = [file for file in files if file.content.startswith(b"MATLAB ") or _suffix(file) == ".mat"]
    given, parts = dict(log.layouts), []
    for file in track([file for file in files if file not in matlab]):
        own = replace(log, options=log.options.replace(**given.get(file.name, {})))
        parts.append(_read(file, len(files) > 1, own))
    if matlab:
        from mlcore.reading.formats.matlab import read_matlab  # slow to import, like the LIBSVM reader

        parts += read_matlab(matlab, log)
    return parts


def _suffix(source: Source) -> str:
    return PurePath(source.name).suffix.lower()


def _read(source: Source, has_company: bool, log: Log) -> Part:
    file, suffix = source.name, _suffix(source)
    if not source.content:
        raise DataError(f"{file} is empty. Save or download it again.")
    if source.content.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in source.content):
        return read_parquet(source, log)
    if is_workbook(source):
        return read_workbook(source, log)
    content = as_utf8(source, log)
    limits.check_lines(content, file)
    start, text = content[:100_000].decode(errors="ignore").lstrip("\n"), content.decode
    if suffix == ".arff" or re.match(r"(?i)(?:\s*+%.*+)*+\s*+@relation", start):
        return read_arff(text(), file, log)
    if suffix == ".xml" or re.match(r"\s*<(\?xml|labels)", start):
        return read_mulan(text(), file)
    if suffix == ".obo" or start.startswith("format-version:"):
        return read_obo(text(), file, log)
    if suffix == ".gaf" or re.match(r"(?:!.*\n)*?!\s*gaf-version", start):
        return read_gaf(text(), file, log)
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\[?\s*+\{\s*+"', start):
        return read_json(text(), file, log)
    if re.match(r"__label__|[^\n\t,]* __label__", start):
        return read_fasttext(text(), file)
    if has_company and suffix == ".txt" and not log.expected and (names := read_names(text(), file)):
        return names
    if suffix in (".svm", ".libsvm") or (_LIBSVM.match(start) and (":" in start or start.count("\n") < 2)):
        from mlcore.reading.formats.libsvm import read_libsvm

        return read_libsvm(text(), file)
    return read_delimited(content, file, log)
