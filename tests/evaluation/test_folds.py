import numpy as np
import pytest

from mlcore import DataError
from mlcore.evaluation.folds import assign_folds, hold_back, split_off

HELD = ["row 2", "row 6", "row 8", "row 17"]


def labels(seed, rows=600):
    return np.random.default_rng(seed).random((rows, 12)) < np.geomspace(0.01, 0.5, 12)


@pytest.mark.parametrize("seed", range(5))
def test_folds_are_even_in_size_and_in_rare_labels(seed):
    Y = labels(seed)
    fold = assign_folds(Y, 5, seed=seed)
    counts = np.array([Y[fold == k].sum(axis=0) for k in range(5)])
    assert np.ptp(np.bincount(fold)) <= 6
    assert np.ptp(counts[:, :3], axis=0).max() <= 1
    assert np.array_equal(fold, assign_folds(Y, 5, seed=seed))
    assert not np.array_equal(fold, assign_folds(Y, 5, seed=seed + 1))


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_whole_and_folds_stay_even(seed):
    groups = np.random.default_rng(seed).integers(0, 70, 600).astype(str)
    fold = assign_folds(labels(seed), 5, groups, seed)
    assert all(len(set(fold[groups == group])) == 1 for group in set(groups))
    assert np.bincount(fold).min() > 95


def test_no_fold_is_empty_and_too_few_rows_are_refused():
    for seed in range(30):
        Y = np.random.default_rng(seed).random((5, 3)) < 0.5
        assert (
            sorted(assign_folds(Y, 5, seed=seed)) == sorted(assign_folds(Y, 5, list("abcde"), seed)) == [0, 1, 2, 3, 4]
        )
    with pytest.raises(DataError, match="at least 5 groups"):
        assign_folds(labels(0), 5, np.arange(600) % 3)


def test_a_split_has_its_share():
    kept, off = split_off(labels(0), 0.3)
    assert abs(len(off) - 180) < 10
    assert sorted([*kept, *off]) == list(range(600))


def test_held_back_rows_follow_their_names():
    names = np.array([f"row {i}" for i in range(20)])
    # Saved analyses rely on these staying the same.
    assert list(names[hold_back(names, 0.2)]) == HELD
    assert set(names[::-1][hold_back(names[::-1], 0.2)]) == set(HELD)
    assert not hold_back(["big"] * 90 + list("abcdefghij"), 0.2)[:90].any()
