"""The chance that each cell is truly on, learned from recorded labels together with the rates at which they err.

A cell is truly on with the chance p = σ(weights · terms). It is recorded as on with the chance
p (1 − forgotten) + (1 − p) added. Cells that are all but certain show those two rates, by how often they disagree.

A 1 with a very low score is either wrong, or right with no trace in its features, as is common for the tags of short
texts. The data can hardly tell which. So a model is fitted for each view, and their chances are blended.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit

from mlcore.incomplete.evidence import TURNING_TERMS, CellEvidence
from mlcore.runtime.progress import checkpoint
from mlcore.runtime.threads import thread_map

# The share of true 1s that are forgotten; the wrong 1s per 1; and the share of those that fall on any label alike,
# not on each label in proportion to its 1s.
LEAST_RATES, USUAL_RATES, MOST_RATES = np.array([[0.02, 0.01, 0], [0.06, 0.05, 0.15], [0.5, 0.5, 1]])
MOST_ADDED = 0.45
# Gaussian priors, as precisions: on the rates' log-odds, the shared weights, and each label's own.
RATE_PRIOR, SHARED_PRIOR, LABEL_PRIOR = 1.0, 1.0, 6.0
# Priors on the gap between the first two rates. Forgetting more than is added is common, and the reverse is rare.
MORE_FORGOTTEN_PRIOR, MORE_ADDED_PRIOR = 1.0, 20.0
USUAL_SLOPE = 6.0  # the log-odds per unit of conditional mean
SAMPLED_CELLS = 40_000  # of the 0s, and as many again of the 1s
LEAST_INTEREST = 2**-7  # a 0 is sampled in proportion to its score plus this
MOST_STEPS = 60
EVEN_GAIN = 0.1  # the log-likelihood per 1 by which the turning model must lead to count as much as the other
# Where little can be predicted, little speaks against a 1. It keeps this share of its label's odds, times the share of
# the variance that is unexplained to this power.
MOST_TRACELESS, TRACELESS_POWER = 0.2, 8


@dataclass(frozen=True)
class NoiseModel:
    """weights: labels × terms, then the intercept. added: for each label, the chance that a true 0 is recorded as 1."""

    weights: np.ndarray
    forgotten: float
    added: np.ndarray

    def errors(self, Y: np.ndarray, terms: list[np.ndarray], least: np.ndarray) -> np.ndarray:
        """By Bayes' rule, the chance that each 1 is truly off, and that each 0 or blank is truly on.

        least: for each label, the log-odds that a 1 keeps whatever speaks against it.
        """
        *slopes, intercept = self.weights.T.astype(np.float32)
        if_on, if_off = np.log((1 - self.forgotten) / self.added), np.log(self.forgotten / (1 - self.added))
        log_odds = sum(map(np.multiply, terms, slopes), intercept)
        log_odds, on = log_odds + np.where(Y == 0, if_off, 0), np.nonzero(Y == 1)
        log_odds[on] = -np.logaddexp(log_odds[on], least[on[1]]) - if_on[on[1]]
        return np.asarray(expit(log_odds))


def error_chances(evidence: CellEvidence, rng: np.random.Generator) -> np.ndarray:
    """A blend of the errors under the most probable models without the turning terms and with them."""
    sampled, labels, on, counts = _sampled_cells(evidence, rng)

    def fitted(terms: np.ndarray) -> tuple[NoiseModel, float]:
        posterior = _Posterior(terms, labels, on, counts, evidence.rates.astype(float))
        options = {"maxiter": MOST_STEPS, "ftol": 1e-6}
        best = minimize(posterior.cost, np.zeros(len(posterior.units)), jac=True, method="L-BFGS-B", options=options)
        return posterior.model(best.x), best.fun / (evidence.Y == 1).sum()

    (falling, cost), (turning, lower_cost) = thread_map(fitted, (sampled[:, :-TURNING_TERMS], sampled))
    gain, result = max(cost - lower_cost, 0), np.empty(evidence.Y.shape, np.float32)
    share = gain / (gain + EVEN_GAIN)
    least = logit(evidence.rates) + np.log(MOST_TRACELESS) + TRACELESS_POWER * np.log(max(evidence.unexplained, 1e-6))
    for rows, terms in evidence.terms():
        checkpoint()
        Y = evidence.Y[rows]
        result[rows] = (1 - share) * falling.errors(Y, terms, least) + share * turning.errors(Y, terms, least)
    return result


class _Posterior:
    """The parameters' negative log posterior, at a point that says how far each is from its usual value.

    A point holds the weights that all labels share, each label's own part of them, and the three rates' log-odds.
    """

    def __init__(
        self, terms: np.ndarray, labels: np.ndarray, on: np.ndarray, counts: np.ndarray, base_rates: np.ndarray
    ) -> None:
        self.labels, self.off, self.counts = labels, ~on, counts
        self.centre, self.spread = terms.mean(axis=0), terms.std(axis=0) + 0.01
        terms = np.column_stack([(terms - self.centre) / self.spread, np.ones(len(terms))])
        self.shape = n_labels, n_terms = len(base_rates), terms.shape[1]
        # With a column for each weight of each label, all log-odds are one sparse product.
        columns, starts = (labels[:, None] * n_terms + np.arange(n_terms)).ravel(), np.arange(len(terms) + 1) * n_terms
        self.design = sparse.csr_array((terms.ravel(), columns, starts), (len(terms), n_labels * n_terms))
        self.odds = base_rates / (1 - base_rates)
        self.to_even = base_rates.mean() / (1 - base_rates.mean()) - self.odds
        self.usual = np.zeros(n_terms)
        self.usual[[0, -1]] = USUAL_SLOPE * self.spread[0], USUAL_SLOPE * (self.centre[0] - 0.5)

        # Measured in units of a guess at the curvature, the problem needs a fraction of the steps.
        ones = np.bincount(labels, counts * on, n_labels)
        curvatures = (
            np.full(n_terms, ones.sum() / 5 + SHARED_PRIOR),
            np.repeat(ones / 5 + LABEL_PRIOR, n_terms),
            ones.sum() / 45 + RATE_PRIOR + np.array([MORE_ADDED_PRIOR, MORE_ADDED_PRIOR, 0]),
        )
        self.units, self.ends = np.concatenate(curvatures) ** -0.5, np.cumsum([len(part) for part in curvatures])[:-1]

    def model(self, point: np.ndarray) -> NoiseModel:
        shared, own, unusual = np.split(point * self.units, self.ends)
        rates, added = self._rates(unusual)
        weights = self.usual + shared + own.reshape(self.shape)
        slopes = weights[:, :-1] / self.spread
        return NoiseModel(np.column_stack([slopes, weights[:, -1] - slopes @ self.centre]), float(rates[0]), added)

    def cost(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The value and its gradient."""
        checkpoint()
        shared, own, unusual = np.split(point * self.units, self.ends)
        rates, added = self._rates(unusual)
        truly, floor = expit(self.design @ (self.usual + shared + own.reshape(self.shape)).ravel()), added[self.labels]
        span = 1 - rates[0] - floor
        recorded = floor + span * truly - self.off  # the chance of what was recorded, negated for a 0
        pull = -self.counts / recorded

        by_weights = self.design.T @ (pull * span * truly * (1 - truly))
        by_added = np.bincount(self.labels, pull * (1 - truly), len(added)) * (added < MOST_ADDED)
        by_rates = np.array([-pull @ truly, by_added @ added / rates[1], rates[1] * by_added @ self.to_even])
        by_rates *= (rates - LEAST_RATES) * (MOST_RATES - rates) / (MOST_RATES - LEAST_RATES)
        by_data = np.r_[by_weights.reshape(self.shape).sum(axis=0), by_weights, by_rates]
        gap = unusual[0] - unusual[1]
        by_gap = (MORE_FORGOTTEN_PRIOR if gap > 0 else MORE_ADDED_PRIOR) * np.array([gap, -gap, 0])
        by_prior = np.r_[SHARED_PRIOR * shared, LABEL_PRIOR * own, RATE_PRIOR * unusual + by_gap]
        value = (point * self.units) @ by_prior / 2 - self.counts @ np.log(np.abs(recorded))
        return float(value), (by_data + by_prior) * self.units

    def _rates(self, unusual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The three rates, and each label's chance that a true 0 is recorded as 1."""
        room = MOST_RATES - LEAST_RATES
        rates = LEAST_RATES + room * expit(logit((USUAL_RATES - LEAST_RATES) / room) + unusual)
        return rates, np.minimum(rates[1] * (self.odds + rates[2] * self.to_even), MOST_ADDED)


def _sampled_cells(evidence: CellEvidence, rng: np.random.Generator) -> list[np.ndarray]:
    """The terms, label, value and weight of a sample of the known cells. It favours the 0s that score high."""
    Y = evidence.Y
    chance = np.where(Y == 0, evidence.conditional.clip(0, 1) + LEAST_INTEREST, 0)
    chance *= 1 / LEAST_INTEREST if (Y == 0).sum() <= SAMPLED_CELLS else SAMPLED_CELLS / chance.sum(dtype=float)
    chance[Y == 1] = SAMPLED_CELLS / (Y == 1).sum()
    found = []
    for rows, terms in evidence.terms():
        cells = np.nonzero(rng.random(Y[rows].shape, np.float32) < chance[rows])
        sampled = np.column_stack([term[cells] for term in terms]).astype(float)
        found.append((sampled, cells[1], Y[rows][cells] == 1, 1 / chance[rows][cells].clip(max=1).astype(float)))
    return [np.concatenate(part) for part in zip(*found, strict=True)]
