"""Chains beside scikit-learn's ClassifierChain: `python -m benchmarks.chains [DATASET…]`."""

import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import gmean
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multioutput import ClassifierChain
from sklearn.svm import SVC

from benchmarks.common import load, print_table, timed
from mlcore import ChainClassifier, OrderScorer
from mlcore.evaluation.folds import fold_splits
from mlcore.features.preprocessing import preprocessing
from mlcore.learners.linalg import dense

DATASETS = ("emotions", "yeast", "enron", "slashdot", "cal500")
PEERS = {"ridge": RidgeClassifier(), "svm": SVC(C=100), "logistic": LogisticRegression()}


def measure(name: str) -> Iterator[dict[str, Any]]:
    dataset = load(f"multilabel/{name}")
    X, Y = preprocessing(dataset).fit_transform(dataset.features), dataset.Y.to_numpy(int)
    splits = fold_splits(Y)
    Y = Y[:, np.all([np.ptp(Y[train], axis=0) > 0 for train, _ in splits], axis=0)]
    order = np.random.default_rng(0).permutation(Y.shape[1]).tolist()
    # Sparse input is tried only where most cells are 0; elsewhere it is many times slower.
    forms = [dense(X), *([sparse.csr_matrix(dense(X))] if np.mean(dense(X) != 0) < 0.5 else [])]

    def fit_and_predict(model: Any, X: Any, folds: int = 1, budget: float = 1.0) -> tuple[float, np.ndarray]:
        parts = [(X[train], Y[train], X[test]) for train, test in splits[:folds]]
        return timed(lambda: np.vstack([model.fit(a, b).predict(c) for a, b, c in parts]), budget)

    def row(work: str, peer: float, ours: float, agreement: float) -> dict[str, Any]:
        times = {"scikit-learn (ms)": 1000 * peer, "Labelweave (ms)": 1000 * ours, "Times faster": peer / ours}
        return {"Work": work, "Data": name, **times, "Cells that agree": f"{agreement:.2%}"}

    for learner, estimator in PEERS.items():
        chain = ClassifierChain(estimator, order=order)
        runs = [fit_and_predict(chain, form) for form in forms]
        ours, predicted = fit_and_predict(ChainClassifier(learner, order, threshold=None), X)
        agreement = np.mean(predicted == runs[0][1])
        if agreement < 0.99:
            raise SystemExit(f"{learner} on {name} agrees with scikit-learn on only {agreement:.2%} of cells.")
        yield row(f"{learner} chain", min(seconds for seconds, _ in runs), ours, agreement)
        if learner == "ridge":
            fastest = forms[int(np.argmin([seconds for seconds, _ in runs]))]
            scorer = OrderScorer(X, Y, "ridge", cv=splits, threshold=None)
            refit = fit_and_predict(chain, fastest, len(splits))[0]
            agreement = np.mean(scorer.folds[0].run(order).on == runs[0][1])
            yield row("one more order", refit, timed(lambda: scorer.score(order))[0], agreement)  # noqa: B023


def main() -> None:
    warnings.simplefilter("ignore")
    table = pd.DataFrame([row for name in sys.argv[1:] or DATASETS for row in measure(name)])
    print_table("Chains against scikit-learn", table.sort_values("Work", kind="stable"))
    print_table("Geometric means", table.groupby("Work", as_index=False)["Times faster"].agg(gmean))
    yeast, rng = load("multilabel/yeast"), np.random.default_rng(0)
    scorer = OrderScorer(yeast.features, yeast.labels, preprocess=preprocessing(yeast))
    seconds = timed(lambda: [scorer.score(rng.permutation(len(scorer.names))) for _ in range(1000)])[0]
    print(f"\n1,000 random orders of the default chain on yeast: {seconds:.2f} s.")


if __name__ == "__main__":
    main()
