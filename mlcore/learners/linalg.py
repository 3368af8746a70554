"""Matrix routines that take dense or sparse input and release the GIL."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import get_lapack_funcs

from mlcore.runtime.progress import checkpoint
from mlcore.runtime.threads import core_share

# Above this share of non-zeros, BLAS on a dense copy beats SciPy's sparse product.
DENSE_ENOUGH = 0.03
DENSE_COPY_CELLS = 50_000_000
LAPACK_BLOCK = 1200
FULL_COLUMN = 0.2


def dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def best_storage(X: Any) -> Any:
    """`X`, made dense if products with it are then faster and the copy is small."""
    if sparse.issparse(X) and X.nnz / DENSE_ENOUGH > (cells := X.shape[0] * X.shape[1]) and cells < DENSE_COPY_CELLS:
        return X.toarray()
    return X


def filled_cells(X: Any) -> np.ndarray:
    """How many values each column of an array or CSR stores."""
    return np.bincount(X.indices, minlength=X.shape[1]) if sparse.issparse(X) else np.full(X.shape[1], len(X))


@dataclass(frozen=True)
class SplitMatrix:
    """A matrix whose columns run from fullest to emptiest: the `full` ones as an array, and the `rest` as CSR."""

    full: np.ndarray
    rest: sparse.csr_array

    @classmethod
    def of(cls, X: Any) -> "SplitMatrix":
        if not sparse.issparse(X):
            return cls(X, sparse.csr_array((len(X), 0), dtype=X.dtype))
        count = int((filled_cells(X) > FULL_COLUMN * X.shape[0]).sum())
        return cls(X[:, :count].toarray(), X[:, count:])

    def times(self, right: np.ndarray) -> np.ndarray:
        product = self.rest @ right[self.full.shape[1] :]
        if self.full.size:
            product += self.full @ right[: self.full.shape[1]]
        return product

    def transposed_times(self, right: np.ndarray) -> np.ndarray:
        return np.vstack([self.full.T @ right, self.rest.T @ right])


def inner_products(A: Any, B: Any = None) -> np.ndarray:
    """A Bᵀ as a dense array; A Aᵀ without `B`."""
    A = best_storage(A)
    B = A if B is None else best_storage(B)
    if not (sparse.issparse(A) and sparse.issparse(B) and A.format == B.format == "csr"):
        return dense(A @ B.T)
    # A few common words or plain numbers hold most of the work, which BLAS does far faster.
    full = filled_cells(B) > DENSE_ENOUGH * B.shape[0]
    if not 0 < full.sum() * max(A.shape[0], B.shape[0]) < DENSE_COPY_CELLS:
        return dense(A @ B.T)
    return A[:, full].toarray() @ B[:, full].toarray().T + dense(A[:, ~full] @ B[:, ~full].T)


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

    LAPACK is faster, but SciPy holds the GIL while it runs. So it gets only blocks that take a few hundredths of a
    second, and matrix products, which release the GIL, join them.
    """
    if not len(A):
        return A
    if len(A) <= LAPACK_BLOCK:
        factorise, invert = get_lapack_funcs(("potrf", "trtri"), [A])
        with core_share(1):  # SciPy's pool of BLAS threads would fight NumPy's
            factor, failed = factorise(A.T, overwrite_a=True)
            if failed:
                raise np.linalg.LinAlgError("The matrix is not positive definite.")
            A[:] = invert(factor, overwrite_c=True)[0].T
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
