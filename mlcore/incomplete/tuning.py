"""Choosing settings on the known cells of validation rows. Every method here is tuned in this one way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from mlcore.evaluation.metrics import pooled_average_precision
from mlcore.incomplete.basis import Basis
from mlcore.runtime.progress import report

TURNS = 4
M = TypeVar("M", bound="Linear")


@dataclass(frozen=True)
class Linear:
    """A linear model of the labels."""

    weights: np.ndarray
    intercept: np.ndarray

    def scores(self, X: Any) -> np.ndarray:
        """Scores from the features alone."""
        return X @ self.weights + self.intercept

    def given(self, scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
        """Those scores once the known cells of each row are taken into account. Only unknown cells are meaningful."""
        return scores

    def left_out(self, scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
        """As `given`, but each known cell too is scored, from the rest of its row."""
        return scores

    def for_new_rows(self) -> "Linear":
        """Only what `scores` needs."""
        return Linear(self.weights, self.intercept)

    def on_features(self, basis: Basis) -> Self:
        """This model on the axes of `basis`, as one on the features."""
        weights = basis.axes @ self.weights
        return replace(self, weights=weights, intercept=self.intercept - basis.mean @ weights)

    def on_axes(self, basis: Basis, X: Any) -> Self:
        """This model on the features, as one on the axes that `basis` found in X."""
        fitted = Linear.scores(self, X)
        intercept = fitted.mean(axis=0)
        weights = basis.scores.T @ (fitted - intercept).astype(basis.dtype) / basis.spectrum[:, None]
        return replace(self, weights=weights.astype(basis.dtype), intercept=intercept.astype(basis.dtype))


@dataclass(frozen=True)
class ValidationRows:
    """The rows that no candidate is fitted on."""

    features: np.ndarray
    truth: np.ndarray

    def as_blanks(self, model: Linear, scores: np.ndarray) -> np.ndarray:
        """The score of each known cell when it is hidden. A row's cells are hidden in turns."""
        turn = np.random.default_rng(0).integers(TURNS, size=scores.shape, dtype=np.int8)
        result = scores.copy()
        for hidden in (turn == k for k in range(TURNS)):
            np.copyto(result, model.given(scores, np.where(hidden, np.nan, self.truth)), where=hidden)
        return result

    def quality(self, model: Linear) -> float:
        """Pooled average precision as new rows plus that as blanks; 0 if no known cell is on."""
        scores = model.scores(self.features)
        uses = [scores] if type(model).given is Linear.given else [scores, self.as_blanks(model, scores)]
        return float(np.nansum([pooled_average_precision(self.truth, use) for use in uses]))


@dataclass(frozen=True)
class Grid:
    """The values that a setting may take, and the one to try first. With `scan`, a worse value does not end a walk."""

    values: Sequence[float]
    first: float
    scan: bool = False

    @classmethod
    def of(cls, only: float) -> "Grid":
        return cls([only], only)

    @classmethod
    def around(cls, first: float, factor: float, steps: int) -> "Grid":
        return cls([first * factor**k for k in range(-steps, steps + 1)], first)

    def unless(self, fixed: float | None) -> "Grid":
        """This grid, or only the value that the user fixed."""
        return self if fixed is None else Grid.of(fixed)


def known_rate(Y: np.ndarray) -> np.ndarray:
    """The share of each label's known cells that are on; 0 if it has none."""
    return ((Y == 1).sum(axis=0) / np.maximum((~np.isnan(Y)).sum(axis=0), 1)).astype(Y.dtype)


def ridge_grid(basis: Basis) -> Grid:
    """Ridge penalties, as multiples of the mean squared length of a row."""
    return Grid.around(2 * (basis.spectrum.sum() / len(basis.scores) or 1.0), 2.0, 14)


def climb(grids: Mapping[str, Grid], fit: Callable[..., M], validation: ValidationRows) -> tuple[dict[str, float], M]:
    """Move one setting at a time along its grid while the validation quality improves.

    `fit(start, **settings)` is given the best model so far, if any, to start from.
    """
    best = {name: grid.first for name, grid in grids.items()}
    model = fit(None, **best)
    top, tried, moved = validation.quality(model), [best], True
    while moved:
        moved = False
        for name, grid in grids.items():
            at = grid.values.index(best[name])
            for direction in (grid.values[at + 1 :], grid.values[:at][::-1]):
                for value in direction:
                    if (settings := {**best, name: value}) in tried:
                        break
                    report(1 - 0.8 ** len(tried))
                    tried.append(settings)
                    candidate = fit(model, **settings)
                    if (score := validation.quality(candidate)) > top:
                        best, model, top, moved = settings, candidate, score, True
                    elif not grid.scan:
                        break
                if best[name] != grid.values[at]:
                    break
    return best, model
