import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from mlcore import load_sample, read_dataset
from mlcore.analysis import rows
from mlcore.analysis.neighbours import neighbours
from mlcore.ui.rows import html


@pytest.fixture
def tickets(tmp_path):
    lines = [f"T{k},{k % 7},<b>printer</b> number {k} jams on every page,n{k},{k % 2},{k // 2 % 2}" for k in range(30)]
    lines[3] = "T3,,the screen stays dark all day,n3,1,"
    lines.insert(2, ",,,,,")
    (tmp_path / "t.csv").write_text("\n".join(["id,age,message,note,urgent,hardware", *lines]))
    return read_dataset(tmp_path / "t.csv", labels=["urgent", "hardware"], ignore=["note"], blanks="unknown")


def test_a_row_shows_its_own_cells_after_a_blank_line_and_a_selection(tickets):
    part = tickets.select(np.array([9, 3]))
    table = rows.table(part, [1, 0], pd.DataFrame({"Score": [0.9, 0.1]}))
    assert list(table) == ["id", "Score", "message", "Labels", "note", "age"]
    assert table.iloc[0].tolist()[:5] == ["T3", 0.9, "the screen stays dark all day", "urgent, hardware?", "n3"]
    assert rows.titles(part, [1], 20) == ["T3 · the screen sta…"]
    assert rows.card(part, 1).cells == (("note", "n3"),)
    assert "&lt;b&gt;printer" in html(part, 0) and "<b>printer" not in html(part, 0)
    assert len(rows.table(part, [])) == 0


def test_a_bag_of_words_shows_the_columns_that_are_not_zero():
    ds = load_sample("debian")
    said = dict(rows.card(ds, 5).cells)[rows.NOT_ZERO]
    assert set(said.split(", ")) == set(ds.table.columns[ds.table.iloc[5] > 0])


def test_neighbours_match_scikit_learn_and_keep_to_the_rows_offered():
    ds, among = load_sample("planted_chain"), np.arange(0, 500, 2)
    points = scale(ds.X)
    expected = among[NearestNeighbors().fit(points[among]).kneighbors(points[[4]], 6)[1][0]]
    assert neighbours(ds, 4, among).rows.tolist() == expected[1:].tolist()
    new = neighbours(ds, ds.feature_rows(np.array([4])), among)
    assert new.rows.tolist() == expected[:5].tolist() and new.distances[0] == pytest.approx(0, abs=1e-3)
