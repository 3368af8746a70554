import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mlcore.evaluation.ranks import critical_difference, normalised, rank_methods


def test_the_critical_difference_of_six_methods_on_six_datasets():
    assert round(critical_difference(6, 6, 0.1), 3) == 2.512


@pytest.mark.parametrize("seed", range(5))
def test_friedman_agrees_with_scipy_when_there_are_ties(seed):
    scores = pd.DataFrame(np.random.default_rng(seed).integers(4, size=(7, 5)))
    ranking, expected = rank_methods(scores), stats.friedmanchisquare(*scores.to_numpy().T)
    assert (ranking.chi2, ranking.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_only_methods_beyond_the_critical_difference_differ():
    scores = pd.DataFrame([[6, 5, 4, 3, 2, 1]] * 6, columns=list("abcdef"))
    assert rank_methods(scores).differing_from("a") == ["d", "e", "f"]
    assert rank_methods(scores, higher_is_better=False).mean.index[0] == "f"


def test_nothing_differs_on_one_dataset_or_when_all_tie():
    assert rank_methods(pd.DataFrame([[1, 2]], columns=["a", "b"])).differing_from("a") == []
    assert rank_methods(pd.DataFrame([[0.3, 0.1 + 0.2]] * 9, columns=["a", "b"])).p == 1


def test_a_missing_score_is_refused():
    with pytest.raises(ValueError, match="every dataset"):
        rank_methods(pd.DataFrame([[1, np.nan]]))


def test_normalising_weighs_each_dataset_alike():
    assert list(normalised(pd.DataFrame([[0, 50, 100], [3, 2, 1], [7, 7, 7]]))) == pytest.approx([0.5, 0.5, 0.5])
