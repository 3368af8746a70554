"""ILDLR's speed: `python -m benchmarks.incomplete`. Or name parts: accuracy, small, glasso, first_result."""

import sys
import time
import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import covariance
from sklearn.linear_model import Ridge
from tqdm import tqdm

from benchmarks.common import best_time, files, in_fresh_process, load, print_table, traced_megabytes
from mlcore import ILDLR, Dataset, load_sample, read_dataset
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.incomplete.recovery import first_estimate, is_slow, recover
from mlcore.analysis.incomplete.settings import Mask, Priors
from mlcore.analysis.problem import flat_problem
from mlcore.evaluation.folds import split_off
from mlcore.evaluation.metrics import flat_score, pooled_average_precision
from mlcore.features.preprocessing import preprocessing
from mlcore.incomplete.baselines import CPLST, BlankMeansNo, FastTag, RidgePerLabel
from mlcore.incomplete.glasso import graphical_lasso
from mlcore.incomplete.masks import random_cells
from mlcore.incomplete.mlrgl import MLRGL
from mlcore.runtime.cache import forget

DESIGNED_ON = ("yeast", "cal500", "enron", "corel5k", "corel5k-sift")
OTHERS = ("scene", "genbase", "slashdot", "bibtex")
SMALL_TABLES = ((150, 5, 5, 0), (300, 10, 6, 0), (300, 10, 6, 0.4), (300, 20, 15, 0.4), (500, 30, 8, 0.3))
LARGE = (
    *(f"multilabel/{name}" for name in ("enron", "slashdot", "bibtex", "corel5k", "corel5k-sift")),
    *(f"text/{name}" for name in ("netflix", "goemotions", "cooking")),
    "hierarchical/imclef07a",
    "tables/anuran",
)


def flat(name: str) -> Dataset:
    return read_dataset(files(f"multilabel/{name}"), hierarchy=False)


def half_hidden(Y: np.ndarray, seed: int = 0) -> np.ndarray:
    return np.where(random_cells(Y, 0.5, seed), np.nan, Y)


def sift() -> tuple[np.ndarray, np.ndarray]:
    dataset = flat("corel5k-sift")
    train = dataset.split == "train"
    return np.asarray(dataset.X)[train], half_hidden(dataset.labels.dense()[train])


def fit_sift() -> float:
    return best_time(partial(ILDLR().fit, *sift()))


def against_ridge() -> None:
    X, Y = sift()
    peer = best_time(lambda: [Ridge().fit(X[y == y], y[y == y]) for y in Y.T])
    ours, megabytes = in_fresh_process(fit_sift)
    row = {"Ridge per label (s)": peer, "ILDLR, tuned (s)": ours, "Ratio": peer / ours, "Process peak (MB)": megabytes}
    print_table("corel5k-sift, half the cells hidden", [row])


def first_result() -> None:
    rows = []
    for name in ("debian", "yeast", *LARGE):
        problem = flat_problem(load(name) if "/" in name else load_sample(name), Analysis())
        forget()
        slow, start, started = is_slow(problem), time.perf_counter(), time.process_time()
        (first_estimate if slow else recover)(problem, Mask(), Priors())
        times = {"Seconds": time.perf_counter() - start, "CPU seconds": time.process_time() - started}
        rows.append({"Data": name.rpartition("/")[2], "Result": "first estimate" if slow else "all rows", **times})
    print_table("The computation behind the page's first result", rows)


def growth() -> None:
    X, Y = weakly_related(100_000, 100, 30, 1.0, 0)
    Y = half_hidden(Y)
    rows = []
    for method in (ILDLR, RidgePerLabel, BlankMeansNo, CPLST, FastTag, MLRGL):
        fits = [partial(method().fit, X[:n], Y[:n]) for n in (10_000, 100_000)]
        (few, many), (small, large) = map(best_time, fits), map(traced_megabytes, fits)
        times = {"10,000 rows (s)": few, "100,000 rows (s)": many, "Time ratio": many / few}
        rows.append({"Method": method.__name__, **times, "Memory ratio": large / small})
    print_table("Ten times the rows: 100 features, 30 labels, half hidden", rows)


