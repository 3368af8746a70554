import numpy as np
import pytest

from mlcore.analysis.catalogue import models
from mlcore.analysis.chains.settings import Pin
from mlcore.analysis.export import labelling
from mlcore.analysis.export.labelling import choose_model, label_rows
from mlcore.analysis.work import read_work, sample_work
from mlcore.data.errors import DataError
from mlcore.data.source import Source
from mlcore.evaluation.metrics import example_accuracy
from tests.export.examples import LABELS, READING, decided, source, table, upload

NEW = table(60, seed=5)
FEATURES = NEW.drop(columns=list(LABELS))


def label(work, frame, name="mine"):
    model = choose_model(work.dataset, work.analysis, name)
    sources = () if frame is None else (source(frame, "new.csv"),)
    return label_rows(work.dataset, model.problem, model.method, sources, work.analysis.reading).table


@pytest.fixture(scope="module")
def work():
    return decided(upload())


@pytest.mark.parametrize("name", ["mine", "ensemble", "ildlr"])
def test_new_rows_get_good_labels_beside_their_names(work, name):
    found = label(work, FEATURES, name)
    assert list(found.index) == list(NEW.index)
    assert example_accuracy(NEW[list(LABELS)], found[list(LABELS)]) > 0.6
    on = found[list(LABELS)] == 1
    assert list(found["predicted labels"]) == [" | ".join(on.columns[row]) for row in on.to_numpy()]
    assert found["late (score)"][on["late"]].mean() > found["late (score)"][~on["late"]].mean()


def test_columns_are_matched_by_name_in_batches_of_any_size(work, monkeypatch):
    expected = label(work, FEATURES)
    monkeypatch.setattr(labelling, "BATCH_ROWS", 7)
    assert label(work, FEATURES.iloc[:, ::-1].assign(extra=1.5)).equals(expected)


def test_an_unseen_category_works_and_a_missing_column_is_named(work):
    assert np.isfinite(label(work, FEATURES.assign(season="monsoon"))["late (score)"]).all()
    with pytest.raises(DataError, match="cars"):
        label(work, FEATURES.drop(columns="cars"))


def test_without_a_file_the_unlabelled_rows_are_labelled(work):
    with pytest.raises(DataError, match="has labels already"):
        label(work, None)
    frame = table().astype(dict.fromkeys(LABELS, "Int64"))
    frame.loc[["day-007", "day-100"], list(LABELS)] = None
    assert list(label(read_work([source(frame)], READING), None, "ncc").index) == ["day-007", "day-100"]


def test_a_hierarchy_is_labelled_from_the_top_down():
    work = sample_work("planted_tree")
    model = choose_model(work.dataset, work.analysis)
    new = Source("new.csv", work.dataset.table[:40].to_csv(index=False).encode())
    found = label_rows(work.dataset, model.problem, model.method, (new,), work.analysis.reading).table
    assert model.method.family.key == "hierarchy" and found[list(work.dataset.labels.names)].any(axis=1).all()
    for parent, child in work.dataset.hierarchy.edges:
        assert parent not in found or (found[parent] >= found[child]).all()


def test_an_unknown_model_is_refused_with_the_choices(work):
    with pytest.raises(DataError, match=r"no model called “best”.*“ildlr”.*“mine”"):
        choose_model(work.dataset, work.analysis, "best")


def test_a_pin_named_like_another_model_hides_neither(work):
    offered = models(work.dataset, work.analysis.changed("chains.pins", (Pin(name="ildlr", order=LABELS),)))
    assert {"Pinned: ildlr", "ILDLR"} <= {method.title for method in offered.values()}
