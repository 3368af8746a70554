"""ILDLR: multi-label learning with incomplete labels (Zhang, Dai and Kuang, Telecommunications Science, 2016)."""

import warnings
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlcore.data.errors import DataError
from mlcore.evaluation.goals import Goal
from mlcore.incomplete.base import Completer
from mlcore.incomplete.basis import Basis
from mlcore.incomplete.gaussian import chance_covariance, fill, leave_each_out, pairwise_covariance
from mlcore.incomplete.glasso import graphical_lasso
from mlcore.incomplete.patterns import Patterns
from mlcore.incomplete.solver import (
    Penalties,
    label_precision,
    latent_scatter,
    regress,
    solve,
    weight_scatter,
)
from mlcore.incomplete.tuning import Grid, Linear, ValidationRows, climb, known_rate, ridge_grid
from mlcore.learners.linalg import dense
from mlcore.runtime.progress import step

ROUGH = 0.02  # the tolerance while tuning
ROOM_LEFT = 0.7  # β1 is tuned before WᵀW adds to the weights' covariance, which then takes over a part of it
LEAST_FLOOR = 0.002  # keeps Ω invertible when labels are duplicates
THETA_SPARSITY, PHI_SPARSITY = 0.1, 0.01  # λ2 ÷ λ1 and β2 ÷ β1, unless they are given
CHANCE_SIZES, CHANCE_POWER = 3, 3


