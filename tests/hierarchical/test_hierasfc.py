import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import MultiTaskLasso

from mlcore import DataError, HierASFC
from mlcore.hierarchical import solvers
from mlcore.samples.planted_hierarchy import planted_dag, planted_tree, true_features
from tests.hierarchical.cases import DIAMOND, closed, rows_of, smooth_part, tangled

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
INNER = ["root", "a", "b", "d"]


@pytest.fixture(params=["newton", "proximal"])
def either_solver(request, monkeypatch):
    if request.param == "proximal":
        monkeypatch.setattr(solvers, "NEWTON_WORK", 0)


def inherited(X, Y, node):
    plain = HierASFC(DIAMOND, alpha=0).fit(X, Y)
    columns = [plain.weights(parent)[node].to_numpy() for parent in DIAMOND.pred[node]]
    return np.mean(columns, axis=0) if columns else None


@pytest.mark.parametrize("shape", [(120, 6), (40, 60)])
def test_without_alpha_it_is_the_multi_task_lasso(shape, either_solver):
    X, Y = tangled(*shape)
    fit = HierASFC(DIAMOND, alpha=0, tol=1e-7).fit(X, Y)
    for node in INNER:
        ours = fit.weights(node)
        Xi, Yi = rows_of(X, Y, node, list(ours))
        assert fit.lam_[node] == pytest.approx(0.2 * np.linalg.norm(Xi.T @ Yi, axis=1).max())
        lasso = MultiTaskLasso(fit.lam_[node] / (2 * len(Xi)), tol=1e-12, max_iter=100_000).fit(Xi, Yi)
        assert_allclose(ours, lasso.coef_.T, atol=1e-5)
        assert_array_equal(ours == 0, lasso.coef_.T == 0)
        assert_allclose(fit.feature_scores_.loc[node], np.linalg.norm(lasso.coef_, axis=0), atol=1e-5)


@pytest.mark.parametrize("alpha", [0.01, 1, 30])
def test_with_alpha_it_matches_a_general_optimiser(alpha, either_solver):
    X, Y = tangled(60, 4)
    fit = HierASFC(DIAMOND, alpha).fit(X, Y)
    for node in ["root", "a", "d"]:
        ours, lam = fit.weights(node), fit.lam_[node]
        smooth = smooth_part(X, Y, node, list(ours), alpha, inherited(X, Y, node))

        def objective(flat, blur=0.0, smooth=smooth, lam=lam):
            W = flat.reshape(4, -1)
            return smooth(W) + lam * np.sqrt((W**2).sum(axis=1) + blur).sum()

        found = optimize.minimize(objective, np.zeros(ours.size), args=1e-10, method="BFGS", jac="3-point").x
        assert_allclose(ours.to_numpy().ravel(), found, atol=1e-3)
        assert objective(ours.to_numpy()) <= objective(found) + 1e-7
        assert fit.history_[node][-1] == pytest.approx(objective(ours.to_numpy()))


