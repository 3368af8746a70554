"""The solver against J written out row by row, and against general optimisers."""

import numpy as np
import pytest
from numpy.linalg import inv, slogdet
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn import covariance

from mlcore.incomplete.basis import Basis
from mlcore.incomplete.gaussian import fill, leave_each_out
from mlcore.incomplete.glasso import graphical_lasso
from mlcore.incomplete.patterns import Patterns
from mlcore.incomplete.solver import Penalties, label_precision, latent_scatter, regress, solve
from tests.incomplete.planted import correlated_labels

PRIORS = Penalties(lambda0=10, lambda1=0.05, lambda2=0.01, beta1=0.2, beta2=0.01)


def prior_terms(rows, features, W, theta, phi, priors):
    def off(matrix):
        return np.abs(matrix - np.diag(np.diag(matrix))).sum()

    on_theta = rows * (priors.lambda1 * np.trace(theta) + priors.lambda2 * off(theta))
    on_phi = features * (priors.beta1 * np.trace(phi) + priors.beta2 * off(phi) - slogdet(phi)[1])
    return np.trace(W @ phi @ W.T) + on_theta + on_phi


def J(basis, Y, W, b, theta, phi, priors=PRIORS):
    omega, total = inv(theta), 0.0
    for e, o in zip(Y - basis.scores @ W - b, ~np.isnan(Y), strict=True):
        block = omega[np.ix_(o, o)]
        total += e[o] @ inv(block + np.eye(o.sum()) / priors.lambda0) @ e[o] + slogdet(block)[1]
    return total + prior_terms(len(Y), len(basis.mean), W, theta, phi, priors)


def solved(X, Y, priors=PRIORS, tol=1e-9, rounds=400):
    basis, eye = Basis.of(X), np.eye(Y.shape[1])
    found = solve(basis, np.nan_to_num(Y), ~np.isnan(Y), priors, eye, eye, eye, tol, rounds)
    return basis, found, (found.regression.weights, found.regression.intercept)


def random_precision(size, seed):
    root = np.random.default_rng(seed).normal(size=(size, size))
    return root @ root.T + np.eye(size)


def best_precision(cost, size):
    """Minimise over positive definite matrices with BFGS."""

    def matrix(values):
        root = np.zeros((size, size))
        root[np.tril_indices(size)] = values
        return root @ root.T

    start = np.linalg.cholesky(random_precision(size, 0))[np.tril_indices(size)]
    return matrix(minimize(lambda values: cost(matrix(values)), start, jac="3-point").x)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("tol", [1e-2, 1e-8])
def test_the_objective_never_rises(seed, tol):
    rng = np.random.default_rng(seed)
    X, _, Y = correlated_labels(rng.integers(8, 60), rng.integers(1, 30), rng.integers(1, 9), rng.random() * 0.8, seed)
    priors = Penalties(*10.0 ** rng.uniform([0, -3, -4, -3, -4], [2, 0, -1, 1, -1]))
    found = solved(X, Y, priors, tol, 15)[1]
    assert np.diff(found.history).max() < 1e-8
    assert np.array_equal(found.theta, found.theta.T)


@pytest.mark.parametrize("features", [3, 40])
def test_the_history_ends_at_the_objective_written_out(features):
    X, _, Y = correlated_labels(25, features, 5)
    basis, found, model = solved(X, Y, rounds=4)
    assert_allclose(found.history[-1], J(basis, Y, *model, found.theta, found.phi), rtol=1e-9)


def test_the_regression_step_agrees_with_a_general_optimiser():
    X, _, Y = correlated_labels(14, 2, 3)
    basis, theta, phi = Basis.of(X), random_precision(3, 1), random_precision(3, 2)
    found = regress(basis, np.nan_to_num(Y), ~np.isnan(Y), label_precision(theta, PRIORS.lambda0), phi, 1e-10)
    best = minimize(lambda v: J(basis, Y, v[:6].reshape(2, 3), v[6:], theta, phi), np.zeros(9)).x
    assert_allclose([*found.weights.ravel(), *found.intercept], best, atol=1e-4)


def test_the_steps_over_theta_and_phi_agree_with_a_general_optimiser():
    X, _, Y = correlated_labels(16, 2, 3, hidden=0.3)
    basis, found, model = solved(X, Y, tol=1e-12)
    assert found.converged
    for ours, cost in (
        (found.theta, lambda theta: J(basis, Y, *model, theta, found.phi)),
        (found.phi, lambda phi: prior_terms(16, 2, model[0], found.theta, phi, PRIORS)),
    ):
        best = best_precision(cost, 3)
        assert cost(ours) <= cost(best) + 1e-8
        assert_allclose(ours, best, atol=0.05)


