"""The methods that ILDLR is compared with. A setting left as None is tuned on validation rows."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.evaluation.goals import Goal
from mlcore.incomplete.base import Completer
from mlcore.incomplete.basis import Basis
from mlcore.incomplete.gaussian import minimise_over
from mlcore.incomplete.tuning import Grid, Linear, ValidationRows, climb, known_rate, ridge_grid


class Baseline(Completer):
    """A method with a grid for each setting, and one solver."""

    def _grids(self, basis: Basis) -> dict[str, Grid]:
        return {"ridge": ridge_grid(basis)}

    @abstractmethod
    def _solve(self, basis: Basis, Y: np.ndarray, start: Any, *_: Any, **settings: Any) -> Linear: ...

    def _tune(self, basis: Basis, Y: np.ndarray, validation: ValidationRows) -> tuple[dict[str, float], Linear]:
        grids = {name: grid.unless(getattr(self, name, None)) for name, grid in self._grids(basis).items()}
        return climb(grids, lambda start, **settings: self._solve(basis, Y, start, **settings), validation)

    def _refit(self, basis: Basis, Y: np.ndarray, start: Any) -> Linear:
        return self._solve(basis, Y, start, **self.settings_)


class RidgePerLabel(Baseline):
    """Ridge regression of each label on the rows where it is known: binary relevance, or BR.

    Parameters
    ----------
    ridge : float, optional
        The penalty on the weights. None tunes it.
    random_state, goal
        As for `ILDLR`.
    """

    def __init__(self, ridge: float | None = None, random_state: Any = 0, goal: Goal = "micro_f1") -> None:
        self.ridge = ridge
        self.random_state = random_state
        self.goal = goal

    def _solve(self, basis: Basis, Y: np.ndarray, start: Linear | None, ridge: float) -> Linear:
        # A cell that equals its own prediction has no pull, so all labels can share one factorisation.
        def residuals(values: np.ndarray) -> np.ndarray:
            return values - _ridge(basis, values, ridge).scores(basis.scores)

        unknown = np.isnan(Y)
        if unknown.any():
            guess = known_rate(Y) if start is None else start.scores(basis.scores)
            tol = 1e-4 if Y.dtype == np.float32 else 1e-8
            Y = minimise_over(unknown, np.where(unknown, guess, Y), residuals, np.ones(Y.shape[1]), tol, separate="j")
        return _ridge(basis, Y, ridge)


class BlankMeansNo(RidgePerLabel):
    """Ridge regression with every unknown label taken as off: the common mistake."""

    def _solve(self, basis: Basis, Y: np.ndarray, start: Linear | None, ridge: float) -> Linear:
        return _ridge(basis, np.nan_to_num(Y), ridge)


class CPLST(Baseline):
    """Conditional principal label space transformation (Chen and Lin, 2012). Unknown labels enter as 0.

    Ridge regression within the part of the label space that the features predict best.

    Parameters
    ----------
    ridge : float, optional
        The penalty on the weights. None tunes it.
    share : float, optional
        That part's share of the dimensions. None tunes it.
    random_state, goal
        As for `ILDLR`.
    """

    def __init__(
        self, ridge: float | None = None, share: float | None = None, random_state: Any = 0, goal: Goal = "micro_f1"
    ) -> None:
        self.ridge = ridge
        self.share = share
        self.random_state = random_state
        self.goal = goal

    def _grids(self, basis: Basis) -> dict[str, Grid]:
        return {"ridge": ridge_grid(basis), "share": Grid([0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0], 1.0, scan=True)}

    def _solve(self, basis: Basis, Y: np.ndarray, start: Linear | None, ridge: float, share: float) -> Linear:
        full = _ridge(basis, np.nan_to_num(Y), ridge)
        directions = np.linalg.eigh(_explained(basis, full, ridge))[1][:, -max(round(share * Y.shape[1]), 1) :]
        return Linear(full.weights @ (directions @ directions.T).astype(Y.dtype), full.intercept)


@dataclass(frozen=True)
class Enriched(Linear):
    """A linear model, and the map B from the labels that are on to those that should be. `trust` is B's part."""

    enrich: np.ndarray
    trust: float

    def given(self, scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
        return (1 - self.trust) * scores + self.trust * (np.nan_to_num(Y) @ self.enrich)

    def left_out(self, scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
        return self.given(scores, Y) - self.trust * np.nan_to_num(Y) * np.diag(self.enrich)


class FastTag(Baseline):
    """Fast image tagging (Chen, Zheng and Weinberger, 2013). Unknown labels enter as 0.

    Minimises ‖YB − XW − b‖² + ridge ‖W‖² + alpha E‖Y − ỸB‖², where Ỹ is Y under dropout.

    Parameters
    ----------
    ridge : float, optional
        The penalty on the weights. None tunes it.
    alpha, dropout : float, optional
        The weight of the last term, and the chance that a label is dropped. None tunes them.
    random_state, goal
        As for `ILDLR`.
    """

    def __init__(
        self,
        ridge: float | None = None,
        alpha: float | None = None,
        dropout: float | None = None,
        random_state: Any = 0,
        goal: Goal = "micro_f1",
    ) -> None:
        self.ridge = ridge
        self.alpha = alpha
        self.dropout = dropout
        self.random_state = random_state
        self.goal = goal

    def _grids(self, basis: Basis) -> dict[str, Grid]:
        return {
            "ridge": ridge_grid(basis),
            "trust": Grid([0.0, 0.15, 0.3, 0.5, 0.7, 0.85, 1.0], 0.5),
            "dropout": Grid([0.02, 0.1, 0.3, 0.5, 0.7, 0.9], 0.3),
            "alpha": Grid.around(4.0, 4.0, 4),
        }

    def _solve(
        self, basis: Basis, Y: np.ndarray, start: Any, ridge: float, trust: float, dropout: float, alpha: float
    ) -> Enriched:
        # Putting W's closed form into B's gives, in one solve, the point to which alternating the two converges.
        Y = np.nan_to_num(Y)
        plain, pairs, kept = _ridge(basis, Y, ridge), (Y.T @ Y).astype(float), 1 - dropout
        unexplained = pairs - len(Y) * np.outer(plain.intercept, plain.intercept) - _explained(basis, plain, ridge)
        corrupted = kept**2 * pairs + kept * dropout * np.diag(np.diag(pairs))
        never_on = np.diag(np.diag(pairs) == 0)
        enrich = np.linalg.solve(unexplained + alpha * corrupted + never_on, alpha * kept * pairs).astype(Y.dtype)
        return Enriched(plain.weights @ enrich, plain.intercept @ enrich, enrich, trust)


def _ridge(basis: Basis, Y: np.ndarray, ridge: float) -> Linear:
    intercept = Y.mean(axis=0, dtype=float).astype(Y.dtype)
    return Linear(basis.scores.T @ (Y - intercept) / (basis.spectrum[:, None] + ridge).astype(Y.dtype), intercept)


def _explained(basis: Basis, model: Linear, ridge: float) -> np.ndarray:
    """YᵀHY for the centred labels that `model` was fitted to, H being the ridge hat matrix."""
    return model.weights.T @ (model.weights * (basis.spectrum[:, None] + ridge))
