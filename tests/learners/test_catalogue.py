import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score, roc_auc_score

from mlcore.data.labels import Labels
from mlcore.learners import forest, linear
from mlcore.learners.blend import blend
from mlcore.learners.catalogue import LEARNERS, fit_learner
from mlcore.learners.ridge import LinearModel, Regression, fit_ridge
from mlcore.learners.sharpen import sharpened

every_learner = pytest.mark.parametrize("key", LEARNERS)


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(forest, "MOST_TREES", 50)


def planted(rows=300):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 5))
    return X, (X[:, :3] + 0.3 * rng.normal(size=(rows, 3)) > [0, 0.5, 1]).astype(float)


def bags(rows=600, columns=900):
    rng = np.random.default_rng(0)
    X = sparse.csr_array((rng.random((rows, columns)) < 1 / np.arange(2, columns + 2)) * 0.4)
    return X, (X[:, :40].toarray() + 0.2 * rng.normal(size=(rows, 40)) > 0.3).astype(float)


@every_learner
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_held_out_scores_are_as_good_as_those_of_new_rows(key, storage):
    X, Y = planted(600)
    fit = fit_learner(key, storage(X[:300]), Labels.of(Y[:300]))
    new = roc_auc_score(Y[300:], fit.model.predict(storage(X[300:])))
    assert new > 0.95
    assert roc_auc_score(Y[:300], fit.held_out) == pytest.approx(new, abs=0.04)


@every_learner
@pytest.mark.parametrize("exact_side", [10, 2500])
def test_groups_do_not_leak(key, exact_side, monkeypatch):
    monkeypatch.setattr(linear, "EXACT_SIDE", exact_side)
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(60), 4)
    X = rng.normal(size=(60, 80))[groups] + 0.05 * rng.normal(size=(240, 80))
    Y = (rng.random((60, 4)) < 0.5)[groups]
    assert roc_auc_score(Y, fit_learner(key, X, Y).held_out) > 0.95
    assert roc_auc_score(Y, fit_learner(key, X, Y, groups).held_out) < 0.6


@every_learner
def test_unknown_cells_are_not_taken_for_zeros(key):
    X, Y = planted()
    hidden = np.random.default_rng(1).random(Y.shape) < 0.5
    scores = fit_learner(key, X, np.where(hidden, np.nan, Y)).held_out
    assert roc_auc_score(Y[hidden], scores[hidden]) > 0.9
    np.testing.assert_allclose(scores.mean(axis=0), Y.mean(axis=0), atol=0.08)
    assert ((scores > 0.5) == Y)[hidden].mean() > 0.82


@every_learner
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_far_from_the_training_rows_scores_are_the_base_rates(key, storage):
    X, Y = planted()
    scores = fit_learner(key, storage(X), Y).model.predict(storage(X[:20] + np.array([0, 0, 0, 0, 80])))
    np.testing.assert_allclose(scores, np.tile(Y.mean(axis=0), (20, 1)), atol=1e-6)


@every_learner
@pytest.mark.parametrize("rows", [1, 2, 5])
def test_tiny_tables_give_finite_scores(key, rows):
    X, Y = planted(rows)
    fit = fit_learner(key, X, Y, groups=np.zeros(rows))
    assert np.isfinite(fit.held_out).all() and np.isfinite(fit.model.predict(X)).all()


@pytest.mark.parametrize("columns", [500, 900])
def test_conjugate_gradients_agree_with_the_exact_fit(columns, monkeypatch):
    X, Y = bags(columns=columns)
    exact = fit_ridge(X, Y, 1.0)
    monkeypatch.setattr(linear, "EXACT_SIDE", 10)
    near = linear.fit_linear(X, Y, alpha=1.0)
    assert np.abs(near.model.predict(X) - exact.model.predict(X)).mean() < 0.004
    assert np.abs(near.held_out - exact.held_out).mean() < 0.012
    assert np.mean((near.held_out - Y) ** 2) == pytest.approx(np.mean((exact.held_out - Y) ** 2), rel=0.02)


def test_a_blend_weighs_independent_errors_by_their_precision():
    rng, Y = np.random.default_rng(0), np.zeros((5000, 4))
    fits = {key: Regression(None, None, rng.normal(0, sd, Y.shape)) for key, sd in {"a": 1, "b": 2, "c": 30}.items()}
    model = blend(fits, Y).model
    assert model.learners == ("a", "b")
    assert model.weights == pytest.approx((0.8, 0.2), abs=0.02)


def test_keeping_only_the_largest_weights_barely_moves_the_scores(monkeypatch):
    X, Y = bags()
    monkeypatch.setattr(linear, "EXACT_SIDE", 10)
    whole = linear.fit_linear(X, Y, alpha=1.0).model
    monkeypatch.setattr(linear, "MOST_WEIGHTS", 30_000)
    pruned = linear.fit_linear(X, Y, alpha=1.0).model
    assert pruned.weights.nnz == pytest.approx(15_000, rel=0.01)
    assert np.abs(pruned.predict(X) - whole.predict(X)).mean() < 0.02


def test_labels_compete_only_where_that_ranks_better():
    rng = np.random.default_rng(0)
    Y = np.eye(8)[rng.integers(0, 8, 2000)]
    scores = (Y + 0.3 * rng.random(Y.shape)) * rng.uniform(0.1, 1, (2000, 1))
    fit = sharpened(Regression(LinearModel(np.eye(8), np.zeros(8)), None, scores.copy()), Y)
    assert average_precision_score(Y, fit.held_out, average="micro") > average_precision_score(
        Y, scores, average="micro"
    )
    np.testing.assert_allclose(fit.model.predict(scores), fit.held_out)
    chances = rng.random((2000, 1)) * rng.random((2000, 8))
    exact = Regression(None, None, chances)
    assert sharpened(exact, rng.random(chances.shape) < chances) is exact


@pytest.mark.parametrize("key", ["kernel_ridge", "linear"])
def test_a_stray_number_in_a_column_of_noise_leaves_the_labels_as_they_were(key):
    X, Y = planted()
    model = fit_learner(key, X, Y).model
    assert ((model.predict(X + np.array([0, 0, 0, 0, 20])) > 0.5) == Y).mean() > 0.8


def test_repeated_rows_are_left_out_together_without_another_fit(monkeypatch):
    groups = np.r_[np.arange(600), np.arange(15), [20] * 12]
    X, Y = (each[groups] for each in bags())
    exact, leaking, repeated = fit_ridge(X, Y, 1.0, groups), fit_ridge(X, Y, 1.0), np.bincount(groups)[groups] > 1
    monkeypatch.setattr(linear, "EXACT_SIDE", 10)
    monkeypatch.setattr(linear, "GROUP_FOLDS", None)
    near = linear.fit_linear(X, Y, groups, alpha=1.0)
    ours, right, leaked = (np.abs(fit.held_out - Y)[repeated].mean() for fit in (near, exact, leaking))
    assert ours == pytest.approx(right, rel=0.1) and leaked < 0.6 * right
