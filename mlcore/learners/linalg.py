"""Matrix routines that take dense or sparse input and release the GIL."""

from typing import Any

import numpy as np
from scipy import sparse

from mlcore.runtime.progress import checkpoint

# Above this share of non-zeros, BLAS on a dense copy beats SciPy's sparse product.
DENSE_ENOUGH = 0.03
DENSE_COPY_CELLS = 50_000_000
LAPACK_BLOCK = 64


def dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def best_storage(X: Any) -> Any:
    """`X`, made dense if products with it are then faster and the copy is small."""
    if sparse.issparse(X) and X.nnz / DENSE_ENOUGH > (cells := X.shape[0] * X.shape[1]) and cells < DENSE_COPY_CELLS:
        return X.toarray()
    return X


def inner_products(A: Any, B: Any = None) -> np.ndarray:
    """A Bᵀ as a dense array; A Aᵀ without `B`."""
    A = best_storage(A)
    return dense(A @ (A if B is None else best_storage(B)).T)


def squared_norms(X: Any) -> np.ndarray:
    """The squared length of each row."""
    return np.asarray(X.multiply(X).sum(axis=1)).ravel() if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)


def squared_distances(A: Any, B: Any = None) -> np.ndarray:
    """Squared Euclidean distances from the rows of `A` to those of `B`, or to each other."""
    distances = inner_products(A, B)
    distances *= -2
    distances += squared_norms(A)[:, None]
    distances += squared_norms(A if B is None else B)
    return np.maximum(distances, 0, out=distances)


def inverse_cholesky(A: np.ndarray) -> np.ndarray:
    """The lower triangular T with TᵀT = A⁻¹, written over `A`. Raises LinAlgError unless A is positive definite.

    Recursion on matrix products matches LAPACK's speed. SciPy's own calls would hold the GIL, and wake a second pool
    of BLAS threads to fight NumPy's.
    """
    if len(A) <= LAPACK_BLOCK:
        A[:] = np.tril(np.linalg.inv(np.linalg.cholesky(A)))
        return A
    checkpoint()
    h = len(A) // 2
    first = inverse_cholesky(A[:h, :h])
    below = A[h:, :h] @ first.T
    A[h:, h:] -= below @ below.T
    second = inverse_cholesky(A[h:, h:])
    A[h:, :h] = second @ (below @ -first)
    A[:h, h:] = 0
    return A
