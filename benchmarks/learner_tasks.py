"""The training and test rows on which the learners and their peers are compared."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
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
