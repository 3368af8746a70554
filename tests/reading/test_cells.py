"""However a cell writes its tags, they are read the same, and the Schema can write them back."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mlcore.reading.decode.tags import cell_tags
from tests.reading.files import read, tags_of, written

NAMES = ["dog", "fox", "hen", "owl"]
rng = np.random.default_rng(0)
ROWS = [[NAMES[j] for j in sorted(rng.choice(4, rng.integers(1, 4), replace=False))] for _ in range(40)]
SEEN = [f"seen near the {rng.choice(['old', 'far'])} barn on night {i}" for i in range(40)]
EXPECTED = list(map(set, ROWS))


def numbers(tags):
    return [NAMES.index(tag) for tag in tags]


def flags(tags):
    return {name: name in tags for name in NAMES}


CELLS = {
    "json": json.dumps,
    "python": str,
    "tuple": lambda tags: str(tuple(tags)),
    "set": lambda tags: "{" + ", ".join(map(repr, tags)) + "}",
    "postgres": lambda tags: "{" + ",".join(tags) + "}",
    "numpy": lambda tags: str(np.array(tags)),
    "numpy repr": lambda tags: repr(np.array(tags, object)),
    "numpy scalars": lambda tags: str(list(np.array(tags))),
    "r": lambda tags: f"c({json.dumps(tags)[1:-1]})" if len(tags) > 1 else tags[0],
    "angles": lambda tags: "".join(f"<{tag}>" for tag in tags),
    "quoted": lambda tags: str(tags)[1:-1],
    "fasttext": lambda tags: " ".join(f"__label__{tag}" for tag in tags),
    "hashes": "#".join,
    "pluses": "+".join,
    "slashes": " / ".join,
    "choices": lambda tags: json.dumps({"choices": tags}) if len(tags) > 1 else tags[0],
    "objects": lambda tags: str([{"id": NAMES.index(tag), "name": tag} for tag in tags]),
    "spans": lambda tags: json.dumps([[0, 4, tag] for tag in tags]),
    "flags": lambda tags: json.dumps(flags(tags)),
    "python flags": lambda tags: str(flags(tags)),
    "scores": lambda tags: str(dict.fromkeys(tags, 0.5)),
    "pairs": lambda tags: "; ".join(f"{name}={int(on)}" for name, on in flags(tags).items()),
}


@pytest.mark.parametrize("heading", ["tags", "animals"])
@pytest.mark.parametrize("form", CELLS)
def test_a_cell_is_read_by_its_shape(form, heading):
    ds = read(pd.DataFrame({"note": SEEN, heading: map(CELLS[form], ROWS), "x": 0.5}).to_csv(index=False))
    assert (tags_of(ds), list(ds.features)) == (EXPECTED, ["note", "x"])
    assert not any(decision.doubt for decision in ds.schema.decisions)
    tags = ds.schema.labels[0].tags
    assert cell_tags(pd.Series([tags.write(row) for row in [*ROWS, []]]), tags) == [*ROWS, []]
    if form in ("json", "python", "numpy", "angles", "hashes", "slashes", "pairs", "postgres", "numpy scalars"):
        assert [tags.write(row) for row in ROWS] == list(map(CELLS[form], ROWS))


def with_class_names():
    about = {"info": {"features": {"kinds": {"feature": {"names": NAMES}, "_type": "List"}}}}
    table = pa.table({"note": SEEN, "kinds": list(map(numbers, ROWS))}, metadata={"huggingface": json.dumps(about)})
    return written(lambda buffer: pq.write_table(table, buffer))


def lines(write):
    return "".join(f"{write(i, note, tags)}\n" for i, (note, tags) in enumerate(zip(SEEN, ROWS, strict=True)))


def task(i, note, tags):
    result = [{"type": "choices", "value": {"choices": tags}}]
    return {"id": i, "data": {"note": note}, "annotations": [{"result": result}, {"was_cancelled": True, "result": []}]}


FILES = {
    "fasttext": {"a.txt": lines(lambda i, note, tags: "".join(f"__label__{tag} " for tag in tags) + note)},
    "label studio": {"a.json": json.dumps(list(map(task, range(40), SEEN, ROWS)))},
    "hugging face": {"a.parquet": with_class_names()},
    "names beside": {
        "a.tsv": lines(lambda i, note, tags: f"{note}\t{','.join(map(str, numbers(tags)))}"),
        "animals.txt": "\n".join(NAMES),
    },
    "vector": {
        "a.jsonl": lines(
            lambda i, note, tags: json.dumps({"note": note, "y": [int(on) for on in flags(tags).values()]})
        ),
        "classes.txt": "\n".join(NAMES),
    },
    "objects": {
        "a.parquet": pd.DataFrame({"note": SEEN, "y": [[{"name": t} for t in row] for row in ROWS]}).to_parquet()
    },
    "scores": {"a.jsonl": lines(lambda i, note, tags: json.dumps({"note": note, "y": dict.fromkeys(tags, 0.5)}))},
    "flags": {"a.jsonl": lines(lambda i, note, tags: json.dumps({"note": note, "y": flags(tags)}))},
    "one heading repeated": "note,Tag,Tag,Tag\n" + lines(lambda i, note, tags: ",".join([note, *tags, "", ""][:4])),
}


@pytest.mark.parametrize("form", FILES)
def test_the_exports_of_labelling_tools(form):
    ds = read(FILES[form])
    assert (tags_of(ds), ds.features.to_numpy().ravel().tolist()) == (EXPECTED, SEEN)


@pytest.mark.parametrize("write", [list, str, lambda row: str(np.array(row))])
def test_a_vector_is_one_feature_with_its_gaps(write):
    vectors = [write([i / 4, -0.5, 2.0]) for i in range(39)] + [None]
    ds = read({"a.jsonl": pd.DataFrame({"v": vectors, "tags": ROWS}).to_json(orient="records", lines=True)})
    assert ds.kinds["v"].name == "vector"
    np.testing.assert_array_equal(ds.X[-2:], [[9.5, -0.5, 2], [np.nan] * 3])


def test_a_gap_in_a_vector_of_labels_is_unknown():
    for text in ('x,labels\n.1,"[1, null]"\n.2,"[0, 1]"\n', '{"labels": [1, NaN]}\n{"labels": [0, 1]}\n'):
        np.testing.assert_array_equal(read(text).Y, [[1, np.nan], [0, 1]])


def test_a_string_of_bits_is_a_vector():
    assert tags_of(read("x,labels\n.1,010\n.2,101\n.3,000\n")) == [{"1"}, {"0", "2"}, set()]


def test_separators_are_mixed_and_na_alone_is_no_tag():
    cells = [("; ", ",", " / ")[i % 3].join(tags) for i, tags in enumerate(ROWS)]
    ds = read(pd.DataFrame({"note": [*SEEN, "nothing"], "tags": [*cells, "N/A"]}).to_csv(index=False))
    assert tags_of(ds) == [*EXPECTED, None]


def test_the_schema_knows_how_on_and_off_are_spelled():
    (block,) = read("x,a,b,c\n.1,Yes,x,1\n.2,No,,-1\n").schema.labels
    assert (block.on, block.off) == (("Yes", "x", "1"), ("No", "", "-1"))


def test_the_uploaded_table_has_every_row_and_cell_as_written():
    ds = read("Sales\n\nx,x,a,b\n1.50,007,1,0\n\n2e0,NA,0,1\n,,,\n3,8,1,1\nTotal,15,2,2\n")
    assert ds.uploaded.cells["x"].tolist() == ["1.50", "", "2e0", "", "3", "Total"]
    assert (ds.uploaded.positions.tolist(), ds.uploaded.headings) == ([0, 2, 4], {"x (2)": "x"})
    assert ds.select(np.array([2])).uploaded.positions.tolist() == [4]
