"""A pwRAkEL-style baseline: label powersets of small subsets, drawn in proportion to co-occurrence."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from mlcore.chains.base import MultiLabelClassifier
from mlcore.chains.cooccurrence import cooccurrence
from mlcore.chains.links import svm
from mlcore.chains.links.base import Answers
from mlcore.chains.training import INNER_SHARE, chain_cut, check_settings, completed, hardened
from mlcore.evaluation.folds import split_off
from mlcore.evaluation.thresholds import Threshold, every_row_has_a_label
from mlcore.learners.kernel_ridge import fit_kernel_ridge
from mlcore.learners.ridge import fit_ridge
from mlcore.runtime.progress import step
from mlcore.runtime.threads import thread_map

SUBSET = 3


class PairwiseRakel(MultiLabelClassifier):
    """Two multi-class models per label, each over the on/off patterns of three labels, and a majority vote.

    Each subset is a pair drawn in proportion to its co-occurrence, plus a random third. The parameters are
    ChainClassifier's; the "auto" threshold tunes the share of votes needed.
    """

    def __init__(
        self, learner: Any = "svm", threshold: Any = "auto", completer: Any = None, random_state: int | None = 0
    ) -> None:
        self.learner = learner
        self.threshold = threshold
        self.completer = completer
        self.random_state = random_state

    def fit(self, X: Any, Y: Any, groups: Any = None) -> Self:
        X, Y = self._training_data(X, Y)
        check_settings(self.learner, self.threshold)
        X, Y, targets, codes = completed(X, Y, self.label_names_, self.completer, groups)
        targets = hardened(targets)
        self.subsets_ = draw_subsets(cooccurrence(Y), np.random.default_rng(self.random_state))
        tuned = self.threshold == "auto"
        self.cut_ = Threshold(0.5 if tuned or self.threshold is None else self.threshold)
        if tuned and len(Y) >= 4 and (codes is None or np.ptp(codes)):
            kept, off = split_off(Y, INNER_SHARE, codes, self.random_state)
            with step(0, 0.4):
                shares = self._shares(self._powersets(X[kept], targets[kept]), X[off])
            self.cut_ = chain_cut(Y[off], shares, every_row_has_a_label(Y))
        with step(0.4 * tuned, 1):
            self.models_ = self._powersets(X, targets)
        return self

    def _powersets(self, X: Any, Y: np.ndarray) -> "_Powersets":
        patterns = np.column_stack([Y[:, subset] @ 2 ** np.arange(len(subset)) for subset in self.subsets_]).astype(int)
        if self.learner in ("ridge", "kernel_ridge"):
            return _RidgePowersets(X, patterns, self.learner, self.random_state)
        return _ModelPowersets(X, patterns, self.learner)

    def _shares(self, models: "_Powersets", X: Any) -> np.ndarray:
        votes = np.zeros((X.shape[0], len(self.label_names_)))
        for subset, patterns in zip(self.subsets_, models.predict(X).T, strict=True):
            votes[:, subset] += (patterns[:, None] >> np.arange(len(subset))) & 1
        return votes / np.bincount(self.subsets_.ravel())

    def _answer(self, X: Any) -> Answers:
        shares = self._shares(self.models_, X)
        return Answers(shares, self.cut_.apply(shares))

    def _boundary(self) -> float:
        return self.cut_.value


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


class _RidgePowersets:
    """One regression on the indicators of every subset's patterns; each subset takes its highest."""

    def __init__(self, X: Any, patterns: np.ndarray, learner: str, seed: int | None) -> None:
        indicators = (patterns[:, :, None] == np.arange(2**SUBSET)).reshape(len(patterns), -1)
        self._seen = indicators.any(axis=0)
        targets = indicators[:, self._seen].astype(float)
        fit = fit_ridge(X, targets, held_out=False) if learner == "ridge" else fit_kernel_ridge(X, targets, seed=seed)
        self._model = fit.model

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
            return model.predict(X) if hasattr(model, "predict") else np.full(X.shape[0], model)

        return np.column_stack(thread_map(answer, self._models))


_Powersets = _RidgePowersets | _ModelPowersets
