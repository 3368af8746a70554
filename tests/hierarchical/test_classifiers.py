import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hiclass import LocalClassifierPerParentNode
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from mlcore import DataError, HierASFC, TopDownClassifier, hierarchical_f1, load_sample, read_dataset
from mlcore.hierarchical import svm, topdown
from mlcore.hierarchical.filters import HierFisher, RandomFeatures
from mlcore.hierarchical.global_model import GlobalClassifier, HierarchicalKernelRidge
from mlcore.samples.digits import digits
from mlcore.samples.planted_hierarchy import planted_tree
from tests.hierarchical.cases import DIAMOND, closed, tangled

MODELS = {
    "svm": lambda graph: TopDownClassifier(graph, selector=HierASFC(graph), keep=0.5, learner="svm"),
    "ridge": lambda graph: TopDownClassifier(graph, learner="ridge"),
    "linear": lambda graph: GlobalClassifier(graph, "linear", goal="macro_f1"),
    "kernel": HierarchicalKernelRidge,
}


@pytest.mark.parametrize("shape", [(200, 5), (15, 30)])
@pytest.mark.parametrize("newton_features", [0, 512])
def test_the_svm_is_scikit_learns(shape, newton_features, monkeypatch):
    monkeypatch.setattr(svm, "NEWTON_FEATURES", newton_features)
    X, Y = tangled(*shape)
    member = Y[["c", "d", "f"]].to_numpy() == 1
    margins = svm.fit_svms(X, member, 2.0).predict(X)
    for ours, column in zip(margins.T, member.T, strict=True):
        assert_allclose(ours, LinearSVC(C=2, tol=1e-10, dual=False).fit(X, column).decision_function(X), atol=2e-3)


@pytest.mark.parametrize("learner", ["svm", "ridge"])
def test_the_route_for_wide_sparse_rows_gives_the_same_scores(learner, monkeypatch):
    X, Y = tangled()
    expected = TopDownClassifier(DIAMOND, learner=learner).fit(X, Y).predict_proba(X)
    monkeypatch.setattr(svm, "NEWTON_FEATURES", 0)
    monkeypatch.setattr(topdown, "DIRECT_SIDE", 0)
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    assert_allclose(TopDownClassifier(DIAMOND, learner=learner).fit(X, Y).predict_proba(X), expected, atol=2e-3)


def test_on_a_tree_with_all_features_it_is_hiclass():
    graph = nx.DiGraph({"root": ["a", "b"], "a": ["a1", "a2", "a3"], "b": ["b1", "b2"]})
    rng = np.random.default_rng(0)
    leaves = np.array(["a1", "a2", "a3", "b1", "b2"])[index := rng.integers(5, size=400)]
    X = rng.standard_normal((400, 5)) + np.eye(5)[index]
    paths = [[leaf[0], leaf] for leaf in leaves]
    theirs = LocalClassifierPerParentNode(LinearSVC(tol=1e-10)).fit(X[:300], paths[:300]).predict(X[300:])
    ours = TopDownClassifier(graph).fit(X[:300], closed(graph, paths[:300])).predict(X[300:])
    assert_array_equal(ours, closed(graph, theirs.tolist()))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(4))
def test_predictions_are_closed_upward_on_any_dag(model, seed):
    rng = np.random.default_rng(seed)
    names = ["root", *(f"n{i}" for i in range(14))]
    graph = nx.DiGraph([(names[p], names[i]) for i in range(1, 15) for p in rng.integers(i, size=2)])
    X, Y = tangled(90, 8, seed, graph)
    Y = Y.iloc[:, rng.permutation(14)].mask(rng.random(Y.shape) < 0.1 * (seed % 2))
    form = sparse.csr_matrix if seed > 1 else np.asarray
    fit = MODELS[model](graph).fit(form(X[:60]), Y[:60])
    predicted, scores = (pd.DataFrame(v, columns=Y.columns) for v in (fit.predict(form(X)), fit.predict_proba(form(X))))
    assert set(np.unique(predicted)) == {0, 1} and scores.min(axis=None) >= 0 and scores.max(axis=None) <= 1
    for parent, child in graph.edges:
        if parent != "root":
            assert (predicted[child] <= predicted[parent]).all() and (scores[child] <= scores[parent]).all()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("rows", [[["a"], ["c"], ["e"], ["f"]], [["c", "f"], ["d"], ["g", "h"], ["c", "e"], ["b"]]])
