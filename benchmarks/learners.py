"""From a file to labels, beside the peers: `python -m benchmarks.learners [PART…] [SET…]`.

Parts: targets (the default), probabilities, language, large and routines. Sets narrow the first three. If
LABELWEAVE_PEER_CACHE names a folder, the peers' results are kept there, with the times of their first run.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import linalg, sparse
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import euclidean_distances

from benchmarks.common import print_table
from benchmarks.learner_peers import peers_of, run_peer
from benchmarks.learner_tasks import TABLES, TEXTS, generated_texts, tag_cells, task
from mlcore import BinaryRelevance
from mlcore.data.kinds import ColumnKind
from mlcore.evaluation.calibration import calibration_error
from mlcore.evaluation.metrics import flat_score
from mlcore.evaluation.thresholds import tune_threshold
from mlcore.features.language_model import DEFAULT_MODEL, download_language_model
from mlcore.features.preprocessing import Preprocessor
from mlcore.learners.catalogue import fit_learner
from mlcore.learners.linalg import inverse_cholesky, squared_distances

GOALS = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}
Rows = Iterator[dict[str, Any]]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    gigabytes: float


def labelweave(*words: object) -> Cost:
    """Run the command from start to exit."""
    # A process inherits the peak memory of the one that starts it, so a small one stands between.
    starter = "import os, sys; _, s, u = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)\n"
    starter += "print(u.ru_utime + u.ru_stime, u.ru_maxrss); sys.exit(bool(s))"
    start = time.perf_counter()
    command = [sys.executable, "-c", starter, sys.executable, "-m", "mlcore.cli", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    cpu, kilobytes = map(float, done.stdout.split()[-2:])
    return Cost(time.perf_counter() - start, cpu, kilobytes / 1e6)


def predicted(features: pd.DataFrame, Y: Any, new: pd.DataFrame, goal: str) -> tuple[np.ndarray, Cost]:
    """The labels that `labelweave predict` gives the new rows. Texts have a column of tags, tables one per label."""
    names = [f"label_{j}" for j in range(Y.shape[1])]
    if sparse.issparse(Y):
        table = features.assign(tags=tag_cells(Y))
    else:
        table = pd.concat([features, pd.DataFrame(Y.astype(int), features.index, names)], axis=1)
    with tempfile.TemporaryDirectory() as folder:
        train, rows, out = (Path(folder, f"{name}.csv") for name in ("old", "new", "out"))
        table.to_csv(train, index=False)
        new.to_csv(rows, index=False)
        cost = labelweave("predict", train, rows, "--out", out, "--goal", goal)
        said = pd.read_csv(out, usecols=["predicted labels"], dtype=str, skip_blank_lines=False).iloc[:, 0]
    on = np.zeros((len(new), Y.shape[1]), bool)
    for row, cell in zip(on, said.fillna(""), strict=True):
        row[[int(name.rpartition("_")[2]) for name in cell.split(" | ") if name]] = True
    return on, cost


def targets(names: list[str]) -> Rows:
    """Each F1 as the goal, and the time from file to labels."""
    peer_result = joblib.Memory(os.environ.get("LABELWEAVE_PEER_CACHE"), verbose=0).cache(run_peer)
    for name in names:
        data, scores, costs = task(name), {goal: [] for goal in GOALS}, []
        for train, test in data.splits:
            Y = sparse.csr_array(data.Y[train]) if name in TEXTS else data.Y[train]
            for goal in GOALS:
                on, cost = predicted(data.features.iloc[train], Y, data.features.iloc[test], goal)
                scores[goal].append(flat_score(data.Y[test], on, goal))
                costs.append((cost.seconds, cost.cpu))
        seconds, cpu = np.mean(costs, axis=0)
        ours = {goal: np.mean(each) for goal, each in scores.items()} | {"seconds": seconds, "cpu": cpu}
        for method, found in (
            {"Labelweave": ours} | {peer: peer_result(peer, name) for peer in peers_of(name)}
        ).items():
            f1s = {title: found[goal] for goal, title in GOALS.items()}
            yield {"Data": name, "Method": method, **f1s, "Seconds": found["seconds"], "CPU seconds": found["cpu"]}


def probabilities(names: list[str]) -> Rows:
    """Calibration error and ranking of `predict_proba` on the test rows."""
    for name in names:
        X, Y, new, truth = _first_split(name)
        chances = BinaryRelevance("auto").fit(X, Y).predict_proba(new)
        seen = truth.any(axis=0)
        precision = average_precision_score(truth[:, seen], chances[:, seen])
        yield {"Data": name, "Calibration error": calibration_error(truth, chances), "Mean AP": precision}


def language(names: list[str]) -> Rows:
    """The default language model on each text set's last text column."""
    download_language_model(DEFAULT_MODEL)
    for name in (name for name in names if name in TEXTS):
        for model in (None, DEFAULT_MODEL):
            kinds = {task(name).features.columns[-1]: ColumnKind(name="text", language_model=model)}
            X, Y, new, truth = _first_split(name, kinds)
            fit = fit_learner("auto", X, Y)
            scores = fit.model.predict(new)
            on = {goal: tune_threshold(Y, fit.held_out, goal=goal).apply(scores) for goal in GOALS}
            f1s = {title: flat_score(truth, on[goal], goal) for goal, title in GOALS.items()}
            yield {"Data": name, "Language model": model or "none", **f1s}


