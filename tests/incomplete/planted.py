"""Small generated problems for the tests of incomplete labels."""

import numpy as np


def correlated_labels(rows=300, features=5, labels=6, hidden=0.4, seed=0):
    """Features, labels that share two causes which the features do not show, and those labels with blanks."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    causes = rng.normal(size=(rows, 2))[:, np.arange(labels) % 2]
    latent = X @ rng.normal(size=(features, labels)) / features**0.5 + causes + 0.3 * rng.normal(size=(rows, labels))
    Y = (latent > 0.4).astype(float)
    return X, Y, np.where(rng.random(Y.shape) < hidden, np.nan, Y)


def in_ranges(X):
    """The features as the methods see them: centred and divided by their ranges."""
    return (X - X.mean(axis=0)) / np.ptp(X, axis=0)


def with_mistakes(Y, rate, seed=0):
    """`Y` with this share of each label's 1s dropped, and as many added."""
    rng, noisy = np.random.default_rng(seed), Y.copy()
    for column, truth in zip(noisy.T, Y.T, strict=True):
        for value in (0, 1):
            column[rng.permutation(np.flatnonzero(truth == value))[: round(rate * truth.sum())]] = 1 - value
    return noisy
