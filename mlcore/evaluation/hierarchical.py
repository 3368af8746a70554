"""Scores of predictions on a hierarchy. Both sides are closed upward first, and unknown cells count in none."""

from typing import Any

import numpy as np
import pandas as pd

from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.evaluation.metrics import Metric, pooled_average_precision

HIERARCHICAL_METRICS = {
    "h_f1": Metric("H-F1", "F1 of each row's classes with their ancestors, the root included; then the mean."),
    "tie": Metric("TIE", "Tree-induced error: classes wrongly given or missed, per row.", higher_is_better=False),
    "auprc": Metric("AU(PRC)", "Average precision of all classes' scores ranked together."),
}
# Molecular function, cellular component and biological process: nearly every gene is under all three.
GENE_ONTOLOGY_TOPS = frozenset({"GO0003674", "GO0005575", "GO0008150"})


def row_scores(truth: Any, predicted: Any, hierarchy: Any) -> dict[str, np.ndarray]:
    """Hierarchical F1 ("h_f1") and tree-induced error ("tie") of each row; NaN for a row with no known label."""
    taxonomy = MatchedHierarchy.of(hierarchy, truth)
    true, said = taxonomy.close(truth), taxonomy.close(_in_order_of(truth, predicted)).on
    if said.shape != true.shape:
        raise DataError(f"There are {true.shape[0]} rows of true classes but {said.shape[0]} of predictions.")
    hits = true.on.multiply(said).sum(axis=1)
    total = np.where(true.unlabelled, np.nan, true.on.sum(axis=1) + (said > true.unknown).sum(axis=1))
    if (top := _repeated_root(true, taxonomy)) is None:
        hits, total = hits + 1, total + 2
    else:
        missed = ~said[:, [top]].toarray()[:, 0]
        hits, total = hits + missed, total + missed
    return {"h_f1": 2 * hits / total, "tie": total - 2 * hits}


def hierarchical_f1(truth: Any, predicted: Any, hierarchy: Any) -> float:
    """The mean over rows of the F1 between the true and predicted classes, with their ancestors and the root."""
    return _mean(row_scores(truth, predicted, hierarchy)["h_f1"])


def tree_induced_error(truth: Any, predicted: Any, hierarchy: Any) -> float:
    """The mean over rows of the number of classes that are true or predicted but not both."""
    return _mean(row_scores(truth, predicted, hierarchy)["tie"])


def hierarchical_auprc(truth: Any, scores: Any, hierarchy: Any) -> float:
    """Pooled average precision, without a root that every row belongs to and the three Gene Ontology tops."""
    taxonomy = MatchedHierarchy.of(hierarchy, truth)
    true = taxonomy.close(truth)
    names = (str(name).replace(":", "") for name in taxonomy.names[: taxonomy.n_columns])
    repeated = _repeated_root(true, taxonomy)
    scored = [j for j, name in enumerate(names) if name not in GENE_ONTOLOGY_TOPS and j != repeated]
    scores = np.asarray(_in_order_of(truth, scores))
    return pooled_average_precision(true.dense(np.float32)[:, scored], scores[:, scored])


def _in_order_of(truth: Any, other: Any) -> Any:
    """Two tables with the same named columns match by name."""
    named = isinstance(truth, pd.DataFrame) and isinstance(other, pd.DataFrame)
    return other[truth.columns] if named and set(other.columns) == set(truth.columns) else other


def _repeated_root(true: Labels, taxonomy: MatchedHierarchy) -> int | None:
    """The column of a sole top class that every row belongs to. It is the root, which must not count twice."""
    top, *others = taxonomy.children[taxonomy.root]
    everywhere = true.positives[top] == np.count_nonzero(~true.unlabelled)
    return top if taxonomy.added_root and everywhere and not others else None


def _mean(values: np.ndarray) -> float:
    values = values[~np.isnan(values)]
    return float(values.mean()) if len(values) else float("nan")
