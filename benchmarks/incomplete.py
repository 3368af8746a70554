"""ILDLR's speed: `python -m benchmarks.incomplete`. Its accuracy, which takes longer: add `accuracy`."""

import sys
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from tqdm import tqdm

from benchmarks.common import best_time, files, in_fresh_process, print_table, traced_megabytes
from benchmarks.scale import generated
from mlcore import ILDLR, Dataset, load_sample, read_dataset
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.incomplete.methods import IncompleteMethod
from mlcore.analysis.incomplete.recovery import recover
from mlcore.analysis.incomplete.settings import Mask
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.evaluation.folds import split_off
from mlcore.incomplete.baselines import CPLST, BlankMeansNo, FastTag, RidgePerLabel
from mlcore.incomplete.masks import random_cells
from mlcore.incomplete.mlrgl import MLRGL
from mlcore.runtime.cache import forget

DESIGNED_ON = ("yeast", "cal500", "enron", "corel5k", "corel5k-sift")
OTHERS = ("scene", "genbase", "slashdot", "bibtex")


def flat(name: str) -> Dataset:
    return read_dataset(files(f"multilabel/{name}"), hierarchy=False)


def half_hidden(Y: np.ndarray) -> np.ndarray:
    return np.where(random_cells(Y, 0.5), np.nan, Y)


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
    def compute(name: str) -> None:
        forget()
        analysis = Analysis()
        recover(flat_problem(load_sample(name), analysis), analysis.incomplete.mask, analysis.incomplete.priors)

    rows = [{"Sample": name, "Seconds": best_time(partial(compute, name), 2)} for name in ("debian", "yeast")]
    print_table("The page's computation for a new mask", rows)


def growth() -> None:
    dataset = generated(100_000, 100, 30)
    X, Y = dataset.X, half_hidden(dataset.labels.dense())
    rows = []
    for method in (ILDLR, RidgePerLabel, BlankMeansNo, CPLST, FastTag, MLRGL):
        fits = [partial(method().fit, X[:n], Y[:n]) for n in (10_000, 100_000)]
        (few, many), (small, large) = map(best_time, fits), map(traced_megabytes, fits)
        times = {"10,000 rows (s)": few, "100,000 rows (s)": many, "Time ratio": many / few}
        rows.append({"Method": method.__name__, **times, "Memory ratio": large / small})
    print_table("Ten times the rows: 100 features, 30 labels, half hidden", rows)


def accuracy() -> None:
    rows = []
    for name in tqdm((*DESIGNED_ON, *OTHERS)):
        dataset, row = flat(name), {"Data": name}
        for kind in ("br", "ildlr"):
            method, runs = IncompleteMethod(kind=kind, mask=Mask()), []
            for seed in range(5):
                train, test = split_off(dataset.labels, 0.4, seed=seed)
                runs.append(method.evaluate(Problem(dataset, train, test, seed), train, test))
            means = pd.DataFrame(runs).mean()
            row |= {f"{method.title} {key}": f"{means[key]:.3f}" for key in ("hidden_ap", "micro_f1", "new_ap")}
        rows.append(row)
    print_table("Trained on 60% of the rows with half the cells hidden; mean of five splits and masks", rows)


if __name__ == "__main__":
    for part in [accuracy] if sys.argv[1:] == ["accuracy"] else [against_ridge, first_result, growth]:
        part()
