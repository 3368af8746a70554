"""The search for wrong labels, against planted mistakes and its own formulas written out."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import check_grad
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict
from sklearn.multioutput import MultiOutputClassifier

from mlcore.data.errors import DataError
from mlcore.incomplete import evidence, noise
from mlcore.incomplete.label_errors import errors_from_scores, label_errors
from tests.incomplete.planted import correlated_labels, with_mistakes

X, TRUTH, BLANKS = correlated_labels(600, labels=8, hidden=0.2)
NOISY = with_mistakes(TRUTH, 0.1)


def test_it_finds_more_than_cross_validated_logistic_regression():
    folds = cross_val_predict(MultiOutputClassifier(LogisticRegression()), X, NOISY, method="predict_proba")
    plain, ours, wrong = np.abs(NOISY - np.array(folds)[..., 1].T), label_errors(X, NOISY), NOISY != TRUTH
    for cells in (NOISY == 0, NOISY == 1):
        found = [average_precision_score(wrong[cells], scores[cells]) for scores in (plain, ours)]
        assert found[1] > 1.5 * found[0]


@pytest.mark.parametrize("rate", [0.05, 0.2])
def test_cells_are_wrong_about_as_often_as_it_says_at_rates_that_it_is_not_told(rate):
    features, truth, _ = correlated_labels(1000, labels=10, seed=1)
    noisy = with_mistakes(truth, rate)
    said, wrong = label_errors(features, noisy, learner="linear"), noisy != truth
    assert said.sum() == pytest.approx(wrong.sum(), rel=0.35)
    assert said[said > 0.5].mean() == pytest.approx(wrong[said > 0.5].mean(), abs=0.15)


def test_where_labels_were_only_forgotten_the_ones_are_hardly_doubted():
    kept = TRUTH * (np.random.default_rng(0).random(TRUTH.shape) > 0.25)
    said = label_errors(X, kept)
    assert said[kept == 0].sum() == pytest.approx((kept != TRUTH).sum(), rel=0.35)
    assert said[kept == 1].mean() < 0.04


def test_a_blank_gets_its_chance_of_being_on():
    said, truth = label_errors(X, BLANKS)[np.isnan(BLANKS)], TRUTH[np.isnan(BLANKS)]
    for band in (said < 0.2, (said >= 0.2) & (said < 0.7), said >= 0.7):
        assert said[band].mean() == pytest.approx(truth[band].mean(), abs=0.09)


@pytest.mark.parametrize("grouped", [False, True])
def test_labels_that_nothing_predicts_are_not_accused(grouped):
    accused = 0
    for seed in range(8):
        rng, groups = np.random.default_rng(seed), np.arange(120) // (6 if grouped else 1)
        features = rng.normal(size=(120, 4))[groups] + 0.3 * rng.normal(size=(120, 4))
        labels = rng.normal(size=(120, 5))[groups] + 0.5 * rng.normal(size=(120, 5)) > 0.5
        accused += (label_errors(features, labels, groups) > 0.5).sum()
    assert accused <= 8


def test_right_tags_that_left_no_trace_in_the_text_are_not_called_all_but_certainly_wrong():
    # As with short texts, a tag's score is noisy in the rows of its topic, where it is often on for no shown reason.
    rng, shape = np.random.default_rng(0), (3000, 60)
    named, in_topic = rng.random(shape) < 0.015, rng.random(shape) < 0.08
    Y = named | (in_topic & (rng.random(shape) < 0.05))
    scores = np.where(named, 0.6, 0) + rng.normal(size=shape) * np.where(in_topic | named, 0.06, 0.003)
    said = errors_from_scores(Y.astype(np.float32), scores, None, 0)[Y & ~named]
    assert said.mean() < 0.4 and (said > 0.9).mean() < 0.02


def test_where_the_scores_explain_little_no_one_is_called_all_but_certainly_wrong():
    rng, shape = np.random.default_rng(0), (700, 100)
    named = rng.random(shape) < 0.05
    Y = np.where(named, rng.random(shape) < 0.15, rng.random(shape) < 0.0005)
    scores = np.where(named, 0.15, 0) + 0.02 * rng.normal(size=shape)
    assert errors_from_scores(Y.astype(np.float32), scores, None, 0)[Y].max() < 0.7


def test_ones_and_blanks_alone_are_enough_to_rank_the_blanks():
    kept = (TRUTH == 1) & (np.random.default_rng(0).random(TRUTH.shape) < 0.8)
    said = label_errors(X, np.where(kept, 1, np.nan))
    cells = ~kept & kept.any(axis=1, keepdims=True)
    assert average_precision_score(TRUTH[cells], said[cells]) > 4 * TRUTH[cells].mean()
    assert (said[cells] > 0.5).mean() < 0.2


def test_every_form_of_input_gives_the_same_answer():
    features, labels = X[:150], NOISY[:150]
    tags = [["abcdefgh"[j] for j in np.flatnonzero(row)] for row in labels]
    expected = label_errors(features, labels)
    for other in ((pd.DataFrame(features * 1000 + 5), pd.DataFrame(labels)), (features, sparse.csr_array(labels))):
        assert_allclose(label_errors(*other), expected, atol=0.02)
    assert_allclose(label_errors(features, tags), expected, atol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [2, 5, 40])
@pytest.mark.parametrize("labels", [1, 8])
def test_tiny_tables_and_constant_labels_get_chances(rows, labels):
    Y = np.column_stack([NOISY[:rows, :labels], np.ones(rows), np.zeros(rows), np.full(rows, np.nan)])
    said = label_errors(np.where(X[:rows] > 1, np.nan, X[:rows]), Y)
    assert ((said[:, :labels] >= 0) & (said[:, :labels] <= 1)).all()
    assert not said[:, -3:-1].any() and np.isnan(said[:, -1]).all()


def test_sampling_cells_and_working_in_blocks_change_little(monkeypatch):
    scores = Ridge().fit(X, NOISY).predict(X)
    whole = errors_from_scores(NOISY, scores, None, 0)
    monkeypatch.setattr(evidence, "BLOCK_CELLS", 700)
    assert_allclose(errors_from_scores(NOISY, scores, None, 0), whole, atol=1e-4)
    monkeypatch.setattr(noise, "SAMPLED_CELLS", 1500)
    assert np.abs(errors_from_scores(NOISY, scores, None, 0) - whole).mean() < 0.03


def test_other_labels_tell_on_a_cell_by_ridge_regression_outside_its_fold():
    values, tellers, fold = NOISY[:50] - 0.4, np.array([0, 2, 3, 6]), np.arange(50) % 3
    squares = (values[:, tellers] ** 2).sum(axis=0)
    scale = np.ones(8)
    scale[tellers] = np.sqrt((2 * 4 / 50 + 0.02) * (squares + squares.mean()) / 2)
    found = evidence.from_other_labels(values, tellers, fold)
    for j in range(8):
        others = (values / scale)[:, tellers[tellers != j]]
        model = Ridge(1.0, fit_intercept=False).fit(others[fold != 1], values[fold != 1, j])
        assert_allclose(found[fold == 1, j], model.predict(others[fold == 1]), atol=1e-5)


def test_the_gradient_is_that_of_the_cost():
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(200, 3)), rng.integers(4, size=200), rng.random(200) < 0.3, 1 + rng.random(200)
    posterior = noise._Posterior(*cells, np.array([0.05, 0.2, 0.5, 0.97]))
    point = rng.normal(size=len(posterior.units))
    assert check_grad(lambda at: posterior.cost(at)[0], lambda at: posterior.cost(at)[1], point) < 1e-3


def test_bad_input_is_refused_clearly():
    with pytest.raises(DataError, match="at least two rows"):
        label_errors(X[:2], [[1, 0], [np.nan, np.nan]])
    with pytest.raises(DataError, match="600 rows"):
        label_errors(X, NOISY[1:])
    with pytest.raises(DataError, match="cells can be checked"):
        label_errors(X, sparse.csr_array((600, 200_000)))
