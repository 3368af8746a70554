from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcore import DataError, flat_scores
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import chance, comparison, editing, pairs, propagation, scoring, searching
from mlcore.analysis.chains.methods import METHODS
from mlcore.analysis.chains.settings import ChainSettings, Rule, Scoring
from mlcore.analysis.method import evaluate
from mlcore.analysis.problem import flat_problem
from mlcore.data.labels import Labels
from mlcore.samples.planted import planted_chain

DATASET = planted_chain()
PROBLEM = flat_problem(DATASET, Analysis())
NAMES, RIDGE = DATASET.labels.names, Scoring(learner="ridge")


def test_held_back_rows_reach_no_live_result_whatever_the_seed():
    Y = DATASET.Y
    Y.iloc[PROBLEM.held_back] = 1 - Y.iloc[PROBLEM.held_back]
    other = flat_problem(replace(DATASET, labels=Labels.of(Y)), Analysis())

    def live(problem):
        order = editing.current_order(problem, ChainSettings())
        found = searching.search(problem, RIDGE, {})
        return order, scoring.scores(problem, RIDGE, order).mean(), found.order, found.scores.mean()

    assert live(PROBLEM) == live(other)
    assert (
        comparison.confirm(PROBLEM, RIDGE, Rule(), {}).table.iloc[0, 0]
        != comparison.confirm(other, RIDGE, Rule(), {}).table.iloc[0, 0]
    )
    reseeded = flat_problem(DATASET, Analysis().changed("evaluation.seed", 7))
    assert len(PROBLEM.held_back) == DATASET.n_rows // 5
    np.testing.assert_array_equal(reseeded.held_back, PROBLEM.held_back)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.key)
def test_a_study_scores_the_same_model_that_labels_new_rows(method):
    method, (train, test) = method.under(Analysis().changed("chains.scoring", RIDGE)), PROBLEM.splits[0]
    expected = flat_scores(PROBLEM.Y(test), method.fit(PROBLEM, train).label(DATASET.feature_rows(test))[0])
    assert {key: evaluate(PROBLEM, method, (train, test)).metrics[key] for key in expected} == pytest.approx(expected)


def test_pair_counts_and_sets_match_plain_counting():
    Y = DATASET.Y
    table = pd.crosstab(Y.iloc[:, 3], Y.iloc[:, 1]).to_numpy()[::-1, ::-1]
    np.testing.assert_array_equal(pairs.pair(DATASET, NAMES[3], NAMES[1]).counts, table)
    sets, counts = pairs.common_sets(DATASET), Counter(map(tuple, Y.to_numpy()))
    assert list(sets.rows) == [count for _, count in counts.most_common(len(sets.rows))]


@pytest.mark.parametrize(
    ("accuracy", "verdict"), [(0.99, "better than chance"), (0.9, "no better than chance"), (0.01, "worse than chance")]
)
def test_standing_among_random_orders(accuracy, verdict):
    assert chance.standing(accuracy, np.linspace(0, 1, 1000)).verdict == verdict
    assert chance.standing(0.5, np.full(100, 0.5)).verdict == "no different"


def test_a_flip_changes_only_later_links():
    result = propagation.propagation(PROBLEM, RIDGE, NAMES)
    assert result.f1.iloc[0].nunique() == 1
    assert result.f1.iloc[1:].diff(axis=1).iloc[:, 1].mean() > 0
    links = propagation.trace(PROBLEM, RIDGE, NAMES, next(iter(result.rows.values())), (NAMES[2],)).links
    assert list(links["Score"] == links["First score"]) == [True] * 3 + [False] * (len(NAMES) - 3)
    assert links["Answer"].iloc[2] != links["First answer"].iloc[2]


def test_a_search_keeps_fixed_labels_in_place():
    found = searching.search(PROBLEM, RIDGE, {NAMES[0]: 3, NAMES[4]: 0})
    assert (found.order[3], found.order[0], sorted(found.order)) == (NAMES[0], NAMES[4], sorted(NAMES))


@pytest.mark.parametrize(
    "text",
    ["c\na, b\nd e", 'c, "a, b", d e', "['c', 'a, b', 'd e']", "c → a, b → d e", "1 0 2", "[1, 0, 2]", "c;a, b;d e"],
)
def test_pasted_orders(text):
    assert editing.parse_order(text, ("a, b", "c", "d e")) == ("c", "a, b", "d e")


def test_pasted_names_win_over_positions_and_faults_are_named():
    assert editing.parse_order("0, 1, 2", ("2", "1", "0")) == ("0", "1", "2")
    with pytest.raises(DataError, match="repeats “a” and is missing “c”"):
        editing.parse_order("a, b, a", ("a", "b", "c"))
