"""GCC and NCC on all of a dataset's rows, with the reason for each step."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.chains.settings import MAX_N, Rule
from mlcore.chains.orders import OrderBuilder, Ordering
from mlcore.data.dataset import Dataset
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, listed, quoted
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

    def at(self, n: int) -> Ordering:
        return self.ncc[min(n, max(self.ncc))]

    def moved(self, n: int) -> list[str]:
        """The labels that stand elsewhere at n than at n − 1."""
        return [a for a, b in zip(self.at(n).names, self.at(max(n - 1, 2)).names, strict=True) if a != b]

    def finding(self, n: int) -> str:
        gcc, ncc = self.gcc.names, self.at(n).names
        apart = [p for p, (a, b) in enumerate(zip(gcc, ncc, strict=True)) if a != b]
        if not apart:
            return f"GCC and NCC (n = {n}) choose the same order, starting with {quoted(gcc[0])}."
        first = apart[0]
        return (
            f"GCC and NCC (n = {n}) agree on the first {counted(first, 'label')}; "
            f"then GCC takes {quoted(gcc[first])} and NCC takes {quoted(ncc[first])}."
        )

    def settling(self, n: int) -> str:
        moved, top = self.moved(n), max(self.ncc)
        change = f"From n = {n - 1} to {n}, {counted(len(moved), 'label') if moved else 'no label'} moved. " * (n > 2)
        if self.settled == top == MAX_N:
            return f"{change}The order is still changing at n = {top}."
        limit = f" (tried up to {top})" if top == MAX_N else ""
        return f"{change}The order stops changing at n = {self.settled}{limit}."


@dataclass(frozen=True)
class Explanation:
    """One step in words, with the best candidates' scores, the winner first."""

    finding: str
    back_off: str
    score_title: str
    candidates: pd.Series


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


def explain(made: Ordering, position: int, measure: str) -> Explanation:
    """Why the label at this 0-based position was placed there."""
    step, names = made.steps[position], made.label_names
    label, context = quoted(names[step.label]), [names[j] for j in step.context]
    others = step.candidates != step.label
    ranked = np.lexsort((-step.scores, others))[:SHOWN_CANDIDATES]
    candidates = pd.Series(step.scores[ranked], index=[names[j] for j in step.candidates[ranked]])
    title = MEASURES[measure]
    if step.kind == "head":
        title = "Next strongest link"
        pair = " with ".join(map(quoted, made.names[:2]))
        finding = f"The strongest pair is {pair}. {label} goes first, for its stronger link to a third label."
    elif not others.any():
        finding = f"{label} is the only label left."
    elif step.kind == "pair":
        finding = f"{label} comes next: it goes most with {quoted(context[0])} ({step.score:.3f})."
    else:
        title = "On ÷ (rows + 1)"
        finding = (
            f"{label} comes next: it scores highest ({step.score:.3f}) in the {counted(step.rows, 'row')} "
            f"with {listed(context, MAX_N)} on."
        )
    if np.isclose(step.scores[others], step.score, rtol=0, atol=1e-12).any():
        finding += " It was a tie, which goes to the commoner label and then to the earlier column."
    back_off = ""
    if step.dropped and others.any():
        dropped = listed([names[j] for j in step.dropped], MAX_N)
        back_off = f"Back-off: every candidate scored 0, so NCC dropped {dropped} from the context"
        back_off += " and fell back on GCC's rule." if step.kind == "pair" else "."
    return Explanation(finding, back_off, title, candidates)
