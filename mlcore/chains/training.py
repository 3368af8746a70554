"""All that a chain learns from one training set before it is given an order."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from mlcore.chains.blanks import completed, hardened, labelled_rows
from mlcore.chains.links.base import NO_CHAIN, Links, Order
from mlcore.chains.links.estimator import EstimatorLinks
from mlcore.chains.links.logistic import LogisticLinks
from mlcore.chains.links.residual import ResidualLinks, held_out_scatter, ridge_scatter
from mlcore.chains.links.svm import SvmLinks
from mlcore.chains.model import ChainModel
from mlcore.data.labels import Labels
from mlcore.evaluation.calibration import Calibration, fit_calibration
from mlcore.evaluation.folds import split_off
from mlcore.evaluation.goals import Goal, check_goal, goal_score
from mlcore.evaluation.thresholds import Threshold, every_row_has_a_label, tune_threshold
from mlcore.learners import catalogue
from mlcore.learners.ridge import MAX_SIDE, Regression, fit_ridge
from mlcore.runtime.progress import step

# These score any order from one fit. The others train a model for each link.
FAST_LEARNERS = tuple(catalogue.LEARNERS)
LEARNERS = (*FAST_LEARNERS, "logistic", "svm")
RIDGE_PENALTY = 1.0
SAMPLE_ROWS, SAMPLE_CELLS = 5000, 400_000
INNER_SHARE = 0.25


@dataclass(frozen=True)
class Recipe:
    """How links are trained and their scores become labels. The fields are ChainClassifier's parameters."""

    learner: Any = "kernel_ridge"
    threshold: Any = "auto"
    goal: Goal = "accuracy"
    completer: Any = None
    seed: int | None = 0

    def __post_init__(self) -> None:
        check_goal(self.goal)
        if not (self.learner in LEARNERS or hasattr(self.learner, "fit")):
            raise ValueError(f"Unknown learner {self.learner!r}. Give a classifier or one of {', '.join(LEARNERS)}.")
        fixed = isinstance(self.threshold, Real) and 0 <= float(self.threshold) <= 1
        if not (fixed or self.threshold in ("auto", None)):
            raise ValueError(f'The threshold must be "auto", None or a number from 0 to 1, not {self.threshold!r}.')

    @property
    def untuned_threshold(self) -> Threshold:
        return Threshold(0.5 if self.threshold in ("auto", None) else float(self.threshold))


