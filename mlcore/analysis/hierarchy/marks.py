"""What marks a class: how its rows differ from the others. It describes the data, so held-back rows count too."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.analysis.hierarchy.chance import evidence
from mlcore.analysis.hierarchy.index import closed_labels, hierarchy_index
from mlcore.analysis.hierarchy.methods import matched_hierarchy
from mlcore.analysis.problem import Problem
from mlcore.evaluation.folds import group_codes
from mlcore.features.encoder import encoder_for
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step, track


@dataclass(frozen=True)
class Contrast:
    """A class's `rows`, which come from so many `groups`, against the `others` of the ancestor `within`.

    `table` has a row per feature, the strongest beyond chance first: its mean "here" and "elsewhere", their
    "difference" in standard deviations, "beyond chance", and whether it is an "indicator" of 0s and 1s.
    """

    within: str
    rows: int
    others: int
    groups: int
    table: pd.DataFrame


@dataclass(frozen=True)
class Marks:
    """The contrast with all other rows, and then with those of the nearest larger ancestor, where there are any."""

    node: str
    contrasts: tuple[Contrast, ...]


@dataclass(frozen=True)
class _Values:
    """The labelled rows in the data's own units, with 0 in each cell that is `missing`."""

    X: Any
    missing: sparse.csr_array
    names: pd.Index
    indicator: np.ndarray


@memo
def marks(problem: Problem, node: str) -> Marks:
    index, classes = hierarchy_index(problem.dataset), matched_hierarchy(problem.dataset)
    if node == index.root:
        return Marks(node, ())
    with step(0, 0.5, "Reading the features"):
        values = _values(problem)
    ancestors = [index.root]
    if index.rows[wider := index.wider(node)] < index.rows[index.root]:
        ancestors.append(wider)
    columns = [classes.position[name] for name in (node, *ancestors[1:])]
    own, *above = closed_labels(problem.dataset).select(problem.labelled, columns).dense().T
    known, contrasts = ~np.isnan(own), []
    with step(0.5, 1):
        for within, inside in track(list(zip(ancestors, [known, *(known & (a == 1) for a in above)], strict=True))):
            if 0 < own[inside].sum() < inside.sum():
                contrasts.append(_contrast(problem, values, np.flatnonzero(inside), own[inside] == 1, within))
    return Marks(node, tuple(contrasts))


@memo
def _values(problem: Problem) -> _Values:
    encoder = encoder_for(problem.dataset, words_only=True)
    X = encoder.fit_transform(problem.dataset.feature_rows(problem.labelled)).astype(float)
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        missing = sparse.csr_array((np.isnan(X.data), X.indices, X.indptr), X.shape, copy=True)
        missing.eliminate_zeros()
        np.nan_to_num(X.data, copy=False)
        indicator = ~np.isin(np.arange(X.shape[1]), X.indices[(X.data != 0) & (X.data != 1)])
    else:
        missing = sparse.csr_array(np.isnan(X))
        np.nan_to_num(X, copy=False)
        indicator = ((X == 0) | (X == 1)).all(axis=0)
    return _Values(X, missing, pd.Index(encoder.get_feature_names_out(), name="feature"), indicator)


def _contrast(problem: Problem, values: _Values, rows: np.ndarray, own: np.ndarray, within: str) -> Contrast:
    X, missing = values.X[rows], values.missing[rows]
    sides = np.column_stack([own, ~own]).astype(float)
    sums, counts = X.T @ sides, sides.sum(axis=0) - missing.T @ sides
    here, elsewhere = (sums / np.where(counts > 0, counts, np.nan)).T
    known = np.maximum(counts.sum(axis=1), 1)
    mean = sums.sum(axis=1) / known
    X = X + missing @ sparse.diags_array(mean)
    squares = (X * X).sum(axis=0) - len(rows) * mean**2 if sparse.issparse(X) else len(rows) * X.var(axis=0)
    varies = squares > 1e-20 * len(rows) * mean**2
    difference = np.nan_to_num((here - elsewhere) / np.sqrt(np.where(varies, squares / known, np.inf)))

    groups = group_codes(problem.groups(problem.labelled[rows]), len(rows))
    found = evidence(X, own[:, None], groups, problem.seed)
    # With groups, the test can point one way and the means over rows the other. Such a feature marks nothing.
    sure = found.beyond_chance & (found.association[:, 0] * difference > 0)
    columns = {"here": here, "elsewhere": elsewhere, "difference": difference, "beyond chance": sure}
    table = pd.DataFrame(columns | {"indicator": values.indicator}, values.names)
    table = table.iloc[np.lexsort((-np.abs(difference), ~sure))]
    count = int(own.sum())
    return Contrast(within, count, len(own) - count, count if groups is None else len(set(groups[own])), table)
