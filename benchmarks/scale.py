"""Chains on inputs that nothing was tuned to, and on many rows: `python -m benchmarks.scale [PART…]`."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import RidgeClassifier
from sklearn.multioutput import ClassifierChain

from benchmarks.common import best_time, in_fresh_process, load, print_table, timed
from mlcore import ChainClassifier, ChainEnsemble, Dataset, PairwiseRakel, cooccurrence, gcc_order, ncc_order
from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.chains import scoring
from mlcore.analysis.chains.entries import BR, NCC
from mlcore.analysis.chains.settings import Rule
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.method import training_rows
from mlcore.analysis.problem import flat_problem
from mlcore.data.labels import Labels
from mlcore.evaluation.folds import assign_folds
from mlcore.learners.linalg import dense

UNTUNED = (
    *(f"multilabel/{name}" for name in ("scene", "genbase", "bibtex", "corel5k")),
    "hierarchical/imclef07a",
    "hierarchical/gasch1_go",
    "tables/anuran",
)
MODELS = {
    "kernel ridge chain": ChainClassifier(),
    "ridge chain": ChainClassifier("ridge"),
    "logistic chain": ChainClassifier("logistic"),
    "searched order": ChainClassifier(order="search"),
    "LOCC-style": ChainClassifier(order="locc"),
    "ensemble": ChainEnsemble(),
    "pwRAkEL-style, ridge": PairwiseRakel("ridge"),
}


def generated(rows: int, features: int, labels: int) -> Dataset:
    """Labels that share hidden factors, only some of which the features show."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, features))
    factors = np.tanh(X[:, :10]) + 0.5 * rng.standard_normal((rows, 10))
    Y = factors @ rng.standard_normal((10, labels)) > rng.uniform(2, 5, labels)
    table = pd.DataFrame(X, copy=False).add_prefix("x")
    return Dataset("generated", table, Labels.of(sparse.csr_array(Y)), pd.RangeIndex(rows).astype(str))


def sparse_labels(rows: int, labels: int) -> sparse.csr_array:
    """About four labels a row, with Zipf frequencies."""
    rng, weights = np.random.default_rng(0), 1 / np.arange(1, labels + 1)
    cells = np.repeat(np.arange(rows), 4), rng.choice(labels, 4 * rows, p=weights / weights.sum())
    return sparse.csr_array((np.ones(4 * rows, bool), cells))


def default_chain() -> tuple[float, float]:
    problem = flat_problem(generated(100_000, 200, 50), Analysis(evaluation=Evaluation(held_back=0)))
    first = timed(lambda: scoring.scores(problem, Setup(), "ncc", Rule()), most=1)[0]
    return first, timed(lambda: scoring.scores(problem, Setup(), problem.dataset.labels.names), most=1)[0]


def large() -> Iterator[dict[str, Any]]:
    Y = sparse_labels(100_000, 100)
    yield {"Work": "Folds, 100,000 rows × 100 labels", "Seconds": best_time(lambda: assign_folds(Y))}
    groups = np.arange(100_000) // 2
    yield {"Work": "The same in 50,000 groups", "Seconds": best_time(lambda: assign_folds(Y, groups=groups))}
    many = sparse_labels(1_000_000, 200)
    for form, labels in (("sparse", many), ("a DataFrame", pd.DataFrame(many.toarray().astype(np.int8)))):
        seconds = best_time(lambda Y=labels: (cooccurrence(Y), gcc_order(Y), ncc_order(Y)))  # type: ignore[misc]
        yield {"Work": f"Co-occurrence, GCC and NCC, 1,000,000 × 200, {form}", "Seconds": seconds}
    (first, next_order), peak = in_fresh_process(default_chain)
    yield {"Work": "Default chain, 5 folds, 100,000 × 200 × 50", "Seconds": first, "Peak MB": peak}
    yield {"Work": "Each new order after that", "Seconds": next_order}


def fit_seconds(name: str, rows: int) -> float:
    dataset = generated(rows, 50, 20)
    return timed(lambda: MODELS[name].fit(dataset.features, dataset.labels).predict(dataset.features))[0]


def growth() -> Iterator[dict[str, Any]]:
    for name in MODELS:
        row: dict[str, Any] = {"Method": name}
        # A million rows take minutes, so only the three plain chains get them.
        for rows in (10_000, 100_000, 1_000_000)[: 3 if name.endswith("chain") else 2]:
            row[f"{rows:,}: s"], row[f"{rows:,}: MB"] = in_fresh_process(fit_seconds, name, rows)
        yield row


def untuned() -> Iterator[dict[str, Any]]:
    for folder in UNTUNED:
        yield _on_dataset(folder)


def _on_dataset(folder: str) -> dict[str, Any]:
    problem = flat_problem(load(folder), Analysis())
    first, scores = timed(lambda: scoring.references(problem, Setup(), Rule()), most=1)
    names, train = problem.dataset.labels.names, problem.splits[0][0]
    X, Y = training_rows(problem, train).X, problem.Y(train)
    Y = Y[:, np.ptp(Y, axis=0) > 0]
    peer = best_time(lambda: ClassifierChain(RidgeClassifier()).fit(X, Y).predict(X))
    if sparse.issparse(X) and peer < 5:
        peer = min(peer, best_time(lambda: ClassifierChain(RidgeClassifier()).fit(dense(X), Y).predict(dense(X))))
    return {
        "Data": folder.split("/")[1],
        "Labels": len(names),
        "Default chains, 5 folds (s)": first,
        "One more order (ms)": 1000 * best_time(lambda: scoring.scorer(problem, Setup()).evaluate(names)),
        "Ridge chain, times faster": peer
        / best_time(lambda: ChainClassifier("ridge", "file", None).fit(X, Y).predict(X)),
        "NCC accuracy": scores[NCC].mean(),
        "No chain": scores[BR].mean(),
    }


if __name__ == "__main__":
    parts = {"large": large, "untuned": untuned, "growth": growth}
    for part in sys.argv[1:] or parts:
        print_table(part.capitalize(), parts[part]())
