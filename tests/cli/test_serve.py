from unittest import mock

import pytest

from mlcore.cli import main
from mlcore.cli.arguments import parse
from mlcore.cli.serve import server_flags
from mlcore.export.saved import save
from mlcore.runtime.paths import app_folder
from mlcore.ui.session import Session
from tests.export.examples import decided, upload


def test_the_app_opens_on_the_given_analysis(tmp_path, monkeypatch):
    (tmp_path / "a.labelweave").write_bytes(save(decided(upload())))
    monkeypatch.setattr(Session, "opening", None)
    with mock.patch("streamlit.web.cli.main") as streamlit:
        assert main([str(tmp_path / "a.labelweave")]) == 0
    assert streamlit.call_args.args[0][:2] == ["run", str(app_folder() / "app.py")]
    assert Session.new().work.analysis.chains.pins[0].name == "mine"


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
