"""Any dataset reads back the same from each form, and a damaged file gives a dataset or a DataError."""

import random

import numpy as np
import pytest

from mlcore import DataError
from mlcore.data.schema import Schema
from mlcore.reading.read import read_by_schema
from mlcore.reading.summary import describe
from tests.reading.files import GENES, dense, named_forms, numbered_forms, random_data, read, sources

ODD_NAMES = ["<b>x</b>", "$a$", "![x](y)", "=1+1", "1", "数据", "w" * 200, "None", "NA", "it's"]


@pytest.mark.parametrize(("seed", "names"), [(0, None), (1, None), (4, ODD_NAMES)])
def test_each_form_gives_the_same_dataset(seed, names):
    X, Y = random_data(seed, names)
    for form, files in named_forms(X, Y).items():
        ds = read(files)
        assert sorted(ds.labels.names) == sorted(Y), form
        np.testing.assert_array_equal(ds.Y[Y.columns], Y, form)
        np.testing.assert_allclose(dense(ds.X), X, err_msg=form)
        again = read_by_schema(sources(files), Schema.model_validate_json(ds.schema.model_dump_json()))
        assert (again.digest, again.notes, again.Y.equals(ds.Y), again.table.equals(ds.table)) == (
            ds.digest,
            ds.notes,
            True,
            True,
        ), form
        assert form == "mat" or ds.feature_names == list(X), form
    for form, files in numbered_forms(X, Y).items():
        ds = read(files)
        np.testing.assert_array_equal(ds.Y, Y, form)
        np.testing.assert_allclose(dense(ds.X), X, err_msg=form)


PIECES = [
    b'"',
    b"'",
    b",",
    b";",
    b"\n",
    b"\t",
    b" ",
    b"{",
    b"}",
    b"[",
    b"?",
    b"%",
    b"\\",
    b":",
    b"-",
    b"/",
    b"\0",
    b"\xff",
]
PIECES += [b"inf", b"nan", b"1e999", b"99999999999999999999", b"-1", b"2", b"@data", b"\\ud800", "²".encode()]
TEXTS = {
    **GENES,
    "clus.arff": "@relation a\n@attribute d date yyyy-MM\n@attribute s string\n@attribute n {b,a}\n"
    "@attribute c hierarchical a,a/b,c\n@data\n2020-01,'x y',a,a/b@c\n?,z,b,c\n{0 2021-02,3 a}\n",
    "levels.csv": "when,price,level 1,level 2,split\n13/01/2020,$1.50,a,b,train\n"
    "1/2/2020,(2),a,,test\n3/4/2021,,c,b,test\n",
    "paths.csv": "id,x,tags\n1,.5,a/b|a/c\n2,.6,d\n3,.7,a > b\nTotal,1.8,\n",
    "tree.csv": "parent,child\nr,a\na,b\nr,d\n",
}


def damaged(content, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, 1, 1, 4, 30])
        piece = rng.choice(
            [b"", rng.choice(PIECES), rng.choice(PIECES), rng.randbytes(end - start), content[start:end] * 2]
        )
        content = content[:start] if rng.random() < 0.1 else content[:start] + piece + content[end:]
    return content


def originals():
    X, Y = random_data(0)
    sets = [["clus.arff"], ["levels.csv"], ["paths.csv"], ["paths.csv", "tree.csv"], list(GENES)]
    forms = [*named_forms(X[:8], Y[:8]).values(), *numbered_forms(X[:8], Y[:8]).values()]
    return [sources(files) for files in forms + 3 * [{name: TEXTS[name] for name in names} for names in sets]]


def mutant(files, rng):
    victim = rng.choice(files)
    return {file.name: damaged(file.content, rng) if file is victim else file.content for file in files}


def is_read(files):
    try:
        ds = read(files)
    except DataError:
        return False
    assert ds.X.shape[0] == ds.n_rows == ds.row_names.nunique()
    assert not np.isinf(dense(ds.X)).any()
    assert ds.Y.columns.is_unique
    assert len(ds.uploaded.cells.iloc[ds.uploaded.positions]) == ds.n_rows
    assert describe(ds).encode()
    return True


def test_a_damaged_file_gives_a_dataset_or_a_data_error():
    """Refusing everything would not do, nor would reading everything."""
    rng, whole = random.Random(0), originals()
    assert all(is_read({file.name: file.content for file in files}) for files in whole)
    assert 0.2 < np.mean([is_read(mutant(files, rng)) for files in whole * 6]) < 0.8
