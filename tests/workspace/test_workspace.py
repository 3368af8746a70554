import errno
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlcore.data.errors import DataError
from mlcore.runtime.memory import budget
from mlcore.ui.session import Session
from mlcore.workspace.database import FILE, UPLOADS, StorageError
from mlcore.workspace.policy import Policy
from mlcore.workspace.workspace import Workspace
from tests.export.examples import decided, source, table, upload
from tests.workspace.visits import cached, pin, pins, restarted, with_upload

ONE_FILE = len(source().content)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(Policy(tmp_path / "kept"))


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_restart_brings_back_the_upload_its_decisions_its_new_rows_and_its_history(workspace):
    session = with_upload(workspace)
    session.update(lambda _: decided(session.work).analysis)
    session.take_new_rows((source(table(9), "new.csv"),))
    pin(session, "last")
    again = restarted(session)
    assert again.work.analysis == session.work.analysis and again.work.dataset.schema == session.work.dataset.schema
    assert [file.content for file in again.work.new_rows] == [source(table(9)).content]
    again.undo()
    assert pins(restarted(again)) == ["mine"]


def test_the_workspace_is_its_owners_alone_and_holds_no_token(workspace):
    session, folder = with_upload(workspace), workspace.policy.folder
    assert [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077] == []
    assert session.token.encode() not in everything_in(folder)
    for token in (None, "made up", session.works.id, Session.resume(workspace, None).token):
        stranger = Session.resume(workspace, token)
        assert not stranger.works and not stranger.works.can_open(session.current)


def test_closing_deletes_the_files_the_decisions_and_the_results(workspace):
    session, folder = with_upload(workspace), workspace.policy.folder
    dataset = session.work.dataset
    pin(session, "a telling name")
    assert b"a telling name" in everything_in(folder) and b"day-007" in everything_in(folder)
    session.close(session.current)
    assert b"a telling name" not in everything_in(folder) and b"day-007" not in everything_in(folder)
    assert not cached(dataset) and not restarted(session).works


def test_closing_leaves_another_visitors_copy_of_the_same_file(workspace):
    first, second = with_upload(workspace), with_upload(workspace)
    first.close(first.current)
    assert restarted(second).work.dataset.n_rows == 120


def test_no_change_is_lost_among_tabs_and_threads(workspace):
    first = with_upload(workspace)

    def decide(i):
        tab = Session.resume(workspace, first.token)
        tab.update(lambda now: now.changed("incomplete.accepted", (*now.incomplete.accepted, (str(i), "late"))))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(decide, range(40)))
    assert sorted(int(row) for row, _ in restarted(first).work.analysis.incomplete.accepted) == list(range(40))


def test_two_servers_on_one_folder_see_each_others_changes(workspace):
    here = with_upload(workspace)
    there = restarted(here)
    for tab, name in [(there, "a"), (here, "b"), (there, "c")]:
        pin(tab, name)
    assert pins(restarted(here)) == ["a", "b", "c"]


def test_one_more_decision_among_many_writes_little(workspace, monkeypatch):
    session, written = with_upload(workspace), []
    session.update(lambda now: now.changed("incomplete.accepted", [(f"row {i}", "late") for i in range(20_500)]))
    write = workspace.database.write
    monkeypatch.setattr(workspace.database, "write", lambda *a, **k: (written.append(a[3]), write(*a, **k)))
    session.update(lambda now: now.changed("incomplete.accepted", (*now.incomplete.accepted, ("one more", "late"))))
    assert sum(map(len, written[0].values())) < 20_000
    assert restarted(session).work.analysis == session.work.analysis
    session.update(lambda now: now.changed("incomplete.accepted", now.incomplete.accepted[:3]))
    assert restarted(session).work.analysis == session.work.analysis


@pytest.mark.parametrize("on_disk", [True, False])
def test_memory_is_only_a_cache(tmp_path, monkeypatch, on_disk):
    monkeypatch.setattr(budget, "chosen", 4_000_000)
    workspace = Workspace(Policy(tmp_path if on_disk else None))
    first = with_upload(workspace)
    pin(first, "kept")
    dataset = first.work.dataset
    others = [with_upload(workspace, seed=seed) for seed in (1, 2)]
    assert [tab.works.in_memory(tab.current) for tab in (first, *others)] == [False, True, True]
    assert not cached(dataset) and pins(first) == ["kept"] and first.last_change() == "the pins"


@pytest.mark.parametrize(("limit", "message"), [("quota", "for all its visitors"), ("visitor_quota", "Your uploads")])
def test_at_a_quota_an_upload_is_refused_and_old_work_stays(tmp_path, limit, message):
    workspace = Workspace(Policy(tmp_path, **{limit: ONE_FILE + 100}))
    session = with_upload(workspace)
    with pytest.raises(DataError, match=message):
        session.adopt(upload(session.token, seed=1))
    with pytest.raises(DataError, match=message):
        session.take_new_rows((source(table(9), "new.csv"),))
    pin(session, "still possible")
    assert pins(restarted(session)) == ["still possible"] and len(list((tmp_path / UPLOADS).iterdir())) == 1
    session.close(session.current)
    session.adopt(upload(session.token, rows=100))
    assert restarted(session).work.dataset.n_rows == 100


def test_work_expires_only_where_an_expiry_is_set_and_counts_from_the_last_visit(tmp_path):
    now = [0.0]
    workspace = Workspace(Policy(tmp_path, expiry_days=10), clock=lambda: now[0])
    away, back = with_upload(workspace), with_upload(workspace, seed=1)
    dataset = away.work.dataset
    Workspace(Policy(tmp_path), clock=lambda: 1e12).sweep()
    now[0] = 10 * 86400 - 1
    workspace.sweep()
    back.works.note_visit(back.current)
    assert away.uploads()
    now[0] += 2
    workspace.sweep()
    assert not away.uploads() and not cached(dataset) and back.uploads()
    assert [path.name for path in (tmp_path / UPLOADS).iterdir()] == [back.work.sources[0].digest]


def test_a_failed_write_is_known_at_once_keeps_the_work_and_is_made_good(workspace, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        patch.setattr(budget, "chosen", 1)
        session = with_upload(workspace)
        pin(session, "precious")
        Session.resume(workspace, None).work_on("planted_chain")  # would push it out of memory, were it stored
        assert session.works.failure() == "no space left on device" and pins(session) == ["precious"]
        assert not restarted(session).works and not list((workspace.policy.folder / UPLOADS).iterdir())
    session.works.store_again()
    assert session.works.failure() is None and pins(restarted(session)) == ["precious"]


def test_a_damaged_upload_is_named_and_not_deleted(workspace):
    session = with_upload(workspace)
    (workspace.policy.folder / UPLOADS / session.work.sources[0].digest).write_bytes(b"other")
    again = restarted(session)
    with pytest.raises(DataError, match=r"still stored.*days\.csv is damaged"):
        again.work_on(session.current)
    assert again.uploads() == [session.current]


def test_a_newer_workspace_is_refused(tmp_path):
    sqlite3.connect(tmp_path / FILE).execute("PRAGMA user_version=99").connection.close()
    with pytest.raises(StorageError, match="newer Labelweave"):
        Workspace(Policy(tmp_path))


def test_tidying_touches_no_file_that_is_not_ours(workspace):
    (stray := workspace.policy.folder / UPLOADS / "notes.txt").touch()
    workspace.sweep()
    assert stray.exists()
