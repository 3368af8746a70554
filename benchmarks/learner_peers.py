"""What a notebook would use in place of the learners. Each gives scores for test rows, from training rows."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from benchmarks.learner_tasks import TEXTS, Task, task
from mlcore.runtime.threads import all_cores, thread_map

Rows = np.ndarray


def linear_svc(data: Task, train: Rows, test: Rows) -> np.ndarray:
    X, new = _tf_idf(data, train, test)

    def scores(y: np.ndarray) -> np.ndarray:
        return LinearSVC(C=0.25).fit(X, y).decision_function(new) if y.any() else np.full(len(test), -9.0)

    return np.array(thread_map(scores, data.Y[train].T)).T


def napkinxc(data: Task, train: Rows, test: Rows) -> np.ndarray:
    from napkinxc.models import PLT

    X, new = _tf_idf(data, train, test)
    scores = np.zeros((len(test), data.Y.shape[1]))
    with tempfile.TemporaryDirectory() as folder:
        model = PLT(folder, seed=0, threads=all_cores(), liblinear_c=4)
        model.fit(X.astype(np.float32), [np.flatnonzero(row).tolist() for row in data.Y[train]])
        for row, found in zip(scores, model.predict_proba(new.astype(np.float32), top_k=20), strict=True):
            row[[label for label, _ in found]] = [chance for _, chance in found]
    return scores


def fasttext(data: Task, train: Rows, test: Rows) -> np.ndarray:
    """The settings of its own tutorial for several labels a row."""
    from fasttext import train_supervised

    def spaced(rows: Rows) -> list[str]:
        return ["".join(c if c.isalnum() else f" {c} " for c in text.lower()) for text in data.texts(rows)]

    tags = [" ".join(f"__label__{j}" for j in np.flatnonzero(row)) for row in data.Y[train]]
    settings = {"lr": 0.5, "epoch": 25, "wordNgrams": 2, "bucket": 200_000, "dim": 50, "loss": "ova", "verbose": 0}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "train")).write_text("".join(map("{} {}\n".format, tags, spaced(train))))
        model = train_supervised(str(path), thread=all_cores(), **settings)
    scores = np.zeros((len(test), data.Y.shape[1]))
    for row, text in zip(scores, spaced(test), strict=True):
        for chance, label in model.f.predict(text + "\n", 20, 0.0, "strict"):  # the wrapper predates NumPy 2
            row[int(label.removeprefix("__label__"))] = chance
    return scores


def extra_trees(data: Task, train: Rows, test: Rows) -> np.ndarray:
    """All labels in one forest."""
    X = data.features.to_numpy(np.float32)
    forest = ExtraTreesRegressor(300, max_features="sqrt", n_jobs=-1, random_state=0)
    return forest.fit(X[train], data.Y[train]).predict(X[test])


def lightgbm(data: Task, train: Rows, test: Rows) -> np.ndarray:
    from lightgbm import LGBMClassifier

    X = data.features.to_numpy(np.float32)

    def scores(y: np.ndarray) -> np.ndarray:
        model = LGBMClassifier(n_estimators=200, learning_rate=0.05, colsample_bytree=0.3, verbose=-1, n_jobs=1)
        return model.fit(X[train], y).predict_proba(X[test])[:, 1] if y.any() else np.zeros(len(test))

    return np.array(thread_map(scores, data.Y[train].T)).T


PEERS: dict[str, Callable[[Task, Rows, Rows], np.ndarray]] = {
    "LinearSVC": linear_svc,
    "fastText": fasttext,
    "napkinXC": napkinxc,
    "Extra trees": extra_trees,
    "LightGBM": lightgbm,
}


def peers_of(name: str) -> list[str]:
    return list(PEERS)[:3] if name in TEXTS else list(PEERS)[3:]


def run_peer(peer: str, name: str) -> dict[str, float]:
    """Mean scores and seconds over the splits.

    Thresholds are tuned on a fifth of the training rows, or on three folds of a table. For macro-F1 the peer is
    credited with the better, on the test rows, of one threshold and one per label.
    """
    data, results = task(name), []
    for train, test in data.splits:
        start, cpu = time.perf_counter(), time.process_time()
        inner = list(KFold(5 if name in TEXTS else 3, shuffle=True, random_state=0).split(train))
        inner = inner[:1] if name in TEXTS else inner
        truth = np.vstack([data.Y[train[off]] for _, off in inner])
        held_out = np.vstack([PEERS[peer](data, train[kept], train[off]) for kept, off in inner])
        scores, micro = PEERS[peer](data, train, test), _best_threshold(truth, held_out)
        seconds = time.perf_counter() - start, time.process_time() - cpu
        grid = np.quantile(held_out, 1 - np.minimum(truth.mean() * np.geomspace(0.3, 4, 40), 1))
        macro = max(grid, key=lambda value: _macro_f1(truth, held_out > value))
        own = [_best_threshold(y, s) if y.sum() >= 5 else macro for y, s in zip(truth.T, held_out.T, strict=True)]
        micro_f1 = f1_score(data.Y[test], scores > micro, average="micro")
        results.append([micro_f1, *(_macro_f1(data.Y[test], scores > each) for each in (macro, own)), *seconds])
    micro_f1, shared, per_label, wall, cpu = np.mean(results, axis=0).tolist()
    return {"micro_f1": micro_f1, "macro_f1": max(shared, per_label), "seconds": wall, "cpu": cpu}


def _tf_idf(data: Task, train: Rows, test: Rows) -> tuple:
    union = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
    )
    return union.fit_transform(data.texts(train)), union.transform(data.texts(test))


def _macro_f1(truth: np.ndarray, on: np.ndarray) -> float:
    return float(np.mean(2 * (truth & on).sum(axis=0) / np.maximum(truth.sum(axis=0) + on.sum(axis=0), 1)))


def _best_threshold(truth: np.ndarray, scores: np.ndarray) -> float:
    """The threshold with the best F1 of all these cells together."""
    order = np.argsort(-scores, axis=None)
    f1 = truth.ravel()[order].cumsum() / (truth.sum() + np.arange(1, truth.size + 1))
    return float(scores.ravel()[order[f1.argmax() :][:2]].mean())
