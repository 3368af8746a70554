import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from mlcore import ILDLR, BinaryRelevance, ChainClassifier, ChainEnsemble, DataError, PairwiseRakel, example_accuracy
from mlcore.chains.rakel import draw_subsets
from mlcore.chains.rules import locc_order

ORDER = [2, 0, 4, 1, 3]  # not its own inverse
LEARNERS = ["kernel_ridge", "ridge", "logistic", "svm"]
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


def test_a_kernel_link_is_gaussian_in_features_and_linear_in_labels(chained):
    X, Y = chained
    chain = ChainClassifier(order=ORDER, threshold=None).fit(X[:160], Y[:160])
    model, before, last = chain.links_.model, ORDER[:-1], ORDER[-1]
    fed = np.vstack([Y[:160], chain.predict(X[160:])])[:, before]
    kernel = rbf_kernel(X, X[:160], gamma=model.gamma) + model.alpha / 10 * fed @ fed[:160].T
    system = np.block([[kernel[:160] + model.alpha * np.eye(160), np.ones((160, 1))], [np.ones(160), 0]])
    solution = np.linalg.solve(system, np.append(Y[:160, last], 0))
    expected = kernel[160:] @ solution[:-1] + solution[-1]
    np.testing.assert_allclose(chain.decision_function(X[160:])[:, last] + 0.5, expected, atol=1e-6)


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


def test_the_tuned_cut_helps_rare_labels_and_gives_each_row_one():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(900, 12))
    Y = np.eye(12, dtype=int)[(X + rng.normal(size=X.shape)).argmax(axis=1)]
    plain, tuned = (
        ChainClassifier("ridge", threshold=t).fit(X[:600], Y[:600]).predict(X[600:]) for t in (None, "auto")
    )
    assert tuned.any(axis=1).all()
    assert example_accuracy(Y[600:], tuned) > example_accuracy(Y[600:], plain) + 0.1


def test_unknown_labels_need_a_completer(chained):
    X, Y = chained
    masked = pd.DataFrame(np.where(np.random.default_rng(0).random(Y.shape) < 0.4, np.nan, Y), columns=list("abcde"))
    masked.iloc[0] = np.nan
    with pytest.raises(DataError, match="completer"):
        ChainClassifier().fit(X, masked)
    for model in (
        ChainClassifier("ridge", "locc"),
        ChainClassifier("logistic"),
        ChainEnsemble(),
        PairwiseRakel("ridge"),
    ):
        blank_is_no = model.fit(X[:160], masked[:160].fillna(0)).label(X[160:])[1].mean()
        completed = model.set_params(completer=ILDLR()).fit(X[:160], masked[:160]).label(X[160:])[1].mean()
        assert abs(completed - Y.mean()) < abs(blank_is_no - Y.mean()) / 2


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


EXCEPTIONS = {
    "check_array_api_input": "only NumPy and SciPy arrays are taken",
    "check_classifiers_multilabel_output_format_predict_proba": "scores are not probabilities, so there is none",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model", [ChainClassifier(), ChainClassifier("logistic"), ChainEnsemble("ridge", 3), BinaryRelevance("svm")]
)
def test_estimator_checks(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    others = {result["check_name"]: result["exception"] for result in results if result["status"] != "passed"}
    assert others.keys() <= EXCEPTIONS.keys(), others
    assert len(results) > 50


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
    assert not ChainClassifier(learner, completer=ILDLR()).fit(X, Y).predict(X)[:, 0].any()
