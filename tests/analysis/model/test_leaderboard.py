from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from mlcore import DataError, Dataset, flat_scores, train_model
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains.settings import Pin
from mlcore.analysis.export.labelling import choose_model
from mlcore.analysis.model import findings, predictions
from mlcore.analysis.model import leaderboard as boards
from mlcore.analysis.model.findings import board_notes, headline
from mlcore.analysis.model.leaderboard import contest_of, leaderboard
from mlcore.analysis.model.learning_curve import learning_curve
from mlcore.analysis.model.methods import offered_models, whole_problem
from mlcore.analysis.model.review import confirmation, review
from mlcore.data.labels import Labels
from mlcore.evaluation.goals import GOALS, goal_score
from mlcore.learners import catalogue
from mlcore.runtime.cache import forget
from mlcore.runtime.progress import Monitor, watching
from tests.stored.examples import dataset, few_trees  # noqa: F401


def made(X, Y, groups=None):
    names = [f"l{j}" for j in range(Y.shape[1])]
    return Dataset(
        "made", pd.DataFrame(X).add_prefix("x"), Labels.of(Y, names), pd.Index(map(str, range(len(X)))), groups=groups
    )


def planted(rows=300, labels=4, noise=0.5, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 5))
    return X, (X @ rng.normal(size=(5, labels)) + noise * rng.normal(size=(rows, labels)) > 0.5).astype(float)


def board_of(data, **settings):
    return leaderboard(contest_of(data, Analysis(**settings)))


def scores(board):
    return {entry.model.name: entry.scores for entry in board.entries}


@pytest.mark.parametrize("goal", ["accuracy", "macro_f1", "hamming_loss"])
def test_the_page_and_the_library_have_the_same_winner_and_scores(goal):
    data = made(*planted())
    board = board_of(data, goal=goal)
    forget()
    card = train_model(data, goal).card
    assert (card.name, card.scores, card.training_rows) == (board.winner.model.name, board.winner.scores, 300)
    assert board.over_floor.verdict == "better"
    best = board.ranked()[0].scores[goal]
    assert abs(card.scores[goal] - best) <= 0.01 * best


def test_no_held_back_label_reaches_the_leaderboard_or_the_curve():
    X, Y = planted()
    problem = whole_problem(made(X, Y), Analysis())
    flipped = Y.copy()
    flipped[problem.held_back] = 1 - Y[problem.held_back]
    first, second = board_of(made(X, Y)), board_of(made(X, flipped))
    assert len(problem.held_back) > 40 and scores(first) == scores(second) and first.floor == second.floor
    linear = first.entries[0].model.method
    curves = [learning_curve(board.contest.problem, linear, "accuracy").table for board in (first, second)]
    assert curves[0].equals(curves[1])
    honest, misled = (confirmation(board.contest.problem, linear, "micro_f1", ()) for board in (first, second))
    assert honest.score.mean > 0.8 > 0.3 > misled.score.mean


