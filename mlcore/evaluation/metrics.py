"""Scores of multi-label predictions. Unknown cells of the truth count in none of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Metric:
    """How a score is named and read."""

    title: str
    about: str = ""
    higher_is_better: bool = True


FLAT_METRICS = {
    "accuracy": Metric(
        "Overlap (Jaccard)", "Per row, labels rightly on ÷ labels on in truth or prediction; then the mean."
    ),
    "example_f1": Metric("Example F1", "F1 of each row's labels; then the mean."),
    "micro_f1": Metric("Micro-F1", "F1 of all cells together, so common labels weigh most."),
    "macro_f1": Metric("Macro-F1", "F1 of each label; then the mean, so rare labels weigh as much as common ones."),
    "hamming_loss": Metric("Hamming loss", "Share of cells that are wrong.", higher_is_better=False),
    "exact_match": Metric("Exact match", "Share of rows with every label right."),
}
SECONDS = Metric("Time (s)", "Seconds to fit and predict one fold.", higher_is_better=False)


def flat_scores(truth: Any, predicted: Any) -> dict[str, float]:
    """Score predicted labels by every flat metric.

    Parameters
    ----------
    truth : array-like of shape (n_rows, n_labels)
        1, 0, or NaN where unknown.
    predicted : array-like of shape (n_rows, n_labels)
        1 or 0.

    Returns
    -------
    dict
        "accuracy" (the Jaccard overlap), "example_f1", "micro_f1", "macro_f1", "hamming_loss" and "exact_match".
        A row with no label, rightly given none, scores 1.
    """
    on, said, known = _cells(truth, predicted)
    rows = known.any(axis=1)
    if not rows.any():
        return dict.fromkeys(FLAT_METRICS, float("nan"))
    hit = on & said
    hits, total = hit.sum(axis=1)[rows], (on.sum(axis=1) + said.sum(axis=1))[rows]
    return {
        "accuracy": float(jaccard(hits, total - hits).mean()),
        "example_f1": float(jaccard(2 * hits, total).mean()),
        "micro_f1": float(2 * hits.sum() / max(total.sum(), 1)),
        "macro_f1": float(_f1(hit, on, said)[known.any(axis=0)].mean()),
        "hamming_loss": float((total - 2 * hits).sum() / known.sum()),
        "exact_match": float((total == 2 * hits).mean()),
    }


def example_accuracy(truth: Any, predicted: Any) -> float:
    """Mean Jaccard similarity of the true and predicted label sets.

    Parameters
    ----------
    truth : array-like of shape (n_rows, n_labels)
        1, 0, or NaN where unknown.
    predicted : array-like of shape (n_rows, n_labels)
        1 or 0.

    Returns
    -------
    float
        The mean over rows with a known cell, or NaN if there is none.
    """
    rows = row_accuracies(truth, predicted)
    return float(rows.mean()) if len(rows) else np.nan


def row_accuracies(truth: Any, predicted: Any) -> np.ndarray:
    """That similarity for each row with a known cell."""
    on, said, known = _cells(truth, predicted)
    return jaccard((on & said).sum(axis=1), (on | said).sum(axis=1))[known.any(axis=1)]


def label_f1(truth: Any, predicted: Any) -> np.ndarray:
    """F1 of each label; 0 where it is never on in truth or prediction, as in scikit-learn."""
    on, said, _ = _cells(truth, predicted)
    return _f1(on & said, on, said)


def pooled_average_precision(truth: Any, scores: Any) -> float:
    """Average precision of all known cells ranked together; NaN if none is on."""
    truth, scores = np.asarray(truth, float), np.asarray(scores)
    hits, every = np.sort(scores[truth == 1]), np.sort(scores[~np.isnan(truth)])
    if not len(hits):
        return float("nan")
    return float(np.mean((len(hits) - np.searchsorted(hits, hits)) / (len(every) - np.searchsorted(every, hits))))


def jaccard(shared: np.ndarray, either: np.ndarray) -> np.ndarray:
    """`shared / either`, and 1 where both sets are empty."""
    empty = either == 0
    return (shared + empty) / (either + empty)


def _cells(truth: Any, predicted: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    truth = np.asarray(truth)
    known = truth == truth
    return truth == 1, (np.asarray(predicted) == 1) & known, known


def _f1(hit: np.ndarray, on: np.ndarray, said: np.ndarray) -> np.ndarray:
    return 2 * hit.sum(axis=0) / np.maximum(on.sum(axis=0) + said.sum(axis=0), 1)
