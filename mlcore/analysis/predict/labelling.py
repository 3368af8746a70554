"""New rows with their labels, and the columns that say them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.analysis.model.labeller import Labeller
from mlcore.analysis.predict.settings import PredictSettings
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.data.frames import distinct
from mlcore.data.uploaded import Uploaded
from mlcore.features.preprocessing import Unlike
from mlcore.reading.new_rows import NewRows

SEPARATOR = " | "
PREDICTED = "predicted labels"


@dataclass(frozen=True)
class Labelled:
    """Rows × labels for the rows that were read, and the columns in which some are `unlike` the training rows."""

    rows: NewRows
    labels: tuple[str, ...]
    on: np.ndarray
    probabilities: np.ndarray
    unlike: tuple[Unlike, ...]

    def likeliest(self, count: int) -> pd.DataFrame:
        """For each of the `count` highest probabilities, the label and that probability."""
        count = min(count, len(self.labels))
        columns: dict[str, np.ndarray] = {}
        if count:
            top = np.sort(np.argpartition(-self.probabilities, count - 1, axis=1)[:, :count], axis=1)
            chances = np.take_along_axis(self.probabilities, top, axis=1)
            rows, names = np.arange(len(top)), np.array(self.labels, object)
            for rank, at in enumerate(np.argsort(-chances, axis=1, kind="stable").T, 1):
                columns |= {f"top {rank}": names[top[rows, at]], f"top {rank} (score)": rounded(chances[rows, at])}
        return pd.DataFrame(columns, pd.RangeIndex(len(self.on)))

    def columns(self, settings: PredictSettings) -> pd.DataFrame:
        """The columns to add to the user's table."""
        parts = [joined(self.on, self.labels)]
        if settings.indicators:
            parts.append(pd.DataFrame(self.on.astype(np.int8), columns=list(self.labels)))
        if settings.probabilities:
            parts.append(pd.DataFrame(rounded(self.probabilities), columns=score_columns(self.labels)))
        return pd.concat([*parts, self.likeliest(settings.top)], axis=1)

    def preview(self, settings: PredictSettings, rows: int, columns: int) -> pd.DataFrame:
        """The first rows and columns as text, with the labels first, where they can be seen without scrolling."""
        added = replace(self, on=self.on[:rows], probabilities=self.probabilities[:rows]).columns(settings)
        own = self.rows.uploaded.cells.iloc[self.rows.uploaded.positions[:rows], :columns].astype("str")
        table = pd.concat([added.iloc[:, :1], own.reset_index(drop=True), added.iloc[:, 1:columns]], axis=1)
        return table.set_axis(distinct(map(str, table.columns)), axis=1)


@dataclass
class Totals:
    """Counts over all batches of a file. `unlike` counts rows by column, and `spans` has the numbers' usual ranges."""

    rows: int = 0
    labels: int = 0
    without_labels: int = 0
    empty: int = 0
    unlike_rows: int = 0
    unlike: Counter[str] = field(default_factory=Counter)
    spans: dict[str, tuple[float, float] | None] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)

    def add(self, labelled: Labelled) -> "Totals":
        per_row = np.count_nonzero(labelled.on, axis=1)
        self.rows += len(per_row)
        self.labels += int(per_row.sum())
        self.without_labels += int((per_row == 0).sum())
        self.empty += labelled.rows.uploaded.n_rows - len(per_row)
        self.unlike_rows += len(np.unique(np.concatenate([[], *(each.rows for each in labelled.unlike)])))
        self.unlike.update({each.column: len(each.rows) for each in labelled.unlike})
        self.spans |= {each.column: each.span for each in labelled.unlike}
        self.notes |= dict.fromkeys(labelled.rows.notes)
        return self


def label_rows(labeller: Labeller, rows: NewRows) -> Labelled:
    on, probabilities = labeller.label(rows.features)
    unlike = labeller.preparation.unlike(rows.features) if len(on) else ()
    return Labelled(rows, labeller.labels, on, probabilities, tuple(unlike))


def unlabelled_rows(dataset: Dataset) -> NewRows:
    """The dataset's own rows without labels, in its whole table."""
    rows = np.flatnonzero(dataset.labels.unlabelled)
    if not len(rows):
        raise DataError(f"Every row of {dataset.name} has labels already. Give a file of new rows.")
    uploaded = dataset.uploaded or Uploaded.of(lambda: dataset.table, dataset.n_rows)
    return NewRows(dataset.feature_rows(rows), dataset.row_names[rows], uploaded.take(rows), ())


def in_batches(rows: NewRows, size: int) -> Iterator[NewRows]:
    """Consecutive parts of the table, each with `size` of the rows that were read, and the empty rows among them."""
    whole = rows.uploaded
    edges = [0, *whole.positions[size::size].tolist(), whole.n_rows]
    for k, (first, end) in enumerate(pairwise(edges)):
        at = slice(k * size, (k + 1) * size)
        part = Uploaded.of(partial(_lines, whole, slice(first, end)), end - first).take(whole.positions[at] - first)
        yield NewRows(rows.features[at], rows.row_names[at], part, rows.notes)


def _lines(uploaded: Uploaded, lines: slice) -> pd.DataFrame:
    return uploaded.cells.iloc[lines]


def in_place(rows: NewRows, values: np.ndarray, blank: Any) -> np.ndarray:
    """A line of `values` for each row that was read, with `blank` lines where the table has empty rows."""
    placed = np.full((rows.uploaded.n_rows, *values.shape[1:]), blank, values.dtype)
    placed[rows.uploaded.positions] = values
    return placed


def joined(on: np.ndarray, labels: tuple[str, ...]) -> pd.Series:
    """Each row's labels in one cell."""
    offsets = np.r_[0, np.cumsum(np.count_nonzero(on, axis=1))]
    names = pa.array(labels, pa.large_string()).take(np.flatnonzero(on) % len(labels))
    cells = pc.binary_join(pa.LargeListArray.from_arrays(offsets, names), pa.scalar(SEPARATOR, pa.large_string()))
    return pd.Series(cells, dtype="str", name=PREDICTED)


def score_columns(labels: tuple[str, ...]) -> list[str]:
    return [f"{name} (score)" for name in labels]


def rounded(probabilities: np.ndarray) -> np.ndarray:
    return probabilities.astype(float).round(4)
