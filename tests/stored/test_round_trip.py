import dataclasses
import io
import zipfile

import numpy as np
import pytest

from mlcore import DataError, load_model, load_sample, read_dataset, train_model
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.chains.settings import Pin
from mlcore.analysis.export.labelling import choose_model
from mlcore.analysis.model.methods import offered_models
from mlcore.stored import parts
from mlcore.stored.contents import kept_of_the_data
from mlcore.stored.fields import StoredPart
from mlcore.stored.model import stored_model
from tests.stored.examples import OWN_THRESHOLDS, dataset, few_trees, tickets  # noqa: F401

NEW = tickets(20, seed=1).drop(columns="tags")
FLAT, TREE = dataset(), dataset(paths=True)
PINNED = OWN_THRESHOLDS.changed("chains.pins", (Pin(name="mine", order=("outage", "login", "billing")),))
EVERY_MODEL = [(FLAT, name) for name in offered_models(FLAT, PINNED) if name != "pwrakel"]
EVERY_MODEL += [
    (TREE, name) for name, model in offered_models(TREE, PINNED).items() if model.method.family.needs_hierarchy
]


def unmeasured(data, analysis, name):
    return stored_model(
        choose_model(data, analysis, name), analysis.goal, analysis.model.thresholds, {}, measured=False
    )


def reloaded(model, tmp_path):
    model.save(tmp_path / "m.lwmodel")
    return load_model(tmp_path / "m.lwmodel")


@pytest.mark.parametrize(
    ("data", "name"), EVERY_MODEL, ids=[f"{name}-{len(data.labels.names)}" for data, name in EVERY_MODEL]
)
def test_every_model_gives_exactly_the_same_after_loading(data, name, tmp_path):
    model = unmeasured(data, PINNED.replace(goal="macro_f1" if len(name) % 2 else "accuracy"), name)
    loaded = reloaded(model, tmp_path)
    assert loaded.predict(NEW).equals(model.predict(NEW)) and model.predict(NEW).any(axis=None)
    assert loaded.predict_proba(NEW).equals(model.predict_proba(NEW))
    assert (loaded.card, loaded.schema) == (model.card, model.schema)
    assert loaded.to_bytes() == model.to_bytes()


def test_the_table_of_parts_leaves_no_field_of_a_class_out():
    every = [part for part in vars(parts).values() if isinstance(part, StoredPart)]
    assert len({part.tag for part in every}) == len(every) > 20
    for part in every:
        stored = {part.attributes.get(name, name) for name in part.fields}
        assert stored == {field.name for field in dataclasses.fields(part.cls)}, part.tag


def test_sparse_features_and_samples_are_stored_too(tmp_path):
    rng = np.random.default_rng(0)
    lines = [f"{i % 3},{3 + i % 2} {1 + i % 3}:1 {4 + i % 2}:1 {rng.integers(6, 400)}:0.5" for i in range(60)]
    (tmp_path / "rows.svm").write_text("\n".join(lines))
    data = read_dataset(tmp_path / "rows.svm")
    found = reloaded(train_model(data, model="linear"), tmp_path).predict(tmp_path / "rows.svm")
    assert (found.to_numpy() == data.Y.to_numpy()).all()
    sample = load_sample("planted_tree")
    model = train_model(sample, model="linear")
    assert reloaded(model, tmp_path).predict_proba(sample.table[:5]).equals(model.predict_proba(sample.table[:5]))


@pytest.mark.parametrize(("name", "learner"), [("pwrakel", "linear"), ("ncc", "logistic")])
def test_a_model_that_cannot_be_stored_still_labels_and_says_so(name, learner, tmp_path):
    model = unmeasured(FLAT, Analysis().changed("chains.scoring.learner", learner), name)
    assert model.predict(NEW).shape == (20, 3)
    with pytest.raises(DataError, match="cannot be stored"):
        model.save(tmp_path / "m.lwmodel")
    assert not (tmp_path / "m.lwmodel").exists()


def test_the_file_holds_no_row_and_what_it_keeps_is_said():
    linear, kernel, trees = (unmeasured(FLAT, Analysis(), name) for name in ("linear", "kernel_ridge", "forest"))
    document = zipfile.ZipFile(io.BytesIO(linear.to_bytes())).read("model.json").decode()
    assert "refund" in document
    assert not [cell for cell in (*tickets()["ticket"], *tickets()["message"]) if cell in document]
    assert "words from “message”" in kept_of_the_data(linear.labeller)
    assert "training rows" not in kept_of_the_data(linear.labeller)
    assert "keeps 60 training rows in encoded form" in kept_of_the_data(kernel.labeller)
    assert "keeps the labels of 60 training rows" in kept_of_the_data(trees.labeller)