def test_with_nothing_hidden_integrating_out_agrees_with_the_complete_model():
    X, Y, _ = correlated_labels(40, 3, 4)
    basis, found, (W, b) = solved(X, Y, rounds=5)
    theta, mean = found.theta, basis.scores @ W + b
    Z = (PRIORS.lambda0 * Y + mean @ theta) @ inv(PRIORS.lambda0 * np.eye(4) + theta)
    R = Z - mean
    complete = PRIORS.lambda0 * ((Y - Z) ** 2).sum() + np.trace(R @ theta @ R.T) - 40 * slogdet(theta)[1]
    assert_allclose(found.history[-1], complete + prior_terms(40, 3, W, theta, found.phi, PRIORS))
    spread = Patterns(Y == Y).uncertainty(theta, float)[0]
    assert_allclose(latent_scatter(Y - mean, spread, theta, PRIORS.lambda0), R.T @ R / 40)

    # A blank row at the features' mean adds nothing, but sends the step down the path for unknown cells.
    padded, known = Basis.of(np.vstack([X, X.mean(axis=0)])), np.arange(41)[:, None] < np.full(4, 40)
    other = regress(padded, np.vstack([Y, np.ones(4)]), known, label_precision(theta, PRIORS.lambda0), found.phi, 1e-10)
    assert_allclose(padded.scores[:40] @ other.weights + other.intercept, mean, atol=1e-8)


def test_a_planted_sparse_theta_is_found():
    rng = np.random.default_rng(0)
    planted = np.eye(7) - 0.45 * (np.eye(7, k=1) + np.eye(7, k=-1))
    X = rng.normal(size=(3000, 4))
    Y = X @ rng.normal(size=(4, 7)) + rng.multivariate_normal(np.zeros(7), inv(planted), len(X))
    Y[rng.random(Y.shape) < 0.3] = np.nan
    theta = solved(X, Y, Penalties(1e3, 1e-3, 0.03, 100, 0), 1e-5)[1].theta
    assert np.array_equal(np.abs(theta) > 0.1, planted != 0)
    assert (theta == 0).sum() >= 4
    assert_allclose(theta, planted, atol=0.15)


@pytest.mark.parametrize("penalty", [0.02, 0.3])
def test_the_graphical_lasso_agrees_with_scikit_learn(penalty):
    S = np.cov(np.random.default_rng(0).normal(size=(8, 30)) * np.linspace(0.5, 3, 8)[:, None])
    expected = covariance.graphical_lasso(S, penalty, tol=1e-10, enet_tol=1e-12)[1]
    found = graphical_lasso(S, penalty, tol=1e-12)
    assert_allclose(found, expected, atol=1e-5)
    assert np.array_equal(found == 0, expected == 0)


def test_the_uncertainty_is_the_sum_over_rows_however_it_is_divided(monkeypatch):
    monkeypatch.setattr("mlcore.incomplete.patterns.TASK_CELLS", 50)
    theta, known = random_precision(7, 0), np.random.default_rng(0).random((200, 7)) < np.linspace(0, 1, 200)[:, None]
    omega = inv(theta)
    spread, logdet = Patterns(known).uncertainty(theta, float)
    assert_allclose(spread, sum(omega - omega[:, o] @ inv(omega[np.ix_(o, o)]) @ omega[o] for o in known))
    assert_allclose(logdet, sum(slogdet(omega[np.ix_(o, o)])[1] for o in known))


def test_conditional_means_agree_with_solving_each_row():
    rng = np.random.default_rng(0)
    precision, E = random_precision(6, 0), rng.normal(size=(30, 6))
    known, C = rng.random(E.shape) < np.linspace(0, 1, 30)[:, None], inv(precision)
    expected = np.empty_like(E)
    for i, j in np.ndindex(E.shape):
        o = known[i] & (np.arange(6) != j)
        expected[i, j] = C[j, o] @ inv(C[np.ix_(o, o)]) @ E[i, o]
    assert_allclose(leave_each_out(E, known, precision), expected, atol=1e-7)
    assert_allclose(fill(E, known, precision), np.where(known, E, expected), atol=1e-7)
