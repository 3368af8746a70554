"""The one runner of comparisons: datasets × methods × folds."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlcore.analysis import cluster
from mlcore.analysis.method import Method, evaluate
from mlcore.analysis.problem import Problem
from mlcore.data.errors import DataError
from mlcore.evaluation.significance import Difference, paired_difference
from mlcore.runtime.cache import do_not_keep, memo
from mlcore.runtime.progress import publish, report
from mlcore.runtime.threads import core_share, thread_stream

KEYS = ["dataset", "method", "fold"]


@dataclass(frozen=True)
class Study:
    """`cells` has a row per dataset, method key and fold: its metrics and "seconds", or else its "error"."""

    cells: pd.DataFrame
    titles: dict[str, str]

    @property
    def failures(self) -> pd.DataFrame:
        return self.cells.loc[self.cells["error"] != "", [*KEYS, "error"]]

    def means(self, statistic: str = "mean") -> pd.DataFrame:
        """The mean of each metric over the folds, or another statistic, indexed by dataset and method key."""
        return self.cells.drop(columns=["fold", "error"]).groupby(KEYS[:2], sort=False).agg(statistic)

    def summary(self, statistic: str = "mean") -> pd.DataFrame:
        """The same for people to read, with each method under its title."""
        return self.means(statistic).rename(index=self.titles, level="method")

    def difference(self, first: str, second: str, metric: str, higher_is_better: bool = True) -> Difference:
        """The paired difference between two methods, by key, in a study of one dataset."""
        folds = self.cells.pivot(index="fold", columns="method", values=metric)
        return paired_difference(folds[first], folds[second], higher_is_better)

    def complete(self) -> "Study":
        """This study, unless a cell failed: then that cell's error is raised."""
        if len(self.failures):
            raise DataError(self.failures["error"].iloc[0])
        return self


@memo
def run_study(problems: Sequence[Problem], methods: Sequence[Method]) -> Study:
    """Evaluate each method on each problem's folds. A failing cell is recorded and the rest go on.

    The study so far is published as cells finish.
    """
    plan = [(problem, method, fold) for problem in problems for method in methods for fold in _folds(problem)]
    done: dict[int, dict[str, Any]] = {}
    study = Study(pd.DataFrame(columns=[*KEYS, "error"]), {method.key: method.title for method in methods})
    if cluster.connected():
        finished = cluster.run_remotely(_remote_cell, plan)
    else:
        finished = thread_stream(lambda cell: _cell(*cell), plan)
    for position, outcome in finished:
        problem, method, fold = plan[position]
        scores = _failure(outcome) if isinstance(outcome, Exception) else outcome
        done[position] = {"dataset": problem.dataset.name, "method": method.key, "fold": fold, "error": ""} | scores
        study = Study(pd.DataFrame([done[i] for i in sorted(done)]), study.titles)
        publish(study)
        report(len(done) / len(plan), f"{len(done)} of {len(plan)} fits")
    if len(study.failures):
        do_not_keep()  # the cause, such as a shortage of memory, may pass
    return study


def _folds(problem: Problem) -> range:
    return range(1 if problem.published else problem.folds)


def _cell(problem: Problem, method: Method, fold: int) -> dict[str, Any]:
    try:
        return evaluate(problem, method, problem.splits[fold]).metrics
    except Exception as error:
        if not isinstance(error, DataError):
            logging.getLogger(__name__).exception("%s failed on %s", method.title, problem.dataset.name)
        return _failure(error)


def _remote_cell(problem: Problem, method: Method, fold: int) -> dict[str, Any]:
    """A worker runs as many cells at once as it has threads, so each keeps to one."""
    with core_share(1):
        return _cell(problem, method, fold)


def _failure(error: Exception) -> dict[str, Any]:
    cause = str(error) if isinstance(error, DataError) else f"{type(error).__name__}: {error}"
    return {"error": cause, "seconds": np.nan}