@pytest.mark.parametrize("solver", ["exact", "paper"])
@pytest.mark.parametrize("alpha", [0, 0.01, 1000])
@pytest.mark.parametrize("seed", range(4))
def test_the_objective_never_rises_and_the_weights_stay_bounded(solver, alpha, seed):
    X, Y = tangled(*[(120, 6), (25, 30)][seed % 2], seed)
    fit = HierASFC(DIAMOND, alpha, solver=solver, lam=[None, 3][seed // 2]).fit(X, Y)
    for history in fit.history_.values():
        assert len(history) == 10 or solver == "exact"
        assert (np.diff(history) <= 1e-9 * np.abs(history).max()).all()
    assert fit.feature_scores_.to_numpy().max() < 10 * (1 + alpha)


def test_the_papers_solver_approaches_the_optimum(monkeypatch):
    X, Y = tangled()
    exact, ten = (HierASFC(DIAMOND, 1, solver=solver).fit(X, Y) for solver in ("exact", "paper"))
    assert ten.history_["root"][-1] > exact.history_["root"][-1]
    monkeypatch.setattr(solvers, "PAPER_STEPS", 400)
    assert_allclose(HierASFC(DIAMOND, 1, solver="paper").fit(X, Y).feature_scores_, exact.feature_scores_, atol=2e-3)


def test_shuffling_and_renaming_children_changes_nothing():
    X, Y = tangled()
    new = dict(zip("abcdefgh", "qzywxkon", strict=True))
    graph = nx.relabel_nodes(nx.DiGraph(list(DIAMOND.edges)[::-1]), new)
    first = HierASFC(DIAMOND, 1, tol=1e-8).fit(X, Y)
    second = HierASFC(graph, 1, tol=1e-8).fit(X, Y.iloc[:, [3, 0, 1, 2, 7, 4, 6, 5]].rename(columns=new))
    for node in INNER:
        expected = first.weights(node).rename(columns=new)
        assert_allclose(second.weights(new.get(node, node))[list(expected)], expected, atol=1e-6)


def test_disjoint_and_exhaustive_siblings_feel_no_consistency_term():
    tree = planted_tree(300)
    plain, linked = (HierASFC(tree.hierarchy, alpha).fit(tree.X, tree.Y) for alpha in (0, 100))
    assert_allclose(linked.weights("root"), plain.weights("root"), atol=1e-5)


@pytest.mark.parametrize("plant", [planted_tree, planted_dag])
@pytest.mark.parametrize("seed", range(3))
def test_planted_features_are_found(plant, seed):
    ds = plant(seed=seed)
    scores = HierASFC(ds.hierarchy).fit(ds.table, ds.Y).feature_scores_
    for node, planted in true_features(ds.hierarchy).items():
        # In a DAG, a shared child's features at its other parent tell on it too.
        telling = {
            name
            for child in ds.hierarchy[node]
            for p in ds.hierarchy.pred[child]
            for name in true_features(ds.hierarchy)[p]
        }
        assert set(planted) <= set(scores.loc[node].nlargest(len(telling)).index)


def test_features_without_weight_are_ranked_by_their_gradient():
    X, Y = tangled()
    fit = HierASFC(DIAMOND, lam=1e6).fit(X, Y)
    Xi, Yi = rows_of(X, Y, "root", ["a", "b"])
    assert not fit.feature_scores_.to_numpy().any()
    assert_array_equal(fit.ranking_[0], np.argsort(-np.linalg.norm(Xi.T @ Yi, axis=1)))


def test_sparse_input_gives_the_same_weights(either_solver):
    X, Y = tangled(80, 30)
    X = np.maximum(X - 0.5, 0)
    fits = [HierASFC(DIAMOND, tol=1e-7).fit(form(X), Y) for form in (np.asarray, sparse.csr_matrix)]
    assert_allclose(fits[0].feature_scores_, fits[1].feature_scores_, atol=1e-5)


def test_a_class_leaves_out_rows_that_are_unknown_there():
    X, Y = tangled()
    blank = np.flatnonzero(Y["a"] == 1)[:15]
    holed = Y.copy()
    holed.loc[blank, "c"] = np.nan
    fit = HierASFC(DIAMOND, 0).fit(X, holed)
    without = HierASFC(DIAMOND, 0).fit(np.delete(X, blank, axis=0), Y.drop(index=blank))
    assert_allclose(fit.weights("a"), without.weights("a"), atol=1e-4)
    assert_allclose(fit.weights("root"), HierASFC(DIAMOND, 0).fit(X, Y).weights("root"), atol=1e-4)


def test_a_class_with_nothing_to_separate_says_so():
    Y = closed(DIAMOND, [["c"], ["e"], ["f"], ["f"]] * 3)
    fit = HierASFC(DIAMOND).fit(np.random.default_rng(0).random((12, 3)), Y)
    assert fit.separable_.to_dict() == {"root": True, "a": True, "b": False, "d": False}
    assert not fit.weights("b").any(axis=None)
    assert not HierASFC(DIAMOND).fit(np.full((12, 3), 0.1), Y).feature_scores_.any(axis=None)


@pytest.mark.parametrize("seed", range(12))
def test_it_converges_on_awkward_data(seed):
    rng = np.random.default_rng(seed)
    X, Y = tangled(int(rng.integers(4, 30)), 12, seed)
    X = np.hstack([X, X[:, :3], X[:, :4] > 0, np.ones((len(X), 1))]) * 10.0 ** rng.integers(-4, 5)
    fit = HierASFC(DIAMOND, rng.choice([0, 0.01, 1]), lam_share=rng.choice([0.01, 0.1, 0.9])).fit(X, Y)
    assert np.isfinite(fit.feature_scores_).all(axis=None)
    assert not fit.feature_scores_.iloc[:, -1].any()


def test_it_warns_when_it_stops_early(monkeypatch):
    monkeypatch.setattr(solvers, "NEWTON_WORK", 0)
    with pytest.warns(ConvergenceWarning, match="stopped short"):
        HierASFC(DIAMOND, 0, max_iter=2).fit(*tangled())


def test_as_a_transformer_it_keeps_what_any_class_keeps():
    ds = planted_tree()
    fit = HierASFC(ds.hierarchy).fit(ds.table, ds.Y).set_params(keep=3 / 40).set_output(transform="pandas")
    kept = fit.transform(ds.table)
    assert isinstance(kept, pd.DataFrame)
    assert set(kept) == {name for names in true_features(ds.hierarchy).values() for name in names}


@pytest.mark.parametrize("bad", [{"alpha": -1}, {"lam": 0}, {"solver": "quick"}, {"hierarchy": nx.Graph(DIAMOND)}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(DataError):
        HierASFC(DIAMOND).set_params(**bad).fit(*tangled())
