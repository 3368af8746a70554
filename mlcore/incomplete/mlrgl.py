"""MLRGL: multi-label ranking with a group lasso over the labels that are not on (Bucak, Jin and Jain, 2011)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from mlcore.evaluation.goals import Goal
from mlcore.incomplete.baselines import Baseline
from mlcore.incomplete.basis import Basis
from mlcore.incomplete.tuning import Grid, Linear, ridge_grid
from mlcore.runtime.progress import checkpoint

BATCH_CELLS = 200_000
MAX_STEPS = 2_000


@dataclass(frozen=True)
class Squashed(Linear):
    """Only differences within a row are learned, so scores are squashed to between 0 and 1."""

    def scores(self, X: Any) -> np.ndarray:
        return expit(super().scores(X))

    def for_new_rows(self) -> Linear:
        return self


class RankingLoss:
    """Σ over rows and labels l not on of ‖(1 − f_k + f_l)₊ over the labels k that are on‖.

    The norm's corner at 0 is rounded over a width of `smoothing`, as in Huber's loss.
    """

    def __init__(self, on: np.ndarray, smoothing: float) -> None:
        self.smoothing, self.batches = smoothing, []
        for rows in np.array_split(np.arange(len(on)), min(len(on), 1 + on.sum() * on.shape[1] // BATCH_CELLS)):
            row, label = np.nonzero(on[rows])
            adder = sparse.csr_array((np.ones(len(row), np.float32), (row, np.arange(len(row)))), (len(rows), len(row)))
            self.batches.append((slice(rows[0], rows[-1] + 1), row, label, adder, ~on[rows]))

    def __call__(self, outputs: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss and its gradient."""
        total, gradient = 0.0, np.empty_like(outputs)
        for rows, row, label, adder, off in self.batches:
            f = outputs[rows]
            errors = f[row]
            errors += (1 - f[row, label])[:, None]
            np.maximum(errors, 0, out=errors)
            norms = np.sqrt(adder @ (errors * errors)) * off
            slopes = off / np.maximum(norms, self.smoothing)
            total += np.sum(norms - np.minimum(norms, self.smoothing) * (1 - norms * slopes / 2), dtype=float)
            errors *= slopes[row]
            gradient[rows] = adder @ errors
            gradient[rows][row, label] = -errors.sum(axis=1)
        return total, gradient


class MLRGL(Baseline):
    """Minimises ridge ‖W‖² / 2 plus the `RankingLoss` of linear scores. Unknown labels count as not on.

    Parameters
    ----------
    ridge : float, optional
        The paper's 1 / C. None tunes it.
    smoothing : float, default=0.1
        The width over which the loss's corner is rounded.
    tol : float, default=1e-4
        L-BFGS stops when a step gains less than this share of the objective.
    random_state, goal
        As for `ILDLR`.
    """

    def __init__(
        self,
        ridge: float | None = None,
        smoothing: float = 0.1,
        tol: float = 1e-4,
        random_state: Any = 0,
        goal: Goal = "micro_f1",
    ) -> None:
        self.ridge = ridge
        self.smoothing = smoothing
        self.tol = tol
        self.random_state = random_state
        self.goal = goal

    def _grids(self, basis: Basis) -> dict[str, Grid]:
        return {"ridge": Grid.around(8 * ridge_grid(basis).first, 2.0, 14)}

    def _solve(self, basis: Basis, Y: np.ndarray, start: Linear | None, ridge: float) -> Squashed:
        on = Y == 1
        loss = RankingLoss(on, self.smoothing)
        design = np.column_stack([basis.scores, np.ones(len(Y), Y.dtype)])
        penalty = np.append(np.full(len(basis.spectrum), ridge), 0)[:, None]
        # Measured in units of a guess at the curvature, the problem needs a fraction of the steps.
        curvature = 0.3 * (1 + on.mean(axis=0) * Y.shape[1])
        unit = (penalty + np.append(basis.spectrum, len(Y))[:, None] * curvature) ** -0.5

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            checkpoint()
            weights = point.reshape(unit.shape) * unit
            value, gradient = loss(design @ weights.astype(Y.dtype))
            pull = penalty * weights
            return value + np.vdot(pull, weights) / 2, ((design.T @ gradient + pull) * unit).ravel()

        first = np.zeros(unit.shape) if start is None else np.vstack([start.weights, start.intercept]) / unit
        options = {"ftol": self.tol, "gtol": 1e-9, "maxcor": 5, "maxiter": MAX_STEPS}
        found = minimize(objective, first.ravel(), jac=True, method="L-BFGS-B", options=options)
        weights = (found.x.reshape(unit.shape) * unit).astype(Y.dtype)
        return Squashed(weights[:-1], weights[-1])
