"""ILDLR as a user meets it, and the interface that it shares with its baselines."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcore import ILDLR, DataError, load_sample
from mlcore.evaluation.metrics import pooled_average_precision
from mlcore.incomplete import basis
from mlcore.incomplete.baselines import CPLST, BlankMeansNo, FastTag, RidgePerLabel
from mlcore.incomplete.masks import random_cells
from mlcore.incomplete.mlrgl import MLRGL
from mlcore.runtime.progress import Cancelled, Monitor, watching
from tests.incomplete.planted import correlated_labels

METHODS = [ILDLR, RidgePerLabel, BlankMeansNo, CPLST, FastTag, MLRGL]
X, TRUTH, Y = correlated_labels()


def recovery(model, X, truth, shown):
    return pooled_average_precision(np.where(np.isnan(shown), truth, np.nan), model.fit(X, shown).complete(X, shown))


def test_label_relations_recover_more_than_features_alone():
    assert recovery(ILDLR(), X, TRUTH, Y) > recovery(RidgePerLabel(), X, TRUTH, Y) + 0.05


def test_yeast_is_recovered_in_single_precision_with_a_falling_objective():
    yeast, model = load_sample("yeast"), ILDLR()
    truth = yeast.labels.dense()
    assert recovery(model, yeast.X, truth, np.where(random_cells(truth, 0.5), np.nan, truth)) > 0.85
    assert (np.diff(model.objective_history_) < 0).all() and model.n_iter_ > 1


def test_units_and_containers_change_nothing():
    expected = ILDLR().fit(X, Y).complete(X, Y)
    other_units = X * [1e-4, 1, 1e5, 3, -2] + [5, 1e6, 0, 0, 1]
    for features, labels in (
        (other_units, Y),
        (sparse.csr_array(X), sparse.csr_array(Y)),
        (pd.DataFrame(X), pd.DataFrame(Y)),
    ):
        assert_allclose(ILDLR().fit(features, labels).complete(features, labels), expected, atol=1e-5)


@pytest.mark.parametrize("shape", [(60, 400), (400, 60)])
def test_the_axes_of_sparse_and_dense_features_agree(shape):
    features = sparse.random_array(shape, density=0.02, rng=0, format="csr")
    one, other = basis.Basis.of(features), basis.Basis.of(features.toarray())
    assert_allclose(one.scores @ one.scores.T, other.scores @ other.scores.T, atol=1e-8)
    assert_allclose(one.scores.T @ one.scores, np.diag(one.spectrum), atol=1e-8)
    assert_allclose(one.project(features), one.scores, atol=1e-8)


def test_beyond_the_exact_limit_the_leading_axes_are_kept(monkeypatch):
    features = X @ np.random.default_rng(0).normal(size=(5, 40))
    exact = basis.Basis.of(features)
    monkeypatch.setattr(basis, "MAX_EXACT", 20)
    monkeypatch.setattr(basis, "LEADING_AXES", 3)
    assert_allclose(basis.Basis.of(features).spectrum, exact.spectrum[-3:])


AWKWARD = {
    "blank row": lambda: (X, np.vstack([np.full(6, np.nan), Y[1:]])),
    "blank label": lambda: (X, np.column_stack([np.full(len(Y), np.nan), Y])),
    "duplicate and constant labels": lambda: (X, np.column_stack([Y, Y[:, 0], 0 * Y[:, 1], 0 * Y[:, 2] + 1])),
    "more features than rows": lambda: correlated_labels(20, 90)[::2],
    "missing feature values": lambda: (np.where(X > 1.5, np.nan, X) * [np.nan, 1, 1, 1, 1], Y),
    "constant features": lambda: (np.ones((len(Y), 2)), Y),
    "nothing on": lambda: (X, 0 * Y),
    "one label": lambda: (X, Y[:, :1]),
    "one row": lambda: (X[:1], Y[:1]),
    "three rows": lambda: (X[:3], Y[:3]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_is_completed(method, case):
    features, labels = AWKWARD[case]()
    model = method().fit(features, labels)
    filled, known = model.complete(features, labels), ~np.isnan(labels)
    assert np.array_equal(filled[known], labels[known])
    assert ((filled >= 0) & (filled <= 1)).all()
    assert np.isin(model.predict(features), (0, 1)).all() and model.predict(features).shape == labels.shape


def test_blank_rows_and_labels_stay_out_of_the_fit():
    padded = np.pad(Y, ((0, 5), (1, 0)), constant_values=np.nan)
    model = ILDLR().fit(np.vstack([X, 9 * X[:5]]), padded)
    assert_allclose(model.predict_proba(X)[:, 1:], ILDLR().fit(X, Y).predict_proba(X))
    assert not model.predict(X)[:, 0].any()


def test_a_label_recorded_only_where_it_is_on_is_learned_with_its_blanks_as_off():
    only_on, always_on = np.where(TRUTH[:, 0] == 1, 1, np.nan), 0 * Y[:, 1] + 1
    model = ILDLR().fit(X, np.column_stack([only_on, always_on, Y[:, 1:]]))
    assert model.on_only_.tolist() == [True] + [False] * 6
    assert (model.predict(X)[:, 0] == TRUTH[:, 0]).mean() > 0.6
    assert model.predict(X)[:, 1].all()


@pytest.mark.parametrize("method", METHODS)
def test_the_labeller_alone_labels_new_rows(method):
    model, gappy = method().fit(X, np.column_stack([Y, np.nan * Y[:, 0]])), np.where(X > 1.5, np.nan, X)
    assert np.array_equal(model.labeller_.predict(gappy).on, model.decision_function(gappy) > 0)
    assert set(vars(model.labeller_.linear)) == {"weights", "intercept"}


def test_far_from_the_training_rows_the_chances_are_near_the_base_rates():
    assert_allclose(ILDLR().fit(X, Y).predict_proba(X[:3] + 100), np.tile(TRUTH.mean(axis=0), (3, 1)), atol=0.15)


def test_the_threshold_follows_the_goal():
    # No cell is more likely on than off, so saying nothing makes the fewest mistakes, and has an F1 of 0.
    rare = TRUTH * (np.random.default_rng(0).random(TRUTH.shape) < 0.35)
    on = {goal: ILDLR(goal=goal).fit(X, rare).predict(X).mean() for goal in ("micro_f1", "hamming_loss")}
    assert on["micro_f1"] > 0.15 > 3 * on["hamming_loss"]


def test_on_a_few_hundred_rows_unrelated_labels_cost_next_to_nothing():
    gaps = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        features = rng.normal(size=(300, 20))
        truth = 1.0 * (features @ rng.normal(size=(20, 15)) / 4 + rng.normal(size=(300, 15)) > 1)
        shown = np.where(random_cells(truth, 0.5, seed), np.nan, truth)
        gaps.append(recovery(ILDLR(), features, truth, shown) - recovery(RidgePerLabel(), features, truth, shown))
    assert np.mean(gaps) > -0.003


def test_tag_lists_are_completed_in_the_order_of_the_fit():
    tags = [["abcdef"[j] for j in np.flatnonzero(row)] for row in TRUTH]
    filled = ILDLR().fit(X, tags).complete(X[:2], [["f", "b"], None])
    assert filled[0].tolist() == [0, 1, 0, 0, 0, 1]
    assert_allclose(filled[1], ILDLR().fit(X, TRUTH).complete(X[1:2], np.full((1, 6), np.nan))[0])


def test_a_duplicate_label_fills_its_twin():
    labels = np.column_stack([Y, TRUTH[:, 0]])
    assert np.array_equal(ILDLR().fit(X, labels).complete(X, labels)[:, 0].round(), TRUTH[:, 0])


@pytest.mark.parametrize("method", [ILDLR, FastTag])
def test_a_reconsidered_cell_scores_as_if_it_were_blank(method):
    model, blanked = method().fit(X, Y), Y * [1, 1, np.nan, 1, 1, 1]
    assert_allclose(model.reconsider(X, Y)[:, 2].clip(0, 1), model.complete(X, blanked)[:, 2], atol=1e-5)


def test_an_explanation_adds_up_to_the_score_and_names_only_known_labels():
    labels = np.column_stack([np.full(len(Y), np.nan), Y])
    model = ILDLR().fit(X, labels)
    scores = model.reconsider(X, labels)
    for i, j in np.ndindex(5, 7):
        parts = model.explain(X[[i]], labels[i], j)
        assert parts.score == pytest.approx(scores[i, j])
        assert parts.usual + parts.features.sum() == pytest.approx(X[i] @ model.coef_[j] + model.intercept_[j])
        assert not parts.labels[np.isnan(labels[i])].any() and parts.labels[j] == 0


def test_it_is_searched_over_in_a_pipeline():
    search = GridSearchCV(make_pipeline(StandardScaler(), ILDLR()), {"ildlr__beta1": [1e-7, 1.0]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"ildlr__beta1": 1.0}


def test_scikit_learns_scorers_take_it():
    assert cross_val_score(ILDLR(), X, TRUTH, cv=3, scoring="f1_micro").min() > 0.5


def test_given_priors_are_used():
    priors = {"lambda0": 5.0, "lambda1": 0.2, "lambda2": 1.0, "beta1": 0.3, "beta2": 0.0}
    model = ILDLR(**priors, kinship=0).fit(X, Y)
    assert model.settings_ == priors
    assert not model.partial_correlations().any()
    assert np.array_equal(model.centre_, np.eye(6))


def test_running_out_of_rounds_warns():
    with pytest.warns(ConvergenceWarning):
        ILDLR(tol=1e-9, max_iter=2).fit(X, Y)


def test_a_fit_can_be_cancelled_midway():
    monitor = Monitor(on_change=lambda seen: seen.fraction > 0.6 and seen.stop.set())
    with watching(monitor), pytest.raises(Cancelled):
        ILDLR().fit(X, Y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ILDLR().fit(X, Y * np.nan), "No label is known"),
        (lambda: ILDLR().fit(X, np.where(TRUTH == 1, 1, np.nan)), "Read the blanks as off"),
        (lambda: ILDLR().fit(X, Y * 2), "must be 1, 0 or NaN"),
        (lambda: ILDLR().fit(X, Y[1:]), "300 rows, but Y has 299"),
        (lambda: ILDLR().fit(X, sparse.csr_array((300, 5000))), "up to 1,000 labels"),
        (lambda: ILDLR(lambda1=0).fit(X, Y), "lambda1 must be above 0"),
        (lambda: ILDLR().fit(X, Y).complete(X, Y[:, 1:]), "has 6 labels"),
        (lambda: ILDLR().fit(X, pd.DataFrame(Y)).complete(X, pd.DataFrame(Y).iloc[:, ::-1]), "same order"),
    ],
)
def test_bad_input_is_refused_clearly(call, message):
    with pytest.raises(DataError, match=message):
        call()
