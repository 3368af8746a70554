"""What the Data page and the report say about a dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore.analysis.problem import ROWS_TO_HOLD_BACK, Problem
from mlcore.data.dataset import Dataset
from mlcore.data.frames import distinct
from mlcore.data.profile import LabelProfile, profile_labels
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted

SHOWN_ROWS = 200
SHOWN_FEATURES = 30


@memo
def profile(dataset: Dataset) -> LabelProfile:
    """The labels' profile. An ontology's ids come after their terms' names."""
    names = dataset.labels.names
    if dataset.hierarchy is not None:
        titles = dict(dataset.hierarchy.nodes(data="name", default=""))
        names = tuple(name if titles[name] in name else f"{titles[name]} ({name})" for name in names)
    return profile_labels(replace(dataset.labels, names=names))


@memo
def first_rows(dataset: Dataset, label: str | None = None) -> pd.DataFrame:
    """The first rows, or the first that have `label`: their names, their labels and their first features."""
    labels = dataset.labels
    rows = np.arange(dataset.n_rows) if label is None else labels.on[:, [labels.names.index(label)]].nonzero()[0]
    rows = rows[:SHOWN_ROWS]
    names, shown = np.array(profile(dataset).names, dtype=object), labels.select(rows)
    written = [
        "(not labelled)" if unlabelled else ", ".join([*names[on], *(f"{name}?" for name in names[unknown])])
        for on, unknown, unlabelled in zip(
            shown.on.tolil().rows, shown.unknown.tolil().rows, shown.unlabelled, strict=True
        )
    ]
    features = dataset.feature_rows(rows)
    if isinstance(features, pd.DataFrame):
        columns = {name: column.to_numpy() for name, column in features.iloc[:, :SHOWN_FEATURES].items()}
    else:
        columns = dict(zip(dataset.sparse_names, features[:, :SHOWN_FEATURES].toarray().T, strict=False))
    *_, row, tags = distinct([*columns, dataset.row_names.name or "Row", "Labels"])
    return pd.DataFrame({row: dataset.row_names[rows], tags: written, **columns})


def division(problem: Problem) -> str:
    """How the rows are divided for scoring."""
    live, held = counted(len(problem.live), "row"), len(problem.held_back)
    together = "" if problem.dataset.groups is None else ", each group within one fold"
    scores = f"Live scores are cross-validated on {live} in {problem.folds} folds{together}."
    if held:
        return f"{scores} {counted(held, 'other row')} stay out of them, to confirm a final choice on."
    few = len(problem.labelled) < ROWS_TO_HOLD_BACK
    return f"{scores} No rows are held back{f', which takes {ROWS_TO_HOLD_BACK} labelled rows' if few else ''}."
