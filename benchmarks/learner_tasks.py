"""The training and test rows on which the learners and their peers are compared."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import KFold

from benchmarks.common import DATA, load

TEXTS = ("goemotions", "cooking", "netflix")
TABLES = ("birds", "emotions", "yeast", "scene", "enron", "bibtex")


@dataclass(frozen=True)
class Task:
    """`features` is a table of texts or numbers, `Y` booleans, and each split has training and test positions."""

    features: pd.DataFrame
    Y: np.ndarray
    splits: list[tuple[np.ndarray, np.ndarray]]

    def texts(self, rows: np.ndarray) -> list[str]:
        return [" ".join(" ".join(cells).split()) for cells in self.features.iloc[rows].to_numpy()]


@cache
def task(name: str) -> Task:
    """Texts have one split, as has bibtex (two thirds for training); the other tables have five folds."""
    if name in TEXTS:
        train, test = _text_files(name)
        table = pd.concat([train, test], ignore_index=True)
        Y = table.pop("tags").str.get_dummies(",").to_numpy(bool)
        rows = np.arange(len(Y))
        return Task(table, Y[:, Y[: len(train)].any(axis=0)], [(rows[: len(train)], rows[len(train) :])])
    dataset = load(f"multilabel/{name}")
    X: Any = dataset.X
    table = pd.DataFrame(X if isinstance(X, np.ndarray) else X.toarray()).add_prefix("x")
    splits = list(KFold(3 if name == "bibtex" else 5, shuffle=True, random_state=0).split(table))
    return Task(table, dataset.labels.on.toarray(), splits[:1] if name == "bibtex" else splits)


def _text_files(name: str) -> list[pd.DataFrame]:
    folder = DATA / "text" / name
    if name == "goemotions":
        form = {"sep": "\t", "names": ["text", "tags"], "usecols": [0, 1], "dtype": str}
        return [pd.read_csv(folder / f"{part}.tsv.gz", **form) for part in ("train", "test")]
    if name == "cooking":
        parts = [
            pd.read_csv(folder / f"cooking.{part}.gz", sep="\0", header=None, quoting=3)[0]
            for part in ("train", "valid")
        ]
        tag = r"__label__(\S+)"
        return [
            pd.DataFrame(
                {
                    "text": lines.str.replace(tag, "", regex=True).str.strip(),
                    "tags": lines.str.findall(tag).str.join(","),
                }
            )
            for lines in parts
        ]
    table = pd.read_csv(folder / "netflix_titles.csv.gz").sample(frac=1, random_state=0)
    table = table[["title", "description"]].assign(tags=table.listed_in.str.replace(", ", ","))
    return [table[:7000], table[7000:]]


def generated_texts(rows: int, labels: int) -> tuple[pd.DataFrame, sparse.csr_array]:
    """Texts of 30 words from 60,000, with up to three tags. A fifth of the words come from eight that each tag has."""
    rng = np.random.default_rng(0)

    def zipf(count: int, shape: tuple[int, int], offset: int) -> np.ndarray:
        weights = 1 / (np.arange(count) + offset)
        return rng.choice(count, shape, p=weights / weights.sum())

    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(rng.choice(letters, length)) for length in rng.integers(3, 10, 60_000)], object)
    tags, own_words = zipf(labels, (rows, 3), 10), rng.integers(200, 20_000, (labels, 8))
    topical = own_words[
        np.take_along_axis(tags, rng.integers(0, 3, (rows, 30)), axis=1), rng.integers(0, 8, (rows, 30))
    ]
    chosen = np.where(rng.random((rows, 30)) < 0.2, topical, zipf(len(words), (rows, 30), 2))
    Y = sparse.csr_array((np.ones(tags.size, bool), (np.repeat(np.arange(rows), 3), tags.ravel())), (rows, labels))
    return pd.DataFrame({"text": [" ".join(row) for row in words[chosen]]}), Y


def tag_cells(Y: sparse.csr_array) -> list[str]:
    return [",".join(f"tag_{j}" for j in row) for row in np.split(Y.indices, Y.indptr[1:-1])]
