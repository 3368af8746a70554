"""Scores of predictions on a hierarchy. Both sides are closed upward first, and unknown cells count in none."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.data.tag_lists import is_tag_lists, tag_matrix
from mlcore.evaluation.metrics import Metric, pooled_average_precision

HIERARCHICAL_METRICS = {
    "h_f1": Metric("H-F1", "F1 of each row's classes with their ancestors, the root included; then the mean."),
    "tie": Metric("TIE", "Tree-induced error: classes wrongly given or missed, per row.", higher_is_better=False),
    "auprc": Metric("AU(PRC)", "Average precision of all classes' scores ranked together."),
}
# Molecular function, cellular component and biological process: nearly every gene is under all three.
GENE_ONTOLOGY_TOPS = frozenset({"GO0003674", "GO0005575", "GO0008150"})


def class_columns(Y: Any, hierarchy: Any) -> Any:
    """Tag lists as labels with a column for every class, so that any rows give the same columns. Other forms pass."""
    if not is_tag_lists(Y):
        return Y
    if isinstance(hierarchy, MatchedHierarchy):
        classes = list(hierarchy.names[: hierarchy.n_columns])
    else:
        classes = list(hierarchy) if isinstance(hierarchy, nx.DiGraph) else []
        tops = [node for node in classes if not hierarchy.pred[node]]
        if len(tops) == 1 and not any(str(tops[0]) in row for row in Y if row is not None):
            classes.remove(tops[0])
    on, unlabelled, names = tag_matrix(Y, [str(node) for node in classes])
    return Labels(names, on, sparse.csr_array(on.shape, dtype=bool), unlabelled)


def hierarchical_row_scores(truth: Any, predicted: Any, hierarchy: Any) -> dict[str, np.ndarray]:
    """Hierarchical F1 ("h_f1") and tree-induced error ("tie") of each row; NaN for a row with no known label."""
    truth = class_columns(truth, hierarchy)
    classes = MatchedHierarchy.of(hierarchy, truth)
    predicted = class_columns(predicted, classes)
    true, said = classes.close(truth), classes.close(_in_order_of(truth, predicted)).on
    if said.shape != true.shape:
        raise DataError(f"There are {true.shape[0]} rows of true classes but {said.shape[0]} of predictions.")
    hits = true.on.multiply(said).sum(axis=1)
    total = np.where(true.unlabelled, np.nan, true.on.sum(axis=1) + (said > true.unknown).sum(axis=1))
    if (top := _repeated_root(true, classes)) is None:
        hits, total = hits + 1, total + 2
    else:
        missed = ~said[:, [top]].toarray()[:, 0]
        hits, total = hits + missed, total + missed
    return {"h_f1": 2 * hits / total, "tie": total - 2 * hits}


def hierarchical_f1(truth: Any, predicted: Any, hierarchy: Any) -> float:
    """The mean over rows of the F1 between the true and predicted classes, with their ancestors and the root.

    The root is always right, so predicting nothing scores 2 / (depth + 2) on a row whose path has that depth.

    Parameters
    ----------
    truth, predicted : array, sparse matrix or DataFrame of shape (rows, classes), or list of tag lists
        Cells of `truth` that are NaN count in nothing.
    hierarchy : networkx.DiGraph
        Edges run from parent to child.

    Returns
    -------
    float
        From 0 to 1; NaN if no row has a known class.
    """
    return _mean(hierarchical_row_scores(truth, predicted, hierarchy)["h_f1"])


def tree_induced_error(truth: Any, predicted: Any, hierarchy: Any) -> float:
    """The mean over rows of the number of classes that are true or predicted but not both.

    Parameters
    ----------
    truth, predicted, hierarchy
        As for `hierarchical_f1`.

    Returns
    -------
    float
        0 or more; lower is better.
    """
    return _mean(hierarchical_row_scores(truth, predicted, hierarchy)["tie"])


def hierarchical_auprc(truth: Any, scores: Any, hierarchy: Any) -> float:
    """Pooled average precision, without a root that every row belongs to and the three Gene Ontology tops.

    Parameters
    ----------
    truth, hierarchy
        As for `hierarchical_f1`.
    scores : array or DataFrame of shape (rows, classes)
        Higher means more likely, on one scale for all classes, as `predict_proba` gives them.

    Returns
    -------
    float
        From 0 to 1; NaN if no scored class has a row.
    """
    truth = class_columns(truth, hierarchy)
    classes = MatchedHierarchy.of(hierarchy, truth)
    true = classes.close(truth)
    names = (str(name).replace(":", "") for name in classes.names[: classes.n_columns])
    repeated = _repeated_root(true, classes)
    scored = [j for j, name in enumerate(names) if name not in GENE_ONTOLOGY_TOPS and j != repeated]
    scores = np.asarray(_in_order_of(truth, scores))
    return pooled_average_precision(true.dense(np.float32)[:, scored], scores[:, scored])


def _in_order_of(truth: Any, other: Any) -> Any:
    """Two tables with the same named columns match by name."""
    named = isinstance(truth, pd.DataFrame) and isinstance(other, pd.DataFrame)
    return other[truth.columns] if named and set(other.columns) == set(truth.columns) else other


def _repeated_root(true: Labels, classes: MatchedHierarchy) -> int | None:
    """The column of a sole top class that every row belongs to. It is the root, which must not count twice."""
    top, *others = classes.children[classes.root]
    everywhere = true.positives[top] == np.count_nonzero(~true.unlabelled)
    return top if classes.added_root and everywhere and not others else None


def _mean(values: np.ndarray) -> float:
    values = values[~np.isnan(values)]
    return float(values.mean()) if len(values) else float("nan")
