from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcore import flat_scores, load_model, read_dataset, train_model
from mlcore.analysis.model import labeller
from mlcore.analysis.work import read_work
from mlcore.cli import main
from mlcore.data.options import ReadOptions
from mlcore.export.saved import save
from mlcore.reading.read import load_sources
from tests.stored.examples import WORDS, few_trees, tickets  # noqa: F401

TAGS = list(WORDS)
COLUMNS = ["ticket", "message", "wait", "opened"]
NEW = tickets(12, seed=1)[COLUMNS]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    tickets(80)[[*COLUMNS, "tags"]].to_csv(folder / "old.csv", index=False)
    NEW.to_csv(folder / "new.csv", index=False)
    assert main(["train", str(folder / "old.csv"), "--goal", "micro_f1", "--out", str(folder / "m.lwmodel")]) == 0
    return folder


@pytest.fixture(autouse=True)
def here(trained, monkeypatch):
    monkeypatch.chdir(trained)


def predict(*words, model="m.lwmodel"):
    assert main(["predict", model, *words, "--out", "out.csv"]) == 0
    return pd.read_csv("out.csv", dtype={"predicted labels": str})


def test_the_file_the_data_and_the_library_give_the_same_in_the_released_columns():
    found = predict("new.csv")
    scores = [f"{tag} (score)" for tag in TAGS]
    assert list(found.columns) == ["ticket", "predicted labels", *TAGS, *scores, *COLUMNS[1:]]
    assert found[COLUMNS].equals(NEW) and found.equals(predict("new.csv", "--goal", "micro_f1", model="old.csv"))
    model = train_model(read_dataset("old.csv"), "micro_f1")
    assert (found[TAGS].to_numpy() == model.predict("new.csv").to_numpy()).all()
    assert found[scores].to_numpy() == pytest.approx(model.predict_proba(NEW).to_numpy(), abs=5.1e-5)
    assert list(found["predicted labels"]) == list(tickets(12, seed=1)["tags"].str.replace(";", " | "))


def test_batches_of_any_size_and_excel_give_the_same(monkeypatch):
    expected = predict("new.csv", "--top", "2")
    NEW.to_parquet("new.parquet")
    monkeypatch.setattr(labeller, "BATCH_ROWS", 5)
    assert predict("new.csv", "--top", "2").equals(expected) and predict("new.parquet", "--top", "2").equals(expected)
    assert main(["predict", "m.lwmodel", "new.parquet", "--top", "2", "--out", "out.xlsx"]) == 0
    pd.testing.assert_frame_equal(pd.read_excel("out.xlsx", engine="calamine"), expected, check_dtype=False)
    scores = expected[[f"{tag} (score)" for tag in TAGS]].to_numpy()
    assert (expected[["top 1 (score)", "top 2 (score)"]].to_numpy() == -np.sort(-scores)[:, :2]).all()
    assert list(predict("new.csv", "--no-label-columns", "--no-own-columns")) == ["ticket", "predicted labels"]


def test_an_empty_row_keeps_every_later_label_on_its_own_row(monkeypatch):
    gaps = NEW.reindex([0, 1, -1, 2, 3, 4, -1, -1, *range(5, 12)])
    gaps.to_excel("gaps.xlsx", index=False)
    expected = predict("new.csv").reindex(gaps.index).reset_index(drop=True)
    monkeypatch.setattr(labeller, "BATCH_ROWS", 5)
    pd.testing.assert_frame_equal(predict("gaps.xlsx"), expected)
    found = load_model("m.lwmodel").predict(gaps)
    assert found.index.equals(gaps.index) and (found.to_numpy() == expected[TAGS].fillna(0).to_numpy()).all()


def test_files_whose_headers_differ_in_case_are_both_labelled_and_keep_their_columns():
    NEW.rename(columns=str.upper).assign(Agent="Ann").iloc[:, ::-1].to_csv("upper.csv", index=False)
    found = predict("new.csv", "upper.csv")
    assert list(found["message"]) == 2 * list(NEW["message"]) and list(found["Agent"].notna()) == 12 * [False] + 12 * [
        True
    ]
    assert list(found["predicted labels"][:12]) == list(found["predicted labels"][12:])


