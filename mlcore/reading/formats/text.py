"""Bytes as text, and text as arrays of tokens."""

import re
import unicodedata
from collections.abc import Callable

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.data.decisions import Log
from mlcore.data.errors import DataError, Question
from mlcore.data.source import Source
from mlcore.runtime.phrases import listed, quoted

ENCODINGS = {
    "utf-8": "UTF-8",
    "windows-1252": "Western European (Windows-1252)",
    "windows-1250": "Central European (Windows-1250)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "mac-roman": "Mac Roman",
    "gb18030": "Chinese (GB18030)",
    "shift_jis": "Japanese (Shift JIS)",
    "euc-kr": "Korean (EUC-KR)",
    "utf-16le": "UTF-16",
}


def encoding_of(content: bytes) -> str:
    if content.isascii() and b"\0" not in content[:1000]:  # UTF-16 has zeros
        return "utf-8"
    found = chardet.detect(content, max_bytes=len(content), encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    return "utf-8" if found in (None, "ascii") else found.lower()


def as_utf8(source: Source, log: Log) -> bytes:
    """The file's text in UTF-8, with \\n for every line end. Plain ASCII, as most large files are, is not copied."""
    file, content = source.name, source.content
    encoding = log.options.encoding or encoding_of(content)
    if log.options.encoding or encoding != "utf-8" or not content.isascii():
        content = _decoded(source, encoding, log).encode()
    if b"\0" in content:
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise DataError(
            f"{file}, line {line:,} holds a NUL byte, so the file is binary or damaged. "
            "Save it as CSV, Excel, Parquet, JSON Lines or ARFF."
        )
    if not content or content.isspace():
        raise DataError(f"{file} is empty. Save or download it again.")
    log.settle(file, encoding=encoding)
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content


def _decoded(source: Source, encoding: str, log: Log) -> str:
    file = source.name
    try:
        text = source.content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        question = f"{file} is binary, damaged, or text in another encoding than {encoding}. Which does it have?"
        raise Question(question, "encoding", ENCODINGS) from None
    if log.options.encoding or not encoding.startswith("utf-8"):
        odd = re.search(r"[^\0-\x7f]", text)
        words = re.findall(r"[^,;\t\r\n]+", text[max(odd.start() - 20, 0) : odd.start() + 60]) if odd else []
        shown = f", which gives {listed([word for word in words if not word.isascii()][:2])}" if odd else ""
        answers = {encoding: ENCODINGS.get(encoding, encoding)} | ENCODINGS
        log.note(f"{file} is read as {encoding}{shown}.", "encoding", encoding, answers, not encoding.startswith("utf"))
    return unicodedata.normalize("NFC", text)


def lines_of(text: str) -> tuple[pa.Array, np.ndarray]:
    """The lines that are not blank, trimmed, and their positions from 0."""
    lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten())
    filled = np.flatnonzero(pc.binary_length(lines).to_numpy())
    return lines.take(filled), filled


def lengths(lists: pa.Array) -> np.ndarray:
    return pc.list_value_length(lists).fill_null(0).to_numpy()


def mask(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def numbers(tokens: pa.Array, dtype: pa.DataType, place: Callable[[int], str]) -> np.ndarray:
    """The tokens as finite numbers or NaN. `place` says where the token at a position stands."""
    try:
        values = tokens.cast(dtype).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        low, high = 0, len(tokens)
        while high - low > 1:  # Arrow does not say which token failed
            middle = (low + high) // 2
            try:
                tokens[low:middle].cast(dtype)
                low = middle
            except pa.ArrowInvalid:
                high = middle
    else:
        if not np.isinf(values).any():
            return values
        low = int(np.isinf(values).argmax())
    expected = "a column number" if pa.types.is_integer(dtype) else "a finite number"
    raise DataError(f"{place(low)}: {quoted(tokens[low].as_py())} is not {expected}. Correct it or remove the row.")
