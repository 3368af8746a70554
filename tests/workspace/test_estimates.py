import numpy as np
import pandas as pd
import pytest

from mlcore import Dataset, load_sample
from mlcore.data.kinds import ColumnKind
from mlcore.data.labels import Labels
from mlcore.workspace.estimates import encoded_bytes


def texts(rows, words):
    rng = np.random.default_rng(0)
    stock = np.array(["".join(rng.choice(list("etaoinshrdlu"), length)) for length in rng.integers(2, 10, 3000)])
    table = pd.DataFrame({"text": [" ".join(row) for row in rng.choice(stock, (rows, words))]})
    labels = Labels.of(rng.random((rows, 3)) < 0.3)
    return Dataset("texts", table, labels, table.index.astype(str), kinds={"text": ColumnKind(name="text")})


@pytest.mark.parametrize("make", [lambda: texts(2000, 5), lambda: texts(300, 100), lambda: load_sample("debian_text")])
def test_the_estimate_for_texts_is_near_what_they_hold_as_numbers(make):
    dataset = make()
    assert 0.9 < encoded_bytes(dataset, dataset.n_rows) / (8 * dataset.X.nnz) < 2.5


def test_more_rows_are_never_estimated_at_less_though_they_lose_their_character_runs(monkeypatch):
    dataset = texts(2000, 5)
    with_runs = encoded_bytes(dataset, 2000)
    monkeypatch.setattr("mlcore.features.text.MOST_WORK_FOR_GRAMS", 150 * 1000)
    sizes = [encoded_bytes(dataset, rows) for rows in range(0, 2001, 50)]
    assert sizes == sorted(sizes) and 8 * dataset.X.nnz < sizes[-1] < with_runs / 2
