"""Workspaces that were stored earlier open whole. The file is never made again."""

import json
import zipfile
from pathlib import Path

from mlcore.data.source import Source
from mlcore.export import saved
from mlcore.ui.session import Session
from mlcore.workspace.database import Heading
from mlcore.workspace.policy import Policy
from mlcore.workspace.workspace import Workspace
from tests.export.examples import LABELS
from tests.workspace.visits import pins, restarted


def test_version_1_opens_whole(tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("version-1.zip")).extractall(tmp_path)
    session = Session.resume(Workspace(Policy(tmp_path)), "t" * 43)
    work, sample = session.work, session.work_on("planted_chain").analysis
    assert (work.dataset.n_rows, work.dataset.labels.names, work.notices) == (40, LABELS, ())
    assert "season" not in work.dataset.features and [file.name for file in work.new_rows] == ["new.csv"]
    assert [cell[:3] for cell in work.analysis.cleaning.pending] == [("day-003", "late", True)]
    assert len(work.analysis.cleaning.skipped) == 1001 and pins(session) == ["first", "second"]
    assert (sample.chains.rule.n, sample.lessons) == (6, {"pull": 0.3})


def test_parts_of_an_earlier_saved_format_go_through_its_migrations_and_are_stored_anew(tmp_path):
    path = Path(__file__).parents[1] / "export" / "version-1.labelweave"
    archive, session = zipfile.ZipFile(path), Session.resume(Workspace(Policy(tmp_path)), None)
    entry = json.loads(archive.read(saved.MANIFEST))["datasets"][0]
    files = [Source(each["name"], archive.read(f"data/{each['digest']}")) for each in entry["analysis"]["sources"]]
    expected = saved.open_saved(Source(path.name, path.read_bytes()), session.token)
    parts = {(name, 0): json.dumps(value) for name, value in entry.items()}
    database, heading = session.works.workspace.database, Heading("old", expected.key, True, 1, "first")
    database.write(session.works.id, expected.key, heading, parts, {"sources": files}, afresh=True, now=0)

    migrated = restarted(session)
    assert migrated.work.analysis == expected.analysis
    migrated.update(lambda now: now.changed("evaluation.seed", 99))
    assert database.headings(session.works.id)[expected.key].version == saved.VERSION
    assert restarted(session).work.analysis == expected.analysis.changed("evaluation.seed", 99)


def test_the_stored_schema_overrules_any_later_guessing(tmp_path, monkeypatch):
    zipfile.ZipFile(Path(__file__).with_name("version-1.zip")).extractall(tmp_path)
    monkeypatch.setattr("mlcore.analysis.work.read_sources", None)
    assert Session.resume(Workspace(Policy(tmp_path)), "t" * 43).work.dataset.row_names[3] == "day-003"
