"""A recovery up close: a window of its cells, and the parts of one cell's score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis import rows as known
from mlcore.analysis.incomplete.recovery import Recovery
from mlcore.analysis.incomplete.settings import Cell
from mlcore.learners.reasons import Reason, row_reasons

WINDOW_ROWS, WINDOW_LABELS = 15, 22
NAMED_FEATURES, LEAST_FEATURE = 3, 0.02


@dataclass(frozen=True)
class Window:
    """A few rows and labels of a recovery. `from_labels` is the part of each score that the known labels add.

    titles: by row name, the words by which the user knows each row.
    """

    titles: dict[str, str]
    truth: pd.DataFrame
    shown: pd.DataFrame
    recovered: pd.DataFrame
    inferred: pd.DataFrame
    scores: pd.DataFrame
    from_labels: pd.DataFrame

    def telling_cell(self, row: str | None = None, label: str | None = None) -> Cell:
        """This cell, as far as it is in view; otherwise a hidden one that other labels helped to find."""
        interest = 4 * self.inferred + (self.truth == 1) + (self.recovered == 1) + self.from_labels.clip(-0.5, 1)
        interest = interest.loc[[row]] if row in interest.index else interest
        interest = interest[[label]] if label in interest.columns else interest
        return interest.stack().idxmax()


@dataclass(frozen=True)
class CellScore:
    """One cell's score as a sum, and what the cell is in the data and as shown.

    named_features: those that make up most of `features`. labels: what each known label adds, by name and value.
    """

    cell: Cell
    usual: float
    features: float
    named_features: list[tuple[Reason, float]]
    labels: dict[tuple[str, bool], float]
    threshold: float
    learned: bool
    shown: float
    truth: float

    @property
    def score(self) -> float:
        return self.usual + self.features + sum(self.labels.values())


def window(recovery: Recovery, first_row: int, label: str | None = None, size: int = WINDOW_ROWS) -> Window:
    """From this row on, counted from 1. Of many labels, it shows `label` and those most often on in these rows."""
    start = min(first_row, last_window(len(recovery.row_names))) - 1
    places, model = slice(start, start + size), recovery.model
    labels, X = recovery.labels.of_rows(places), recovery.features(places)
    # Going by the truth alone keeps every label in its place when the mask changes.
    weight = (labels.truth == 1).sum(axis=0) + (size + 1) * (recovery.label_names == label)
    columns = np.sort(np.argsort(-weight, kind="stable")[:WINDOW_LABELS])
    inferred, scores = labels.scored | np.isnan(labels.shown), model.reconsider(X, labels.shown)
    recovered = np.where(inferred, model.turn_on(scores), labels.shown)
    tables = labels.truth, labels.shown, recovered, inferred, scores, scores - (X @ model.coef_.T + model.intercept_)
    names = recovery.row_names[places], recovery.label_names[columns]
    titles = dict(zip(names[0], known.titles(recovery.problem.dataset, recovery.problem.live[places]), strict=True))
    return Window(titles, *(pd.DataFrame(table[:, columns], *names) for table in tables))


def last_window(rows: int) -> int:
    return max(rows - WINDOW_ROWS + 1, 1)


def cell_score(recovery: Recovery, cell: Cell) -> CellScore:
    """How much of a cell's score came from the features, and how much from each known label of its row."""
    i, j = recovery.row_names.get_loc(cell[0]), recovery.label_names.get_loc(cell[1])
    labels, model, problem = recovery.labels.of_rows([i]), recovery.model, recovery.problem
    shown, parts = labels.shown[0], model.explain(recovery.features([i]), labels.shown[0], j)
    row = problem.dataset.feature_rows(problem.live[[i]])
    strongest = row_reasons(recovery.prepare.preparation_, lambda X: X @ model.coef_[[j]].T, row).strongest(0)
    return CellScore(
        cell,
        parts.usual,
        float(parts.features.sum()),
        [each for each in strongest[:NAMED_FEATURES] if abs(each[1]) >= LEAST_FEATURE],
        {(recovery.label_names[k], bool(shown[k])): float(parts.labels[k]) for k in np.flatnonzero(parts.labels)},
        model.blank_threshold_,
        bool(model.learned_[j]),
        float(shown[j]),
        float(labels.truth[0, j]),
    )
