"""A classifier chain."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlcore.chains.blanks import labelled_rows
from mlcore.chains.links.base import NO_CHAIN
from mlcore.chains.model import ChainModel
from mlcore.chains.rules import apply_rule, chained_positions, check_order
from mlcore.chains.training import FAST_LEARNERS, Recipe, Training, train
from mlcore.data.labels import Labels
from mlcore.evaluation.goals import Goal
from mlcore.learners.estimator import MultiLabelClassifier, Prediction
from mlcore.runtime.progress import step


@dataclass(frozen=True)
class _ChainPrediction(Prediction):
    """Keeps the prepared rows, since probabilities do not come from the chain's scores."""

    rows: Any = None


class ChainEstimator(MultiLabelClassifier):
    """An estimator that is built on one Training, and whose fitted state is a ChainModel."""

    @property
    @abstractmethod
    def recipe(self) -> Recipe:
        """What `train` needs of the parameters."""

    @abstractmethod
    def from_training(self, training: Training) -> ChainModel:
        """The calibrated model that `fit` would build on these links, which several estimators may share."""

    def _keep(self, model: ChainModel) -> None:
        for order in model.orders if len(model.orders) else [NO_CHAIN]:
            model.links.fit(order)
        self.model_ = model

    def predictor(self) -> Any:
        return self.model_

    def _predict(self, X: Any) -> Prediction:
        rows = self.model_.links.prepare(X)
        found = self.model_.answer(rows)
        return _ChainPrediction(found.on, found.scores, found.threshold, rows)

    def _probabilities(self, prediction: Prediction) -> np.ndarray:
        assert isinstance(prediction, _ChainPrediction)
        return self.model_.probabilities(prediction.rows)


class ChainClassifier(ChainEstimator):
    """One model per label, each seeing the features and the labels before it.

    Parameters
    ----------
    learner : str or scikit-learn classifier, default "kernel_ridge"
        "kernel_ridge", "linear", "forest", "auto" and "ridge" (alpha 1) are fitted once for all labels. "logistic"
        (C 1), "svm" (RBF, C 100) and a classifier are fitted for each link.
    order : sequence or str, default "ncc"
        Label names or positions, or a rule applied to the training rows: "gcc", "ncc", "search", "random",
        "frequency", "file", "locc" (LOCC-style) or "none" (no chain).
    threshold : "auto", None or float, default "auto"
        "auto" is tuned for `goal` on held-out training rows and, if they all have a label, gives each row its best
        one. None is the learner's own rule. A number is a fixed threshold on the scores. `predict_proba` is calibrated
        on the same held-out rows; without "auto", "logistic", "svm", classifiers and plain "ridge" hold none out.
    completer : estimator with `complete`, optional
        Fills unknown training labels, such as `ILDLR()`. Without one, a label is learned from its known cells, or
        kernel ridge fills the rest for a learner that needs them all.
    n : int, default 4
        NCC looks at the last n − 1 labels.
    measure : {"joint", "agreement", "jaccard", "phi"}, default "joint"
        The co-occurrence that "gcc" and "ncc" use.
    random_state : int or None, default 0
    goal : str, default "accuracy"
        What the threshold and a search are tuned for: "accuracy" (Jaccard overlap), "example_f1", "micro_f1",
        "macro_f1", "exact_match" or "hamming_loss".
    chained : sequence, optional
        The names or positions of the labels that the chain covers; the rest get their own scores. By default a rule
        orders the 400 commonest, and a given order holds every label.

    Attributes
    ----------
    order_ : list of int or None
        Column positions, or None without a chain.
    threshold_ : float or ndarray of shape (labels,)
    model_ : ChainModel

    Examples
    --------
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
        goal: Goal = "accuracy",
        chained: Any = None,
    ) -> None:
        self.learner = learner
        self.order = order
        self.threshold = threshold
        self.completer = completer
        self.n = n
        self.measure = measure
        self.random_state = random_state
        self.goal = goal
        self.chained = chained

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.learner, self.threshold, self.goal, self.completer, self.random_state)

    def from_training(
        self, training: Training, features: Any = None, guide: Callable[[], Training] | None = None
    ) -> ChainModel:
        """The order "locc" needs the training rows' `features`. See `apply_rule` for `guide`."""
        rule = check_order(self.order, training.labels.names, training.chained)
        order = apply_rule(rule, training, lambda: features, guide, self.n, self.measure)
        return training.calibrated(training.chain(order))

    def _fit(self, X: Any, labels: Labels, groups: np.ndarray | None) -> None:
        recipe, fast = self.recipe, self.learner in FAST_LEARNERS
        X, labels, groups = labelled_rows(X, labels, groups)
        chained = chained_positions(self.chained, labels, limited=isinstance(self.order, str))
        searched = check_order(self.order, labels.names, chained) == "search"

        def guide() -> Training:
            return train(X, labels, replace(recipe, learner="kernel_ridge"), groups, chained)

        with step(0, 0.5):
            training = train(X, labels, recipe, groups, chained, validate=fast and searched)
        with step(0.5, 1):
            self._keep(self.from_training(training, X, None if fast else guide))
        self.order_ = self.model_.orders[0].tolist() if len(self.model_.orders) else None
        self.threshold_ = training.threshold.value


class BinaryRelevance(ChainClassifier):
    """BR: one model per label and no chain.

    Parameters
    ----------
    learner, threshold, completer, random_state, goal
        As for `ChainClassifier`.
    """

    order, n, measure, chained = "none", 4, "joint", ()

    def __init__(
        self,
        learner: Any = "kernel_ridge",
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
