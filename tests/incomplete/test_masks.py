import numpy as np
import pytest

from mlcore.incomplete import masks
from tests.incomplete.planted import correlated_labels

_, TRUTH, Y = correlated_labels(400, labels=10, hidden=0.1)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_papers_mask_keeps_half_of_each_row_with_k_positives(k):
    hidden = masks.keep_k_positives(Y, k)
    on, off = (Y == 1).sum(axis=1), (Y == 0).sum(axis=1)
    assert np.array_equal(((Y == 1) & ~hidden).sum(axis=1), np.minimum(on, k))
    assert np.array_equal(((Y == 0) & ~hidden).sum(axis=1), np.minimum(off, 5 - np.minimum(on, k)))
    assert not hidden[np.isnan(Y)].any()


def test_the_papers_mask_favours_no_column():
    kept = (~masks.keep_k_positives(np.ones((4000, 4)), 1)).mean(axis=0)
    assert np.abs(kept - 0.25).max() < 0.03


@pytest.mark.parametrize("mask", [masks.random_cells, masks.positives, masks.whole_rows, masks.whole_labels])
def test_a_larger_share_hides_the_same_known_cells_and_more(mask):
    less, more = mask(Y, 0.3, 1), mask(Y, 0.6, 1)
    eligible = Y == 1 if mask is masks.positives else ~np.isnan(Y)
    assert more[less].all() and not more[~eligible].any() and not mask(Y, 0).any()
    assert more[eligible].mean() == pytest.approx(0.6, abs=0.04)
    assert (mask(Y, 0.6, 2) != more).any()


def test_whole_rows_and_labels_go_whole_but_one_stays():
    assert set(masks.whole_rows(TRUTH, 0.5).sum(axis=1)) == {0, 10}
    assert sorted(masks.whole_labels(TRUTH[:, :2], 0.9).sum(axis=0)) == [0, 400]
