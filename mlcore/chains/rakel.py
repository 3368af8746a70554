"""A pwRAkEL-style baseline: label powersets of small subsets, drawn in proportion to co-occurrence."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from mlcore.chains.blanks import completed, hardened, labelled_rows
from mlcore.chains.cooccurrence import cooccurrence
from mlcore.chains.links import svm
from mlcore.chains.training import FAST_LEARNERS, Recipe, inner_split, tuned_threshold
from mlcore.data.labels import Labels
from mlcore.evaluation.calibration import Calibration, fit_calibration
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.thresholds import every_row_has_a_label
from mlcore.learners.catalogue import fit_learner
from mlcore.learners.estimator import MultiLabelClassifier, Prediction
from mlcore.runtime.progress import step
from mlcore.runtime.threads import thread_map

SUBSET = 3


class PairwiseRakel(MultiLabelClassifier):
    """Two multi-class models per label, each over the on/off patterns of three labels, and a majority vote.

    Each subset is a pair drawn in proportion to its co-occurrence, plus a random third.

    Parameters
    ----------
    learner, threshold, completer, random_state, goal
        As for `ChainClassifier`, but the learner is "svm" by default and the threshold is on the share of votes.

    Attributes
    ----------
    subsets_ : ndarray of shape (2 × labels, 3)
        Label positions.
    """

    def __init__(
        self,
        learner: Any = "svm",
        threshold: Any = "auto",
        completer: Any = None,
        random_state: int | None = 0,
        goal: Goal = "accuracy",
    ) -> None:
        self.learner = learner
        self.threshold = threshold
        self.completer = completer
        self.random_state = random_state
        self.goal = goal

    def _fit(self, X: Any, labels: Labels, groups: np.ndarray | None) -> None:
        recipe = Recipe(self.learner, self.threshold, self.goal, self.completer, self.random_state)
        X, labels, groups = labelled_rows(X, labels, groups)
        Y = labels.dense()
        targets = hardened(completed(X, Y, self.completer, groups, recipe.seed))
        self.subsets_ = draw_subsets(cooccurrence(labels), np.random.default_rng(recipe.seed))
        self.rule_ = recipe.untuned_threshold
        self.calibration_: Calibration | None = None
        split = inner_split(Y, groups, recipe.seed) if self.threshold == "auto" else None
        if split:
            kept, off = split
            with step(0, 0.4):
                shares = self._shares(self._powersets(X[kept], targets[kept]), X[off])
            self.rule_ = tuned_threshold(Y[off], shares, every_row_has_a_label(Y), self.goal)
            self.calibration_ = fit_calibration(Y[off], shares)
        with step(0.4 if split else 0, 1):
            self.models_ = self._powersets(X, targets)

    def _powersets(self, X: Any, Y: np.ndarray) -> "_Powersets":
        patterns = np.column_stack([Y[:, subset] @ 2 ** np.arange(len(subset)) for subset in self.subsets_]).astype(int)
        if self.learner in FAST_LEARNERS:
            return _RegressionPowersets(X, patterns, self.learner, self.random_state)
        return _ModelPowersets(X, patterns, self.learner)

    def _shares(self, models: "_Powersets", X: Any) -> np.ndarray:
        votes = np.zeros((X.shape[0], len(self.label_names_)))
        for subset, patterns in zip(self.subsets_, models.predict(X).T, strict=True):
            votes[:, subset] += (patterns[:, None] >> np.arange(len(subset))) & 1
        return votes / np.bincount(self.subsets_.ravel())

    def _predict(self, X: Any) -> Prediction:
        shares = self._shares(self.models_, X)
        return Prediction(self.rule_.apply(shares), shares, self.rule_.value)

    def _probabilities(self, prediction: Prediction) -> np.ndarray:
        return self.calibration_.apply(prediction.scores) if self.calibration_ else prediction.scores


def draw_subsets(strength: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """2q subsets as rows of label positions. The random third is a label not yet covered, while there is one."""
    count = len(strength)
    if count <= SUBSET:
        return np.arange(count)[None]
    first, second = np.triu_indices(count, 1)
    weights = strength[first, second] if strength.any() else np.ones(len(first))
    drawn = rng.choice(len(first), 2 * count, p=weights / weights.sum())
    pairs = np.column_stack([first[drawn], second[drawn]])
    uncovered = rng.permutation(np.setdiff1d(np.arange(count), pairs)).tolist()
    thirds = [uncovered.pop() if uncovered else rng.choice(np.setdiff1d(np.arange(count), pair)) for pair in pairs]
    return np.column_stack([pairs, thirds])


class _RegressionPowersets:
    """One regression on the indicators of every subset's patterns; each subset takes its highest."""

    def __init__(self, X: Any, patterns: np.ndarray, learner: str, seed: int | None) -> None:
        indicators = (patterns[:, :, None] == np.arange(2**SUBSET)).reshape(len(patterns), -1)
        self._seen = indicators.any(axis=0)
        targets = indicators[:, self._seen].astype(float)
        self._model = fit_learner(learner, X, targets, None, seed).model

    def predict(self, X: Any) -> np.ndarray:
        scores = np.full((X.shape[0], len(self._seen)), -np.inf)
        scores[:, self._seen] = self._model.predict(X)
        return scores.reshape(len(scores), -1, 2**SUBSET).argmax(axis=2)


class _ModelPowersets:
    """A multi-class classifier per subset. The SVMs share one kernel."""

    def __init__(self, X: Any, patterns: np.ndarray, learner: Any) -> None:
        self._kernel = svm.SvmLinks(X, patterns[:, :0]) if learner == "svm" else None
        if isinstance(learner, str):
            learner = SVC(C=svm.C, kernel="precomputed") if self._kernel else LogisticRegression(max_iter=1000)
        X = self._inputs(X)
        self._models = thread_map(lambda y: clone(learner).fit(X, y) if np.ptp(y) else y[0], patterns.T)

    def _inputs(self, X: Any) -> Any:
        return self._kernel.feature_kernel(X) if self._kernel else X

    def predict(self, X: Any) -> np.ndarray:
        X = self._inputs(X)

        def answer(model: Any) -> np.ndarray:
            return np.full(X.shape[0], model) if isinstance(model, np.integer) else model.predict(X)

        return np.column_stack(thread_map(answer, self._models))


_Powersets = _RegressionPowersets | _ModelPowersets
