"""The user's own table back, every row in its place, with columns added or with its labels mended."""

import base64
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mlcore.data.dataset import Dataset
from mlcore.data.frames import distinct
from mlcore.data.labels import Labels
from mlcore.data.uploaded import Uploaded
from mlcore.export.label_cells import Mending, rewritten
from mlcore.export.tables import excel_bytes, inert, inert_own

Format = Literal["csv", "xlsx", "parquet"]
FORMATS: dict[Format, str] = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}
# A number that a spreadsheet keeps as it is: no leading zero, as in a postcode, and not too many digits.
_NUMBER = r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?"


@dataclass(frozen=True, eq=False)
class OwnTable:
    """A table to hand back.

    cells: under distinct names. `headings` has the header's own text, where that is blank or repeats itself.
    delimiter: that of the text file from which the columns in `verbatim` came as they were written.
    """

    cells: pd.DataFrame
    headings: Mapping[str, str]
    delimiter: str = ","
    verbatim: frozenset[str] = frozenset()
    has_header: bool = True

    def file(self, form: Format) -> bytes:
        if form == "csv":
            return self.csv()
        return self._excel() if form == "xlsx" else self._parquet()

    def csv(self, header: bool = True) -> bytes:
        """What a text file held comes back as written. Any other text that would start a formula gets an apostrophe."""
        table = self._flattened()
        for j, (name, dtype) in enumerate(table.dtypes.items()):
            if name not in self.verbatim and not pd.api.types.is_numeric_dtype(dtype):
                table.isetitem(j, table.iloc[:, j].astype(object).map(inert_own))
        names = [self.headings.get(name, name) if name in self.verbatim else inert(name) for name in table]
        # With the line end of RFC 4180, Python quotes a cell that holds either of its characters.
        text = table.to_csv(
            index=False, header=header and self.has_header and names, sep=self.delimiter, lineterminator="\r\n"
        )
        return text.encode("utf-8-sig" if header else "utf-8")

    def _excel(self) -> bytes:
        table = self._typed(self._flattened())
        for name in table.select_dtypes("datetimetz"):  # Excel has no time zones
            table[name] = table[name].astype("str")
        return excel_bytes({"Sheet1": table.set_axis([self.headings.get(name, name) for name in table], axis=1)})

    def _parquet(self) -> bytes:
        table, buffer = self._typed(self.cells.copy(deep=False)), io.BytesIO()
        for name, column in table.items():
            if isinstance(column.dtype, pd.SparseDtype):
                table[name] = column.sparse.to_dense()
            elif pd.api.types.is_object_dtype(column):
                try:
                    pa.array(column, from_pandas=True)
                except (pa.ArrowInvalid, pa.ArrowTypeError):  # a sheet's column can mix numbers and text
                    table[name] = column.astype("str")
        # pandas cannot read its own record of a column of lists, so none is kept.
        pq.write_table(pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata(), buffer)
        return buffer.getvalue()

    def _flattened(self) -> pd.DataFrame:
        table = self.cells.copy(deep=False)
        for name, dtype in table.dtypes.items():
            if dtype.kind not in "biufmM" and not isinstance(dtype, pd.StringDtype):
                table[name] = pd.Series([_flat_cell(cell) for cell in table[name]], table.index, object)
        return table

    def _typed(self, table: pd.DataFrame) -> pd.DataFrame:
        """A text file's columns of plain numbers become numbers, and its blanks missing."""
        for name in self.verbatim:
            column = table[name].mask(table[name] == "")
            if column.notna().any() and column.dropna().str.fullmatch(_NUMBER).all():
                column = column.astype("float64" if column.str.contains(".", regex=False).any() else "Int64")
            table[name] = column
        return table


def own_table(dataset: Dataset) -> OwnTable:
    """The table as it was uploaded. A dataset that came from no table gives its features and a 0/1 column per label."""
    return mended_table(dataset, dataset.labels)


