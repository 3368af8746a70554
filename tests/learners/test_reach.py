import numpy as np
from scipy import sparse

from mlcore.learners.reach import Reach


def test_sparse_rows_are_trusted_as_far_as_the_same_rows_in_an_array():
    rng = np.random.default_rng(0)
    old = rng.random((50, 12)) * (rng.random((50, 12)) < 0.4)
    old[:, :2] += 3  # so that a 0 lies outside these columns' range
    new = rng.normal(size=(200, 12)) * (rng.random((200, 12)) < 0.5) * np.linspace(0, 4, 200)[:, None]
    new[::2, :2] = old[0, :2]
    expected = Reach.of(old).trust(new)
    assert expected.min() == 0 and expected.max() == 1 and len(np.unique(expected)) > 50
    np.testing.assert_allclose(Reach.of(sparse.csr_array(old)).trust(sparse.csr_array(new)), expected, atol=1e-9)
