from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from mlcore import load_sample
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.hierarchy import branch
from mlcore.analysis.hierarchy.chance import MOST_SHUFFLED_ROWS, stands_out
from mlcore.analysis.hierarchy.methods import problem_of
from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.analysis.hierarchy.weights import marks, ranked, weights
from mlcore.samples.planted_hierarchy import true_features


@pytest.mark.parametrize("words", [False, True])
def test_noise_seldom_stands_out_even_when_it_is_rare_words(words):
    rng, alarms = np.random.default_rng(0), 0
    for seed in range(40):
        X = sparse.csr_array(1.0 * (rng.random((60, 80)) < 0.03)) if words else rng.normal(size=(60, 80))
        alarms += stands_out(X, rng.random((60, 3)) < [0.5, 0.2, 0.04], seed).any()
    assert alarms <= 5


def test_a_weak_signal_is_judged_on_all_rows_and_a_constant_never_stands_out():
    rng, rows = np.random.default_rng(0), 10 * MOST_SHUFFLED_ROWS
    X, member = rng.normal(size=(rows, 8)), rng.random((rows, 2)) < 0.5
    X[:, 0] += 0.08 * member[:, 0]
    X[:, 1] = 0.3
    assert np.flatnonzero(stands_out(X, member)).tolist() == [0]


def test_findings_name_the_planted_features_and_none_once_they_are_noise():
    tree = load_sample("planted_tree")
    table = ranked(weights(problem_of(tree, Analysis()), Weighting()), "bird", 0.2).table
    assert set(table.index[table["beyond chance"]]) == set(true_features(tree.hierarchy)["bird"])

    noise = tree.features.sample(frac=1, random_state=0).set_axis(tree.features.index)
    fit = weights(problem_of(replace(tree, features=noise), Analysis()), Weighting())
    assert "The ranking may be noise" in ranked(fit, "bird", 0.2).finding
    assert "may be chance" in branch.signed(fit, "bird").finding
    assert "no feature with weight marks “owl”" in marks(fit, "owl")