def with_columns(uploaded: Uploaded, added: pd.DataFrame) -> OwnTable:
    """The table with these columns after its own. `added` has a line per row that was read; other rows stay blank."""
    cells = uploaded.cells.reset_index(drop=True)
    line = np.full(len(cells), -1)
    line[uploaded.positions] = np.arange(len(added))
    names = distinct([*cells.columns, *map(str, added.columns)])[cells.shape[1] :]
    columns = added.reset_index(drop=True).set_axis(names, axis=1)
    if (line < 0).any():  # whole numbers stay whole beside the blanks
        nullable = {"i": "Int64", "u": "Int64", "b": "boolean"}
        columns = columns.astype({name: nullable.get(dtype.kind, dtype) for name, dtype in columns.dtypes.items()})
    columns = columns.reindex(line).reset_index(drop=True)
    return _as_uploaded(pd.concat([cells, columns], axis=1), uploaded, cells.columns)


def mended_table(dataset: Dataset, labels: Labels, names: Mapping[str, str | None] | None = None) -> OwnTable:
    """The table of `dataset`, as it was read, with `labels` written the way that it writes them.

    names: each label's name in `labels`, or None if it is dropped, where that differs. Equal names are merged.
    """
    uploaded, schema = dataset.uploaded, dataset.schema
    written = [name for block in schema.labels for name in block.columns] if schema else []
    if not (uploaded and schema and written and set(written) <= set(uploaded.cells.columns)):
        return _plain_table(dataset, labels)
    cells = rewritten(uploaded, schema.labels, Mending.of(dataset, labels, names or {}))
    has_header = all(layout.get("header_row") != 0 for layout in schema.layouts.values())
    return replace(_as_uploaded(cells, uploaded, cells.columns), has_header=has_header)


def changes(dataset: Dataset, labels: Labels, names: Mapping[str, str | None] | None = None) -> pd.DataFrame:
    """A line for each label that is renamed, merged or dropped, then one for each cell that differs after that."""
    mending = Mending.of(dataset, labels, names or {})
    renamed = [("(all)", old, old, new or "(dropped)") for old, new in mending.names.items() if new != old]
    rows, columns, before, after = mending.changed_cells
    words = np.array(["off", "on", "unknown"], object)
    cells = [*zip(rows, np.array(labels.names, object)[columns], words[before], words[after], strict=True)]
    cells += [(row, "(all others)", "unknown", "off") for row in mending.newly_labelled]
    named = [(str(dataset.row_names[row]), *change) for row, *change in sorted(cells, key=lambda cell: cell[0])]
    return pd.DataFrame([*renamed, *named], columns=["Row", "Label", "Was", "Now"])


def _as_uploaded(cells: pd.DataFrame, uploaded: Uploaded, own: pd.Index) -> OwnTable:
    if uploaded.delimiter is None:
        return OwnTable(cells, uploaded.headings)
    verbatim = frozenset(name for name in own if isinstance(cells[name].dtype, pd.StringDtype))
    delimiter = uploaded.delimiter if uploaded.delimiter in (";", "\t", "|", " ") else ","  # one column has none
    return OwnTable(cells, uploaded.headings, delimiter, verbatim)


def _plain_table(dataset: Dataset, labels: Labels) -> OwnTable:
    parts = [dataset.table.reset_index(drop=True), labels.frame().astype("Int8")]
    if dataset.row_names.name:
        parts.insert(0, dataset.row_names.to_frame(index=False))
    cells = pd.concat(parts, axis=1)
    return OwnTable(cells.set_axis(distinct(map(str, cells.columns)), axis=1), {})


def _flat_cell(cell: Any) -> Any:
    if isinstance(cell, list | tuple | dict | np.ndarray):
        return json.dumps(cell, ensure_ascii=False, default=_plain_value)
    return base64.b64encode(cell).decode() if isinstance(cell, bytes) else cell


def _plain_value(item: Any) -> Any:
    return item.tolist() if isinstance(item, np.ndarray | np.generic) else str(item)
