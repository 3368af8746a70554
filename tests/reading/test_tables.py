import numpy as np
import pandas as pd
import pytest

from mlcore import DataError, read_dataset
from mlcore.data.decisions import with_roles
from mlcore.data.errors import Question
from mlcore.data.labels import Labels
from mlcore.data.options import ReadOptions
from mlcore.data.profile import profile_labels
from mlcore.features.encoder import FeatureEncoder, encoder_for
from mlcore.reading.summary import describe
from tests.reading.files import dense, random_data, read, workbook

nan = np.nan


def with_column(cells, name="v", sep=",", **options):
    frame = pd.DataFrame({"x": 5, name: cells, "a": np.arange(len(cells)) % 2, "b": 1 - np.arange(len(cells)) % 2})
    return read(frame.to_csv(index=False, sep=sep), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000", "NA"], [1234.5, 2000, nan]),
        (["1.234,5", "2.000", ""], [1234.5, 2000, nan]),
        (["1\xa0234,5", "−3", "#DIV/0!"], [1234.5, -3, nan]),
        (["$5", "($1.50)", "3-"], [5, -1.5, -3]),
        (["5 kg", "6.5 kg", "?"], [5, 6.5, nan]),
        (["7"] * 100 + ["1,5"], [7] * 100 + [1.5]),
    ],
)
@pytest.mark.parametrize("sep", [",", ";"])
def test_numbers_as_people_write_them(cells, values, sep):
    np.testing.assert_array_equal(with_column(cells, sep=sep).table["v"], values)


@pytest.mark.parametrize(
    ("cells", "sep", "field", "answers"),
    [
        (["1.234", "5.678"], ";", "decimal", {".": 1.234, ",": 1234}),
        (["1,234", "5,678"], ",", "decimal", {",": 1.234, ".": 1234}),
        (
            ["01/02/2024", "03/04/2024"],
            ",",
            "day_first",
            {True: pd.Timestamp(2024, 2, 1), False: pd.Timestamp(2024, 1, 2)},
        ),
        (["1.5", "2.5", "3.5", "about 4"], ",", "kinds", {(("v", "number"),): 1.5, (("v", "category"),): "1.5"}),
    ],
)
def test_ambiguous_cells_are_a_question(cells, sep, field, answers):
    with pytest.raises(Question, match="column “v”") as asked:
        with_column(cells, sep=sep)
    assert asked.value.field == field
    for answer, value in answers.items():
        assert answer in asked.value.answers
        assert with_column(cells, sep=sep, **{field: answer}).table["v"][0] == value


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_encodings(encoding):
    assert read("x,café,œuvre €\n.1,1,0\n.2,0,1\n".encode(encoding)).labels.names == ("café", "œuvre €")


def test_a_named_encoding():
    assert read("x,音楽,映画\n.1,1,0\n.2,0,1\n".encode("shift_jis"), encoding="shift_jis").labels.names == (
        "音楽",
        "映画",
    )


@pytest.mark.parametrize(
    "text",
    [
        "Report,,,\nMade,Monday,,\n\nx,x,a,b\n.5,3,1,0\n,,,\n1.5,4,0,1\n",
        "x,x,a,b\nkg,m,,\n.5,3,1,0\n1.5,4,0,1\n",
        "Size,Size,Tags,Tags\nx,x,a,b\n.5,3,1,0\n1.5,4,0,1\n",
        "sep=;\nx;x;a;b\n0,5;3;1;0\n1,5;4;0;1\nTotal;7;1;1\n",
        '"x", "x", "a", "b"\n"0.5", "3", "1", "0"\n"1.5", "4", "0", "1"\n',
        "x,x,a,b\n1,.5,3,1,0\n2,1.5,4,0,1\n",
        "Unnamed: 0,x,x,a,b\n0,.5,3,1,0\n1,1.5,4,0,1\n",
    ],
)
def test_the_table_is_found(text):
    ds = read(text)
    assert ds.table.to_dict("list") == {"x": [0.5, 1.5], "x (2)": [3, 4]}
    assert ds.Y.to_dict("list") == {"a": [1, 0], "b": [0, 1]}


def test_a_table_without_a_header_keeps_its_first_row():
    assert read("0.5,1,0\n1.5,0,1\n2.5,1,1\n").n_rows == 3
    assert read("0.5,1,0\n1.5,0,1\n2.5,1,1\n", header_row=1).labels.names == ("1", "0")
    assert read("1,2,3\n1,0,1\n0,1,1\n").labels.names == ("1", "2", "3")


def test_the_sheet_is_asked_for():
    X, Y = random_data(0)
    notes = pd.DataFrame({"About": ["Some words"]})
    assert read({"a.xlsx": workbook(notes=notes, data=X.join(Y))}).n_rows == len(X)
    book = {"a.xlsx": workbook(old=X.join(Y)[:10], new=X.join(Y)[:12])}
    with pytest.raises(Question) as asked:
        read(book)
    assert [read(book, sheet=sheet).n_rows for sheet in asked.value.answers] == [10, 12]


