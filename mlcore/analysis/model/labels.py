"""How well each label is predicted, and what another threshold would do to it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.model.predictions import Predictions
from mlcore.analysis.rows import label_titles
from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import pooled_average_precision
from mlcore.learners.reasons import LabelReasons, label_reasons
from mlcore.runtime.cache import memo

STEPS = 1000
# A precision that rests on fewer rows than this says little.
FEWEST_FLAGGED = 5
WORST_ROWS = 50
REASONS, LABELS_AT_ONCE = 14, 100


@dataclass(frozen=True)
class Counts:
    """One label's known cells, by what the model made of them."""

    found: int
    false_alarms: int
    missed: int

    @property
    def precision(self) -> float:
        """NaN if the label is never given."""
        return self.found / (self.found + self.false_alarms) if self.found + self.false_alarms else np.nan

    @property
    def recall(self) -> float:
        """NaN if no row has the label."""
        return self.found / (self.found + self.missed) if self.found + self.missed else np.nan


def label_table(predictions: Predictions, average_precision: np.ndarray) -> pd.DataFrame:
    """A line per label, in the dataset's order. Precision is NaN for a label that is never given."""
    support = predictions.labels.positives
    found = np.count_nonzero(predictions.on & (predictions.truth == 1), axis=0)
    false_alarms = np.count_nonzero(predictions.on & (predictions.truth == 0), axis=0)
    with np.errstate(invalid="ignore"):
        columns = {
            "Support": support,
            "F1": 2 * found / (support + found + false_alarms),
            "Precision": found / (found + false_alarms),
            "Recall": found / support,
            "Average precision": average_precision,
            "False alarms": false_alarms,
            "Misses": support - found,
        }
    return pd.DataFrame(columns, pd.Index(label_titles(predictions.problem.dataset), name="Label"))


@memo
def average_precisions(dataset: Dataset, predictions: Predictions) -> np.ndarray:
    """Of each label; NaN where it is never on. `dataset` marks whose result this is."""
    return np.array(list(map(pooled_average_precision, predictions.truth.T, predictions.probabilities.T)))


def counts(predictions: Predictions, label: int) -> Counts:
    on, truth = predictions.on[:, label], predictions.truth[:, label]
    return Counts(*(int(cells.sum()) for cells in (on & (truth == 1), on & (truth == 0), ~on & (truth == 1))))


def threshold_curve(predictions: Predictions, label: int) -> pd.DataFrame:
    """The counts at each threshold, in steps of 0.001, that gives the label to some row."""
    chances, truth = predictions.probabilities[:, label], predictions.truth[:, label]
    thresholds = np.arange(STEPS + 1) / STEPS
    found, false_alarms = (
        len(cells) - np.searchsorted(np.sort(cells), thresholds.astype(np.float32))
        for cells in (chances[truth == 1], chances[truth == 0])
    )
    curve = pd.DataFrame({"Found": found, "False alarms": false_alarms}, pd.Index(thresholds, name="Threshold"))
    curve = curve[found + false_alarms > 0].drop_duplicates(keep="last")
    flagged = curve["Found"] + curve["False alarms"]
    return curve.assign(Precision=curve["Found"] / flagged, Recall=curve["Found"] / max(found[0], 1))


def threshold_for_precision(curve: pd.DataFrame, percent: int) -> float | None:
    """The threshold that finds the most rows at this precision or better, if there is one."""
    flagged = curve["Found"] + curve["False alarms"]
    reached = curve[(100 * curve["Found"] >= percent * flagged) & (flagged >= FEWEST_FLAGGED)]
    return float(reached.index[reached["Found"] == reached["Found"].max()][-1]) if len(reached) else None


def usual_threshold(predictions: Predictions, label: int) -> float:
    """The threshold that gives the label to about as many rows as the model's own rule does."""
    chances, given = np.sort(predictions.probabilities[:, label]), int(predictions.on[:, label].sum())
    edges = np.r_[0, chances, 1][len(chances) - given :][:2]
    return round(float(edges.mean()), 3)


def worst_rows(predictions: Predictions, label: int, false_alarms: bool) -> tuple[np.ndarray, np.ndarray]:
    """The false alarms or the misses of which the model is surest: their row positions and probabilities."""
    on, chances = predictions.on[:, label], predictions.probabilities[:, label]
    wrong = np.flatnonzero((on == false_alarms) & (predictions.truth[:, label] == (not false_alarms)))
    worst = wrong[np.argsort(-chances[wrong] if false_alarms else chances[wrong], kind="stable")[:WORST_ROWS]]
    return predictions.rows[worst], chances[worst]


def reasons(predictions: Predictions, label: int) -> pd.Series:
    """The words and columns that go most with the label's probability, by their correlation with it."""
    found = _reasons(predictions.problem.dataset, predictions, label // LABELS_AT_ONCE)
    return pd.Series(dict(found.strongest(label % LABELS_AT_ONCE, REASONS)), dtype=float).sort_values(ascending=False)


@memo
def _reasons(dataset: Dataset, predictions: Predictions, block: int) -> LabelReasons:
    columns = slice(block * LABELS_AT_ONCE, (block + 1) * LABELS_AT_ONCE)
    return label_reasons(dataset, predictions.rows, predictions.probabilities[:, columns])
