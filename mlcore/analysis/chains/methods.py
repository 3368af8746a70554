"""Chains and their baselines as full pipelines."""

from typing import Any, Literal

import numpy as np

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.chains.settings import Rule, Scoring
from mlcore.analysis.method import Family, Fitted, Method, Protocol, prepared, preprocessing
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.chains.classifier import ChainClassifier
from mlcore.chains.ensemble import ChainEnsemble
from mlcore.chains.rakel import PairwiseRakel
from mlcore.chains.scorer import OrderScorer
from mlcore.chains.training import FAST_LEARNERS
from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import FLAT_METRICS, flat_scores
from mlcore.incomplete.ildlr import ILDLR
from mlcore.runtime.cache import memo

Kind = Literal["ensemble", "ncc", "gcc", "br", "cc", "search", "locc", "pwrakel"]
TITLES: dict[Kind, str] = {
    "ensemble": "Tuned ensemble",
    "ncc": "NCC",
    "gcc": "GCC",
    "br": "No chain (BR)",
    "cc": "Random order (CC)",
    "search": "Searched order",
    "locc": "LOCC-style",
    "pwrakel": "pwRAkEL-style",
}
YOURS = "Your order"
LEARNERS = {"kernel_ridge": "Kernel ridge", "ridge": "Ridge", "logistic": "Logistic", "svm": "SVM (the paper's)"}
PAPER_KINDS: tuple[Kind, ...] = ("br", "cc", "locc", "pwrakel", "gcc", "ncc")
PAPER_SCORING = Scoring(learner="svm", tuned_cut=False)


class ChainMethod(Method):
    """One of TITLES or, with `order`, a fixed order of label names called `name`."""

    kind: Kind = "ncc"
    scoring: Scoring = Scoring()
    rule: Rule = Rule()
    order: tuple[str, ...] = ()
    name: str = ""

    @property
    def title(self) -> str:
        return self.name or TITLES[self.kind]

    def estimator(self, problem: Problem) -> Any:
        shared: dict[str, Any] = {
            "learner": self.scoring.learner,
            "completer": completer(problem),
            "random_state": problem.seed,
        }
        if self.kind == "ensemble":
            return ChainEnsemble(**shared)
        shared["threshold"] = self.scoring.threshold
        if self.kind == "pwrakel":
            return PairwiseRakel(**shared)
        return ChainClassifier(order=self._order(problem), n=self.rule.n, measure=self.rule.measure, **shared)

    def fit(self, problem: Problem, rows: np.ndarray) -> Fitted:
        prepare, X = prepared(problem, rows)
        model = self.estimator(problem).fit(X, problem.dataset.labels.select(rows), problem.groups(rows))
        return Fitted(prepare, model, problem.dataset.labels.names)

    def evaluate(self, problem: Problem, train: np.ndarray, test: np.ndarray) -> dict[str, float]:
        """The chains share one training per fold, and each is charged its full time."""
        if self.kind == "pwrakel":
            return flat_scores(problem.Y(test), self.fit(problem, train).label(problem.dataset.feature_rows(test))[0])
        if self.kind == "ensemble":
            scores = fold_scorer(problem, self.scoring.replace(tuned_cut=True), train, test).evaluate_ensemble()
        else:
            scorer = fold_scorer(problem, self.scoring, train, test)
            scores = scorer.evaluate(self._order(problem), self.rule.n, self.rule.measure)
        return scores.folds.iloc[0].to_dict()

    def _order(self, problem: Problem) -> str | tuple[str, ...]:
        if self.order:
            return fitted_to(self.order, problem.dataset.labels.names)
        return {"br": "none", "cc": "random"}.get(self.kind, self.kind)


@memo
def fold_scorer(problem: Problem, scoring: Scoring, train: np.ndarray, test: np.ndarray) -> OrderScorer:
    """One training, shared by every page and study that scores a chain on this split."""
    problem.require_features()
    if not scoring.tuned_cut and scoring.learner in FAST_LEARNERS:
        return fold_scorer(problem, scoring.replace(tuned_cut=True), train, test).with_plain_rule()
    dataset = problem.dataset
    return OrderScorer(
        dataset.features,
        dataset.labels,
        scoring.learner,
        cv=[(train, test)],
        groups=dataset.groups,
        preprocess=preprocessing(dataset),
        threshold=scoring.threshold,
        completer=completer(problem),
        random_state=problem.seed,
    )


def completer(problem: Problem) -> ILDLR | None:
    """What fills a problem's unknown training labels, if it has any."""
    return ILDLR() if problem.dataset.labels.unknown.nnz else None


def fitted_to(order: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    """A saved order on today's labels: those that are gone are dropped, and new ones go last."""
    present = set(names)
    return tuple(name for name in dict.fromkeys((*order, *names)) if name in present)


def _methods(analysis: Analysis) -> dict[str, Method]:
    chains = analysis.chains
    return {kind: ChainMethod(kind=kind, scoring=chains.scoring, rule=chains.rule) for kind in TITLES}


def _models(dataset: Dataset, analysis: Analysis) -> dict[str, Method]:
    models, scoring = _methods(analysis), analysis.chains.scoring
    if analysis.chains.order:
        models["yours"] = ChainMethod(order=analysis.chains.order, name=YOURS, scoring=scoring)
    for pin in analysis.chains.pins:
        key = f"pinned {pin.name}" if pin.name in models else pin.name
        models[key] = ChainMethod(order=pin.order, name=f"Pinned: {pin.name}", scoring=scoring)
    return models


FAMILY = Family(
    key="chains",
    title="Classifier chains",
    metrics=FLAT_METRICS,
    problem=flat_problem,
    methods=_methods,
    models=_models,
    paper=Protocol(
        about="Lai, Luo and Ma (2021): an RBF SVM with C = 100 and its own rule, 5 folds over all rows, n = 4.",
        methods=tuple(ChainMethod(kind=kind, scoring=PAPER_SCORING) for kind in PAPER_KINDS),
        evaluation=Evaluation(folds=5, held_back=0, keep_split=False),
    ),
)
