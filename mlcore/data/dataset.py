"""A dataset as it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data.errors import DataError
from mlcore.data.frames import sparse_frame
from mlcore.data.kinds import ColumnKind
from mlcore.data.labels import Labels
from mlcore.data.schema import Schema
from mlcore.data.uploaded import Uploaded
from mlcore.runtime.digest import digest

Features: TypeAlias = pd.DataFrame | sparse.csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows with features and labels.

    features: the columns as read, a DataFrame, or a CSR array whose column names are in `sparse_names`.
    kinds: the declared kind of each feature column that is not a plain number.
    row_names: one distinct name per row; saved decisions about rows are keyed by it.
    hierarchy: parent → child over the label names, under one root, `hierarchy.graph["root"]`, that has no label
        column. A node's "name" attribute, where it has one, is what people call it.
    groups: rows with the same value stay in one fold.
    split: "train", "valid" or "test" per row, where a split was published.
    owner: whose upload this is. It enters the digest, so that visitors never share a cached result.
    schema, uploaded: for a dataset read from files, how they were read, and their own rows and cells.
    """

    name: str
    features: Features
    labels: Labels
    row_names: pd.Index
    sparse_names: tuple[str, ...] = ()
    hierarchy: nx.DiGraph | None = None
    groups: np.ndarray | None = None
    split: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    owner: str = ""
    kinds: Mapping[str, ColumnKind] = field(default_factory=dict)
    schema: Schema | None = None
    uploaded: Uploaded | None = None

    def __repr__(self) -> str:
        rows, labels = self.labels.shape
        return f"Dataset({self.name!r}: {rows:,} rows, {self.features.shape[1]:,} feature columns, {labels:,} labels)"

    @property
    def n_rows(self) -> int:
        return self.labels.shape[0]

    @property
    def Y(self) -> pd.DataFrame:
        """A column per label: 1, 0 or NaN. Built on each use."""
        return self.labels.frame()

    @property
    def X(self) -> Any:
        """The features of all rows as a float array or CSR, with NaN where a value is missing."""
        return self._encoded[0]

    @property
    def feature_names(self) -> list[str]:
        """The names of the columns of `X`."""
        return self._encoded[1]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The feature columns as read."""
        if isinstance(self.features, pd.DataFrame):
            return self.features
        return sparse_frame(self.features, self.sparse_names)

    def feature_rows(self, rows: np.ndarray) -> Features:
        """The features of these row positions, as a pipeline takes them."""
        return self.features.iloc[rows] if isinstance(self.features, pd.DataFrame) else self.features[rows]

    def encoder(self) -> Any:
        """An unfitted transformer from `features` to numbers, with `get_feature_names_out`. It keeps NaN."""
        from mlcore.features.encoder import encoder_for  # scikit-learn is slow to import

        return encoder_for(self)

    def select(self, rows: np.ndarray | None = None, labels: Sequence[str] | None = None) -> "Dataset":
        """These row positions and label names. Choosing labels drops the hierarchy."""
        changes: dict[str, Any] = {}
        columns = None
        if labels is not None:
            position = {name: j for j, name in enumerate(self.labels.names)}
            columns = [position[name] for name in labels]
            changes["hierarchy"] = None
        if rows is not None:
            changes["features"] = self.feature_rows(rows)
            changes["uploaded"] = self.uploaded and self.uploaded.take(rows)
            for name in ("row_names", "groups", "split"):
                values = getattr(self, name)
                changes[name] = None if values is None else values[rows]
        part = replace(self, labels=self.labels.select(rows, columns), **changes)
        return part.known_as(self.digest, rows, columns)

    def with_labels(self, labels: Labels) -> "Dataset":
        """The same rows with other labels. Nothing is copied, and the hierarchy stays if the label names do."""
        if labels.shape[0] != self.n_rows:
            raise DataError(f"The dataset has {self.n_rows:,} rows, but the labels have {labels.shape[0]:,}.")
        other = replace(self, labels=labels, hierarchy=self.hierarchy if labels.names == self.labels.names else None)
        other.__dict__.update({name: self.__dict__[name] for name in ("table", "_encoded") if name in self.__dict__})
        return other.known_as(self.digest, labels)

    def known_as(self, *origin: Any) -> "Dataset":
        """Take the digest from values that wholly determine this dataset, which saves reading it through."""
        self.__dict__["digest"] = digest(*origin, self.owner)
        return self

    @cached_property
    def digest(self) -> str:
        """Differs whenever anything in the dataset differs."""
        graph = self.hierarchy and (list(self.hierarchy.nodes(data="name")), list(self.hierarchy.edges))
        plain = [each.name for each in fields(self) if each.name not in ("hierarchy", "schema", "uploaded")]
        return digest([getattr(self, name) for name in plain], graph)

    @cached_property
    def _encoded(self) -> tuple[Any, list[str]]:
        encoder = self.encoder()
        return encoder.fit_transform(self.features), list(encoder.get_feature_names_out())
