"""Each verdict comes out by chance no more often than it claims. The bounds are the binomial's 99th percentiles."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse, stats

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.hierarchy import chance, comparison
from mlcore.analysis.hierarchy.branch import separation
from mlcore.analysis.hierarchy.chance import evidence
from mlcore.analysis.hierarchy.findings import classes, features
from mlcore.analysis.hierarchy.index import explored_problem, hierarchy_index
from mlcore.analysis.hierarchy.marks import marks
from mlcore.analysis.hierarchy.settings import HierarchySettings, Weighting
from tests.analysis.hierarchy import made

PAIR = nx.DiGraph({"root": ["a", "b"]})
SIZES = {
    "no groups": lambda rng: np.ones(60, int),
    "equal groups": lambda rng: np.full(12, 10),
    "unequal groups": lambda rng: np.ceil(rng.lognormal(1.5, 1.3, 25)).astype(int),
}


def allowed(trials):
    return stats.binom.ppf(0.99, trials, chance.LEVEL)


def noise(rng, sizes, offset=2.0, purity=1.0, n_classes=3):
    """Features with an offset per group, and classes that mostly follow the group, with nothing between the two."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(groups), 10)) + offset * rng.normal(size=(len(sizes), 10))[groups]
    own = (rng.permutation(len(sizes)) % n_classes)[groups]
    return X, np.where(rng.random(len(groups)) < purity, own, rng.integers(n_classes, size=len(groups))), groups


@pytest.mark.parametrize(
    ("sizes", "offset", "purity", "words"),
    [
        ("no groups", 0, 1, False),
        ("no groups", 0, 1, True),
        ("equal groups", 2, 1, False),
        ("equal groups", 2, 0.6, False),
        ("unequal groups", 2, 1, False),
        ("unequal groups", 0, 0, False),
        ("unequal groups", 1, 0.6, True),
    ],
)
def test_noise_stands_out_one_time_in_twenty(sizes, offset, purity, words):
    rng, alarms = np.random.default_rng(0), 0
    for seed in range(100):
        X, y, groups = noise(rng, SIZES[sizes](rng), offset, purity)
        X = sparse.csr_array(1.0 * (X > 2)) if words else X
        alarms += evidence(X, y[:, None] == np.arange(3), groups, seed).beyond_chance.any()
    assert alarms <= allowed(100)


def test_the_same_noise_misleads_a_test_that_is_not_told_the_groups():
    X, y, _ = noise(np.random.default_rng(0), np.full(12, 10))
    assert evidence(X, y[:, None] == np.arange(3)).beyond_chance.any()


@pytest.mark.parametrize(("purity", "offset", "signal"), [(1, 0.5, 3), (0, 5, 1.5)])
def test_a_signal_is_found_between_groups_and_within_them(purity, offset, signal):
    rng = np.random.default_rng(1)
    X, y, groups = noise(rng, SIZES["unequal groups"](rng), offset, purity)
    X[:, 0] -= signal * (y == 1)
    X[:, 1] = 1e9 + 0.3
    found = evidence(X, (y == 1)[:, None], groups)
    assert found.beyond_chance[:2].tolist() == [True, False] and found.association[0, 0] < 0


def test_without_groups_the_association_is_the_correlation():
    X, y, _ = noise(np.random.default_rng(0), np.ones(50, int))
    expected = np.corrcoef(X.T, y == 0)[-1, :-1] * np.sqrt(49)
    np.testing.assert_allclose(evidence(X, (y == 0)[:, None]).association[:, 0], expected)


def test_a_large_class_is_judged_on_a_sample_of_whole_groups(monkeypatch):
    monkeypatch.setattr(chance, "MOST_GROUPS", 40)
    X, y, groups = noise(np.random.default_rng(0), np.full(200, 3))
    X[:, 4] += 6 * (y == 0)
    assert np.flatnonzero(evidence(X, (y == 0)[:, None], groups).beyond_chance).tolist() == [4]


def noise_problem(seed, grouped):
    rng = np.random.default_rng(seed)
    X, y, groups = noise(rng, np.full(40, 6) if grouped else np.ones(240, int), n_classes=2)
    ds = made.dataset(PAIR, [["ab"[k]] for k in y], X, groups=groups if grouped else None)
    return explored_problem(ds, Analysis(evaluation=Evaluation(folds=3, seed=seed, held_back=0.3)))


@pytest.mark.parametrize("grouped", [False, True])
def test_the_page_seldom_names_a_feature_of_noise(grouped):
    named = marked = 0
    for seed in range(20):
        problem = noise_problem(seed, grouped)
        named += "may be noise" not in features.separated(separation(problem, Weighting(), "root"), 0.2)
        marked += "no mark" not in classes.marked(hierarchy_index(problem.dataset), marks(problem, "a"))
    assert max(named, marked) <= allowed(20)


@pytest.mark.parametrize("grouped", [False, True])
def test_no_selector_wins_on_noise_in_the_folds_or_on_the_held_back_rows(grouped):
    methods = comparison.methods_of(("hierasfc", "random", "all", "path"), HierarchySettings(learner="ridge"))
    verdicts = []
    for seed in range(20):
        problem = noise_problem(seed, grouped)
        folds, held = (comparison.compare(each, methods) for each in (problem, comparison.on_held_back(problem)))
        verdicts.append([gap.verdict == "better" for result in (folds, held) for gap in result.differences.values()])
    assert np.sum(verdicts, axis=0).max() <= allowed(20)
