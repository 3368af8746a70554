import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlcore import ILDLR, BinaryRelevance, ChainClassifier, ChainEnsemble, DataError, PairwiseRakel, example_accuracy
from mlcore.chains import rules
from mlcore.chains.rakel import draw_subsets
from mlcore.chains.rules import locc_order
from mlcore.evaluation.calibration import calibration_error
from mlcore.evaluation.metrics import flat_scores
from mlcore.learners.catalogue import fit_learner

ORDER = [2, 0, 4, 1, 3]  # not its own inverse
LEARNERS = ["kernel_ridge", "ridge", "linear", "forest", "logistic", "svm"]
FOREST = RandomForestClassifier(5, random_state=0)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("learner", "peer"),
    [("ridge", RidgeClassifier()), ("svm", SVC(C=100)), ("logistic", LogisticRegression(tol=1e-8)), (FOREST, FOREST)],
)
def test_chains_predict_what_scikit_learn_does(chained, learner, peer, storage):
    X, Y = chained
    X = X + 1
    expected = ClassifierChain(peer, order=ORDER).fit(X[:160], Y[:160]).predict(X[160:])
    ours = ChainClassifier(learner, ORDER, threshold=None).fit(storage(X[:160]), Y[:160])
    np.testing.assert_array_equal(ours.predict(storage(X[160:])), expected)


@pytest.mark.parametrize("shape", [(60, 200), (300, 150)])
def test_ridge_and_logistic_scores_on_wide_and_truly_sparse_input(shape):
    X = sparse.random_array(shape, density=0.02, rng=0, format="csr") * 3
    Y = np.random.default_rng(0).integers(0, 2, (shape[0], 5))
    peer = ClassifierChain(RidgeClassifier(), order=ORDER).fit(X.toarray(), Y)
    ours = ChainClassifier("ridge", ORDER, threshold=None).fit(X, Y)
    np.testing.assert_allclose(2 * ours.decision_function(X), peer.decision_function(X.toarray()), atol=1e-8)
    peer = MultiOutputClassifier(LogisticRegression(tol=1e-10)).fit(X, Y)
    chances = np.array(peer.predict_proba(X))[:, :, 1].T
    np.testing.assert_allclose(BinaryRelevance("logistic", None).fit(X, Y).label(X)[1], chances, atol=0.01)


@pytest.mark.parametrize("learner", ["kernel_ridge", "linear", "forest", "auto"])
def test_a_link_adds_the_regression_of_its_held_out_residual_on_the_earlier_ones(chained, learner):
    X, Y = chained
    chain = ChainClassifier(learner, ORDER, threshold=None).fit(X[:160], Y[:160])
    fit, before, last = fit_learner(learner, X[:160], Y[:160] == 1), ORDER[:-1], ORDER[-1]
    residuals, alone = Y[:160] - fit.held_out, fit.model.predict(X[160:])
    weights = Ridge(alpha=10, fit_intercept=False).fit(residuals[:, before], residuals[:, last]).coef_
    expected = alone[:, last] + (chain.predict(X[160:]) - alone)[:, before] @ weights
    np.testing.assert_allclose(chain.decision_function(X[160:])[:, last] + 0.5, expected, atol=1e-4)


@pytest.mark.parametrize("model", [ChainClassifier, ChainEnsemble, PairwiseRakel])
@pytest.mark.parametrize("learner", [*LEARNERS, GaussianNB()])
def test_constant_labels_a_single_label_and_empty_rows(chained, model, learner):
    X, Y = (part[:80] for part in chained)
    fitted = model(learner).fit(X, np.column_stack([Y[:, 0], np.zeros(80), np.ones(80), Y[:, 0]]))
    predicted = fitted.predict(X)
    assert not predicted[:, 1].any()
    assert predicted[:, 2].all()
    lone = model(learner).fit(X, Y[:, :1]).predict(X)
    assert lone.shape == (80, 1)
    assert 0 < lone.sum() < 80
    assert not model(learner).fit(X, np.zeros((80, 2))).predict(X).any()


