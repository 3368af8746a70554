"""Whether one method beats another on the same folds or rows."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import stdtrit

LEVEL = 0.95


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
        size = f"{self.mean:+.3f}"
        if not np.isnan(self.low):
            size += f", 95% interval {self.low:+.3f} to {self.high:+.3f}"
        if self.verdict == "no clear difference":
            return f"No clear difference between {first} and {second} ({size})."
        return f"{first[:1].upper()}{first[1:]} is {self.verdict} than {second} ({size})."


def paired_difference(first: Any, second: Any, higher_is_better: bool = True, folds: bool = True) -> Difference:
    """Compare two methods' scores on the same cross-validation folds, or on independent rows if not `folds`.

    Folds share training rows, so their variance is widened as Nadeau and Bengio (2003) propose.
    """
    gaps = np.asarray(first, float) - np.asarray(second, float)
    gaps = gaps[~np.isnan(gaps)]
    count = len(gaps)
    if count < 2:
        return Difference(float(gaps[0]) if count else np.nan, np.nan, np.nan, higher_is_better)
    overlap = 1 / (count - 1) if folds else 0
    half = stdtrit(count - 1, (1 + LEVEL) / 2) * np.sqrt(gaps.var(ddof=1) * (1 / count + overlap))
    mean = float(gaps.mean())
    return Difference(mean, float(mean - half), float(mean + half), higher_is_better)
