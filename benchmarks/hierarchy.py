"""Times of HierASFC and the top-down classifier, beside scikit-learn and HiClass."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
from hiclass import LocalClassifierPerParentNode
from scipy.stats import gmean
from sklearn.linear_model import MultiTaskLasso
from sklearn.svm import LinearSVC

from benchmarks.common import best_time, load, print_table, traced_megabytes
from mlcore import HierASFC, TopDownClassifier
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.hierarchy.methods import problem_of, training
from mlcore.hierarchical.branches import branches
from mlcore.hierarchical.filters import HierFisher, HierMRMR
from mlcore.hierarchical.global_model import HierarchicalKernelRidge
from mlcore.hierarchical.reweighted import HierFSNM, HiRRfamFS
from mlcore.samples.planted_hierarchy import planted_tree

Row = dict[str, Any]


def published(name: str) -> tuple[nx.DiGraph, np.ndarray, Any, np.ndarray]:
    """The hierarchy, the standardised training rows with their labels, and the test rows."""
    problem = problem_of(load(f"hierarchical/{name}"), Analysis())
    data = training(problem, problem.live)
    test = data.prepare.transform(problem.dataset.feature_rows(problem.held_back))
    return problem.dataset.hierarchy, data.X, data.labels, test


def against_lasso(name: str) -> Row:
    """scikit-learn is handed each class's rows and λ, which HierASFC has to work out."""
    graph, X, Y, _ = published(name)
    ours = HierASFC(graph, alpha=0).fit(X, Y)
    named = {
        ours.hierarchy_.names[branch.node]: branch for branch in branches(ours.hierarchy_, ours.hierarchy_.close(Y))
    }

    def lasso() -> dict[str, np.ndarray]:
        return {
            node: MultiTaskLasso(lam / (2 * len(named[node].rows))).fit(X[named[node].rows], named[node].member).coef_.T
            for node, lam in ours.lam_.items()
        }

    def objective(weights: dict[str, np.ndarray]) -> float:
        total = 0.0
        for node, W in weights.items():
            outputs = X[named[node].rows] @ W
            total += np.square(outputs - outputs.mean(axis=0) - named[node].centred()).sum()
            total += ours.lam_[node] * np.linalg.norm(W, axis=1).sum()
        return total

    mine, theirs = (best_time(work, 4) for work in (lambda: HierASFC(graph, alpha=0).fit(X, Y), lasso))
    return {
        "Data": name,
        "Classes fitted": len(ours.lam_),
        "HierASFC, α = 0 (s)": mine,
        "MultiTaskLasso (s)": theirs,
        "Times faster": theirs / mine,
        "Our objective minus theirs": f"{objective(ours.coef_) - objective(lasso()):.1e}",
        "Default α (s)": best_time(lambda: HierASFC(graph).fit(X, Y), 3),
    }


def against_hiclass(name: str) -> Row:
    graph, X, Y, test = published(name)
    depth = np.array([len(nx.ancestors(graph, node)) for node in Y.names])

    def paths(on: Any) -> np.ndarray:
        found = np.full((on.shape[0], depth.max()), "", object)
        rows, columns = on.nonzero()
        found[rows, depth[columns] - 1] = np.array(Y.names)[columns]
        return found.astype(str)

    def ours() -> np.ndarray:
        return TopDownClassifier(graph).fit(X, Y).predict(test)

    def hiclass(jobs: int = 1, y: np.ndarray = paths(Y.on)) -> np.ndarray:  # noqa: B008
        return LocalClassifierPerParentNode(LinearSVC(), n_jobs=jobs).fit(X, y).predict(test)

    mine, theirs = best_time(ours, 2), min(best_time(partial(hiclass, jobs), 5, 2) for jobs in (1, 2))
    same = (paths(ours()) == hiclass()).all(axis=1).mean()
    return {
        "Data": name,
        "Ours (s)": mine,
        "HiClass (s)": theirs,
        "Times faster": theirs / mine,
        "Same path": f"{same:.1%}",
    }


def growth() -> Iterator[Row]:
    small, large = planted_tree(10_000), planted_tree(100_000)
    graph = small.hierarchy
    models = [
        *(selector(graph) for selector in (HierASFC, HierFisher, HierMRMR, HierFSNM, HiRRfamFS)),
        *(TopDownClassifier(graph, HierASFC(graph), learner=learner) for learner in ("svm", "ridge")),
        HierarchicalKernelRidge(graph),
    ]
    for model in models:
        fits = [partial(model.fit, np.ascontiguousarray(ds.X), ds.labels) for ds in (small, large)]
        times, peaks = [best_time(fit) for fit in fits], [traced_megabytes(fit) for fit in fits]
        yield {
            "Method": f"{type(model).__name__} {getattr(model, 'learner', '')}",
            "10,000 rows (s)": times[0],
            "100,000 rows (s)": times[1],
            "Time grows": times[1] / times[0],
            "Memory grows": peaks[1] / peaks[0],
        }


def main() -> None:
    rows = [against_lasso(name) for name in ("dd", "clef", "eisen_go")]
    print_table("Weights for every class", rows)
    print(f"\nGeometric mean: {gmean([row['Times faster'] for row in rows]):.2f} times faster.")
    print_table("Top-down fit and predict, all features", map(against_hiclass, ("clef", "imclef07a")))
    print_table("Ten times the rows", growth())


if __name__ == "__main__":
    main()
