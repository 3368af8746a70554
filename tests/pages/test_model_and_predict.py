from datetime import date

import pytest

from mlcore import train_model
from mlcore.analysis.predict.one_row import answer, cells_of, edited
from mlcore.analysis.work import read_work
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.export.sections.model import sections
from mlcore.samples.planted import planted_chain
from mlcore.ui.session import Session
from tests.pages.harness import open_page, settle, tied, words
from tests.stored.examples import READING, dataset, few_trees, tickets  # noqa: F401

TABS = ("Every label", "One label", "Mistakes", "More rows?", "Confirm and download")


def source(table, name="tickets.csv"):
    return Source(name, table.to_csv(index=False).encode())


def visitor(table=None, reading=READING):
    session = Session()
    session.adopt(read_work([source(tickets(220) if table is None else table)], reading, session.token))
    return session


def change(session, path, value):
    session.work.analysis = session.work.analysis.changed(path, value)


@pytest.fixture(scope="module")
def session():
    return visitor()


def test_every_tab_and_the_report_say_the_same(session):
    said, card = [], train_model(session.work.dataset).card
    change(session, "model.mistakes_view", "slices")
    for tab in TABS:
        change(session, "tabs", {"model": tab})
        said.append(words(app := open_page("model", session)))
    assert f"{card.title} wins on overlap with {card.scores['accuracy']:.3f}" in said[0]
    assert "held-back rows," not in said[-1]
    confirm = next(button for button in app.button if button.label.startswith("Confirm"))
    said.append(words(settle(confirm.click().run())))
    report = {each.title: each.finding for each in sections(session.work.dataset, session.work.analysis, rows=False)}
    for title in ("Every label", "One label", "Weak slices", "Learning curve"):
        assert report[title] in "".join(said)
    assert report["The model on the held-back rows"].split(". ")[0] in said[-1]


def test_a_threshold_moves_the_counts_and_reaches_predict(session):
    change(session, "tabs", {"model": "One label"})
    change(session, "label", "login")
    app = open_page("model", session)
    app = settle(app.slider[0].set_value(0.0).run())
    counts = {metric.label: metric.value for metric in app.metric}
    assert (counts["Recall"], counts["Misses"]) == ("100.0%", "0") and int(counts["False alarms"]) > 50
    assert "With your threshold it scores" in words(app)
    app = open_page("predict", session)
    app = settle(app.text_input[0].set_value("please refund my invoice today").run())
    assert "This row gets “billing”, “login”." in words(app) and "1 threshold of your own" in words(app)
    app.date_input[0].set_value(date(2031, 1, 1))
    app = settle(app.toggle(key="similar:typed").set_value(True).run())
    assert "unlike the training rows in “opened”" in words(app) and "Distance" in app.dataframe[0].value
    app = open_page("model", session)
    settle(tied(app.number_input, "bound:model.precision").set_value(100).run())
    app = settle(next(button for button in app.button if button.label == "Reach it").click().run())
    assert app.metric[0].value == "100.0%" and session.work.analysis.model.thresholds[0][1] > 0


def test_a_file_is_labelled_after_its_question_and_a_foreign_one_refused(session):
    change(session, "tabs", {"predict": "A file"})
    session.take_new_rows((source(tickets(9, seed=1).assign(opened="01/03/2024"), "new.csv"),))
    app = open_page("predict", session)
    assert "Which is the day?" in words(app)
    app = settle(app.button(key="answer:True").click().run())
    assert "labelled 9 rows" in words(app) and list(app.dataframe[0].value["ticket"]) == list(tickets(9, 1)["ticket"])
    session.take_new_rows((Source("other.csv", b"a,b\n1,2\n"),))
    assert "other.csv lacks the columns" in words(open_page("predict", session))
    change(session, "tabs", {"predict": "Download the model"})
    assert "holds no training table" in words(open_page("predict", session))


@pytest.mark.parametrize("name", ["model", "predict"])
def test_without_features_the_page_says_why(name):
    table = tickets()[["ticket", "tags"]]
    assert "no feature columns" in words(open_page(name, visitor(table, READING.replace(kinds=()))))


def test_a_typed_row_gets_the_files_labels_and_its_own_word_as_the_reason():
    data, typed = dataset(), {"message": "help my password is the team", "wait": None, "plan": "new", "devices": ["pc"]}
    model = train_model(data, model="linear")
    found = answer(model.labeller, edited(data, 3, typed))
    row = tickets().iloc[[3]].assign(**typed | {"devices": "pc"})
    assert list(found.probabilities) == pytest.approx(list(model.predict_proba(row).iloc[0]), abs=1e-6)
    assert model.labels[found.shown[0]] == "login" and found.why(found.shown[0]).idxmax() == "message: password"
    assert [each.column for each in found.unlike] == ["plan"]
    assert cells_of(data, 3)["message"] == tickets()["message"][3]


@pytest.mark.parametrize("name", ["numbers.csv", "words.svm"])
def test_a_row_of_many_numbers_is_edited_in_a_table(name):
    lines = [f"{i % 3},{3 + i % 2} {1 + i % 3}:1 {4 + i % 2}:1 {6 + 7 * i}:0.5" for i in range(60)]
    file = (
        Source(name, "\n".join(lines).encode())
        if name.endswith("svm")
        else source(planted_chain(60).table.assign(on=[0, 1] * 30), name)
    )
    session = Session()
    session.adopt(
        read_work([file], ReadOptions() if name.endswith("svm") else ReadOptions(labels=("on",)), session.token)
    )
    change(session, "export.model", "linear")
    app, data = open_page("predict", session), session.work.dataset
    cells = cells_of(data, 0)
    assert "This row gets" in words(app) and app.dataframe[0].value["Value"].to_dict() == cells
    column = list(cells)[1]
    expected = list((cells | {column: 2.5}).values())
    found = edited(data, 0, {column: 2.5})
    assert list((found.toarray() if name.endswith("svm") else found.to_numpy())[0]) == expected
