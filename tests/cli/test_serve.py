import time
from unittest import mock

import pytest
from platformdirs import user_data_path

from mlcore.cli import main
from mlcore.cli.arguments import parse
from mlcore.cli.serve import server_flags
from mlcore.data.source import Source
from mlcore.export.saved import open_saved, save
from mlcore.runtime.memory import budget
from mlcore.runtime.paths import app_folder
from mlcore.ui import store
from mlcore.ui.session import Session
from mlcore.workspace.policy import Policy
from mlcore.workspace.workspace import Workspace
from tests.export.examples import decided, upload
from tests.workspace.visits import pin, with_upload


def test_the_app_opens_on_the_given_analysis(tmp_path, monkeypatch):
    (tmp_path / "a.labelweave").write_bytes(save(decided(upload())))
    monkeypatch.setattr(store, "_workspace", None)
    with mock.patch("streamlit.web.cli.main") as streamlit:
        assert main([str(tmp_path / "a.labelweave")]) == 0
    assert streamlit.call_args.args[0][:2] == ["run", str(app_folder() / "app.py")]
    assert Session.resume(store.workspace(), None).work.analysis.chains.pins[0].name == "mine"


@pytest.mark.parametrize(
    ("words", "address", "hosts"),
    [
        ("", "127.0.0.1", ["localhost", "127.0.0.1"]),
        ("--host lab.example", "lab.example", ["lab.example"]),
        ("--allow-host lab.example", "127.0.0.1", ["lab.example", "localhost", "127.0.0.1"]),
        ("--host 0.0.0.0 --allow-host lab.example", "0.0.0.0", ["lab.example", "localhost", "127.0.0.1"]),
    ],
)
def test_the_address_and_the_allowed_hosts_are_set_together(words, address, hosts):
    flags = [flag.split("=") for flag in server_flags(parse(words.split()))]
    assert dict(flags)["--server.address"] == address
    assert [value for name, value in flags if name == "--server.allowedHosts"] == hosts


def test_the_workspace_options_become_the_policy(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_workspace", None)
    monkeypatch.setattr(budget, "chosen", None)
    words = "--quota 5 --visitor-quota 0.5 --expire-after 30 --memory 4 --workspace"
    with mock.patch("streamlit.web.cli.main"):
        assert main([*words.split(), str(tmp_path / "kept")]) == 0
    assert store.workspace().policy == Policy(tmp_path / "kept", 5 * 10**9, 5 * 10**8, 30)
    assert budget.total == 4 * 10**9
    assert parse(["--workspace", "none"]).workspace is None


def test_the_default_workspace_is_in_the_users_data_folder_and_tests_have_none(monkeypatch):
    assert Policy().folder is None
    monkeypatch.delenv("LABELWEAVE_WORKSPACE")
    assert parse([]).workspace.is_relative_to(user_data_path())


def test_a_workspace_that_cannot_be_used_is_named(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["--workspace", str(tmp_path / "file" / "kept")]) == 1
    assert f"{tmp_path / 'file' / 'kept'} cannot be used: not a directory" in capsys.readouterr().err


def test_work_whose_cookie_is_lost_is_recovered_and_overwrites_nothing(tmp_path):
    workspace = Workspace(Policy(tmp_path / "kept"))
    for name in ("first", "second"):
        pin(with_upload(workspace), name)
    command = ["--workspace", str(tmp_path / "kept"), "--recover", str(tmp_path / "out")]
    assert main(command) == 0 and main(command) == 0
    files = sorted((tmp_path / "out").iterdir())
    names = [open_saved(Source(file.name, file.read_bytes())).analysis.chains.pins[0].name for file in files]
    assert sorted(names) == ["first", "first", "second", "second"]
    assert not (tmp_path / "out").stat().st_mode & 0o077


def test_a_server_deletes_expired_work_without_waiting_for_a_visitor(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_workspace", None)
    session = with_upload(Workspace(Policy(tmp_path), clock=lambda: 0.0))
    with mock.patch("streamlit.web.cli.main"):
        assert main(["--workspace", str(tmp_path), "--expire-after", "30"]) == 0
    for _ in range(1000):
        if not list(tmp_path.glob("*/*")):
            break
        time.sleep(0.01)
    assert not session.uploads() and not list(tmp_path.glob("*/*"))
