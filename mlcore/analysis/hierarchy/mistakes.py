"""Where the top-down classifier sends rows that it was not trained on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.analysis.hierarchy.branch import largest_children
from mlcore.analysis.hierarchy.index import HierarchyIndex
from mlcore.analysis.hierarchy.methods import taxonomy
from mlcore.analysis.hierarchy.weights import Table
from mlcore.analysis.method import Method, evaluate
from mlcore.analysis.problem import Problem
from mlcore.data.labels import Labels
from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.hierarchical.branches import branches
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, quoted
from mlcore.runtime.progress import track

OTHER_CHILD, NOT_SENT, LOST = "(another child)", "(not sent on)", "(lost above)"


@dataclass(frozen=True)
class Routes:
    """The true and predicted classes of every test row, and each class's F1 (NaN without a test row)."""

    classes: MatchedHierarchy
    truth: Labels
    predicted: sparse.csc_array
    f1: dict[str, float]


@memo
def routes(problem: Problem, method: Method) -> Routes:
    classes = taxonomy(problem.dataset)
    folds = [evaluate(problem, method, split).predicted for split in track(problem.splits)]
    truth = classes.close(problem.dataset.labels.select(np.concatenate([test for _, test in problem.splits])))
    predicted = classes.close(sparse.vstack(folds, format="csr")).on
    total = truth.positives + (predicted > truth.unknown).sum(axis=0)
    f1 = 2 * truth.on.multiply(predicted).sum(axis=0) / np.where(truth.positives > 0, total, np.nan)
    return Routes(classes, truth, predicted.tocsc(), dict(zip(classes.names[:-1], f1.tolist(), strict=True)))


def misrouted(found: Routes, atlas: HierarchyIndex, node: str) -> Table:
    """True child × where its rows went. A row that missed its child counts under each wrong child that it was given."""
    classes = found.classes
    position = classes.position[node]
    branch, children = branches(classes, found.truth, [position])[0], list(classes.children[position])
    if not branch.counts.any():
        return Table(pd.DataFrame(), "No test row belongs to a child of this class.")
    given = found.predicted[:, children][branch.rows].toarray()
    arrived = (
        np.ones(len(given), bool) if node == atlas.root else found.predicted[:, [position]].toarray()[branch.rows, 0]
    )
    shown = largest_children(branch)
    missed, wrong = (branch.member & ~given)[:, shown].T.astype(int), given & ~branch.member
    counts = missed @ wrong[:, shown] + np.diag((branch.member & given).sum(axis=0)[shown])
    names = [atlas.titles[classes.names[children[k]]] for k in shown]
    table = pd.DataFrame(counts, pd.Index(names, name="true child"), names)
    elsewhere = {
        OTHER_CHILD: np.delete(wrong, shown, axis=1).any(axis=1),
        NOT_SENT: arrived & ~wrong.any(axis=1),
        LOST: ~arrived,
    }
    for name, rows in elsewhere.items():
        if (column := missed @ rows).any():
            table[name] = column

    right = (arrived & (given == branch.member).all(axis=1)).mean()
    finding = f"Of {counted(len(given), 'test row')} in this class, {right:.0%} get exactly the right children"
    finding += "." if arrived.all() else f", and {1 - arrived.mean():.0%} are lost before they reach it."
    confusions = counts - np.diag(np.diag(counts))
    if confusions.any():
        true, said = np.unravel_index(confusions.argmax(), confusions.shape)
        finding += f" The commonest mix-up takes {quoted(names[true])} for {quoted(names[said])}."
    return Table(table, finding)
