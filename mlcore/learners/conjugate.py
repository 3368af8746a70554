"""Ridge regression for many targets at once, by preconditioned conjugate gradients in single precision."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.learners.linalg import SplitMatrix, filled_cells, inner_products, inverse_cholesky, squared_norms
from mlcore.runtime.progress import checkpoint

PROBES = 32
# This leaves the residuals within about 2% of the exact ones.
TOLERANCE, MOST_STEPS = 0.035, 200
GRAM_ROWS = 4096

Operator = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Leverages:
    """`shares` is the diagonal of I − H, and `inverses` has the inverse of its block for each of the `groups`."""

    shares: np.ndarray
    groups: list[np.ndarray]
    inverses: list[np.ndarray]

    def leave_out(self, residuals: np.ndarray) -> None:
        """Turn residuals, in place, into those that each row has when it or its group is left out."""
        together = [inverse @ residuals[rows] for rows, inverse in zip(self.groups, self.inverses, strict=True)]
        residuals /= self.shares[:, None]
        for rows, left_out in zip(self.groups, together, strict=True):
            residuals[rows] = left_out


@dataclass(frozen=True)
class RidgeSystem:
    """Ridge with an intercept, solved on the shorter side of X: as XXᵀ + αI for its rows, or XᵀX + αI for its columns.

    X holds the columns in `order`, fullest first, which keeps the busiest weights in the processor's cache. The first
    of them, the head, overlap most, so either preconditioner uses the exact `inverse` of their block of XᵀX + αI.
    """

    X: SplitMatrix
    order: np.ndarray
    mean: np.ndarray
    lengths: np.ndarray
    alpha: float
    inverse: np.ndarray
    diagonal: np.ndarray
    head: SplitMatrix | None

    @classmethod
    def of(cls, X: Any, alpha: float, head_columns: int) -> "RidgeSystem":
        n, order = X.shape[0], np.argsort(-filled_cells(X), kind="stable")
        X = (X[:, order] if sparse.issparse(X) else X).astype(np.float32, copy=False)
        split, by_rows = SplitMatrix.of(X), n < X.shape[1]
        mean = split.transposed_times(np.ones((n, 1), np.float32))[:, 0] / n
        squares = np.bincount(X.indices, X.data**2, X.shape[1]) if sparse.issparse(X) else squared_norms(X.T)
        scatter = np.maximum(squares - n * mean**2, 0)
        head = X[:, : head_columns + min(split.full.shape[1], 1000)]
        width = head.shape[1]
        gram = -n * np.outer(mean[:width].astype(float), mean[:width])
        for start in range(0, n, GRAM_ROWS):
            gram += inner_products(head[start : start + GRAM_ROWS].T)
        # Among the rows, the other columns act like a further penalty. The last term covers rounding.
        gram.flat[:: width + 1] += alpha + (scatter[width:].sum() / n if by_rows else 0) + 1e-5 * squares[:width]
        root = inverse_cholesky(gram)
        inverse, diagonal = (root.T @ root).astype(np.float32), (scatter + alpha).astype(np.float32)[:, None]
        lengths = squared_norms(X)
        return cls(split, order, mean, lengths, alpha, inverse, diagonal, SplitMatrix.of(head) if by_rows else None)

    def solve(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights, in `order`, and the residuals for each column of `targets`, which is overwritten."""
        X, head, targets = self.X, self.head, _centred(targets)
        enough = TOLERANCE**2 * _dots(targets, targets)
        if head is not None:
            dual = _conjugate_gradients(
                lambda rows: _centred(X.times(X.transposed_times(rows))) + self.alpha * rows,
                lambda rows: _centred(rows - head.times(self.inverse @ head.transposed_times(rows))),
                targets,
                enough,
            )
            return X.transposed_times(dual), self.alpha * dual
        weights = _conjugate_gradients(
            lambda columns: X.transposed_times(_centred(X.times(columns))) + self.alpha * columns,
            self._precondition_columns,
            X.transposed_times(targets),
            enough,
        )
        return weights, targets - _centred(X.times(weights))

    def leverages(self, groups: list[np.ndarray], rng: np.random.Generator) -> Leverages:
        """Estimate I − H on its diagonal and within these groups of at most PROBES rows.

        Each row has a random sign in one probe, so the other rows' share of its residual averages to nothing.
        """
        n = len(self.lengths)
        probe, signs = rng.permutation(n) % PROBES, rng.choice(np.array([-1, 1], np.float32), n)
        for rows in groups:
            probe[rows] = rng.permutation(PROBES)[: len(rows)]
        probes = np.zeros((n, PROBES), np.float32)
        probes[np.arange(n), probe] = signs
        residuals, inverses = self.solve(probes)[1], []
        for rows in groups:
            block = residuals[np.ix_(rows, probe[rows])] * signs[rows]
            values, vectors = np.linalg.eigh((block + block.T) / 2)
            inverses.append(vectors / values.clip(self.alpha / (self.alpha + self.lengths[rows].sum()), 1) @ vectors.T)
        shares = np.clip(residuals[np.arange(n), probe] * signs, self.alpha / (self.alpha + self.lengths), 1)
        return Leverages(shares, groups, inverses)

    def _precondition_columns(self, gradient: np.ndarray) -> np.ndarray:
        scaled = gradient / self.diagonal
        scaled[: len(self.inverse)] = self.inverse @ gradient[: len(self.inverse)]
        return scaled


def _conjugate_gradients(apply: Operator, precondition: Operator, right: np.ndarray, enough: np.ndarray) -> np.ndarray:
    """Solve for each column of `right`, which is overwritten, until each preconditioned error is below `enough`."""
    error, solution, direction = right, np.zeros_like(right), precondition(right)
    size = _dots(error, direction)
    for _ in range(MOST_STEPS):
        checkpoint()
        image = apply(direction)
        length = size / np.maximum(_dots(direction, image), 1e-20)
        solution += length * direction
        error -= length * image
        better = precondition(error)
        size, before = _dots(error, better), size
        if (size <= enough).all():
            break
        direction *= size / np.maximum(before, 1e-20)
        direction += better
    return solution


def _centred(columns: np.ndarray) -> np.ndarray:
    columns -= np.ones(len(columns), np.float32) @ columns / len(columns)
    return columns


def _dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)
