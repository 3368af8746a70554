"""Each baseline against its own objective."""

from itertools import product

import numpy as np
from numpy.linalg import inv
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.linear_model import Ridge

from mlcore.evaluation.metrics import pooled_average_precision
from mlcore.incomplete.baselines import CPLST, BlankMeansNo, FastTag, RidgePerLabel
from mlcore.incomplete.mlrgl import MLRGL
from tests.incomplete.planted import correlated_labels, in_ranges

X, _, Y = correlated_labels(40, 3, 4)
P, ZEROS = in_ranges(X), np.nan_to_num(Y)


def scores(model, X):
    return X @ model.coef_.T + model.intercept_


def test_binary_relevance_is_a_ridge_per_label_on_its_known_rows():
    expected = np.column_stack([Ridge(0.7).fit(P[y == y], y[y == y]).predict(P) for y in Y.T])
    assert_allclose(scores(RidgePerLabel(0.7).fit(X, Y), X), expected, atol=1e-6)


def test_blank_means_no_is_a_ridge_on_zeros():
    assert_allclose(scores(BlankMeansNo(0.7).fit(X, Y), X), Ridge(0.7).fit(P, ZEROS).predict(P))


def test_cplst_regresses_on_the_leading_eigenvectors():
    centred, hat = ZEROS - ZEROS.mean(axis=0), P @ inv(P.T @ P + 0.7 * np.eye(3)) @ P.T
    V = np.linalg.svd(centred.T @ hat @ centred)[0][:, :2]
    expected = Ridge(0.7).fit(P, centred @ V).predict(P) @ V.T + ZEROS.mean(axis=0)
    assert_allclose(scores(CPLST(0.7, 0.5).fit(X, Y), X), expected)


def test_fasttag_minimises_its_objective_averaged_over_every_dropout():
    def objective(v):
        B, W, b = v[:16].reshape(4, 4), v[16:28].reshape(3, 4), v[28:]
        rebuilt = sum(
            np.prod(np.where(kept, 0.7, 0.3)) * ((ZEROS - (ZEROS * kept) @ B) ** 2).sum()
            for kept in product([0, 1], repeat=4)
        )
        return ((ZEROS @ B - P @ W - b) ** 2).sum() + 0.7 * (W**2).sum() + 2 * rebuilt

    best, model = minimize(objective, np.zeros(32)).x, FastTag(0.7, 2, 0.3).fit(X, Y)
    assert_allclose(model.model_.enrich, best[:16].reshape(4, 4), atol=1e-4)
    assert_allclose(scores(model, X), P @ best[16:28].reshape(3, 4) + best[28:], atol=1e-4)


def test_mlrgl_minimises_its_objective():
    def objective(v):
        f = P @ v[:12].reshape(3, 4) + v[12:]
        errors = np.maximum(1 - f[:, :, None] + f[:, None, :], 0) * ZEROS[:, :, None] * (1 - ZEROS)[:, None, :]
        return 0.7 * (v[:12] ** 2).sum() / 2 + np.sqrt((errors**2).sum(axis=1)).sum()

    def reached(model):
        W = model.fit(X, Y).coef_.T
        return objective(
            [*(W * np.ptp(X, axis=0)[:, None]).ravel(), *(model.intercept_ + X.mean(axis=0) @ W)] * np.ones(16)
        )

    best = minimize(objective, np.zeros(16)).fun
    assert_allclose(reached(MLRGL(0.7, smoothing=1e-3, tol=1e-12)), best, rtol=1e-3)
    assert_allclose(reached(MLRGL(0.7)), best, rtol=0.02)


def test_tuning_finds_a_ridge_near_the_best_for_new_rows():
    X, truth, Y = correlated_labels(1200, 150)

    def quality(model):
        return pooled_average_precision(truth[400:], model.fit(X[:400], Y[:400]).decision_function(X[400:]))

    fixed = [quality(RidgePerLabel(ridge)) for ridge in 10.0 ** np.arange(-2, 5)]
    assert quality(RidgePerLabel()) > max(fixed) - 0.01 > max(fixed[0], fixed[-1])
