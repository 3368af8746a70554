"""Accuracy of chains: `python -m benchmarks.chains_accuracy [defaults] [exact] [probabilities] [paper] [--quick]`.

`--quick` uses one fold seed in place of five.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.chains import DATASETS
from benchmarks.common import load, print_table
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import chance, scoring
from mlcore.analysis.chains.methods import PAPER
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import Problem, flat_problem
from mlcore.analysis.study import run_study
from mlcore.chains.links.base import NO_CHAIN
from mlcore.evaluation.calibration import calibration_error
from mlcore.runtime.cache import forget

SEEDS = range(1 if "--quick" in sys.argv else 5)
EXACT_DATASETS = ("emotions", "yeast", "enron")


def problem(name: str, seed: int = 0) -> Problem:
    return flat_problem(load(f"multilabel/{name}"), Analysis(evaluation=PAPER.evaluation.replace(seed=seed)))


def averaged(measure: Callable[[Problem], dict[str, float]], names: Sequence[str], seeds: range) -> pd.DataFrame:
    """A row per dataset: the mean of each figure over the fold seeds."""
    rows = {}
    for name in names:
        rows[name] = pd.DataFrame([measure(problem(name, seed)) for seed in seeds]).mean()
        forget()
    return pd.DataFrame(rows).T.rename_axis("Data")


def defaults() -> None:
    tuned, plain = Setup(learner="kernel_ridge"), Setup(learner="kernel_ridge", tuned=False)

    def measure(folds: Problem) -> dict[str, float]:
        rules = {"No chain": "none", "Searched": "search", "GCC": "gcc", "NCC": "ncc"}
        return {
            "Ensemble": scoring.ensemble_scores(folds, tuned).mean(),
            **{title: scoring.scores(folds, tuned, rule).mean() for title, rule in rules.items()},
            "Random": chance.typical_orders(folds, tuned).scores.mean(),
            "Searched, plain rule": scoring.scores(folds, plain, "search").mean(),
            "Random, plain rule": chance.typical_orders(folds, plain).scores.mean(),
        }

    print_table("Overlap with kernel ridge", averaged(measure, DATASETS, SEEDS).reset_index())


def exact() -> None:
    def measure(setup: Setup, folds: Problem) -> dict[str, float]:
        alone = scoring.scores(folds, setup, "none").mean()
        return {
            "No chain": alone,
            "NCC gains": scoring.scores(folds, setup, "ncc").mean() - alone,
            "A random order gains": chance.typical_orders(folds, setup).scores.mean() - alone,
            "The ensemble gains": scoring.ensemble_scores(folds, setup).mean() - alone,
        }

    for learner, seeds in (("kernel_ridge", SEEDS), ("auto", range(1))):
        table = averaged(partial(measure, Setup(learner=learner, goal="exact_match")), EXACT_DATASETS, seeds)
        table.loc["mean"] = table.mean()
        print_table(f"Exact match as the goal, with {learner}", table.round(3).reset_index())


def probabilities() -> None:
    def measure(folds: Problem) -> dict[str, float]:
        found = []
        for fold in scoring.scorer(folds, Setup(learner="kernel_ridge")).folds:
            some, chances = fold.truth.any(axis=0), fold.probabilities()
            ranked = {
                "predict_proba": chances,
                "no chain": fold.run(NO_CHAIN).scores,
            }
            precisions = {
                f"Mean average precision, {title}": average_precision_score(fold.truth[:, some], scores[:, some])
                for title, scores in ranked.items()
            }
            found.append(precisions | {"Calibration error": calibration_error(np.asarray(fold.truth), chances)})
        return pd.DataFrame(found).mean().to_dict()

    print_table("Probabilities with kernel ridge", averaged(measure, DATASETS, range(1)).reset_index())


def paper() -> None:
    means = run_study([problem(name) for name in DATASETS], PAPER.methods).complete().summary()
    for metric in ("accuracy", "example_f1", "seconds"):
        print_table(f"The paper's comparison: {metric}", means[metric].unstack(sort=False).reset_index())


if __name__ == "__main__":
    studies = {"defaults": defaults, "exact": exact, "probabilities": probabilities, "paper": paper}
    for study in [name for name in sys.argv[1:] if name != "--quick"] or studies:
        studies[study]()