@dataclass(frozen=True)
class Gaussian(Linear):
    """Labels that are jointly normal around a linear model. Θ, Φ and C⁻¹ are those of the labels ÷ `scale`."""

    scale: np.ndarray
    theta: np.ndarray
    phi: np.ndarray
    precision: np.ndarray

    @cached_property
    def covariance(self) -> np.ndarray:
        """C in the labels' own units."""
        return np.linalg.inv(self.precision) * np.outer(self.scale, self.scale)

    def given(self, scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
        tol = ROUGH if scores.dtype == np.float32 else 1e-6
        return scores + self.scale * fill((Y - scores) / self.scale, ~np.isnan(Y), self.precision, tol)

    def left_out(self, scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
        return scores + self.scale * leave_each_out((Y - scores) / self.scale, ~np.isnan(Y), self.precision)

    def scaled(self, basis: Basis, Y: np.ndarray) -> np.ndarray:
        """Y in the solver's units, with this model's guess in each unknown cell."""
        return self.given(self.scores(basis.scores), Y) / self.scale


@dataclass(frozen=True)
class ScoreParts:
    """A cell's score as a sum: the label's usual rate, what each feature adds, and what each other label adds."""

    usual: float
    features: np.ndarray
    labels: np.ndarray

    @property
    def score(self) -> float:
        return self.usual + float(self.features.sum() + self.labels.sum())


class ILDLR(Completer):
    """Learns labels from features and from each other, with unknown labels integrated out.

    Latent labels are normal around a linear function of the features, with a sparse precision Θ that holds the direct
    relations between labels. A second sparse precision Φ ties the labels' weights together.

    Parameters
    ----------
    lambda0 : float, default=50
        The precision of the noise between latent and observed labels.
    lambda1, lambda2 : float, optional
        The trace and l1 priors on Θ, per row. None tunes λ1 and takes λ2 = λ1 / 10.
    beta1, beta2 : float, optional
        The trace and l1 priors on Φ, per feature; 1 / β1 is the ridge strength. None tunes β1 and takes β2 = β1 / 100.
    kinship : float, default=0.75
        How far, from 0 to 1, labels that go together are expected to have like weights. 0 is the paper's prior.
    tol : float, default=0.005
        The fit stops once the steps over Θ and Φ gain less than this per known cell.
    max_iter : int, default=50
        The fit stops with a warning after this many rounds.
    random_state : int, RandomState or None, default=0
        Chooses the validation rows.
    goal : str, default="micro_f1"
        The metric that the threshold of `predict` is tuned for.

    Attributes
    ----------
    theta_, phi_, centre_ : ndarray
        Θ, Φ and the centre of Φ's prior, over the labels in `learned_`.
    objective_history_ : ndarray of shape (n_iter_,)
        The objective after each round.
    n_iter_ : int
    converged_ : bool

    See Also
    --------
    mlcore.incomplete.base.Completer : The other attributes.

    Examples
    --------
    >>> X, Y = np.zeros((41, 1)), [[0, 0], [1, 1]] * 20 + [[1, np.nan]]
    >>> ILDLR().fit(X, Y).complete(X, Y)[-1].round()
    array([1., 1.])
    """

    model_: Gaussian

    def __init__(
        self,
        lambda0: float = 50.0,
        lambda1: float | None = None,
        lambda2: float | None = None,
        beta1: float | None = None,
        beta2: float | None = None,
        kinship: float = 0.75,
        tol: float = 0.005,
        max_iter: int = 50,
        random_state: Any = 0,
        goal: Goal = "micro_f1",
    ) -> None:
        self.lambda0 = lambda0
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.beta1 = beta1
        self.beta2 = beta2
        self.kinship = kinship
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.goal = goal

    def explain(self, x: Any, y: Any, label: int) -> ScoreParts:
        """Why one cell gets the score that `reconsider` gives it.

        Parameters
        ----------
        x : array, sparse matrix or DataFrame of shape (1, features)
        y : array of shape (labels,)
            The row's labels: 1, 0 or NaN.
        label : int
            The position of the cell's label.

        Returns
        -------
        ScoreParts
        """
        scores, Y = self._scores_and_labels(x, np.reshape(y, (1, -1)))
        parts = np.zeros(len(self.learned_))
        if not self.learned_[label]:
            return ScoreParts(self.labeller_.base_rate, np.zeros(self.n_features_in_), parts)
        model, columns = self.model_, np.flatnonzero(self.learned_)
        j, surprise = np.searchsorted(columns, label), Y[0, columns] - scores[0]
        others = np.flatnonzero(~np.isnan(surprise) & (columns != label))
        slopes = np.linalg.solve(model.covariance[np.ix_(others, others)], model.covariance[others, j])
        parts[columns[others]] = slopes * surprise[others]
        usual = float(self.labeller_.means @ model.weights[:, j] + model.intercept[j])
        unusual = np.ravel(dense(self._features(x))) - self.labeller_.means
        return ScoreParts(usual, unusual * model.weights[:, j], parts)

    def partial_correlations(self) -> np.ndarray:
        """How two labels go together, given the features and all other labels.

        Returns
        -------
        ndarray of shape (labels, labels)
            From −1 to 1, and 0 where Θ is 0.
        """
        root = np.sqrt(np.diag(self.theta_))
        values = np.zeros((len(self.learned_),) * 2)
        values[np.ix_(self.learned_, self.learned_)] = -self.theta_ / np.outer(root, root)
        np.fill_diagonal(values, 0)
        return values

    def _priors(self, rows: int, doubt: float, beta1: float, by_chance: float) -> Penalties:
        """Unless it is given, λ1 weighs as much as `doubt` rows."""
        lambda1 = max(doubt / rows, LEAST_FLOOR) if self.lambda1 is None else self.lambda1
        lambda2 = THETA_SPARSITY * lambda1 + by_chance if self.lambda2 is None else self.lambda2
        return Penalties(
            self.lambda0, lambda1, lambda2, beta1, PHI_SPARSITY * beta1 if self.beta2 is None else self.beta2
        )

    def _centre(self, precision: np.ndarray) -> np.ndarray:
        """Around the identity, the prior would shrink most the label combinations that vary most."""
        return (1 - self.kinship) * np.eye(len(precision)) + self.kinship * np.linalg.inv(precision)

    def _check_parameters(self) -> None:
        for name in ("lambda0", "lambda1", "beta1", "tol", "max_iter", "lambda2", "beta2"):
            value, may_be_zero = getattr(self, name), name.endswith("2")
            if value is not None and not (0 < value < np.inf or (value == 0 and may_be_zero)):
                raise DataError(f"{name} must be {'0 or more' if may_be_zero else 'above 0'}, not {value}.")
        if not 0 <= self.kinship <= 1:
            raise DataError(f"kinship must be from 0 to 1, not {self.kinship}.")

    def _tune(self, basis: Basis, Y: np.ndarray, validation: ValidationRows) -> tuple[dict[str, float], Gaussian]:
        """Two rounds of J: the first chooses β1 and the second λ1. Candidates share each round's costly inverses."""
        self._check_parameters()
        known, rate = ~np.isnan(Y), known_rate(Y)
        rows, labels = Y.shape
        scale, eye = _label_scale(rate), np.eye(labels)
        room = Grid.around(1 / ridge_grid(basis).first, 2.0, 14).unless(self.beta1)
        found = regress(basis, np.where(known, Y, rate) / scale, known, eye, eye / room.first, ROUGH)

        by_chance = _chance_penalty(found.residuals, known)

        def relations(latent: np.ndarray, doubt: float) -> np.ndarray:
            priors = self._priors(rows, doubt, room.first, by_chance)
            return graphical_lasso(latent + priors.lambda1 * eye, priors.lambda2, tol=ROUGH / 10)

        def candidate(theta: np.ndarray, shared: np.ndarray, beta1: float) -> Gaussian:
            nonlocal found
            precision = label_precision(theta, self.lambda0)
            phi = np.linalg.inv(shared + beta1 * self._centre(precision))
            found = regress(basis, found.filled, known, precision, phi, ROUGH)
            return Gaussian(found.weights * scale, found.intercept * scale, scale, theta, phi, precision)

        theta = relations(pairwise_covariance(found.residuals, known), labels)
        with step(0.0, 0.5):
            chosen, model = climb({"beta1": room}, lambda _, beta1: candidate(theta, 0 * eye, beta1), validation)
        beta1 = self.beta1 or ROOM_LEFT * chosen["beta1"]
        residuals = model.scaled(basis, Y) - model.scores(basis.scores) / scale
        latent = latent_scatter(residuals, Patterns(known).uncertainty(theta, Y.dtype)[0], theta, self.lambda0)
        shared = weight_scatter(model.weights / scale, basis)
        doubts = {"doubt": Grid.around(labels / 2, 2.0, 1 if self.lambda1 is None else 0)}
        with step(0.7, 1.0):
            chosen, model = climb(
                doubts, lambda _, doubt: candidate(relations(latent, doubt), shared, beta1), validation
            )
        return chosen | {"beta1": beta1}, model

    def _refit(self, basis: Basis, Y: np.ndarray, start: Gaussian) -> Gaussian:
        scale = start.scale.astype(Y.dtype)
        labels = start.scaled(basis, Y).astype(Y.dtype)
        by_chance = _chance_penalty(labels - start.scores(basis.scores) / scale, ~np.isnan(Y))
        priors = self._priors(len(Y), **self.settings_, by_chance=by_chance)
        self.settings_ = asdict(priors)
        self.centre_ = self._centre(start.precision)
        found = solve(
            basis, labels, ~np.isnan(Y), priors, self.centre_, start.theta, start.phi, self.tol, self.max_iter
        )
        if not found.converged:
            warnings.warn(f"ILDLR had not converged after {self.max_iter} rounds.", ConvergenceWarning, stacklevel=3)
        self.theta_, self.phi_ = found.theta, found.phi
        self.objective_history_, self.n_iter_ = np.array(found.history), len(found.history)
        self.converged_ = found.converged
        weights, intercept = found.regression.weights * scale, found.regression.intercept * scale
        return Gaussian(weights, intercept, scale, found.theta, found.phi, label_precision(found.theta, self.lambda0))


def _chance_penalty(residuals: np.ndarray, known: np.ndarray) -> float:
    """What λ2 must add to remove links that chance made. It fades quickly where real links stand out."""
    size, share = chance_covariance(residuals, known)
    return CHANCE_SIZES * size * share**CHANCE_POWER


def _label_scale(rate: np.ndarray) -> np.ndarray:
    """Halfway between each label's own variance and the mean: by its own alone, a rare label's noise is blown up."""
    variance = rate * (1 - rate)
    if not variance.any():
        return np.ones_like(rate)
    scale = np.sqrt(variance + variance.mean())
    return scale * np.sqrt(np.mean(variance / scale**2))
