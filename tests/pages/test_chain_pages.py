import numpy as np
import pandas as pd
import pytest

from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.export.saved import open_files
from mlcore.ui.session import Session
from tests.pages.harness import charts, open_page, settle, words

TABS = {
    "cooccurrence": ["Rows with both", "Network", "Commonest sets"],
    "chain_order": ["Scores against n", "Order against n"],
    "compare_orders": ["Side by side", "Goal and threshold", "Error propagation", "Search", "Confirm"],
}


def visit_with(frame, labels):
    session = Session()
    source = Source("made.csv", frame.to_csv(index=False).encode())
    session.adopt(open_files([source], ReadOptions(labels=labels), session.token))
    return session


def awkward(rows, blanks=0.0):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["x", "y", "z"])
    labels = (frame > 0).set_axis(["a", "b", "c"], axis=1).astype(float).mask(rng.random((rows, 3)) < blanks)
    return frame.join(labels).assign(twin=labels["a"], never=0)


@pytest.mark.parametrize(("rows", "blanks"), [(8, 0), (220, 0.3)])
@pytest.mark.parametrize("name", TABS)
def test_every_tab_copes_with_blanks_twins_constants_and_few_rows(name, rows, blanks):
    session = visit_with(awkward(rows, blanks), ["a", "b", "c", "twin", "never"])
    for tab in TABS[name]:
        session.work.analysis = session.work.analysis.replace(tabs={name: tab})
        app = open_page(name, session)
        assert charts(app), words(app)
        assert not [element for element in app.get("html") if "lw-error" in element.proto.body]


def test_labels_without_features_get_a_heatmap_and_orders():
    session = visit_with(awkward(50)[["a", "b", "c"]], ["a", "b", "c"])
    assert "go together most often" in words(open_page("cooccurrence", session))
    assert "Why this label" in open_page("chain_order", session).subheader[0].value
    assert "no features" in words(open_page("compare_orders", session))


def test_fewer_rows_than_folds_is_said_plainly():
    session = visit_with(awkward(3), ["a", "b", "c"])
    assert "5 folds need at least 5" in words(open_page("chain_order", session))


def test_search_then_adopting_its_order():
    session = Session(current="planted_chain")
    session.work.analysis = session.work.analysis.replace(tabs={"compare_orders": "Search"})
    app = open_page("compare_orders", session)
    for label in ("Find a better order", "Use the searched order"):
        next(button for button in app.button if button.label == label).click()
        settle(app)
    assert sorted(session.work.analysis.chains.order) == sorted(session.work.dataset.labels.names)
    assert "A searched order scores" in words(app)


def test_too_many_rows_for_the_svm_offers_a_sample(monkeypatch):
    monkeypatch.setattr("mlcore.chains.links.svm.MAX_ROWS", 60)
    session = visit_with(awkward(150), ["a", "b", "c"])
    session.work.analysis = session.work.analysis.changed("chains.scoring.learner", "svm")
    app = open_page("chain_order", session)
    assert "at most 60 rows" in words(app)
    next(button for button in app.button if button.label == "Use a sample of 60 rows").click()
    assert "on a sample of 60 rows" in words(settle(app))


@pytest.mark.parametrize(("learner", "goal"), [("linear", "hamming_loss"), ("logistic", "macro_f1")])
def test_the_learner_and_the_goal_reach_the_verdicts(learner, goal):
    session = visit_with(awkward(60, 0.2), ["a", "b", "c"])
    session.work.analysis = session.work.analysis.replace(goal=goal).changed("chains.scoring.learner", learner)
    app, title = open_page("compare_orders", session), FLAT_METRICS[goal].title
    assert [metric.label for metric in app.metric][:2] == [title, "Exact match"]
    assert f"{title}: " in words(app) and "having no chain" in words(app)