@dataclass(frozen=True)
class Validation:
    """Training rows, prepared as if the links had never seen them, to tune on without touching any test row."""

    links: Links
    rows: Any
    truth: np.ndarray
    at_least_one: bool

    def alone(self) -> np.ndarray:
        """The scores without a chain."""
        return self.links.scores(self.rows, NO_CHAIN)

    def tuned(self, scores: np.ndarray, goal: Goal) -> Threshold:
        return tuned_threshold(self.truth, scores, self.at_least_one, goal)

    def quality(self, on: np.ndarray, goal: Goal) -> float:
        """How well these answers meet the goal. Higher is better."""
        return goal_score(self.truth, on, goal)

    @cached_property
    def sample(self) -> "Validation":
        """Few enough of the rows to try hundreds of orders on."""
        if not isinstance(self.links, ResidualLinks):
            return self
        count = np.clip(SAMPLE_CELLS // self.truth.shape[1], 1000, SAMPLE_ROWS)
        rows = np.sort(np.random.default_rng(0).permutation(len(self.truth))[:count])
        return replace(self, rows=np.asfortranarray(self.rows[rows]), truth=np.asfortranarray(self.truth[rows]))

    @cached_property
    def calibration(self) -> Calibration:
        return fit_calibration(self.truth, self.alone())


@dataclass(frozen=True)
class Training:
    """Trained links, from which no chain, a chain in any order or the ensemble is built with no more fitting.

    Attributes
    ----------
    labels : Labels
        The training labels as given, for orders to be made from.
    chained : ndarray
        The ascending positions of the labels that chains cover. The rest get their own scores.
    validation : Validation or None
        None where nothing was held out.
    """

    recipe: Recipe
    links: Links
    validation: Validation | None
    labels: Labels
    chained: np.ndarray

    @cached_property
    def threshold(self) -> Threshold:
        """Tuned without a chain, so that it favours no order. Tuning it for each chain gains no more than noise."""
        if self.recipe.threshold != "auto" or self.validation is None:
            return self.recipe.untuned_threshold
        return self.validation.tuned(self.validation.alone(), self.recipe.goal)

    @cached_property
    def chained_labels(self) -> Labels:
        return self.labels if len(self.chained) == self.labels.shape[1] else self.labels.select(columns=self.chained)

    def retuned(self, goal: Goal, threshold: Any = "auto") -> "Training":
        """The same links under another goal or threshold."""
        return replace(self, recipe=replace(self.recipe, goal=goal, threshold=threshold))

    def chain(self, order: Order = NO_CHAIN) -> ChainModel:
        """The model with this order of column positions, before calibration."""
        return ChainModel(self.links, np.array([order], int) if len(order) else np.empty((0, 0), int), self.threshold)

    def calibrated(self, model: ChainModel) -> ChainModel:
        """`model` with probabilities calibrated on the held-out scores, if there are any."""
        return replace(model, calibration=self.validation.calibration) if self.validation else model


def train(
    X: Any,
    labels: Labels,
    recipe: Recipe,
    groups: np.ndarray | None = None,
    chained: np.ndarray | None = None,
    validate: bool = False,
    fitted: Regression | None = None,
) -> Training:
    """Train links on numeric rows.

    Parameters
    ----------
    X : float array or CSR of shape (rows, features)
    labels : Labels
    recipe : Recipe
    groups : ndarray of shape (rows,), optional
        Codes from 0. Rows with the same code are held out together.
    chained : ndarray, optional
        The ascending positions of the labels that chains will cover; all of them by default.
    validate : bool
        Hold rows out even if the threshold is not tuned and the learner does not need it.
    fitted : Regression, optional
        What `fit_learner` gave for the recipe's learner on these rows, which must all be labelled, to use again.

    Returns
    -------
    Training
    """
    X, labels, groups = labelled_rows(X, labels, groups)
    chained = np.arange(labels.shape[1]) if chained is None else chained
    Y = labels.dense(np.float32) if labels.unknown.nnz else labels.on.toarray()  # booleans take a quarter of the room
    fast = recipe.learner in FAST_LEARNERS
    fill = bool(labels.unknown.nnz) and (recipe.completer is not None or not fast) and fitted is None
    filled_by = 0.4 if fill else 0
    with step(0, filled_by):
        targets = completed(X, Y, recipe.completer, groups, recipe.seed) if fill else Y
    validate = validate or recipe.threshold == "auto"
    with step(filled_by, 1):
        if fast:
            regression = fitted or _regression(X, targets, recipe, groups, validate)
            links, validation = _residual_links(regression, targets, Y, recipe.learner, chained)
        else:
            X, targets = X.astype(float, copy=False), hardened(targets.astype(float))
            links, validation = _separate_links(X, targets, Y, recipe, groups, validate)
    return Training(recipe, links, validation, labels, chained)


def tuned_threshold(truth: np.ndarray, scores: np.ndarray, at_least_one: bool, goal: Goal) -> Threshold:
    """The best threshold for the goal, kept off 0 and 1, which are the scores of labels that never vary.

    at_least_one: whether every training row has a label, without which no row is made to have one.
    """
    tuned = tune_threshold(truth, scores, None if at_least_one else False, goal)
    value = np.clip(tuned.value, 0.001, 0.999)
    return replace(tuned, value=value if np.ndim(value) else float(value))


def inner_split(Y: Any, groups: np.ndarray | None, seed: int | None) -> tuple[np.ndarray, np.ndarray] | None:
    """Rows to train on and rows to tune on, for a learner without held-out scores. None if there are too few."""
    if Y.shape[0] < 4 or (groups is not None and not np.ptp(groups)):
        return None
    return split_off(Y, INNER_SHARE, groups, seed)


def _regression(X: Any, targets: np.ndarray, recipe: Recipe, groups: Any, validate: bool) -> Regression:
    plain_ridge = recipe.learner == "ridge" and recipe.threshold is None
    if plain_ridge and min(X.shape) <= MAX_SIDE and not np.isnan(targets).any():
        # scikit-learn's model exactly, whose scores do not fade far from the training rows.
        return fit_ridge(X.astype(float, copy=False), targets.astype(float), RIDGE_PENALTY, groups, validate)
    return catalogue.fit_learner(recipe.learner, X, targets, groups, recipe.seed)


def _residual_links(
    regression: Regression, targets: np.ndarray, Y: np.ndarray, learner: str, chained: np.ndarray
) -> tuple[Links, Validation | None]:
    if learner == "ridge" and regression.residuals is not None:
        scatter = ridge_scatter(targets, regression.residuals, chained, RIDGE_PENALTY)
    else:
        assert regression.held_out is not None
        scatter = held_out_scatter(targets, regression.held_out, chained)
    links = ResidualLinks(regression.model, scatter, chained)
    if regression.held_out is None:
        return links, None
    return links, Validation(links, regression.held_out, Y, every_row_has_a_label(Y))


def _separate_links(
    X: Any, targets: np.ndarray, Y: np.ndarray, recipe: Recipe, groups: Any, validate: bool
) -> tuple[Links, Validation | None]:
    def make(X: Any, Y: np.ndarray) -> Links:
        if recipe.learner == "logistic":
            return LogisticLinks(X, Y)
        return SvmLinks(X, Y) if recipe.learner == "svm" else EstimatorLinks(X, Y, recipe.learner)

    links = make(X, targets)
    if not validate or (split := inner_split(Y, groups, recipe.seed)) is None:
        return links, None
    kept, off = split
    inner = make(X[kept], targets[kept])
    return links, Validation(inner, inner.prepare(X[off]), Y[off], every_row_has_a_label(Y))
