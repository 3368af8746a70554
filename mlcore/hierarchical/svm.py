"""Linear SVMs for all the children of a class at once."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from mlcore.learners.linalg import dense
from mlcore.learners.ridge import LinearModel
from mlcore.runtime.progress import checkpoint, track

NEWTON_FEATURES = 512
NEWTON_CELLS = 100_000_000
STEPS = 100


def fit_svms(X: Any, member: np.ndarray, C: float) -> LinearModel:
    """The optimum of scikit-learn's `LinearSVC(C=C)` for each column of `member` against the rest.

    On few features, Newton's method on matrix products finds it several times faster than liblinear. Either way,
    running out of iterations gives a ConvergenceWarning.
    """
    n_rows, n_features = X.shape
    if n_features > NEWTON_FEATURES or max(n_rows, member.shape[1] * n_features) * n_features > NEWTON_CELLS:
        if sparse.issparse(X):
            X = sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape)  # Narrows the indices, as liblinear needs.
        fits = [LinearSVC(C=C, random_state=0).fit(X, column) for column in track(member.T)]
        return LinearModel(np.vstack([fit.coef_ for fit in fits]).T, np.hstack([fit.intercept_ for fit in fits]))
    W = _newton(np.hstack([dense(X), np.ones((n_rows, 1))]), np.where(member.T, 1.0, -1.0), 1 / (2 * C))
    return LinearModel(W[:, :-1].T, W[:, -1])


def _newton(Z: np.ndarray, signs: np.ndarray, penalty: float) -> np.ndarray:
    """For each row y of `signs`, the w that minimises Σ max(0, 1 − y Zw)² + penalty ‖w‖².

    A step is ridge regression on the rows inside the margin; it is the optimum once those rows stay the same
    (Keerthi and DeCoste 2005).
    """

    def cost(W: np.ndarray, slack: np.ndarray) -> np.ndarray:
        return np.einsum("kn,kn->k", slack, np.maximum(slack, 0)) + penalty * np.einsum("kp,kp->k", W, W)

    left = np.arange(len(signs))
    hessian = np.tile(Z.T @ Z + penalty * np.eye(Z.shape[1]), (len(signs), 1, 1))
    found = np.zeros((len(signs), Z.shape[1]))
    W, slack, inside = found.copy(), np.ones(signs.shape), np.ones(signs.shape, bool)
    for _ in range(STEPS):
        checkpoint()
        new = np.linalg.solve(hessian, ((signs * inside) @ Z)[:, :, None])[:, :, 0]
        new_slack = 1 - signs * (new @ Z.T)
        going = ((new_slack > 0) != inside).any(axis=1)
        before = cost(W, slack) * (1 + 1e-12)
        for _ in range(30):
            if not (worse := cost(new, new_slack) > before).any():
                break
            new[worse], new_slack[worse] = (new[worse] + W[worse]) / 2, (new_slack[worse] + slack[worse]) / 2
        found[left] = new
        if not going.any():
            return found
        left, hessian, signs, W, slack, was = (part[going] for part in (left, hessian, signs, new, new_slack, inside))
        inside = slack > 0
        for matrix, entered, gone in zip(hessian, inside & ~was, was & ~inside, strict=True):
            added, removed = Z[entered], Z[gone]
            matrix += added.T @ added - removed.T @ removed
    message = f"A linear SVM stopped short of its optimum after {STEPS} steps. Scale the features, or lower C."
    warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return found
