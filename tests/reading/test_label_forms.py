import pickle

import numpy as np
import pytest

from mlcore import DataError
from mlcore.data.errors import Question
from tests.reading.files import read, tags_of

nan = np.nan


def test_blanks_among_ones_and_zeros_are_unknown():
    ds = read("x,a,b,c\n.1,1,,0\n.2,?,0,1\n.3,0,NA,1\n.4,,,\n")
    np.testing.assert_array_equal(ds.Y, [[1, nan, 0], [nan, 0, 1], [0, nan, 1], [nan, nan, nan]])


def test_a_label_with_no_zero_follows_its_neighbours():
    np.testing.assert_array_equal(read("x,a,b\n.1,1,1\n.2,0,\n").Y, [[1, 1], [0, nan]])


def test_blanks_beside_marks_are_off_unless_the_user_says_unknown():
    text = "x,a,b\n.1,x,\n.2,?,X\n.3,,\n"
    np.testing.assert_array_equal(read(text).Y, [[1, 0], [nan, 1], [nan, nan]])
    np.testing.assert_array_equal(read(text, empty_rows="none").Y, [[1, 0], [nan, 1], [0, 0]])
    np.testing.assert_array_equal(read(text, blanks="unknown").Y, [[1, nan], [nan, 1], [nan, nan]])


def test_rows_without_tags_are_counted_and_asked_about():
    text = "x,tags\n.1,a|b\n.2,\n.3,b\n"
    ds = read(text)
    assert tags_of(ds) == [{"a", "b"}, None, {"b"}]
    assert [(d.option, d.text[:5]) for d in ds.schema.decisions if d.doubt] == [("empty_rows", "1 row")]
    answered = read(text, empty_rows="none")
    assert tags_of(answered)[1] == set()
    assert not any(decision.doubt for decision in answered.schema.decisions)
    assert tags_of(read("x,a,b\n.1,1,0\n.2,0,0\n"))[1] == set()


@pytest.mark.parametrize(
    ("odd", "field", "expected"),
    [
        ("-1", "minus_one", {"unknown": [1, 0, nan], "off": [1, 0, 0], "off_zero_unknown": [1, nan, 0]}),
        ("2", "twos", {"on": [1, 0, 1], "unknown": [1, 0, nan], "off": [1, 0, 0], "on_one_off": [0, 0, 1]}),
    ],
)
def test_a_third_value_is_a_question(odd, field, expected):
    text = f"x,a,b,c\n.1,1,0,1\n.2,0,1,0\n.3,1,1,{odd}\n"
    with pytest.raises(Question, match=f"line 4, column “c”: “{odd}”") as asked:
        read(text)
    assert pickle.loads(pickle.dumps(asked.value)).field == field
    for answer in asked.value.answers:
        ds = read(text, **{field: answer})
        if answer in expected:
            np.testing.assert_array_equal(ds.Y["c"], expected[answer])
    assert read(text, **{field: "feature"}).feature_names == ["x", "c"]


def test_a_slip_in_a_label_column_is_named():
    rows = "".join(f".{i},{i % 2},{'yse' if i == 7 else ['no', 'yes'][i % 3 > 0]}\n" for i in range(12))
    for options in ({}, {"labels": ("a", "b")}):
        with pytest.raises(DataError, match="line 9, column “b”: “yse” is neither on nor off"):
            read("x,a,b\n" + rows, **options)


def test_spaces_repeats_and_case_make_no_new_tags():
    ds = read('x,tags\n.1," Rock ,rock, hip  hop"\n.2,"rock,Hip Hop."\n.3,None\n.4,"NA,hip hop"\n')
    assert tags_of(ds) == [{"rock", "hip hop"}, {"rock", "hip hop"}, {"None"}, {"NA", "hip hop"}]


@pytest.mark.parametrize(
    "text",
    [
        "tags\n1|2\n2\n1|3\n",
        "tags\n1,2\n2\n1,3\n",
        'x,labels\n.1,"1,2"\n.2,2\n.3,"1,3"\n',
        "x;labels\n0,1;1,2\n0,2;2\n0,3;1,3\n",
        'x,anything\n.1,"[1, 2]"\n.2,[2]\n.3,"[1,3]"\n',
        "x,tag 1,tag 2\n.1,1,2\n.2,2,\n.3,3,1\n",
        "item,label\nu,1\nu,2\nv,2\nw,3\nw,1\n",
        "id,label,value\nu,1,1\nu,2,1\nu,3,0\nv,2,1\nw,3,1\nw,1,1\n",
    ],
)
def test_numbers_as_tags(text):
    assert tags_of(read(text)) == [{"1", "2"}, {"2"}, {"1", "3"}]


def test_tags_between_spaces():
    cells = [
        f"{sky} {land}"
        for sky in ("haze", "clear", "cloudy", "dark", "rain")
        for land in ("road", "water", "crop", "mine", "city")
    ]
    assert len(read("x,tags\n" + "".join(f".5,{cell}\n" for cell in cells)).labels.names) == 10
    assert read("x,tags\n.1,New York\n.2,Los Angeles\n").labels.names == ("Los Angeles", "New York")


