"""How much the readers take. Each limit is checked before the memory is spent."""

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
}


def check(what: str, count: int, file: str) -> None:
    """Refuse `count` of `what` if it is past the limit."""
    if count > LIMITS[what]:
        raise DataError(f"{file} has {count:,} {what}, and the limit is {LIMITS[what]:,}. Use a part of the data.")


def check_dense(rows: int, columns: int, file: str) -> None:
    """Refuse a table that is too large to hold cell by cell."""
    check("rows", rows, file)
    check("columns", columns, file)
    check("filled cells", rows * columns, file)
