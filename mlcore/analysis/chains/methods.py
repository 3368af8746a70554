"""The declarations of chains and their baselines."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.chains.settings import Rule, Scoring
from mlcore.analysis.method import Family, Method, Outcome, Protocol, preprocessing, training_rows
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.chains.classifier import ChainClassifier
from mlcore.chains.ensemble import ChainEnsemble
from mlcore.chains.rakel import PairwiseRakel
from mlcore.chains.scorer import OrderScorer
from mlcore.chains.training import FAST_LEARNERS
from mlcore.evaluation.folds import Split
from mlcore.evaluation.metrics import FLAT_METRICS, flat_scores
from mlcore.incomplete.ildlr import ILDLR
from mlcore.runtime.cache import memo
from mlcore.runtime.settings import Settings

YOURS = "Your order"
LEARNERS = {"kernel_ridge": "Kernel ridge", "ridge": "Ridge", "logistic": "Logistic", "svm": "SVM (the paper's)"}

FAMILY = Family(
    key="chains",
    title="Classifier chains",
    metrics=FLAT_METRICS,
    problem=flat_problem,
    training=lambda _, problem, rows: training_rows(problem, rows),
    score=lambda trial: flat_scores(trial.problem.Y(trial.split[1]), trial.on),
)


class ChainOptions(Settings):
    """What one chain method depends on. `order` is a rule's name, or label names."""

    scoring: Scoring
    rule: Rule = Rule()
    order: str | tuple[str, ...] = "none"

    def order_for(self, problem: Problem) -> str | tuple[str, ...]:
        return self.order if isinstance(self.order, str) else fitted_to(self.order, problem.dataset.labels.names)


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
        cv=[(train, test)],
        groups=dataset.groups,
        preprocess=preprocessing(dataset),
        threshold=scoring.threshold,
        **_shared(scoring, problem),
    )


def fitted_to(order: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    """A saved order on today's labels: those that are gone are dropped, and new ones go last."""
    present = set(names)
    return tuple(name for name in dict.fromkeys((*order, *names)) if name in present)


def _shared(scoring: Scoring, problem: Problem) -> dict[str, Any]:
    completer = ILDLR() if problem.dataset.labels.unknown.nnz else None
    return {"learner": scoring.learner, "completer": completer, "random_state": problem.seed}


def _chain(options: ChainOptions, problem: Problem, _: np.ndarray) -> ChainClassifier:
    scoring, rule = options.scoring, options.rule
    order = options.order_for(problem)
    return ChainClassifier(order=order, threshold=scoring.threshold, **dict(rule), **_shared(scoring, problem))


def _chain_outcome(problem: Problem, method: Method, split: Split) -> Outcome:
    """The chains share one training per fold, and each is charged its full time."""
    options = method.settings
    scores = fold_scorer(problem, options.scoring, *split).evaluate(options.order_for(problem), **dict(options.rule))
    return Outcome(scores.folds.iloc[0].to_dict())


def _ensemble(options: ChainOptions, problem: Problem, _: np.ndarray) -> ChainEnsemble:
    return ChainEnsemble(**_shared(options.scoring, problem))


def _ensemble_outcome(problem: Problem, method: Method, split: Split) -> Outcome:
    scorer = fold_scorer(problem, method.settings.scoring.replace(tuned_cut=True), *split)
    return Outcome(scorer.evaluate_ensemble().folds.iloc[0].to_dict())


def _rakel(options: ChainOptions, problem: Problem, _: np.ndarray) -> PairwiseRakel:
    return PairwiseRakel(threshold=options.scoring.threshold, **_shared(options.scoring, problem))


def _options(order: str | tuple[str, ...] = "none") -> Callable[[Analysis], ChainOptions]:
    return lambda analysis: ChainOptions(scoring=analysis.chains.scoring, rule=analysis.chains.rule, order=order)


def chain(key: str, title: str, order: str | tuple[str, ...]) -> Method:
    """A single chain, ordered by a rule or by these label names."""
    return Method(FAMILY, key, title, _chain, _options(order), _chain_outcome)


def own_orders(analysis: Analysis) -> list[Method]:
    """The edited order, if there is one, and the pinned ones."""
    settings = analysis.chains
    edited = [chain("yours", YOURS, settings.order)] if settings.order else []
    pinned = [
        replace(chain(f"pin:{pin.name}", f"Pinned: {pin.name}", pin.order), model_name=pin.name)
        for pin in settings.pins
    ]
    return [method.under(analysis) for method in edited + pinned]


METHODS = (
    Method(FAMILY, "ensemble", "Tuned ensemble", _ensemble, _options(), _ensemble_outcome),
    chain("ncc", "NCC", "ncc"),
    chain("gcc", "GCC", "gcc"),
    chain("br", "No chain (BR)", "none"),
    chain("cc", "Random order (CC)", "random"),
    chain("search", "Searched order", "search"),
    chain("locc", "LOCC-style", "locc"),
    Method(FAMILY, "pwrakel", "pwRAkEL-style", _rakel, _options()),
)
BY_KEY = {method.key: method for method in METHODS}
TITLES = {method.key: method.title for method in METHODS}

PAPER = Protocol(
    about="Lai, Luo and Ma (2021): an RBF SVM with C = 100 and its own rule, 5 folds over all rows, n = 4.",
    methods=tuple(
        BY_KEY[key].under(Analysis().changed("chains.scoring", Scoring(learner="svm", tuned_cut=False)))
        for key in ("br", "cc", "locc", "pwrakel", "gcc", "ncc")
    ),
    evaluation=Evaluation(folds=5, held_back=0, keep_split=False),
)
