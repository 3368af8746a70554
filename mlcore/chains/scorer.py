"""Cross-validated scores of many orders, from one training per fold."""

import time
from collections.abc import Callable, Collection, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import check_cv
from sklearn.utils import _safe_indexing, check_array

from mlcore.chains.ensemble import tune_ensemble
from mlcore.chains.links.base import Order
from mlcore.chains.links.residual import ResidualLinks
from mlcore.chains.links.svm import check_rows
from mlcore.chains.rules import apply_rule, chained_positions, check_order
from mlcore.chains.search import search_order
from mlcore.chains.stack import FoldStack
from mlcore.chains.training import FAST_LEARNERS, Recipe, Training, train
from mlcore.data.labels import Labels
from mlcore.evaluation.folds import Split, fold_splits, group_codes
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import flat_score, flat_scores, label_f1
from mlcore.learners.estimator import Prediction, check_same_rows
from mlcore.runtime.progress import track
from mlcore.runtime.threads import thread_map


@dataclass(frozen=True)
class Fold:
    """A training, with the test rows prepared for its links. `seconds` is what the two took."""

    split: Split
    training: Training
    rows: Any
    truth: np.ndarray
    seconds: float

    def run(self, order: Order, given: np.ndarray | None = None) -> Prediction:
        """The test rows' answers from a chain in this order. See `Links.scores` for `given`."""
        return self.training.links.run(self.rows, order, self.training.threshold, given)

    def ensemble(self) -> Prediction:
        """The test rows' answers from ChainEnsemble."""
        return tune_ensemble(self.training).answer(self.rows)

    def probabilities(self) -> np.ndarray:
        """The test rows' calibrated probabilities, which no order changes."""
        return self.training.calibrated(self.training.chain()).probabilities(self.rows)


@dataclass(frozen=True)
class Scores:
    """`folds` has a row per fold with each metric and "seconds". `label_f1` is over all test rows together."""

    folds: pd.DataFrame
    label_f1: np.ndarray
    goal: Goal = "accuracy"

    def mean(self, metric: str | None = None) -> float:
        """The mean over folds of a metric, by default the goal's."""
        return float(self.folds[metric or self.goal].mean())


