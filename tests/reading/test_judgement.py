"""The reader never drops signal, never keeps a leak, and asks where the outcome is doubtful."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from mlcore.data.decisions import with_roles
from mlcore.data.errors import Question
from mlcore.data.options import ReadOptions
from mlcore.data.schema import Schema
from mlcore.reading.read import read_by_schema
from tests.reading.files import arff, read, sources, workbook, written, xml

ROWS = 80
rng = np.random.default_rng(1)
X = pd.DataFrame({"x": rng.normal(size=ROWS).round(3)})
Y = pd.DataFrame(rng.integers(0, 2, (ROWS, 3)), columns=["wind", "hail", "frost"])
TAGS = [", ".join(Y.columns[row == 1]) or "calm" for row in Y.to_numpy()]
WORDS = ["".join(rng.choice(list("abcdefgh"), rng.integers(3, 9))) for _ in range(4 * ROWS)]


def table(first, last=Y, **options):
    return read(pd.concat([pd.DataFrame(first), X, pd.DataFrame(last)], axis=1).to_csv(index=False), **options)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        (
            "product name",
            [f"{a} {b} {i}" for i, (a, b) in enumerate(zip(WORDS[:ROWS], WORDS[ROWS:], strict=False))],
            "text",
        ),
        ("molecule", [f"C{word}(=O)c1{word[:2]}1" for word in WORDS[:ROWS]], "text"),
        ("opioid", rng.choice(900, ROWS, replace=False), "number"),
        ("shop_id", rng.integers(1, 5, ROWS), "category"),
        ("topics", ["|".join(rng.choice(WORDS[:9], 2)) for _ in range(ROWS)], "tags"),
        ("town", rng.choice(["Bath, UK", "Cork, IE", "York, UK"], ROWS), "category"),
        ("lasted", [f"{i + 20} {'min' if i % 3 else 'hours'}" for i in range(ROWS)], "text"),
        ("gusts", Y["wind"] * 10 + rng.uniform(0, 10, ROWS), "number"),
    ],
)
def test_signal_is_a_feature(name, cells, kind):
    assert table({name: cells}, labels=tuple(Y)).schema.kind(name) == kind


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("report", np.arange(ROWS) + 4001, "running number"),
        ("report", rng.permutation(ROWS) + 4001, "running number"),
        ("report", np.cumsum(rng.integers(1, 6, ROWS)), "running number"),
        ("report", [f"{i + 4001:,}" for i in range(ROWS)], "running number"),
        ("report", [f"R-{i}" for i in range(ROWS)], "code"),
        ("__index_level_0__", rng.integers(0, 50, ROWS), "numbers the rows"),
        ("model score", Y["hail"] * 0.8 + rng.uniform(0, 0.2, ROWS), "the label “hail”"),
        ("dry", np.where(Y["hail"], "no", "yes"), "the label “hail”"),
        ("weather", TAGS, "gives away"),
        ("encoded", list(map(str, Y.to_numpy().tolist())), "gives away"),
        ("pattern", Y @ [1, 2, 4], "code for the labels"),
    ],
)
def test_what_numbers_rows_or_gives_labels_away_is_no_feature(name, cells, reason):
    ds = table({name: cells}, labels=tuple(Y))
    assert (list(ds.features), ds.groups) == (["x"], None)
    assert reason in ds.schema.reasons[name]


def test_text_that_spells_out_the_labels_is_left_out_unless_it_is_the_only_text():
    reports = [" ".join(WORDS[i : i + 8]) for i in range(ROWS)]
    filed = [f"{report}. Filed under {tags.title()}." for report, tags in zip(reports, TAGS, strict=True)]
    hinting = [filed[i] if i % 3 else reports[i] for i in range(ROWS)]
    ds = table({"report": reports, "filed": filed, "hinting": hinting}, labels=tuple(Y))
    assert list(ds.features) == ["report", "hinting", "x"]
    assert "spells out" in ds.schema.reasons["filed"]
    alone = table({"filed": filed}, labels=tuple(Y))
    assert "filed" in alone.features
    assert any("too good" in note for note in alone.notes)


def test_a_leak_is_found_among_unknown_labels_and_after_a_correction():
    gaps = Y.mask(rng.random(Y.shape) < 0.3)
    assert list(table({"score": Y["wind"] * 0.9}, gaps).features) == ["x"]
    roles = table({"tags": TAGS}).schema.roles
    options = with_roles(ReadOptions(), roles, dict.fromkeys(Y, "label") | {"tags": "feature"})
    assert list(table({"tags": TAGS}, **dict(options)).features) == ["x"]
    forced = table({"tags": TAGS}, labels=tuple(Y), features=("tags",))
    assert "tags" in forced.features
    assert any("too good" in note for note in forced.notes)


@pytest.mark.parametrize(
    "first",
    [
        {"patient": rng.permutation(ROWS) // 2},
        {"mouse": [f"M{i // 2}" for i in range(ROWS)]},
        {"ward_id": rng.integers(0, 12, ROWS), "case_id": np.arange(ROWS) // 2},
    ],
)
def test_a_repeated_subject_is_the_group(first):
    assert len(set(table(first).groups)) == ROWS // 2


def test_repeated_rows_stay_together():
    rows = pd.DataFrame({"report": [" ".join(WORDS[i : i + 7]) for i in range(ROWS)], "tags": TAGS})
    text = pd.concat([rows, rows[:5]]).to_csv(index=False)
    ds = read(text)
    assert (len(ds.labels.names), len(set(ds.groups)), list(ds.groups[-5:])) == (4, ROWS, list(ds.groups[:5]))
    assert read(text, duplicates=False).groups is None


@pytest.mark.parametrize("heading", ["labels", "weather"])
def test_labels_before_their_text_are_no_ids(heading):
    rows = pd.DataFrame({heading: TAGS, "report": [" ".join(WORDS[i : i + 7]) for i in range(ROWS)]})
    assert read(rows.to_csv(index=False)).labels.shape == (ROWS, 4)


def test_a_split_with_a_group_on_both_sides_is_a_question():
    patients = {"patient_id": np.arange(ROWS) // 4}
    assert table(patients | {"part": ["train"] * 60 + ["test"] * 20}).split is not None
    mixed = patients | {"part": ["train", "train", "train", "test"] * 20}
    with pytest.raises(Question, match="20 of 20 test rows"):
        table(mixed)
    assert table(mixed, shared_groups="drop_split").split is None
    assert any("flatters" in note for note in table(mixed, shared_groups="keep_split").notes)


def test_a_whole_set_beside_its_parts_is_read_once():
    parts = {"s-train.arff": arff(X[:50], Y[:50]), "s-test.arff": arff(X[50:], Y[50:]), "s.xml": xml(Y)}
    ds = read({"s.arff": arff(X[::-1], Y[::-1]), "s-sparse.arff": arff(X, Y, True), **parts})
    assert (ds.n_rows, (ds.split == "test").sum()) == (ROWS, 30)


@pytest.mark.parametrize(
    ("first", "last", "words", "answer"),
    [
        ({"weather": TAGS}, rng.integers(0, 2, (ROWS, 3)), "could be in", ("weather",)),
        ({"a": TAGS}, {"b": TAGS[::-1]}, "could be in", ("a",)),
        ({}, Y.assign(checked=1), "in every row", tuple(Y)),
        ({}, {"label": WORDS[:ROWS]}, "labels for 80 rows", ("label",)),
        (
            {},
            {"tags": [f"{a};{b},{c}" for a, b, c in zip(WORDS[:ROWS], WORDS[ROWS:], WORDS[::-1], strict=False)]},
            "separator",
            ",",
        ),
    ],
)
def test_a_doubtful_outcome_is_a_question_that_can_be_answered(first, last, words, answer):
    with pytest.raises(Question, match=words) as asked:
        table(first, last)
    assert answer in asked.value.answers
    assert table(first, last, **{asked.value.field: answer}).n_rows == ROWS


def test_a_table_with_no_feature_left_is_a_question():
    with pytest.raises(Question, match="no feature left"):
        read(Y.assign(pattern=Y @ [1, 2, 4])[["pattern", *Y]].to_csv(index=False))


def test_a_short_sheet_of_a_category_and_rare_tags_is_no_hierarchy():
    sheet = pd.DataFrame(
        {"categories": ["north", "south"] * 10, "tags": [f"{WORDS[i]}, {WORDS[-i]}" for i in range(1, 21)]}
    )
    ds = read(sheet.to_csv(index=False))
    assert (len(ds.labels.names), ds.hierarchy, list(ds.features)) == (40, None, ["categories"])


@pytest.mark.parametrize(
    ("encoding", "names"), [("cp1251", ["ветер", "погода", "мороз"]), ("shift_jis", ["天気予報", "スポーツ", "音楽"])]
)
def test_text_that_is_not_utf_8_is_shown_for_confirmation(encoding, names):
    ds = read(
        X.assign(tags=[f"{names[i % 3]}|{names[i % 2]}" for i in range(ROWS)]).to_csv(index=False).encode(encoding)
    )
    assert set(ds.labels.names) == set(names)
    assert [d.option for d in ds.schema.decisions if d.doubt and names[0] in d.text] == ["encoding"]


def test_a_workbook_as_people_keep_it():
    def write(buffer):
        with xlsxwriter.Workbook(buffer) as book:
            sheet, codes = book.add_worksheet(), book.add_worksheet()
            rows = [["took", "a", "b"], *([0.25, 1, ""], [0.5, "", 1]) * 3, [], ["Counted by the night shift"]]
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
            sheet.write_column(1, 0, [0.25, 0.5] * 3, book.add_format({"num_format": "[h]:mm"}))
            sheet.write_formula("B3", "=NA()", None, "#N/A")
            codes.write_column(0, 0, range(500))
            codes.hide()

    ds = read({"a.xlsx": written(write)})
    np.testing.assert_array_equal(ds.Y[:2], [[1, 0], [np.nan, 1]])
    assert ds.features["took"].tolist() == [6 * 3600, 12 * 3600] * 3


def test_a_choice_about_one_sheet_does_not_bar_the_other():
    book = {"a.xlsx": workbook(one=X.assign(site="a").join(Y), two=X.join(Y))}
    assert read(book, sheet="two", ignore=("site",)).n_rows == ROWS


def test_a_stored_schema_is_obeyed_whatever_the_reader_would_guess():
    text = X.assign(report=np.arange(ROWS)).join(Y).to_csv(index=False)
    fields = read(text).schema.model_dump()
    fields["roles"]["report"], fields["options"]["id_column"] = "feature", ""
    assert list(read_by_schema(sources(text), Schema(**fields)).features) == ["x", "report"]


def test_other_labels_make_another_dataset_of_the_same_owner():
    ds = table({})
    other = ds.with_labels(ds.labels.select(np.arange(ROWS)[::-1]))
    assert other.features is ds.features
    assert len({ds.digest, other.digest, ds.with_labels(other.labels).digest}) == 2
