import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlcore.analysis.export.labelling import choose_model
from mlcore.analysis.study import run_study
from mlcore.analysis.work import sample_work
from mlcore.data import limits
from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.export.files import zip_bytes
from mlcore.export.saved import open_files, open_saved, save
from tests.export.examples import LABELS, READING, decided, source, upload

VERSION_1 = Path(__file__).with_name("version-1.labelweave")
VERSION_2 = VERSION_1.with_name("version-2.labelweave")


@pytest.fixture(scope="module")
def work():
    return decided(upload("someone"))


def reopened(content, token="someone else"):
    return open_saved(Source("a.labelweave", content), token)


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(work, path, value):
    members = members_of(save(work))
    place = manifest = json.loads(members["analysis.json"])
    *parents, last = path.split(".")
    for name in parents:
        place = place[int(name) if name.isdigit() else name]
    place[last] = value
    return zip_bytes(members | {"analysis.json": json.dumps(manifest).encode()})


def scores(work, name):
    model = choose_model(work.dataset, work.analysis, name)
    return run_study([model.problem], [model.method]).complete().summary().drop(columns="seconds").iloc[0]


def test_opening_restores_every_decision_and_number(work):
    back = reopened(save(work))
    assert back.analysis == work.analysis
    assert back.sources[0].content == work.sources[0].content
    assert back.dataset.digest != work.dataset.digest, "the scores below must not come from one cache entry"
    pd.testing.assert_series_equal(scores(back, "mine"), scores(work, "mine"))


def test_a_version_1_file_still_opens_with_its_decisions_and_data():
    back = reopened(VERSION_1.read_bytes())
    assert back.analysis.chains.pins[0].order == (*LABELS[1:], LABELS[0])
    assert back.analysis.incomplete.mask.cells == (("day-002", "late"),)
    assert back.analysis.incomplete.accepted == (("day-003", "late"),)
    assert back.analysis.evaluation.seed == 7
    assert back.dataset.labels.names == LABELS
    assert not back.notices


def test_a_version_2_file_opens_by_its_schema_with_every_decision():
    back = reopened(VERSION_2.read_bytes())
    ds, analysis = back.dataset, back.analysis
    assert [ds.schema.kind(name) for name in ds.features] == ["date", "number", "category", "text", "tags", "vector"]
    assert (ds.row_names[1], ds.features["rent"][1], ds.features["day"][1].month) == ("902", 507.5, 2)
    assert (ds.labels.names, ds.labels.positives.tolist()) == (("damp", "draught", "noise"), [34, 34, 33])
    assert back.mended.Y.iloc[0].to_dict() == {"damp": 1, "cold": 0, "noise": 1}
    assert analysis.cleaning.pending[0][:3] == ("905", "damp", False)
    assert (analysis.goal, analysis.held_back.uses, analysis.model.thresholds) == ("macro_f1", 3, (("damp", 0.3),))
    assert (analysis.hierarchy.groups[0].name, analysis.chains.pins[0].name, analysis.predict.top) == ("air", "mine", 2)
    assert len(analysis.held_back.rows.names) == 12
    assert not back.notices


def test_a_sample_is_saved_by_name():
    content = save(sample_work("planted_chain"))
    assert list(members_of(content)) == ["analysis.json"]
    assert reopened(content).dataset is sample_work("planted_chain").dataset


def test_only_the_uploads_of_the_benchmark_come_along(work):
    chosen, other = upload("someone", seed=1), upload("someone", seed=2)
    work = replace(work, analysis=work.analysis.changed("benchmark.datasets", (work.key, chosen.key, "yeast")))
    back = reopened(save(work, {each.key: each for each in (work, chosen, other)}))
    assert [each.key for each in back.saved_with] == [chosen.key]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("version", 3, "newer Labelweave"),
        ("format", "other", "format"),
        ("datasets.0.analysis.chains.scoring.learner", "my.own.Learner", "chains.scoring.learner"),
        ("datasets.0.analysis.benchmark.methods", ["my.own.Method"], "does not have"),
        ("datasets.0.analysis.evaluation.folds", 10**9, "evaluation.folds"),
        ("datasets.0.analysis.extra", 1, "extra"),
        ("datasets.0.analysis.sources", [], "either a sample or data files"),
        ("datasets.0.analysis.sources.0.name", "other.csv", "has changed"),
    ],
)
def test_an_edited_file_is_refused_with_the_reason(work, path, value, message):
    with pytest.raises(DataError, match=message):
        reopened(edited(work, path, value))


def test_what_is_saved_always_opens(work):
    odd = replace(work, analysis=work.analysis.changed("benchmark.methods", ("ncc", "from a link")))
    assert reopened(save(odd)).analysis.benchmark.methods == ("ncc",)


def test_data_that_reads_differently_is_pointed_out(work):
    assert "differently" in reopened(edited(work, "datasets.0.counts", [1, 2, 3, 4])).notices[0]


@pytest.mark.parametrize("limit", ["bytes", "unpacked bytes"])
def test_the_upload_limits_apply_to_what_is_inside(work, monkeypatch, limit):
    content = save(work)
    assert len(content) < len(work.sources[0].content) - 1
    monkeypatch.setitem(limits.LIMITS, limit, len(work.sources[0].content) - 1)
    with pytest.raises(DataError, match="the limit is"):
        reopened(content)


def test_a_damaged_file_is_refused_or_opens_unchanged(work):
    content, rng, refused = save(work), np.random.default_rng(0), 0
    for place in rng.integers(len(content), size=40):
        for damaged in (content[:place], content[:place] + bytes([content[place] ^ 255]) + content[place + 1 :]):
            try:
                assert reopened(damaged).analysis == work.analysis
            except DataError:
                refused += 1
    assert refused > 60


def test_a_saved_analysis_is_opened_alone(work):
    with pytest.raises(DataError, match="Open it alone"):
        open_files([Source("a.labelweave", save(work)), source()], READING)
