"""What every estimator of every family promises."""

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mlcore
from mlcore.learners.estimator import MultiLabelClassifier
from mlcore.samples.planted_hierarchy import planted_tree

TREE = planted_tree(160, seed=1)
X, Y, GRAPH = TREE.X, TREE.Y, TREE.hierarchy
BLANKS = Y.mask(np.random.default_rng(0).random(Y.shape) < 0.2)
MODELS = [
    mlcore.ChainClassifier(completer=mlcore.ILDLR()),
    mlcore.BinaryRelevance("ridge", completer=mlcore.ILDLR()),
    mlcore.ChainEnsemble("ridge", 3, completer=mlcore.ILDLR()),
    mlcore.PairwiseRakel("ridge", completer=mlcore.ILDLR()),
    mlcore.ILDLR(),
    mlcore.TopDownClassifier(GRAPH, mlcore.HierASFC(GRAPH)),
    mlcore.HierarchicalKernelRidge(GRAPH),
    mlcore.GlobalClassifier(GRAPH, "linear"),
]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def test_every_public_classifier_is_tried_here():
    public = [getattr(mlcore, name) for name in mlcore.__all__]
    classifiers = {each for each in public if isinstance(each, type) and hasattr(each, "decision_function")}
    assert classifiers == {type(model) for model in MODELS}
    assert all(issubclass(each, MultiLabelClassifier) for each in classifiers)


@every_model
def test_the_three_outputs_agree(model):
    fitted, new = clone(model).fit(X[:100], Y[:100]), np.vstack([X[100:], 0 * X[:3], 50 + X[:3]])
    on, chances = fitted.predict(new), fitted.predict_proba(new)
    assert fitted.label_names_ == tuple(Y.columns) and on.shape == chances.shape == (len(new), Y.shape[1])
    np.testing.assert_array_equal(fitted.decision_function(new) > 0, on == 1)
    assert 0 <= chances.min() < chances.max() <= 1
    truth = Y[100:].to_numpy() == 1
    assert chances[:60][truth].mean() > chances[:60][~truth].mean() + 0.2


@every_model
def test_tag_lists_give_what_their_matrix_gives(model):
    tags = [list(Y.columns[row == 1]) for row in Y.to_numpy()]
    from_tags = clone(model).fit(X, tags)
    from_matrix = clone(model).fit(X, Y[list(from_tags.label_names_)])
    assert set(from_tags.label_names_) == set(Y.columns)
    np.testing.assert_array_equal(from_tags.predict(X), from_matrix.predict(X))
    assert from_tags.score(X, tags) == pytest.approx(from_matrix.score(X, Y[list(from_tags.label_names_)]))


@every_model
@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
def test_cross_val_predict_is_a_fit_on_each_fold(model, method):
    expected = [getattr(clone(model).fit(X[a], Y.iloc[a]), method)(X[b]) for a, b in KFold(2).split(X)]
    np.testing.assert_allclose(cross_val_predict(model, X, Y, cv=2, method=method), np.vstack(expected), atol=1e-6)


@every_model
@pytest.mark.parametrize("routing", [False, True])
def test_a_pipeline_is_cross_validated_with_unknown_labels(model, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        scores = cross_val_score(make_pipeline(StandardScaler(), model), X, BLANKS, cv=2, error_score="raise")
    assert ((scores > 0.1) & (scores <= 1)).all()


@every_model
def test_bad_input_is_refused_in_the_same_words(model):
    with pytest.raises(mlcore.DataError, match="X has 160 rows, but Y has 159 rows"):
        clone(model).fit(X, Y[1:])
    with pytest.raises(mlcore.DataError, match="Labels must be 1, 0 or NaN"):
        clone(model).fit(X, 2 * Y)


def test_scikit_learns_scorers_work():
    search = GridSearchCV(mlcore.ChainClassifier("ridge"), {"n": [2, 3]}, scoring="average_precision", cv=2)
    assert search.fit(X, Y).best_score_ > 2 * Y.to_numpy().mean()


@pytest.mark.parametrize("model", [mlcore.ChainClassifier("ridge"), mlcore.ChainEnsemble("ridge", 3), mlcore.ILDLR()])
def test_scikit_learns_own_checks(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}
    assert len(results) > 35
