"""How much the readers take. Each limit is checked before the memory is spent."""

import numpy as np

from mlcore.data.errors import DataError

LIMITS = {
    "bytes": 1_000_000_000,
    "unpacked bytes": 2_000_000_000,
    "files": 100,
    "rows": 5_000_000,
    "columns": 50_000,
    "sparse features": 1_000_000,
    "filled cells": 400_000_000,
    "labels": 50_000,
    "ontology terms": 500_000,
    "levels": 100,
    "ancestor links": 10_000_000,
}
ALWAYS_UNPACKED = 200_000_000
MOST_RATIO = 200


def check(what: str, count: int, file: str) -> None:
    """Refuse `count` of `what` if it is past the limit."""
    if count > LIMITS[what]:
        raise DataError(f"{file} has {count:,} {what}, and the limit is {LIMITS[what]:,}. Use a part of the data.")


def check_dense(rows: int, columns: int, file: str) -> None:
    """Refuse a table that is too large to hold cell by cell."""
    check("rows", rows, file)
    check("columns", columns, file)
    check("filled cells", rows * columns, file)


def check_lines(text: bytes, file: str) -> None:
    """Refuse a text of too many rows before it is cut up. Headers and comments have some room."""
    codes, block = np.frombuffer(text, np.uint8), 1 << 18  # several times faster than bytes.count
    lines = sum(int(np.count_nonzero(codes[at : at + block] == ord("\n"))) for at in range(0, len(codes), block))
    if lines > LIMITS["rows"] + 1000:
        check("rows", lines, file)


def check_unpacked(unpacked: int, packed: int, file: str) -> None:
    """Refuse what unpacks to too much, or to far more than real data of its packed size does."""
    check("unpacked bytes", unpacked, file)
    if unpacked > max(ALWAYS_UNPACKED, MOST_RATIO * packed):
        raise DataError(
            f"{file} unpacks to more than {MOST_RATIO} times its size, and the limit for such a file is "
            f"{ALWAYS_UNPACKED:,} bytes. If it is real data, save it without compression."
        )
