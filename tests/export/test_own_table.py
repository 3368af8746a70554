import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore.data.labels import Labels
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.export.own_table import FORMATS, changes, mended_table, own_table, with_columns
from mlcore.reading.read import read_sources

NAMES = ["billing", "delivery", "quality"]
TRUTH = np.array([[k % 2, k // 2 % 2, k % 3 == 0] for k in range(1, 41)], int)
TRUTH[TRUTH.sum(axis=1) == 0, 0] = 1
TAGS = [[name for name, on in zip(NAMES, row, strict=True) if on] for row in TRUTH]
WAYS = {
    "0/1": pd.DataFrame(TRUTH, columns=NAMES),
    "yes/no": pd.DataFrame(np.where(TRUTH, "Yes", "No"), columns=NAMES),
    "true/false": pd.DataFrame(TRUTH == 1, columns=NAMES),
    "x/blank": pd.DataFrame(np.where(TRUTH, "x", None), columns=NAMES),
    "joined": pd.DataFrame({"tags": ["; ".join(tags) for tags in TAGS]}),
    "python": pd.DataFrame({"tags": [repr(tags) for tags in TAGS]}),
    "angles": pd.DataFrame({"tags": [f"<{'><'.join(tags)}>" for tags in TAGS]}),
    "slots": pd.DataFrame([[*tags, None][:2] for tags in TAGS], columns=["tag 1", "tag 2"]),
}


def read(content, form="csv", **options):
    content = content.encode() if isinstance(content, str) else content
    return read_sources([Source(f"t.{form}", content)], ReadOptions(**options))


def saved(labels, form):
    ages = np.random.default_rng(0).normal(size=len(labels)).round(2)
    table, buffer = pd.DataFrame({"id": [f"r{k}" for k in range(len(labels))], "age": ages}).join(labels), io.BytesIO()
    {"csv": table.to_csv, "xlsx": table.to_excel, "parquet": table.to_parquet}[form](buffer, index=False)
    return buffer.getvalue()


def grid(content, delimiter=","):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def same_labels(ds, Y):
    return ds.Y[list(Y)].equals(Y) and set(ds.labels.names) == set(Y)


CELLS = st.one_of(
    st.sampled_from(["", " ", "007", "1.50", "-3", "1e3", "NA", "null", "=1+1", "@ann", "2024-01-02", "TRUE"]),
    st.text("ab ,;\"'\né数", max_size=6),
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(CELLS, CELLS, st.booleans()), min_size=3, max_size=8), st.sampled_from(",;\t"))
def test_with_no_decisions_any_table_comes_back_cell_for_cell(rows, delimiter):
    lines = [["note", "note", "", "a", "b"]]
    for k, (first, second, spacer) in enumerate(rows):
        lines += [[first, second, str(k * k), str(k % 2), str(k // 2 % 2)]] + [[""] * 5] * (spacer and k == 1)
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(lines)
    kinds = (("note", "category"), ("note (2)", "category"))
    ds = read(text.getvalue(), labels=("a", "b"), kinds=kinds, delimiter=delimiter, header_row=1, total_row=False)
    assert grid(own_table(ds).csv(), delimiter) == lines
    assert changes(ds, ds.labels).empty


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_typed_files_come_back_in_their_types(form):
    table = WAYS["true/false"].assign(day=pd.date_range("2024-01-01", periods=40), code="007", formula="-a")
    content, load = saved(table, form), {"xlsx": pd.read_excel, "parquet": pd.read_parquet}[form]
    settings = {"engine": "calamine", "dtype": object} if form == "xlsx" else {}
    own = own_table(read(content, form, labels=tuple(NAMES)))
    pd.testing.assert_frame_equal(load(io.BytesIO(own.file(form)), **settings), load(io.BytesIO(content), **settings))
    assert grid(own.csv())[1][-2:] == ["007", "'-a"]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("way", WAYS)
def test_mended_labels_are_written_the_files_way_and_read_back(way, form):
    ds = read(saved(WAYS[way], form), form)
    Y = ds.Y
    Y.loc[[0, 1], NAMES] = [[0, 1, 0], [1, 1, 1]]
    own = mended_table(ds, Labels.of(Y))
    for written in FORMATS:
        again = read(own.file(written), written)
        assert same_labels(again, Y) and list(again.table) == ["age"]
    lines, before = grid(own.csv()), grid(own_table(ds).csv())
    assert [line[: len(before[0])] for line in lines[3:]] == before[3:]
    assert lines[1] == [*lines[1][:2], *lines[2 + 8][2:]] or way == "slots"  # the tenth row has those labels too
    assert changes(ds, Labels.of(Y)).to_numpy().tolist() == [
        ["r0", "billing", "on", "off"],
        ["r0", "delivery", "off", "on"],
        ["r1", "billing", "off", "on"],
        ["r1", "quality", "off", "on"],
    ]


@pytest.mark.parametrize("way", ["yes/no", "joined", "lists"])
def test_labels_are_merged_renamed_and_dropped(way):
    form = "parquet" if way == "lists" else "csv"
    ds = read(saved(WAYS.get(way, pd.DataFrame({"tags": TAGS})), form), form)
    Y = pd.DataFrame({"service": ds.Y[["billing", "delivery"]].max(axis=1), "quality": ds.Y["quality"]})
    names = {"billing": "service", "delivery": "service"}
    assert same_labels(read(mended_table(ds, Labels.of(Y), names).file(form), form), Y)
    assert changes(ds, Labels.of(Y), names)["Now"].tolist() == ["service", "service"]
    Y = ds.Y.drop(columns="quality")
    own = mended_table(ds, Labels.of(Y), {"quality": None})
    assert same_labels(read(own.file(form), form, empty_rows="none"), Y)


def test_repeated_ids_spacer_rows_and_every_path_column_stay():
    columns = [f"topic{k // 8}/sub{k}" for k in range(40)]
    rng = np.random.default_rng(0)
    lines = [["patient_id", "age", *columns]]
    lines += [[f"P{k // 2}", str(rng.integers(20, 80)), *rng.choice(["0", "1", ""], 40).tolist()] for k in range(60)]
    lines.insert(11, [""] * 42)
    lines[31][41] = ""
    ds = read("\n".join(map(",".join, lines)), blanks="unknown")
    Y = ds.Y
    Y.loc[29, ["topic4/sub39", "topic4"]] = 1
    lines[31][41] = "1"
    assert grid(mended_table(ds, Labels.of(Y)).csv()) == lines


def test_a_hierarchys_tags_name_only_the_deepest_classes_and_keep_their_spelling():
    cells = ["Food > Fruit|Toys > Cars", "food>bread", "Food > Bread", "Toys > Dolls", "Food > Bread", ""] * 5
    ds = read(saved(pd.DataFrame({"tags": cells}), "csv"), empty_rows="unlabelled")
    Y = ds.Y
    Y.loc[0, "Food > Fruit"] = 0
    Y.loc[1, ["Toys", "Toys > Dolls"]] = 1
    Y.loc[5] = Y.loc[3]
    tags = mended_table(ds, Labels.of(Y)).cells["tags"].tolist()
    assert tags[:6] == ["Toys > Cars|Food", "food>bread|Toys > Dolls", *cells[2:5], "Toys > Dolls"]
    assert changes(ds, Labels.of(Y)).iloc[-1].tolist() == ["r5", "(all others)", "unknown", "off"]


def test_levels_are_rewritten_as_a_path():
    paths = [["animal", "cat"], ["animal", "dog"], ["plant", "oak"], ["plant", "fern"]] * 8
    ds = read(saved(pd.DataFrame(paths, columns=["level 1", "level 2"]), "csv"))
    Y = ds.Y
    Y.loc[0] = Y.loc[2]
    Y.loc[1, "dog"] = 0
    assert [line[2:] for line in grid(mended_table(ds, Labels.of(Y)).csv())[1:4]] == [
        paths[2],
        ["animal", ""],
        paths[2],
    ]


def test_added_columns_stand_beside_their_rows():
    ds = read("id,x,a,b\nu,1.0,1,0\n,,,\nv,2.5,0,1\nw,3.1,1,1\n")
    added = pd.DataFrame({"a": [1, 0, 1], "labels": ["=x", "y", "z"]}, index=ds.row_names)
    assert grid(with_columns(ds.uploaded, added).csv()) == [
        ["id", "x", "a", "b", "a (2)", "labels"],
        ["u", "1.0", "1", "0", "1", "'=x"],
        [""] * 6,
        ["v", "2.5", "0", "1", "0", "y"],
        ["w", "3.1", "1", "1", "1", "z"],
    ]


def test_a_file_without_a_header_gets_none_and_negative_numbers_stay_numbers():
    lines = [[f"{k / 7 - 2:.2f}", *map(str, row)] for k, row in enumerate(TRUTH)]
    assert grid(own_table(read("\n".join(map(",".join, lines)), header_row=0)).csv()) == lines
    table = WAYS["0/1"].assign(code=["-1.5", "+", "-1+1", "-"] * 10)
    ds = read(saved(table, "parquet"), "parquet", labels=tuple(NAMES), ignore=("code",))
    assert [line[-1] for line in grid(own_table(ds).csv())[1:5]] == ["-1.5", "+", "'-1+1", "-"]
