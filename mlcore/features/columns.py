"""Categories, dates and vectors as numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder

from mlcore.data.errors import DataError
from mlcore.features.part import FittedParts, Part
from mlcore.runtime.phrases import quoted

MOST_VALUES = 2000
FAMILIAR_MARGIN = 0.25


@dataclass(frozen=True)
class CategoryIndicators(Part):
    """An indicator for each of the commonest `values`, or, if the column is `two_valued`, for the last alone."""

    scaling = "indicator"
    values: tuple[str, ...]
    two_valued: bool

    @classmethod
    def fit(cls, cells: pd.Series) -> FittedParts:
        values, codes = _coded(cells)
        if two_valued := 0 < len(values) <= 2:
            values.sort(key=str.lower)  # "yes" and "true" come last
        else:
            counts = np.bincount(codes.astype(np.intp) + 1, minlength=len(values) + 1)[1:]
            values = [values[j] for j in np.sort(np.argsort(-counts, kind="stable")[:MOST_VALUES]) if counts[j]]
        part = cls(str(cells.name), tuple(values), two_valued)
        return [(part, part.transform(cells))]

    @property
    def names(self) -> list[str]:
        return [f"{self.column}={value}" for value in (self.values[-1:] if self.two_valued else self.values)]

    def transform(self, cells: pd.Series) -> Any:
        """An unseen or missing value sets no indicator; of two values, it is neither, so it is missing."""
        positions = self._positions(cells)
        if self.two_valued:
            return np.where(positions < 0, np.nan, positions == len(self.values) - 1)[:, None]
        if not self.values or not len(cells):
            return np.empty((len(cells), len(self.values)))
        return sparse.csr_array(self._one_hot.transform(positions[:, None]))

    def unfamiliar(self, cells: pd.Series) -> np.ndarray:
        return (self._positions(cells) < 0) & cells.notna().to_numpy()

    @cached_property
    def _one_hot(self) -> OneHotEncoder:
        return OneHotEncoder(handle_unknown="ignore").fit(np.arange(len(self.values))[:, None])

    def _positions(self, cells: pd.Series) -> np.ndarray:
        position = {value: j for j, value in enumerate(self.values)}
        values, codes = _coded(cells)
        return np.array([*(position.get(value, -1) for value in values), -1])[codes]


@dataclass(frozen=True)
class Years(Part):
    """A date in years, kept within the training rows' span: new rows are mostly later, and no less usual for it."""

    scaling = "standard"
    first: float
    last: float

    @classmethod
    def fit(cls, cells: pd.Series) -> FittedParts:
        years = _years(cells)
        known = years[~np.isnan(years)] if not np.isnan(years).all() else np.zeros(1)
        return [(cls(str(cells.name), float(known.min()), float(known.max())), years[:, None])]

    @property
    def names(self) -> list[str]:
        return [f"{self.column} (year)"]

    def transform(self, cells: pd.Series) -> np.ndarray:
        return _years(cells).clip(self.first, self.last)[:, None]

    def unfamiliar(self, cells: pd.Series) -> np.ndarray:
        years = _years(cells)
        return np.abs(years - years.clip(self.first, self.last)) > FAMILIAR_MARGIN * (self.last - self.first)


@dataclass(frozen=True)
class Vector(Part):
    """A list of numbers in each cell, such as an embedding."""

    scaling = "joint"
    length: int

    @classmethod
    def fit(cls, cells: pd.Series) -> FittedParts:
        lengths = cells.list.len().dropna()
        part = cls(str(cells.name), int(lengths.max()) if len(lengths) else 0)
        return [(part, part.transform(cells))]

    @property
    def names(self) -> list[str]:
        return [f"{self.column}[{j}]" for j in range(self.length)]

    def transform(self, cells: pd.Series) -> np.ndarray:
        values, present = np.full((len(cells), self.length), np.nan), cells.notna().to_numpy()
        if self.length and present.any():
            if len(other := (lengths := cells[present].list.len())[lengths != self.length]):
                raise DataError(f"{quoted(self.column)} needs {self.length:,} numbers a cell, not {other.iloc[0]:,}.")
            flat = pa.array(cells[present].list.flatten()).to_numpy(zero_copy_only=False)
            values[present] = flat.reshape(-1, self.length)
        return values


def _coded(cells: pd.Series) -> tuple[list[str], np.ndarray]:
    """Plain lists and codes, since pandas' cost per call adds up over a thousand columns."""
    coded = cells.array if isinstance(cells.array, pd.Categorical) else pd.Categorical(cells)
    return [str(value) for value in coded.categories.tolist()], coded.codes


def _years(cells: pd.Series) -> np.ndarray:
    seconds = pd.to_datetime(cells, utc=True).dt.tz_localize(None).to_numpy("datetime64[s]")
    return 1970 + (seconds - np.datetime64(0, "s")) / np.timedelta64(31_556_952, "s")
