import numpy as np
import pytest


@pytest.fixture
def chained():
    """Features and five labels, each depending on the one before."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(240, 8))
    Y = np.zeros((240, 5), int)
    for j in range(5):
        Y[:, j] = X @ rng.normal(size=8) / 2 + 2 * Y[:, j - 1] + rng.normal(size=240) > 1
    return X, Y
