"""The file that `labelweave predict` writes, a batch of rows at a time.

Its columns are the row's name, its labels, a 0/1 and a score per label, the likeliest labels and the input's own.
"""

import codecs
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.analysis.predict.labelling import Labelled, in_place, joined, rounded, score_columns
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.export.tables import EXCEL_ROWS, FORMULA, SIGNED, excel_bytes
from mlcore.reading.new_rows import NewRows
from mlcore.reading.spelling import folded

EXCEL_CELLS = 10_000_000
# Features that are stored as a sparse matrix have no cells of their own to give back.
MOST_OWN_COLUMNS = 2000

_SCORES = np.array([f",{k / 10_000:.4f}" for k in range(10_001)], "S7")


@dataclass(frozen=True)
class Layout:
    """name: the heading of the rows' names. own: the input's columns to give back, whatever their letter case."""

    name: str
    own: tuple[str, ...]
    label_columns: bool
    top: int

    @classmethod
    def of(cls, starts: Sequence[NewRows], own_columns: bool, label_columns: bool, top: int) -> "Layout":
        """From the first rows of each file, since the header is written before the later files are read."""
        name = next((rows.row_names.name for rows in starts if rows.row_names.name), None)
        own: dict[str, None] = {}
        for rows in starts if own_columns else ():
            if rows.features.shape[1] <= MOST_OWN_COLUMNS:
                cells = rows.uploaded.cells.drop(columns=[rows.row_names.name], errors="ignore")
                earlier = set(map(folded, own))
                own |= dict.fromkeys(column for column in map(str, cells) if folded(column) not in earlier)
        return cls(name or "row", tuple(own), label_columns, top)


def csv_chunks(batches: Iterable[Labelled], layout: Layout) -> Iterator[bytes]:
    """pandas would take minutes over the millions of 0s, 1s and scores, so each line's are laid out as bytes."""
    for k, labelled in enumerate(batches):
        before, rest = _outer_columns(labelled, layout)
        if not k:
            header = _quoted(_inert(pa.array(_header(before, labelled, rest, layout), pa.large_string())))
            yield codecs.BOM_UTF8 + ",".join(header.to_pylist()).encode() + b"\n"
        cells = [_cells(column) for _, column in before.items()]
        if layout.label_columns:
            cells.append(_label_cells(labelled))
        cells += [_cells(column) for _, column in rest.items()]
        lines = _joined([_joined(cells, ","), _text("")], "\n")
        yield lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py() or 0].to_pybytes()


def excel_file(batches: Iterable[Labelled], layout: Layout) -> bytes:
    tables, rows = [], 0
    for labelled in batches:
        before, rest = _outer_columns(labelled, layout)
        values = [labelled.on.astype(float), rounded(labelled.probabilities)] if layout.label_columns else []
        middle = [pd.DataFrame(in_place(labelled.rows, each, np.nan)) for each in values]
        own = pd.DataFrame({name: _cells_for_excel(column) for name, column in rest.items()}, rest.index)
        table = pd.concat([before, *middle, own], axis=1).set_axis(_header(before, labelled, rest, layout), axis=1)
        tables.append(table)
        rows += len(table)
        if rows >= EXCEL_ROWS or rows * table.shape[1] > EXCEL_CELLS:
            raise DataError("That many labels are too much for an Excel file. Give --out a .csv file.")
    return excel_bytes({"Labels": pd.concat(tables, ignore_index=True)})


def _outer_columns(labelled: Labelled, layout: Layout) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns before and after those of each label, with a line for every row of the input."""
    rows, uploaded = labelled.rows, labelled.rows.uploaded
    names = pd.Series(rows.row_names.astype("str"), name=layout.name)
    before, rest = (
        part.set_axis(uploaded.positions).reindex(range(uploaded.n_rows))
        for part in (pd.concat([names, joined(labelled.on, labelled.labels)], axis=1), labelled.likeliest(layout.top))
    )
    if layout.own:
        cells = uploaded.cells.rename(columns=str).reset_index(drop=True)
        spelling = {folded(column): column for column in cells}
        wanted = [column if column in cells else spelling.get(folded(column), column) for column in layout.own]
        rest = pd.concat([rest, cells.reindex(columns=wanted)], axis=1)
        rest.columns = distinct([*rest.columns[: -len(wanted)], *layout.own])
    return before, rest


def _header(before: pd.DataFrame, labelled: Labelled, rest: pd.DataFrame, layout: Layout) -> list[str]:
    """A column of the input whose name is taken, such as a label's, gets a number."""
    per_label = [*labelled.labels, *score_columns(labelled.labels)] if layout.label_columns else []
    first = [*before.columns, *per_label]
    return [*first, *distinct([*dict.fromkeys(first), *rest.columns])[len(set(first)) :]]


def _label_cells(labelled: Labelled) -> pa.Array:
    """Each line's 0s, 1s and scores with the commas between them. An empty row has only the commas."""
    count = len(labelled.labels)
    cells = np.empty((len(labelled.on), 9 * count - 1), np.uint8)
    cells[:, : 2 * count - 1 : 2] = labelled.on + np.uint8(ord("0"))
    cells[:, 1 : 2 * count - 1 : 2] = ord(",")
    steps = np.rint(rounded(labelled.probabilities) * 10_000).astype(np.int16).clip(0, 10_000)
    cells[:, 2 * count - 1 :] = np.ascontiguousarray(_SCORES[steps]).view(np.uint8)
    offsets = np.arange(len(cells) + 1, dtype=np.int64) * cells.shape[1]
    lines = pa.LargeStringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(cells))
    line = in_place(labelled.rows, np.arange(len(cells)), -1)
    return lines.take(pa.array(line, mask=line < 0)).fill_null("," * (2 * count - 1))


def _cells(column: pd.Series) -> pa.Array:
    return _quoted(_inert(_strings(column)))


def _cells_for_excel(column: pd.Series) -> pd.Series:
    numeric = pd.api.types.is_numeric_dtype(column.dtype)
    return column if numeric else pd.Series(_strings(column), column.index, "str")


def _strings(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_nested(column.dtype.pyarrow_dtype):
        cells = pa.array(column).to_pylist()
        column = pd.Series(
            [None if cell is None else json.dumps(cell, ensure_ascii=False, default=str) for cell in cells]
        )
    return pa.chunked_array([pa.array(column.astype("str"), pa.large_string())]).combine_chunks().fill_null("")


def _inert(cells: pa.Array) -> pa.Array:
    """`inert_own` for a whole column at once."""
    runs = pc.match_substring_regex(cells, FORMULA)
    if not runs.true_count:
        return cells
    runs = pc.and_not(runs, pc.match_substring_regex(cells, SIGNED))
    return pc.if_else(runs, _joined([_text("'"), cells], ""), cells)


def _quoted(cells: pa.Array) -> pa.Array:
    needs = pc.match_substring_regex(cells, r'[",\r\n]')
    if not needs.true_count:
        return cells
    return pc.if_else(needs, _joined([_text('"'), pc.replace_substring(cells, '"', '""'), _text('"')], ""), cells)


def _joined(parts: list[pa.Array], separator: str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, _text(separator))


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())
