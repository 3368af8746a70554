"""New rows are read by the Schema alone."""

import gzip

import numpy as np
import pandas as pd
import pytest

from mlcore import DataError, load_sample
from mlcore.data.errors import Question
from mlcore.data.options import ReadOptions
from mlcore.data.schema import Schema
from mlcore.reading.new_rows import read_labelled_rows, read_new_rows, schema_of, stream_new_rows
from tests.reading.files import read, sources, tags_of, workbook

nan = np.nan
ORDERS = pd.DataFrame(
    {
        "order": np.arange(501, 513),
        "placed": [f"2023-05-{day}" for day in range(10, 22)],
        "price": np.arange(12) * 1.25,
        "size": ["Large", "Small"] * 6,
        "remark": [f"the box came on day {word}" for word in "abcdefghijkl"],
        "tags": ["late; torn", "late", "torn"] * 4,
    }
)
NEW = ORDERS.drop(columns="tags")[:3]


def stored(files, **options):
    return Schema.model_validate_json(read(files, **options).schema.replace(decisions=()).model_dump_json())


@pytest.fixture(scope="module")
def schema():
    return stored(ORDERS.to_csv(index=False))


def test_every_form_gives_the_training_rows_features(schema):
    expected = read(ORDERS.to_csv(index=False)).features[:3]
    shouted = NEW.rename(columns=str.upper).iloc[:, ::-1].assign(SIZE=["LARGE", "small ", "Large"], extra="?")
    forms = [
        shouted.to_csv(index=False, sep=";", decimal=","),
        {"a.xlsx": workbook(a=NEW)},
        {"a.parquet": NEW.to_parquet()},
    ]
    for rows in [NEW, NEW.astype(str), NEW.astype(object), shouted, *map(sources, forms)]:
        new = read_new_rows(rows, schema)
        pd.testing.assert_frame_equal(new.features, expected)
        assert list(new.row_names) == ["501", "502", "503"]


def test_the_training_rows_settle_the_decimal_mark_and_strays_are_missing(schema):
    new = read_new_rows(sources(NEW.assign(price=["1,250", "-", "TBD"]).to_csv(index=False)), schema)
    np.testing.assert_array_equal(new.features["price"], [1250, nan, nan])
    assert any("“TBD”" in note for note in new.notes)
    assert read_new_rows(sources("x;y\n1.234;3\n"), stored("x;a;b\n0,5;1;0\n1,5;0;1\n")).features["x"][0] == 1234


def test_dates_that_nothing_settles_are_a_question_with_an_answer(schema):
    rows = NEW.assign(placed="01/03/2024")
    with pytest.raises(Question, match="Which is the day"):
        read_new_rows(rows, schema)
    assert read_new_rows(rows, schema, ReadOptions(day_first=True)).features["placed"][0].month == 3
    american = stored(ORDERS.assign(placed="05/20/2023").to_csv(index=False))
    assert read_new_rows(rows, american).features["placed"][0].month == 1


@pytest.mark.parametrize("cells", [[45292, 45292.75, 12], ["45292", "2024-01-01 18:00", "none"]])
def test_a_spreadsheets_day_numbers_are_dates_in_a_column_of_dates(schema, cells):
    placed = read_new_rows(NEW.assign(placed=cells), schema).features["placed"]
    assert placed[:2].tolist() == [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-01-01 18:00")]
    assert pd.isna(placed[2])


def test_one_column_keeps_its_punctuation_its_blank_rows_and_its_ids():
    schema = stored(ORDERS[["remark", "tags"]].to_csv(index=False))
    new = read_new_rows(sources("remark\nlate; again\n\nwet, torn | lost\n"), schema)
    assert new.features["remark"].tolist() == ["late; again", "wet, torn | lost"]
    assert (new.uploaded.positions.tolist(), new.uploaded.n_rows) == ([0, 2], 3)
    assert (list(new.row_names), new.notes) == (["1", "3"], ())
    assert read_new_rows(ORDERS[["order", "remark"]], schema).row_names[0] == "501"


def test_the_sheet_that_is_not_labelled_yet_is_taken(schema):
    book = {"a.xlsx": workbook(done=ORDERS, about=pd.DataFrame({"by": ["me"]}), todo=NEW)}
    assert len(read_new_rows(sources(book), schema).features) == 3
    assert read_labelled_rows(sources(book), schema).n_rows == 12
    with pytest.raises(Question, match="Which sheet"):
        read_new_rows(sources({"a.xlsx": workbook(one=NEW, two=NEW)}), schema)


def test_no_file_is_skipped_and_a_foreign_one_is_refused(schema):
    files = {"a.csv": NEW.to_csv(index=False), "b.csv": NEW.rename(columns=str.title).to_csv(index=False)}
    new = read_new_rows(sources(files), schema)
    assert (len(new.features), new.uploaded.cells.shape) == (6, (6, 5))
    with pytest.raises(DataError, match=r"c\.csv lacks the columns “placed”"):
        read_new_rows(sources(files | {"c.csv": "u,v\n1,2\n"}), schema)


def test_sparse_rows():
    schema = stored({"a.txt": "0 1:1 3:2\n1 2:1\n"})
    assert read_new_rows(sources({"b.txt": "2:5 9:1\n"}), schema).features.toarray().tolist() == [[0, 5, 0]]
    assert read_new_rows(sources("x3,x2,x1\n3,2,1\n"), schema).features.toarray().tolist() == [[1, 2, 3]]
    with pytest.raises(DataError, match="lacks the columns"):
        read_new_rows(sources({"b.txt": "2:5 9:1\n"}), stored("u,a,b\n.1,1,0\n.2,0,1\n"))


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
@pytest.mark.parametrize("batch_rows", [1, 4, 100])
def test_batches_add_up_to_the_whole(schema, tmp_path, name, batch_rows):
    rows = ORDERS.drop(columns=["order", "tags"]).assign(remark=['a 5" nail', "two\nlines, café", "plain"] * 4)
    text = "Export\n\n" + rows[:4].to_csv(index=False) + "\n,,,\n" + rows[4:].to_csv(index=False, header=False)
    (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode("utf-8-sig"))
    whole, parts = read_new_rows(tmp_path / name, schema), list(stream_new_rows(tmp_path / name, schema, batch_rows))
    assert len(parts) == -(-12 // batch_rows)
    assert pd.concat([part.features for part in parts]).to_numpy().tolist() == whole.features.to_numpy().tolist()
    assert [name for part in parts for name in part.row_names] == list(whole.row_names)
    assert pd.concat([part.uploaded.cells for part in parts], ignore_index=True).equals(whole.uploaded.cells)
    assert whole.uploaded.n_rows == 14


def test_labelled_rows_keep_their_new_tags(schema):
    assert tags_of(read_labelled_rows(NEW.assign(tags=["late; wet", "", "torn"]), schema)) == [
        {"late", "wet"},
        None,
        {"torn"},
    ]
    with pytest.raises(DataError, match="lacks the columns “tags”"):
        read_labelled_rows(NEW, schema)


def test_a_generated_sample_has_a_schema_too():
    days = load_sample("planted_chain")
    again = read_labelled_rows(days.table.join(days.Y), schema_of(days))
    np.testing.assert_array_equal(np.hstack([again.X, again.Y]), np.hstack([days.X, days.Y]))
