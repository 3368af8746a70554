"""What ILDLR and its baselines share: validation rows, thresholds, and the scores of unknown cells."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import binom
from sklearn.impute import SimpleImputer
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from mlcore.data.errors import DataError, TooLarge
from mlcore.data.labels import Labels
from mlcore.data.tag_lists import is_tag_lists
from mlcore.evaluation.calibration import Calibration, fit_calibration
from mlcore.evaluation.folds import split_off
from mlcore.evaluation.goals import Goal, check_goal
from mlcore.evaluation.thresholds import Threshold, every_row_has_a_label, tune_threshold
from mlcore.incomplete.basis import Basis
from mlcore.incomplete.tuning import Linear, ValidationRows
from mlcore.learners.estimator import (
    MultiLabelClassifier,
    Prediction,
    check_same_rows,
    checked_features,
)
from mlcore.learners.reach import Reach
from mlcore.runtime.progress import step

VALIDATION_SHARE = 0.25
TUNING_ROWS = 20_000
MAX_LABELS = 1_000
MAX_CELLS = 100_000_000
# A label is taken to be recorded only where it is on if chance would leave it so often blank less often than this.
ON_ONLY_LEVEL = 1e-3


def check_size(rows: int, labels: int) -> None:
    """Refuse a label matrix that is too large to complete."""
    if labels > MAX_LABELS or rows * labels > MAX_CELLS:
        raise TooLarge(
            f"Labels can be completed for up to {MAX_LABELS:,} labels and {MAX_CELLS:,} cells, but this is "
            f"{rows:,} rows × {labels:,} labels. Choose fewer labels.",
            labels=min(MAX_LABELS, MAX_CELLS // rows) or None,
        )


def recorded_only_where_on(Y: np.ndarray) -> np.ndarray:
    """The labels whose blanks stand for off: they have 1s, no 0, and far more blanks than the labels with a 0."""
    blanks, has_off = np.isnan(Y).sum(axis=0), (Y == 0).any(axis=0)
    one_sided = (Y == 1).any(axis=0) & ~has_off & (blanks > 0)
    if not has_off.any():
        return one_sided
    usual = np.median(blanks[has_off]) / len(Y)
    return one_sided & (binom.sf(blanks - 1, len(Y), usual) < ON_ONLY_LEVEL)


@dataclass(frozen=True)
class LinearLabeller:
    """All that a fitted `Completer` needs in order to label new rows.

    means: what a missing value of each feature counts as.
    learned: marks the labels that were ever known. `linear`, `threshold` and `calibration` cover only those.
    base_rate: the score of the other labels, which are never on.
    reach: far outside it, the weights mean nothing, and scores fade to those of the mean row.
    """

    means: np.ndarray
    linear: Linear
    threshold: Threshold
    calibration: Calibration
    learned: np.ndarray
    base_rate: float
    reach: Reach

    def predict(self, X: Any) -> Prediction:
        """From a float array or CSR."""
        X, usual = imputed(X, self.means), self.linear.scores(self.means[None])
        scores = usual + self.reach.trust(X)[:, None] * (self.linear.scores(self.reach.clipped(X)) - usual)
        thresholds = self.widened(np.broadcast_to(self.threshold.value, (1, scores.shape[1])), 1.0)[0]
        on = self.widened(self.threshold.apply(scores), 0) > 0
        return Prediction(on, self.widened(scores, self.base_rate), thresholds)

    def label(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The 0/1 labels and the probabilities."""
        prediction = self.predict(X)
        return prediction.on.astype(int), self.probabilities(prediction)

    def probabilities(self, prediction: Prediction) -> np.ndarray:
        return self.widened(self.calibration.apply(prediction.scores[:, self.learned]), self.base_rate)

    def widened(self, values: np.ndarray, default: float) -> np.ndarray:
        """With columns for the labels that stayed out of the fit."""
        wide = np.full((len(values), len(self.learned)), default, dtype=float)
        wide[:, self.learned] = values
        return wide


