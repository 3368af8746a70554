import threading

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from mlcore.analysis.incomplete import recovery
from mlcore.analysis.incomplete.settings import Mask, Priors
from mlcore.analysis.problem import flat_problem
from mlcore.data.dataset import Dataset
from mlcore.data.labels import Labels
from mlcore.runtime.paths import app_folder
from mlcore.ui.lessons.blanks import LESSON
from mlcore.ui.session import Session
from tests.incomplete.planted import correlated_labels
from tests.pages.harness import open_page, settle, tied, words


def settings(app):
    return app.session_state["session"].work.analysis.incomplete


def open_tab(app, name, title):
    work = app.session_state["session"].work
    work.analysis = work.analysis.replace(tabs=work.analysis.tabs | {name: title})
    return settle(app)


def press(app, label):
    next(button for button in app.button if button.label == label).click()
    return settle(app)


@pytest.fixture
def app():
    return open_page("missing_labels", sample="planted_chain")


def test_it_opens_on_a_finding_and_follows_the_slider(app):
    before = words(app)
    assert "Label relations help here" in before and "from the known labels" in before
    app.slider(key="bound:incomplete.mask.share").set_value(80)
    assert words(settle(app)) != before
    assert settings(app).mask.share == 0.8


@pytest.mark.parametrize(
    ("kind", "says"),
    [
        ("paper", "not typical"),
        ("positives", "shown as 0"),
        ("labels", "Not known in any row"),
        ("rows", "only its features"),
    ],
)
def test_each_mask_explains_itself(app, kind, says):
    app.selectbox(key="bound:incomplete.mask.kind").set_value(kind)
    assert says in words(settle(app))


def test_a_cell_is_hidden_and_unhidden_without_a_mouse(app):
    app.selectbox(key="bound:incomplete.mask.kind").set_value("none")
    assert "Nothing is hidden" in words(settle(app))
    assert "of 1 hidden cell" in words(press(app, "Hide this cell"))
    assert "Nothing is hidden" in words(press(app, "Unhide this cell"))


def test_a_prior_reaches_the_model(app):
    tied(app.number_input, "bound:incomplete.priors.lambda2").set_value(1.0)
    assert "strongest direct link" not in words(open_tab(settle(app), "incomplete", "What ILDLR learned"))
    assert "strongest direct link" in words(press(app, "Reset"))


def test_the_comparison_is_confirmed_on_the_held_back_rows_and_that_is_counted(app):
    assert words(open_tab(app, "incomplete", "Compare methods")).count("Average precision on hidden cells:") == 1
    assert words(press(app, "Confirm on the held-back rows")).count("Average precision on hidden cells:") == 2
    assert app.session_state["session"].work.analysis.held_back.uses == 1


def test_a_slow_fit_is_preceded_by_a_marked_estimate(monkeypatch):
    monkeypatch.setattr(recovery, "ESTIMATE_ROWS", 50)
    monkeypatch.setattr(recovery, "SLOW_WORK", 0)
    go_on = threading.Event()
    monkeypatch.setattr("mlcore.ui.incomplete.result.recover", lambda *args: go_on.wait(60) and recovery.recover(*args))
    app = AppTest.from_file(str(app_folder() / "app.py"), default_timeout=60)
    session = app.session_state["session"] = Session(current="planted_chain")
    # Every AppTest is the same browser tab, which keeps its last result while the seed stays.
    session.work.analysis = session.work.analysis.changed("evaluation.seed", 11)
    recovery.first_estimate(flat_problem(session.work.dataset, session.work.analysis), Mask(), Priors())
    first = words(app.switch_page("pages/missing_labels.py").run())
    go_on.set()
    assert "First estimate, from 50 of" in first
    assert "First estimate" not in words(settle(app)) and "Label relations help" in words(app)


@pytest.mark.parametrize(
    ("step", "answer"), list(zip(LESSON.steps, ["Too few", "traffic jam", "No", "Filling blanks"], strict=True))
)
def test_the_lessons_computed_answers_bear_out_its_story(step, answer):
    app = open_page("learn")
    open_tab(app, "learn", f"3 · {LESSON.title}")
    open_tab(app, f"step of {LESSON.page}", step)
    app.radio[0].set_value(answer)
    assert "Right." in words(settle(app))


@pytest.mark.parametrize(("rows", "labels"), [(40, 1), (6, 3)])
def test_small_data_with_its_own_blanks_works_in_every_tab(rows, labels):
    X, _, Y = correlated_labels(rows, 2, labels, hidden=0.15)
    names = ["<b>a</b>", "=1", "2"][:labels]
    session = Session(current="planted_chain")
    session.work.dataset = Dataset(
        "small", pd.DataFrame(X).add_prefix("x"), Labels.of(Y, names), pd.RangeIndex(rows).astype(str)
    )
    app = open_page("missing_labels", session)
    assert "hidden cell" in words(app)
    assert "correlate by" in words(open_tab(app, "incomplete", "What ILDLR learned"))
    assert "on new rows" in words(open_tab(app, "incomplete", "Compare methods"))
