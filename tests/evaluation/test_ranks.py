import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mlcore.evaluation.ranks import critical_difference, normalised, rank_methods


def test_the_critical_difference_of_six_methods_on_six_datasets():
    assert round(critical_difference(6, 6, 0.1), 3) == 2.512


def test_friedmans_statistic_is_the_textbook_formula():
    ranking = rank_methods(pd.DataFrame(np.random.default_rng(0).random((7, 5))))
    assert ranking.chi2 == pytest.approx(12 * 7 / (5 * 6) * ((ranking.mean**2).sum() - 5 * 6**2 / 4))


def test_two_methods_are_compared_by_counting_wins():
    assert rank_methods(pd.DataFrame([[2, 1]] * 5 + [[1, 1]])).p == pytest.approx(2 * 0.5**5)


@pytest.mark.parametrize("shape", [(3, 2), (3, 4), (6, 6)])
def test_by_chance_a_method_differs_no_more_often_than_the_level(shape):
    tables = np.random.default_rng(1).random((200, *shape))
    found = sum(bool(rank_methods(pd.DataFrame(table)).differing_from(0)) for table in tables)
    assert found <= stats.binom.ppf(0.99, len(tables), 0.1)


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