class Completer(MultiLabelClassifier):
    """A multi-label classifier that learns from labels of 1, 0 and NaN, and scores the NaNs.

    Settings and thresholds are chosen on a quarter of the rows; the model is then fitted again on all of them.
    `score` is micro-F1 on the known cells.

    Attributes
    ----------
    coef_ : ndarray of shape (labels, features)
    intercept_ : ndarray of shape (labels,)
    learned_ : ndarray of shape (labels,)
        Marks the labels that were ever known. The others are never on.
    on_only_ : ndarray of shape (labels,)
        Marks the labels that were recorded only where they are on. Their blanks were learned as off.
    settings_ : dict
        The settings in use, whether given or tuned.
    labeller_ : LinearLabeller
        The weights and the threshold for new rows.
    blank_threshold_ : float
        The threshold for the scores of `complete` and `reconsider`, chosen for micro-F1.
    """

    goal: Goal
    random_state: Any

    @abstractmethod
    def _tune(self, basis: Basis, Y: np.ndarray, validation: ValidationRows) -> tuple[dict[str, float], Any]:
        """The best settings and their model."""

    @abstractmethod
    def _refit(self, basis: Basis, Y: np.ndarray, start: Any) -> Linear:
        """The model with `settings_`, starting from the tuned one."""

    def _fit(self, X: Any, labels: Labels, groups: np.ndarray | None) -> None:
        check_goal(self.goal)
        check_size(*labels.shape)
        rows, self.learned_ = ~labels.unlabelled, labels.known > 0
        if not rows.any():
            raise DataError("No label is known in any row, so there is nothing to learn from.")
        Y = labels.dense()
        if not rows.all():
            X, Y, groups = X[rows], Y[rows], None if groups is None else groups[rows]
        self.on_only_ = recorded_only_where_on(Y)
        if self.on_only_.any() and not (Y == 0).any():
            raise DataError(
                "Every label is 1 or blank, so nothing shows what off looks like. Read the blanks as off: on the Data "
                'page, with blanks="off", or with Y.fillna(0). Clean labels, or label_errors, then finds the 0s that '
                "were probably forgotten."
            )
        Y[:, self.on_only_] = Y[:, self.on_only_] == 1
        Y = Y if self.learned_.all() else Y[:, self.learned_]
        means = _feature_means(X)
        X = imputed(X, means)
        train, valid = self._validation_rows(Y, groups)

        with step(0.0, 0.55, "Tuning on validation rows"):
            basis = Basis.of(X[train])
            validation = ValidationRows(basis.project(X[valid]), Y[valid].astype(basis.dtype))
            self.settings_, model = self._tune(basis, Y[train].astype(basis.dtype), validation)
            scores, at_least_one = model.scores(validation.features), every_row_has_a_label(Y) and Y.shape[1] > 1
            threshold = tune_threshold(validation.truth, scores, at_least_one, self.goal)
            as_blanks = validation.as_blanks(model, scores)
            for_blanks = tune_threshold(validation.truth, as_blanks, False, "micro_f1", per_label=False)
            self.blank_threshold_ = float(np.clip(for_blanks.value, 0, 1 - 1e-6))  # as `complete` clips its scores
            calibration = fit_calibration(validation.truth, scores)
            model = model.on_features(basis)
        with step(0.55, 1.0, "Fitting"):
            basis = Basis.of(X)
            self.model_ = self._refit(basis, Y.astype(basis.dtype), model.on_axes(basis, X)).on_features(basis)
        base_rate, linear = float(np.nanmean(Y)), self.model_.for_new_rows()
        self.labeller_ = LinearLabeller(means, linear, threshold, calibration, self.learned_, base_rate, Reach.of(X))
        self.coef_ = self.labeller_.widened(self.model_.weights, 0.0).T
        self.intercept_ = self.labeller_.widened(self.model_.intercept[None], base_rate)[0]

    def predictor(self) -> Any:
        return self.labeller_

    def _predict(self, X: Any) -> Prediction:
        return self.labeller_.predict(X)

    def _probabilities(self, prediction: Prediction) -> np.ndarray:
        return self.labeller_.probabilities(prediction)

    def _score(self, truth: np.ndarray, on: np.ndarray, weights: np.ndarray) -> float:
        said, is_on = on & ~np.isnan(truth), truth == 1
        total = weights @ (said.sum(axis=1) + is_on.sum(axis=1))
        return float(2 * weights @ (said & is_on).sum(axis=1) / total) if total else 0.0

    def complete(self, X: Any, Y: Any) -> np.ndarray:
        """Score the unknown cells of any rows, from their features and their known cells.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (rows, features)
        Y : labels of shape (rows, labels), in any form that `fit` takes

        Returns
        -------
        ndarray of shape (rows, labels)
            The known cells as given, and a score from 0 to 1 in the others.
        """
        scores, Y = self._scores_and_labels(X, Y)
        scores = self.labeller_.widened(self.model_.given(scores, Y[:, self.learned_]), self.labeller_.base_rate)
        return self._shaped(np.where(np.isnan(Y), scores.clip(0, 1), Y))

    def reconsider(self, X: Any, Y: Any) -> np.ndarray:
        """Score every cell, known or not, from the features and the other known cells of its row.

        Parameters
        ----------
        X, Y
            As for `complete`.

        Returns
        -------
        ndarray of shape (rows, labels)
            Near 1 for on and near 0 for off, but not confined to that range.
        """
        scores, Y = self._scores_and_labels(X, Y)
        scores = self.model_.left_out(scores, Y[:, self.learned_])
        return self._shaped(self.labeller_.widened(scores, self.labeller_.base_rate))

    def turn_on(self, scores: np.ndarray) -> np.ndarray:
        """Which scores of `complete` or `reconsider` count as on, as booleans of the same shape."""
        return (scores > self.blank_threshold_) & self.learned_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _features(self, X: Any) -> Any:
        check_is_fitted(self)
        return imputed(checked_features(self, X, reset=False), self.labeller_.means)

    def _scores_and_labels(self, X: Any, Y: Any) -> tuple[np.ndarray, np.ndarray]:
        X, labels = self._features(X), Labels.of(Y, self.label_names_ if is_tag_lists(Y) else None)
        check_same_rows(X, labels)
        if labels.shape[1] != len(self.learned_):
            raise DataError(f"The model has {len(self.learned_)} labels, but Y has {labels.shape[1]}.")
        positions = tuple(map(str, range(len(self.learned_))))
        named = isinstance(Y, pd.DataFrame) and (self.label_names_ != positions or set(labels.names) == set(positions))
        if named and labels.names != self.label_names_:
            raise DataError("The label columns must be those of the fit, in the same order.")
        return self.model_.scores(X), labels.dense()

    def _shaped(self, values: np.ndarray) -> np.ndarray:
        return values[:, 0] if self._one_column else values

    def _validation_rows(self, Y: np.ndarray, groups: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        seed = check_random_state(self.random_state).randint(2**31)
        rows = np.sort(np.random.default_rng(seed).permutation(len(Y))[:TUNING_ROWS])
        groups = None if groups is None or len(np.unique(groups[rows])) < 2 else groups[rows]
        if len(rows) < 2:
            return rows, rows
        train, valid = split_off(Y[rows], VALIDATION_SHARE, groups, seed)
        return rows[train], rows[valid]


def imputed(X: Any, means: np.ndarray) -> Any:
    """`X` with each missing value as its feature's mean."""
    if not np.isnan(X.sum()):
        return X
    if not sparse.issparse(X):
        return np.where(np.isnan(X), means, X)
    X = X.copy()
    X.data = np.where(np.isnan(X.data), means[X.indices], X.data)
    return X


def _feature_means(X: Any) -> np.ndarray:
    """Without missing values; 0 for a feature that has nothing else."""
    means = np.ravel(X.mean(axis=0))
    if (gaps := np.isnan(means)).any():
        means[gaps] = SimpleImputer(keep_empty_features=True).fit(X[:, gaps]).statistics_
    return means
