import numpy as np
import pytest
from scipy import stats

from mlcore.evaluation.significance import Difference, pooled_difference, row_difference

TRIALS = 600


def test_without_groups_the_interval_is_the_paired_t_tests():
    first, second = np.random.default_rng(0).random((2, 18))
    expected = stats.ttest_rel(first, second).confidence_interval()
    for found in row_difference(first, second), pooled_difference(lambda rows: (first - second)[rows].mean(), 18):
        assert (found.low, found.high) == pytest.approx(expected)


def test_equal_groups_count_as_their_means():
    first, second = np.random.default_rng(1).random((2, 8, 5))
    found = row_difference(first.ravel(), second.ravel(), np.repeat(list("abcdefgh"), 5))
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_rel(first.mean(1), second.mean(1)).confidence_interval()
    )


@pytest.mark.parametrize("sizes", [[1] * 60, [30] * 10, [200, 60, 20, 10, 5, 5, 3, 2], [4] * 50])
@pytest.mark.parametrize("pooled", [False, True])
def test_with_no_true_effect_a_verdict_is_as_rare_as_it_claims(sizes, pooled):
    rng, groups, verdicts = np.random.default_rng(2), np.repeat(np.arange(len(sizes)), sizes), 0
    for _ in range(TRIALS):
        gaps = rng.normal(size=len(sizes))[groups] + rng.normal(size=len(groups))
        if pooled:
            found = pooled_difference(lambda rows, gaps=gaps: gaps[rows].mean(), len(gaps), groups)
        else:
            found = row_difference(gaps, 0 * gaps, groups)
        verdicts += found.verdict != "no clear difference"
    assert verdicts <= stats.binom.ppf(0.995, TRIALS, 0.05)


def test_a_true_effect_is_found_across_groups():
    rng, groups = np.random.default_rng(3), np.repeat(np.arange(10), 30)
    assert row_difference(1 + rng.normal(size=300), rng.normal(size=300), groups).verdict == "better"


def test_sentences_at_their_edges():
    assert "too little to tell" in row_difference([1, 1], [0, 0], ["a", "a"]).sentence("A", "B")
    assert "nothing to compare" in row_difference([np.nan], [1]).sentence("A", "B")
    assert row_difference([1, 0], [1, 0]).sentence("a", "b") == "A and b score exactly the same."
    assert "(+0.002, 95% interval +0.0002 to +0.004)" in Difference(0.002, 0.00021, 0.004).sentence("A", "B")
