"""The user's own file after cleaning."""

import io

import numpy as np
import pandas as pd
import pytest

from mlcore.analysis.analysis import Analysis
from mlcore.analysis.cleaning import decisions, queue
from mlcore.analysis.cleaning.mending import mended
from mlcore.export.cleaned import changes_table, cleaned_table
from tests.analysis.cleaning.files import NAMES, NOISY, tickets, weather, work_of
from tests.analysis.cleaning.test_queue import search

PLAIN = tickets(NOISY[:60])
TAGS = ["; ".join(np.array(NAMES)[row == 1]) or "other" for row in NOISY[:60]]
PATHS = ["|".join(f"{'ab'[j % 2]}/{NAMES[j]}" for j in np.flatnonzero(row)) or "c/other" for row in NOISY[:60]]
LINES = PLAIN.to_csv(index=False).splitlines()
FILES = {
    "yes and no": PLAIN.to_csv(index=False),
    "ids that repeat": PLAIN.assign(id=[f"P{i // 3}" for i in range(60)]).to_csv(index=False),
    "blank lines": "\n".join([*LINES[:9], "," * 11, *LINES[9:30], "," * 11, *LINES[30:]]),
    "tags": PLAIN.drop(columns=NAMES).assign(tags=TAGS).to_csv(index=False),
    "paths": PLAIN.drop(columns=NAMES).assign(tags=PATHS).to_csv(index=False),
}


def cells(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def download(dataset, analysis, found=None):
    return cleaned_table(dataset, analysis, found).file("csv").decode("utf-8-sig")


@pytest.mark.parametrize("name", FILES)
def test_only_the_decided_cells_differ_and_the_file_reads_as_the_mended_dataset(name):
    dataset = work_of(FILES[name]).dataset
    found = search(dataset)
    assert cells(download(dataset, Analysis(), found)).equals(cells(FILES[name]))
    answers = queue.suggested(dataset, found.suspects.drop_duplicates("row").head(5))
    analysis = decisions.with_answers(Analysis(), dataset, answers, "bulk")
    text = download(dataset, analysis, found)
    assert (cells(text) != cells(FILES[name])).sum(axis=None) == len(answers) > 0
    again, expected = work_of(text).dataset, mended(dataset, decisions.all_mends(analysis))
    assert again.features.equals(dataset.features) and again.Y[expected.Y.columns].equals(expected.Y)


def test_guesses_go_in_only_on_request_and_agree_with_the_queue():
    dataset = work_of(weather()).dataset
    found = search(dataset)
    assert (cells(download(dataset, Analysis(), found)) == "").sum(axis=None) == 8
    analysis = decisions.with_answers(
        Analysis(cleaning={"guesses": "blanks"}), dataset, [("day2", "wet", True)], "queue"
    )
    filled, changes = cells(download(dataset, analysis, found)), changes_table(dataset, analysis, found)
    assert filled["hot"][:2].tolist() == ["1", "0"] and (filled != "").all(axis=None)
    assert changes["Source"].value_counts().to_dict() == {"guessed": 7, "decided": 1}
    likely = found.suspects[(found.suspects["kind"] == "blank") & (found.suspects["chance"] >= 0.5)]
    guessed_on = changes[(changes["Now"] == "on") & (changes["Row"] != "day2")]
    assert set(zip(guessed_on["Row"], guessed_on["Label"], strict=True)) == {
        answer[:2] for answer in queue.suggested(dataset, likely) if answer[0] != "day2"
    }
