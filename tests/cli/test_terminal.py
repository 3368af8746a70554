import errno
import io
import os
from pathlib import Path

import pytest

from mlcore.cli import main, terminal
from mlcore.data.errors import DataError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_full_disk_is_named_and_leaves_the_old_files_as_they_were(tmp_path, monkeypatch):
    first, second, syncs = tmp_path / "first", tmp_path / "second", []
    first.write_bytes(b"old")

    def fill_the_disk(_):
        if syncs:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        syncs.append(1)

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(OSError, match="No space") as failure:
        terminal.write_files({first: b"new", second: b"new"}, [])
    assert failure.value.filename == str(second)
    assert list(tmp_path.iterdir()) == [first] and first.read_bytes() == b"old"


@pytest.mark.parametrize("given", ["c/days.csv", "c", "link.csv"])
def test_an_input_is_not_overwritten_under_any_name(given):
    Path("c").mkdir()
    Path("c/days.csv").write_bytes(b"mine")
    Path("link.csv").symlink_to("c/days.csv")
    with pytest.raises(DataError, match="one of the input files"):
        terminal.write_files({Path("c/days.csv"): b"new"}, [Path(given)])
    assert Path("c/days.csv").read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run c/tables.xlsx --out c", "c/tables.xlsx is one of the input files"),
        ("run c/tables/scores.csv --out c", "c/tables/scores.csv is one of the input files"),
        ("run c/tables.xlsx --out c/tables.xlsx/out", "c/tables.xlsx/out/report.html: Not a directory"),
        ("predict c/tables.xlsx --out c/tables.xlsx/out.csv", "c/tables.xlsx/out.csv: Not a directory"),
    ],
)
def test_outputs_are_checked_before_anything_is_read(capsys, words, message):
    Path("c/tables").mkdir(parents=True)
    for name in ("c/tables.xlsx", "c/tables/scores.csv"):
        Path(name).write_bytes(b"Reading this would fail with another message.")
    assert main(words.split()) == 1
    assert message in capsys.readouterr().err


def test_letters_that_the_terminal_lacks_are_escaped(monkeypatch):
    Path("a.csv").write_text("x,tags\n1.5,чай;rum\n2.5,rum\n0.5,чай\n", encoding="utf-8")
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["inspect", "a.csv"]) == 0
    assert rb"2  \u0447\u0430\u0439" in out.buffer.getvalue()


def test_content_may_come_in_pieces_and_a_failure_midway_writes_nothing(tmp_path):
    def pieces():
        yield b"first"
        raise DataError("The second batch is bad.")

    terminal.write_files({Path("out"): iter([b"a", b"b"])}, [])
    with pytest.raises(DataError, match="second batch"):
        terminal.write_files({Path("out"): pieces()}, [])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"ab"]
