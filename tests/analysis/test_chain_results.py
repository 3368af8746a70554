from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcore import DataError, flat_scores
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains import chance, comparison, editing, moves, pairs, propagation, scoring, searching
from mlcore.analysis.chains.entries import BR, NCC, YOURS
from mlcore.analysis.chains.findings import propagation as propagation_findings
from mlcore.analysis.chains.methods import BY_KEY, METHODS
from mlcore.analysis.chains.settings import MAX_PINS, ChainSettings, Rule
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.method import evaluate, run_trial
from mlcore.analysis.problem import flat_problem
from mlcore.data.labels import Labels
from mlcore.evaluation.goals import GOALS
from mlcore.samples.catalogue import load_sample
from mlcore.samples.planted import planted_chain

DATASET = planted_chain()
PROBLEM = flat_problem(DATASET, Analysis())
NAMES, RIDGE = DATASET.labels.names, Setup(learner="ridge")


def test_held_back_rows_reach_no_live_result_whatever_the_seed():
    Y = DATASET.Y
    Y.iloc[PROBLEM.held_back] = 1 - Y.iloc[PROBLEM.held_back]
    other = flat_problem(replace(DATASET, labels=Labels.of(Y)), Analysis())

    def live(problem):
        order = editing.current_order(problem, ChainSettings())
        found = searching.search(problem, RIDGE, {})
        return order, scoring.scores(problem, RIDGE, order).mean(), found.order, found.scores.mean()

    assert live(PROBLEM) == live(other)
    first, second = (comparison.confirm(problem, RIDGE, Rule(), {}).means[NCC] for problem in (PROBLEM, other))
    assert first != second
    reseeded = flat_problem(DATASET, Analysis().changed("evaluation.seed", 7))
    assert len(PROBLEM.held_back) == DATASET.n_rows // 5
    np.testing.assert_array_equal(reseeded.held_back, PROBLEM.held_back)


@pytest.mark.parametrize("changes", [{}, {"goal": "macro_f1", "chained": NAMES[1:4]}, {"tuned": False}])
@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.key)
def test_a_study_scores_the_same_model_that_labels_new_rows(method, changes):
    method, split = method.under(Analysis()).changed(learner="ridge", **changes), PROBLEM.splits[0]
    quick, slow = (run(PROBLEM, method, split).metrics | {"seconds": 0} for run in (evaluate, run_trial))
    assert quick == pytest.approx(slow)


def test_text_opens_on_the_linear_learner():
    assert Setup.of(Analysis(), flat_problem(load_sample("debian_text"), Analysis())).learner == "linear"
    assert Setup.of(Analysis(), PROBLEM).learner == "kernel_ridge"


def test_an_untouched_order_scores_as_the_rule_that_made_it():
    problem = flat_problem(load_sample("debian"), Analysis().changed("evaluation.max_rows", 400))
    orders = editing.named_orders(problem, ChainSettings())
    found = scoring.order_scores(problem, RIDGE, Rule(), orders)
    assert found[YOURS].mean() == found[NCC].mean() != scoring.scores(problem, RIDGE, orders[YOURS]).mean()


@pytest.mark.parametrize("goal", ["accuracy", "hamming_loss"])
def test_a_previewed_move_scores_what_the_page_shows_once_it_is_made(goal):
    setup, ncc = RIDGE.replace(goal=goal), editing.starting_order(PROBLEM, "ncc", Rule())
    order, label = (*ncc[1:], ncc[0]), ncc[0]
    found = moves.landings(PROBLEM, setup, Rule(), order, order)
    made = [editing.moved_before(order, label, following) for following in (*ncc[1:], None)]
    shown = [scoring.order_scores(PROBLEM, setup, Rule(), {YOURS: each})[YOURS] for each in made]
    assert found[label].scores == pytest.approx([scores.mean() for scores in shown])
    fixed = [scoring.scores(PROBLEM, setup, each) for each in made]
    gaps = [scoring.difference(scores, fixed[-1]) for scores in fixed]
    assert found[label].noise == pytest.approx([gap.high - gap.mean for gap in gaps])
    best = np.max if goal == "accuracy" else np.min
    mover, place = next(iter(moves.best_moves(found).items()))
    assert found[mover].scores[place] == pytest.approx(best([each.scores for each in found.values()]))


def test_each_goal_compares_a_chain_and_no_chain_both_tuned_for_it():
    found = comparison.by_goal(PROBLEM, RIDGE, Rule(), NAMES)
    for goal in GOALS:
        alone = BY_KEY["br"].under(Analysis(goal=goal)).changed(learner="ridge")
        refitted = np.mean([run_trial(PROBLEM, alone, split).metrics[goal] for split in PROBLEM.splits])
        assert found[goal].no_chain == pytest.approx(refitted)
        assert found[goal].chain == pytest.approx(scoring.scores(PROBLEM, RIDGE.replace(goal=goal), NAMES).mean())


def test_confirm_judges_by_the_goal_on_the_held_back_rows():
    found = comparison.confirm(PROBLEM, RIDGE.replace(goal="micro_f1"), Rule(), {})
    scores = {}
    for entry in (NCC, BR):
        fitted = BY_KEY[entry.key].under(Analysis(goal="micro_f1")).changed(learner="ridge").fit(PROBLEM, PROBLEM.live)
        on = fitted.label(DATASET.feature_rows(PROBLEM.held_back))[0]
        scores[entry] = flat_scores(PROBLEM.Y(PROBLEM.held_back), on)["micro_f1"]
    assert found.differences[NCC].mean == pytest.approx(scores[NCC] - scores[BR])


