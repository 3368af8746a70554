from dataclasses import replace

import pytest

from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.export.saved import save
from mlcore.runtime.cache import call_key, lookup, memo
from mlcore.ui import visit as visits
from mlcore.ui.keeper import KEPT_HOURS, LEAST_BYTES, Keeper
from mlcore.ui.visit import Visit, read_upload
from tests.export.examples import READING, decided, upload


@memo
def rows(dataset):
    return dataset.n_rows


def cached(dataset):
    return lookup(call_key(rows, (dataset,), {})) is not None


def visit_with_upload(**more):
    visit = Visit()
    visit.adopt(upload(visit.token, **more))
    rows(visit.work.dataset)
    return visit


def test_reading_again_keeps_the_decisions():
    visit = Visit()
    visit.adopt(decided(upload(visit.token)))
    visit.adopt(read_upload(visit.work.sources, READING.but(ignore=["season"]), visit.token))
    assert visit.work.analysis.chains.pins and "season" not in visit.work.dataset.features
    assert len(visit.uploads()) == 1


def test_a_saved_file_brings_its_decisions_and_sets_the_displaced_ones_aside():
    visit = Visit()
    visit.adopt(decided(upload(visit.token)))
    mine, theirs = visit.work.analysis, upload().analysis.changed("chains.rule.n", 9)
    file = Source("theirs.labelweave", save(replace(upload(), analysis=theirs)))
    for _ in range(2):
        visit.adopt(read_upload([file], READING, visit.token))
    assert visit.work.analysis == theirs
    assert {visit.titles()[key]: work.analysis for key, work in visit.works.items()} == {
        "days": theirs,
        "days, as you had it": mine,
    }


def test_past_the_limit_an_upload_is_refused_and_nothing_is_lost(monkeypatch):
    monkeypatch.setattr(visits, "MOST_UPLOADS", 1)
    visit = visit_with_upload()
    first = visit.work
    with pytest.raises(DataError, match="close it"):
        visit.adopt(upload(visit.token, seed=1))
    assert visit.work is first
    visit.close(first.key)
    assert not cached(first.dataset) and visit.work.analysis.sample == "debian"


def test_each_visitor_gets_their_own_copy_of_what_the_server_opened_on(monkeypatch):
    monkeypatch.setattr(Visit, "opening", decided(upload()))
    first, second = Visit.new(), Visit.new()
    first.work.analysis = first.work.analysis.changed("chains.pins", ())
    assert second.work.analysis == Visit.opening.analysis != first.work.analysis
    assert first.work.dataset is second.work.dataset
    first.adopt(upload(first.token))
    first.close(first.current)
    assert first.work.dataset is second.work.dataset


def test_a_visit_is_kept_for_its_time_under_its_own_token_only():
    now = [0.0]
    keeper, visit = Keeper(clock=lambda: now[0]), visit_with_upload()
    keeper.keep(visit)
    stranger = keeper.resume("made up")
    assert stranger.token != "made up" and not stranger.works
    now[0] = KEPT_HOURS * 3600 - 1
    assert keeper.resume(visit.token).work is visit.work
    now[0] += 2
    assert not keeper.resume(visit.token).works
    keeper.keep(stranger)
    assert not cached(visit.work.dataset)


def test_when_memory_is_short_the_longest_idle_goes_first():
    keeper, (a, b, c) = Keeper(int(2.5 * LEAST_BYTES)), (visit_with_upload() for _ in range(3))
    for visit in (a, b, a, c):
        keeper.keep(visit)
    assert [bool(keeper.resume(visit.token).works) for visit in (a, b, c)] == [True, False, True]
    assert [cached(visit.work.dataset) for visit in (a, b, c)] == [True, False, True]
