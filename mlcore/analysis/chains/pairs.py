"""Which labels go together: the matrix, one pair, the network and the commonest sets."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from mlcore.analysis.chains.orders import builder, ordering
from mlcore.analysis.chains.settings import Rule
from mlcore.chains.orders import frequency_order
from mlcore.data.dataset import Dataset
from mlcore.data.profile import fingerprints
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, listed, quoted

EXAMPLE_ROWS = 50
MOST_EDGES = 400
SHOWN_SETS = 15

_MEANINGS = {
    "joint": "{a} and {b} go together most often: both are on in {value:.1%} of rows.",
    "agreement": "{a} and {b} agree most: both are on, or both off, in {value:.1%} of rows.",
    "jaccard": "{a} and {b} overlap most: {value:.1%} of the rows with either have both.",
    "phi": "{a} and {b} are the most correlated labels ({value:.2f}).",
    "conditional": "{a} tells most about {b}, which is on in {value:.1%} of its rows.",
}


@dataclass(frozen=True)
class Matrix:
    """The sorted measure, blank on the diagonal, and the names along the chain drawn on it."""

    values: pd.DataFrame
    measure: str
    path: list[str]
    strongest: tuple[str, str]
    finding: str


@dataclass(frozen=True)
class Pair:
    counts: pd.DataFrame
    examples: pd.DataFrame
    finding: str


@dataclass(frozen=True)
class Network:
    """The links at least as strong as `cut_off`, which can range from `weakest` to `strongest`."""

    graph: nx.Graph
    cut_off: float
    weakest: float
    strongest: float
    finding: str


@dataclass(frozen=True)
class CommonSets:
    """`members` has a row of booleans per set, and `rows` says how many rows carry exactly that set."""

    members: pd.DataFrame
    rows: np.ndarray
    finding: str


def _measured(dataset: Dataset, measure: str) -> np.ndarray:
    values = builder(dataset, "joint").counts.measure(measure)
    np.fill_diagonal(values, np.nan)
    return values


@memo
def matrix(dataset: Dataset, measure: str, sort: str, path: str, rule: Rule) -> Matrix:
    names, values = np.array(dataset.labels.names, object), _measured(dataset, measure)
    if sort == "cluster":
        order = _clustered(dataset)
    else:
        order = frequency_order(dataset.labels) if sort == "frequency" else ordering(dataset, sort, rule).order
    # Among equals, the commonest labels make the better example.
    common = dataset.labels.positives
    i, j = np.unravel_index(
        np.where(values == np.nanmax(values), np.minimum.outer(common, common), -1).argmax(), values.shape
    )
    finding = _MEANINGS[measure].format(a=quoted(names[i]), b=quoted(names[j]), value=values[i, j])
    if values[i, j] <= 0:
        finding = "No two labels go together by this measure."
    table = pd.DataFrame(values[np.ix_(order, order)], names[order], names[order])
    along = [] if path == "none" else ordering(dataset, path, rule).names
    return Matrix(table, measure, along, (names[i], names[j]), finding)


@memo
def _clustered(dataset: Dataset) -> list[int]:
    distances = squareform(1 - _measured(dataset, "phi"), checks=False).clip(0)
    return hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True)).tolist()


def commonest(dataset: Dataset, count: int) -> list[str]:
    return [dataset.labels.names[j] for j in frequency_order(dataset.labels)[:count]]


def best_partner(shown: Matrix, label: str) -> str:
    return shown.values.loc[label].idxmax()


@memo
def pair(dataset: Dataset, first: str, second: str) -> Pair:
    labels = dataset.labels
    i, j = labels.names.index(first), labels.names.index(second)
    counts = builder(dataset, "joint").counts.table(i, j)
    both, total = counts[0, 0], counts.sum()
    expected = counts[0].sum() * counts[:, 0].sum() / max(total, 1)
    finding = f"Both are on in {counted(int(both), 'row')} of {total:,}. If unrelated, about {expected:,.0f} would be."
    rows = np.flatnonzero(labels.on[:, [i, j]].sum(axis=1) == 2)[:EXAMPLE_ROWS]
    others = [", ".join(labels.names[k] for k in labels.on[[row]].indices if k not in (i, j)) for row in rows]
    return Pair(
        pd.DataFrame(counts, ["First on", "First off"], ["Second on", "Second off"]),
        pd.DataFrame({"Row": dataset.row_names[rows].astype(str), "Its other labels": others}),
        finding,
    )


@memo
def network(dataset: Dataset, measure: str, cut_off: float | None) -> Network:
    """Without a cut-off, there are about one and a half links per label, up to 60."""
    names, values = dataset.labels.names, _measured(dataset, measure)
    first, second = np.triu_indices(len(names), 1)
    weights = np.maximum(values, values.T)[first, second]
    ranked = np.argsort(-np.abs(weights), kind="stable")[:MOST_EDGES]
    strengths = np.abs(weights[ranked])
    if cut_off is None or not strengths[-1] <= cut_off <= strengths[0]:
        cut_off = float(strengths[min(int(1.5 * len(names)), 60, max(len(strengths) // 2, 1)) - 1])
    graph = nx.Graph()
    kept = ranked[(strengths >= cut_off - 1e-12) & (strengths > 0)]
    graph.add_weighted_edges_from((names[first[k]], names[second[k]], float(weights[k])) for k in kept)
    nx.set_node_attributes(graph, dict(zip(names, dataset.labels.positives.tolist(), strict=True)), "size")
    finding = "No pair is that strong."
    if len(graph):
        hub, degree = max(graph.degree, key=lambda node: node[1])
        finding = (
            f"{counted(len(kept), 'link')} among {len(graph)} of the {len(names)} labels. "
            f"{quoted(hub)} has the most ({degree})."
        )
    return Network(graph, cut_off, float(strengths[-1]), float(strengths[0]), finding)


@memo
def common_sets(dataset: Dataset) -> CommonSets | None:
    """Over the rows in which every label is known; None if there is no such row."""
    labels = dataset.labels
    whole = labels.select(np.flatnonzero(~labels.unlabelled & (np.diff(labels.unknown.indptr) == 0)))
    if not whole.shape[0]:
        return None
    _, example, counts = np.unique(fingerprints(whole.on), return_index=True, return_counts=True)
    top = np.lexsort((example, -counts))[:SHOWN_SETS]
    members = pd.DataFrame(whole.on[example[top]].toarray(), columns=list(labels.names))
    commonest = members.columns[members.iloc[0]]
    shares = counts[top] / whole.shape[0]
    finding = (
        f"The commonest of {counted(len(counts), 'distinct set')} is {listed(commonest) or 'no label'}, "
        f"in {shares[0]:.1%} of rows. These {len(top)} cover {shares.sum():.0%}."
    )
    return CommonSets(members.loc[:, members.any()], counts[top], finding)
