"""The declarations of HierASFC, its baselines and its controls."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.frozen import FrozenEstimator

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.hierarchy.settings import PRESETS, HierarchySettings, Weighting
from mlcore.analysis.method import Family, Method, Outcome, Protocol, TrainingRows, Trial, run_trial, training_rows
from mlcore.analysis.problem import Problem, hierarchy_problem
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError, TooLarge
from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.evaluation.folds import Split
from mlcore.evaluation.goals import Goal
from mlcore.evaluation.hierarchical import HIERARCHICAL_METRICS, hierarchical_auprc, hierarchical_row_scores
from mlcore.features.encoder import encoder_for
from mlcore.features.scaling import Scaling
from mlcore.hierarchical.filters import HierFisher, HierMRMR, RandomFeatures
from mlcore.hierarchical.fixed import BestFixedAnswer, CommonestPath
from mlcore.hierarchical.global_model import GlobalClassifier
from mlcore.hierarchical.hierasfc import HierASFC
from mlcore.hierarchical.reweighted import HierFSNM, HiRRfamFS
from mlcore.hierarchical.topdown import TopDownClassifier
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step
from mlcore.runtime.settings import Settings

MOST_SCORED_CELLS = 100_000_000


class TopDownOptions(Settings):
    """What a top-down classifier depends on. `selector` is a key of SELECTORS, or None for all features.

    With `paper_lam`, λ is the paper's for the dataset's kind of hierarchy.
    """

    learner: Literal["svm", "ridge"] = "svm"
    selector: str | None = None
    keep: float = 0.2
    weighting: Weighting = Weighting()
    paper_lam: bool = False


class GlobalOptions(Settings):
    """What one model for all classes depends on. `learner` is a key of LEARNERS."""

    learner: str = "auto"
    goal: Goal = "accuracy"


SELECTORS: dict[str, Callable[[MatchedHierarchy, Weighting, int], Any]] = {
    "hierasfc": lambda classes, weighting, _: HierASFC(classes, **dict(weighting)),
    "hierfs": lambda classes, weighting, _: HierASFC(classes, **dict(weighting.replace(alpha=0))),
    "fisher": lambda classes, *_: HierFisher(classes),
    "mrmr": lambda classes, *_: HierMRMR(classes),
    "fsnm": lambda classes, weighting, _: HierFSNM(classes, lam=weighting.lam, lam_share=weighting.lam_share),
    "hirrfam": lambda classes, *_: HiRRfamFS(classes),
    "random": lambda classes, _, seed: RandomFeatures(classes, random_state=seed),
}


@memo
def matched_hierarchy(dataset: Dataset) -> MatchedHierarchy:
    if dataset.hierarchy is None:
        raise DataError("This dataset's labels have no hierarchy.")
    return MatchedHierarchy.of(dataset.hierarchy, dataset.labels)


def is_tree(classes: MatchedHierarchy) -> bool:
    return max(map(len, classes.parents)) == 1


@memo
def scaling(dataset: Dataset) -> Scaling:
    """Weights compare only between standardised features. Words stay a bag, as a rare one would be an outlier."""
    sample = dataset.feature_rows(np.arange(min(dataset.n_rows, 2000)))
    X = encoder_for(dataset, words_only=True).fit_transform(sample)
    return "auto" if sparse.issparse(X) or ((X == 0) | (X == 1) | np.isnan(X)).all(axis=0).mean() > 0.5 else "standard"


@memo
def training(problem: Problem, rows: np.ndarray) -> TrainingRows:
    """These rows as a selector takes them: with text as whole words, which a reader can make sense of."""
    return training_rows(problem, rows, scaling(problem.dataset), words_only=True)


def _shown(options: Settings, problem: Problem, rows: np.ndarray) -> TrainingRows:
    if isinstance(options, GlobalOptions):
        return training_rows(problem, rows, scaling(problem.dataset))
    return training(problem, rows)


@memo
def selection(problem: Problem, rows: np.ndarray, key: str, weighting: Weighting) -> tuple[Any, float]:
    """A selector fitted on these rows, which serves every share and learner, and the seconds that it took."""
    # Each fold draws its own random features, or a verdict against them would be about one lucky draw.
    seed = (problem.seed + (int(rows.sum()) if len(rows) < len(problem.live) else 0)) % 2**32
    selector, data = SELECTORS[key](matched_hierarchy(problem.dataset), weighting, seed), training(problem, rows)
    start = time.perf_counter()
    return selector.fit(data.X, data.labels), time.perf_counter() - start


def problem_of(dataset: Dataset, analysis: Analysis) -> Problem:
    """`hierarchy_problem`, refused where there is no hierarchy or nothing to learn from."""
    matched_hierarchy(dataset)
    problem = hierarchy_problem(dataset, analysis)
    problem.require_features()
    if not len(problem.live):
        raise DataError("No row of this dataset has a known class.")
    return problem


def _selected(options: TopDownOptions, problem: Problem, rows: np.ndarray) -> tuple[Any, float]:
    if options.selector is None:
        return None, 0.0
    weighting = options.weighting
    if options.paper_lam:
        weighting = PRESETS["Paper, trees" if is_tree(matched_hierarchy(problem.dataset)) else "Paper, DAGs"]
    selector, seconds = selection(problem, rows, options.selector, weighting)
    return FrozenEstimator(selector), seconds


def _top_down(options: TopDownOptions, problem: Problem, rows: np.ndarray) -> TopDownClassifier:
    selector = _selected(options, problem, rows)[0]
    return TopDownClassifier(matched_hierarchy(problem.dataset), selector, options.keep, options.learner)


def _top_down_outcome(problem: Problem, method: Method, split: Split) -> Outcome:
    """Every share and learner uses one selection, and each is charged its full time."""
    _check_size(problem, split)
    with step(0, 0.5):
        seconds = _selected(method.settings, problem, split[0])[1]
    with step(0.5, 1):
        outcome = run_trial(problem, method, split)
    return replace(outcome, metrics=outcome.metrics | {"seconds": outcome.metrics["seconds"] + seconds})


def _global(options: GlobalOptions, problem: Problem, rows: np.ndarray) -> GlobalClassifier:
    classes = matched_hierarchy(problem.dataset)
    return GlobalClassifier(classes, options.learner, goal=options.goal, random_state=problem.seed)


def _check_size(problem: Problem, split: Split) -> None:
    rows, classes = len(split[1]), len(matched_hierarchy(problem.dataset).names)
    if rows * classes > MOST_SCORED_CELLS:
        raise TooLarge(
            f"Scoring takes at most {MOST_SCORED_CELLS:,} test rows × classes, and this has {rows:,} × {classes:,}. "
            "Use a sample of the rows.",
            rows=MOST_SCORED_CELLS // classes,
        )


def _score(trial: Trial) -> dict[str, float]:
    classes, truth = matched_hierarchy(trial.problem.dataset), trial.problem.dataset.labels.select(trial.split[1])
    per_row = pd.DataFrame(hierarchical_row_scores(truth, sparse.csr_array(trial.on), classes))
    return per_row.mean().to_dict() | {"auprc": hierarchical_auprc(truth, trial.probabilities, classes)}


def _selecting(key: str, title: str, weighting: Callable[[Weighting], Weighting] = lambda _: Weighting()) -> Method:
    """A top-down classifier on this selector's features. `weighting` keeps the part of the page's that it uses."""

    def options(analysis: Analysis) -> TopDownOptions:
        page = analysis.hierarchy
        return TopDownOptions(learner=page.learner, selector=key, keep=page.keep, weighting=weighting(page.weighting))

    return Method(FAMILY, key, title, _top_down, options, _top_down_outcome, model_name=None)


def global_method(key: str, title: str, learner: str) -> Method:
    """One model for all classes, with this learner."""
    return Method(FAMILY, key, title, _global, lambda analysis: GlobalOptions(learner=learner, goal=analysis.goal))


def _fixed(key: str, title: str, rule: type[CommonestPath | BestFixedAnswer]) -> Method:
    return Method(FAMILY, key, title, lambda _, problem, __: rule(matched_hierarchy(problem.dataset)), model_name=None)


def _every_feature(analysis: Analysis) -> TopDownOptions:
    return TopDownOptions(learner=analysis.hierarchy.learner)


def method_of(key: str, settings: HierarchySettings) -> Method:
    """One of METHODS under the page's settings."""
    return BY_KEY[key].under(Analysis(hierarchy=settings))


