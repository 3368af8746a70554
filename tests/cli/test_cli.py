import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from mlcore.cli import main
from mlcore.cli.arguments import parse
from mlcore.data.options import ReadOptions
from mlcore.export.saved import save
from mlcore.runtime.paths import app_folder
from tests.export.examples import LABELS, decided, table, upload


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().to_csv("days.csv")
    table(9, seed=3).drop(columns=list(LABELS)).to_csv("new.csv")
    work = decided(upload())
    work.analysis = work.analysis.changed("export.parts", ["chains"])
    (tmp_path / "a.labelweave").write_bytes(save(work))
    return tmp_path


def test_inspect_says_what_was_read_without_loading_the_heavy_libraries():
    script = "import sys; from mlcore.cli import main; main(sys.argv[1:]); print(sorted(sys.modules), file=sys.stderr)"
    command = [sys.executable, "-c", script, "inspect", "sample_data/planted_chain.csv", "--labels", "rain,late"]
    done = subprocess.run(command, cwd=app_folder(), capture_output=True, encoding="utf-8", check=True)
    assert "Rows: 500" in done.stdout and "Labels: 2" in done.stdout
    assert not [name for name in ("streamlit", "plotly", "sklearn", "distributed") if f"'{name}'" in done.stderr]


def test_reading_options_reach_the_reader():
    words = "inspect a.csv --labels x y --kinds zip=category --no-hierarchy --header-row 2 --delimiter tab"
    expected = {"labels": ["x", "y"], "kinds": [("zip", "category")], "header_row": 2, "delimiter": "\t"}
    assert parse(words.split()).reading == ReadOptions(hierarchy=False, **expected)


def test_a_question_is_answered_by_the_flag_that_it_prints(folder, capsys):
    table().assign(late=lambda frame: frame["late"].mask(frame["cars"] > 0.8, -1)).to_csv("odd.csv")
    command = ["inspect", "odd.csv", "--labels", *LABELS]
    assert main(command) == 1
    first_answer = capsys.readouterr().err.splitlines()[1].partition(":")[0].split()
    assert first_answer[0] == "--minus-one" and main(command + first_answer) == 0


@pytest.mark.parametrize(
    "words", ["run a.labelweave", "inspect", "inspect a --blanks maybe", "--port 70000", "--host 0.0.0.0"]
)
def test_wrong_usage_exits_with_2(words, capsys):
    with pytest.raises(SystemExit) as stop:
        parse(words.split())
    assert stop.value.code == 2 and "error:" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("inspect nothing.csv", "nothing.csv cannot be opened"),
        ("nothing.csv", "nothing.csv cannot be opened"),
        ("inspect a.labelweave --labels late", "its own reading choices"),
        ("run a.labelweave --out days.csv", "is a file"),
        ("predict a.labelweave new.csv --model best --out out.csv", "no model called"),
        ("predict a.labelweave new.csv --out new.csv", "one of the input files"),
        ("predict a.labelweave new.csv --out .", "not a regular file"),
    ],
)
def test_bad_input_exits_with_1_and_writes_nothing(folder, capsys, words, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(words.split()) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_run_writes_the_report_tables_and_graphs(folder):
    assert main(["run", "a.labelweave", "--out", "out"]) == 0
    assert {path.name for path in (folder / "out").iterdir()} == {
        *("report.html", "tables.xlsx", "tables", "chain.graphml", "labels.graphml")
    }
    scores = pd.read_csv(next((folder / "out" / "tables").glob("*orders-against-chance.csv")))
    assert "Pinned: mine" in list(scores["Order"])


def test_run_exits_with_3_when_a_part_fails(folder, capsys):
    work = upload()
    analysis = work.analysis.changed("export.parts", ["benchmark"]).changed("benchmark.methods", ())
    (folder / "b.labelweave").write_bytes(save(replace(work, analysis=analysis)))
    assert main(["run", "b.labelweave", "--out", "out"]) == 3
    assert "could not be computed" in capsys.readouterr().err and (folder / "out" / "report.html").exists()


def test_predict_writes_labels_beside_row_names(folder):
    assert main(["predict", "a.labelweave", "new.csv", "--model", "mine", "--out", "out.csv"]) == 0
    found = pd.read_csv("out.csv", index_col="day")
    assert list(found.index) == [f"day-00{i}" for i in range(9)]
    assert list(found.columns[1:6]) == ["'=rain", *LABELS[1:]]


def test_predict_takes_the_answer_to_its_question(folder, capsys):
    table().assign(cars=lambda frame: frame["cars"].astype(object).mask(frame.index == frame.index[5], "low")).to_csv(
        "odd.csv"
    )
    command = ["predict", "odd.csv", "new.csv", "--out", "out.csv", "--model", "br"]
    assert main(command) == 1
    answer = capsys.readouterr().err.splitlines()[1].partition(":")[0].split()
    assert answer == ["--kinds", "cars=number"] and main(command + answer) == 0
    assert len(pd.read_csv("out.csv")) == 9


def test_predict_writes_no_csv_under_another_formats_name(folder, capsys):
    assert main(["predict", "days.csv", "new.csv", "--out", "out.parquet"]) == 1
    assert ".parquet" in capsys.readouterr().err and not (folder / "out.parquet").exists()
