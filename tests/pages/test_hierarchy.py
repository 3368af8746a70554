import pytest

from mlcore.analysis.hierarchy.settings import PRESETS
from mlcore.ui.hierarchy import controls
from mlcore.ui.session import Session
from tests.pages.harness import open_page, settle, tied, words

VIEWS = {
    "Children": ["largest weight shown", "averages"],
    "Stability": ["chosen again"],
    "All classes": ["kept with weight at one or more", "is kept with weight at", "chance would give"],
    "Scores and mistakes": ["commonest path scores", "at level 1", "get exactly the right children"],
    "Methods": ["better than random features"],
    "Share kept": ["% of the features, HierASFC's H-F1"],
    "λ × α": ["first fold"],
    "Convergence": ["from the optimum"],
    "Mistakes": ["get exactly the right children"],
}


def session_of(sample, **changes):
    session = Session(current=sample)
    session.work.analysis = session.work.analysis.changed("evaluation.folds", 3).replace(**changes)
    return session


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_has_its_findings(view):
    app = open_page("hierarchy", session_of("planted_dag", label="land", tabs={"hierarchy": view}))
    assert len(app.tabs) <= 5 and all(finding in words(app) for finding in VIEWS[view])


def test_the_held_back_rows_are_scored_only_when_asked_and_the_use_counts():
    session = session_of("planted_dag", tabs={"hierarchy": "Scores and mistakes"})
    app = open_page("hierarchy", session)
    assert "Scored on" not in words(app) and session.work.analysis.held_back.uses == 0
    next(button for button in app.button if "Confirm" in button.label).click()
    assert "Scored on 240 held-back rows" in words(settle(app)) and session.work.analysis.held_back.uses == 1


def test_flat_labels_get_a_derived_tree_whose_groups_can_be_edited():
    session = session_of("yeast")
    app = open_page("hierarchy", session)
    assert "Derived tree" in words(app) and "At the top" in words(app)

    def editing():
        app.session_state["group-editor"] = True
        return settle(app)

    tied(editing().text_input, "group-name").set_value("Mine")
    first, *others = tied(editing().multiselect, "group-labels").value
    tied(app.multiselect, "group-labels").set_value(others)
    [mine] = [group for group in editing() and session.work.analysis.hierarchy.groups if group.name == "Mine"]
    assert list(mine.labels) == others and "edited by you" in words(app)
    tied(app.selectbox, "new-group").select(first)
    assert tied(editing().multiselect, "group-labels").value == [first]


def test_a_large_hierarchy_is_searched_by_name(monkeypatch):
    monkeypatch.setattr(controls, "MOST_LISTED", 3)
    app = open_page("hierarchy", session_of("planted_dag"))
    assert len(tied(app.selectbox, "bound:label").options) == 3
    tied(app.text_input, "bound:hierarchy.query").set_value("Amphib")
    assert "Under “amphibious”" in words(settle(app))
    tied(app.text_input, "bound:hierarchy.query").set_value("zeppelin")
    assert "No class matches" in words(settle(app)) and "Under “amphibious”" in words(app)


def test_a_leaf_comes_before_its_parent_and_the_controls_change_the_analysis():
    session = session_of("planted_tree", label="owl")
    app = open_page("hierarchy", session)
    rows = int(session.work.dataset.Y["owl"].sum())
    assert 0 < words(app).index(f"“owl” ({rows} rows) is marked by") < words(app).index("Under “bird”")
    tied(app.select_slider, "bound:hierarchy.keep").set_value(0.05)
    assert "The 2 features kept" in words(settle(app))
    tied(app.selectbox, "bound:hierarchy.weighting").select("Paper, DAGs")
    settle(app)
    assert session.work.analysis.hierarchy.weighting == PRESETS["Paper, DAGs"]
    tied(app.select_slider, "bound:hierarchy.weighting.alpha").set_value(1.0)
    assert tied(settle(app).selectbox, "bound:hierarchy.weighting").value == "Your own"
