"""HierASFC's objective at one class, as a quadratic with an l2,1 penalty."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.hierarchical.branches import Branch
from mlcore.learners.linalg import dense, squared_norms

LARGEST_GRAM = 1000


class Gram:
    """XᵀX of some rows of X, centred; `cross` is their product with a centred Y.

    The matrix is formed only where it is smaller than the rows, and sparse rows stay sparse.
    """

    def __init__(self, X: Any, rows: np.ndarray, Y: np.ndarray, form: bool = True) -> None:
        X = X[rows]
        n_rows, n_features = X.shape
        self.matrix: np.ndarray | None = None
        if sparse.issparse(X):
            self.rows = sparse.csc_array(X)
            self.offset = X.sum(axis=0) / np.sqrt(n_rows)
            squares = X.power(2).sum(axis=0)
            self.diagonal = squares - self.offset**2
            self.diagonal[self.diagonal <= 1e-12 * squares] = 0
        else:
            self.rows, self.offset = X, None
            X -= X[0].copy()  # Constant features become exactly 0, which the mean alone would not ensure.
            X -= np.full(n_rows, 1 / n_rows) @ X
            self.diagonal = squared_norms(X.T)
        self.cross = (Y.T @ self.rows).T * (self.diagonal > 0)[:, None]
        if form and self.offset is None and n_features <= min(n_rows, LARGEST_GRAM):
            self.matrix, self.rows = X.T @ X, None

    def times(self, W: np.ndarray) -> np.ndarray:
        if self.matrix is not None:
            return self.matrix @ W
        product = self.rows.T @ (self.rows @ W)
        return product if self.offset is None else product - np.multiply.outer(self.offset, self.offset @ W)

    def block(self, features: np.ndarray) -> np.ndarray:
        if self.matrix is not None:
            return self.matrix.take(features, 0).take(features, 1)
        columns = self.rows[:, features]
        product = dense(columns.T @ columns)
        return product if self.offset is None else product - np.outer(self.offset[features], self.offset[features])


@dataclass(frozen=True, eq=False)
class Objective:
    """constant + Σ_k (stiffness_k w_kᵀ G w_k − 2 target_kᵀ w_k) + λ‖W‖₂,₁, over the columns w_k of W.

    The consistency term couples the children. Its eigenvectors, `rotation`, uncouple them and leave every row norm
    as it is. Solvers work in those coordinates; W @ rotationᵀ has a column per child.
    """

    gram: Gram
    target: np.ndarray
    stiffness: np.ndarray
    rotation: np.ndarray
    lam: float
    constant: float

    @classmethod
    def of(cls, X: Any, branch: Branch, lam: float | None, lam_share: float) -> "Objective":
        """The objective at α = 0. Without `lam`, λ is `lam_share` of the smallest that makes every weight zero."""
        Y = branch.centred()
        gram = Gram(X, branch.rows, Y)
        lam = lam_share * 2 * row_norms(gram.cross).max() if lam is None else lam
        return cls(gram, gram.cross, np.ones(Y.shape[1]), np.eye(Y.shape[1]), lam, np.vdot(Y, Y))

    def consistent(self, branch: Branch, alpha: float, inherited: np.ndarray) -> "Objective":
        """With the consistency term. `inherited` holds the weights that predict this class at its parents."""
        among, with_parent = branch.similarity()
        unlike = 1 - among
        np.fill_diagonal(unlike, 0)
        values, rotation = np.linalg.eigh(unlike)
        target = self.gram.cross - alpha * np.outer(self.gram.times(inherited), 1 - with_parent)
        return replace(self, target=target @ rotation, stiffness=1 + alpha * (values - values[0]), rotation=rotation)

    @cached_property
    def coupled(self) -> bool:
        return bool(self.stiffness[-1] > 1)

    def pull(self, W: np.ndarray) -> np.ndarray:
        """Minus half the gradient of the quadratic. At the optimum no row is longer than λ/2."""
        return self.target - self.gram.times(W) * self.stiffness

    def value(self, W: np.ndarray, pull: np.ndarray) -> float:
        return float(self.constant + gain(W, self.target, pull, self.lam))


def gain(W: np.ndarray, target: np.ndarray, pull: np.ndarray, lam: float) -> np.ndarray:
    """The objective at W less its value at zero. This and the next two also take stacks of problems."""
    return lam * row_norms(W).sum(axis=-1) - np.einsum("...jk,...jk->...", W, target + pull)


def violations(W: np.ndarray, pull: np.ndarray, lam: float) -> np.ndarray:
    """How far each feature is from the conditions for the optimum, as a share of λ."""
    norms = row_norms(W)
    unused = norms == 0
    return row_norms(pull * (2 / lam) - W / (norms + unused)[..., None]) - unused


def row_norms(W: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...k,...k->...", W, W))
