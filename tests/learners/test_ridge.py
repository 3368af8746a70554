import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from mlcore.learners import kernel_ridge, linalg, ridge
from mlcore.learners.kernel_ridge import fit_kernel_ridge
from mlcore.learners.linalg import inverse_cholesky
from mlcore.learners.ridge import LinearModel, fit_ridge

GROUPINGS = {"rows": np.arange(40), "groups": np.random.default_rng(0).permutation([0] * 18 + [*range(1, 12)] * 2)}


def data(columns, rows=40):
    rng = np.random.default_rng(columns)
    X = rng.normal(size=(rows, columns)) + 3
    return X, np.sin(X[:, :2]) + 0.2 * rng.normal(size=(rows, 2))


@pytest.mark.parametrize("grouping", GROUPINGS)
@pytest.mark.parametrize("columns", [5, 70])
def test_held_out_ridge_equals_refitting(columns, grouping, monkeypatch):
    monkeypatch.setattr(ridge, "CHUNK_ROWS", 7)
    (X, Y), groups = data(columns), GROUPINGS[grouping]
    fit = fit_ridge(X, Y, 2.0, groups if grouping == "groups" else None)
    np.testing.assert_allclose(fit.model.predict(X + 1), Ridge(2.0).fit(X, Y).predict(X + 1), atol=1e-9)
    expected = cross_val_predict(Ridge(2.0), X, Y, groups=groups, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(fit.held_out, expected, atol=1e-5)


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_held_out_kernel_ridge_equals_refitting(grouping):
    (X, Y), groups = data(4), GROUPINGS[grouping]
    fit = fit_kernel_ridge(X, Y, groups, gamma=0.2, alpha=0.5)
    for group in set(groups):
        out = groups == group
        refit = fit_kernel_ridge(X[~out], Y[~out], gamma=0.2, alpha=0.5)
        np.testing.assert_allclose(fit.held_out[out], refit.model.predict(X[out]), atol=1e-8)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_nystroem_with_every_row_a_landmark_is_the_exact_fit(storage, monkeypatch):
    X, Y = data(4)
    exact = fit_kernel_ridge(X, Y, GROUPINGS["groups"], gamma=0.2, alpha=0.5)
    monkeypatch.setattr(kernel_ridge, "EXACT_ROWS", 10)
    near = fit_kernel_ridge(storage(X), Y, GROUPINGS["groups"], gamma=0.2, alpha=0.5)
    np.testing.assert_allclose(near.model.predict(storage(X + 0.1)), exact.model.predict(X + 0.1), atol=0.003)
    np.testing.assert_allclose(near.held_out, exact.held_out, atol=0.003)
    np.testing.assert_allclose(near.residuals, exact.residuals, atol=0.003)


def test_tuning_comes_close_to_the_best_of_a_grid():
    X, Y = data(3, rows=150)

    def error(**settings):
        return np.mean((fit_kernel_ridge(X, Y, **settings).held_out - Y) ** 2)

    assert error() < 1.05 * min(error(gamma=2.0**g, alpha=2.0**a) for g in range(-7, 2) for a in range(-6, 3))


def test_inverse_cholesky_across_blocks(monkeypatch):
    monkeypatch.setattr(linalg, "LAPACK_BLOCK", 64)
    A = np.cov(np.random.default_rng(0).normal(size=(450, 900)))
    np.testing.assert_allclose(inverse_cholesky(A.copy()), np.linalg.inv(np.linalg.cholesky(A)), atol=1e-10)


@pytest.mark.parametrize("filled", [0.02, 1, np.linspace(0, 1, 60)[:, None]])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_linear_model_scores_alike_however_its_weights_and_rows_are_stored(monkeypatch, filled, store):
    monkeypatch.setattr("mlcore.learners.ridge.CHUNK_ROWS", 16)
    rng = np.random.default_rng(0)
    X, weights = rng.poisson(0.2, (50, 60)).astype(float), rng.normal(size=(60, 30)) * (rng.random((60, 30)) < filled)
    model = LinearModel(store(weights), np.arange(30.0))
    for rows in (X, sparse.csr_array(X)):
        np.testing.assert_allclose(model.predict(rows), X @ weights + np.arange(30), atol=1e-12)
