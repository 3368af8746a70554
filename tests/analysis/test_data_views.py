import io

import numpy as np
import pandas as pd
import pytest

from mlcore import load_sample
from mlcore.analysis.analysis import Analysis
from mlcore.analysis.data import corrections, findings
from mlcore.analysis.data.columns import head, left_out
from mlcore.analysis.problem import flat_problem
from mlcore.data.labels import Labels
from mlcore.data.options import ReadOptions
from mlcore.data.profile import profile_labels
from mlcore.data.source import Source
from mlcore.export.sections.data import sections
from mlcore.reading.read import read_sources
from tests.reading.files import read

NAN = np.nan


@pytest.mark.parametrize(
    ("Y", "spread", "per_row"),
    [
        ([[1]], "The only label, “a”, is on in 1 of 1 labelled row.", "Every labelled row has 1 label on, in 1 comb"),
        ([[1, 0], [0, 1], [NAN, NAN]], "Each of the 2 labels is on in 1 of 2 labelled rows.", "in 2 combinations."),
        (
            [[1, 1, 0], [1, 1, 0], [0, 0, 0]],
            "The 2 commonest labels are each on in 2 of 3 labelled rows; the rarest, “c”, in none.",
            "from 0 to 2 labels on, 1.33 on average",
        ),
        (
            [[1, 1, 0], [1, 0, 1]],
            "The commonest label, “a”, is on in 2 of 2 labelled rows; the 2 rarest in 1 each.",
            "Every labelled row has 2 labels on",
        ),
        ([[NAN, NAN]], "No row is labelled.", "No row is labelled."),
    ],
)
def test_sentences_hold_at_ties_zero_and_one(Y, spread, per_row):
    profile = profile_labels(Labels.of(np.array(Y), "abc"[: len(Y[0])]))
    assert findings.spread(profile) == spread and per_row in findings.per_row(profile)


def test_the_division_says_what_the_scores_leave_out():
    ds = load_sample("debian")
    analysis = Analysis(top_labels=5).changed("evaluation.max_rows", 100).changed("evaluation.held_back", 0)
    assert findings.division(flat_problem(ds, analysis), ds).endswith(
        "on 100 rows in 5 folds. No rows are held back. The rows used are a sample of the "
        f"{ds.Y.notna().any(axis=1).sum():,} labelled ones. Chains and missing labels are scored on 5 of the 20 labels."
    )


def test_the_report_names_rows_only_when_allowed():
    ds = read({"f.csv": "id,x\nann,.1\nbob,.2\ncy,.3\n", "l.csv": "id,a,b\nann,1,0\nbob,0,1\n"})
    named = ["“cy”" in " ".join(part.finding for part in sections(ds, Analysis(), rows)) for rows in (False, True)]
    assert named == [False, True]


def test_the_head_shows_cells_as_written_and_what_was_left_out():
    ds = read("id,x,note,a,b\nu,1.50,p,yes,no\n,,,,\nv,2.25,q,no,yes\n", ignore=("note",))
    found = {column.name: (column.role, column.kind, column.cells) for column in head(ds).columns}
    assert found["x"] == ("feature", "number", ("1.50", "2.25")) and found["a"] == ("label", None, ("yes", "no"))
    assert [sentence[:6] for sentence in left_out(ds)] == ["“note”", "1 row "]
    assert findings.size(ds) == "2 rows, 1 feature column and 2 labels."


def test_adding_one_label_to_many_keeps_the_others():
    table = (
        pd.DataFrame(np.random.default_rng(0).integers(0, 2, (50, 41)))
        .add_prefix("c")
        .assign(x=0.5 + np.arange(50) % 7)
    )
    ds = read(table.to_csv(index=False), labels=tuple(table.columns[:40]))
    options = corrections.with_columns(ds.schema.options, ds.schema, {"c40": "label"}, {})
    assert options.labels == tuple(table.columns[:41])


def test_another_sheet_can_be_chosen_after_a_correction():
    buffer, rng = io.BytesIO(), np.random.default_rng(0)
    with pd.ExcelWriter(buffer) as writer:
        for sheet, column in (("First", "Region"), ("Second", "Team")):
            cells = {column: rng.choice(["north", "south", "west"], 30), "x": rng.random(30)}
            pd.DataFrame(cells | {name: rng.integers(0, 2, 30) for name in "ab"}).to_excel(writer, sheet_name=sheet)
    options, taken = ReadOptions(ignore=("Region",), blanks="off"), {"sheet": "First"}
    assert corrections.answered(options, taken, {"sheet": "First"}).ignore == ("Region",)
    other = corrections.answered(options, taken, {"sheet": "Second"})
    assert "Team" in read_sources([Source("two.xlsx", buffer.getvalue())], other).table and other.blanks == "off"


@pytest.mark.parametrize(
    ("earlier", "new", "unread", "together"),
    [
        ("songs-train.arff", "songs.xml", False, True),
        ("songs.arff", "labels.xml", True, True),
        ("songs.arff", "birds.xml", False, False),
        ("songs.csv", "songs.xml", True, False),
        ("birds.xml", "birds.arff.gz", True, True),
        ("birds.xml", "sales.csv", True, False),
        ("go.obo", "yeast.gaf", True, True),
        ("go.obo yeast.gaf", "genes.csv", False, True),
        ("go.obo yeast.gaf", "human.gaf", False, False),
        ("genes.csv", "yeast.gaf", True, True),
        ("sales.csv", "go.obo", False, False),
    ],
)
def test_which_files_dropped_in_turn_belong_together(earlier, new, unread, together):
    sides = ([Source(name, b"") for name in names.split()] for names in (earlier, new))
    assert corrections.completes(*sides, unread) == together
