"""Ranks of methods across datasets: the Friedman and Bonferroni-Dunn tests (Demšar, JMLR 2006)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats


@dataclass(frozen=True, eq=False)
class Ranking:
    """`ranks` is datasets × methods, 1 for the best, ties sharing their mean rank.

    `chi2` and `p` are Friedman's test that all methods rank alike. They are NaN for a single dataset.
    """

    ranks: pd.DataFrame
    chi2: float
    p: float
    level: float

    @property
    def mean(self) -> pd.Series:
        """Each method's mean rank, best first."""
        return self.ranks.mean().sort_values(kind="stable")

    @property
    def critical(self) -> float:
        datasets, methods = self.ranks.shape
        return critical_difference(methods, datasets, self.level)

    def differing_from(self, control: str) -> list[str]:
        """The methods whose mean rank is a critical difference from the control's, once Friedman's test rejects."""
        gaps = (self.mean - self.mean[control]).abs()
        return list(gaps.index[gaps >= self.critical]) if self.p < self.level else []


def critical_difference(methods: int, datasets: int, level: float = 0.1) -> float:
    """The least gap in mean rank at which Bonferroni-Dunn tells a method from the control."""
    # To three decimals, as in the published tables that the papers work from.
    q = round(special.ndtri(1 - level / (2 * (methods - 1))), 3)
    return float(q * np.sqrt(methods * (methods + 1) / (6 * datasets)))


def rank_methods(scores: pd.DataFrame, higher_is_better: bool = True, level: float = 0.1) -> Ranking:
    """Rank the columns of a full datasets × methods table of scores."""
    datasets, methods = scores.shape
    if datasets < 1 or methods < 2 or scores.isna().any(axis=None):
        raise ValueError("Ranking needs a score for each of two or more methods on every dataset.")
    # Rounding keeps floating-point noise from breaking a tie.
    ranks = scores.round(10).rank(axis=1, ascending=not higher_is_better)
    if datasets == 1:
        return Ranking(ranks, np.nan, np.nan, level)
    return Ranking(ranks, *_friedman(ranks), level)


def _friedman(ranks: pd.DataFrame) -> tuple[float, float]:
    """The statistic and its p-value."""
    if ranks.nunique(axis=1).max() == 1:
        return 0.0, 1.0
    if ranks.shape[1] > 2:
        test = stats.friedmanchisquare(*ranks.to_numpy().T)
        return float(test.statistic), float(test.pvalue)
    # SciPy's test needs three methods. For two it is the sign test, here in its exact form.
    wins, losses = (int((ranks.iloc[:, 0] == place).sum()) for place in (1, 2))
    return (wins - losses) ** 2 / (wins + losses), float(stats.binomtest(wins, wins + losses).pvalue)


def normalised(values: pd.DataFrame) -> pd.Series:
    """Each method's mean over datasets, after scaling each dataset's row so that its least is 0 and its greatest 1."""
    low, width = values.min(axis=1), values.max(axis=1) - values.min(axis=1)
    return values.sub(low, axis=0).div(width.where(width > 0), axis=0).fillna(0.5).mean()
