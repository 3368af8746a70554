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
from sklearn.utils import _safe_indexing, check_array

from mlcore.chains.ensemble import tune_vote
from mlcore.chains.links.base import Answers, Order
from mlcore.chains.links.ridge import RidgeLinks, chain_scores
from mlcore.chains.links.svm import check_rows
from mlcore.chains.rules import apply_rule, check_order
from mlcore.chains.search import search_order
from mlcore.chains.training import FAST_LEARNERS, Training, train
from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.evaluation.folds import Split, fold_splits
from mlcore.evaluation.metrics import example_accuracy, flat_scores, jaccard, label_f1
from mlcore.evaluation.thresholds import Threshold
from mlcore.runtime.progress import track
from mlcore.runtime.threads import thread_map


@dataclass(frozen=True)
class Fold:
    """A training, with the test rows prepared for its links."""

    split: Split
    training: Training
    rows: Any
    truth: np.ndarray
    seconds: float

    def run(self, order: Order, given: np.ndarray | None = None) -> Answers:
        return self.training.links.run(self.rows, order, self.training.cut, given)

    def vote(self, seed: int | None) -> Answers:
        """What ChainEnsemble answers."""
        return tune_vote(self.training, seed=seed).answer(self.training.links, self.rows)


@dataclass(frozen=True)
class Scores:
    """`folds` has a row per fold with each metric and "seconds". `label_f1` is over all test rows together."""

    folds: pd.DataFrame
    label_f1: np.ndarray

    def mean(self, metric: str = "accuracy") -> float:
        return float(self.folds[metric].mean())


