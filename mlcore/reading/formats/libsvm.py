"""LIBSVM's multi-label text, and the extreme-classification form, which starts with "rows features labels"."""

import io
import re
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from mlcore.data import limits
from mlcore.data.errors import DataError
from mlcore.reading.table import Table
from mlcore.runtime.phrases import quoted


def read_libsvm(text: str, file: str) -> Table:
    lines = text.removesuffix("\n").split("\n")
    header = re.fullmatch(r"\s*([0-9]{1,18}) +([0-9]{1,18}) +([0-9]{1,18})\s*", lines[0])
    declared = [int(count) for count in header.groups()] if header else []
    for what, count in zip(("rows", "sparse features", "labels"), declared, strict=False):
        limits.check(what, count, file)
    # A row with no label and no feature is a blank line or one space, which scikit-learn would skip.
    rows = {
        number: line.replace(", ", ",") if line.strip() else "0:0"
        for number, line in enumerate(lines, 1)
        if not (header and number == 1)
        and not line.startswith("#")
        and (line.strip() or line == " " or (header and number <= declared[0] + 1))
    }
    X, tags = _load(rows, file)
    if header and declared[0] != X.shape[0]:
        raise DataError(
            f"{file} declares {declared[0]:,} rows but has {X.shape[0]:,}. Check that the file is complete."
        )
    limits.check("sparse features", X.shape[1] - 1, file)
    flat = np.fromiter(chain.from_iterable(tags), float)
    row_of = np.repeat(np.arange(len(tags)), [len(row) for row in tags])
    numbers = list(rows)
    wrong = ~np.isfinite(flat) | (flat != np.round(flat))
    if header:
        wrong |= (flat < 0) | (flat >= declared[2])
        if X.nnz and X.indices.max() >= declared[1]:
            raise DataError(
                f"{file} declares {declared[1]:,} features but uses number {X.indices.max():,}. Correct line 1."
            )
        X.resize(X.shape[0], declared[1])
    if wrong.any():
        which = f"a label from 0 to {declared[2] - 1:,}" if header else "a label's number"
        raise DataError(
            f"{file}, line {numbers[row_of[wrong][0]]:,}: {flat[wrong][0]:g} is not {which}. Correct the row."
        )
    ids = np.arange(declared[2]) if header else np.unique(flat)
    limits.check("labels", len(ids), file)
    Y = sparse.csr_array((np.ones(len(flat)), (row_of, np.searchsorted(ids, flat))), shape=(len(tags), len(ids))) > 0
    first = 0 if header or (X.indices == 0).any() else 1
    labels = tuple(str(int(label)) for label in ids)
    names = (*(f"x{j}" for j in range(first, X.shape[1])), *labels)
    matrix = sparse.hstack([X[:, first:], Y], format="csr", dtype=float)
    frame = pd.DataFrame(index=pd.RangeIndex(len(tags)))
    return Table(
        file,
        frame,
        matrix,
        names,
        labels=labels,
        typed=True,
        numbered=True,
        locate=lambda row: f"{file}, line {numbers[row]:,}",
    )


def _load(rows: dict[int, str], file: str) -> tuple[sparse.csr_array, list[tuple[float, ...]]]:
    try:
        X, tags = load_svmlight_file(io.BytesIO("\n".join(rows.values()).encode()), multilabel=True, zero_based=True)
    except (ValueError, OverflowError, IndexError) as error:
        numbers = list(rows)
        if len(numbers) > 1:  # scikit-learn does not say which line failed
            for half in (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]):
                _load({number: rows[number] for number in half}, file)
        raise DataError(
            f"{file}, line {numbers[0]:,}: {quoted(rows[numbers[0]])} is not “labels index:value …” with rising "
            f"indices ({str(error)[:80].rstrip('.')}). Correct or remove the row."
        ) from None
    X.eliminate_zeros()
    return sparse.csr_array(X), tags