class OrderScorer:
    """Trains once per fold, then scores any order. With a learner that fits all labels at once, none needs a refit.

    A rule such as "ncc" is applied within each training fold. A sequence is the same in every fold.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (rows, features)
    Y : array, sparse matrix or DataFrame of shape (rows, labels), or list of tag lists
    learner, threshold, completer, random_state, goal
        As for `ChainClassifier`.
    cv : int, scikit-learn splitter or iterable of (train, test) row positions, default 5
        A number gives folds that are stratified on the labels.
    groups : array of shape (rows,), optional
        Rows with the same value stay in one fold.
    preprocess : transformer, optional
        Fitted inside each training fold.
    chained : sequence, optional
        The names or positions of the labels that orders cover; all of them by default.

    Attributes
    ----------
    names : tuple of str
    folds : list of Fold

    Examples
    --------
    >>> X, Y = [[-2], [-1], [1], [2]] * 3, [[0, 1], [0, 1], [1, 0], [1, 0]] * 3
    >>> OrderScorer(X, Y, "ridge", cv=2, goal="exact_match").score([1, 0])
    1.0
    """

    def __init__(
        self,
        X: Any,
        Y: Any,
        learner: Any = "kernel_ridge",
        cv: Any = 5,
        groups: Any = None,
        preprocess: Any = None,
        threshold: Any = "auto",
        completer: Any = None,
        random_state: int | None = 0,
        goal: Goal = "accuracy",
        chained: Any = None,
    ) -> None:
        recipe = Recipe(learner, threshold, goal, completer, random_state)
        self._X = sparse.csr_array(X) if sparse.issparse(X) else X if isinstance(X, pd.DataFrame) else np.asarray(X)
        self._labels, self._preprocess = Labels.of(Y), preprocess
        check_same_rows(self._X, self._labels)
        self._groups = group_codes(groups, self._X.shape[0])
        self._chained = chained_positions(chained, self._labels, limited=False)
        self.names = self._labels.names
        splits = self._splits(cv, random_state)
        if learner == "svm":
            check_rows(max(len(train) for train, _ in splits))
        self.folds = thread_map(lambda split: self._fold(split, recipe), splits, "Training each fold")

    @property
    def goal(self) -> Goal:
        return self.folds[0].training.recipe.goal

    def score(self, order: Any, n: int = 4, measure: str = "joint") -> float:
        """The goal's metric for an order or a rule, averaged over the folds."""
        found = self.fold_scores(order, n, measure)
        return float(found[found == found].mean())

    def fold_scores(self, order: Any, n: int = 4, measure: str = "joint") -> np.ndarray:
        """The goal's metric on each fold."""
        rule = check_order(order, self.names, self._chained)
        if isinstance(rule, list) and self._stack:
            return self._stack.scores(rule, self.goal)
        pairs = zip(self.folds, self.orders(rule, n, measure), strict=True)
        return np.array([flat_score(fold.truth, fold.run(order).on, self.goal) for fold, order in pairs])

    def evaluate(self, order: Any, n: int = 4, measure: str = "joint") -> Scores:
        """Every metric on every fold."""
        rule = check_order(order, self.names, self._chained)
        return self._scores(lambda fold: self._order(fold, rule, n, measure))

    def evaluate_search(self, start: Sequence[int], fixed: Collection[int] = ()) -> Scores:
        """The scores of searching anew in each training fold, from `start` and keeping `fixed` labels in place."""
        return self._scores(lambda fold: search_order(self._guide(fold), start, fixed))

    def evaluate_ensemble(self) -> Scores:
        """The scores of ChainEnsemble, which needs the "auto" threshold."""

        def answer(fold: Fold) -> tuple[np.ndarray, float]:
            start = time.perf_counter()
            return fold.ensemble().on, time.perf_counter() - start

        return self._summarise(thread_map(answer, self.folds))

    def orders(self, order: Any, n: int = 4, measure: str = "joint") -> list[Order]:
        """The order used in each fold, as column positions."""
        rule = check_order(order, self.names, self._chained)
        return [self._order(fold, rule, n, measure) for fold in track(self.folds)]

    def retuned(self, goal: Goal, threshold: Any = "auto") -> "OrderScorer":
        """This scorer under another goal or threshold, without training again."""
        return self.on_folds([replace(fold, training=fold.training.retuned(goal, threshold)) for fold in self.folds])

    def on_folds(self, folds: list[Fold]) -> "OrderScorer":
        """This scorer on other folds of the same data, already trained with the same settings."""
        other = copy(self)
        other.folds = folds
        vars(other).pop("_stack", None)
        return other

    def _splits(self, cv: Any, seed: int | None) -> list[Split]:
        labelled = ~self._labels.unlabelled
        if isinstance(cv, Integral):
            rows = np.flatnonzero(labelled)
            groups = None if self._groups is None else self._groups[rows]
            return [(rows[a], rows[b]) for a, b in fold_splits(self._labels.select(rows), int(cv), groups, seed)]
        if cv is None or hasattr(cv, "split"):  # only a splitter needs the labels as an array
            cv = check_cv(cv).split(self._X, self._labels.on.toarray(), self._groups)
        positions = np.arange(len(labelled))
        return [(positions[train][labelled[train]], positions[test]) for train, test in cv]

    def _features(self, split: Split) -> list[Any]:
        parts = [_safe_indexing(self._X, rows) for rows in split]
        if self._preprocess is not None:
            prepare = clone(self._preprocess)
            parts = [
                prepare.fit_transform(parts[0], self._labels.select(split[0]).dense(np.float32)),
                prepare.transform(parts[1]),
            ]
        parts = [check_array(part, accept_sparse="csr", dtype=(float, np.float32), input_name="X") for part in parts]
        return [sparse.csr_array(part) if sparse.issparse(part) else part for part in parts]

    def _fold(self, split: Split, recipe: Recipe) -> Fold:
        start, (trained, tested) = time.perf_counter(), split
        X, test = self._features(split)
        groups = None if self._groups is None else group_codes(self._groups[trained], len(trained))
        labels = self._labels.select(trained)
        training = train(X, labels, recipe, groups, self._chained, validate=recipe.learner in FAST_LEARNERS)
        truth = np.asfortranarray(self._labels.select(tested).dense(np.float32))
        return Fold(split, training, training.links.prepare(test), truth, time.perf_counter() - start)

    def _guide(self, fold: Fold) -> Training:
        recipe = fold.training.recipe
        if recipe.learner in FAST_LEARNERS:
            return fold.training
        return self._fold(fold.split, replace(recipe, learner="kernel_ridge")).training

    def _order(self, fold: Fold, rule: str | list[int], n: int, measure: str) -> Order:
        features, guide = lambda: self._features(fold.split)[0], lambda: self._guide(fold)
        return apply_rule(rule, fold.training, features, guide, n, measure)

    def _scores(self, order_for: Callable[[Fold], Order]) -> Scores:
        answers = []
        for fold in track(self.folds):
            start = time.perf_counter()
            order = order_for(fold)
            ordered = time.perf_counter()
            training = fold.training.links.fit(order)
            trained = time.perf_counter()
            answers.append((fold.run(order).on, ordered - start + training + time.perf_counter() - trained))
        return self._summarise(answers)

    def _summarise(self, answers: list[tuple[np.ndarray, float]]) -> Scores:
        rows = [
            flat_scores(fold.truth, on) | {"seconds": fold.seconds + seconds}
            for fold, (on, seconds) in zip(self.folds, answers, strict=True)
        ]
        truth, predicted = np.vstack([fold.truth for fold in self.folds]), np.vstack([on for on, _ in answers])
        return Scores(pd.DataFrame(rows), label_f1(truth, predicted), self.goal)

    @cached_property
    def _stack(self) -> FoldStack | None:
        trainings = [fold.training for fold in self.folds]
        scatters = [each.links.scatter for each in trainings if isinstance(each.links, ResidualLinks)]
        if not scatters or len(self._chained) < len(self.names):
            return None
        means, truths = [fold.rows for fold in self.folds], [fold.truth for fold in self.folds]
        return FoldStack(means, truths, scatters, [each.threshold for each in trainings])
