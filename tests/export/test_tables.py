import csv
import io
import zipfile

import numpy as np
import pandas as pd

from mlcore.export.tables import csv_bytes, excel_bytes

NAMES = ["=1+1", "+x", "-y", "@z", "{=2}", "https://example.org", "数据"]


def awkward():
    frame = pd.DataFrame({"=head": NAMES, "score": np.linspace(-1, 2, 7)}, index=pd.Index(NAMES, name="@row"))
    return frame.assign(kind=pd.Categorical(NAMES))


def test_csv_marks_formulas_as_text_and_leaves_numbers():
    frame = awkward()
    rows = list(csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"))))
    assert rows[0] == ["'@row", "'=head", "score", "kind"]
    assert rows[1] == ["'=1+1", "'=1+1", "-1.0", "'=1+1"]
    assert [row[1] for row in rows[2:]] == ["'+x", "'-y", "'@z", *NAMES[4:]]
    pd.testing.assert_frame_equal(frame, awkward())


def test_an_index_that_only_counts_rows_is_left_out():
    assert csv_bytes(pd.DataFrame({"a": [1, None]}, dtype="Int8")).decode("utf-8-sig").split() == ["a", "1", '""']


def test_excel_keeps_text_unchanged_and_holds_no_formula_or_link():
    content = excel_bytes({"Scores": awkward()})
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet
    back = pd.read_excel(io.BytesIO(content), engine="calamine")
    assert list(back.columns) == ["@row", "=head", "score", "kind"]
    assert list(back["=head"]) == list(back["@row"]) == NAMES
    np.testing.assert_allclose(back["score"], awkward()["score"])


def test_sheet_names_are_made_legal_and_distinct():
    names = ["a/b", "A B", "x" * 40, "x" * 41, ""]
    content = excel_bytes(dict.fromkeys(names, pd.DataFrame({"a": [1]})))
    assert pd.ExcelFile(io.BytesIO(content), engine="calamine").sheet_names == [
        "a b",
        "A B 2",
        "x" * 31,
        "x" * 29 + " 2",
        "Table",
    ]
