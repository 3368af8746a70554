import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from mlcore.evaluation.metrics import example_accuracy, flat_scores, pooled_average_precision
from mlcore.evaluation.significance import paired_difference, row_difference
from mlcore.evaluation.thresholds import Threshold, tune_threshold


@pytest.mark.parametrize("seed", range(5))
def test_metrics_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, said = rng.random((2, 40, 6)) < [0, 0.05, 0.1, 0.2, 0.3, 0.4]
    assert flat_scores(truth, said) == pytest.approx(
        {
            "accuracy": metrics.jaccard_score(truth, said, average="samples", zero_division=1),
            "example_f1": metrics.f1_score(truth, said, average="samples", zero_division=1),
            "micro_f1": metrics.f1_score(truth, said, average="micro"),
            "macro_f1": metrics.f1_score(truth, said, average="macro", zero_division=0),
            "hamming_loss": metrics.hamming_loss(truth, said),
            "exact_match": metrics.accuracy_score(truth, said),
        }
    )
    tied = rng.random(truth.shape).round(1)
    assert pooled_average_precision(truth, tied) == pytest.approx(
        metrics.average_precision_score(truth, tied, average="micro")
    )


def test_what_is_said_of_unknown_cells_changes_nothing():
    truth = np.array([[1, np.nan, 0], [np.nan] * 3, [0, 1, np.nan]])
    scores = flat_scores(truth, [[1, 1, 1], [1, 1, 1], [0, 1, 1]])
    assert scores == flat_scores(truth, [[1, 0, 1], [0, 0, 0], [0, 1, 0]])
    assert (scores["accuracy"], scores["hamming_loss"], scores["exact_match"]) == (0.75, 0.25, 0.5)


@pytest.mark.parametrize("at_least_one", [False, True])
def test_the_tuned_cut_is_close_to_the_best_of_a_fine_grid(at_least_one):
    rng = np.random.default_rng(0)
    scores = rng.beta(1, 4, (800, 10))
    truth = np.where(rng.random(scores.shape) < 0.1, np.nan, rng.random(scores.shape) < scores)
    best = max(example_accuracy(truth, Threshold(c, at_least_one).apply(scores)) for c in np.linspace(0, 1, 201))
    assert example_accuracy(truth, tune_threshold(truth, scores, at_least_one).apply(scores)) > best - 0.004


def test_the_interval_over_folds_is_the_t_interval_widened_for_overlap():
    first, second = np.array([0.61, 0.63, 0.60, 0.66, 0.62]), np.array([0.60, 0.60, 0.60, 0.62, 0.60])
    plain = stats.ttest_rel(first, second).confidence_interval()
    rows, folds = row_difference(first, second), paired_difference(first, second)
    assert (rows.low, rows.high, rows.verdict) == (pytest.approx(plain.low), pytest.approx(plain.high), "better")
    assert folds.high - folds.low == pytest.approx(1.5 * (plain.high - plain.low))  # √(1 + 5/4)
    assert folds.verdict == paired_difference(first, first).verdict == "no clear difference"
    assert row_difference(first, second, higher_is_better=False).verdict == "worse"
