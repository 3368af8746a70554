"""How chains are trained and judged, and the one training per fold that all their results share."""

from typing import Any

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains.settings import Learner, Names
from mlcore.analysis.problem import Problem
from mlcore.chains.scorer import OrderScorer
from mlcore.chains.training import FAST_LEARNERS
from mlcore.evaluation.folds import Split
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.metrics import FLAT_METRICS, Metric
from mlcore.features.preprocessing import preprocessing
from mlcore.incomplete.ildlr import ILDLR
from mlcore.learners import catalogue
from mlcore.runtime.cache import memo
from mlcore.runtime.settings import Settings

LEARNERS = catalogue.LEARNERS | {"logistic": "Logistic", "svm": "SVM (the paper's)"}


class Setup(Settings):
    """All that the score of an order depends on, besides the data and the folds.

    learner: None is the one that suits the dataset.
    tuned: whether the threshold is tuned for the goal, or is the learner's own rule.
    chained: the labels that chains cover, if not all.
    """

    learner: Learner | None = None
    tuned: bool = True
    goal: Goal = "accuracy"
    chained: Names | None = None

    @classmethod
    def of(cls, analysis: Analysis, problem: Problem | None = None) -> "Setup":
        """An analysis's choices, with the learner settled if the problem is known."""
        scoring = analysis.chains.scoring
        setup = Setup(learner=scoring.learner, tuned=scoring.tuned_cut, goal=analysis.goal)
        return setup.on(problem) if problem else setup

    @property
    def threshold(self) -> str | None:
        return "auto" if self.tuned else None

    @property
    def metric(self) -> Metric:
        return FLAT_METRICS[self.goal]

    @property
    def fast(self) -> bool:
        """Whether a new order is scored with no refit."""
        return self.learner is None or self.learner in FAST_LEARNERS

    def on(self, problem: Problem) -> "Setup":
        """The same in the one form under which results are cached for this problem."""
        whole = self.chained is None or set(self.chained) >= set(problem.dataset.labels.names)
        learner: Any = self.learner or catalogue.default_learner(problem.dataset)
        return Setup(learner=learner, tuned=self.tuned, goal=self.goal, chained=None if whole else self.chained)

    def quick(self, problem: Problem) -> "Setup":
        """This setup, with the dataset's usual learner standing in for one that must refit for each order."""
        return (self if self.fast else self.replace(learner=None)).on(problem)

    def parameters(self, problem: Problem) -> dict[str, Any]:
        """What every chain estimator takes. A model per link needs every cell, so ILDLR fills the unknown ones."""
        completer = ILDLR() if problem.dataset.labels.unknown.nnz and not self.fast else None
        learner = self.on(problem).learner
        return {"learner": learner, "completer": completer, "random_state": problem.seed, "goal": self.goal}


def fold_scorer(problem: Problem, setup: Setup, split: Split) -> OrderScorer:
    """One training, shared by every page and study that scores a chain on this split, whatever the goal."""
    setup = setup.on(problem)
    # Plain ridge is scikit-learn's own model, and a model per link holds rows out only to tune its threshold.
    serves_both_rules = setup.fast and setup.learner != "ridge"
    trained = _trained(problem, setup.replace(tuned=setup.tuned or serves_both_rules, goal="accuracy"), split)
    return trained.retuned(setup.goal, setup.threshold)


@memo
def _trained(problem: Problem, setup: Setup, split: Split) -> OrderScorer:
    problem.require_features()
    dataset = problem.dataset
    return OrderScorer(
        dataset.features,
        dataset.labels,
        cv=[split],
        groups=dataset.groups,
        preprocess=preprocessing(dataset, words_only=not setup.fast),
        threshold=setup.threshold,
        chained=setup.chained,
        **setup.parameters(problem),
    )