class OrderScorer:
    """Trains once per fold, then scores any order. With a ridge learner no order needs a refit.

    cv: a number of stratified folds, a scikit-learn splitter, or (train, test) pairs of row positions.
    preprocess: a transformer, fitted inside each training fold.
    The other parameters are ChainClassifier's. A rule such as "ncc" is applied per fold; a sequence is fixed.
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
    ) -> None:
        self._X = sparse.csr_array(X) if sparse.issparse(X) else X if hasattr(X, "shape") else np.asarray(X)
        self._labels = Labels.of(Y)
        if self._X.shape[0] != self._labels.shape[0]:
            raise DataError(f"X has {self._X.shape[0]} rows, but Y has {self._labels.shape[0]}.")
        self._groups = None if groups is None else np.asarray(groups)
        self._preprocess, self._threshold, self._completer, self._seed = preprocess, threshold, completer, random_state
        self.names = self._labels.names
        splits = self._splits(cv)
        if learner == "svm":
            check_rows(max(len(train) for train, _ in splits))
        self.folds = thread_map(lambda split: self._fold(split, learner), splits, "Training each fold")

    def score(self, order: Any, n: int = 4, measure: str = "joint") -> float:
        """Example accuracy, averaged over the folds."""
        rule = check_order(order, self.names)
        if isinstance(rule, list) and self._stack:
            return self._stack.accuracy(rule)
        pairs = zip(self.folds, self.orders(rule, n, measure), strict=True)
        return float(np.nanmean([example_accuracy(fold.truth, fold.run(order).on) for fold, order in pairs]))

    def evaluate(self, order: Any, n: int = 4, measure: str = "joint") -> Scores:
        """Every metric on every fold."""
        rule = check_order(order, self.names)
        return self._scores(lambda fold: self._order(fold, rule, n, measure))

    def evaluate_search(self, start: Sequence[int], fixed: Collection[int] = ()) -> Scores:
        """The scores of searching anew in each training fold, from `start` and keeping `fixed` labels in place."""
        return self._scores(lambda fold: search_order(self._guide(fold), start, fixed, seed=self._seed))

    def evaluate_ensemble(self) -> Scores:
        """The scores of ChainEnsemble, which needs the "auto" threshold."""

        def answer(fold: Fold) -> tuple[np.ndarray, float]:
            start = time.perf_counter()
            return fold.vote(self._seed).on, time.perf_counter() - start

        return self._summarise(thread_map(answer, self.folds))

    def orders(self, order: Any, n: int = 4, measure: str = "joint") -> list[Order]:
        """The order used in each fold."""
        rule = check_order(order, self.names)
        return [self._order(fold, rule, n, measure) for fold in track(self.folds)]

    def with_plain_rule(self) -> "OrderScorer":
        """This scorer under `threshold=None`, without training again."""
        plain = self.on_folds([replace(fold, training=replace(fold.training, cut=Threshold())) for fold in self.folds])
        plain._threshold = None
        return plain

    def on_folds(self, folds: list[Fold]) -> "OrderScorer":
        """This scorer on other folds of the same data, already trained with the same settings."""
        other = copy(self)
        other.folds = folds
        vars(other).pop("_stack", None)
        return other

    def _splits(self, cv: Any) -> list[Split]:
        if isinstance(cv, Integral):
            rows = np.flatnonzero(~self._labels.unlabelled)
            groups = None if self._groups is None else self._groups[rows]
            return [(rows[a], rows[b]) for a, b in fold_splits(self._labels.select(rows), int(cv), groups, self._seed)]
        if hasattr(cv, "split"):
            cv = cv.split(self._X, self._labels.on.toarray(), self._groups)
        positions, labelled = np.arange(self._X.shape[0]), ~self._labels.unlabelled
        return [(positions[train][labelled[train]], positions[test]) for train, test in cv]

    def _features(self, split: Split) -> list[Any]:
        parts = [_safe_indexing(self._X, rows) for rows in split]
        if self._preprocess is not None:
            prepare = clone(self._preprocess)
            parts = [
                prepare.fit_transform(parts[0], self._labels.select(split[0]).dense()),
                prepare.transform(parts[1]),
            ]
        parts = [check_array(part, accept_sparse="csr", dtype=float, input_name="X") for part in parts]
        return [sparse.csr_array(part) if sparse.issparse(part) else part for part in parts]

    def _fold(self, split: Split, learner: Any) -> Fold:
        start = time.perf_counter()
        X, test = self._features(split)
        Y, truth = (self._labels.select(rows).dense() for rows in split)
        groups = None if self._groups is None else self._groups[split[0]]
        settings = (learner, self._threshold, self._completer, groups, self._seed, learner in FAST_LEARNERS)
        training = train(X, Y, self.names, *settings)
        rows = training.links.prepare(test)
        return Fold(split, training, rows, np.asfortranarray(truth, np.float32), time.perf_counter() - start)

    def _guide(self, fold: Fold) -> Training:
        fast = isinstance(fold.training.links, RidgeLinks)
        return (fold if fast else self._fold(fold.split, "kernel_ridge")).training

    def _order(self, fold: Fold, rule: str | list[int], n: int, measure: str) -> Order:
        features, guide = lambda: self._features(fold.split)[0], lambda: self._guide(fold)
        return apply_rule(rule, fold.training, features, guide, n, measure, self._seed)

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
        return Scores(pd.DataFrame(rows), label_f1(truth, predicted))

    @cached_property
    def _stack(self) -> "_Stack | None":
        return _Stack(self.folds) if isinstance(self.folds[0].training.links, RidgeLinks) else None


class _Stack:
    """All folds of ridge links in one array, so that an order is one pass with few calls."""

    def __init__(self, folds: list[Fold]) -> None:
        shape = (folds[0].truth.shape[1], len(folds), max(len(fold.truth) for fold in folds))
        self.means, truth = np.zeros(shape), np.full(shape, np.nan, np.float32)
        for k, fold in enumerate(folds):
            self.means[:, k, : len(fold.truth)], truth[:, k, : len(fold.truth)] = fold.rows.T, fold.truth.T
        self.on, self.off = truth == 1, truth == 0
        self.positives = self.on.sum(axis=0)
        scored = (self.on | self.off).any(axis=0)
        self.weights = scored / np.maximum(scored.sum(axis=1, keepdims=True), 1) / scored.any(axis=1).sum()
        self.scatter = np.stack([fold.training.links.scatter for fold in folds])  # type: ignore[attr-defined]
        self.cuts = np.array([[fold.training.cut.value] for fold in folds])
        self.at_least_one = np.array([[fold.training.cut.at_least_one] for fold in folds])

    def accuracy(self, order: list[int]) -> float:
        positions = np.array(order)
        scores = chain_scores(self.means, self.scatter, positions, self.cuts)
        said = scores > self.cuts
        if self.at_least_one.any():
            folds, rows = np.nonzero(self.at_least_one & ~said.any(axis=0))
            back = positions.argsort()  # a tie goes to the earlier column
            said[back[scores[:, folds, rows][back].argmax(axis=0)], folds, rows] = True
        hits, extra = (_count(said & cells[positions]) for cells in (self.on, self.off))
        return float(np.vdot(jaccard(hits, self.positives + extra), self.weights))


def _count(cells: np.ndarray) -> np.ndarray:
    return np.add.reduce(cells.view(np.uint8), axis=0, dtype=np.uint8 if len(cells) < 256 else np.int32)
