"""Masks on a problem, the comparison, the review list and the report."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.incomplete import recovery
from mlcore.analysis.incomplete.comparison import compare, sweep, swept
from mlcore.analysis.incomplete.masking import masked
from mlcore.analysis.incomplete.methods import PAPER, TITLES, method_under
from mlcore.analysis.incomplete.relations import relations
from mlcore.analysis.incomplete.review import calibrated, completed_table, review
from mlcore.analysis.incomplete.settings import Mask, Priors
from mlcore.analysis.problem import flat_problem
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.export.sections.incomplete import sections
from mlcore.figures.incomplete.matrix import three_ways
from mlcore.samples.planted import TRUE_ORDER, planted_chain
from tests.incomplete.planted import correlated_labels

X, TRUTH, Y = correlated_labels(400, hidden=0.25)
NAMES = list("abcdef")


def problem_of(labels):
    rows = pd.Index([f"item-{i}" for i in range(len(X))])
    dataset = Dataset("planted", pd.DataFrame(X, columns=list("vwxyz")), Labels.of(labels, NAMES), rows)
    return flat_problem(dataset, Analysis())


FULL, GAPPY = problem_of(TRUTH), problem_of(Y)


@pytest.mark.parametrize("kind", TITLES)
def test_hidden_values_and_test_rows_cannot_reach_the_fit(kind):
    train, test = FULL.splits[0]
    unseen = masked(FULL, np.arange(len(X)), Mask()).scored
    unseen[test] = True
    method = method_under(kind, Mask())
    one, other = (
        method.fit(problem, train).model for problem in (FULL, problem_of(np.where(unseen, 1 - TRUTH, TRUTH)))
    )
    assert np.array_equal(one.coef_, other.coef_)
    assert np.array_equal(one.labeller_.threshold.value, other.labeller_.threshold.value)
    assert one.blank_threshold_ == other.blank_threshold_


def test_hidden_positives_become_zeros_and_every_zero_is_scored():
    labels = masked(GAPPY, GAPPY.live, Mask(kind="positives"))
    assert np.array_equal(np.isnan(labels.shown), np.isnan(labels.truth))
    assert np.array_equal(labels.scored, labels.shown == 0)
    assert (labels.shown == 1).sum() == pytest.approx((labels.truth == 1).sum() / 2, rel=0.15)


def test_cells_are_hidden_by_name_and_stale_names_are_passed_over():
    mask = Mask(kind="none", cells=(("item-7", "c"), ("gone", "a"), ("item-1", "gone")))
    assert np.argwhere(np.isnan(masked(FULL, np.arange(5, 20), mask).shown)).tolist() == [[2, 2]]


@pytest.mark.parametrize("kind", ["cells", "paper", "positives", "labels", "rows"])
def test_the_finding_and_the_chart_tell_what_was_recovered(kind):
    found = recovery.recover(GAPPY, Mask(kind=kind), Priors())
    truth, scores = found.labels.truth[found.labels.scored], found.scores[found.labels.scored]
    assert f"average precision is {average_precision_score(truth, scores):.3f}" in found.finding
    window = recovery.window(found, 10**6)
    assert window.truth.index[-1] == found.row_names[-1]
    marks = {trace.name: len(trace.x) for trace in three_ways(window).figure.data if trace.name}
    assert marks.get("false alarm", 0) == ((window.recovered == 1) & (window.truth == 0)).sum(axis=None)
    assert marks.get("missed", 0) == ((window.recovered == 0) & (window.truth == 1)).sum(axis=None)
    cell = window.telling_cell()
    assert recovery.reasons(found, cell).parts.sum().clip(0, 1) == pytest.approx(window.scores.loc[cell], abs=1e-4)


def test_direct_relations_are_the_planted_chain():
    found = recovery.recover(flat_problem(planted_chain(3000), Analysis()), Mask(share=0.3), Priors())
    links = relations(found, 0.12)
    assert set(map(frozenset, links.direct.edges)) == {frozenset(TRUE_ORDER[i : i + 2]) for i in range(4)}
    assert len(links.together.edges) > 4


def test_the_comparison_keeps_its_two_questions_apart():
    found = compare(FULL, Mask(), Priors(), ("br",))
    assert found.hidden_cells.startswith("ILDLR is better than BR")
    assert found.new_rows.startswith("No clear difference")
    assert "nothing to recover" in compare(FULL, Mask(kind="none"), Priors(), ()).hidden_cells


def test_recovery_falls_as_more_is_hidden():
    curve = sweep(FULL, swept(Mask(share=0.2)), Priors(), ()).means["hidden_ap", "ILDLR"]
    assert curve[0.1] > curve[0.5] > curve[0.9]


def test_the_papers_preset_has_each_method_under_each_mask():
    assert len({method.title for method in PAPER.methods}) == 20
    assert {(method.settings.mask.kind, method.settings.mask.k) for method in PAPER.methods} == {
        ("none", 1),
        *(("paper", k) for k in (1, 2, 3)),
    }


def test_the_review_finds_forgotten_ones_and_blanks_that_are_on():
    forgotten = (Y == 1) & (np.random.default_rng(0).random(Y.shape) < 0.1)
    found = review(problem_of(np.where(forgotten, 0, Y)), Priors())
    for kind, least in (("blanks", 0.9), ("zeros", 0.6)):
        head = found.lists[kind].head(25)
        assert TRUTH[head["Row"].str[5:].astype(int), head["Label"].map(NAMES.index)].mean() > least
        assert head["Probability"].is_monotonic_decreasing and head["Why"].str.contains("is on").any()


def test_blanks_are_on_about_as_often_as_the_review_says():
    said, truth = review(GAPPY, Priors()).probability[np.isnan(Y)], TRUTH[np.isnan(Y)]
    for band in (said < 0.2, (said >= 0.2) & (said < 0.7), said >= 0.7):
        assert said[band].mean() == pytest.approx(truth[band].mean(), abs=0.07)


def test_a_zero_is_scored_without_its_own_value(monkeypatch):
    monkeypatch.setattr("mlcore.analysis.incomplete.review.assign_folds", lambda Y, *_: np.arange(len(Y)) % 5)
    monkeypatch.setattr("mlcore.analysis.incomplete.review.calibrated", lambda scores, _: scores)
    flipped = TRUTH.copy()
    flipped[0, 0] = 1 - flipped[0, 0]
    one, other = (review.__wrapped__(problem, Priors()).probability[0] for problem in (FULL, problem_of(flipped)))
    assert one[0] == pytest.approx(other[0], abs=1e-6)
    assert abs(one[2] - other[2]) > 0.05


def test_calibration_recovers_a_known_curve():
    rng = np.random.default_rng(0)
    scores = rng.random((20_000, 5))
    assert np.abs(calibrated(scores, (rng.random(scores.shape) < scores**3).astype(float)) - scores**3).mean() < 0.01


def test_the_completed_table_marks_what_was_inferred_or_decided():
    labels = TRUTH.copy()
    labels[0] = [np.nan, np.nan, np.nan, 0, 0, 1]
    found = replace(review(GAPPY, Priors()), probability=np.tile([0.9, 0.1, 0.9, 0.9, 0.9, 0.1], (len(X), 1)))
    table = completed_table(problem_of(labels).dataset, found, (("item-0", "d"),), (("item-0", "c"),))
    assert table.loc["item-0"].tolist() == [1, 0, 0, 1, 0, 1, "a", "b", "d", "c"]
    assert np.array_equal(table[NAMES].iloc[1:].to_numpy(float), TRUTH[1:])


@pytest.mark.parametrize("rows", [False, True])
def test_the_report_names_rows_only_if_asked(rows):
    found = sections(GAPPY.dataset, Analysis().changed("incomplete.baselines", ("br",)), rows)
    charts = [section.chart for section in found if section.chart]
    content = [section.finding for section in found] + [
        chart.figure.to_json() + chart.table.to_csv() for chart in charts
    ]
    assert len(charts) >= 4
    assert any("item-" in part for part in content) == rows


def test_unrelated_labels_are_not_said_to_help_by_luck():
    findings = []
    for seed in range(10):
        noise = Labels.of(1.0 * (np.random.default_rng(seed).random((150, 5)) < 0.3), NAMES[:5])
        problem = flat_problem(replace(planted_chain(150), labels=noise), Analysis())
        findings.append(recovery.recover(problem, Mask(), Priors()).finding)
    assert sum("relations help" in finding for finding in findings) <= 1
    assert "relations help" in recovery.recover(FULL, Mask(), Priors()).finding


def test_a_label_that_is_only_ever_ticked_is_not_filled_in_as_on():
    ticks = np.where(TRUTH == 1, 1, np.nan)
    problem = problem_of(np.c_[ticks[:, :1], Y[:, 1:]])
    found = review(problem, Priors())
    table = completed_table(problem.dataset, found, (), ())
    assert table["a"].sum() == TRUTH[:, 0].sum() and table["b"].notna().all()
    assert "never recorded as off: “a”" in found.findings["blanks"]
    with pytest.raises(DataError, match="read blanks as off"):
        review(problem_of(ticks), Priors())
