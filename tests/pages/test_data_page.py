from dataclasses import replace

import pytest

from mlcore.analysis.work import read_work
from mlcore.data.options import ReadOptions
from mlcore.features.language_model import DEFAULT_MODEL, ModelFiles
from mlcore.samples.catalogue import SAMPLES
from mlcore.ui.data import language
from mlcore.ui.data.welcome import PURPOSE
from mlcore.ui.session import Session
from tests.pages.harness import open_page, settle, words
from tests.reading.files import GENES, arff, random_data, sources, xml

TAGS = "id,x,tags\nu,.1,a|b\nv,.2,\nw,.3,b\n"


def opened(files, tab="Labels"):
    session = Session()
    session.adopt(read_work(sources(files), ReadOptions(), session.token))
    session.work.analysis = session.work.analysis.replace(tabs={"data": tab})
    return open_page("data", session), session


def widget(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def drop(app, files, uploader="Open your own"):
    files = [(source.name, source.content, "application/octet-stream") for source in sources(files)]
    widget(app.file_uploader, uploader).set_value(files)
    return settle(app)


@pytest.mark.parametrize(("sample", "tab"), [("debian", "Labels"), ("digits", "Rows"), ("digits", "Columns")])
def test_a_sample_opens_on_what_the_app_is_for(sample, tab):
    session = Session(current=sample)
    session.work.analysis = session.work.analysis.replace(tabs={"data": tab})
    app = open_page("data", session)
    assert PURPOSE in words(app) and SAMPLES[sample].credit in words(app)
    assert ("The commonest label" in words(app)) == (tab == "Labels")


def test_a_doubt_is_asked_once_and_can_be_undone():
    app, session = opened(TAGS, "How it was read")
    assert session.work.dataset.labels.unlabelled.sum() == 1
    widget(app.selectbox, "Empty rows").set_value(1)
    settle(app)
    assert (session.work.analysis.reading.empty_rows, session.work.dataset.labels.unlabelled.sum()) == ("none", 0)
    assert [box.label for box in app.selectbox].count("Empty rows") == 1
    widget(app.button, "Undo my choices").click()
    settle(app)
    widget(app.button, "That is right").click()
    assert "That is right" not in [button.label for button in settle(app).button]
    assert session.work.dataset.labels.unlabelled.sum() == 1


def test_a_failed_upload_loses_nothing():
    app, session = opened(TAGS)
    session.work.analysis = session.work.analysis.replace(label="a")
    before = (session.work.dataset, session.work.analysis)
    assert "b.csv, line 3" in words(drop(app, {"b.csv": "x,a,b\n.1,1,0\n.2,1\n.3,0,1\n"}))
    assert (session.work.dataset, session.work.analysis) == before
    widget(app.button, "Dismiss").click()
    assert "b.csv" not in words(settle(app))


def test_a_question_is_answered_on_the_page():
    app, session = opened(TAGS)
    drop(app, {"b.csv": "x,a,b\n.1,1,0\n.2,0,1\n.3,1,-1\n"})
    widget(app.button, "Choose").click()
    settle(app)
    assert (session.work.dataset.name, session.work.dataset.labels.unknown.nnz) == ("b", 1)


def test_the_same_file_again_and_added_files_keep_the_work():
    app, session = opened({"t.csv": TAGS}, "How it was read")
    widget(app.selectbox, "Empty rows").set_value(1)
    settle(app)
    session.work.analysis = session.work.analysis.replace(label="b")
    drop(app, {"t.csv": TAGS})
    drop(app, {"more.csv": "id,x,tags\ny,.4,a\nz,.5,\n"}, "Add files")
    analysis = session.work.analysis
    assert (analysis.reading.empty_rows, analysis.label, session.work.dataset.n_rows) == ("none", "b", 5)
    assert len(session.uploads()) == 1


@pytest.mark.parametrize("order", [("arff", "xml"), ("xml", "arff")])
def test_an_arff_and_its_xml_make_one_dataset_in_either_order(order):
    X, Y = random_data(0)
    app, session = opened({"first.arff": arff(X, Y), "first.xml": xml(Y)})
    first, files = session.work, {"arff": arff(X[:20], Y[:20]), "xml": xml(Y)}
    for suffix in order:
        drop(app, {f"songs.{suffix}": files[suffix]})
    assert sorted(session.works[key].dataset.name for key in session.uploads()) == ["first", "songs"]
    assert session.works[first.key].sources == first.sources and session.work.dataset.labels.shape == (20, Y.shape[1])


def test_ontology_terms_go_by_their_names():
    app, _ = opened(GENES, "Rows")
    assert "cell growth (GO:4)" in widget(app.selectbox, "Only rows with the label").options


def test_scoring_choices_go_into_the_analysis():
    app, session = opened(TAGS, "Scoring")
    assert "2 labelled rows cannot fill 5 folds" in words(app)
    widget(app.slider, "Rows held back").set_value(35)
    widget(app.slider, "Folds").set_value(2)
    assert "2 rows in 2 folds" in words(settle(app))
    assert session.work.analysis.evaluation.held_back == 0.35


def test_letting_held_back_rows_into_live_scores_counts_as_a_use():
    session = Session(current="planted_chain")
    session.work.analysis = session.work.analysis.replace(tabs={"data": "Scoring"})
    app = open_page("data", session)
    widget(app.slider, "Rows held back").set_value(30)
    settle(app)
    assert not session.work.analysis.held_back.uses
    widget(app.slider, "Rows held back").set_value(10)
    settle(app)
    assert session.work.analysis.held_back.uses


def test_a_saved_files_notices_reach_the_page():
    session = Session()
    work = read_work(sources(TAGS), ReadOptions(), session.token)
    session.adopt(replace(work, notices=("One decision could not be placed.",), saved_with=()))
    assert "One decision could not be placed." in words(open_page("data", session))


def test_a_language_model_is_downloaded_only_after_its_size_is_shown(monkeypatch):
    prepared = []

    def describe(model):
        return ModelFiles(model, ("tokenizer.json", "model.onnx"), 24_000_000, here=False)

    def prepare(dataset, column, model):
        prepared.append((column, model))
        return True

    monkeypatch.setattr(language, "describe", describe)
    monkeypatch.setattr(language, "_prepare", prepare)
    lines = [f"my parcel number {k} came late and its box was broken,{'ab'[k % 2]}|c{k % 3}" for k in range(24)]
    app, session = opened("\n".join(["message,tags", *lines]))
    widget(app.toggle, "Language model").set_value(True)
    assert "2 files, 24 MB" in words(settle(app)) and not prepared
    widget(app.button, "Download and use it").click()
    settle(app)
    assert prepared == [("message", DEFAULT_MODEL)]
    assert session.work.dataset.kinds["message"].language_model == DEFAULT_MODEL
