"""The data of the cleaning benchmark: six public sets, mistakes planted in them, and cleanlab's search for those."""

import time
import warnings
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, StandardScaler

from benchmarks.common import DATA, load

SETS = ("emotions", "yeast", "enron", "bibtex", "netflix", "goemotions")
LEAST_POSITIVES = 15
PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
TUNING_LABELS = 30


@cache
def matrices(name: str) -> tuple[Any, np.ndarray]:
    """The features, the same for every method, and the labels that have enough positives."""
    if name == "netflix":
        table = pd.read_csv(DATA / "text/netflix/netflix_titles.csv.gz")
        X, Y = _text(table["title"] + ". " + table["description"], table["listed_in"].str.split(", "))
    elif name == "goemotions":
        table = pd.read_csv(DATA / "text/goemotions/train.tsv.gz", sep="\t", header=None)
        X, Y = _text(table[0], table[1].str.split(","))
    else:
        dataset = load(f"multilabel/{name}")
        scaling = TfidfTransformer() if sparse.issparse(dataset.X) else StandardScaler()
        X, Y = scaling.fit_transform(dataset.X), dataset.labels.dense()
    return X, Y[:, Y.sum(axis=0) >= LEAST_POSITIVES].astype(float)


def _text(texts: pd.Series, tags: pd.Series) -> tuple[Any, np.ndarray]:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return words.fit_transform(texts), MultiLabelBinarizer().fit_transform(tags)


def planted(Y: np.ndarray, kind: str, rate: float) -> np.ndarray:
    """`Y` with `rate` of its 1s dropped.

    kind: "flips" adds to each label as many as it lost; "swaps" moves the 1 to the label that correlates
        most with its own, among those that are off in its row; "drops" adds none.
    """
    rng, noisy = np.random.default_rng(0), Y.copy()
    dropped = (Y == 1) & (rng.random(Y.shape) < rate)
    noisy[dropped] = 0
    if kind == "flips":
        for j, count in enumerate(dropped.sum(axis=0)):
            noisy[rng.permutation(np.flatnonzero(Y[:, j] == 0))[:count], j] = 1
    elif kind == "swaps":
        alike = np.corrcoef(Y.T)
        for i, j in np.argwhere(dropped):
            noisy[i, np.where(Y[i] + noisy[i] == 0, alike[j], -np.inf).argmax()] = 1
    return noisy


def cleanlab_suspicion(Y: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """One minus cleanlab's quality score of each cell."""
    from cleanlab.multilabel_classification.rank import get_label_quality_scores_per_class

    return 1 - np.asarray(get_label_quality_scores_per_class([np.flatnonzero(row).tolist() for row in Y], chances))


def cleanlab_search(X: Any, Y: np.ndarray) -> tuple[np.ndarray, float]:
    """cleanlab on five folds of tuned logistic regression, and its CPU seconds. Tuning is not timed."""
    from cleanlab.internal.multilabel_scorer import get_cross_validated_multilabel_pred_probs

    with warnings.catch_warnings(action="ignore"):
        model, folds = _logistic(_tuned_penalty(X, Y)), KFold(5, shuffle=True, random_state=0)
        start = time.process_time()
        chances = get_cross_validated_multilabel_pred_probs(X, Y.astype(int), clf=model, cv=folds)
        return cleanlab_suspicion(Y, chances), time.process_time() - start


def _logistic(penalty: float) -> OneVsRestClassifier:
    return OneVsRestClassifier(LogisticRegression(C=penalty, max_iter=300))


def _tuned_penalty(X: Any, Y: np.ndarray) -> float:
    """Up the grid while the log loss on a fifth of the rows falls."""
    labels = np.random.default_rng(0).permutation(Y.shape[1])[:TUNING_LABELS]
    X, new, Y, truth = train_test_split(X, Y[:, labels], test_size=0.2, random_state=0)
    losses: dict[float, float] = {}
    for penalty in PENALTIES[4:] if sparse.issparse(X) else PENALTIES:
        losses[penalty] = log_loss(truth.ravel(), _logistic(penalty).fit(X, Y).predict_proba(new).ravel())
        if losses[penalty] > min(losses.values()):
            break
    return min(losses, key=losses.__getitem__)
