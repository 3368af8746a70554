"""The declarations of chains and their baselines."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.chains.editing import fitted_to
from mlcore.analysis.chains.entries import BR, ENSEMBLE, GCC, NCC, SEARCHED, YOURS, Entry, pinned
from mlcore.analysis.chains.settings import Names, Rule
from mlcore.analysis.chains.setup import Setup, fold_scorer
from mlcore.analysis.method import Family, Method, Outcome, Protocol, TrainingRows, Trial, training_rows
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.chains.classifier import ChainClassifier
from mlcore.chains.ensemble import ChainEnsemble
from mlcore.chains.rakel import PairwiseRakel
from mlcore.evaluation.folds import Split
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.runtime.settings import Settings


def _training_rows(settings: Settings, problem: Problem, rows: np.ndarray) -> TrainingRows:
    """A model per link is too slow for pairs and parts of words, so it gets a text's commonest whole words."""
    return training_rows(problem, rows, words_only=isinstance(settings, Setup) and not settings.fast)


FAMILY = Family(
    key="chains",
    title="Classifier chains",
    metrics=FLAT_METRICS,
    problem=flat_problem,
    training=_training_rows,
    score=Trial.flat_scores,
)


class ChainOptions(Setup):
    """What one chain method depends on. `order` is a rule's name, or label names."""

    rule: Rule = Rule()
    order: str | Names = "none"

    def order_for(self, problem: Problem) -> str | Names:
        if isinstance(self.order, str):
            return self.order
        return fitted_to(self.order, self.chained or problem.dataset.labels.names)


def _chain(options: ChainOptions, problem: Problem, _: np.ndarray) -> ChainClassifier:
    shared = dict(options.rule) | options.parameters(problem)
    return ChainClassifier(
        order=options.order_for(problem), threshold=options.threshold, chained=options.chained, **shared
    )


def _chain_outcome(problem: Problem, method: Method, split: Split) -> Outcome:
    """The chains share one training per fold, and each is charged its full time."""
    options = method.settings
    scores = fold_scorer(problem, options, split).evaluate(options.order_for(problem), **dict(options.rule))
    return Outcome(scores.folds.iloc[0].to_dict())


def _ensemble(options: ChainOptions, problem: Problem, _: np.ndarray) -> ChainEnsemble:
    return ChainEnsemble(chained=options.chained, **options.parameters(problem))


def _ensemble_outcome(problem: Problem, method: Method, split: Split) -> Outcome:
    scorer = fold_scorer(problem, method.settings.replace(tuned=True), split)
    return Outcome(scorer.evaluate_ensemble().folds.iloc[0].to_dict())


def _rakel(options: ChainOptions, problem: Problem, _: np.ndarray) -> PairwiseRakel:
    return PairwiseRakel(threshold=options.threshold, **options.parameters(problem))


def _options(order: str | Names = "none") -> Callable[[Analysis], ChainOptions]:
    return lambda analysis: ChainOptions(**dict(Setup.of(analysis)), rule=analysis.chains.rule, order=order)


def chain(entry: Entry, order: str | Names) -> Method:
    """A single chain, ordered by a rule or by these label names."""
    return Method(FAMILY, entry.key, entry.title, _chain, _options(order), _chain_outcome)


def own_orders(analysis: Analysis) -> list[Method]:
    """The edited order, if there is one, and the pinned ones."""
    settings = analysis.chains
    edited = [chain(YOURS, settings.order)] if settings.order else []
    pins = [replace(chain(pinned(pin.name), pin.order), model_name=pin.name) for pin in settings.pins]
    return [method.under(analysis) for method in edited + pins]


METHODS = (
    Method(FAMILY, ENSEMBLE.key, ENSEMBLE.title, _ensemble, _options(), _ensemble_outcome),
    chain(NCC, "ncc"),
    chain(GCC, "gcc"),
    chain(BR, "none"),
    chain(Entry("cc", "Random order (CC)", "a random order"), "random"),
    chain(SEARCHED, "search"),
    chain(Entry("locc", "LOCC-style", "LOCC-style"), "locc"),
    Method(FAMILY, "pwrakel", "pwRAkEL-style", _rakel, _options()),
)
BY_KEY = {method.key: method for method in METHODS}

PAPER = Protocol(
    about="Lai, Luo and Ma (2021): an RBF SVM with C = 100 and its own rule, 5 folds over all rows, n = 4.",
    methods=tuple(
        BY_KEY[key].under(Analysis()).changed(learner="svm", tuned=False)
        for key in ("br", "cc", "locc", "pwrakel", "gcc", "ncc")
    ),
    evaluation=Evaluation(folds=5, held_back=0, keep_split=False),
)
