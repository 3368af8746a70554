"""Programs that the released version wrote, or that its docs showed, run unchanged."""

import runpy
from pathlib import Path

import pytest

from mlcore.runtime.paths import app_folder


@pytest.mark.parametrize(
    ("family", "metric"), [("chains", "accuracy"), ("hierarchy", "h_f1"), ("incomplete", "micro_f1")]
)
def test_exported_scripts(shared, family, metric):
    names = runpy.run_path(str(shared.parent / "released" / f"exported_{family}.py"))
    assert 0.5 < names["scores"][metric].iloc[0] <= 1
    assert names["labels"].shape == names["label_scores"].shape == (5, len(names["ds"].labels.names))


def test_the_examples_of_its_docs(monkeypatch):
    monkeypatch.chdir(app_folder())
    names = {}
    exec(Path(__file__).with_name("examples-0.1.txt").read_text("utf-8"), names)
    assert names["labels"].shape == (3, 5) and names["scorer"].score("ncc") > 0.6
    known = names["blanks"].notna().to_numpy()
    assert (names["scores"][known] == names["blanks"].to_numpy()[known]).all()
    assert names["hierarchical_f1"](names["tree"].Y[1::2], names["predicted"], names["tree"].hierarchy) > 0.8
