"""Which labels go together: the matrix, one pair, the network and the commonest sets."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from mlcore.analysis.chains.orders import builder, ordering
from mlcore.analysis.chains.settings import Rule
from mlcore.chains.orders import TIE, frequency_order
from mlcore.data.dataset import Dataset
from mlcore.data.profile import fingerprints
from mlcore.runtime.cache import memo

MOST_EDGES = 400
SHOWN_SETS = 15


@dataclass(frozen=True)
class PairMatrix:
    """The sorted measure, blank on the diagonal, and the names along the chain drawn on it.

    ties: how many other pairs are as strong as the `strongest`. complete: whether every cell of every row is known.
    """

    values: pd.DataFrame
    measure: str
    path: list[str]
    strongest: tuple[str, str]
    ties: int
    complete: bool


@dataclass(frozen=True)
class Pair:
    """The 2 × 2 counts, with the first label down and on before off, and the positions of all rows with both."""

    counts: np.ndarray
    rows: np.ndarray
    complete: bool


@dataclass(frozen=True)
class LabelNetwork:
    """The links at least as strong as `least`, which can range from `weakest` to `strongest`."""

    graph: nx.Graph
    least: float
    weakest: float
    strongest: float
    labels: int


@dataclass(frozen=True)
class CommonSets:
    """`members` has a row of booleans for each set that is shown.

    counts: how many rows carry exactly each distinct set, shown or not, commonest first.
    """

    members: pd.DataFrame
    counts: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return self.counts[: len(self.members)]


def _measured(dataset: Dataset, measure: str) -> np.ndarray:
    values = builder(dataset, "joint").counts.measure(measure)
    np.fill_diagonal(values, np.nan)
    return values


@memo
def matrix(dataset: Dataset, measure: str, sort: str, path: str, rule: Rule) -> PairMatrix:
    labels = dataset.labels
    names, values = np.array(labels.names, object), _measured(dataset, measure)
    if sort == "cluster":
        order = _clustered(dataset)
    else:
        order = frequency_order(labels) if sort == "frequency" else ordering(dataset, sort, rule).order
    best = values >= np.nanmax(values) - TIE
    # Among equals, the commonest labels make the better example.
    common = np.where(best, np.minimum.outer(labels.positives, labels.positives), -1)
    i, j = np.unravel_index(common.argmax(), values.shape)
    table = pd.DataFrame(values[np.ix_(order, order)], names[order], names[order])
    along = [] if path == "none" else ordering(dataset, path, rule).names
    ties, complete = int(np.triu(best | best.T).sum()) - 1, bool((labels.known == dataset.n_rows).all())
    return PairMatrix(table, measure, along, (names[i], names[j]), ties, complete)


@memo
def _clustered(dataset: Dataset) -> list[int]:
    distances = squareform(1 - _measured(dataset, "phi"), checks=False).clip(0)
    return hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True)).tolist()


def commonest(dataset: Dataset, count: int) -> list[str]:
    return [dataset.labels.names[j] for j in frequency_order(dataset.labels)[:count]]


def best_partner(shown: PairMatrix, label: str) -> str:
    return shown.strongest[1] if label == shown.strongest[0] else shown.values.loc[label].idxmax()


@memo
def pair(dataset: Dataset, first: str, second: str) -> Pair:
    labels = dataset.labels
    i, j = labels.names.index(first), labels.names.index(second)
    counts = builder(dataset, "joint").counts.table(i, j)
    return Pair(counts, np.flatnonzero(labels.on[:, [i, j]].sum(axis=1) == 2), counts.sum() == dataset.n_rows)


@memo
def network(dataset: Dataset, measure: str, least: float | None) -> LabelNetwork:
    """Without a least strength, there are about one and a half links per label, up to 60."""
    names, values = dataset.labels.names, _measured(dataset, measure)
    first, second = np.triu_indices(len(names), 1)
    weights = np.maximum(values, values.T)[first, second]
    ranked = np.argsort(-np.abs(weights), kind="stable")[:MOST_EDGES]
    strengths = np.abs(weights[ranked])
    if least is None or not strengths[-1] <= least <= strengths[0]:
        least = float(strengths[min(int(1.5 * len(names)), 60, max(len(strengths) // 2, 1)) - 1])
    graph = nx.Graph()
    kept = ranked[(strengths >= least - TIE) & (strengths > 0)]
    graph.add_weighted_edges_from((names[first[k]], names[second[k]], float(weights[k])) for k in kept)
    nx.set_node_attributes(graph, dict(zip(names, dataset.labels.positives.tolist(), strict=True)), "size")
    return LabelNetwork(graph, least, float(strengths[-1]), float(strengths[0]), len(names))


@memo
def common_sets(dataset: Dataset) -> CommonSets | None:
    """Over the rows in which every label is known; None if there is no such row."""
    labels = dataset.labels
    whole = labels.select(np.flatnonzero(~labels.unlabelled & (np.diff(labels.unknown.indptr) == 0)))
    if not whole.shape[0]:
        return None
    _, example, counts = np.unique(fingerprints(whole.on), return_index=True, return_counts=True)
    ranked = np.lexsort((example, -counts))
    # Where there are too many sets to show, one that occurs once is no commoner than those left out.
    shown = ranked if len(ranked) <= SHOWN_SETS else ranked[: min(SHOWN_SETS, (counts > 1).sum())]
    members = pd.DataFrame(whole.on[example[shown]].toarray(), columns=list(labels.names))
    return CommonSets(members.loc[:, members.any()], counts[ranked])
