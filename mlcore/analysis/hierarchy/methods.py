"""HierASFC, its baselines and controls as full pipelines."""

import time
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.hierarchy.settings import PRESETS, HierarchySettings, Weighting
from mlcore.analysis.method import Family, Fitted, Method, Protocol, prepared
from mlcore.analysis.problem import Problem, hierarchy_problem
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError, TooLarge
from mlcore.data.labels import Labels
from mlcore.data.matched_hierarchy import MatchedHierarchy
from mlcore.evaluation.hierarchical import HIERARCHICAL_METRICS, hierarchical_auprc, row_scores
from mlcore.hierarchical.filters import HierFisher, HierMRMR, RandomFeatures
from mlcore.hierarchical.global_model import HierarchicalKernelRidge
from mlcore.hierarchical.hierasfc import HierASFC
from mlcore.hierarchical.reweighted import HierFSNM, HiRRfamFS
from mlcore.hierarchical.topdown import TopDownClassifier
from mlcore.learners.preprocess import Scaling
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step

Kind = Literal["hierasfc", "fisher", "random", "all", "hierfs", "mrmr", "fsnm", "hirrfam", "ceiling"]
TITLES: dict[Kind, str] = {
    "hierasfc": "HierASFC",
    "fisher": "HierFisher",
    "random": "Random features",
    "all": "All features",
    "hierfs": "Hier-FS (α = 0)",
    "mrmr": "HierMRMR",
    "fsnm": "HierFSNM",
    "hirrfam": "HiRRfam-FS",
    "ceiling": "Kernel ridge ceiling",
}
PAPER_KINDS: tuple[Kind, ...] = ("fisher", "fsnm", "mrmr", "hierfs", "hirrfam", "hierasfc")
MOST_SCORED_CELLS = 100_000_000


@dataclass(frozen=True)
class Training:
    """Some rows as a model takes them, and the preprocessing that was fitted on them."""

    prepare: Pipeline
    X: Any
    labels: Labels


@dataclass(frozen=True)
class Outcome:
    """What a method made of some test rows: its classes for them, its scores per row, and its metrics."""

    predicted: sparse.csr_array
    per_row: pd.DataFrame
    metrics: dict[str, float]


class HierarchyMethod(Method):
    """One of TITLES. With `paper_lam`, λ is the paper's for the dataset's kind of hierarchy."""

    kind: Kind = "hierasfc"
    weighting: Weighting = Weighting()
    keep: float = 0.2
    learner: Literal["svm", "ridge"] = "svm"
    paper_lam: bool = False

    @classmethod
    def of(cls, kind: Kind, settings: HierarchySettings) -> "HierarchyMethod":
        """The method with only those settings that it depends on, so that no other change refits it."""
        used: dict[str, Any] = {}
        if kind != "ceiling":
            used["learner"] = settings.learner
        if kind not in ("ceiling", "all"):
            used["keep"] = settings.keep
        if kind in ("hierasfc", "hierfs", "fsnm"):
            used["weighting"] = settings.weighting if kind == "hierasfc" else settings.weighting.replace(alpha=0)
        return cls(kind=kind, **used)

    @property
    def title(self) -> str:
        return TITLES[self.kind]

    def fit(self, problem: Problem, rows: np.ndarray) -> Fitted:
        return self.timed_fit(problem, rows)[0]

    def timed_fit(self, problem: Problem, rows: np.ndarray) -> tuple[Fitted, float]:
        """The pipeline and the seconds that it took, counting a selection that was already there."""
        data, selector, seconds = training(problem, rows), None, 0.0
        if self.kind not in ("all", "ceiling"):
            weighting = self.weighting
            if self.paper_lam:
                weighting = PRESETS["Paper, trees" if is_tree(taxonomy(problem.dataset)) else "Paper, DAGs"]
            with step(0, 0.6):
                selector, seconds = selection(problem, rows, self.kind, weighting)
        start = time.perf_counter()
        with step(0.6 if selector else 0, 1):
            if self.kind == "ceiling":
                model = HierarchicalKernelRidge(taxonomy(problem.dataset), random_state=problem.seed)
                model.fit(data.X, data.labels, problem.groups(rows))
            else:
                frozen = selector and FrozenEstimator(selector)
                model = TopDownClassifier(taxonomy(problem.dataset), frozen, self.keep, self.learner)
                model.fit(data.X, data.labels)
        return Fitted(data.prepare, model, data.labels.names), seconds + time.perf_counter() - start

    def evaluate(self, problem: Problem, train: np.ndarray, test: np.ndarray) -> dict[str, float]:
        return outcome(problem, self, train, test).metrics


