from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlcore import DataError, Dataset, HierASFC, load_sample
from mlcore.analysis.analysis import Analysis, Evaluation
from mlcore.analysis.hierarchy import branch, comparison, lesson, mistakes
from mlcore.analysis.hierarchy.index import atlas
from mlcore.analysis.hierarchy.methods import FAMILY, METHODS, PAPER, method_of, problem_of, taxonomy
from mlcore.analysis.hierarchy.settings import HierarchySettings, Weighting
from mlcore.analysis.hierarchy.weights import marks, overview, ranked, weights, where_it_matters
from mlcore.analysis.method import evaluate
from mlcore.analysis.study import run_study
from mlcore.data.hierarchy import from_edges, from_paths
from mlcore.data.labels import Labels
from mlcore.export.sections.hierarchy import sections
from mlcore.figures.hierarchy.features import ranking_chart
from mlcore.figures.hierarchy.map import hierarchy_map
from mlcore.samples.planted_hierarchy import planted_dag, planted_tree, true_features
from tests.hierarchical.cases import DIAMOND, closed

QUICK = Analysis(evaluation=Evaluation(folds=2))


def dataset(graph, rows, n_features=4):
    features = pd.DataFrame(np.random.default_rng(0).random((len(rows), n_features))).add_prefix("x")
    return Dataset("made up", features, Labels.of(closed(graph, rows)), features.index.astype(str), hierarchy=graph)


@pytest.fixture(scope="module")
def fit():
    return weights(problem_of(load_sample("planted_tree"), QUICK), Weighting())


def test_the_views_agree_with_what_was_planted(fit):
    planted = true_features(fit.problem.dataset.hierarchy)
    ranking = ranked(fit, "bird", 0.1)
    assert set(ranking.table.index[:3]) == set(planted["bird"]) and ranking.table["kept"].sum() == 4
    assert "3 of the 3 features planted here" in ranking.caveat
    high = fit.problem.dataset.table[list(planted["bird"])].corrwith(fit.problem.dataset.Y["owl"]).idxmax()
    assert f"is marked by high “{high}”" in marks(fit, "owl")
    assert where_it_matters(fit, planted["bird"][0], 0.1).keys[0] == "bird"
    assert overview(fit, "bird", 0.1).values.loc["bird"].idxmax() in planted["bird"]
    assert not branch.shared(fit, "bird", 3 / 40).values["shared"].any()
    again = branch.stability(fit, branch.resampled_rankings(fit.problem, Weighting(), "bird"), "bird", 0.1).values
    assert (again.loc[list(planted["bird"]), "kept again"] == 1).all()


def test_spreads_and_similarity_are_those_of_the_live_rows(fit):
    ds, live = fit.problem.dataset, fit.problem.live
    table, Y, spreads = ds.table.iloc[live], ds.Y.iloc[live], branch.spreads(fit, "animal").values
    feature = spreads.index[0][0]
    assert spreads.loc[(feature, "fish"), "median"] == pytest.approx(table.loc[Y["fish"] == 1, feature].median())
    similarity = branch.similarity(fit, "animal").values
    assert similarity.loc["animal", "fish"] == pytest.approx(np.sqrt(Y["fish"].sum() / Y["animal"].sum()))


def test_the_share_and_the_learner_never_refit_the_weights(monkeypatch):
    problem = problem_of(planted_tree(300, seed=7), QUICK)
    method = method_of("hierasfc", HierarchySettings())
    evaluate(problem, method, problem.splits[0])
    monkeypatch.setattr(HierASFC, "fit", None)
    scores = [
        evaluate(problem, method.changed(keep=keep, learner="ridge"), problem.splits[0]).metrics for keep in (0.02, 0.1)
    ]
    assert scores[0]["h_f1"] < scores[1]["h_f1"]


