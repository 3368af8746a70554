import numpy as np
import pytest
from scipy.special import expit

from mlcore.evaluation.calibration import calibration_error, fit_calibration
from mlcore.evaluation.goals import GOALS, goal_score
from mlcore.evaluation.thresholds import Threshold, tune_threshold


def cells(rows, seed=0):
    """Labels from common to rare, with their true probabilities."""
    rng = np.random.default_rng(seed)
    chances = expit(1.5 * rng.normal(size=(rows, 6)) - np.arange(6))
    return (rng.random(chances.shape) < chances).astype(float), chances


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("at_least_one", [False, True])
def test_a_shared_threshold_is_as_good_as_any_on_a_grid(goal, at_least_one):
    truth, scores = cells(1500)
    truth[::7, 2] = np.nan
    best = max(goal_score(truth, Threshold(t, at_least_one).apply(scores), goal) for t in np.linspace(0, 1, 101))
    found = tune_threshold(truth, scores, at_least_one, goal, per_label=False)
    assert goal_score(truth, found.apply(scores), goal) > best - 0.005


@pytest.mark.parametrize("goal", ["micro_f1", "macro_f1", "hamming_loss"])
def test_labels_on_different_scales_get_their_own_thresholds(goal):
    scale = np.array([0.4, 1, 0.5, 1, 0.6, 1])
    (truth, scores), (new_truth, new_scores) = cells(3000), cells(5000, seed=1)
    own, shared = (tune_threshold(truth, scores * scale, goal=goal, per_label=each) for each in (True, False))
    assert own.value.shape == (6,)
    own_score, shared_score = (goal_score(new_truth, each.apply(new_scores * scale), goal) for each in (own, shared))
    assert own_score > shared_score + 0.002


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("truth", [np.zeros((1, 2)), np.ones((3, 2)), np.full((4, 2), np.nan)])
def test_degenerate_labels_give_a_finite_threshold(goal, truth):
    assert np.isfinite(tune_threshold(truth, np.full(truth.shape, 0.3), goal=goal).value).all()


def test_only_a_row_without_a_label_is_given_its_best():
    on = Threshold(np.array([0.9, 0.2]), True).apply(np.array([[0.8, 0.3], [0.8, 0.1]]))
    assert on.tolist() == [[False, True], [True, False]]


def test_calibration_recovers_the_true_probabilities():
    (truth, chances), (new_truth, new_chances) = cells(4000), cells(4000, seed=1)
    calibration = fit_calibration(truth, np.sqrt(chances) - 0.1)
    found = calibration.apply(np.sqrt(new_chances) - 0.1)
    assert np.abs(found - new_chances).mean() < 0.012
    assert calibration_error(new_truth, found) < 0.01 < 0.05 < calibration_error(new_truth, np.sqrt(new_chances))
    np.testing.assert_allclose(calibration.apply(calibration.scores_at(0.3)[None]), 0.3)


@pytest.mark.parametrize("seed", range(5))
def test_calibration_keeps_the_ranking_of_a_small_table_whose_scores_mislead(seed):
    truth, _ = cells(30, seed)
    grid = np.tile(np.linspace(-1, 2, 200)[:, None], 6)
    assert (np.diff(fit_calibration(truth, 0.6 - 0.2 * truth).apply(grid), axis=0) > 0).all()


@pytest.mark.parametrize("goal", GOALS)
def test_scores_that_part_cleanly_get_a_threshold_well_inside_the_gap(goal):
    truth, _ = cells(300)
    scores = truth + np.random.default_rng(0).uniform(-0.1, 0.1, truth.shape)
    value = tune_threshold(truth, scores, goal=goal).value
    assert np.all((value > 0.3) & (value < 0.7))
