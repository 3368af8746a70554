"""ILDLR: multi-label learning with incomplete labels (Zhang, Dai and Kuang, Telecommunications Science, 2016)."""

import warnings
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlcore.incomplete.base import Completer
from mlcore.incomplete.basis import Basis
from mlcore.incomplete.gaussian import Patterns, fill, pairwise_covariance
from mlcore.incomplete.solver import (
    Priors,
    label_precision,
    latent_scatter,
    precision_step,
    regress,
    solve,
    weight_scatter,
)
from mlcore.incomplete.tuning import Grid, Linear, Validation, climb, ridge_grid
from mlcore.runtime.progress import step

ROUGH = 0.01  # the tolerance while tuning
LEAST_FLOOR = 0.002  # keeps Ω invertible when labels are duplicates
THETA_SPARSITY, PHI_SPARSITY = 0.1, 0.01  # λ2 ÷ λ1 and β2 ÷ β1, unless they are given


@dataclass(frozen=True)
class Gaussian(Linear):
    """Labels that are jointly normal around a linear model. Θ, Φ and C⁻¹ are those of the labels ÷ `scale`."""

    scale: np.ndarray
    theta: np.ndarray
    phi: np.ndarray
    precision: np.ndarray

    def given(self, scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
        tol = ROUGH if scores.dtype == np.float32 else 1e-8
        return scores + self.scale * fill((Y - scores) / self.scale, ~np.isnan(Y), self.precision, tol)

    def scaled(self, basis: Basis, Y: np.ndarray) -> np.ndarray:
        """Y in the solver's units, with this model's guess in each unknown cell."""
        return self.given(self.scores(basis.scores), Y) / self.scale


class ILDLR(Completer):
    """Learns labels from features and from each other, with unknown labels integrated out.

    Latent labels are normal around a linear function of the features, with a sparse precision Θ that holds the direct
    relations between labels. A second sparse precision Φ ties the labels' weights together.

    lambda0: precision of the noise between latent and observed labels.
    lambda1, lambda2: trace and l1 priors on Θ, per row. None tunes λ1 and takes λ2 = λ1 / 10.
    beta1, beta2: trace and l1 priors on Φ, per feature; 1 / β1 is the ridge strength. None tunes β1 and takes
        β2 = β1 / 100.
    tol, max_iter: stop when a round lowers the objective by less than `tol` per known cell; warn after `max_iter`.

    After `fit`, besides the attributes of `Completer`: `theta_` and `phi_` over the labels in `learned_`, the
    objective after each round in `objective_history_`, and `n_iter_`.

    >>> model = ILDLR().fit(X, Y)  # doctest: +SKIP
    >>> model.complete(X, Y)  # doctest: +SKIP
    """

    model_: Gaussian

    def __init__(
        self,
        lambda0: float = 20.0,
        lambda1: float | None = None,
        lambda2: float | None = None,
        beta1: float | None = None,
        beta2: float | None = None,
        tol: float = 0.01,
        max_iter: int = 50,
        random_state: Any = 0,
    ) -> None:
        self.lambda0 = lambda0
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.beta1 = beta1
        self.beta2 = beta2
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _priors(self, lambda1: float, beta1: float) -> Priors:
        lambda2 = THETA_SPARSITY * lambda1 if self.lambda2 is None else self.lambda2
        return Priors(self.lambda0, lambda1, lambda2, beta1, PHI_SPARSITY * beta1 if self.beta2 is None else self.beta2)

    def _tune(self, basis: Basis, Y: np.ndarray, validation: Validation) -> tuple[dict[str, float], Gaussian]:
        """A round of J per pass, in which each candidate takes its own steps from the same scatter matrices."""
        known = ~np.isnan(Y)
        rows, labels = Y.shape
        rate = (Y == 1).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        scale = _label_scale(rate).astype(Y.dtype)
        # Θ starts with the weight of as many rows as there are labels.
        floor = max(labels / rows, LEAST_FLOOR) if self.lambda1 is None else self.lambda1
        slack = 1 / ridge_grid(basis).first if self.beta1 is None else self.beta1

        def best_step(latent, shared, start, grids):
            @cache
            def relations(lambda1: float) -> np.ndarray:
                return precision_step(latent, lambda1, self._priors(lambda1, 0).lambda2, start and start.theta, ROUGH / 10)

            def fit(best: Gaussian | None, lambda1: float, beta1: float) -> Gaussian:
                theta, phi = relations(lambda1), np.linalg.inv(shared + beta1 * np.eye(labels))
                precision = label_precision(theta, self.lambda0)
                found = regress(basis, last[0].filled, known, precision, phi, ROUGH)
                last[0] = found
                return Gaussian(found.weights * scale, found.intercept * scale, scale, theta, phi, precision)

            return climb(grids, fit, lambda model: validation.quality(model, as_blanks=True), start)

        eye = np.eye(labels)
        last = [regress(basis, np.where(known, Y, rate.astype(Y.dtype)) / scale, known, eye, eye / slack, ROUGH)]
        latent = pairwise_covariance(last[0].residuals, known)
        chosen, model = best_step(latent, 0 * eye, None, {"lambda1": Grid([floor], floor), "beta1": Grid.around(slack, 2.0, 14).unless(self.beta1)})
        residuals = model.scaled(basis, Y) - model.scores(basis.scores) / scale
        latent = latent_scatter(residuals, Patterns(known), model.theta, self.lambda0)[0]
        chosen, model = best_step(latent, weight_scatter(model.weights / scale, basis), model, {"lambda1": Grid.around(floor, 3.0, 1).unless(self.lambda1), "beta1": Grid.around(chosen["beta1"], 2.0, 3).unless(self.beta1)})
        return asdict(self._priors(**chosen)), model

    def _refit(self, basis: Basis, Y: np.ndarray, start: Gaussian) -> Gaussian:
        priors, scale = Priors(**self.settings_), start.scale.astype(Y.dtype)
        labels = start.scaled(basis, Y).astype(Y.dtype)
        found = solve(basis, labels, ~np.isnan(Y), priors, start.theta, start.phi, self.tol, self.max_iter)
        if not found.converged:
            warnings.warn(f"ILDLR had not converged after {self.max_iter} rounds.", ConvergenceWarning, stacklevel=3)
        self.theta_, self.phi_ = found.theta, found.phi
        self.objective_history_, self.n_iter_ = np.array(found.history), len(found.history)
        weights, intercept = found.regression.weights * scale, found.regression.intercept * scale
        return Gaussian(weights, intercept, scale, found.theta, found.phi, label_precision(found.theta, self.lambda0))


def _label_scale(rate: np.ndarray) -> np.ndarray:
    """Halfway between each label's own variance and the mean: by its own alone, a rare label's noise is blown up."""
    variance = rate * (1 - rate)
    if not variance.any():
        return np.ones(len(rate))
    scale = np.sqrt(variance + variance.mean())
    return scale * np.sqrt(np.mean(variance / scale**2))
