import pytest

from mlcore.analysis.hierarchy.settings import PRESETS
from mlcore.ui.hierarchy import controls
from mlcore.ui.session import Session
from tests.pages.harness import open_page, settle, words

TABS = {
    "Children": "The strongest pull",
    "Values": "averages",
    "Relatives": "most in common",
    "Stability": "chosen again",
    "Mistakes": "get exactly the right children",
    "All classes": "kept with weight somewhere",
    "By feature": "is kept at",
    "Methods": "better than random features",
    "Share kept": "comes within 1%",
    "λ × α": "first fold",
    "Convergence": "from the optimum",
}


def visit_of(sample, **changes):
    session = Session(current=sample)
    session.work.analysis = session.work.analysis.changed("evaluation.folds", 3).replace(**changes)
    return session


def test_a_flat_dataset_is_offered_a_sample():
    app = open_page("hierarchy", sample="planted_chain")
    assert "no hierarchy" in words(app)
    next(button for button in app.button if "digits" in button.label).click()
    assert "best separate its 5 children" in words(settle(app))


@pytest.mark.parametrize("tab", TABS)
def test_each_tab_has_its_finding(tab):
    assert TABS[tab] in words(open_page("hierarchy", visit_of("planted_dag", label="land", tabs={"hierarchy": tab})))


def test_a_large_hierarchy_is_searched_by_name(monkeypatch):
    monkeypatch.setattr(controls, "MOST_LISTED", 3)
    app = open_page("hierarchy", visit_of("planted_dag"))
    assert len(app.selectbox(key="bound:label").options) == 3
    app.text_input(key="bound:hierarchy.query").set_value("Amphib")
    assert "Under “amphibious”" in words(settle(app))
    app.text_input(key="bound:hierarchy.query").set_value("zeppelin")
    assert "0 classes match" in words(settle(app)) and "Under “amphibious”" in words(app)


def test_a_leaf_shows_its_parent_and_the_controls_change_the_analysis():
    session = visit_of("planted_tree", label="owl")
    app = open_page("hierarchy", session)
    assert 0 < words(app).index("“owl” itself is marked by") < words(app).index("“owl” has no children. Under “bird”")
    app.select_slider(key="bound:hierarchy.keep").set_value(0.05)
    assert "The 2 features kept" in words(settle(app))
    app.selectbox(key="bound:hierarchy.weighting").select("Paper, DAGs")
    settle(app)
    assert session.work.analysis.hierarchy.weighting == PRESETS["Paper, DAGs"]
    app.select_slider(key="bound:hierarchy.weighting.alpha").set_value(1.0)
    assert settle(app).selectbox(key="bound:hierarchy.weighting").value == "Your own"
