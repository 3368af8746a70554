import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, sparse
from sklearn.feature_selection import f_classif
from sklearn.metrics import mutual_info_score

from mlcore import DataError
from mlcore.hierarchical.filters import HierFisher, HierMRMR, RandomFeatures
from mlcore.hierarchical.reweighted import HierFSNM, HiRRfamFS
from mlcore.samples.planted_hierarchy import planted_tree, true_features
from tests.hierarchical.cases import DIAMOND, rows_of, tangled

BASELINES = [HierFisher, HierMRMR, HierFSNM, HiRRfamFS]


def fisher(X, y):
    groups = len(set(y))
    return f_classif(X, y)[0] * (groups - 1) / (len(y) - groups)


def targets(single_path):
    """A hierarchy and data, with what the root's children come to: one class, or each child against the rest."""
    if single_path:
        ds = planted_tree(200, 21)
        return ds.hierarchy, ds.X, ds.Y, [ds.Y[["animal", "plant", "fungus"]].idxmax(axis=1)]
    X, Y = tangled()
    return DIAMOND, X, Y, [Y["a"], Y["b"]]


@pytest.mark.parametrize("single_path", [True, False])
def test_fisher_is_the_anova_ratio(single_path):
    graph, X, Y, ys = targets(single_path)
    expected = np.mean([fisher(X, y) for y in ys], axis=0)
    assert_allclose(HierFisher(graph).fit(X, Y).feature_scores_.loc["root"], expected)


@pytest.mark.parametrize("single_path", [True, False])
def test_mrmr_follows_the_greedy_rule(single_path):
    graph, X, Y, ys = targets(single_path)
    bins = [(x[:, None] > np.quantile(x, [0.2, 0.4, 0.6, 0.8], method="lower")).sum(axis=1) for x in X.T]
    relevance = [np.mean([mutual_info_score(b, y) for y in ys]) for b in bins]
    order = []

    def merit(j):
        return relevance[j] - np.mean([mutual_info_score(bins[j], bins[i]) for i in order] or 0)

    for _ in range(5):
        order.append(max(set(range(len(bins))) - set(order), key=merit))
    assert_array_equal(HierMRMR(graph).fit(X, Y).ranking_[0, :5], order)


def blurred_l21(W):
    return np.sqrt((W**2).sum(axis=1) + 1e-10).sum()


def test_fsnm_minimises_its_objective():
    X, Y = tangled(60, 4)
    Xi, Yi = rows_of(X, Y, "a", ["c", "d", "e"])
    found = optimize.minimize(
        lambda w: blurred_l21(Xi @ w.reshape(4, 3) - Yi) + 2 * blurred_l21(w.reshape(4, 3)), np.zeros(12), jac="3-point"
    )
    scores = HierFSNM(DIAMOND, lam=2, max_iter=300).fit(X, Y).feature_scores_
    assert_allclose(scores.loc["a"], np.linalg.norm(found.x.reshape(4, 3), axis=1), atol=2e-3)


def test_hirrfam_minimises_its_objective():
    X, Y = tangled(80, 3)
    nodes, H = ["root", "a", "b", "d"], np.eye(3) - 1 / 3
    data = {node: rows_of(X, Y, node, sorted(DIAMOND[node])) for node in nodes}

    def objective(flat):
        W = dict(zip(nodes, flat.reshape(4, 3, 3), strict=True))
        total = 30 * np.trace(W["a"] @ W["a"].T @ H @ W["b"] @ W["b"].T @ H)
        for node, (Xi, Yi) in data.items():
            total += ((Xi @ W[node] - np.pad(Yi, [(0, 0), (0, 3 - Yi.shape[1])])) ** 2).sum() + 2 * blurred_l21(W[node])
            if node != "root":
                total += 20 * ((W[node] - np.mean([W[p] for p in DIAMOND.pred[node]], axis=0)) ** 2).sum()
        return total

    found = optimize.minimize(objective, np.zeros(36)).x.reshape(4, 3, 3)
    scores = HiRRfamFS(DIAMOND, 20, 30, lam=2, max_iter=200).fit(X, Y).feature_scores_
    assert_allclose(scores.loc[nodes], np.linalg.norm(found, axis=2), atol=1e-3)


@pytest.mark.parametrize("selector", BASELINES)
def test_each_finds_planted_features_in_dense_or_sparse_rows(selector):
    ds = planted_tree()
    scores = selector(ds.hierarchy).fit(ds.table, ds.Y).feature_scores_
    for node, planted in true_features(ds.hierarchy).items():
        assert len(set(scores.loc[node].nlargest(3).index) & set(planted)) >= 2
    assert_allclose(selector(ds.hierarchy).fit(sparse.csr_array(ds.X), ds.Y).feature_scores_, scores, atol=1e-6)


def test_random_features_differ_by_class_and_seed():
    X, Y = tangled(50, 20)
    first, again, other = (RandomFeatures(DIAMOND, random_state=seed).fit(X, Y).ranking_ for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert (first != other).any() and (first[0] != first[1]).any()


@pytest.mark.parametrize("selector", [HierFSNM, HierMRMR])
def test_too_many_rows_are_refused(selector):
    with pytest.raises(DataError, match="at most 200,000 rows"):
        selector(DIAMOND).fit(sparse.eye_array(200_001, 1000), sparse.eye_array(200_001, 8))


@pytest.mark.parametrize("selector", [HierFSNM, HiRRfamFS])
def test_too_many_features_are_refused(selector):
    with pytest.raises(DataError, match="at most 3,000 features"):
        selector(DIAMOND).fit(sparse.eye_array(120, 5000), tangled()[1])
