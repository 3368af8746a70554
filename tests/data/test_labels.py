import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlcore import DataError
from mlcore.data.labels import Labels, label_array

FORMS = [
    np.array,
    np.asfortranarray,
    pd.DataFrame,
    sparse.csc_array,
    np.ndarray.tolist,
    lambda Y: pd.DataFrame(Y).astype("Int8"),
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dtype", [bool, np.int8, float])
def test_any_matrix_reads_back(form, dtype):
    Y = np.random.default_rng(0).integers(0, 2, (9, 4)).astype(dtype)
    if dtype is float:
        Y[2], Y[4, 1] = np.nan, np.nan
    labels = Labels.of(form(Y))
    np.testing.assert_array_equal(labels.dense(), Y)
    np.testing.assert_array_equal(label_array(form(Y))[0], Y)
    np.testing.assert_array_equal(labels.known, (Y == Y).sum(axis=0))
    np.testing.assert_array_equal(labels.select(np.array([4, 2]), [1, 3]).dense(), Y[[4, 2]][:, [1, 3]])


def test_a_matrix_larger_than_one_stride():
    Y = np.random.default_rng(0).random((3001, 401)) < 0.05
    np.testing.assert_array_equal(Labels.of(Y).on.toarray(), Y)


@pytest.mark.parametrize("Y", [[[0, 2]], [[-1, 1]], np.array([["a", "b"]]), np.zeros((2, 2, 2))])
def test_other_values_are_refused(Y):
    with pytest.raises(DataError, match="Labels must be"):
        Labels.of(Y)