def test_a_flag_among_the_features_is_offered_but_not_taken():
    ds = read("member,x,a,b\n1,.1,1,0\n0,.2,0,1\n")
    assert (ds.labels.names, ds.feature_names) == (("a", "b"), ["member", "x"])
    assert [list(d.answers) for d in ds.schema.decisions if d.option == "labels"] == [
        [("a", "b"), ("member", "a", "b")]
    ]


def test_label_columns_are_known_by_their_prefix():
    assert read("goal,vote,label_a,label_b\n1,0,1,0\n0,1,0,1\n").feature_names == ["goal", "vote"]


def test_labels_alone():
    ds = read("a,b\n1,0\n1,1\n")
    assert (ds.X.shape, tags_of(ds)) == ((2, 0), [{"a"}, {"a", "b"}])


def test_separate_class_columns():
    ds = read("x,colour,size\n.1,red,S\n.2,blue,S\n.3,red,L\n.4,blue,L\n.5,,L\n", labels=("colour", "size"))
    assert ds.labels.names == ("colour=blue", "colour=red", "size=L", "size=S")
    np.testing.assert_array_equal(ds.Y.iloc[-1], [nan, nan, 1, 0])


def test_files_are_joined_by_id_and_not_by_position():
    files = {"f.csv": "id,x\n007,.1\n7,.2\n8,.3\n", "l.csv": "item id,a,b\n9,1,1\n7,0,1\n007,1,0\n"}
    ds = read(files, empty_rows="none")
    assert dict(zip(ds.row_names, tags_of(ds), strict=True)) == {"007": {"a"}, "7": {"b"}, "8": None}
    assert any("“9”" in note for note in ds.notes)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("a,b\n1,0\n0,1\n", "no id column"),
        ("id,a,b\nx,1,0\ny,0,1\n", "No id in f.csv"),
        ("id,a,b\nu,1,0\nu,0,1\n", "line 3.*twice"),
    ],
)
def test_a_label_file_that_cannot_be_joined(labels, message):
    with pytest.raises(DataError, match=message):
        read({"f.csv": "id,x\nu,.1\nv,.2\n", "l.csv": labels})


ARFF = r"""% a comment
@RELATION 'x: -C 2' % another
@attribute 'it\'s 50%' {1,0}
@attribute "b c" { 0, 1 }
@attribute flag {YES, NO}
@attribute n numeric
@attribute last{0,1}
@data
{}
% between rows
{0 0, 1 ?, 2 NO, 3 '2.5', 4 1}
0, 1, 'NO', ?, 0 % after a row
"""


def test_arff_quoting_declared_order_and_omitted_values():
    ds = read({"a.arff": ARFF})
    assert (ds.labels.names, ds.feature_names) == (("it's 50%", "b c"), ["n", "last", "flag=YES"])
    np.testing.assert_array_equal(ds.Y, [[1, 0], [0, nan], [0, 1]])
    np.testing.assert_array_equal(ds.X.toarray(), [[0, 0, 1], [2.5, 1, 0], [nan, 0, 0]])


def test_the_xml_overrules_a_stale_c():
    ds = read({"a.arff": ARFF, "a.xml": '<labels><label name="last"/></labels>'})
    assert ds.labels.names == ("last",)
    assert any("overrules" in note for note in ds.notes)


def test_an_arff_that_does_not_name_its_labels_asks():
    with pytest.raises(Question, match="XML") as asked:
        read({"a.arff": ARFF.replace("-C 2", "")})
    assert asked.value.columns[-1] == "last"


def test_a_c_before_a_weka_filter_is_a_question():
    with pytest.raises(Question, match="Weka filter") as asked:
        read({"a.arff": ARFF.replace("-C 2", "-C 2-weka.filters.unsupervised.attribute.Reorder-R3,4,5,1,2")})
    assert list(asked.value.answers) == [("it's 50%", "b c"), ("n", "last")]


def test_clus_keys_and_sparse_rows_and_java_dates():
    head = "@relation a\n@attribute k key\n@attribute d date 'M/d/yy h:mm a'\n@attribute c hierarchical u,v\n@data\n"
    ds = read({"a.arff": head + "{1 p,2 '1/2/21 3:04 PM',3 u}\n{1 q,2 '11/22/21 3:04 AM',3 v}\n"})
    assert dict(zip(ds.row_names, tags_of(ds), strict=True)) == {"p": {"u"}, "q": {"v"}}
    assert ds.table["d"].astype(str).tolist() == ["2021-01-02 15:04:00", "2021-11-22 03:04:00"]


def test_plus_and_minus_are_on_and_off():
    np.testing.assert_array_equal(read("x,a,b\n.1,+,-\n.2,-,+\n").Y, [[1, 0], [0, 1]])
