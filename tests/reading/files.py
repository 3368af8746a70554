"""Small files written in memory."""

import bz2
import gzip
import html
import io
import lzma
import zipfile

import h5py
import numpy as np
import pandas as pd
import scipy.io
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.reading.read import read_sources


def sources(files):
    """`files` is {name: text or bytes}, or the text of one CSV."""
    files = {"a.csv": files} if isinstance(files, str | bytes) else files
    return [Source(name, body.encode() if isinstance(body, str) else body) for name, body in files.items()]


def read(files, **options):
    return read_sources(sources(files), ReadOptions(**options))


def tags_of(ds):
    """Each row's labels that are on, or None for an unlabelled row."""
    return [None if row.isna().all() else set(row.index[row == 1]) for _, row in ds.Y.iterrows()]


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(files):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, body in files.items():
                archive.writestr(zipfile.ZipInfo(name), body, zipfile.ZIP_DEFLATED)

    return written(write)


def workbook(**sheets):
    def write(buffer):
        with pd.ExcelWriter(buffer, "xlsxwriter", engine_kwargs={"options": {"strings_to_formulas": False}}) as book:
            for name, frame in sheets.items():
                frame.to_excel(book, sheet_name=name, index=False)

    return written(write)


def spreadsheet(rows, repeat=1):
    """An OpenDocument file in which the last row stands `repeat` times."""

    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        number = f' office:value="{value}"' if kind == "float" else ""
        text = f"<text:p>{html.escape(str(value), False)}</text:p>"
        return f'<table:table-cell office:value-type="{kind}"{number}>{text}</table:table-cell>'

    def line(row):
        times = f'table:number-rows-repeated="{repeat if row is rows[-1] else 1}"'
        return f"<table:table-row {times}>{''.join(map(cell, row))}</table:table-row>"

    sheet = f'<table:table table:name="a">{"".join(map(line, rows))}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:spreadsheet>{sheet}</office:spreadsheet>",
        }
    )


def mat(compress=False, **variables):
    return written(lambda buffer: scipy.io.savemat(buffer, variables, do_compression=compress))


def mat73(fill):
    def write(buffer):
        with h5py.File(buffer, "w", userblock_size=512) as file:
            fill(file)

    return b"MATLAB 7.3 MAT-file".ljust(512) + written(write)[512:]


def arff(X, Y, is_sparse=False, relation="data"):
    def quote(name):
        return "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'"

    head = [f"@attribute {quote(name)} numeric" for name in X] + [f"@attribute {quote(name)} {{0,1}}" for name in Y]
    rows = [[*map(repr, x), *map(str, y)] for x, y in zip(X.to_numpy().tolist(), Y.to_numpy().tolist(), strict=True)]
    pairs = ([f"{j} {value}" for j, value in enumerate(row) if float(value)] for row in rows)
    lines = ["{" + ", ".join(row) + "}" for row in pairs] if is_sparse else map(",".join, rows)
    return "\n".join([f"@relation '{relation}'", *head, "@data", *lines, ""])


def xml(names):
    escaped = (name.replace("&", "&amp;").replace("<", "&lt;").replace('"', "&quot;") for name in names)
    return "<labels>" + "".join(f'<label name="{name}"/>' for name in escaped) + "</labels>"


def random_data(seed, names=None):
    """Features and labels in which every label is on somewhere and every row has a label."""
    rng = np.random.default_rng(seed)
    rows, width = rng.integers(12, 40), rng.integers(2, 6)
    names = names or [f"tag{letter}" for letter in "abcdef"[: rng.integers(2, 7)]]
    X = (rng.normal(size=(rows, width)) * 10.0 ** rng.integers(0, 5, width)).round(2)
    X[1:][rng.random((rows - 1, width)) < 0.2] = 0
    Y = rng.random((rows, len(names))) < 0.4
    Y[np.arange(rows), np.arange(rows) % len(names)] = True
    return pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(width)]), pd.DataFrame(Y.astype(int), columns=names)


