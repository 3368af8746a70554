"""Accuracy of chains: `python -m benchmarks.chains_accuracy [defaults] [paper]`."""

import sys

import numpy as np

from benchmarks.chains import DATASETS
from benchmarks.common import load, print_table
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import chance, scoring
from mlcore.analysis.chains.methods import PAPER
from mlcore.analysis.chains.settings import Scoring
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.analysis.study import run_study

SEEDS = range(5)


def problem(name: str, seed: int = 0) -> Problem:
    return flat_problem(load(f"multilabel/{name}"), Analysis(evaluation=PAPER.evaluation.replace(seed=seed)))


def defaults() -> None:
    rows, tuned, plain = [], Scoring(), Scoring(tuned_cut=False)
    for name in DATASETS:
        found = [
            {
                "Ensemble": scoring.ensemble_scores(folds, tuned).mean(),
                "No chain": scoring.scores(folds, tuned, "none").mean(),
                "Searched": scoring.scores(folds, tuned, "search").mean(),
                "GCC": scoring.scores(folds, tuned, "gcc").mean(),
                "NCC": scoring.scores(folds, tuned, "ncc").mean(),
                "Random": chance.random_accuracies(folds, tuned).mean(),
                "Searched, plain rule": scoring.scores(folds, plain, "search").mean(),
                "Random, plain rule": chance.random_accuracies(folds, plain).mean(),
            }
            for folds in (problem(name, seed) for seed in SEEDS)
        ]
        rows.append({"Data": name} | {key: float(np.mean([seed[key] for seed in found])) for key in found[0]})
    print_table("Example accuracy with kernel ridge, 5 folds, mean of fold seeds 0 to 4", rows)


def paper() -> None:
    means = run_study([problem(name) for name in DATASETS], PAPER.methods).complete().summary()
    for metric in ("accuracy", "example_f1", "seconds"):
        print_table(f"The paper's comparison: {metric}", means[metric].unstack(sort=False).reset_index())


if __name__ == "__main__":
    for study in sys.argv[1:] or ("defaults", "paper"):
        {"defaults": defaults, "paper": paper}[study]()
