from dataclasses import replace

import pytest

from mlcore.analysis.work import read_work
from mlcore.data.errors import DataError
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.export.saved import open_files, save
from mlcore.ui.session import Session
from mlcore.workspace import visitor
from mlcore.workspace.policy import Policy
from mlcore.workspace.workspace import Workspace
from tests.export.examples import READING, decided, source, table, upload
from tests.workspace.visits import pin, pins, restarted, with_upload


@pytest.fixture
def session(tmp_path):
    return with_upload(Workspace(Policy(tmp_path)))


def test_uploading_the_same_file_again_keeps_its_corrections_and_decisions(session):
    pin(session, "mine")
    session.adopt(open_files([source()], READING.replace(ignore=["season"]), session.token), session.current)
    again = restarted(session)
    again.adopt(open_files([source()], again.reading_for([source()]), again.token))
    assert pins(again) == ["mine"] and "season" not in again.work.dataset.features
    assert len(again.uploads()) == 1 and again.reading_for([source(table(seed=1))]) == ReadOptions()


def test_adding_files_keeps_the_work_and_leaves_one_dataset(session):
    pin(session, "mine")
    more = source(table(30, seed=1).rename(index=lambda day: f"next-{day}"), "more.csv")
    session.adopt(read_work([source(), more], READING, session.token), replacing=session.current)
    again = restarted(session)
    assert (pins(again), again.work.dataset.n_rows, again.uploads()) == (["mine"], 150, [session.current])


def test_a_saved_file_brings_its_decisions_and_sets_the_displaced_ones_aside(session):
    session.update(lambda _: decided(session.work).analysis.changed("held_back.uses", 3))
    mine, theirs = session.work.analysis, upload().analysis.changed("chains.rule.n", 9)
    file = Source("theirs.labelweave", save(replace(upload(), analysis=theirs)))
    for _ in range(2):
        session.adopt(open_files([file], READING, session.token))
    again = restarted(session)
    found = {again.titles()[key]: work.analysis for key, work in again.works.items()}
    assert list(found) == ["days", "days, as you had it"] and found["days, as you had it"] == mine
    assert (found["days"].chains, found["days"].held_back.uses) == (theirs.chains, 3)


def test_past_the_limit_an_upload_is_refused_and_nothing_is_lost(session, monkeypatch):
    monkeypatch.setattr(visitor, "MOST_UPLOADS", 1)
    first = session.work
    with pytest.raises(DataError, match="close it"):
        session.adopt(upload(session.token, seed=1))
    assert session.work is first


def test_each_visitor_gets_their_own_copy_of_what_the_server_opened_on(tmp_path):
    opening = decided(upload())
    workspace = Workspace(Policy(tmp_path, visitor_quota=1), opening)
    first, second = Session.resume(workspace, None), Session.resume(workspace, None)
    pin(first, "first's")
    assert (pins(first), pins(second)) == (["mine", "first's"], ["mine"])
    again = Session.resume(Workspace(Policy(tmp_path), opening), first.token)
    assert pins(again) == ["mine", "first's"] and again.work.dataset is opening.dataset
    newer = Session.resume(Workspace(Policy(tmp_path), upload(rows=130)), first.token)
    assert newer.work.dataset.n_rows == 130 and len(newer.works[opening.key].analysis.chains.pins) == 2
    first.close(first.current)
    assert pins(first) == ["mine"]


def test_a_change_meant_for_a_closed_dataset_reaches_no_other(session):
    Session.resume(session.works.workspace, session.token).close(session.current)
    pin(session, "too late")
    assert session.lost and pins(session) == [] and not session.works


def test_benchmark_choices_and_lessons_outlast_an_upload_and_lessons_a_switch(session):
    session.update(lambda now: now.changed("benchmark.methods", ["br"]).replace(lessons={"pull": 0.3}))
    session.adopt(upload(session.token, seed=1))
    assert session.work.analysis.benchmark.methods == ("br",)
    session.switch_to("planted_chain")
    assert restarted(session).work_on("planted_chain").analysis.lessons == {"pull": 0.3}
