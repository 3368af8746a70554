"""A method as a full pipeline: raw feature rows in, labels out."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.problem import Problem
from mlcore.data.dataset import Dataset, Features
from mlcore.evaluation.metrics import Metric
from mlcore.learners.preprocess import Preprocess, Scaling
from mlcore.runtime.settings import Settings


@dataclass(frozen=True)
class Fitted:
    """A trained pipeline.

    prepare: the fitted preprocessing.
    model: an estimator whose `label` gives labels and scores in one pass, or with `predict` and `decision_function`.
    """

    prepare: Pipeline
    model: Any
    label_names: tuple[str, ...]

    def label(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """The 0/1 labels and the scores of raw feature rows."""
        X = self.prepare.transform(features)
        if hasattr(self.model, "label"):
            return self.model.label(X)
        return np.asarray(self.model.predict(X)), np.asarray(self.model.decision_function(X))


class Method(Settings):
    """A named method with its settings. Each family has one subclass."""

    @property
    @abstractmethod
    def title(self) -> str:
        """Its name for people; distinct among the methods of one study."""

    @abstractmethod
    def fit(self, problem: Problem, rows: np.ndarray) -> Fitted:
        """Learn everything, preprocessing included, from these rows alone."""

    @abstractmethod
    def evaluate(self, problem: Problem, train: np.ndarray, test: np.ndarray) -> dict[str, float]:
        """Fit on `train` and give the family's metrics on `test`. The runner adds "seconds" unless it is there."""


@dataclass(frozen=True)
class Protocol:
    """A paper's experiment, to apply to any datasets."""

    about: str
    methods: tuple[Method, ...]
    evaluation: Evaluation


@dataclass(frozen=True)
class Family:
    """Methods that answer one question and can be compared.

    metrics: the first is the headline.
    problem: divides a dataset; raises DataError if the family does not apply to it.
    methods: the family's methods by a stable key, under an analysis's settings.
    models: those among them, or pinned, that can label new rows, by the name that `labelweave predict` takes.
    """

    key: str
    title: str
    metrics: dict[str, Metric]
    problem: Callable[[Dataset, Analysis], Problem]
    methods: Callable[[Analysis], dict[str, Method]]
    models: Callable[[Dataset, Analysis], dict[str, Method]]
    paper: Protocol


def preprocessing(dataset: Dataset, scaling: Scaling = "auto") -> Pipeline:
    """The unfitted steps from a dataset's raw feature rows to the numbers that a model takes."""
    return make_pipeline(dataset.encoder(), Preprocess(scaling))


def prepared(problem: Problem, rows: np.ndarray, scaling: Scaling = "auto") -> tuple[Pipeline, Any]:
    """Preprocessing fitted on these rows, and the rows after it."""
    problem.require_features()
    prepare = preprocessing(problem.dataset, scaling)
    return prepare, prepare.fit_transform(problem.dataset.feature_rows(rows))
