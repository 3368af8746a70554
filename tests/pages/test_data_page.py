import pytest

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.work import read_work
from mlcore.data.options import ReadOptions
from mlcore.export.sections.data import sections
from mlcore.samples.catalogue import SAMPLES
from mlcore.ui.session import Session
from tests.pages.harness import open_page, settle, words
from tests.reading.files import GENES, read, sources

TAGS = "id,x,tags\nu,.1,a|b\nv,.2,\nw,.3,b\n"


def opened(files, tab="Rows"):
    session = Session()
    session.adopt(read_work(sources(files), ReadOptions(), session.token))
    session.work.analysis = session.work.analysis.replace(tabs={"data": tab})
    return open_page("data", session), session


def widget(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def send(app, files):
    app.session_state["data:request"] = (tuple(sources(files)), ReadOptions())
    return settle(app)


@pytest.mark.parametrize("sample", ["debian", "digits"])
@pytest.mark.parametrize("tab", ["Rows", "Columns", "Scoring"])
def test_a_sample_opens_on_a_finding(sample, tab):
    session = Session(current=sample)
    session.work.analysis = session.work.analysis.replace(tabs={"data": tab})
    text = words(open_page("data", session))
    assert "The commonest label" in text
    assert SAMPLES[sample].credit in text


def test_a_doubt_is_asked_once_and_can_be_undone():
    app, session = opened(TAGS, "How it was read")
    assert session.work.dataset.labels.unlabelled.sum() == 1
    widget(app.selectbox, "Empty rows").set_value(1)
    assert "read as having no label" in words(settle(app))
    assert (session.work.analysis.reading.empty_rows, session.work.dataset.labels.unlabelled.sum()) == ("none", 0)
    assert [box.label for box in app.selectbox].count("Empty rows") == 1
    widget(app.button, "Undo my choices").click()
    assert "kept out of training" in words(settle(app))


def test_a_failed_upload_loses_nothing():
    app, session = opened(TAGS)
    session.work.analysis = session.work.analysis.replace(label="a")
    before = (session.work.dataset, session.work.analysis)
    assert "b.csv, line 3 has 2 cells" in words(send(app, {"b.csv": "x,a,b\n.1,1,0\n.2,1\n.3,0,1\n"}))
    assert (session.work.dataset, session.work.analysis) == before
    widget(app.button, "Dismiss").click()
    assert "b.csv" not in words(settle(app))


def test_a_question_is_answered_on_the_page():
    app, session = opened(TAGS)
    assert "What does it mean?" in words(send(app, {"b.csv": "x,a,b\n.1,1,0\n.2,0,1\n.3,1,-1\n"}))
    widget(app.selectbox, "Your answer").set_value(0)
    settle(app)
    assert (session.work.dataset.name, session.work.dataset.labels.unknown.nnz) == ("b", 1)


def test_labels_are_chosen_as_a_run_of_columns():
    app, session = opened("a,b,c,d\n1,0,1,0\n0,1,1,1\n", "Columns")
    widget(app.selectbox, "Or all columns from").set_value("c")
    widget(app.button, "Use these labels").click()
    settle(app)
    assert (session.work.dataset.labels.names, session.work.dataset.feature_names) == (("c", "d"), ["a", "b"])


def test_ontology_terms_go_by_their_names():
    app, _ = opened(GENES)
    assert "cell growth (GO:4)" in widget(app.selectbox, "Only rows with the label").options


def test_scoring_choices_go_into_the_analysis():
    app, session = opened(TAGS, "Scoring")
    widget(app.slider, "Rows held back").set_value(35)
    widget(app.slider, "Folds").set_value(2)
    assert "2 rows in 2 folds" in words(settle(app))
    assert session.work.analysis.evaluation.held_back == 0.35


def test_the_report_names_rows_only_when_allowed():
    ds = read({"f.csv": "id,x\nann,.1\nbob,.2\ncy,.3\n", "l.csv": "id,a,b\nann,1,0\nbob,0,1\n"})
    assert ["“cy”" in " ".join(part.finding for part in sections(ds, Analysis(), rows)) for rows in (False, True)] == [
        False,
        True,
    ]
