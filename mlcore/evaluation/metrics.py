"""Scores of multi-label predictions. Unknown cells of the truth count in none of them."""

from collections.abc import Collection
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
ROW_METRICS = ("accuracy", "example_f1", "exact_match", "hamming_loss")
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
    return _scores(truth, predicted, FLAT_METRICS)


def flat_score(truth: Any, predicted: Any, key: str) -> float:
    """One metric of FLAT_METRICS, without the work for the others."""
    return _scores(truth, predicted, [key])[key]


def row_scores(truth: Any, predicted: Any, key: str) -> np.ndarray:
    """A metric of ROW_METRICS for each row with a known cell. Their mean is the metric, save that Hamming loss weighs
    each row by its known cells."""
    on, said, known = _cells(truth, predicted)
    hits, total, cells = _tally(on, said, known, axis=1)
    return (total - 2 * hits) / cells if key == "hamming_loss" else from_counts(hits, total, key)


def from_counts(hits: np.ndarray, total: np.ndarray, key: str) -> np.ndarray:
    """A metric of each row or label, from its cells rightly on, and its cells truly on plus those predicted on."""
    match key:
        case "accuracy":
            return jaccard(hits, total - hits)
        case "example_f1":
            return jaccard(2 * hits, total)
        case "exact_match":
            return (total == 2 * hits).astype(float)
        case "micro_f1" | "macro_f1":
            return 2 * hits / np.maximum(total, 1)
    raise ValueError(f"{key!r} is not a metric of single rows or labels.")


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
    return flat_score(truth, predicted, "accuracy")


def label_f1(truth: Any, predicted: Any) -> np.ndarray:
    """F1 of each label; 0 where it is never on in truth or prediction, as in scikit-learn."""
    on, said, _ = _cells(truth, predicted)
    return from_counts((on & said).sum(axis=0), on.sum(axis=0) + said.sum(axis=0), "macro_f1")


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


def _tally(on: np.ndarray, said: np.ndarray, known: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hits, the total and the known cells of each row (axis 1) or label (axis 0) that has a known cell."""
    hits, total, cells = (
        each.sum(axis=axis, dtype=np.int32) for each in (on & said, on.view(np.uint8) + said.view(np.uint8), known)
    )
    return hits[cells > 0], total[cells > 0], cells[cells > 0]


def _scores(truth: Any, predicted: Any, keys: Collection[str]) -> dict[str, float]:
    cells = _cells(truth, predicted)
    hits, total, known = _tally(*cells, axis=1)
    if not len(known):
        return dict.fromkeys(keys, float("nan"))

    def score(key: str) -> Any:
        match key:
            case "micro_f1":
                return from_counts(hits.sum(), total.sum(), key)
            case "macro_f1":
                return from_counts(*_tally(*cells, axis=0)[:2], key).mean()
            case "hamming_loss":
                return (total - 2 * hits).sum() / known.sum()
        return from_counts(hits, total, key).mean()

    return {key: float(score(key)) for key in keys}
