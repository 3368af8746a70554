"""Logistic links, all solved together so that each iteration is a few matrix products."""

import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning

from mlcore.chains.links.base import Link, Place, SeparateLinks
from mlcore.learners.linalg import best_storage, dense, squared_norms
from mlcore.runtime.progress import checkpoint
from mlcore.runtime.threads import thread_map

TOLERANCE = 1e-4
MAX_ITERATIONS = 1000
ROTATED_FEATURES = 500
LINKS_AT_ONCE = 64


@dataclass(frozen=True)
class LogisticLink(Link):
    features: np.ndarray
    labels: np.ndarray
    intercept: float

    def score(self, rows: Any, passed: np.ndarray) -> np.ndarray:
        return expit(rows @ self.features + passed @ self.labels + self.intercept)


class LogisticLinks(SeparateLinks):
    """What `LogisticRegression(C=1)` learns from the features and the earlier labels."""

    def __init__(self, X: Any, Y: np.ndarray) -> None:
        super().__init__(Y)
        self._mean = np.asarray(X.mean(axis=0)).ravel()
        self._rotation = None
        if X.shape[1] <= ROTATED_FEATURES and not sparse.issparse(X := best_storage(X)):
            # The penalty is the same in any rotation, and along the principal axes a diagonal preconditioner is apt.
            X = X - self._mean
            self._rotation = np.linalg.eigh(X.T @ X)[1]
            X = X @ self._rotation
        self._design = _Design(X, Y)

    def prepare(self, X: Any) -> Any:
        return X

    def train(self, places: list[Place]) -> list[tuple[Link, float]]:
        batches = [places[start : start + LINKS_AT_ONCE] for start in range(0, len(places), LINKS_AT_ONCE)]
        return [link for batch in thread_map(self._train_together, batches) for link in batch]

    def _train_together(self, places: list[Place]) -> list[tuple[Link, float]]:
        start, d = time.perf_counter(), len(self._mean)
        free = np.ones((d + self.Y.shape[1] + 1, len(places)))
        free[d:-1] = 0
        for k, (_, before) in enumerate(places):
            free[d:-1, k][list(before)] = 1
        weights = _solve(self._design, self.Y[:, [label for label, _ in places]], free)
        features = weights[:d] if self._rotation is None else self._rotation @ weights[:d]
        intercepts = weights[-1] - self._mean @ features - self.Y.mean(axis=0) @ weights[d:-1]
        seconds = (time.perf_counter() - start) / len(places)
        links = zip(features.T.copy(), weights[d:-1].T.copy(), intercepts, strict=True)
        return [(LogisticLink(*link), seconds) for link in links]


class _Design:
    """The centred features, the centred labels and a column of ones, without making sparse features dense."""

    def __init__(self, X: Any, Y: np.ndarray) -> None:
        ones = np.ones((len(Y), 1))
        if sparse.issparse(X):
            self.matrix = sparse.hstack([X, sparse.csr_array(Y), sparse.csr_array(ones)], format="csr")
            self.transposed = self.matrix.T.tocsr()
            self.mean = np.append(np.asarray(self.matrix.mean(axis=0)).ravel()[:-1], 0)
        else:
            self.matrix = np.hstack([X - X.mean(axis=0), Y - Y.mean(axis=0), ones])
            self.transposed, self.mean = self.matrix.T, np.zeros(self.matrix.shape[1])
        self.squares = np.maximum(squared_norms(self.transposed) - len(Y) * self.mean**2, 0)

    def times(self, weights: np.ndarray) -> np.ndarray:
        return dense(self.matrix @ weights) - self.mean @ weights

    def gradient(self, errors: np.ndarray) -> np.ndarray:
        products = self.transposed @ errors
        return products - self.mean[:, None] * products[-1]


def _solve(design: _Design, targets: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Minimise log loss + ½‖w‖² for each column of `targets`, by preconditioned conjugate gradients.

    Weights outside `free` stay 0; the last is the unpenalised intercept. It stops where scikit-learn does, when no
    entry of the mean gradient exceeds TOLERANCE.
    """
    n, rate = len(targets), targets.mean(axis=0)
    penalised = np.append(np.ones(len(free) - 1), 0)[:, None]
    solved, active = np.zeros(free.shape), np.arange(targets.shape[1])
    weights = solved.copy()
    weights[-1] = logit(rate)
    scale = free / (design.squares[:, None] * rate * (1 - rate) / 2 + penalised)
    margins, chances = np.tile(weights[-1], (n, 1)), np.tile(rate, (n, 1))
    direction, last_scaled, last_size = np.zeros(free.shape), np.zeros(free.shape), np.ones(len(rate))
    for _ in range(MAX_ITERATIONS):
        checkpoint()
        gradient = (design.gradient(chances - targets) + penalised * weights) * free
        going = np.abs(gradient).max(axis=0) > TOLERANCE * n
        if not going.all():
            solved[:, active] = weights
            if not going.any():
                return solved
            state = (
                active,
                weights,
                gradient,
                direction,
                last_scaled,
                last_size,
                scale,
                free,
                margins,
                chances,
                targets,
            )
            active, weights, gradient, direction, last_scaled, last_size, scale, free, margins, chances, targets = (
                part.compress(going, axis=-1) for part in state
            )
        scaled = gradient * scale
        size = _dots(gradient, scaled)
        direction = np.maximum(size - _dots(gradient, last_scaled), 0) / last_size * direction - scaled
        uphill = _dots(gradient, direction) >= 0
        direction[:, uphill] = -scaled[:, uphill]
        last_scaled, last_size = scaled, size
        length, margins, chances = _line_search(
            design.times(direction), margins, chances, targets, weights[:-1], direction[:-1]
        )
        weights += length * direction
    warnings.warn("A logistic link did not converge. Scale the features.", ConvergenceWarning, stacklevel=2)
    solved[:, active] = weights
    return solved


def _line_search(
    change: np.ndarray,
    margins: np.ndarray,
    chances: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    direction: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A Newton step along each direction, shortened where it overshoots. Returns lengths, margins and chances."""
    offset, stiffness = _dots(weights, direction) - _dots(targets, change), _dots(direction, direction)
    slope = _dots(chances, change) + offset
    length = -slope / (_dots(chances * (1 - chances) * change, change) + stiffness)
    for _ in range(30):
        moved = margins + length * change
        chances = 0.5 + 0.5 * np.tanh(0.5 * moved)  # several times faster than expit
        new_slope = _dots(chances, change) + offset + length * stiffness
        if not (overshot := new_slope > -0.5 * slope).any():
            break
        length = np.where(overshot, length * np.maximum(slope / (slope - new_slope), 0.2), length)
    return length, moved, chances


def _dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)