def test_the_tuned_threshold_helps_rare_labels_and_gives_each_row_one():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(900, 12))
    Y = np.eye(12, dtype=int)[(X + rng.normal(size=X.shape)).argmax(axis=1)]
    plain, tuned = (
        ChainClassifier("ridge", threshold=t).fit(X[:600], Y[:600]).predict(X[600:]) for t in (None, "auto")
    )
    assert tuned.any(axis=1).all()
    assert example_accuracy(Y[600:], tuned) > example_accuracy(Y[600:], plain) + 0.1


@pytest.mark.parametrize("completer", [None, ILDLR()])
def test_unknown_labels_are_not_taken_for_no(chained, completer):
    X, Y = chained
    masked = pd.DataFrame(np.where(np.random.default_rng(0).random(Y.shape) < 0.4, np.nan, Y), columns=list("abcde"))
    masked.iloc[0] = np.nan
    chains = [ChainClassifier(learner, "locc") for learner in ("ridge", "linear", "forest", "logistic")]
    for model in (*chains, ChainEnsemble(), PairwiseRakel("ridge")):
        blank_is_no = model.fit(X[:160], masked[:160].fillna(0)).predict_proba(X[160:]).mean()
        unknown = model.set_params(completer=completer).fit(X[:160], masked[:160]).predict_proba(X[160:]).mean()
        assert abs(unknown - Y.mean()) < abs(blank_is_no - Y.mean()) / 2
    assert cross_val_score(ChainClassifier(completer=completer), X, masked, cv=2, error_score="raise").min() > 0.2


def coupled(rows, labels=6, seed=0):
    """Labels that share noise which no feature explains, so that a chain has something to pass on."""
    rng = np.random.default_rng(seed)
    X, shared = rng.normal(size=(rows, 5)), rng.normal(size=(rows, 1))
    latent = X @ rng.normal(size=(5, labels)) / 2 + 1.5 * shared + 0.4 * rng.normal(size=(rows, labels))
    return X, (latent > np.linspace(0, 1.5, labels)).astype(int)


def test_each_goal_is_best_met_by_tuning_for_it():
    X, Y = coupled(4000)
    models = (ChainClassifier("ridge", goal=goal).fit(X[:1500], Y[:1500]) for goal in ("macro_f1", "hamming_loss"))
    f1, loss = (flat_scores(Y[1500:], model.predict(X[1500:])) for model in models)
    assert f1["macro_f1"] > loss["macro_f1"] + 0.02 and loss["hamming_loss"] < f1["hamming_loss"] - 0.01
    with pytest.raises(ValueError, match="Unknown goal"):
        ChainClassifier(goal="best").fit(X, Y)


def test_chains_pay_on_exact_match_where_labels_come_in_sets():
    rng = np.random.default_rng(0)
    X, sets = rng.normal(size=(3000, 3)), np.array([[1, 1, 0, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 1, 1]])
    Y = sets[(X + 2 * rng.normal(size=X.shape)).argmax(axis=1)]
    models = (model("linear", goal="exact_match") for model in (BinaryRelevance, ChainClassifier, ChainEnsemble))
    alone, chain, ensemble = (model.fit(X[:1000], Y[:1000]).score(X[1000:], Y[1000:]) for model in models)
    assert min(chain, ensemble) > alone + 0.1


@pytest.mark.parametrize("model", [ChainClassifier("ridge"), ChainClassifier("logistic"), ChainEnsemble("linear")])
def test_probabilities_are_calibrated_and_rank_as_well_as_no_chain(model):
    X, Y = coupled(4000)
    chances = model.fit(X[:2000], Y[:2000]).predict_proba(X[2000:])
    alone = BinaryRelevance(model.learner).fit(X[:2000], Y[:2000]).decision_function(X[2000:])
    assert calibration_error(Y[2000:], chances) < 0.03
    assert average_precision_score(Y[2000:], chances) >= average_precision_score(Y[2000:], alone) - 1e-6


