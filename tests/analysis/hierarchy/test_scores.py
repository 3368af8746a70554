"""Scores, mistakes and the paper's experiments, with their sentences."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlcore import DataError, HierASFC, hierarchical_f1, load_sample
from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.hierarchy import comparison, mistakes
from mlcore.analysis.hierarchy.findings import scores as verdicts
from mlcore.analysis.hierarchy.index import explored_problem, hierarchy_index
from mlcore.analysis.hierarchy.methods import FAMILY, METHODS, PAPER, matched_hierarchy, method_of
from mlcore.analysis.hierarchy.settings import HierarchySettings, Weighting
from mlcore.analysis.method import evaluate
from mlcore.analysis.study import run_study
from mlcore.data.labels import Labels
from mlcore.evaluation.significance import Difference
from mlcore.hierarchical.fixed import BestFixedAnswer, CommonestPath
from mlcore.runtime.progress import Monitor, watching
from mlcore.samples.planted_hierarchy import planted_dag, planted_tree
from tests.analysis.hierarchy import made
from tests.analysis.hierarchy.made import QUICK
from tests.hierarchical.cases import DIAMOND, closed, tangled


def test_the_share_and_the_learner_never_refit_the_weights(monkeypatch):
    problem = explored_problem(planted_tree(300, seed=7), QUICK)
    method = method_of("hierasfc", HierarchySettings())
    evaluate(problem, method, problem.splits[0])
    monkeypatch.setattr(HierASFC, "fit", None)
    few, more = (evaluate(problem, method.changed(keep=k, learner="ridge"), problem.splits[0]) for k in (0.02, 0.1))
    assert few.metrics["h_f1"] < more.metrics["h_f1"]


def test_mistakes_and_levels_worked_out_by_hand():
    ds = made.dataset(DIAMOND, [["c"], ["c"], ["c"], ["c"], ["e"], ["c", "e"]])
    said = closed(DIAMOND, [["c"], ["e"], ["a"], ["f"], ["e"], ["c", "d"]])
    found, index = mistakes.Routes(matched_hierarchy(ds), ds.labels, sparse.csc_array(said == 1)), hierarchy_index(ds)
    result = mistakes.misrouted(found, index, "a")
    assert list(result.table) == ["c", "e", "(another child)", "(not sent on)", "(lost above)"]
    assert result.table.to_numpy().tolist() == [[2, 1, 0, 1, 1], [0, 1, 1, 0, 0]]
    assert verdicts.misrouted(index, result) == (
        "Of 6 scored rows in “a”, 2 (33%) get exactly the right children, and 1 is lost further up. "
        "One of the commonest mix-ups takes “c” for “e” (1 row)."
    )
    counts = mistakes.by_class(found)
    assert verdicts.class_found(index, "e", counts) == "“e” is given to 1 of its 2 scored rows, and to 1 other row."
    assert verdicts.class_found(index, "g", counts) == "No scored row has “g”."
    assert "No scored row belongs" in verdicts.misrouted(index, mistakes.misrouted(found, index, "d"))
    np.testing.assert_allclose(mistakes.by_level(found).astype(float), [[6, 4 / 6, 10 / 13, 1], [6, 2 / 6, 6 / 13, 0]])


def test_rows_with_an_unknown_child_or_no_class_are_accounted_for():
    ds = made.dataset(nx.DiGraph({"root": ["a", "b"]}), [["a"], ["b"], [], ["a"]])
    ds = ds.with_labels(Labels.of(ds.Y.assign(b=[0, 1, 0, np.nan])))
    found = mistakes.Routes(matched_hierarchy(ds), ds.labels, ds.labels.on.tocsc())
    said = verdicts.misrouted(index := hierarchy_index(ds), mistakes.misrouted(found, index, "root"))
    assert said == "Of 3 scored rows whose top classes are all known, 3 (100%) get exactly the right top classes."
    assert not mistakes.by_level(found).at[1, "single"]


def test_labels_that_are_never_known_to_be_off_are_refused():
    ds = made.dataset(DIAMOND, [["c"], ["f"]] * 5)
    with pytest.raises(DataError, match="nothing to tell apart"):
        explored_problem(ds.with_labels(Labels.of(ds.Y.replace(0, np.nan))), QUICK)


def test_the_commonest_path_ends_where_most_rows_end():
    Y = closed(DIAMOND, [["c"]] * 3 + [["e"]] * 3 + [["f"]] * 4 + [["a"]] * 2)
    assert Y.columns[CommonestPath(DIAMOND).fit(Y, Y).predict(Y)[0] == 1].tolist() == ["b", "f"]


def test_the_best_fixed_answer_is_the_best_run_of_commonest_classes_and_may_be_none():
    X, Y = tangled()
    order = Y.sum().sort_values(ascending=False).index
    best = max(hierarchical_f1(Y, np.tile(Y.columns.isin(order[:k]), (len(Y), 1)), DIAMOND) for k in range(9))
    assert BestFixedAnswer(DIAMOND).fit(X, Y).score(X, Y) == pytest.approx(best)
    wide = nx.DiGraph([edge for k in range(9) for edge in [("root", f"p{k}"), (f"p{k}", f"c{k}")]])
    Y = closed(wide, [[f"c{k}"] for k in range(9)])
    assert BestFixedAnswer(wide).fit(Y, Y).score(Y, Y) == pytest.approx(0.5)


@pytest.mark.parametrize("signal", [0, 2])
def test_it_says_when_selection_or_alpha_does_not_help(signal):
    ds = replace(planted_tree(400, signal=signal), split=np.repeat(["train", "test"], [250, 150]))
    problem = explored_problem(ds, Analysis(evaluation=Evaluation(folds=5)))
    assert np.concatenate([np.concatenate(split) for split in problem.splits]).max() == 249
    methods = comparison.compared_methods(HierarchySettings(weighting=Weighting(alpha=1e-9)))
    for each in (problem, comparison.on_held_back(problem)):
        result = comparison.compare(each, methods)
        assert ("HierASFC is better" in verdicts.against_random(result, each)) == (signal > 0)
        assert ("HierASFC is better" in verdicts.against_fixed_answers(result, each)) == (signal > 0)
        assert "changes nothing here" in verdicts.comparison_notes(result, each)
    assert "150 held-back rows" in verdicts.scored_on(each)


def test_a_large_but_unsure_lead_is_not_called_chance():
    scores = pd.DataFrame({"h_f1": {"hierasfc": 0.863, "random": 0.803, "path": 0.6}})
    result = comparison.MethodScores(None, scores, {"random": Difference(0.06, -0.02, 0.14)}, {}, (0, 0))
    said = verdicts.against_random(result, made.problem(DIAMOND, [["c"], ["f"]] * 5))
    assert "0.863" in said and "0.803" in said and "leaves open" in said and "chance" not in said


@pytest.mark.parametrize(
    ("metric", "ours", "everything", "words"),
    [
        (
            "tie",
            [0.5, 0.17],
            0.25,
            "With 50% of the features, HierASFC's TIE is 0.17, 32% better than the 0.25 of all.",
        ),
        ("h_f1", [0.897, 0.9], 0.9, "With 10% of the features, HierASFC's H-F1 is 0.897, within 1% of the 0.9 of all."),
        ("tie", [0.0, 0.0], 0.0, "With 10% of the features, HierASFC's TIE is 0, the same as the 0 of all."),
        ("h_f1", [0.5, 0.6], 0.9, "Every smaller share tried is more than 1% worse in H-F1 than all features."),
    ],
)
def test_the_share_that_is_enough(metric, ours, everything, words):
    random = 9 if metric == "tie" else 0
    table = pd.DataFrame({"hierasfc": [*ours, everything], "random": random, "all": everything}, [0.1, 0.5, 1.0])
    assert verdicts.share_curve(table, metric) == words


def test_a_part_finished_grid_draws_no_conclusion(monkeypatch):
    monkeypatch.setattr(comparison, "PAPER_GRID", (0.001, 0.01))
    monkeypatch.setattr(comparison, "LAM_SHARES", (0.1, 0.9))
    seen, problem = [], explored_problem(planted_tree(120), QUICK)
    with watching(Monitor(on_change=lambda monitor: seen.append(monitor.partial))):
        scores = comparison.grid_scores(problem, method_of("hierasfc", HierarchySettings()))
    assert verdicts.grid(next(each for each in seen if each is not None), "h_f1") == "1 of 4 cells fitted so far."
    most = max(abs(scores.at[(0.1, alpha), "h_f1"] - scores.at[(0.9, alpha), "h_f1"]) for alpha in (0.001, 0.01))
    assert f"λ moves H-F1 by up to {most:.3f}" in verdicts.grid(scores, "h_f1")


def test_every_method_of_the_catalogue_and_the_paper_runs():
    problem = FAMILY.problem(planted_dag(240), QUICK)
    for methods in ([method.under(QUICK) for method in METHODS], PAPER.methods):
        scores = run_study([problem], methods).complete().means().droplevel("dataset")["h_f1"]
        assert (scores.drop(["random", "path", "fixed"], errors="ignore") > 0.7).all()
    with pytest.raises(DataError, match="no hierarchy"):
        FAMILY.problem(load_sample("planted_chain"), QUICK)
