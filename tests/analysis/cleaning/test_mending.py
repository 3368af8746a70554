"""Decisions and vocabulary changes applied to a dataset."""

import numpy as np
import pandas as pd
import pytest

from mlcore.analysis.cleaning.mending import mended
from mlcore.analysis.cleaning.settings import CellDecision, CleaningSettings, Mends
from mlcore.data.dataset import Dataset
from mlcore.data.hierarchy import from_edges
from mlcore.data.labels import Labels

N = np.nan


def dataset_of(Y, names="abc", **more):
    rows = pd.Index([f"r{i}" for i in range(len(Y))])
    return Dataset("small", pd.DataFrame({"x": range(len(Y))}), Labels.of(np.array(Y, float), names), rows, **more)


def after(dataset, cells=(), names=()):
    return mended(dataset, Mends(cells=cells, names=names))


def test_without_mends_the_dataset_is_the_same_object():
    dataset = dataset_of([[1, 0, N]])
    assert after(dataset) is dataset


@pytest.mark.parametrize("seed", range(5))
def test_cells_agree_with_setting_them_one_by_one(seed):
    rng = np.random.default_rng(seed)
    Y = rng.choice([0, 1, N], (12, 3))
    dataset, decisions = dataset_of(Y), [CellDecision("gone", "a", True), CellDecision("r0", "gone", True)]
    for i, j, on in rng.integers((12, 3, 2), size=(15, 3)):
        Y[i, j] = on
        decisions.append(CellDecision(f"r{i}", "abc"[j], bool(on)))
    found = after(dataset, decisions)
    np.testing.assert_array_equal(found.labels.dense(), Y)
    assert found.digest != dataset.digest


def test_labels_are_merged_renamed_and_dropped_after_the_cells():
    dataset = dataset_of([[1, 0, 0, 1], [0, N, 1, 1], [N, 1, 0, 0], [N, N, N, 1]], "abcd")
    found = after(dataset, [CellDecision("r0", "a", False)], [("b", "a"), ("c", "sea"), ("d", None)])
    assert found.labels.names == ("a", "sea")
    np.testing.assert_array_equal(found.labels.dense(), [[0, 0], [N, 1], [1, 0], [N, N]])
    assert found.labels.unlabelled.tolist() == [False, False, False, True]


def test_the_last_label_cannot_be_dropped():
    assert after(dataset_of([[1]], "a"), names=[("a", None)]).labels.names == ("a",)


def test_a_hierarchy_stays_closed():
    graph = from_edges([("a", "b"), ("c", "d")], "abcd")
    dataset = dataset_of([[1, 1, 0, 0], [0, 0, 0, 0]], "abcd", hierarchy=graph)
    found = after(dataset, [CellDecision("r0", "a", False), CellDecision("r1", "d", True)])
    assert found.labels.dense().tolist() == [[0, 0, 0, 0], [0, 0, 1, 1]]
    merged = after(dataset, names=[("b", "d"), ("a", "inner classes keep their names")])
    assert merged.Y.loc[0].to_dict() == {"a": 0, "d": 1, "c": 1}
    assert set(merged.hierarchy.edges) == {("root", "a"), ("root", "c"), ("c", "d")}


def test_a_class_follows_its_children_unless_rows_stop_at_it():
    graph = from_edges([("a", "b"), ("c", "d")], "abcd")
    dataset = dataset_of([[1, 1, 1, 1], [0, 0, 1, 0]], "abcd", hierarchy=graph)
    found = after(dataset, [CellDecision("r0", "b", False), CellDecision("r0", "d", False)])
    assert found.labels.dense().tolist() == [[0, 0, 1, 0], [0, 0, 1, 0]]


def test_only_labelling_a_whole_row_turns_its_other_labels_off():
    found = after(dataset_of([[N, N, N]] * 3), [CellDecision("r0", "a", True), CellDecision("r1", "a", True, 1, "row")])
    np.testing.assert_array_equal(found.labels.dense(), [[1, N, N], [1, 0, 0], [N, N, N]])


def test_decisions_survive_json():
    settings = CleaningSettings(pending=[CellDecision("r1", "a", True, 3, "bulk")], applied=Mends(names=[("a", None)]))
    assert CleaningSettings.model_validate_json(settings.model_dump_json()) == settings