MIXED = (
    "id,size,colour,member,title,day,a,b\n"
    "u1,1.5,red,yes,the late goal won,2020-01-01,1,0\n"
    "u2,,Red ,no,a close vote today,2021-01-01,0,1\n"
    "u3,3,blue,,goal after the vote,,1,1\n"
    "u4,4,green,no,nothing to report here,2023-01-01,0,0\n"
)


def test_categories_text_and_dates_become_named_numbers():
    ds = read(MIXED)
    assert list(ds.row_names) == ["u1", "u2", "u3", "u4"]
    encoder = encoder_for(ds, words_only=True).fit(ds.features)
    found = dict(zip(encoder.get_feature_names_out(), dense(encoder.transform(ds.features)).T, strict=True))
    expected = {
        "size": [1.5, nan, 3, 4],
        "colour=blue": [0, 0, 1, 0],
        "colour=green": [0, 0, 0, 1],
        "colour=red": [1, 1, 0, 0],
        "member=yes": [1, 0, nan, 0],
        "title: goal": [1, 0, 1, 0],
        "title: the": [1, 0, 1, 0],
        "title: vote": [0, 1, 1, 0],
        "day (year)": [2020, 2021, nan, 2023],
    }
    pd.testing.assert_frame_equal(pd.DataFrame(found), pd.DataFrame(expected, dtype=float), atol=0.01, rtol=0)


def test_the_encoder_learns_only_from_its_rows():
    names = FeatureEncoder(words_only=True).fit(read(MIXED).feature_rows(np.array([0, 2]))).get_feature_names_out()
    assert "title: goal" in names
    assert not {"colour=green", "title: vote"} & set(names)


def recordings(name, values):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, (20, 2)).repeat(5, axis=0)
    return pd.DataFrame({name: values, "x": rng.random(100), "a": labels[:, 0], "b": labels[:, 1]})


@pytest.mark.parametrize("values", [np.arange(20).repeat(5), [f"s{i // 5}" for i in range(100)]])
def test_a_column_that_gives_the_labels_away_becomes_the_group(values):
    text = recordings("session", values).to_csv(index=False)
    ds = read(text)
    assert (ds.feature_names, len(set(ds.groups))) == (["x"], 20)
    assert read(text, group_column="").groups is None
    assert "session" in read(text, features=("session",)).table


def test_a_measurement_that_settles_the_labels_is_only_offered():
    ds = read(recordings("age", np.arange(20).repeat(5)).sample(frac=1, random_state=0).to_csv(index=False))
    assert (ds.feature_names, ds.groups) == (["age", "x"], None)
    assert [d.option for d in ds.schema.decisions if d.doubt] == ["group_column"]


def test_a_split_comes_from_file_names_or_a_column():
    rows = "x,a,b\n.1,1,0\n.2,0,1\n"
    assert list(read({"dTest.csv": rows, "d_train.csv": rows}).split) == ["test", "test", "train", "train"]
    assert read({"latest.csv": rows, "train.csv": rows}).split is None
    ds = read("x,part,a,b\n.1,Train,1,0\n.2,val,0,1\n.3,test,1,1\n")
    assert (list(ds.split), ds.feature_names) == (["train", "valid", "test"], ["x"])


def test_changed_roles_are_read_back():
    roles = read(MIXED).schema.roles
    changes = {"id": "feature", "title": "id", "colour": "group", "member": "label", "b": "ignored"}
    assert read(MIXED, **dict(with_roles(ReadOptions(), roles, changes))).schema.roles == roles | changes


def test_paths_and_options(tmp_path):
    (tmp_path / "a.csv").write_text(MIXED)
    assert read_dataset(tmp_path / "a.csv", "colour").labels.names == ("blue", "green", "red")
    for arguments, message in [({"labels": ["c"]}, "no column “c”"), ({"blanks": "on"}, "option blanks")]:
        with pytest.raises(DataError, match=message):
            read_dataset(tmp_path, **arguments)
    with pytest.raises(DataError, match=r"b\.csv cannot be opened"):
        read_dataset(tmp_path / "b.csv")


def test_one_changed_cell_or_option_changes_the_digest():
    digests = [read(MIXED).digest, read(MIXED.replace("1.5", "1.6")).digest, read(MIXED, ignore=("size",)).digest]
    assert len({*digests, read(MIXED).digest}) == 3


def test_profile():
    Y = [[1, 1, 0, 1, 1], [0, 0, 0, 1, nan], [1, 1, 0, 1, 0], [1, 1, 0, 1, 1], [nan] * 5]
    found = profile_labels(Labels.of(np.array(Y), "abcde"))
    assert (found.labelled, found.distinct_sets, list(found.rows_by_count)) == (4, 3, [0, 1, 0, 1, 2])
    assert (found.per_row, found.density) == (3, 12 / 19)
    assert found.imbalance == pytest.approx((4 / 3 + 4 / 3 + 1 + 2) / 4)
    assert (found.never_on, found.always_on, found.duplicates) == (("c",), ("d",), (("a", "b"),))


def test_the_description_has_the_counts_and_no_control_codes():
    text = describe(read("x,tags\n.1,a|\x1b[2Jb\n.2,\n.3,a\n"))
    assert "Rows: 3 (1 not labelled)" in text
    assert "Positives: 3" in text
    assert "empty_rows" in text
    assert "\x1b" not in text
