"""A method as one declaration, and the one evaluator that runs it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.problem import Problem
from mlcore.data.dataset import Dataset, Features
from mlcore.data.labels import Labels
from mlcore.evaluation.folds import Split
from mlcore.evaluation.metrics import Metric, flat_scores
from mlcore.features.preprocessing import Preprocessor, preprocessing
from mlcore.features.scaling import Scaling
from mlcore.learners.estimator import MultiLabelClassifier
from mlcore.runtime.cache import memo
from mlcore.runtime.digest import digest
from mlcore.runtime.progress import step
from mlcore.runtime.settings import Settings


@dataclass(frozen=True)
class TrainingRows:
    """Some rows as a model takes them, and the preprocessing that was fitted on them."""

    prepare: Preprocessor
    X: Any
    labels: Labels


@dataclass(frozen=True)
class Fitted:
    """A trained pipeline: raw feature rows in, labels out."""

    prepare: Preprocessor
    model: Any
    label_names: tuple[str, ...]

    def label(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """The 0/1 labels and the probabilities of raw feature rows."""
        return self.model.label(self.prepare.transform(features))


@dataclass(frozen=True)
class Trial:
    """A method trained on one side of a split, with its labels and probabilities for the other."""

    problem: Problem
    method: "Method"
    split: Split
    fitted: Fitted
    on: np.ndarray
    probabilities: np.ndarray

    def flat_scores(self) -> dict[str, float]:
        return flat_scores(self.problem.Y(self.split[1]), self.on)


@dataclass(frozen=True)
class Outcome:
    """The family's metrics and "seconds" on one split. A shortcut may leave out the `predicted` labels."""

    metrics: dict[str, float]
    predicted: sparse.csr_array | None = None


@dataclass(frozen=True, eq=False)
class Family:
    """A question that several methods answer, and how their answers are scored.

    metrics: the first is the headline, unless the goal is among them.
    problem: divides a dataset; raises DataError if nothing can be learned from it.
    training: what a method with these settings is shown of some rows.
    """

    key: str
    title: str
    metrics: dict[str, Metric]
    problem: Callable[[Dataset, Analysis], Problem]
    training: Callable[[Any, Problem, np.ndarray], TrainingRows]
    score: Callable[[Trial], dict[str, float]]
    needs_hierarchy: bool = False


@dataclass(frozen=True)
class Method:
    """One declaration. `catalogue.register` makes it known to Benchmark, saved analyses and the command line.

    build: the unfitted estimator, from its settings, the problem and the training rows.
    settings_of: picks its own settings from an analysis, so that no other change refits it. `under` applies it.
    shortcut: gives the outcome of `run_trial` from work that other methods and pages share.
    model_name: what `labelweave predict` calls it, if not `key`. None for a baseline that is only for comparisons.
    """

    family: Family = field(repr=False)
    key: str
    title: str
    build: Callable[[Any, Problem, np.ndarray], MultiLabelClassifier] = field(repr=False, compare=False)
    settings_of: Callable[[Analysis], Settings] = field(default=lambda _: Settings(), repr=False, compare=False)
    shortcut: Callable[[Problem, "Method", Split], Outcome] | None = field(default=None, repr=False, compare=False)
    model_name: str | None = ""
    settings: Any = None

    @property
    def digest(self) -> str:
        return digest(self.family.key, self.key, self.title, self.settings)

    def under(self, analysis: Analysis) -> "Method":
        """This method with the settings that it takes from an analysis."""
        return replace(self, settings=self.settings_of(analysis))

    def changed(self, **changes: Any) -> "Method":
        """This method with some of its settings replaced."""
        return replace(self, settings=self.settings.replace(**changes))

    def fit(self, problem: Problem, rows: np.ndarray) -> Fitted:
        """Learn everything, preprocessing included, from these rows alone."""
        problem.require_features()
        with step(0, 0.4):
            data = self.family.training(self.settings, problem, rows)
            estimator = self.build(self.settings, problem, rows)
        with step(0.4, 1):
            return Fitted(data.prepare, estimator.fit(data.X, data.labels, problem.groups(rows)), data.labels.names)


@dataclass(frozen=True)
class Protocol:
    """A paper's experiment, to apply to any datasets."""

    about: str
    methods: tuple[Method, ...]
    evaluation: Evaluation


@memo
def evaluate(problem: Problem, method: Method, split: Split) -> Outcome:
    """Train on the first rows of `split` and score the second."""
    return (method.shortcut or run_trial)(problem, method, split)


def run_trial(problem: Problem, method: Method, split: Split) -> Outcome:
    """`evaluate` with no shortcut. The time covers training and predicting, but not scoring."""
    start = time.perf_counter()
    with step(0, 0.85):
        fitted = method.fit(problem, split[0])
    with step(0.85, 1):
        on, probabilities = fitted.label(problem.dataset.feature_rows(split[1]))
    seconds = time.perf_counter() - start
    metrics = method.family.score(Trial(problem, method, split, fitted, on, probabilities))
    return Outcome(metrics | {"seconds": seconds}, sparse.csr_array(on == 1))


def training_rows(
    problem: Problem, rows: np.ndarray, scaling: Scaling = "auto", words_only: bool = False
) -> TrainingRows:
    """These rows after preprocessing that is fitted on them."""
    problem.require_features()
    prepare, dataset = preprocessing(problem.dataset, scaling, words_only), problem.dataset
    return TrainingRows(prepare, prepare.fit_transform(dataset.feature_rows(rows)), dataset.labels.select(rows))
