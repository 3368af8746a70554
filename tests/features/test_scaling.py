import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from mlcore import Preprocess

RNG = np.random.default_rng(0)
NUMBERS = np.where(RNG.random((60, 4)) < 0.1, np.nan, RNG.normal(2000, 5, (60, 4)))
WORDS = RNG.poisson(0.1, (60, 80)).astype(float)


def test_numbers_are_imputed_and_standardised_from_training_rows():
    ours = Preprocess().fit(NUMBERS[:40]).transform(NUMBERS[40:])
    np.testing.assert_allclose(
        ours, make_pipeline(StandardScaler(), SimpleImputer()).fit(NUMBERS[:40]).transform(NUMBERS[40:]), atol=1e-9
    )


def test_a_bag_of_words_gets_rows_of_unit_length():
    np.testing.assert_allclose(Preprocess().fit_transform(WORDS), normalize(WORDS))


@pytest.mark.parametrize("scaling", ["auto", "standard", "none"])
def test_sparse_input_stays_sparse_and_keeps_the_same_distances(scaling):
    X = np.hstack([NUMBERS, WORDS, np.full((60, 1), np.nan), np.full((60, 1), 0.1)])
    kept = Preprocess(scaling).fit_transform(sparse.csr_array(X))
    assert kept.nnz <= np.count_nonzero(X)
    np.testing.assert_allclose(pdist(kept.toarray()), pdist(Preprocess(scaling).fit_transform(X)), atol=1e-6)
