"""The rows whose features are most like a row's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.data.dataset import Dataset, Features
from mlcore.features.preprocessing import Preparation, preprocessing
from mlcore.learners.linalg import squared_norms
from mlcore.runtime.cache import memo

SHOWN_NEIGHBOURS = 5


@dataclass(frozen=True)
class Neighbours:
    """Row positions, nearest first. A distance is 0 for the same features, and 1 for as far as the average row."""

    rows: np.ndarray
    distances: np.ndarray


@dataclass(frozen=True)
class _Space:
    preparation: Preparation
    points: Any
    squares: np.ndarray


def neighbours(
    dataset: Dataset, row: int | Features, among: np.ndarray | None = None, count: int = SHOWN_NEIGHBOURS
) -> Neighbours:
    """The rows nearest to the one at a position, or to one new row of features, as the models see them.

    among: the positions to choose from, such as the live rows, where held-back labels must stay unseen.
    """
    space = _space(dataset)
    candidates = np.arange(dataset.n_rows) if among is None else np.asarray(among, np.intp)
    if isinstance(row, int | np.integer):
        point, candidates = space.points[[row]], candidates[candidates != row]
    else:
        point = space.preparation.transform(row)
    point = (point.toarray() if sparse.issparse(point) else point).ravel()
    distances = np.sqrt(np.maximum(space.squares - 2 * (space.points @ point) + point @ point, 0))[candidates]
    nearest = np.argsort(distances, kind="stable")[:count]
    return Neighbours(candidates[nearest], distances[nearest] / (distances.mean() if distances.any() else 1))


@memo
def _space(dataset: Dataset) -> _Space:
    prepare = preprocessing(dataset)
    points = prepare.fit_transform(dataset.features)
    return _Space(prepare.preparation_, points, squared_norms(points))
