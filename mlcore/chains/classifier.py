"""A classifier chain."""

from typing import Any, Self

import numpy as np

from mlcore.chains.base import MultiLabelClassifier
from mlcore.chains.links.base import Answers
from mlcore.chains.links.ridge import RidgeLinks
from mlcore.chains.rules import apply_rule, check_order
from mlcore.chains.training import FAST_LEARNERS, Training, train
from mlcore.runtime.progress import step


class ChainClassifier(MultiLabelClassifier):
    """One model per label, each seeing the features and the labels before it.

    learner: "kernel_ridge", "ridge" (alpha 1), "logistic" (C 1), "svm" (RBF, C 100) or a scikit-learn classifier.
    order: a sequence of label names or positions, or a rule applied to the training rows: "gcc", "ncc", "search",
        "random", "frequency", "file", "locc" (LOCC-style) or "none" (no chain).
    threshold: "auto" tunes one cut on held-out training rows and, if they all have a label, gives each row its best
        one. None is the learner's own rule. A number is a fixed cut on the scores.
    completer: fills unknown training labels, such as `ILDLR()`. Without one they are refused.
    n, measure: for "ncc" and "gcc".

    After `fit`: `order_` (column positions, None without a chain), `threshold_` and `label_names_`.

    >>> X, Y = [[-2], [-1], [1], [2]], [[0, 1], [0, 1], [1, 0], [1, 0]]
    >>> ChainClassifier("ridge", threshold=None).fit(X, Y).predict([[3]])
    array([[1, 0]])
    """

    def __init__(
        self,
        learner: Any = "kernel_ridge",
        order: Any = "ncc",
        threshold: Any = "auto",
        completer: Any = None,
        n: int = 4,
        measure: str = "joint",
        random_state: int | None = 0,
    ) -> None:
        self.learner = learner
        self.order = order
        self.threshold = threshold
        self.completer = completer
        self.n = n
        self.measure = measure
        self.random_state = random_state

    def fit(self, X: Any, Y: Any, groups: Any = None) -> Self:
        """Rows with the same value in `groups` are held out together when anything is tuned."""
        X, Y = self._training_data(X, Y)
        rule = check_order(self.order, self.label_names_)

        def trained(learner: Any, validate: bool) -> Training:
            settings = (learner, self.threshold, self.completer, groups, self.random_state, validate)
            return train(X, Y, self.label_names_, *settings)

        def guide() -> Training:
            return training if isinstance(training.links, RidgeLinks) else trained("kernel_ridge", True)

        with step(0, 0.5):
            training = trained(self.learner, rule == "search" and self.learner in FAST_LEARNERS)
        with step(0.5, 1):
            self.order_ = apply_rule(
                rule, training, lambda: X[~np.isnan(Y).all(axis=1)], guide, self.n, self.measure, self.random_state
            )
            training.links.fit(self.order_)
        self.links_, self.cut_, self.threshold_ = training.links, training.cut, training.cut.value
        return self

    def _answer(self, X: Any) -> Answers:
        return self.links_.run(self.links_.prepare(X), self.order_, self.cut_)

    def _boundary(self) -> float:
        return self.threshold_


class BinaryRelevance(ChainClassifier):
    """BR: one model per label and no chain. The parameters are ChainClassifier's."""

    order, n, measure = "none", 4, "joint"

    def __init__(
        self,
        learner: Any = "kernel_ridge",
        threshold: Any = "auto",
        completer: Any = None,
        random_state: int | None = 0,
    ) -> None:
        self.learner = learner
        self.threshold = threshold
        self.completer = completer
        self.random_state = random_state