def test_copies_within_a_group_are_not_mistaken_for_skill():
    rng = np.random.default_rng(1)
    X, Y = np.repeat(rng.normal(size=(45, 6)), 4, axis=0), np.repeat(rng.random((45, 3)) < 0.4, 4, axis=0)
    assert board_of(made(X, Y)).winner.scores["accuracy"] > 0.9
    board = board_of(made(X, Y, groups=np.arange(180) // 4))
    assert board.over_floor.verdict != "better"
    assert headline(board, review(board.contest, board.winner.model, ())).startswith("No model is a clear gain")


def test_a_tie_goes_to_the_simplest_and_a_clear_lead_does_not():
    rng = np.random.default_rng(0)
    X = rng.choice([-1, 1], (150, 2)) + 0.1 * rng.normal(size=(150, 2))
    assert board_of(made(X, X > 0)).winner.model.name == "linear"
    assert board_of(made(X, X.prod(axis=1, keepdims=True) > 0)).winner.model.name == "kernel_ridge"


@pytest.mark.parametrize("goal", GOALS)
def test_the_floor_is_the_best_fixed_answer_among_the_commonest(goal):
    rng = np.random.default_rng(2)
    Y = (rng.random((150, 4)) < [0.7, 0.45, 0.2, 0.05]).astype(float)
    problem = whole_problem(made(rng.normal(size=(150, 2)), Y), Analysis())
    floor = predictions.commonest(problem, goal, problem.live)
    best = max(goal_score(Y, np.tile(answer, (150, 1)), goal) for answer in product((0, 1), repeat=4))
    assert goal_score(Y, floor.on, goal) == pytest.approx(best)


def test_rows_fill_in_and_each_learner_is_fitted_once(monkeypatch):
    fits, seen = [], []
    monkeypatch.setattr(
        predictions, "fit_learner", lambda key, *rest: fits.append(key) or catalogue.fit_learner(key, *rest)
    )
    with watching(Monitor(on_change=lambda monitor: monitor.partial and seen.append(len(monitor.partial.ranked())))):
        board = board_of(made(*planted(seed=3)))
    board_of(made(*planted(seed=3)), goal="exact_match")
    assert sorted(fits) == ["forest", "kernel_ridge", "linear"]
    assert sorted(set(seen)) == list(range(len(board.entries)))


def test_large_text_needs_no_training_to_choose_under_a_goal_that_adds_up_over_labels(monkeypatch):
    monkeypatch.setattr(boards, "SMALL_CELLS", 10)
    monkeypatch.setattr(catalogue, "WIDE_COLUMNS", 10)
    data, analysis = dataset(rows=61), Analysis(goal="micro_f1")
    with monkeypatch.context() as patch:
        patch.setattr(predictions, "fit_learner", None)
        assert choose_model(data, analysis).name == "linear"
    board = leaderboard(contest_of(data, analysis))
    assert board.winner.model.name == "linear" and [entry.competes for entry in board.entries] == [True, False, False]
    ahead = replace(board.entries[2], scores=board.winner.scores | {"micro_f1": 1.1})
    assert "scores higher but does not compete" in board_notes(
        replace(board, entries=(board.winner, ahead)), board.contest.problem
    )


def test_pins_and_ildlr_join_where_they_apply_and_a_pin_keeps_its_name():
    X, Y = planted(100)
    Y[::7, 0] = np.nan
    analysis = Analysis().changed("chains.pins", (Pin(name="forest", order=("l2", "l0", "l3", "l1")),))
    board = leaderboard(contest_of(made(X, Y), analysis))
    titles = {entry.model.name: entry.model.title for entry in board.entries if entry.scores}
    assert (titles["forest"], titles["learner forest"], titles["ildlr"]) == ("Pinned: forest", "Forest", "ILDLR")
    assert "ildlr" not in scores(board_of(made(*planted())))
    with pytest.raises(DataError, match=r"no model called “best”.*“ildlr”"):
        choose_model(made(X, Y), analysis, "best")


def test_a_failed_model_is_listed_and_tried_again(monkeypatch):
    def failing(key, *rest):
        if key == "forest":
            raise MemoryError
        return catalogue.fit_learner(key, *rest)

    data = made(*planted(80, seed=4))
    with monkeypatch.context() as patch:
        patch.setattr(predictions, "fit_learner", failing)
        board = board_of(data)
    assert not scores(board)["forest"] and board.winner.scores
    assert all(scores(board_of(data)).values())


@pytest.mark.parametrize("name", [None, "ncc"])
def test_every_label_is_predicted_past_the_limit_of_the_flat_pages(name):
    X, Y = planted(150, labels=450, noise=0)
    model = train_model(made(X[:120], Y[:120]), "micro_f1", name)
    found = model.predict(pd.DataFrame(X[120:]).add_prefix("x"))
    assert found.shape == (30, 450) and f1_score(Y[120:], found, average="macro", zero_division=0) > 0.7


def test_a_large_table_is_compared_on_a_sample_but_trained_on_whole(monkeypatch):
    monkeypatch.setattr(predictions, "MOST_ROWS", 100)
    data = made(*planted(seed=5))
    board, card = board_of(data), train_model(data).card
    assert (card.scored_rows, card.training_rows, card.scores) == (100, 300, board.winner.scores)
    assert "a sample of 100 rows" in board_notes(board, whole_problem(data, Analysis()))


def test_a_hierarchy_keeps_parents_above_children_under_any_threshold():
    data = dataset(paths=True)
    contest = contest_of(data, Analysis())
    assert {"linear", "auto", "topdown", "topdown-all"} <= {model.name for model in contest.models}
    model, names = offered_models(data, Analysis())["linear"], data.labels.names
    for own in [("access/login", 0.0), ("access", 1.0)]:
        found = review(contest, model, (own,)).predictions
        on = pd.DataFrame(found.on, columns=names)
        assert on[own[0]].all() if own[1] == 0 else not on[own[0]].any()
        assert all((on[parent] >= on[child]).all() for parent, child in data.hierarchy.edges if parent in on)
        assert found.scores == flat_scores(data.Y, on)


def test_the_learning_curve_rises_where_rows_are_scarce_and_is_flat_where_they_are_not():

    def sentence(rows, columns):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(rows, columns))
        model = offered_models(data := made(X, X @ rng.normal(size=(columns, 6)) > 0), Analysis())["linear"]
        return findings.learning_curve(learning_curve(whole_problem(data, Analysis()), model.method, "micro_f1"))

    assert sentence(500, 120).startswith("More labelled rows would probably help: going from")
    assert sentence(5000, 2).startswith("More rows like these would help little")
    with pytest.raises(DataError, match="too few"):
        sentence(15, 2)
