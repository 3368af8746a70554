"""Decisions stay on their rows when files are read again, and when version 1 of a saved analysis is opened."""

import json

import numpy as np
import pandas as pd
import pytest

from mlcore.analysis.carrying import carried
from mlcore.analysis.work import read_work
from mlcore.data.options import ReadOptions
from mlcore.data.source import Source
from mlcore.evaluation.folds import hold_back
from mlcore.export.files import zip_bytes
from mlcore.export.saved import open_saved, save

rng = np.random.default_rng(0)
CALLS = pd.DataFrame({"call": np.arange(40) + 3, "code": [f"c{i}" for i in range(40)], "x": rng.random(40).round(3)})
LABELS = pd.DataFrame(rng.integers(0, 2, (40, 2)), columns=["noise", "echo"])


def source(frame, name="calls.csv"):
    return Source(name, frame.to_csv(index=False).encode())


def work_on(*sources, **options):
    return read_work(sources, ReadOptions(**options), "someone")


def deciding(work, *rows):
    work.analysis = work.analysis.changed("incomplete.accepted", [(work.dataset.row_names[i], "echo") for i in rows])
    return work


def x_of(work, names):
    return sorted(work.dataset.features["x"].iloc[work.dataset.row_names.get_indexer(list(names))])


def decided_x(work):
    return x_of(work, [row for row, _ in work.analysis.incomplete.accepted])


@pytest.mark.parametrize("first", ["", "call", "code"])
@pytest.mark.parametrize("second", ["", "call", "code"])
def test_another_id_column_keeps_decisions_and_held_back_rows(first, second):
    file = source(CALLS.join(LABELS))
    before = deciding(work_on(file, id_column=first), 0, 7)
    after = carried(before, work_on(file, id_column=second))
    assert decided_x(after) == sorted(CALLS["x"][[0, 7]])
    assert x_of(after, after.analysis.held_back.rows.names) == x_of(before, before.analysis.held_back.rows.names)
    assert not after.notices


def test_numbered_rows_are_found_again_in_an_edited_file_and_the_lost_are_shown():
    rows = CALLS[["x"]].join(LABELS)
    after = carried(deciding(work_on(source(rows)), 0, 7), work_on(source(rows[1:][::-1])))
    assert after.analysis.incomplete.accepted == (("1 (earlier)", "echo"), ("33", "echo"))
    assert "1 row that the data does not have" in after.notices[0]
    assert open_saved(Source("a.labelweave", save(after))).notices == after.notices


def test_more_rows_leave_the_first_in_place():
    rows = CALLS[["x"]].join(LABELS)
    first = source(rows[:30])
    after = carried(deciding(work_on(first), 29), work_on(first, source(rows[30:], "more.csv")))
    assert decided_x(after) == [CALLS["x"][29]]


def version_1(frame, counts, cells, **more):
    file = source(frame)
    analysis = {"sources": [{"name": file.name, "digest": file.digest}], "incomplete": {"accepted": cells}, **more}
    manifest = {"format": "labelweave", "version": 1, "datasets": [{"analysis": analysis, "counts": counts}]}
    members = {"analysis.json": json.dumps(manifest).encode(), f"data/{file.digest}": file.content}
    return open_saved(Source("a.labelweave", zip_bytes(members)), "someone")


POSITIVES = int(LABELS.sum().sum())


def test_version_1_numbered_rows_that_a_running_number_now_names():
    """Row 5 is call 7, although there is a call 5 too."""
    work = version_1(CALLS[["call", "x"]].join(LABELS), [40, 2, 2, POSITIVES], [["5", "echo"], ["6", "hum"]])
    assert work.analysis.incomplete.accepted == (("7", "echo"), ("8", "hum"))
    held = hold_back(pd.Index(np.arange(1, 41).astype(str)), 0.2)
    assert work.analysis.held_back.rows.names == tuple(CALLS["call"][held].astype(str))
    told = " ".join(work.notices)
    assert all(part in told for part in ("1 feature column where it had 2", "named by “call”", "“hum”"))


def test_version_1_named_rows_by_what_is_now_a_feature():
    names = [a + b for a in "abcdefgh" for b in ("ox", "elk", "yak", "emu", "gnu")]
    work = version_1(CALLS[["x"]].assign(animal=names).join(LABELS), [40, 1, 2, POSITIVES], [["belk", "echo"]])
    assert work.analysis.incomplete.accepted == (("7", "echo"),)


def test_what_is_now_a_question_gets_the_answer_of_version_1():
    frame = CALLS[["x"]].join(LABELS).assign(open=1)
    work = version_1(frame, [40, 1, 3, POSITIVES + 40], [["2", "open"]], benchmark={"control": "No chain (BR)"})
    assert work.dataset.labels.names == ("noise", "echo", "open")
    assert work.analysis.benchmark.control == "br"
    assert len(work.notices) == 1
