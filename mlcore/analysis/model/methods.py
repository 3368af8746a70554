"""The models that can label new rows, by name. Each covers every label, whichever the flat pages work on."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from mlcore.analysis import catalogue
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import methods as chains
from mlcore.analysis.hierarchy.methods import global_method
from mlcore.analysis.method import Family, Method, TrainingRows, Trial, training_rows
from mlcore.analysis.problem import Problem, flat_labels, hierarchy_problem
from mlcore.chains.classifier import ChainClassifier
from mlcore.chains.ensemble import ChainEnsemble
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.learners.catalogue import LEARNERS
from mlcore.learners.estimator import MultiLabelClassifier
from mlcore.runtime.cache import memo
from mlcore.runtime.settings import Settings

Chain = Literal["none", "ncc", "ensemble"]
CHAIN_TITLES: dict[Chain, str] = {"none": "", "ncc": " + NCC chain", "ensemble": " + ensemble of chains"}
SIMPLEST_FIRST = ("linear", "kernel_ridge", "forest", "auto")


@dataclass(frozen=True)
class Model:
    """A method by the name that `--model` takes, with the problem that it is trained on.

    learner, chain: set for the models that are a learner as it comes, or with a chain on top.
    """

    name: str
    method: Method
    problem: Problem
    learner: str = ""
    chain: Chain = "none"

    @property
    def title(self) -> str:
        return f"Top-down: {self.method.title}" if self.name.startswith("topdown") else self.method.title


class LearnerOptions(Settings):
    """A learner, tuned for a goal, with a `chain` over the `chained` labels."""

    learner: str
    goal: Goal
    chain: Chain = "none"
    chained: tuple[str, ...] = ()


def whole_problem(dataset: Dataset, analysis: Analysis) -> Problem:
    """All labels, cross-validated on the rows that are not held back."""
    problem = hierarchy_problem(dataset, analysis)
    return replace(problem, published=None) if problem.published else problem


def check_learnable(problem: Problem) -> None:
    problem.require_features()
    if not len(problem.labelled):
        raise DataError("No row of this dataset has a known label, so there is nothing to learn from.")


def labelled_rows(problem: Problem) -> TrainingRows:
    """Every labelled row, preprocessed once for both the choice of a model and its final training."""
    return _preprocessed(problem.dataset, problem.labelled)


def offered_models(dataset: Dataset, analysis: Analysis) -> dict[str, Model]:
    """The learners, simplest first, then the three families' methods and the user's own orders."""
    problem, chained = whole_problem(dataset, analysis), flat_labels(dataset, analysis.labels, analysis.top_labels)
    named = {}
    for name, method in catalogue.models(dataset, analysis).items():
        if isinstance(method.settings, chains.ChainOptions):
            method = method.changed(chained=chained)
        own_problem = method.family.problem(dataset, analysis) if method.family.needs_hierarchy else problem
        named[name] = Model(name, method, own_problem)
    learners = {}
    chain_kinds: list[Chain] = list(CHAIN_TITLES) if dataset.hierarchy is None and len(chained) > 1 else ["none"]
    for chain in chain_kinds:
        for learner in SIMPLEST_FIRST:
            key = learner if chain == "none" else f"{learner}+{chain}"
            title = LEARNERS[learner] + CHAIN_TITLES[chain]
            if dataset.hierarchy is None:
                covered = () if chain == "none" else chained
                options = LearnerOptions(learner=learner, goal=analysis.goal, chain=chain, chained=covered)
                method = Method(FAMILY, key, title, _build, settings=options)
            else:
                method = global_method(key, title, learner).under(analysis)
            name = f"learner {key}" if key in named else key  # a pinned order keeps its name
            learners[name] = Model(name, method, problem, learner, chain)
    return learners | named


@memo
def _preprocessed(dataset: Dataset, rows: np.ndarray) -> TrainingRows:
    return training_rows(Problem(dataset, rows, rows[:0]), rows)


def _training(_: LearnerOptions, problem: Problem, rows: np.ndarray) -> TrainingRows:
    return labelled_rows(problem) if np.array_equal(rows, problem.labelled) else training_rows(problem, rows)


def _build(options: LearnerOptions, problem: Problem, _: np.ndarray) -> MultiLabelClassifier:
    shared: dict[str, Any] = {"learner": options.learner, "goal": options.goal, "random_state": problem.seed}
    if options.chain == "ensemble":
        return ChainEnsemble(chained=options.chained, **shared)
    return ChainClassifier(order=options.chain, chained=options.chained, **shared)


FAMILY = Family(
    key="model",
    title="Learners",
    metrics=FLAT_METRICS,
    problem=whole_problem,
    training=_training,
    score=Trial.flat_scores,
)