@pytest.mark.parametrize("learner", ["ridge", "logistic"])
def test_labels_outside_the_chain_get_their_own_scores(chained, learner, monkeypatch):
    X, Y = chained
    partial = ChainClassifier(learner, [4, 1, 2], None, chained=["1", 2, 4]).fit(X, Y).decision_function(X)
    alone = BinaryRelevance(learner, None).fit(X, Y).decision_function(X)
    subset = ChainClassifier(learner, [2, 0, 1], None).fit(X, Y[:, [1, 2, 4]]).decision_function(X)
    np.testing.assert_allclose(partial[:, [0, 3]], alone[:, [0, 3]], atol=2e-3)
    np.testing.assert_allclose(partial[:, [1, 2, 4]], subset, atol=2e-3)
    monkeypatch.setattr(rules, "MOST_CHAINED", 3)
    commonest = set(np.argsort(-Y.sum(axis=0))[:3])
    for order in ("ncc", "search", "locc"):
        assert set(ChainClassifier(learner, order).fit(X, Y).order_) == commonest
    assert ChainEnsemble(learner, 3).fit(X, Y).predict(X).any(axis=0).all()
    with pytest.raises(DataError, match="names the unchained label “0”"):
        ChainClassifier(learner, [0, 1, 2], chained=[1, 2]).fit(X, Y)


def test_names_pipelines_and_grid_search(chained):
    X, Y = pd.DataFrame(chained[0]).add_prefix("x"), pd.DataFrame(chained[1], columns=list("abcde"))
    assert ChainClassifier("ridge", list("caebd")).fit(X, Y).order_ == ORDER
    grid = {"chainclassifier__order": ["gcc", "search", ORDER]}
    search = GridSearchCV(make_pipeline(StandardScaler(), ChainClassifier("ridge")), grid, cv=2, error_score="raise")
    assert search.fit(X, Y).score(X, Y) == (search.predict(X) == Y).all(axis=1).mean()


def test_locc_puts_the_predictable_label_first():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    Y = np.column_stack([rng.random(300) < 0.3, X[:, 0] > 0, X[:, 1] + rng.normal(size=300) > 0]).astype(float)
    assert locc_order(X, Y) == [1, 2, 0]


def test_rakel_covers_every_label_and_with_three_is_one_powerset_svm(chained):
    strength = np.zeros((30, 30))
    strength[0, 1] = strength[1, 0] = 1
    subsets = draw_subsets(strength, np.random.default_rng(0))
    assert subsets.shape == (60, 3)
    assert set(subsets[:, :2].ravel()) == {0, 1}
    assert set(subsets[:, 2]) == set(range(2, 30))
    X, Y = chained[0], chained[1][:, :3]
    expected = SVC(C=100).fit(X[:160], Y[:160] @ [1, 2, 4]).predict(X[160:])
    ours = PairwiseRakel(threshold=None).fit(X[:160], Y[:160]).predict(X[160:])
    np.testing.assert_array_equal(ours @ [1, 2, 4], expected)


def test_a_long_ridge_chain_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    X, order = rng.normal(size=(200, 4)), rng.permutation(55).tolist()
    Y = (X @ rng.normal(size=(4, 55)) + 2 * rng.normal(size=(200, 1)) > 0).astype(int)
    expected = ClassifierChain(RidgeClassifier(), order=order).fit(X, Y).predict(X + 0.3)
    np.testing.assert_array_equal(ChainClassifier("ridge", order, None).fit(X, Y).predict(X + 0.3), expected)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_label_that_is_never_known_is_never_on(chained, learner):
    X, Y = chained[0], chained[1].astype(float)
    Y[:, 0] = np.nan
    for completer in (None, ILDLR()):
        assert not ChainClassifier(learner, completer=completer).fit(X, Y).predict(X)[:, 0].any()