def test_it_stops_at_inner_classes_and_takes_several_paths(model, rows):
    Y = closed(DIAMOND, rows * 40).iloc[:, [2, 0, 1, 7, 3, 4, 6, 5]]
    X = np.tile(np.eye(len(rows), 2 * len(rows)), (40, 1))
    assert_array_equal(MODELS[model](DIAMOND).fit(X, Y).predict(X), Y)


def test_a_class_scores_its_weakest_route():
    X, Y = tangled()
    fit = TopDownClassifier(DIAMOND).fit(X, Y)
    scores = pd.DataFrame(fit.predict_proba(X), columns=Y.columns)
    routers = {fit.hierarchy_.names[router.node]: router for router in fit.model_.routers}
    from_a, from_b = routers["a"].route(X)[1][1], routers["b"].route(X)[1][0]
    assert_allclose(scores["d"], np.minimum(scores["a"] * from_a, scores["b"] * from_b))


def test_keep_changes_without_refitting_the_weights(monkeypatch):
    ds = planted_tree(300)
    fresh = TopDownClassifier(ds.hierarchy, HierASFC(ds.hierarchy), keep=0.05).fit(ds.X, ds.Y).predict(ds.X)
    wide = TopDownClassifier(ds.hierarchy, HierASFC(ds.hierarchy), keep=0.5).fit(ds.X, ds.Y)
    monkeypatch.setattr(HierASFC, "fit", None)
    assert_array_equal(wide.with_keep(0.05, ds.X, ds.Y).predict(ds.X), fresh)
    frozen = TopDownClassifier(ds.hierarchy, FrozenEstimator(wide.selector_), keep=0.05)
    assert_array_equal(frozen.fit(ds.X, ds.Y).predict(ds.X), fresh)
    assert wide.keep == 0.5 and (wide.predict(ds.X) != fresh).any()


def test_it_works_in_a_pipeline_and_a_grid_search():
    ds = planted_tree(300)
    X = ds.table.mask(np.random.default_rng(0).random(ds.table.shape) < 0.02)
    model = TopDownClassifier(ds.hierarchy, selector=HierASFC(ds.hierarchy))
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X, ds.Y)
    grid = {"topdownclassifier__keep": [0.025, 0.1], "topdownclassifier__selector__alpha": [0, 0.01]}
    search = GridSearchCV(make_pipeline(SimpleImputer(), StandardScaler(), model), grid, cv=2, error_score="raise")
    assert search.fit(X, ds.Y).best_params_["topdownclassifier__keep"] == 0.1


def test_an_svm_that_runs_out_of_steps_warns(monkeypatch):
    monkeypatch.setattr(svm, "STEPS", 1)
    with pytest.warns(ConvergenceWarning, match="linear SVM"):
        TopDownClassifier(DIAMOND).fit(*tangled())


@pytest.mark.parametrize("model", MODELS)
def test_tag_lists_give_the_model_of_their_matrix(model):
    X, Y = tangled()
    deepest = [[n for n in Y if row[n] and not any(row[c] for c in DIAMOND[n])] for _, row in Y.iterrows()]
    expected, fit = MODELS[model](DIAMOND).fit(X, Y), MODELS[model](DIAMOND).fit(X, deepest)
    assert fit.label_names_ == tuple(Y)
    assert_allclose(fit.predict_proba(X), expected.predict_proba(X))
    assert_array_equal(fit.decision_function(X) > 0, fit.predict(X))
    assert fit.score(X, deepest) == pytest.approx(hierarchical_f1(Y, fit.predict(X), DIAMOND))
    assert hierarchical_f1(deepest, Y, DIAMOND) == 1
    assert_allclose(HierFisher(DIAMOND).fit(X, deepest).feature_scores_, HierFisher(DIAMOND).fit(X, Y).feature_scores_)
    with pytest.raises(DataError, match="no class “z”"):
        fit.fit(X, [["z"], *deepest[1:]])


@pytest.mark.parametrize("sample", ["planted_dag", "debian_tree", "digits"])
def test_columns_without_names_are_those_of_the_dataset(sample):
    ds = load_sample(sample)
    fit = TopDownClassifier(ds.hierarchy, learner="ridge").fit(np.ones((50, 1)), ds.Y[:50].to_numpy())
    assert fit.label_names_ == tuple(ds.Y)


