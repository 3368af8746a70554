"""Seeded simulations: with no true difference, a verdict comes out no more often than one time in twenty."""

import numpy as np
import pytest
from scipy.stats import binom

from mlcore import OrderScorer
from mlcore.analysis.chains.chance import RandomOrders
from mlcore.analysis.chains.comparison import held_back_difference
from mlcore.evaluation.significance import paired_difference

ORDER = [2, 0, 3, 1]


def rare_enough(verdicts):
    """Fails for a true rate of 5% one time in two hundred."""
    return sum(verdict in ("better", "worse") for verdict in verdicts) <= binom.ppf(0.995, len(verdicts), 0.05)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("goal", ["accuracy", "macro_f1", "exact_match"])
def test_confirm_between_two_equally_good_models(goal, grouped):
    rng, verdicts, ignoring_groups = np.random.default_rng(0), [], []
    groups = np.repeat(np.arange(10), 12) if grouped else None
    for _ in range(100):
        truth = rng.random((120, 4)) < 0.4
        # Each model is better on some groups and worse on others.
        errors = rng.uniform(0.02, 0.45, (2, 10 if grouped else 120, 1)).repeat(12 if grouped else 1, axis=1)
        first, second = truth ^ (rng.random((2, 120, 4)) < errors)
        verdicts.append(held_back_difference(truth, first, second, goal, groups).verdict)
        if grouped:
            ignoring_groups.append(held_back_difference(truth, first, second, goal, None).verdict)
    assert rare_enough(verdicts)
    assert not grouped or not rare_enough(ignoring_groups)


@pytest.mark.parametrize("grouped", [False, True])
def test_verdicts_across_folds_when_the_labels_are_interchangeable(grouped):
    """Every order is then as good as any other, NCC's and GCC's included."""
    rng, found = np.random.default_rng(0), {"chance": [], "ncc against chance": [], "two orders": [], "rules": []}
    groups = np.repeat(np.arange(15), 8) if grouped else None
    for _ in range(60):
        offsets = rng.normal(size=(15, 7)).repeat(8, axis=0) if grouped else 0
        noise = rng.normal(size=(120, 7)) + offsets
        X, Y = noise[:, :3], noise[:, :1] + rng.normal(size=(120, 1)) + noise[:, 3:] > 0.5
        scorer = OrderScorer(X, Y, "ridge", groups=groups)
        random = RandomOrders(
            np.array([scorer.fold_scores(rng.permutation(4).tolist()) for _ in range(59)]), "accuracy"
        )
        fixed, backwards, ncc, gcc = map(scorer.fold_scores, (ORDER, ORDER[::-1], "ncc", "gcc"))
        found["chance"].append(random.standing(fixed).verdict)
        found["ncc against chance"].append(random.standing(ncc).verdict)
        found["two orders"].append(paired_difference(fixed, backwards).verdict)
        found["rules"].append(paired_difference(ncc, gcc).verdict)
    assert [name for name, verdicts in found.items() if not rare_enough(verdicts)] == []


@pytest.mark.parametrize("grouped", [False, True])
def test_a_chain_seldom_beats_no_chain_on_independent_labels(grouped):
    rng, wins = np.random.default_rng(1), []
    groups = np.repeat(np.arange(15), 8) if grouped else None
    for _ in range(40):
        noise = rng.normal(size=(120, 8)) + (rng.normal(size=(15, 8)).repeat(8, axis=0) if grouped else 0)
        scorer = OrderScorer(
            noise[:, :4], noise[:, :4] + noise[:, 4:] > 0.5, "ridge", groups=groups, goal="exact_match"
        )
        wins.append(paired_difference(scorer.fold_scores(ORDER), scorer.fold_scores("none")).verdict == "better")
    assert sum(wins) <= binom.ppf(0.995, len(wins), 0.025)
