import pytest
from streamlit.testing.v1 import AppTest

from mlcore.analysis.work import read_work
from mlcore.runtime.paths import app_folder
from mlcore.ui.session import Session
from tests.export.examples import LABELS, READING, source, table, upload
from tests.pages.harness import TIMEOUT, open_page, settle, words

TABS = ("Save and link", "Report and tables", "Python", "Order and graphs")


def test_it_opens_on_a_link_to_the_default_sample():
    app = open_page("export")
    assert app.code[0].value.endswith("chain_order?data=debian")


@pytest.mark.parametrize("columns", [slice(None), list(LABELS), ["cars", "late"]], ids=["all", "bare", "one label"])
def test_every_tab_works_on_an_upload(columns):
    frame, session = table().loc[:, columns], Session()
    labels = [name for name in LABELS if name in frame]
    session.adopt(read_work([source(frame)], READING.replace(labels=labels), session.token))
    session.work.analysis = session.work.analysis.changed("export.parts", ["chains"]).changed("export.model", "linear")
    for tab in TABS:
        session.work.analysis = session.work.analysis.replace(tabs={"export": tab})
        app = open_page("export", session)
        if tab == "Report and tables":
            app = settle(app.button(key="start:Making the report").click().run())
            assert "Data: The dataset" in words(app)
        assert app.query_params == {"data": session.current}, "an upload's settings stay out of the address"
    assert "late" in app.code[0].value


def follow(query):
    app = AppTest.from_file(str(app_folder() / "app.py"), default_timeout=TIMEOUT)
    app.query_params.update(query)
    return settle(app)


def test_a_link_opens_its_view_and_names_a_bad_value():
    app = follow({"data": "planted_chain", "chains.rule.n": "3", "evaluation.folds": "0"})
    analysis = app.session_state["session"].work.analysis
    assert (analysis.sample, analysis.chains.rule.n, analysis.evaluation.folds) == ("planted_chain", 3, 5)
    assert "“evaluation.folds” is not valid" in words(app)


def test_a_link_to_someones_upload_says_that_it_is_not_here():
    assert "an upload that is not here" in words(follow({"data": upload("someone").key}))
