"""Slices of the rows, such as a category or a range, on which a model does clearly worse than on the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtr

from mlcore.analysis.model.predictions import Predictions
from mlcore.data.dataset import Dataset
from mlcore.data.frames import kind_of
from mlcore.evaluation.folds import group_codes
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS, ROW_METRICS, row_scores
from mlcore.features.tokens import Tokens
from mlcore.runtime.progress import track

LEVEL = 0.05
FEWEST_ROWS, FEWEST_GROUPS = 15, 8
MOST_VALUES, MOST_COLUMNS, MOST_SLICES = 30, 300, 1500
SHOWN = 8

Slice = tuple[str, np.ndarray]


@dataclass(frozen=True)
class Slices:
    """The worst of the slices that were `tried`, by a `metric` of each row.

    table: by description, its "Rows", "Score", the score of the "Other rows" and whether it is "Clearly worse".
    rows: for each, its positions in the dataset, the worst first. clear: how many of all that were tried are worse.
    """

    metric: str
    tried: int
    clear: int
    table: pd.DataFrame
    rows: tuple[np.ndarray, ...]


def weak_slices(predictions: Predictions, goal: Goal) -> Slices:
    """Micro- and macro-F1 are no means over rows, so each row's own F1 stands in for them."""
    metric, problem = goal if goal in ROW_METRICS else "example_f1", predictions.problem
    scores = row_scores(predictions.truth, predictions.on, metric)
    merits = scores if FLAT_METRICS[metric].higher_is_better else -scores
    codes = group_codes(problem.groups(predictions.rows), len(scores))
    every = candidate_slices(problem.dataset, predictions.rows)
    tried = dict(islice((each for each in every if _is_testable(each[1], codes)), MOST_SLICES))
    chances = chances_of_being_worse(merits, list(tried.values()), codes)
    clear = holm(chances)
    names = list(tried)
    worse = [k for k in np.lexsort((chances, ~clear)) if chances[k] < 0.5][:SHOWN]
    members = [tried[names[k]] for k in worse]
    columns = {
        "Rows": [int(inside.sum()) for inside in members],
        "Score": [scores[inside].mean() for inside in members],
        "Other rows": [scores[~inside].mean() for inside in members],
        "Clearly worse": clear[worse],
    }
    rows = tuple(predictions.rows[inside][np.argsort(merits[inside], kind="stable")] for inside in members)
    table = pd.DataFrame(columns, pd.Index([names[k] for k in worse], name="Slice"))
    return Slices(metric, len(tried), int(clear.sum()), table, rows)


def chances_of_being_worse(merits: np.ndarray, slices: list[np.ndarray], codes: np.ndarray | None) -> np.ndarray:
    """For each mask, the one-sided p-value that its rows' mean is below the rest's. A group's rows count together.

    Row scores are skewed, which fools either variance alone in a small slice: the one pooled over all rows when most
    score well, and the slice's own when most score badly. So the larger of the two is used.
    """
    codes = np.arange(len(merits)) if codes is None else codes
    centred, sizes = merits - merits.mean(), np.bincount(codes)
    totals, variance = np.bincount(codes, centred), np.mean(centred**2)
    pairs = (sizes * (sizes - 1)).sum()
    shared = np.clip((totals @ totals - centred @ centred) / pairs, 0, variance) if pairs else 0
    chances = np.ones(len(slices))
    for k, inside in enumerate(slices):
        contrast = inside - inside.mean()
        by_group, weights = np.bincount(codes, contrast * centred), np.bincount(codes, contrast)
        pooled = (variance - shared) * (contrast @ contrast) + shared * (weights @ weights)
        if (spread := np.sqrt(max(pooled, by_group @ by_group))) > 1e-9:
            chances[k] = stdtr(len(sizes) - 1, by_group.sum() / spread)
    return chances


def holm(chances: np.ndarray) -> np.ndarray:
    """Which tests pass, with a chance of at most LEVEL that any passes wrongly."""
    order, passed = np.argsort(chances, kind="stable"), np.zeros(len(chances), bool)
    passed[order] = np.logical_and.accumulate(chances[order] * np.arange(len(chances), 0, -1) <= LEVEL)
    return passed


def candidate_slices(dataset: Dataset, rows: np.ndarray) -> Iterator[Slice]:
    """Each slice's description and mask. They come from the features alone, so no score has a say in them."""
    features = dataset.features
    if sparse.issparse(features):
        features = features[rows]
        fullest = np.argsort(-np.bincount(features.indices, minlength=features.shape[1]), kind="stable")[:MOST_COLUMNS]
        names = [dataset.sparse_names[j] for j in fullest]
        features, rows = pd.DataFrame(features[:, fullest].toarray(), columns=names), np.arange(len(rows))
    kinds = {name: kind_of(dtype) for name, dtype in features.dtypes.items()}
    for name in track(sorted(kinds, key=lambda name: kinds[name] == "number")[:MOST_COLUMNS]):
        cells = features[name].iloc[rows]
        yield f"{name} is blank", cells.isna().to_numpy()
        match kinds[name]:
            case "category":
                for value in cells.value_counts().index[:MOST_VALUES]:
                    yield f"{name} is {value}", (cells == value).to_numpy()
            case "tags":
                tokens = Tokens.of_lists(cells)
                for code in np.argsort(-np.bincount(tokens.codes), kind="stable")[:MOST_VALUES]:
                    inside = np.bincount(tokens.rows[tokens.codes == code], minlength=len(cells)) > 0
                    yield f"{name} has {tokens.distinct[code]}", inside
            case "text":
                yield from _ranges(f"{name} has", cells.str.len().astype(float), " characters")
            case "number":
                yield from _ranges(f"{name} is", pd.Series(cells.to_numpy(float, na_value=np.nan)))
            case "date":
                yield from _ranges(f"{name} is", cells)


def _ranges(subject: str, values: pd.Series, unit: str = "") -> Iterator[Slice]:
    """About a quarter of the rows each, named by their own least and greatest value."""
    known = values.dropna()
    if not len(known):
        return
    edges = known.quantile([0.25, 0.5, 0.75], interpolation="lower").unique()
    for low, high in pairwise([None, *edges, known.max()]):
        inside = (values <= high) if low is None else (values > low) & (values <= high)
        if inside.any():
            first, last = _written(values[inside].min()), _written(values[inside].max())
            yield f"{subject} {first if first == last else f'{first} to {last}'}{unit}", inside.to_numpy(bool)


def _written(value: float | pd.Timestamp) -> str:
    if isinstance(value, pd.Timestamp):
        return value.strftime("%Y-%m-%d")
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _is_testable(inside: np.ndarray, codes: np.ndarray | None) -> bool:
    return all(
        side.sum() >= FEWEST_ROWS and (codes is None or np.count_nonzero(np.bincount(codes[side])) >= FEWEST_GROUPS)
        for side in (inside, ~inside)
    )
