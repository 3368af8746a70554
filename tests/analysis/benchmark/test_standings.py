from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.benchmark import findings
from mlcore.analysis.benchmark.plan import Plan, chosen_datasets, plan_benchmark
from mlcore.analysis.benchmark.settings import BenchmarkSettings
from mlcore.analysis.benchmark.standings import standings
from mlcore.analysis.catalogue import PAPERS
from mlcore.analysis.problem import flat_problem
from mlcore.analysis.study import Study
from mlcore.analysis.work import read_work, sample_work
from mlcore.figures.benchmark.standings import critical_difference_chart, scores_chart, trade_off_chart
from tests.export.examples import LABELS, READING, source, table, upload

METHODS = list("abcdef")


def made_up(datasets):
    """A study in which each method is worse, and quicker, than the one before it."""
    work = upload()
    problem = flat_problem(work.dataset, work.analysis)
    problems = tuple(replace(problem, dataset=replace(work.dataset, name=f"set {d}")) for d in range(datasets))
    cells = pd.DataFrame(
        {"dataset": f"set {d}", "method": name, "fold": fold, "error": "", "seconds": 6.0 - m}
        | {"accuracy": 0.9 - 0.1 * m + 0.01 * fold * (m + 1), "hamming_loss": 0.1 * m}
        for d in range(datasets)
        for m, name in enumerate(METHODS)
        for fold in range(5)
    )
    return Plan(problems, (), ()), cells


def result(plan, cells, **settings):
    return standings(
        plan, Study(cells, {key: key.upper() for key in METHODS}), Analysis(benchmark=BenchmarkSettings(**settings))
    )


def test_six_methods_on_six_datasets():
    found = result(*made_up(6))
    assert found.mean.at["set 0", "a"] == pytest.approx(0.92)
    assert found.spread.at["set 0", "a"] == pytest.approx(0.01 * np.std(range(5), ddof=1))
    assert "A ranks first over 6 datasets" in findings.ranks(
        found
    ) and "A is clearly better than D, E and F" in findings.ranks(found)
    assert "2.512" in critical_difference_chart(found).figure.to_json()
    assert trade_off_chart(found).table.loc["A", ["time", "score"]].tolist() == [1, 1]
    assert "6.0 times as long as the fastest, F" in findings.trade_off(found)
    assert len(scores_chart(found).table) == 36


def test_a_loss_ranks_the_lowest_first_against_the_chosen_control():
    found = result(*made_up(6), metric="hamming_loss", control="e")
    assert "E is clearly worse than A and B" in findings.ranks(found)
    assert found.trade_off().at["a", "score"] == 1


def test_one_dataset_is_judged_by_paired_folds():
    assert findings.ranks(result(*made_up(1))).startswith("A ranks first on set 0. A is better than B (+0.080")


def test_a_failed_fold_is_reported_and_its_dataset_is_not_ranked():
    plan, cells = made_up(3)
    cells.loc[0, ["error", "accuracy", "seconds"]] = "Too many rows.", np.nan, np.nan
    found = result(plan, cells)
    assert findings.failures(found) == ["A failed on set 0. Too many rows."]
    assert list(found.ranking.ranks.index) == ["set 1", "set 2"]
    assert found.mean.isna().sum().sum() == 1


@pytest.mark.parametrize("finished", [1, 5, 12, 35])
def test_an_unfinished_study_shows_only_whole_results(finished):
    plan, cells = made_up(2)
    found = result(plan, cells[:finished])
    assert found.mean.notna().sum().sum() == finished // 5
    assert (found.ranking is None) == (finished < 10)


def test_a_study_in_which_everything_failed():
    plan, cells = made_up(1)
    found = result(plan, cells[["dataset", "method", "fold"]].assign(error="No.", seconds=np.nan))
    assert found.ranking is None and len(found.failures) == 6


def test_the_plan_keeps_namesakes_apart_and_says_what_it_leaves_out():
    works = [upload(), upload(seed=1), read_work([source(table()[list(LABELS)], "bare.csv")], READING)]
    works[0].analysis = works[0].analysis.changed("benchmark.datasets", [work.key for work in works])
    plan = plan_benchmark(works[0], {work.key: work for work in works})
    assert [problem.dataset.name for problem in plan.problems] == ["days", "days (2)"]
    assert "bare is left out" in plan.refusals[0]


@pytest.mark.parametrize("key", PAPERS)
def test_a_preset_applies_the_papers_methods_and_folds(key):
    work = sample_work("planted_tree")
    work.analysis = work.analysis.replace(
        benchmark=BenchmarkSettings(family=key, paper=True, datasets=["planted_tree"])
    )
    plan, paper = plan_benchmark(work, {}), PAPERS[key]
    assert plan.methods == paper.methods
    assert plan.problems[0].folds == paper.evaluation.folds and not len(plan.problems[0].held_back)


def test_hierarchies_are_compared_only_on_data_that_has_one():
    work = upload()
    work.analysis = work.analysis.changed("benchmark.family", "hierarchy")
    assert chosen_datasets(work, {}) == ["debian_tree", "digits", "planted_tree", "planted_dag"]


def test_the_control_is_not_picked_by_its_score():
    plan, cells = made_up(6)
    cells["accuracy"] = 1 - cells["accuracy"]
    assert findings.ranks(result(plan, cells)).startswith("F ranks first") and result(plan, cells).control == "a"
