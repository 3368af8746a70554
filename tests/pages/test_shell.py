"""Links, lessons, failed writes and the memory budget, as a page shows them."""

import pytest
from streamlit.testing.v1 import AppTest

from mlcore.runtime.memory import budget
from mlcore.runtime.paths import app_folder
from mlcore.ui import address, store
from mlcore.ui.session import Session
from mlcore.workspace.database import UPLOADS, StorageError
from mlcore.workspace.policy import Policy
from mlcore.workspace.workspace import Workspace
from tests.pages.harness import TIMEOUT, open_page, settle, words
from tests.workspace.visits import pin, pins, restarted, with_upload

SAMPLE = "planted_chain"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_workspace", Workspace(Policy(tmp_path)))
    return store.workspace()


@pytest.fixture
def follow(workspace, monkeypatch):
    """Open a query in a new tab of the visitor who has `token`."""

    def follow(query, token=None):
        monkeypatch.setattr(address, "token", lambda _: token)
        app = AppTest.from_file(str(app_folder() / "app.py"), default_timeout=TIMEOUT).switch_page("pages/learn.py")
        app.query_params.update(query)
        return settle(app), app.session_state["session"]

    return follow


def with_shell(app):
    """AppTest goes through app.py only when the page finds no navigation."""
    del app.session_state["navigation"]
    return settle(app) if app.run().get("progress") else app


def press(app, label):
    return with_shell(next(button for button in app.button if button.label == label).click().run())


def test_an_older_address_of_ones_own_takes_nothing_back_unless_asked(follow):
    app, first = follow({"data": SAMPLE})
    pin(first, "early")
    older = dict(with_shell(app).query_params)
    pin(first, "late")
    first.update(lambda now: now.changed("chains.rule.n", 7))
    for query in ({"data": SAMPLE}, older):
        app, again = follow(query, first.token)
        assert (pins(again), again.work.analysis.chains.rule.n) == (["early", "late"], 7)
    assert "since this address was made" in words(app)
    press(app, "Show it as it was")
    assert pins(again) == ["early"] and len(again.works[f"{SAMPLE}-1"].analysis.chains.pins) == 2
    assert pins(follow(older)[1]) == ["early"]


def test_a_link_says_what_it_could_not_bring(follow, workspace):
    sender = with_upload(workspace)
    own = sender.current
    sender.switch_to(SAMPLE)
    sender.update(lambda now: now.changed("benchmark.datasets", (own, SAMPLE)))
    sender.update(lambda now: now.changed("incomplete.accepted", [(str(row), "late") for row in range(500)]))
    said = words(follow(address.query(sender)[0] | {"chains.rule.n": "99"})[0])
    assert "1 upload that only its sender has" in said and "no room for “incomplete.accepted”" in said
    assert "“chains.rule.n” is not valid" in said
    assert "only its sender" not in words(follow(address.query(sender)[0], sender.token)[0])


def test_a_lessons_guess_and_place_go_through_a_link(follow):
    app, _ = follow({"data": SAMPLE})
    press(app, "Next")
    step, guess = app.subheader[0].value, app.radio[0].options[1]
    settle(app.radio[0].set_value(guess).run())
    linked, _ = follow(dict(app.query_params))
    assert (linked.subheader[0].value, linked.radio[0].value) == (step, guess)


def test_a_failed_write_is_shown_with_save_until_it_is_made_good(follow, workspace, monkeypatch):
    def full(*_, **__):
        raise StorageError("database or disk is full")

    app, session = follow({"data": SAMPLE})
    with monkeypatch.context() as patch:
        patch.setattr(workspace.database, "write", full)
        press(app, "Next")
        assert "could not be stored (database or disk is full)" in words(app)
        assert [button.proto.label for button in app.main.get("download_button")][:1] == ["Save"]
    assert "could not be stored" not in words(press(app, "Try again"))
    assert restarted(session).work.analysis.tabs == session.work.analysis.tabs != {}


def test_work_that_cannot_be_opened_is_named_and_can_be_closed(workspace):
    session = with_upload(workspace)
    (workspace.policy.folder / UPLOADS / session.work.sources[0].digest).unlink()
    app = open_page("learn", again := restarted(session))
    assert "The work on days is still stored, but cannot be opened" in words(app)
    assert "How do these methods work" in words(press(app, "Close and delete")) and not again.uploads()


def test_a_job_over_the_budget_offers_a_sample_that_fits(monkeypatch):
    monkeypatch.setattr(budget, "chosen", 80_000_000)
    session = Session(current="yeast")
    session.update(lambda now: now.changed("evaluation.seed", 4242))  # so that no result is cached
    app = open_page("compare_orders", session)
    assert "the server has 50 MB for computing" in words(app) and not app.metric
    offer = next(button for button in app.button if button.label.startswith("Use a sample of"))
    assert settle(offer.click().run()).metric and 100 < session.work.analysis.evaluation.max_rows < 2417
