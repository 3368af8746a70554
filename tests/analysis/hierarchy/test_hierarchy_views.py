"""HierASFC's weights as the page shows them, with their sentences."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from mlcore import HierASFC, load_sample
from mlcore.analysis import held_back
from mlcore.analysis.hierarchy import branch, comparison, lesson, weights
from mlcore.analysis.hierarchy.branch import ranked, separation
from mlcore.analysis.hierarchy.findings import features, wording
from mlcore.analysis.hierarchy.index import explored_problem
from mlcore.analysis.hierarchy.methods import training
from mlcore.analysis.hierarchy.settings import Weighting
from mlcore.export.sections.hierarchy import sections
from mlcore.figures.hierarchy.features import ranking_chart
from mlcore.runtime.progress import Monitor, watching
from mlcore.samples.planted_hierarchy import planted_dag, planted_tree, true_features
from tests.analysis.hierarchy import made
from tests.analysis.hierarchy.made import QUICK


@pytest.fixture(scope="module")
def problem():
    return explored_problem(load_sample("planted_tree"), QUICK)


def test_the_views_agree_with_what_was_planted(problem):
    planted = true_features(problem.dataset.hierarchy)["bird"]
    fit, every = separation(problem, Weighting(), "bird"), weights.all_weights(problem, Weighting())
    table = ranked(fit, 0.1)
    assert set(table.index[:3]) == set(table.index[table["beyond chance"]]) == set(planted)
    assert table["kept"].sum() == 4 and "3 of the 3 features planted here" in features.ranking_notes(fit, 0.1)
    assert (
        f"of the {problem.dataset.Y['bird'].sum():.0f} rows of “bird”; the others are held back."
        in features.ranking_notes(fit, 0.1)
    )
    assert weights.where_it_matters(every, planted[0], 0.1).index[0] == "bird"
    assert weights.overview(every, "bird").loc["bird"].idxmax() in planted
    assert "keeps no feature that" in features.shared(every, "bird", weights.shared(every, "bird", 3 / 40))
    assert "None serves more than one" in features.overview(every, weights.classes_served(every, 3 / 40))
    again = branch.stability(fit, branch.resampled_rankings(problem, Weighting(), "bird"), 0.1)
    assert (again.loc[list(planted), "kept again"] == 1).all()


@pytest.mark.parametrize("weighting", [Weighting(alpha=1), Weighting(lam=10, solver="paper")])
def test_one_class_alone_gets_the_weights_of_the_whole_fit(weighting):
    problem = explored_problem(planted_dag(240), QUICK)
    data = training(problem, problem.live)
    whole = HierASFC(problem.dataset.hierarchy, **dict(weighting)).fit(data.X, data.labels)
    for node in ("root", "car", "amphibious"):
        np.testing.assert_allclose(separation(problem, weighting, node).weights.coef, whole.coef_[node], atol=1e-5)


def test_a_large_class_gives_a_first_estimate(monkeypatch):
    monkeypatch.setattr(branch, "MANY_WEIGHTS", 0)
    with watching(Monitor()) as monitor:
        fit = separation(explored_problem(planted_tree(200, seed=3), QUICK), Weighting(), "root")
    assert set(monitor.partial.kept(3 / 40)) == set(fit.kept(3 / 40)) and monitor.partial is not fit


def test_spreads_are_of_all_rows_and_similarity_of_the_training_rows(problem):
    ds, fit = problem.dataset, separation(problem, Weighting(), "animal")
    spreads, Y = branch.spreads(fit), ds.Y.iloc[problem.live]
    feature = spreads.index[0][0]
    assert spreads.loc[(feature, "fish"), "median"] == pytest.approx(ds.table[feature][ds.Y["fish"] == 1].median())
    assert branch.similarity(fit).loc["animal", "fish"] == pytest.approx(np.sqrt(Y["fish"].sum() / Y["animal"].sum()))


@pytest.mark.parametrize(
    ("scores", "keep", "words"),
    [
        ([3, 1, 0, 0], 1, "Only 2 of the 4 kept have any weight; the rest (○) came closest."),
        ([3, 0, 0, 0], 0.5, "Only 1 of the 2 kept has any weight; the other one (○) came closest."),
        ([3, 1, 0, 0], 0.5, "The 2 features kept hold all of the weight."),
        ([3, 1, 0, 0], 0.25, "The one feature kept holds 75% of the weight."),
        ([3, 1, 1e-9, 0], 0.5, "The 2 features kept hold over 99% of the weight."),
    ],
)
def test_the_weight_held_is_told_by_the_features_that_have_any(problem, scores, keep, words):
    fit = separation(problem, Weighting(), "bird")
    solved = replace(fit.weights, scores=np.array(scores), gradients=np.zeros(4))
    assert features.weight_held(replace(fit, features=fit.features[:4], weights=solved), keep) == words


def test_an_only_child_and_a_class_with_nothing_to_separate():
    graph = nx.DiGraph({"root": ["a", "b", "c"], "a": ["a1"], "b": ["b1"], "c": ["c1"]})
    rows = [["a1"], ["a"], ["b1"]] * 20
    problem = made.problem(graph, rows, pd.DataFrame({"f": [1.0, 0, 0] * 20, "g": 1.0}))
    a, b, c = (separation(problem, Weighting(), node) for node in "abc")
    assert features.separated(a, 0.5) == "Under “a”, the rows of “a1” and the others are best separated by “f”."
    assert features.spreads(branch.spreads(a)) == "“f” averages 1 in “a1” and 0 in the rows in no child."
    assert "Only one child" in features.similarity(a)
    assert "all its 20 training rows belong to the same children" in features.separated(b, 0.5)
    assert "no training row" in features.separated(c, 0.5)
    assert "no feature has any weight" in features.separated(separation(problem, Weighting(lam=1e6), "a"), 0.5)


def test_numbers_are_not_rounded_into_something_else():
    assert [wording.percent(share) for share in (0, 0.004, 0.5, 0.996, 1)] == [
        "0%",
        "under 1%",
        "50%",
        "over 99%",
        "100%",
    ]
    assert wording.apart(2001.4, 2003.6) == ("2,001", "2,004") and wording.apart(0.12345, 0.5) == ("0.123", "0.5")


def test_the_last_kept_feature_is_in_view_however_many_are_kept():
    fit = separation(explored_problem(planted_tree(200, 300), QUICK), Weighting(lam_share=0.02), "root")
    ticks = ranking_chart(ranked(fit, 0.1), "").figure.layout.yaxis.ticktext
    assert [tick.split(".")[0] for tick in ticks[-5:]] == ["⋮", "29", "30", "31", "32"]


def test_the_lesson_shows_what_it_teaches():
    scores = lesson.lists_compared()
    assert scores.loc[3, lesson.OWN] > scores.loc[3, lesson.SHARED] + 0.1 and scores.loc[40].nunique() == 1


def test_the_report_has_a_chart_per_section_and_leads_with_the_chosen_class():
    found = sections(planted_dag(240), QUICK.replace(label="taxi"), False)
    assert all(section.chart for section in found)
    assert found[1].finding.startswith("“taxi” (22 rows) is marked by") and "Under “car”" in found[2].finding
    assert not any("held-back" in section.title for section in found)


def test_the_report_has_the_held_back_score_once_the_user_has_seen_it():
    ds, methods = planted_dag(240), comparison.methods_of(comparison.SCORED, QUICK.hierarchy)
    used = held_back.with_use(QUICK, held_back.use_key(QUICK, explored_problem(ds, QUICK), "hierarchy", methods, None))
    assert sections(ds, used, False)[-1].finding.startswith("On the held-back rows, HierASFC's H-F1 is")
