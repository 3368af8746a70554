import json

import numpy as np
import pandas as pd
import pytest

from mlcore.ui.session import Session
from tests.analysis.cleaning.files import NOISY, tickets, weather, work_of
from tests.pages.harness import open_page, settle, tied, words
from tests.pages.test_missing_labels import open_tab, press

TABS = ("Suspects", "Decisions", "Vocabulary", "Before and after", "Your file")


def page_on(table, **choices):
    session = Session()
    session.adopt(work_of(table, **choices))
    return open_page("clean_labels", session)


def work(app):
    return app.session_state["session"].work


def entries(app):
    deck = next(element for element in app.get("bidi_component") if element.proto.component_name == "deck")
    return json.loads(deck.proto.json)["entries"]


def test_a_cell_has_one_chance_and_one_answer_everywhere():
    app = page_on(weather())
    listed = app.dataframe[0].value
    assert next(entry["question"] for entry in entries(app) if entry["row"] == "day0") == "Add “hot”?"
    for entry, (_, line) in zip(entries(app), listed.iterrows(), strict=False):
        assert entry["verdict"].endswith(f"{line['Chance']:.0%}.")
        assert line["Suggestion"] == f"{'Add' if entry['on'] else 'Remove'} {entry['label']}"


def test_accepting_in_bulk_comparing_and_applying_reach_every_page():
    app = page_on(tickets())
    tied(app.slider, "bound:cleaning.bulk_from").set_value(70)
    count = (settle(app).dataframe[0].value["Chance"] >= 0.7).sum()
    assert f"{count} changes in {count} decisions, none applied yet" in words(press(app, f"Accept {count} suggestions"))
    open_tab(app, "cleaning", "Before and after")
    assert "before and" in words(press(app, "Compare on the held-back rows"))
    assert work(app).mended is work(app).dataset
    assert "before and" in words(press(app, f"Apply {count} decisions"))
    assert (work(app).mended.Y != work(app).dataset.Y).sum(axis=None) == count
    assert work(app).analysis.held_back.uses == 1
    assert len(open_tab(app, "cleaning", "Decisions").dataframe[0].value) == count


def test_a_near_duplicate_is_merged_and_brought_back():
    app = page_on(tickets(NOISY[:60, :3], ["refund", "Refunds", "praise"]))
    assert "are spelled alike" in words(open_tab(app, "cleaning", "Vocabulary"))
    assert "is merged into" in words(press(app, "Merge")) and len(work(app).mended.labels.names) == 2
    assert "are spelled alike" in words(press(app, "Undo"))


def test_unlabelled_rows_come_with_proposals():
    app = page_on(tickets(np.where(np.arange(80)[:, None] < 10, np.nan, NOISY[:80])), empty_rows="unlabelled")
    tied(app.selectbox, "bound:cleaning.show").set_value("unlabelled")
    assert all(int(entry["row"][1:]) < 10 and len(entry["offers"]) == 6 for entry in entries(settle(app)))
    assert len(entries(app)) == 8


@pytest.mark.parametrize("rows", [3, 40])
def test_a_tiny_table_with_one_odd_label_works_in_every_tab(rows):
    table = pd.DataFrame({"x": np.arange(rows) ** 2 / 7, "<b>=1</b>": (np.arange(rows) > rows / 2).astype(int)})
    app = page_on(table, labels=("<b>=1</b>",))
    for tab in TABS:
        assert "mistake" in words(open_tab(app, "cleaning", tab))
