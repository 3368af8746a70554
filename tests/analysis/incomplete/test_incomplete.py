"""Masks on a problem, the recovery, the comparison and the report."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.incomplete import cells, findings, recovery
from mlcore.analysis.incomplete.comparison import compare, confirm, sweep, swept
from mlcore.analysis.incomplete.masking import masked
from mlcore.analysis.incomplete.methods import PAPER, TITLES, method_under
from mlcore.analysis.incomplete.relations import LabelLinks, relations
from mlcore.analysis.incomplete.settings import Mask, Priors
from mlcore.analysis.problem import flat_problem
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DataError
from mlcore.data.kinds import ColumnKind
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
    hits = (found.model.turn_on(found.scores)[found.labels.scored] * truth).sum()
    assert f"finds {hits:.0f} of the {truth.sum():.0f} hidden cells that are on" in findings.recovered(found)
    assert f"average precision is {average_precision_score(truth, scores):.3f}" in findings.recovered(found)
    window = cells.window(found, 10**6)
    assert window.truth.index[-1] == found.row_names[-1]
    marks = {trace.name: len(trace.x) for trace in three_ways(window).figure.data if trace.name}
    assert marks.get("false alarm", 0) == ((window.recovered == 1) & (window.truth == 0)).sum(axis=None)
    assert marks.get("missed", 0) == ((window.recovered == 0) & (window.truth == 1)).sum(axis=None)
    cell = window.telling_cell()
    assert findings.cell_parts(cells.cell_score(found, cell)).sum() == pytest.approx(window.scores.loc[cell], abs=1e-4)


def test_direct_relations_are_the_planted_chain():
    found = recovery.recover(flat_problem(planted_chain(3000), Analysis()), Mask(share=0.3), Priors())
    links = relations(found, 0.12)
    assert set(map(frozenset, links.direct.edges)) == {frozenset(TRUE_ORDER[i : i + 2]) for i in range(4)}
    assert len(links.together.edges) > 4


def test_the_comparison_keeps_its_two_questions_apart():
    found = compare(FULL, Mask(), Priors(), ("br",), "micro_f1")
    assert "ILDLR is better than BR" in findings.contest(found.hidden_cells)
    assert "No clear difference" in findings.contest(found.new_rows)
    assert "nothing to recover" in findings.contest(
        compare(FULL, Mask(kind="none"), Priors(), (), "micro_f1").hidden_cells
    )


def test_recovery_falls_as_more_is_hidden():
    curve = sweep(FULL, swept(Mask(share=0.2)), Priors(), (), "micro_f1").means["hidden_ap", "ildlr"]
    assert curve[0.1] > curve[0.5] > curve[0.9]


def test_the_papers_preset_has_each_method_under_each_mask():
    assert len({method.title for method in PAPER.methods}) == 20
    assert {(method.settings.mask.kind, method.settings.mask.k) for method in PAPER.methods} == {
        ("none", 1),
        *(("paper", k) for k in (1, 2, 3)),
    }


@pytest.mark.parametrize("rows", [False, True])
def test_the_report_names_rows_only_if_asked(rows):
    found = sections(GAPPY.dataset, Analysis().changed("incomplete.baselines", ("br",)), rows)
    charts = [section.chart for section in found if section.chart]
    content = [section.finding for section in found] + [
        chart.figure.to_json() + chart.table.to_csv() for chart in charts
    ]
    assert len(charts) >= 4
    assert any("item-" in part for part in content) == rows


def test_a_label_recorded_only_where_on_is_named_and_a_table_of_them_is_refused():
    only_on = np.where(TRUTH == 1, 1, np.nan)
    found = recovery.recover(problem_of(np.c_[only_on[:, :1], Y[:, 1:]]), Mask(kind="none"), Priors())
    assert "learned as off: “a”" in findings.caveat(found)
    with pytest.raises(DataError, match="Read the blanks as off"):
        recovery.recover(problem_of(only_on), Mask(), Priors())


def test_real_relations_are_said_to_help_with_and_without_groups():
    grouped = flat_problem(replace(FULL.dataset, groups=np.arange(len(X)) // 8), Analysis())
    assert "relations help here" in findings.recovered(recovery.recover(FULL, Mask(), Priors()))
    assert "relations help in new groups" in findings.recovered(recovery.recover(grouped, Mask(), Priors()))


def test_hiding_positives_counts_only_those_as_hidden():
    small = flat_problem(FULL.dataset.select(np.arange(90)), Analysis())
    found = recovery.recover(small, Mask(kind="positives", share=0.1), Priors())
    hidden = ((found.labels.truth == 1) & (found.labels.shown == 0)).sum()
    assert 0 < hidden < 30 and f"of the {hidden} hidden cells that are on" in findings.recovered(found)
    assert f"among {(TRUTH[:90] == 0).sum()} cells that are off" in findings.recovered(found)
    nothing = recovery.recover(small, Mask(kind="positives", share=0), Priors())
    assert findings.recovered(nothing).startswith("Nothing is hidden") and not findings.caveat(nothing)


def test_a_cell_is_explained_by_the_category_that_its_row_has():
    kind = pd.Series(np.where(TRUTH[:, 0] == 1, "Movie", "TV Show"), dtype="category")
    dataset = replace(FULL.dataset, features=kind.to_frame("type"), kinds={"type": ColumnKind(name="category")})
    found = recovery.recover(flat_problem(dataset, Analysis()), Mask(), Priors())
    for row in found.problem.live[:8]:
        parts = findings.cell_parts(cells.cell_score(found, (f"item-{row}", "a")))
        assert [name for name in parts.index if name.startswith("type")] == [f"type = {kind[row]}"]
        assert (parts[f"type = {kind[row]}"] > 0) == (kind[row] == "Movie")


def test_a_first_estimate_says_what_it_is_and_shows_the_same_rows(monkeypatch):
    monkeypatch.setattr(recovery, "ESTIMATE_ROWS", 100)
    estimate, full = recovery.first_estimate(FULL, Mask(), Priors()), recovery.recover(FULL, Mask(), Priors())
    assert findings.recovered(estimate).startswith("First estimate, from 100 of 320 rows")
    assert cells.window(estimate, 200).shown.equals(cells.window(full, 200).shown)


def test_a_cell_hidden_by_hand_shows_before_the_next_fit():
    found = recovery.recover(FULL, Mask(kind="none"), Priors())
    cell = found.row_names[2], "c"
    assert cells.window(found.with_cells((cell,)), 1).inferred.stack().loc[lambda on: on].index.tolist() == [cell]


def test_the_held_back_rows_confirm_what_the_relations_add():
    hidden, new = confirm(FULL, Mask(), Priors(), ("br",), "hamming_loss")
    assert hidden.difference.verdict == "better"
    fitted = method_under("br", Mask(), goal="hamming_loss").fit(FULL, FULL.live)
    predicted = fitted.label(FULL.dataset.feature_rows(FULL.held_back))[0]
    assert new.theirs == pytest.approx((predicted != TRUTH[FULL.held_back]).mean())


@pytest.mark.parametrize(
    ("together", "direct", "says"),
    [
        ([], [], "No two labels correlate by 0.10 or more."),
        (["ab"], [], "1 pair of labels correlates by 0.10 or more. Once the features and the other labels are taken"),
        (["ab"], ["ab"], "it is still that strong. The strongest direct link is between “a” and “b” (+0.50)."),
        (["ab", "bc"], ["ab"], "1 of them is weaker than that."),
        (["ab", "bc"], [], "each is weaker than that."),
    ],
)
def test_the_sentence_on_links_at_its_edges(together, direct, says):
    graphs = [nx.empty_graph("abc"), nx.empty_graph("abc")]
    for graph, edges in zip(graphs, (direct, together), strict=True):
        graph.add_edges_from(map(tuple, edges), weight=0.5)
    assert says in findings.links(LabelLinks(*graphs, 0.1, 3))