def test_cross_validation_with_unknown_labels_and_routing():
    ds = planted_tree(200)
    model = make_pipeline(StandardScaler(), MODELS["svm"](ds.hierarchy))
    on, margins = (cross_val_predict(model, ds.X, ds.Y, cv=2, method=m) for m in ("predict", "decision_function"))
    assert_array_equal(margins > 0, on)
    blanks = ds.Y.mask(np.random.default_rng(0).random(ds.Y.shape) < 0.05)
    with config_context(enable_metadata_routing=True):
        assert cross_val_score(model, ds.X, blanks, cv=2).min() > 0.6


@pytest.mark.parametrize("model", ["svm", "ridge", "linear"])
def test_far_from_the_training_rows_scores_are_the_base_rates(model):
    ds = planted_tree(300)
    chances = MODELS[model](ds.hierarchy).fit(ds.X, ds.Y).predict_proba(ds.X[:5] + 1000)
    assert_allclose(chances, np.tile(ds.Y.mean(), (5, 1)), atol=1e-9)


def test_the_blend_is_calibrated_and_follows_its_goal():
    ds = planted_tree(2400, 21, signal=1.2)
    X, Y = ds.X, ds.Y.to_numpy()
    exact, hamming = (
        GlobalClassifier(ds.hierarchy, learner, goal=goal).fit(X[:300], Y[:300])
        for learner, goal in (("auto", "exact_match"), ("kernel_ridge", "hamming_loss"))
    )
    chances, truth = exact.predict_proba(X[300:]), Y[300:]
    bins = (chances * 10).astype(int).ravel()
    assert np.abs(np.bincount(bins, (chances - truth).ravel())).sum() / truth.size < 0.02
    right = [model.predict(X[300:]) == truth for model in (exact, hamming)]
    assert right[0].all(axis=1).mean() > right[1].all(axis=1).mean() + 0.05 and right[1].mean() > right[0].mean()


def test_held_out_answers_do_not_know_their_own_group():
    X, Y = tangled(60)
    X, Y, groups = np.tile(np.random.default_rng(0).random((60, 20)), (3, 1)), pd.concat([Y] * 3), np.tile(range(60), 3)
    leaked, honest = (HierarchicalKernelRidge(DIAMOND).fit_held_out(X, Y, each)[0] for each in (None, groups))
    assert (leaked == Y).mean(axis=None) > 0.95 > 0.8 > (honest == Y).mean(axis=None)


def test_the_selector_keeps_the_names_of_the_features():
    ds = planted_tree(100)
    assert list(MODELS["svm"](ds.hierarchy).fit(ds.table, ds.Y).selector_.feature_scores_) == list(ds.table)


def test_forests_roots_with_columns_and_plain_arrays_give_one_model():
    X, Y = tangled()
    expected = MODELS["svm"](DIAMOND).fit(X, Y).decision_function(X)
    forest = DIAMOND.subgraph(list(Y))
    for graph, labels in [
        (forest, Y),
        (DIAMOND, Y.to_numpy()),
        (DIAMOND, sparse.csr_array(Y)),
        (DIAMOND, Y.assign(root=1)),
    ]:
        assert_allclose(MODELS["svm"](graph).fit(X, labels).decision_function(X)[:, :8], expected, atol=1e-6)


def test_kernel_ridge_beats_linear_models_on_digits():
    ds = digits()
    X, Y = ds.X / 16, ds.Y
    scores = [MODELS[name](ds.hierarchy).fit(X[:500], Y[:500]).score(X[500:], Y[500:]) for name in ("kernel", "ridge")]
    assert scores[0] > 0.9 > scores[1]


@pytest.mark.parametrize(("name", "keep", "least"), [("dd", 0.1, 0.91), ("clef", 0.2, 0.785)])
def test_selection_beats_fisher_and_chance_on_published_splits(shared, name, keep, least):
    ds = read_dataset(shared / "hierarchical" / name)
    test, graph, Y = ds.split == "test", ds.hierarchy, ds.Y
    ours, fisher, chance = (
        make_pipeline(StandardScaler(), TopDownClassifier(graph, selector(graph), keep))
        .fit(ds.X[~test], Y[~test])
        .score(ds.X[test], Y[test])
        for selector in (HierASFC, HierFisher, RandomFeatures)
    )
    assert ours >= least and ours > fisher > chance
