import gzip
import io
import lzma
import tracemalloc
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
import xlsxwriter
import xlwt

from mlcore import DataError
from mlcore.data import limits
from tests.reading.files import mat, mat73, read, spreadsheet, workbook, written, zipped

HEAD = "@relation 'a: -C 1'\n@attribute a {0,1}\n@attribute x real\n@data\n"
GOOD = "x,a,b\n.1,1,0\n.2,0,1\n.3,1,1\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "x,a,b\n", "no rows"),
        ("a.csv", "x,a,b\n.1,1,0\n", "only one row"),
        ("a.csv", GOOD + ".4,1", "line 5 has 2 cells"),
        ("a.csv", GOOD + "\n.4,1,0,1\n", "line 6 has 4 cells"),
        ("a.csv", 'x,a,t\n.1,1,"two\nlines"\n-inf,0,b\n', "line 4, column “x”: the value is infinite"),
        ("a.csv", 'x,tags\n.1,a\n.2,"b\n.3,c\n', "line 3: a quote is opened"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0", "binary"),
        ("a.csv.gz", gzip.compress(GOOD.encode())[:-9], "gzip"),
        ("a.xlsx", zipped({"xl/workbook.xml": "<"}), "Excel"),
        ("a.csv", b"%PDF-1.7\n\xe2\xe3", "is a PDF"),
        ("a.csv", "\n<!DOCTYPE html>\n<html>a,b</html>", "is a web page"),
        ("a.parquet", "version https://git-lfs.github.com/spec/v1\nsize 5\n", "is a Git LFS pointer"),
        ("a.csv", 'x,t,a,b\n1,"one,1,0\n2,two,0,1\n3,"three,1,1\n4,four,0,1\n', "line 2: a quote is opened"),
        ("a.parquet", b"PAR1\0\0", "Parquet"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "line 2 is not JSON"),
        ("a.arff", HEAD + "1,2\n0\n", "line 6: the row has 1 value"),
        ("a.arff", HEAD + "1,2\n0,abc\n", "line 6, column “x”: “abc”"),
        ("a.arff", HEAD + "1,2\n3,1\n", "line 6, column “a”: “3” is not one of"),
        ("a.arff", HEAD + "{0 1}\n{5 1}\n", "line 6: there is no attribute 5"),
        ("a.arff", HEAD + "{0 1}\n{1 1,1 2}\n", "line 6: attribute 1 is given twice"),
        ("a.arff", HEAD + "{0 1}\n{0 1, 1", "line 6: the row has no closing brace"),
        ("a.txt", "0 1:1\n1 2:1\n0 3:x\n", "line 3"),
        ("a.txt", "0 1:1\n1 2:inf\n", "line 2, column “x2”: the value is infinite"),
        ("a.txt", "3 2 2\n0 1:1\n1 0:1\n", "declares 3 rows but has 2"),
        ("a.txt", "2 99999999999 2\n0 1:1\n1 0:1\n", "the limit is"),
        ("a.txt", "0 1:1\n1 2000000000:1\n", "the limit is"),
        ("a.mat", mat(data=np.ones((4, 3)), target=np.ones((5, 2))), "not of the same rows"),
        ("a.mat", mat(data=np.ones((40, 30)), target=np.ones((40, 2)))[:500], "MATLAB"),
        ("a.csv", "x,tags\n.1," + "a/" * 150 + "b\n.2,a/c\n", None),
        ("a.xml", '<!DOCTYPE l [<!ENTITY e "x">]><labels><label name="&e;"/></labels>', "entities"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_the_file_the_place_and_the_cause_are_named(name, content, message):
    with pytest.raises(DataError, match=message or "levels, and the limit is 100") as refused:
        read({name: content})
    assert not message or name in str(refused.value)


def test_stacked_files_must_have_the_same_columns():
    with pytest.raises(DataError, match=r"b\.csv lacks columns of a\.csv: “b”"):
        read({"a.csv": "x,y,a,b\n.1,.2,1,0\n", "b.csv": "x,y,a\n.1,.2,1\n"})


def far_cell(buffer):
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", 1)


def far_xls_cell(buffer):
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    sheet.write(0, 0, "a")
    sheet.write(65_535, 255, 1)
    book.save(buffer)


def edited(book, old, new):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        return {"a.xlsx": zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})}


def huge_v5():
    content = mat(data=np.ones((3, 2)))
    return content.replace(np.int32([3, 2]).tobytes(), np.int32([3_000_000, 2_000_000]).tobytes())


ZEROS = bytes(20_000_000)
SWOLLEN = {
    "gzip": lambda: {"a.csv.gz": gzip.compress(ZEROS)},
    "gzip twice": lambda: {"a.csv.gz.gz": gzip.compress(gzip.compress(ZEROS))},
    "zip": lambda: {"a.zip": zipped({"a.csv": ZEROS})},
    "workbook": lambda: {"a.xlsx": zipped({"xl/workbook.xml": ZEROS})},
    "far cell": lambda: {"a.xlsx": written(far_cell)},
    "far cell in .xls": lambda: {"a.xls": written(far_xls_cell)},
    "far cell, written oddly": lambda: edited(written(far_cell), b' r="XFD1048576"', b"\nr = 'xfd1048576'"),
    "repeated row": lambda: {"a.ods": spreadsheet([["a", "b"], [1, 2]], 90_000_000)},
    "xz": lambda: {"a.csv.xz": lzma.compress(ZEROS, preset=0)},
    "shared string": lambda: {"a.xlsx": workbook(a=pd.DataFrame({"a": ["x" * 30_000] * 1000}))},
    "string count": lambda: edited(workbook(a=pd.DataFrame({"a": [1]})), b'uniqueCount="', b'uniqueCount="9999999999'),
    "one long line": lambda: {"a.csv": "," * 1_000_000},
    "parquet": lambda: {"a.parquet": pd.DataFrame({"a": pd.Categorical(["x" * 5000] * 5000)}).to_parquet()},
    "mat": lambda: {"a.mat": huge_v5()},
    "mat cells": lambda: {"a.mat": mat(True, s={"data": np.zeros((2500, 1000))})},
    "mat 7.3": lambda: {"a.mat": mat73(lambda file: file.create_dataset("data", (15_000, 15_000), "f8", chunks=True))},
}


@pytest.mark.parametrize("kind", SWOLLEN)
def test_a_small_file_cannot_take_much_memory(kind, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 1_000_000)
    files = SWOLLEN[kind]()
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=r"limit|stray cells"):
            read(files)
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("what", ["bytes", "rows", "columns", "labels"])
def test_limits(what, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, what, 1)
    with pytest.raises(DataError, match=f"{what}, and the limit is 1"):
        read(GOOD)


@pytest.mark.parametrize("how", ["link", "storage"])
def test_an_upload_reads_no_other_path(how, tmp_path):
    other = tmp_path / "other"
    other.write_bytes(bytes(range(12)))

    def fill(file):
        file["target"] = np.eye(4)[:2]
        if how == "link":
            file["data"] = h5py.ExternalLink(str(other), "data")
        else:
            file.create_dataset("data", (3, 4), "u1", external=[(str(other), 0, 12)])

    with pytest.raises(DataError, match="kept elsewhere"):
        read({"a.mat": mat73(fill)})


def test_wide_sparse_data_stays_sparse():
    ds = read({"a.txt": "2 100000 5000\n0 5:1\n4999 99999:2\n"})
    assert (ds.X.shape, ds.X.nnz, ds.labels.shape) == ((2, 100_000), 2, (2, 5000))
