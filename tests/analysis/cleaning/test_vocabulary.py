"""Near-duplicate labels, and merging, renaming and dropping."""

import numpy as np
import pytest

from mlcore.analysis.cleaning import findings
from mlcore.analysis.cleaning.mending import mended
from mlcore.analysis.cleaning.settings import Mends
from mlcore.analysis.cleaning.vocabulary import near_duplicates, renamed, restored
from mlcore.data.errors import DataError
from mlcore.data.hierarchy import from_edges
from tests.analysis.cleaning.test_mending import dataset_of

ALIKE = [
    ("egg", "eggs"),
    ("Ice cream", "ice-cream"),
    ("receive", "recieve"),
    ("colour", "color"),
    ("tomato", "tomatoes"),
]
UNLIKE = [
    ("C++", "C#"),
    ("class1", "class2"),
    ("cat", "car"),
    ("salsa", "salad"),
    ("1.11", "11.1"),
    ("baking", "making"),
    ("猫", "犬"),
    ("!", "?"),
]


@pytest.mark.parametrize("names", ALIKE + UNLIKE)
def test_spelling(names):
    assert bool(near_duplicates(dataset_of(np.eye(2), names))) == (names in ALIKE)


def test_two_common_names_may_be_a_letter_apart():
    assert not near_duplicates(dataset_of(np.repeat(np.eye(2), 20, axis=0), ("batter", "butter")))
    assert near_duplicates(dataset_of(np.repeat(np.eye(2), (2, 40), axis=0), ("buttre", "butter")))


def test_labels_on_the_same_rows_are_suggested_unless_they_are_on_nearly_everywhere():
    rng = np.random.default_rng(0)
    first = rng.random(200) < 0.2
    second = first & (np.arange(200) != first.argmax())
    (pair,) = near_duplicates(dataset_of(np.c_[second, first, rng.random((200, 2)) < 0.95], "abcd"))
    rows = first.sum()
    assert findings.near_duplicate(pair) == f"“a” ({rows - 1} rows) and “b” ({rows} rows) share {rows - 1} rows."


def test_changes_follow_a_label_through_its_names_and_are_undone_one_by_one():
    dataset, mends = dataset_of(np.eye(3)), Mends()
    for old, new in (("a", "b"), ("b", " bee "), ("c", None)):
        mends = renamed(dataset, mends, old, new)
    assert mended(dataset, mends).Y.to_dict("list") == {"bee": [1, 1, 0]}
    assert findings.vocabulary_changes(dataset, mends)["c"] == "“c” is dropped."
    assert mended(dataset, restored(mends, "a")).Y.to_dict("list") == {"a": [1, 0, 0], "bee": [0, 1, 0]}
    for new, message in ((None, "last label"), (" ", "Type the new name")):
        with pytest.raises(DataError, match=message):
            renamed(dataset, mends, "bee", new)


def test_nothing_is_merged_into_an_inner_class():
    dataset = dataset_of([[1, 1, 0], [0, 0, 1]], hierarchy=from_edges([("a", "b")], "abc"))
    with pytest.raises(DataError, match="classes below it"):
        renamed(dataset, Mends(), "c", "a")
