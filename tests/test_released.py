"""Programs that the released version wrote, or that its docs showed, run unchanged."""

import runpy

import pytest


@pytest.mark.parametrize(
    ("family", "metric"), [("chains", "accuracy"), ("hierarchy", "h_f1"), ("incomplete", "micro_f1")]
)
def test_exported_scripts(shared, family, metric):
    names = runpy.run_path(str(shared.parent / "released" / f"exported_{family}.py"))
    assert 0.5 < names["scores"][metric].iloc[0] <= 1
    assert names["labels"].shape == names["label_scores"].shape == (5, len(names["ds"].labels.names))