@memo
def taxonomy(dataset: Dataset) -> MatchedHierarchy:
    if dataset.hierarchy is None:
        raise DataError("This dataset's labels have no hierarchy.")
    return MatchedHierarchy.of(dataset.hierarchy, dataset.labels)


def is_tree(classes: MatchedHierarchy) -> bool:
    return max(map(len, classes.parents)) == 1


@memo
def scaling(dataset: Dataset) -> Scaling:
    """Weights compare only between standardised features. Words stay a bag, as a rare one would be an outlier."""
    X = dataset.encoder().fit_transform(dataset.feature_rows(np.arange(min(dataset.n_rows, 2000))))
    return "auto" if sparse.issparse(X) or ((X == 0) | (X == 1) | np.isnan(X)).all(axis=0).mean() > 0.5 else "standard"


@memo
def training(problem: Problem, rows: np.ndarray) -> Training:
    problem.require_features()
    return Training(*prepared(problem, rows, scaling(problem.dataset)), problem.dataset.labels.select(rows))


@memo
def selection(problem: Problem, rows: np.ndarray, kind: Kind, weighting: Weighting) -> tuple[Any, float]:
    """A selector fitted on these rows, which serves every share and learner, and the seconds that it took."""
    classes, data = taxonomy(problem.dataset), training(problem, rows)
    selector = {
        "hierasfc": HierASFC(classes, **dict(weighting)),
        "hierfs": HierASFC(classes, **dict(weighting.replace(alpha=0))),
        "fisher": HierFisher(classes),
        "mrmr": HierMRMR(classes),
        "fsnm": HierFSNM(classes, lam=weighting.lam, lam_share=weighting.lam_share),
        "hirrfam": HiRRfamFS(classes),
        "random": RandomFeatures(classes, random_state=problem.seed),
    }[kind]
    start = time.perf_counter()
    return selector.fit(data.X, data.labels), time.perf_counter() - start


@memo
def outcome(problem: Problem, method: HierarchyMethod, train: np.ndarray, test: np.ndarray) -> Outcome:
    classes, truth = taxonomy(problem.dataset), problem.dataset.labels.select(test)
    if len(test) * len(classes.names) > MOST_SCORED_CELLS:
        raise TooLarge(
            f"Scoring takes at most {MOST_SCORED_CELLS:,} test rows × classes, and this has {len(test):,} × "
            f"{len(classes.names):,}. Use a sample of the rows.",
            rows=MOST_SCORED_CELLS // len(classes.names),
        )
    with step(0, 0.85):
        fitted, seconds = method.timed_fit(problem, train)
    start = time.perf_counter()
    with step(0.85, 1):
        on, scores = fitted.model.label(fitted.prepare.transform(problem.dataset.feature_rows(test)))
    seconds += time.perf_counter() - start
    predicted = sparse.csr_array(on)
    per_row = pd.DataFrame(row_scores(truth, predicted, classes))
    metrics = per_row.mean().to_dict() | {"auprc": hierarchical_auprc(truth, scores, classes), "seconds": seconds}
    return Outcome(predicted, per_row, metrics)


def problem_of(dataset: Dataset, analysis: Analysis) -> Problem:
    """`hierarchy_problem`, refused where there is no hierarchy or nothing to learn from."""
    taxonomy(dataset)
    problem = hierarchy_problem(dataset, analysis)
    problem.require_features()
    if not len(problem.live):
        raise DataError("No row of this dataset has a known class.")
    return problem


def _methods(analysis: Analysis) -> dict[str, Method]:
    return {kind: HierarchyMethod.of(kind, analysis.hierarchy) for kind in TITLES}


def _models(dataset: Dataset, analysis: Analysis) -> dict[str, Method]:
    if dataset.hierarchy is None:
        return {}
    kinds: dict[str, Kind] = {"topdown": "hierasfc", "topdown-all": "all", "ceiling": "ceiling"}
    return {name: HierarchyMethod.of(kind, analysis.hierarchy) for name, kind in kinds.items()}


FAMILY = Family(
    key="hierarchy",
    title="Hierarchies",
    metrics=HIERARCHICAL_METRICS,
    problem=problem_of,
    methods=_methods,
    models=_models,
    paper=Protocol(
        about="Zhang, Lin, Zhang and Lü: six selectors that keep 20% of the features for a top-down linear SVM; "
        "λ = 10 on trees and 100 on DAGs, α = 0.01, ten reweighted steps; the published split where there is one.",
        methods=tuple(HierarchyMethod(kind=kind, paper_lam=True) for kind in PAPER_KINDS),
        evaluation=Evaluation(folds=5, held_back=0, keep_split=True),
    ),
)
