import re
import shlex
import shutil

from mlcore.cli import main
from mlcore.export.files import zip_bytes
from mlcore.runtime.paths import app_folder


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (app_folder() / "docs" / page).read_text("utf-8"), re.S)[1]


def test_the_commands_in_the_manual_run(tmp_path, monkeypatch):
    shutil.copytree(app_folder() / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    assert [main(shlex.split(line)[1:]) for line in example("cli.md", "sh").splitlines()] == [0] * 5
    assert (tmp_path / "results" / "labels.csv").is_file()


def test_the_saved_format_is_as_documented(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "days.labelweave").write_bytes(
        zip_bytes({"analysis.json": example("saved-analyses.md", "json").encode()})
    )
    names = {}
    exec(example("saved-analyses.md", "python"), names)
    assert names["work"].analysis.chains.rule.n == 3
    assert not any("differently" in note for note in names["work"].dataset.notes)