def scores(X: Any, Y: np.ndarray, train: np.ndarray, test: np.ndarray, seed: int) -> pd.Series:
    """BR and ILDLR with half of the training cells hidden: on those cells, and on the test rows."""
    shown, found = half_hidden(Y, seed)[train], {}
    for title, method in {"BR": RidgePerLabel, "ILDLR": ILDLR}.items():
        model = method(random_state=seed).fit(X[train], shown)
        answers = np.where(np.isnan(shown), Y[train], np.nan)
        found[f"AP, hidden cells: {title}"] = pooled_average_precision(answers, model.complete(X[train], shown))
        found[f"Micro-F1, new rows: {title}"] = flat_score(Y[test], model.predict(X[test]), "micro_f1")
        found[f"AP, new rows: {title}"] = pooled_average_precision(Y[test], model.predict_proba(X[test]))
    return pd.Series(found).sort_index()


def mean_scores(runs: list[pd.Series]) -> dict[str, str]:
    return {str(name): f"{value:.3f}" for name, value in pd.DataFrame(runs).mean().items()}


def accuracy() -> None:
    rows = []
    for name in tqdm((*DESIGNED_ON, *OTHERS)):
        dataset, runs = flat(name), []
        for seed in range(5):
            train, test = split_off(dataset.labels, 0.4, seed=seed)
            X = preprocessing(dataset, words_only=True).fit(dataset.feature_rows(train)).transform(dataset.features)
            runs.append(scores(X, dataset.labels.dense(), train, test, seed))
        rows.append({"Data": name, **mean_scores(runs)})
    print_table("Trained on 60% of the rows with half the cells hidden; mean of five splits and masks", rows)


def weakly_related(rows: int, features: int, labels: int, shared: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """`shared` is the weight of two causes that the features do not show, beside noise of weight 1."""
    rng = np.random.default_rng(seed)
    X, causes = rng.normal(size=(rows, features)), rng.normal(size=(rows, 2))[:, np.arange(labels) % 2]
    latent = 1.2 * X @ rng.normal(size=(features, labels)) / features**0.5 + shared * causes
    return X, 1.0 * (latent + rng.normal(size=latent.shape) > rng.uniform(0.3, 2, labels))


def small() -> None:
    rows, seeds = [], range(100, 130)
    for count, features, labels, shared in SMALL_TABLES:
        train, test = np.split(np.arange(count + 1000), [count])
        tables = (weakly_related(count + 1000, features, labels, shared, seed) for seed in seeds)
        runs = [scores(X, Y, train, test, seed) for (X, Y), seed in zip(tables, seeds, strict=True)]
        rows.append({"Data": f"{count} × {features} features × {labels} labels, shared {shared}", **mean_scores(runs)})
    birds, runs = flat("birds"), []
    for seed in seeds:
        train, test = np.split(np.random.default_rng(seed).permutation(birds.n_rows), [300])
        runs.append(scores(birds.X, birds.labels.dense(), train, test, seed))
    print_table(
        "Small tables, half hidden; mean of 30 draws", [*rows, {"Data": "300 rows of birds", **mean_scores(runs)}]
    )


def glasso() -> None:
    """On the labels' correlations, with the priors that ILDLR starts from. ILDLR needs a solver that never fails."""
    rows = []
    for name in ("multilabel/yeast", "multilabel/cal500", "hierarchical/clef", "hierarchical/eisen_fun"):
        Y = load(name).labels.dense()
        Y = Y[:, np.argsort(-Y.var(axis=0))[:175]]
        Y = Y[:, Y.var(axis=0) > 0]
        floor = max(Y.shape[1] / 2 / len(Y), 0.002)
        scatter, row = np.corrcoef(Y.T) + floor * np.eye(Y.shape[1]), {"Data": name, "Labels": Y.shape[1]}
        row["Ours (s)"] = best_time(partial(graphical_lasso, scatter, floor / 10, tol=0.002))
        try:
            with warnings.catch_warnings(action="ignore"):
                theirs = partial(covariance.graphical_lasso, scatter, floor / 10, tol=0.002 * len(scatter))
                row["scikit-learn (s)"] = best_time(theirs)
        except FloatingPointError:
            row["scikit-learn (s)"] = "fails"
        rows.append(row)
    print_table("The graphical lasso", rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, small, glasso, first_result)}
    for part in [parts[name] for name in sys.argv[1:]] or [against_ridge, first_result, growth]:
        part()