FAMILY = Family(
    key="hierarchy",
    title="Hierarchies",
    metrics=HIERARCHICAL_METRICS,
    problem=problem_of,
    training=_shown,
    score=_score,
    needs_hierarchy=True,
)
METHODS = (
    replace(_selecting("hierasfc", "HierASFC", lambda weighting: weighting), model_name="topdown"),
    _selecting("fisher", "HierFisher"),
    _selecting("random", "Random features"),
    Method(FAMILY, "all", "All features", _top_down, _every_feature, _top_down_outcome, "topdown-all"),
    _selecting("hierfs", "Hier-FS (α = 0)", lambda weighting: weighting.replace(alpha=0)),
    _selecting("mrmr", "HierMRMR"),
    _selecting("fsnm", "HierFSNM", lambda weighting: weighting.replace(alpha=0)),
    _selecting("hirrfam", "HiRRfam-FS"),
    global_method("ceiling", "Kernel ridge", "kernel_ridge"),
    global_method("global", "Blend of learners", "auto"),
    _fixed("path", "Commonest path", CommonestPath),
    _fixed("fixed", "Best fixed answer", BestFixedAnswer),
)
BY_KEY = {method.key: method for method in METHODS}
TITLES = {method.key: method.title for method in METHODS}

PAPER = Protocol(
    about="Zhang, Lin, Zhang and Lü: six selectors that keep 20% of the features for a top-down linear SVM; "
    "λ = 10 on trees and 100 on DAGs, α = 0.01, ten reweighted steps; the published split where there is one.",
    methods=tuple(
        method_of(key, HierarchySettings()).changed(paper_lam=True)
        for key in ("fisher", "fsnm", "mrmr", "hierfs", "hirrfam", "hierasfc")
    ),
    evaluation=Evaluation(folds=5, held_back=0, keep_split=True),
)