def test_pair_counts_rows_and_sets_match_plain_counting():
    Y, pair = DATASET.Y, pairs.pair(DATASET, NAMES[3], NAMES[1])
    np.testing.assert_array_equal(pair.counts, pd.crosstab(Y.iloc[:, 3], Y.iloc[:, 1]).to_numpy()[::-1, ::-1])
    np.testing.assert_array_equal(pair.rows, np.flatnonzero(Y.iloc[:, 3] * Y.iloc[:, 1]))
    assert len(pair.rows) > 50
    sets, counts = pairs.common_sets(DATASET), Counter(map(tuple, Y.to_numpy()))
    assert list(sets.rows) == [count for _, count in counts.most_common(len(sets.rows))]


@pytest.mark.parametrize(("score", "verdict"), [(0.99, "better"), (0.9, "no clear difference"), (0.01, "worse")])
def test_standing_among_random_orders(score, verdict):
    random, steady = np.linspace(0, 1, 1000)[:, None] * np.ones(3), score + np.array([-0.001, 0, 0.001])
    assert chance.RandomOrders(random, "accuracy").standing(steady).verdict == verdict
    assert chance.RandomOrders(random, "hamming_loss").standing(1 - steady).verdict == verdict
    unsteady = score + np.array([-0.5, 0, 0.5])
    assert chance.RandomOrders(random, "accuracy").standing(unsteady).verdict == "no clear difference"
    assert chance.RandomOrders(np.full((100, 3), 0.5), "accuracy").standing([0.5] * 3).verdict == "same"


def test_feeding_true_labels_helps_later_links_and_starts_from_the_score_on_the_page():
    result = propagation.propagation(PROBLEM, RIDGE, Rule(), NAMES, NAMES)
    assert result.f1.iloc[0].nunique() == 1
    assert (result.f1["true"] - result.f1["predicted"]).mean() > 0
    assert result.score == pytest.approx(scoring.scores(PROBLEM, RIDGE, NAMES).mean())


def test_a_flip_inverts_what_is_on_screen_changes_only_later_links_and_leaves_the_last_step_apart():
    Y = DATASET.Y
    Y.loc[Y.sum(axis=1) == 0, NAMES[0]] = 1
    problem = flat_problem(replace(DATASET, labels=Labels.of(Y)), Analysis())
    rng, fold, added = np.random.default_rng(0), scoring.scorer(problem, RIDGE).folds[0], 0
    for row, labels in zip(fold.split[1][:25].tolist(), fold.run(range(5)).on, strict=False):
        shown = propagation.trace(problem, RIDGE, NAMES, row, ())
        assert list(shown.after.labels) == list(labels)
        for link in rng.integers(0, 5, 3):
            after = propagation.trace(problem, RIDGE, NAMES, row, tuple(sorted({*shown.flipped} ^ {NAMES[link]})))
            assert after.after.answers.iloc[link] != shown.after.answers.iloc[link]
            assert list(after.after.answers[:link]) == list(shown.after.answers[:link])
            if after.after.added:
                assert not after.after.answers.any() and after.after.added not in after.flipped
                assert after.after.added in propagation_findings.last_step(after)
                added += 1
            shown = after
    assert added


def test_a_search_keeps_fixed_labels_in_place():
    found = searching.search(PROBLEM, RIDGE, {NAMES[0]: 3, NAMES[4]: 0})
    assert (found.order[3], found.order[0], sorted(found.order)) == (NAMES[0], NAMES[4], sorted(NAMES))


@pytest.mark.parametrize(
    "text",
    ["c\na, b\nd e", 'c, "a, b", d e', "['c', 'a, b', 'd e']", "c → a, b → d e", "2 1 3", "[1, 0, 2]", "c;a, b;d e"],
)
def test_pasted_orders(text):
    assert editing.parse_order(text, ("a, b", "c", "d e")) == ("c", "a, b", "d e")


def test_pasted_names_win_over_numbers_and_faults_are_named():
    assert editing.parse_order("0, 1, 2", ("2", "1", "0")) == ("0", "1", "2")
    with pytest.raises(DataError, match="repeats “a” and is missing “c”"):
        editing.parse_order("a, b, a", ("a", "b", "c"))
    with pytest.raises(DataError, match="no label number 4: they run from 1 to 3"):
        editing.parse_order("1 2 4", ("a", "b", "c"))


def test_pins_get_distinct_names_up_to_the_limit_and_a_double_click_adds_one():
    pins = editing.with_pin(editing.with_pin((), ("a", "b"), "mine"), ("b", "a"), "mine")
    assert [pin.name for pin in editing.with_pin(pins, ("b", "a"))] == ["mine", "mine (2)"]
    for k in range(MAX_PINS - 2):
        pins = editing.with_pin(pins, (str(k),))
    with pytest.raises(DataError, match="Remove one first"):
        editing.with_pin(pins, ("a", "b"))


@pytest.mark.parametrize(("title", "key"), [("No chain (BR)", "br"), ("Pinned: NCC", "pin:NCC"), ("pin:x", "pin:x")])
def test_a_rival_that_version_1_stored_by_title_is_still_chosen(title, key):
    assert (
        Analysis(chains={"rival": title}).chains.rival == Analysis().changed("chains.rival", title).chains.rival == key
    )
