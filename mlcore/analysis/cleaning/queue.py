"""What is left to decide on, in the order in which it is offered."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mlcore.analysis.cleaning.audit import Audit, Proposals
from mlcore.analysis.cleaning.decisions import Answer
from mlcore.analysis.cleaning.settings import CleaningSettings
from mlcore.data.dataset import Dataset

LIKELY = 0.5


def undecided(found: Audit, decisions: pd.DataFrame) -> pd.DataFrame:
    """The suspects that have no decision in a `decision_table`. Rows that the user labelled whole are not doubted."""
    suspects = found.suspects
    whole = suspects["row"].isin(decisions.loc[decisions["origin"] == "row", "position"])
    return suspects[~whole & ~_among(suspects, found.dataset, decisions["position"], decisions["name"])]


def offered(found: Audit, left: pd.DataFrame, settings: CleaningSettings) -> pd.DataFrame:
    """Those of the `undecided` that pass the filters and were not skipped. In any order, the likely come first."""
    dataset, names = found.dataset, found.dataset.labels.names
    rows = dataset.row_names.get_indexer([row for row, _ in settings.skipped])
    left = left[~_among(left, dataset, rows, [label for _, label in settings.skipped])]
    if settings.show in left["kind"].cat.categories:
        left = left[left["kind"] == settings.show]
    if settings.label in names:
        left = left[left["label"] == names.index(settings.label)]
    if settings.order == "chance":
        return left
    return left.iloc[np.lexsort((left[settings.order], left["chance"] < LIKELY))]


def offered_rows(dataset: Dataset, found: Proposals, decisions: pd.DataFrame, settings: CleaningSettings) -> np.ndarray:
    """The places in `found` of the rows that have no decision, were not skipped, and may have the chosen label."""
    skipped = dataset.row_names.get_indexer([row for row, label in settings.skipped if not label])
    left = ~np.isin(found.rows, np.r_[decisions["position"], skipped])
    if settings.label in dataset.labels.names:
        left &= ((found.labels == dataset.labels.names.index(settings.label)) & found.on).any(axis=1)
    return np.flatnonzero(left)


def suggested(dataset: Dataset, suspects: pd.DataFrame) -> list[Answer]:
    """The answer that agrees with each suspicion."""
    labels = np.array(dataset.labels.names, object)[suspects["label"]]
    return list(zip(dataset.row_names[suspects["row"]], labels, (suspects["kind"] != "wrong").tolist(), strict=True))


def by_label(dataset: Dataset, suspects: pd.DataFrame) -> pd.DataFrame:
    """Labels × kinds: the expected number of mistakes among these suspects, for labels that have any, most first."""
    table = suspects.pivot_table("chance", "label", "kind", "sum", fill_value=0, observed=True)
    table = table.loc[table.sum(axis=1).sort_values(ascending=False, kind="stable").index]
    return table.rename(index=dict(enumerate(dataset.labels.names))).rename_axis(index="Label", columns=None)


def _among(suspects: pd.DataFrame, dataset: Dataset, rows: Collection[int], labels: Collection[str]) -> np.ndarray:
    """Marks the suspects that are among these cells, given by row position and label name."""
    width, columns = dataset.labels.shape[1], pd.Index(dataset.labels.names).get_indexer(list(labels))
    cells = (np.asarray(rows, np.int64) * width + columns)[columns >= 0]
    return np.isin(suspects["row"] * width + suspects["label"], cells)