def large(names: list[str]) -> Rows:
    """Generated data: many texts, many labels and many columns."""
    for rows, labels in ((200_000, 1000), (30_000, 5000)):
        texts, Y = generated_texts(rows + 5000, labels)
        on, cost = predicted(texts[:rows], Y[:rows], texts[rows:], "micro_f1")
        score = flat_score(Y[rows:].toarray(), on, "micro_f1")
        work = f"predict, {rows:,} texts, {labels:,} tags"
        yield {"Work": work, **_columns(cost), "Micro-F1": score, "Tags given": int(on.any(axis=0).sum())}
    X = np.random.default_rng(0).standard_normal((5000, 20_000))
    table = pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(X[:, :10] + X[:, 10:20] > 1).add_prefix("label_"))
    with tempfile.TemporaryDirectory() as folder:
        table.to_parquet(path := Path(folder, "wide.parquet"))
        yield {"Work": "run, 5,000 × 20,000 numbers", **_columns(labelweave("run", path, "--out", Path(folder, "out")))}


def routines(names: list[str]) -> Rows:
    """Matrix routines in CPU milliseconds: the work, and the longest that it stalls another thread."""
    rng = np.random.default_rng(0)
    for n, dtype in ((1200, np.float32), (4000, np.float64)):
        X = rng.standard_normal((n, 100)).astype(dtype)
        A = X @ X.T + np.eye(n, dtype=dtype)
        invert = linalg.get_lapack_funcs("trtri", [A])
        pairs = {
            "inverse_cholesky": (
                lambda A=A: inverse_cholesky(A.copy()),
                lambda A=A, invert=invert: invert(linalg.cholesky(A.T, check_finite=False), overwrite_c=True),
            ),
            "squared_distances": (lambda X=X: squared_distances(X), lambda X=X: euclidean_distances(X, squared=True)),
        }
        for routine, (ours, theirs) in pairs.items():
            times = [*np.min([[*_work_and_stall(ours), *_work_and_stall(theirs)] for _ in range(3)], axis=0)]
            columns = dict(zip(("Ours", "Our stall", "Library", "Its stall"), times, strict=True))
            yield {"Routine": routine, "Rows": n, "Type": dtype.__name__, **columns}


def _work_and_stall(work: Callable[[], Any]) -> tuple[float, float]:
    thread, moments = threading.Thread(target=work), [time.process_time()]
    thread.start()
    while thread.is_alive():
        thread.join(0.002)
        moments.append(time.process_time())
    moments.append(time.process_time())
    return 1000 * (moments[-1] - moments[0]), 1000 * np.diff(moments).max()


def _first_split(name: str, kinds: dict[str, ColumnKind] | None = None) -> tuple[Any, np.ndarray, Any, np.ndarray]:
    data, preprocessor = task(name), Preprocessor(kinds=kinds)
    train, test = data.splits[0]
    X = preprocessor.fit_transform(data.features.iloc[train])
    return X, data.Y[train], preprocessor.transform(data.features.iloc[test]), data.Y[test]


def _columns(cost: Cost) -> dict[str, float]:
    return {"Seconds": cost.seconds, "CPU seconds": cost.cpu, "Peak GB": cost.gigabytes}


PARTS = {part.__name__: part for part in (targets, probabilities, language, large, routines)}

if __name__ == "__main__":
    sets = [word for word in sys.argv[1:] if word not in PARTS]
    for part in [PARTS[word] for word in sys.argv[1:] if word in PARTS] or [targets]:
        print_table(str(part.__doc__), part(sets or [*TEXTS, *TABLES]))