def test_misrouted_rows_worked_out_by_hand():
    truth = [["c"], ["c"], ["c"], ["c"], ["e"], ["c", "e"]]
    said = [["c"], ["e"], ["a"], ["f"], ["e"], ["c", "d"]]
    ds = dataset(DIAMOND, truth)
    found = mistakes.Routes(taxonomy(ds), ds.labels, sparse.csc_array(closed(DIAMOND, said) == 1), {})
    result = mistakes.misrouted(found, atlas(problem_of(ds, QUICK)), "a")
    assert list(result.values) == ["c", "e", "(another child)", "(not sent on)", "(lost above)"]
    assert result.values.to_numpy().tolist() == [[2, 1, 0, 1, 1], [0, 1, 1, 0, 0]]
    assert "33% get exactly the right children, and 17% are lost" in result.finding


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize("signal", [0, 2])
def test_it_says_when_selection_or_alpha_does_not_help(signal, published):
    ds = planted_tree(400, signal=signal)
    ds = replace(ds, split=np.repeat(["train", "test"], 200)) if published else ds
    methods = comparison.methods_of(HierarchySettings(weighting=Weighting(alpha=1e-9)), every=False)
    result = comparison.compare(problem_of(ds, Analysis(evaluation=Evaluation(folds=3))), methods)
    assert ("no better than chance" in result.finding) == (signal == 0)
    assert "changes nothing here" in result.notes[1]


def test_every_method_of_the_catalogue_and_the_paper_runs():
    problem = FAMILY.problem(planted_dag(240), QUICK)
    for methods in ([method.under(QUICK) for method in METHODS], PAPER.methods):
        scores = run_study([problem], methods).complete().summary().droplevel("dataset")["h_f1"]
        assert (scores.drop("Random features", errors="ignore") > 0.7).all()
    with pytest.raises(DataError, match="no hierarchy"):
        FAMILY.problem(load_sample("planted_chain"), QUICK)


def test_classes_of_one_name_stay_apart_and_ids_are_searchable():
    tree = atlas(problem_of(dataset(from_paths(["a/Other", "b/Other", "b/x"]), [["a/Other"], ["b/x"]]), QUICK))
    assert [tree.titles[node] for node in ("a/Other", "b/Other", "b/x")] == ["a/Other", "b/Other", "x"]
    terms = from_edges([("GO:1", "GO:2")], titles={"GO:1": "transport", "GO:2": "ion transport"})
    found = atlas(problem_of(dataset(terms, [["GO:2"]]), QUICK))
    assert found.searchable["GO:2"] == "ion transport (GO:2)"
    assert found.search("TRANS") == ["GO:1", "GO:2"]
    assert found.search("transport ion") == found.search("go:2") == ["GO:2"]


@pytest.mark.parametrize("n_parents", [1, 3])
def test_a_large_hierarchy_is_drawn_only_around_the_chosen_class(n_parents):
    rng = np.random.default_rng(0)
    graph = nx.DiGraph(
        [("root", "n0")] + [(f"n{p}", f"n{i}") for i in range(1, 1500) for p in rng.integers(i, size=n_parents)]
    )
    classes = atlas(problem_of(dataset(graph, [[f"n{i}"] for i in range(0, 1500, 50)]), QUICK))
    for node in ["root", "n0", "n7", "n400", "n1499"]:
        shown = set(hierarchy_map(classes, node).table.index)
        assert {classes.searchable[near] for near in [node, *graph.pred[node]]} <= shown
        assert len(shown) < 200


def test_the_cut_is_in_view_however_many_features_are_kept():
    wide = weights(problem_of(planted_tree(200, 300), QUICK), Weighting())
    ticks = ranking_chart(ranked(wide, "root", 0.5)).figure.layout.yaxis.ticktext
    assert [tick.split(".")[0] for tick in ticks[-7:]] == ["⋮", "148", "149", "150", "151", "152", "153"]


def test_the_lesson_shows_what_it_teaches():
    scores = lesson.lists_compared()
    assert scores.loc[3, lesson.OWN] > scores.loc[3, lesson.SHARED] + 0.1 and scores.loc[40].nunique() == 1


def test_the_report_has_a_chart_per_section_and_none_for_flat_data():
    found = sections(planted_dag(240), QUICK.replace(label="taxi"), False)
    assert all(section.chart for section in found) and "Under “car”" in found[1].finding
    assert not sections(load_sample("planted_chain"), QUICK, False)


def test_an_id_is_found_with_or_without_its_colon():
    graph = nx.DiGraph([("root", "GO0008150"), ("root", "GO:0003674")])
    classes = atlas(problem_of(dataset(graph, [["GO0008150"], ["GO:0003674"]] * 5), QUICK))
    assert classes.search("GO:0008150") == ["GO0008150"] and classes.search("go0003674") == ["GO:0003674"]
