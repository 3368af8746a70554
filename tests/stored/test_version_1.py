"""Files that the first release with stored models wrote. They are never made again: a later release must read them."""

import re
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from mlcore import load_model
from mlcore.runtime.paths import app_folder
from mlcore.stored import parts
from mlcore.stored.fields import StoredPart

FOLDER = Path(__file__).with_name("version-1")
FILES = sorted(FOLDER.glob("*.lwmodel"))
MANUAL = (app_folder() / "docs" / "models.md").read_text("utf-8")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_version_1_file_gives_what_it_gave_then(path):
    model, expected = load_model(path), pd.read_csv(path.with_suffix(".csv"), index_col=0)
    labels, new = list(model.labels), FOLDER / "new.csv"
    assert (model.predict(new).to_numpy() == expected[labels].to_numpy()).all()
    scores = expected[[f"{name} (score)" for name in labels]].to_numpy()
    assert model.predict_proba(new).to_numpy() == pytest.approx(scores, abs=1e-4)


def test_the_files_hold_every_part_of_version_1_that_needs_no_language_model():
    documents = "".join(zipfile.ZipFile(path).read("model.json").decode() for path in FILES)
    assert len(set(re.findall(r'"part":"([^"]+)"', documents))) == 30


def test_the_manual_lists_every_part_and_its_example_runs(tmp_path, monkeypatch, capsys):
    for part in vars(parts).values():
        assert not isinstance(part, StoredPart) or f"| `{part.tag}` | {', '.join(part.fields)} |" in MANUAL
    monkeypatch.chdir(tmp_path)
    exec(
        re.search(r"```python\n(.*?)```", MANUAL, re.S)[1].replace(
            "sample_data", (app_folder() / "sample_data").as_posix()
        ),
        {},
    )
    assert re.search(r"Micro-F1: 0\.\d+ on 400 rows", capsys.readouterr().out)
