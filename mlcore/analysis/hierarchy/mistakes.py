"""Where the top-down classifier sends rows that it was not trained on."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.analysis.hierarchy.branch import largest_children
from mlcore.analysis.hierarchy.index import HierarchyIndex, closed_labels
from mlcore.analysis.hierarchy.methods import matched_hierarchy
from mlcore.analysis.method import Method, evaluate
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import run_study
from mlcore.data.labels import Labels
from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.hierarchical.branches import branches
from mlcore.runtime.cache import memo

OTHER_CHILD, NOT_SENT, LOST = "(another child)", "(not sent on)", "(lost above)"


@dataclass(frozen=True)
class Routes:
    """The true and the predicted classes of every scored row. Where the truth is unknown, nothing is predicted."""

    classes: MatchedHierarchy
    truth: Labels
    predicted: sparse.csc_array


@dataclass(frozen=True)
class Misrouted:
    """Of the scored `rows` of the class `node`, how many are `right` in all its children, and how many `lost` above it.

    left_out: its other scored rows, in which some child is unknown.
    table: true child × where its rows went. A row that missed its child counts under each wrong child that it got.
    mix_ups: the commonest pairs of a true child and a wrong one, by title, each of which befalls `mixed_up` rows.
    """

    node: str
    table: pd.DataFrame
    rows: int
    left_out: int
    right: int
    lost: int
    mix_ups: tuple[tuple[str, str], ...]
    mixed_up: int


@memo
def routes(problem: Problem, method: Method) -> Routes:
    run_study([problem], [method]).complete()
    classes = matched_hierarchy(problem.dataset)
    folds = [evaluate(problem, method, split).predicted for split in problem.splits]
    truth = closed_labels(problem.dataset).select(np.concatenate([test for _, test in problem.splits]))
    predicted = classes.close(sparse.vstack(folds, format="csr")).on
    return Routes(classes, truth, (predicted > truth.unknown).tocsc())


def by_class(found: Routes) -> pd.DataFrame:
    """Per class: its scored "rows", how many of them "get it", all rows "given" it, and "F1" (NaN without rows)."""
    rows, hits = found.truth.positives, found.truth.on.multiply(found.predicted).sum(axis=0)
    given = found.predicted.sum(axis=0)
    f1 = 2 * hits / np.where(rows > 0, rows + given, np.nan)
    return pd.DataFrame({"rows": rows, "get it": hits, "given": given, "F1": f1}, found.classes.names[:-1])


def by_level(found: Routes) -> pd.DataFrame:
    """For each level below the root at which some row has a class: those "rows", and two measures of how they fare.

    "accuracy" is the share of them that get exactly their classes of that level, and "F1" pools all its cells.
    "single" says that accuracy tells the whole story: no row has two classes there, and at the top none lacks one. A
    class's level is its shortest distance from the root.
    """
    classes, truth, levels = found.classes, found.truth.on.tocsc(), {}
    _, *layers = nx.bfs_layers(classes.graph, [classes.names[-1]])
    for level, layer in enumerate(layers, 1):
        columns = [classes.position[name] for name in layer]
        true, given = truth[:, columns], found.predicted[:, columns]
        wanted, total, hits = true.sum(axis=1), true.sum(axis=1) + given.sum(axis=1), true.multiply(given).sum(axis=1)
        if wanted.any():
            levels[level] = {
                "rows": np.count_nonzero(wanted),
                "accuracy": (2 * hits == total)[wanted > 0].mean(),
                "F1": 2 * hits.sum() / total.sum(),
                "single": wanted.max() == 1 and (level > 1 or wanted.all()),
            }
    return pd.DataFrame.from_dict(levels, "index", columns=["rows", "accuracy", "F1", "single"]).rename_axis("level")


def misrouted(found: Routes, index: HierarchyIndex, node: str) -> Misrouted:
    classes = found.classes
    position = classes.position[node]
    branch, children = branches(classes, found.truth, [position])[0], list(classes.children[position])
    given = found.predicted[:, children][branch.rows].toarray()
    arrived = np.ones(len(given), bool)
    if node != index.root:
        arrived = found.predicted[:, [position]].toarray()[branch.rows, 0]
    missed, wrong = sparse.csr_array((branch.member & ~given).T, dtype=int), given & ~branch.member
    confusions = missed @ wrong
    counts, shown = confusions + np.diag((branch.member & given).sum(axis=0)), largest_children(branch)
    titles = np.array([index.titles[classes.names[child]] for child in children], object)
    table = pd.DataFrame(counts[np.ix_(shown, shown)], pd.Index(titles[shown], name="true child"), titles[shown])
    elsewhere = {
        OTHER_CHILD: np.delete(wrong, shown, axis=1).any(axis=1),
        NOT_SENT: arrived & ~wrong.any(axis=1),
        LOST: ~arrived,
    }
    for name, rows in elsewhere.items():
        if (column := (missed @ rows)[shown]).any():
            table[name] = column
    right, most = arrived & (given == branch.member).all(axis=1), int(confusions.max())
    mix_ups = tuple((titles[true], titles[said]) for true, said in np.argwhere(confusions == max(most, 1)))
    scored = found.truth.shape[0] if node == index.root else found.truth.positives[position]
    return Misrouted(
        node, table, len(given), scored - len(given), int(right.sum()), int((~arrived).sum()), mix_ups, most
    )
