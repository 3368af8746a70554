"""While a slow job runs, a page shows a result that is marked as an estimate, and then only the real one."""

import threading
import time

import pytest

from mlcore.analysis.chains import scoring
from mlcore.analysis.chains.entries import BR
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.model import leaderboard
from mlcore.analysis.problem import flat_problem
from mlcore.ui.session import Session
from tests.pages.harness import open_page, settle, words


def held_up(monkeypatch, module, name, is_slow):
    """Make the function wait, on slow work, for the event that is returned."""
    function, go = getattr(module, name), threading.Event()

    def waiting(first, *rest):
        if is_slow(first):
            assert go.wait(120)
        return function(first, *rest)

    monkeypatch.setattr(module, name, waiting)
    return go


def until(app, phrase):
    for _ in range(600):
        if phrase in words(app.run()):
            return words(app)
        time.sleep(0.1)
    pytest.fail(f"{phrase!r} never appeared in {words(app)!r}")


def test_chains_are_first_scored_on_a_sample(monkeypatch):
    go = held_up(monkeypatch, scoring, "order_scores", lambda problem: len(problem.live) > 600)
    session = Session(current="yeast")
    app = open_page("data", session).switch_page("pages/compare_orders.py")
    said = until(app, "First estimate")
    problem = flat_problem(session.work.dataset, session.work.analysis)
    sample = problem.sampled(600)
    assert set(sample.labelled) < set(problem.live)
    alone = scoring.scores(sample, Setup.of(session.work.analysis, problem), "none").mean()
    assert f"from 600 of {len(problem.live):,} rows" in said and f"{alone:.3f} with {BR.phrase}" in said
    assert not app.tabs
    go.set()
    assert "First estimate" not in words(settle(app)) and app.tabs


def test_a_stand_in_labels_a_typed_row_but_no_file(monkeypatch):
    go = held_up(monkeypatch, leaderboard, "winner", lambda contest: True)
    app = open_page("data", sample="planted_chain").switch_page("pages/predict.py")
    assert "Starting from row" in until(app, "stands in until the model is ready")
    app.session_state["session"].update(lambda analysis: analysis.replace(tabs={"predict": "A file"}))
    until(app, "This appears once the model is ready")
    assert not app.get("file_uploader")
    go.set()
    assert "stands in" not in words(settle(app)) and app.get("file_uploader")