def test_awkward_cells_come_back_whole_and_none_is_a_formula():
    messages = ['say "refund", now', "two\nlines; password", "=cmd|' /C calc'!A0", "-", "數據 server"]
    NEW[:5].assign(message=messages, wait=["-3.5", "N/A", "TBD", "1,250", "20"]).to_csv("odd.csv", index=False)
    predict("odd.csv")
    found = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert list(found["message"]) == [*messages[:2], "'" + messages[2], *messages[3:]]
    assert list(found["wait"]) == ["-3.5", "N/A", "TBD", "1,250", "20"]


def test_rows_unlike_the_training_rows_are_counted_by_column(capsys):
    predict("new.csv")
    assert "unlike" not in capsys.readouterr().err
    NEW.assign(
        wait=[900, 900, *NEW["wait"][2:]],
        message=["hier stehen lauter ganz andere fremde neue Wörter", *NEW["message"][1:]],
    ).to_csv("far.csv")
    predict("far.csv")
    said = capsys.readouterr().err
    assert (
        "2 of 12 rows are unlike" in said and "“wait” in 2 rows (trained on " in said and "“message” in 1 row" in said
    )


def test_a_doubt_about_the_new_file_can_be_answered(capsys):
    NEW.assign(opened="01/03/2024").to_csv("dates.csv", index=False)
    for model in ("m.lwmodel", "old.csv"):
        assert main(["predict", model, "dates.csv", "--out", "out.csv"]) == 1
        assert "--day-first" in capsys.readouterr().err
        assert len(predict("dates.csv", "--day-first", model=model)) == 12


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["other.csv"], "lacks the columns"),
        (["header.csv"], "rows"),
        ([], "holds no rows"),
        (["new.csv", "--goal", "macro_f1"], "train it again"),
        (["new.csv", "--labels", "tags"], "holds its own reading choices"),
    ],
)
def test_what_cannot_be_labelled_is_refused_and_nothing_is_written(words, cause, capsys, trained):
    pd.DataFrame({"a": [1, 2], "b": [3, 4]}).to_csv("other.csv", index=False)
    NEW[:0].to_csv("header.csv", index=False)
    assert main(["predict", "m.lwmodel", *words, "--out", "none.csv"]) == 1
    assert cause in capsys.readouterr().err and not (trained / "none.csv").exists()


def test_without_new_rows_the_unlabelled_ones_are_labelled():
    table = tickets(80)[[*COLUMNS, "tags"]]
    table.loc[[7, 50], "tags"] = "?"
    table.to_csv("some.csv", index=False)
    found = predict("--model", "linear", model="some.csv")
    assert list(found["ticket"]) == ["T0-7", "T0-50"] and list(found["message"]) == list(table["message"][[7, 50]])


def test_evaluate_sets_the_exit_code_and_counts_a_new_tag_as_missed(capsys):
    table = tickets(40, seed=2)[[*COLUMNS, "tags"]]
    table.loc[:9, "tags"] += ";fraud"
    table.to_csv("later.csv", index=False)
    model, truth = load_model("m.lwmodel"), table["tags"].str.get_dummies(";")
    expected = flat_scores(truth, model.predict(table).reindex(columns=truth.columns, fill_value=0))
    assert model.evaluate("later.csv").scores == pytest.approx(expected) and expected["micro_f1"] < 0.95

    def code(bar, *more):
        return main(["evaluate", "m.lwmodel", "later.csv", "--at-least", str(bar), *more])

    assert [code(expected["micro_f1"] + step) for step in (-0.001, 0, 0.001)] == [0, 0, 4]
    assert [code(expected["hamming_loss"] + step, "--goal", "hamming_loss") for step in (-0.001, 0.001)] == [4, 0]
    assert "not trained on “fraud”" in capsys.readouterr().err
    assert main(["evaluate", "m.lwmodel", "new.csv"]) == 1


def test_a_saved_analysis_brings_its_model_thresholds_and_merged_labels(trained):
    work = read_work(load_sources(["old.csv"]), ReadOptions())
    analysis = work.analysis.changed("export.model", "forest").changed("model.thresholds", (("billing", 0.0),))
    analysis = analysis.changed("cleaning.applied.names", (("login", "outage"),))
    (trained / "a.labelweave").write_bytes(save(replace(work, analysis=analysis)))
    assert main(["train", "a.labelweave", "--out", "a.lwmodel"]) == 0
    model, found = load_model("a.lwmodel"), predict("new.csv", model="a.labelweave")
    assert (model.card.name, model.labels) == ("forest", ("billing", "outage")) and found["billing"].all()
    assert found.equals(predict("new.csv", model="a.lwmodel")) and not model.evaluate("old.csv").unseen
