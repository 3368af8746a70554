"""Tables in which a feature could pass for a label or an id, or gives the labels away."""

import numpy as np
import pandas as pd
import pytest

from mlcore import DataError, read_dataset
from mlcore.reading.new_rows import read_new_rows
from tests.reading.files import read, sources, tags_of, workbook

ROWS = 120
rng = np.random.default_rng(0)
X = pd.DataFrame({"x": rng.normal(size=ROWS).round(2)})
Y = pd.DataFrame(rng.integers(0, 2, (ROWS, 3)), columns=["sport", "news", "music"])
FLAGS = pd.DataFrame(rng.integers(0, 2, (ROWS, 6))).add_prefix("w")
TAGS = [list(Y.columns[row == 1]) for row in Y.to_numpy()]


def table(*parts, **options):
    return read(pd.concat(parts, axis=1).to_csv(index=False), **options)


def doubts(ds):
    return {decision.option: decision for decision in ds.schema.decisions if decision.doubt}


@pytest.mark.parametrize(
    "values", [["yes", "no"] * 60, [0] * 117 + [12.5, 80, 3.25], [0, 1, 0, 0, 2, 1] * 19 + [3, 0, 0, 4, 0, 1]]
)
def test_the_last_feature_is_not_taken_for_a_label(values):
    ds = table(X.assign(last=values), Y)
    assert list(ds.labels.names) == list(Y)
    assert ("last", *Y) in doubts(ds)["labels"].answers


def test_a_count_with_one_three_can_be_called_a_feature():
    ds = table(X.assign(children=[0, 1, 2] * 39 + [3, 0, 0]), Y, twos="feature")
    assert ds.feature_names == ["x", "children"]


def test_the_last_run_is_taken_and_the_others_are_offered():
    ds = table(FLAGS, X, Y)
    assert list(ds.labels.names) == list(Y)
    assert tuple(FLAGS) in doubts(ds)["labels"].answers


def test_an_encoded_category_is_not_taken_for_the_labels():
    assert list(table(Y, X, pd.get_dummies(list("abcd") * 30, dtype=int)).labels.names) == list(Y)


def test_a_prefix_settles_the_labels_after_many_flags():
    ds = table(FLAGS, Y.add_prefix("label_"))
    assert (ds.feature_names, doubts(ds)) == (list(FLAGS), {})


@pytest.mark.parametrize("mark", ["/", "::"])
def test_labels_named_one_by_one_gain_no_parents(mark):
    names = (f"Sci{mark}Tech", f"Sci{mark}Fi", "news")
    parts = X, Y.set_axis(names, axis=1)
    assert table(*parts, labels=names).labels.names == names
    assert "Sci" in table(*parts, labels=names, path_separator=mark).labels.names
    assert "path_separator" in doubts(table(*parts))


def test_a_comparison_is_no_path():
    names = ("age>30", "age > 50", "bmi>=25")
    assert table(X, Y.set_axis(names, axis=1)).labels.names == names


@pytest.mark.parametrize(("name", "is_id"), [("amount paid", False), ("lipid", False), ("userid", True)])
def test_a_word_that_ends_in_id(name, is_id):
    ds = table(pd.DataFrame({name: np.arange(ROWS) * 37 + 100}), X, Y)
    assert (ds.row_names.name == name, name in ds.feature_names) == (is_id, not is_id)


def test_a_file_path_names_the_row():
    ds = table(pd.DataFrame({"image_path": [f"train/{i}.jpg" for i in range(ROWS)]}), X, Y)
    assert (ds.row_names.name, ds.feature_names) == ("image_path", ["x"])


@pytest.mark.parametrize(
    "copy",
    [
        {"summary": ["+".join(tags) for tags in TAGS]},
        {"main": [tags[0].title() if tags else None for tags in TAGS]},
        {"n_labels": Y.sum(axis=1)},
        {"total": Y.sum(axis=1)},
        {"is_news": Y["news"]},
    ],
)
def test_a_column_made_from_the_labels_is_left_out(copy):
    parts = X.assign(**copy), Y
    ds = table(*parts, labels=tuple(Y))
    assert (ds.feature_names, ds.groups) == (["x"], None)
    assert list(table(*parts, labels=tuple(Y), features=tuple(copy)).features) == ["x", *copy]


def test_tags_beside_their_own_dummies():
    assert table(X.assign(tags=["|".join(tags) for tags in TAGS]), Y).feature_names == ["x"]


def test_a_feature_that_only_shares_words_with_the_labels_stays():
    features = X.assign(likes=list(Y) * 40, is_news=FLAGS["w0"])
    assert list(table(features, Y, labels=tuple(Y)).features) == list(features)


def test_two_separators_in_one_column():
    tags = [(", " if i % 2 else "; ").join(row) for i, row in enumerate(TAGS)]
    ds = table(X.assign(tags=tags), empty_rows="none")
    np.testing.assert_array_equal(ds.Y[list(Y)], Y)
    assert len(ds.labels.names) == 3
    assert "Pots, Pans" in read('x,tags\n.1,"Pots, Pans; Bath"\n.2,Bath\n').labels.names


def test_labels_that_are_no_names():
    with pytest.raises(DataError, match="labels"):
        read_dataset("any.csv", labels=3)


def test_a_dash_is_no_tag_and_a_wide_comma_separates():
    assert tags_of(read("x,tags\n.1,数据，科学\n.2,-\n.3,数据\n")) == [{"数据", "科学"}, None, {"数据"}]


def test_true_and_false_are_one_feature_in_every_format():
    frame = pd.concat([FLAGS[["w0"]] > 0, X, Y], axis=1)
    forms = [frame.to_csv(index=False), {"a.xlsx": workbook(data=frame)}, {"a.parquet": frame.to_parquet()}]
    for trained in map(read, forms):
        for new in forms:
            np.testing.assert_array_equal(read_new_rows(sources(new), trained.schema).features["w0"], FLAGS["w0"])


def test_files_pasted_together():
    text = "colour,tags\nred,a|b\nblue,a\n"
    assert tags_of(read(text + text)) == [{"a", "b"}, {"a"}] * 2
    text = X.join(Y).to_csv(index=False)
    np.testing.assert_array_equal(read(text + text).Y, pd.concat([Y, Y]))


def test_a_class_beside_its_own_number():
    codes = np.arange(ROWS) % 4
    ds = table(X.assign(label_code=codes, seat_class=codes % 2, label=np.array(list("abcd"))[codes]))
    assert (ds.labels.names, ds.feature_names) == (tuple("abcd"), ["x", "seat_class"])


def test_two_flags_at_the_end_do_not_displace_the_labels():
    assert list(table(Y, X, FLAGS[["w0", "w1"]]).labels.names) == list(Y)
