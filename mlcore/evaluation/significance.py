"""Whether one method beats another on the same folds or rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import stdtrit

from mlcore.evaluation.folds import group_codes

LEVEL = 0.95
MOST_BLOCKS = 20


@dataclass(frozen=True)
class Difference:
    """One score minus another, with its 95% interval (NaN from a single pair)."""

    mean: float
    low: float
    high: float
    higher_is_better: bool = True

    @property
    def verdict(self) -> Literal["better", "worse", "no clear difference"]:
        if not (self.low > 0 or self.high < 0):
            return "no clear difference"
        return "better" if (self.mean > 0) == self.higher_is_better else "worse"

    def sentence(self, first: str, second: str) -> str:
        """The verdict on `first` against `second`, in plain words."""
        if self.low == self.high == 0:
            return f"{first[:1].upper()}{first[1:]} and {second} score exactly the same."
        if np.isnan(self.mean):
            return f"There is nothing to compare {first} and {second} on."
        if np.isnan(self.low):
            return f"There is too little to tell {first} from {second} ({_signed(self.mean)}, with no interval)."
        size = f"{_signed(self.mean)}, 95% interval {_signed(self.low)} to {_signed(self.high)}"
        if self.verdict == "no clear difference":
            return f"No clear difference between {first} and {second} ({size})."
        return f"{first[:1].upper()}{first[1:]} is {self.verdict} than {second} ({size})."


def _signed(value: float) -> str:
    """Three decimals, or the first digit of a smaller number, so that an interval never seems to end on zero."""
    return f"{value:+.3f}" if not 1e-9 < abs(value) < 5e-4 else f"{value:+.{int(np.ceil(-np.log10(abs(value))))}f}"


def paired_difference(first: Any, second: Any, higher_is_better: bool = True) -> Difference:
    """Compare two methods' scores on the same cross-validation folds.

    Folds share training rows, so their variance is widened as Nadeau and Bengio (2003) propose.
    """
    gaps = np.asarray(first, float) - np.asarray(second, float)
    gaps = gaps[~np.isnan(gaps)]
    count = len(gaps)
    if count < 2:
        return Difference(float(gaps[0]) if count else np.nan, np.nan, np.nan, higher_is_better)
    overlap = 1 / (count - 1)
    half = stdtrit(count - 1, (1 + LEVEL) / 2) * np.sqrt(gaps.var(ddof=1) * (1 / count + overlap))
    mean = float(gaps.mean())
    return Difference(mean, float(mean - half), float(mean + half), higher_is_better)


def row_difference(first: Any, second: Any, groups: Any = None, higher_is_better: bool = True) -> Difference:
    """Compare two fitted models' scores on the same test rows. A group counts as one observation.

    The difference is that of the means over rows, and its variance is the jackknife's over groups. Rows where either
    score is NaN are left out.
    """
    gaps = np.asarray(first, float) - np.asarray(second, float)
    scored = ~np.isnan(gaps)
    codes = _units(groups, len(gaps))[scored]
    gaps, codes = gaps[scored], np.unique(codes, return_inverse=True)[1]
    if not len(gaps):
        return Difference(np.nan, np.nan, np.nan, higher_is_better)
    sizes = np.bincount(codes)
    without = (gaps.sum() - np.bincount(codes, gaps)) / np.maximum(len(gaps) - sizes, 1)
    return _jackknife(float(gaps.mean()), without, sizes, higher_is_better)


def pooled_difference(
    gap: Callable[[np.ndarray], float], n_rows: int, groups: Any = None, higher_is_better: bool = True
) -> Difference:
    """The same for a metric that is no mean over rows, such as micro-F1 or average precision.

    `gap(rows)` is the first model's metric less the second's on these row positions. It is called once on all rows,
    and once without each of up to MOST_BLOCKS blocks of whole groups.
    """
    units = _units(groups, n_rows)
    # Dealing the groups at random keeps any order in the file out of the blocks.
    blocks = (np.random.default_rng(0).permutation(units.max(initial=-1) + 1) % MOST_BLOCKS)[units]
    sizes = np.bincount(blocks)
    without = np.array([gap(np.flatnonzero(blocks != k)) if len(sizes) > 1 else np.nan for k in range(len(sizes))])
    return _jackknife(float(gap(np.arange(n_rows))), without, sizes, higher_is_better)


def _units(groups: Any, n_rows: int) -> np.ndarray:
    codes = group_codes(groups, n_rows)
    return np.arange(n_rows) if codes is None else codes


def _jackknife(value: float, without: np.ndarray, sizes: np.ndarray, higher_is_better: bool) -> Difference:
    count = len(sizes)
    if count < 2:
        return Difference(value, np.nan, np.nan, higher_is_better)
    variance = (count - 1) / count * np.square(without - value).sum()
    # A few large groups tell less than as many equal ones, so they get fewer degrees of freedom.
    freedom = max(sizes.sum() ** 2 / np.square(sizes).sum() - 1, 1)
    half = float(stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(variance))
    return Difference(value, value - half, value + half, higher_is_better)
