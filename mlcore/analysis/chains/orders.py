"""GCC and NCC on all of a dataset's rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.chains.settings import MAX_N, Rule
from mlcore.chains.orders import OrderBuilder, Ordering
from mlcore.data.dataset import Dataset
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import track

MEASURES = {
    "joint": "Both on",
    "agreement": "Both on or both off",
    "jaccard": "Jaccard",
    "phi": "Correlation",
    "conditional": "Column, given row",
}
SHOWN_CANDIDATES = 12


@dataclass(frozen=True)
class Chains:
    """GCC's order, and NCC's for each n."""

    gcc: Ordering
    ncc: dict[int, Ordering]

    @property
    def settled(self) -> int:
        """The smallest n from which NCC's order is that of the largest n."""
        last = self.ncc[max(self.ncc)].order
        return max((n for n, ordering in self.ncc.items() if ordering.order != last), default=1) + 1

    @property
    def exhaustive(self) -> bool:
        """Whether no larger n could change the order: the last real choice has all but two labels before it."""
        return max(self.ncc) >= len(self.gcc.order) - 1

    def at(self, n: int) -> Ordering:
        return self.ncc[min(n, max(self.ncc))]

    def moved(self, n: int) -> list[str]:
        """The labels that stand elsewhere at n than at n − 1."""
        return [a for a, b in zip(self.at(n).names, self.at(max(n - 1, 2)).names, strict=True) if a != b]


@memo
def builder(dataset: Dataset, measure: str) -> OrderBuilder:
    return OrderBuilder(dataset.labels, measure)


@memo
def ordering(dataset: Dataset, method: str, rule: Rule) -> Ordering:
    """The order that "gcc" or "ncc" makes."""
    counted_once = builder(dataset, rule.measure)
    return counted_once.gcc() if method == "gcc" else counted_once.ncc(rule.n)


def n_values(dataset: Dataset) -> range:
    """The n that can make a difference."""
    return range(2, max(min(len(dataset.labels.names), MAX_N), 3) + 1)


@memo
def chains(dataset: Dataset, measure: str) -> Chains:
    rule = Rule().replace(measure=measure)
    by_n = {n: ordering(dataset, "ncc", rule.replace(n=n)) for n in track(n_values(dataset))}
    return Chains(ordering(dataset, "gcc", rule), by_n)


def candidates(made: Ordering, position: int) -> pd.Series:
    """The best candidates' scores for this 0-based position, the winner first."""
    step = made.steps[position]
    ranked = np.lexsort((-step.scores, step.candidates != step.label))[:SHOWN_CANDIDATES]
    return pd.Series(step.scores[ranked], [made.label_names[j] for j in step.candidates[ranked]])
