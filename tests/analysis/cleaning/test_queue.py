"""The queue, its sentences, and what answering it does."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.cleaning import decisions, findings, queue
from mlcore.analysis.cleaning.audit import audit, first_scope, proposals, scope_of
from mlcore.analysis.cleaning.effect import before_and_after, effect
from mlcore.analysis.cleaning.mending import mended
from mlcore.analysis.cleaning.reasons import cell_facts
from mlcore.analysis.cleaning.settings import CleaningSettings, Mends
from mlcore.data.hierarchy import from_edges
from mlcore.data.labels import Labels
from mlcore.export.sections.cleaning import sections
from mlcore.incomplete.label_errors import label_errors
from tests.analysis.cleaning.files import NAMES, NOISY, TRUTH, X, tickets, weather, work_of
from tests.incomplete.planted import correlated_labels, with_mistakes

DATASET, START = work_of(tickets()).dataset, Analysis()


def search(dataset=DATASET, analysis=START):
    scope = scope_of(dataset, analysis)
    return audit(scope.problem, scope)


def answered(answers, origin="queue", analysis=START, dataset=DATASET):
    return decisions.with_answers(analysis, dataset, answers, origin)


def test_the_queue_is_label_errors_on_the_live_rows():
    found = search()
    rows, suspects = found.scope.rows, found.suspects
    expected = label_errors(X.round(3)[rows], NOISY[rows])
    assert len(rows) == 320 and suspects["chance"].is_monotonic_decreasing
    np.testing.assert_allclose(suspects["chance"], np.sort(expected[expected >= 0.1])[::-1], atol=1e-3)
    cells = suspects["row"], suspects["label"]
    assert np.array_equal(suspects["kind"] == "wrong", NOISY[cells] == 1)
    assert (NOISY != TRUTH)[cells][:20].mean() >= 0.8


def test_held_back_labels_reach_the_queue_only_if_asked_for():
    held = search().scope.problem.held_back
    flipped = NOISY.copy()
    flipped[held] = 1 - flipped[held]
    assert search(DATASET.with_labels(Labels.of(flipped, NAMES))).suspects.equals(search().suspects)
    assert search(analysis=START.changed("cleaning.held_back", True)).suspects["row"].isin(held).any()


def test_a_first_estimate_searches_a_sample_of_the_live_rows_and_says_so(monkeypatch):
    scope = search().scope
    assert first_scope(scope) is None and not findings.estimate(scope)
    monkeypatch.setattr("mlcore.analysis.cleaning.audit.ESTIMATE_ROWS", (100, 100))
    found = audit(scope.problem, first_scope(scope))
    assert found.suspects["row"].isin(scope.rows).all() and len(found.suspects)
    assert findings.estimate(found.scope) == "First estimate, from 100 of 320 rows. "


def test_on_thirty_rows_the_blanks_keep_their_ranking():
    found = search(work_of(weather()).dataset)
    blanks = found.suspects[found.suspects["kind"] == "blank"].set_index(["row", "label"])["chance"]
    assert blanks[0, 0] > 0.8 and blanks.get((1, 0), 0) < 0.2
    assert blanks.round(2).nunique() > 2


def test_filters_orders_skips_and_decisions_shape_the_queue():
    found = search()
    first, second, *_ = queue.suggested(DATASET, found.suspects)
    analysis = decisions.with_skip(answered([first]), *second[:2])
    left = queue.undecided(found, decisions.decision_table(DATASET, analysis))
    assert left.equals(found.suspects[1:])
    assert queue.offered(found, left, analysis.cleaning).equals(found.suspects[2:])
    wrong = queue.offered(found, left, CleaningSettings(show="wrong", label="refund"))
    assert len(wrong) and (NOISY[wrong["row"], 1] == 1).all() and set(wrong["label"]) == {1}
    by_row = queue.offered(found, left, CleaningSettings(order="row"))
    assert by_row["row"][: (left["chance"] >= 0.5).sum()].is_monotonic_increasing and len(by_row) == len(left)


def test_the_reasons_can_be_counted_from_the_file():
    found, told = search(), 0
    for cell in found.suspects.head(10).itertuples():
        others = np.setdiff1d(found.scope.rows, cell.row)
        facts = cell_facts(found, cell.row, cell.label)
        lines = findings.reasons(facts, NAMES).removeprefix("Elsewhere this label is on in ").rstrip(".").split("; ")
        assert lines[-1] == f"{NOISY[others, cell.label].sum():.0f} of the 319 other rows overall"
        for (k, on), line in zip(facts.beside, lines, strict=False):
            alike = others[NOISY[others, k] == on]
            which = f"{'with' if on else 'without'} “{NAMES[k]}”"
            assert line == f"{NOISY[alike, cell.label].sum():.0f} of the {len(alike)} other rows {which}"
            assert NOISY[cell.row, k] == on
            told += 1
        scaled = X.round(3) / X.round(3)[found.scope.rows].std(axis=0)
        nearest = others[np.argsort(np.square(scaled[others] - scaled[cell.row]).sum(axis=1))[:10]]
        assert facts.similar.on == NOISY[nearest, cell.label].sum()
    assert told


def test_a_decision_changes_no_label_until_it_is_applied_and_can_then_be_undone():
    row, label, on = queue.suggested(DATASET, search().suspects)[0]
    made = answered([(row, label, on)])
    assert mended(DATASET, made.cleaning.applied) is DATASET
    assert answered([(row, label, not on)], analysis=made) == made
    applied = decisions.with_all_applied(made)
    assert (mended(DATASET, applied.cleaning.applied).Y != DATASET.Y).sum(axis=None) == 1
    assert decisions.without(applied, [(row, label)]) == START


def test_version_one_decisions_are_pending_and_survive_the_next():
    old = Analysis(incomplete={"accepted": [("T1", "refund")], "rejected": [("T2", "praise")]})
    assert mended(DATASET, old.cleaning.applied) is DATASET
    new = answered([("T3", "refund", True)], analysis=old)
    table = decisions.decision_table(DATASET, new)
    assert table[["row", "on", "applied"]].to_numpy().tolist() == [
        ["T1", True, False],
        ["T2", False, False],
        ["T3", True, False],
    ]
    assert not new.incomplete.accepted


def test_an_answer_on_a_merged_label_holds_for_it_and_spares_its_parts():
    row = f"T{np.flatnonzero((NOISY[:, 0] == 0) & (NOISY[:, 1] == 1))[0]}"
    merged = START.changed("cleaning.applied", Mends(names=[("refund", "billing")]))
    kept, removed = (answered([(row, "billing", on)], analysis=merged) for on in (True, False))
    assert not decisions.decision_table(DATASET, kept)["changed"].any()
    assert mended(DATASET, decisions.all_mends(removed)).Y.loc[int(row[1:]), "billing"] == 0
    assert decisions.recent_hits(decisions.decision_table(DATASET, removed)) == (1, 1)


def test_only_single_answers_count_towards_the_hit_rate():
    answers, analysis = queue.suggested(DATASET, search().suspects), START
    for k, (row, label, on) in enumerate(answers[:25]):
        analysis = answered([(row, label, on == (k % 4 > 0))], analysis=analysis)
    table = decisions.decision_table(DATASET, answered(answers[25:40], "bulk", analysis))
    assert findings.hits(*decisions.recent_hits(table)) == "15 of the last 20 suggestions were right."
    assert findings.progress(table) == "33 changes in 40 decisions, none applied yet."


@pytest.mark.parametrize(
    ("cells", "decided", "says"),
    [
        ([], False, "No cell that was searched has a chance of 10% or more of being a mistake."),
        ([("wrong", 0.2)], True, "Probably no mistake remains in the 1 suspect cell."),
        ([("blank", 0.9)], False, "About 1 mistake is probably in the 1 suspect cell: 1 blank that is on."),
        (
            [("wrong", 0.4), ("blank", 0.4), ("forgotten", 0.4)],
            False,
            "About 1 mistake is probably among the 3 suspect cells.",
        ),
        (
            [("wrong", 0.9)] * 2 + [("forgotten", 0.6)],
            True,
            "probably remain among the 3 suspect cells: 1 forgotten label, 2 wrong",
        ),
    ],
)
def test_the_finding_at_its_edges(cells, decided, says):
    assert says in findings.remaining(pd.DataFrame(cells, columns=["kind", "chance"]), decided)


def test_unlabelled_rows_are_proposed_least_certain_first_but_not_those_that_would_be_held_back():
    dataset = DATASET.with_labels(Labels.of(np.where(np.arange(400)[:, None] < 100, np.nan, NOISY), NAMES))
    scope = scope_of(dataset, START)
    found = proposals(scope.problem, scope, "micro_f1")
    assert set(found.rows) == set(range(100)) - set(search().scope.problem.held_back)
    sure = np.abs(found.chances - 0.5).mean(axis=1)
    assert sure[:20].mean() < sure[-20:].mean() - 0.05
    assert (np.take_along_axis(TRUTH[found.rows], found.labels, axis=1) == found.on).mean() > 0.6
    row = dataset.row_names[found.rows[0]]
    for labels in ([], ["refund", "praise"]):
        analysis = decisions.with_row(START, dataset, row, labels)
        assert mended(dataset, decisions.all_mends(analysis)).Y.loc[found.rows[0]].to_dict() == {
            name: name in labels for name in NAMES
        }
        assert queue.offered_rows(dataset, found, decisions.decision_table(dataset, analysis), START.cleaning)[0] == 1
    assert decisions.without(analysis, [(row, "praise")]) == START


def test_a_parent_that_repeats_its_children_does_not_hide_their_mistakes():
    graph = from_edges([(f"above {name}", name) for name in NAMES], NAMES)
    labels = Labels.of(np.c_[NOISY, NOISY], [*NAMES, *(f"above {name}" for name in NAMES)])
    found = search(replace(DATASET, labels=labels, hierarchy=graph)).suspects
    assert found["label"].max() < 6 and (NOISY != TRUTH)[found["row"], found["label"]][:20].mean() >= 0.8


def test_true_mends_help_and_the_held_back_rows_keep_the_answers_of_the_file():
    problem = search().scope.problem
    spoilt = TRUTH.copy()
    spoilt[problem.live, :4] = 1 - spoilt[problem.live, :4]
    dataset = DATASET.with_labels(Labels.of(spoilt, NAMES))
    mends = answered([(f"T{i}", NAMES[j], TRUTH[i, j] == 1) for i in problem.live for j in range(4)], "bulk")
    found = effect(*before_and_after(dataset, mends), "hamming_loss")
    assert found.after < found.before and "with your decisions is better" in findings.effect(found)
    flattering = answered([(f"T{i}", name, False) for i in problem.held_back for name in NAMES], "bulk", mends)
    assert effect(*before_and_after(dataset, flattering), "hamming_loss") == found


@pytest.mark.parametrize("group_size", [1, 10])
def test_decisions_that_only_trade_one_noise_for_another_are_not_said_to_help(group_size):
    verdicts = []
    for seed in range(20):
        groups, (features, truth, _) = np.arange(250) // group_size, correlated_labels(250, seed=seed)
        features = pd.DataFrame(features[groups] + 0.1 * X[:250]).add_prefix("x")
        first, second = (with_mistakes(truth[groups], 0.15, seed + k) for k in (100, 200))
        dataset = replace(
            DATASET.select(np.arange(250)), features=features, labels=Labels.of(first, NAMES), groups=groups
        )
        mends = answered([(f"T{i}", NAMES[j], second[i, j] == 1) for i, j in np.argwhere(first != second)], "bulk")
        verdicts.append(effect(*before_and_after(dataset, mends), "micro_f1").difference.verdict)
    assert verdicts.count("no clear difference") >= 17


@pytest.mark.parametrize("rows", [False, True])
def test_the_report_names_rows_only_if_asked(rows):
    found = sections(DATASET, answered([("T1", "refund", True)]), rows)
    assert [section.title for section in found] == ["Suspect labels", "Mended labels"]
    content = found[0].finding + found[1].finding + found[0].chart.table.to_csv()
    assert any(f"T{row}," in content for row in search().suspects["row"][:5]) == rows