def named_forms(X, Y):
    """One dataset in every form that keeps its names."""
    both = X.join(Y)
    lists = [list(Y.columns[row == 1]) for row in Y.to_numpy()]
    ids = [f"r{i}" for i in range(len(X))]
    with_ids = X.assign(id=ids).to_csv(index=False)
    plain = both.to_csv(index=False)
    european = both.astype(object)
    european[X.columns] = X.map(lambda value: f"{value:,.2f}".translate(str.maketrans(".,", ",.")))
    forms = {
        "csv": plain,
        "index": both.to_csv(),
        "bom": plain.encode("utf-8-sig"),
        "utf16": {"a.txt": both.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16")},
        "semicolons": both.to_csv(index=False, sep=";", decimal=","),
        "european": european.to_csv(index=False, sep=";"),
        "thousands": X.map("{:,.2f}".format).join(Y).to_csv(index=False),
        "title": "Export of Monday\n\n" + plain.replace("\n", ",\n") + "," * both.shape[1] + "\n",
        "labels first": Y.join(X).to_csv(index=False),
        "gzip": {"a.csv.gz": gzip.compress(plain.encode(), mtime=0)},
        "bzip2": {"a.csv.bz2": bz2.compress(plain.encode())},
        "xz": {"a.csv.xz": lzma.compress(plain.encode())},
        "notes below": plain + "\nSource: our own count\n",
        "ods": {"a.ods": spreadsheet([list(both), *both.astype(object).to_numpy().tolist()])},
        **{f"json {how}": {"a.json": both.to_json(orient=how, indent=1)} for how in ("columns", "index", "split")},
        "zip": {"a.zip": zipped({"data/a.csv": plain, "__MACOSX/._a.csv": "\0", "README.txt": "About"})},
        "excel": {"a.xlsx": workbook(data=both)},
        "parquet": {"a.parquet": both.to_parquet()},
        "parquet lists": {"a.parquet": X.assign(tags=lists).to_parquet()},
        "jsonl": {"a.jsonl": both.to_json(orient="records", lines=True)},
        "json lists": {"a.json": X.assign(tags=lists).to_json(orient="records")},
        "json nested": {
            "a.jsonl.gz": gzip.compress(X.assign(tags=lists).to_json(orient="records", lines=True).encode())
        },
        "python lists": X.assign(tags=lists).to_csv(index=False),
        "two halves": {"a.csv": both[:5].to_csv(index=False), "b.csv": both.iloc[5:, ::-1].to_csv(index=False)},
        "label file": {"a.csv": with_ids, "b.csv": Y.assign(id=ids)[::-1].to_csv(index=False)},
        "long file": {
            "b.csv": pd.DataFrame({"id": ids, "tag": lists}).explode("tag")[::-1].to_csv(index=False),
            "a.csv": with_ids,
        },
        "long table": X.assign(id=ids, tag=lists).explode("tag").to_csv(index=False),
        "arff": {"a.arff": arff(X, Y), "a.xml": xml(Y.columns[::-1])},
        "sparse arff": {"a.arff": arff(X, Y, True, f"data: -C -{Y.shape[1]}")},
        "mat": {"a.mat": mat(data=X.to_numpy(), target=2 * Y.to_numpy().T - 1, names=np.array(Y.columns, object))},
    }
    for off, on in [("0.0", "1.0"), ("-1", "+1"), ("FALSE", "True"), ("no", "YES"), ("n", "Y"), ("", "x"), ("", "1")]:
        forms[f"{off}/{on}"] = X.join(Y.map([off, on].__getitem__)).to_csv(index=False)
    for separator in ("|", "; ", ", "):
        forms[f"tags{separator}"] = X.assign(tags=[separator.join(tags) for tags in lists]).to_csv(index=False)
    return forms


def numbered_forms(X, Y):
    """The forms that know columns only by position."""
    X, Y = X.to_numpy(), Y.to_numpy()

    def svmlight(zero_based):
        return written(lambda buffer: dump_svmlight_file(X, Y, buffer, multilabel=True, zero_based=zero_based))

    return {
        "libsvm": {"a.txt": svmlight(False)},
        "extreme": {"a.txt": b"%d %d %d\n" % (*X.shape, Y.shape[1]) + svmlight(True)},
        "mat files": {"labels.mat": mat(v=Y), "features.mat": mat(True, v=X)},
        "mat sparse": {"a.mat": mat(X=sparse.csc_array(X), Y=sparse.csc_array(Y.astype(float)))},
        "mat 7.3": {"a.mat": mat73(lambda file: file.update(data=X.T, target=Y))},
    }


OBO = """format-version: 1.2

[Term]
id: GO:1
name: process

[Term]
id: GO:2
name: component

[Term]
id: GO:3
name: growth
alt_id: GO:30
is_a: GO:1 ! process

[Term]
id: GO:4
name: cell growth
is_a: GO:3 ! growth
relationship: part_of GO:2 ! component
synonym: "cell \\"swelling\\"" EXACT []
relationship: regulates GO:5 ! sleep

[Term]
id: GO:5
name: sleep
is_a: GO:1

[Term]
id: GO:6
is_obsolete: true
replaced_by: GO:4

[Term]
id: GO:7
is_obsolete: true
"""
_ANNOTATIONS = [(1, "", 4), (2, "involved_in", 30), (2, "NOT|involved_in", 5), (3, "", 6), (4, "", 7), (9, "", 3)]
GAF = "!gaf-version: 2.2\n" + "".join(
    f"DB\tS{gene}\tSYM{gene}\t{qualifier}\tGO:{term}\tref\tIDA\t\tP\t\tORF{gene}|shared\tgene\ttaxon:1\t2020\tDB\t\t\n"
    for gene, qualifier, term in _ANNOTATIONS
)
GENES = {
    "a.tsv": "gene\t0\t10\nS1\t.1\t.2\nSYM2\t.3\t.4\nORF3\t.5\t.6\nS4\t.7\t.8\nshared\t.9\t.1\n",
    "a.gaf": GAF,
    "go.obo": OBO,
}
