from dataclasses import replace

import pytest

from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.export.saved import save
from mlcore.runtime.cache import call_key, lookup, memo
from mlcore.ui import session as visits
from mlcore.ui.session import Session, read_upload
from mlcore.ui.store import KEPT_HOURS, LEAST_BYTES, SessionStore
from tests.export.examples import READING, decided, upload


@memo
def rows(dataset):
    return dataset.n_rows


def cached(dataset):
    return lookup(call_key(rows, (dataset,), {})) is not None


def visit_with_upload(**more):
    session = Session()
    session.adopt(upload(session.token, **more))
    rows(session.work.dataset)
    return session


def test_reading_again_keeps_the_decisions():
    session = Session()
    session.adopt(decided(upload(session.token)))
    session.adopt(read_upload(session.work.sources, READING.replace(ignore=["season"]), session.token))
    assert session.work.analysis.chains.pins and "season" not in session.work.dataset.features
    assert len(session.uploads()) == 1


def test_a_saved_file_brings_its_decisions_and_sets_the_displaced_ones_aside():
    session = Session()
    session.adopt(decided(upload(session.token)))
    mine, theirs = session.work.analysis, upload().analysis.changed("chains.rule.n", 9)
    file = Source("theirs.labelweave", save(replace(upload(), analysis=theirs)))
    for _ in range(2):
        session.adopt(read_upload([file], READING, session.token))
    assert session.work.analysis == theirs
    assert {session.titles()[key]: work.analysis for key, work in session.works.items()} == {
        "days": theirs,
        "days, as you had it": mine,
    }


def test_past_the_limit_an_upload_is_refused_and_nothing_is_lost(monkeypatch):
    monkeypatch.setattr(visits, "MOST_UPLOADS", 1)
    session = visit_with_upload()
    first = session.work
    with pytest.raises(DataError, match="close it"):
        session.adopt(upload(session.token, seed=1))
    assert session.work is first
    session.close(first.key)
    assert not cached(first.dataset) and session.work.analysis.sample == "debian"


def test_each_visitor_gets_their_own_copy_of_what_the_server_opened_on(monkeypatch):
    monkeypatch.setattr(Session, "opening", decided(upload()))
    first, second = Session.new(), Session.new()
    first.work.analysis = first.work.analysis.changed("chains.pins", ())
    assert second.work.analysis == Session.opening.analysis != first.work.analysis
    assert first.work.dataset is second.work.dataset
    first.adopt(upload(first.token))
    first.close(first.current)
    assert first.work.dataset is second.work.dataset


def test_a_visit_is_kept_for_its_time_under_its_own_token_only():
    now = [0.0]
    keeper, session = SessionStore(clock=lambda: now[0]), visit_with_upload()
    keeper.keep(session)
    stranger = keeper.resume("made up")
    assert stranger.token != "made up" and not stranger.works
    now[0] = KEPT_HOURS * 3600 - 1
    assert keeper.resume(session.token).work is session.work
    now[0] += 2
    assert not keeper.resume(session.token).works
    keeper.keep(stranger)
    assert not cached(session.work.dataset)


def test_when_memory_is_short_the_longest_idle_goes_first():
    keeper, (a, b, c) = SessionStore(int(2.5 * LEAST_BYTES)), (visit_with_upload() for _ in range(3))
    for session in (a, b, a, c):
        keeper.keep(session)
    assert [bool(keeper.resume(session.token).works) for session in (a, b, c)] == [True, False, True]
    assert [cached(session.work.dataset) for session in (a, b, c)] == [True, False, True]
