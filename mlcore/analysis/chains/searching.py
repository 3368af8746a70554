"""A searched order, with an honest estimate of what searching is worth."""

from dataclasses import dataclass

from mlcore.analysis.chains.scoring import final_scorer, scorer
from mlcore.analysis.chains.settings import Names
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import Problem
from mlcore.chains.scorer import Scores
from mlcore.chains.search import search_order
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step


@dataclass(frozen=True)
class SearchResult:
    """`order` was searched on all live rows. `scores` come from searching anew inside each training fold."""

    order: Names
    scores: Scores


def kept_positions(order: Names, fixed: Names) -> dict[str, int]:
    """The positions that a search must keep."""
    return {name: position for position, name in enumerate(order) if name in fixed}


@memo
def search(problem: Problem, setup: Setup, kept: dict[str, int]) -> SearchResult:
    """Only the kept positions are taken from the user's order, which was chosen while watching the test folds."""
    names = problem.dataset.labels.names
    start = [j for j, name in enumerate(names) if name not in kept]
    for name in sorted(kept, key=kept.__getitem__):
        start.insert(kept[name], names.index(name))
    fixed = {names.index(name) for name in kept}
    with step(0, 0.7, "Searching in each fold"):
        scores = scorer(problem, setup).evaluate_search(start, fixed)
    with step(0.7, 0.85):
        guide = setup if setup.fast else setup.replace(learner="kernel_ridge")
        training = final_scorer(problem, guide).folds[0].training
    with step(0.85, 1):
        return SearchResult(tuple(names[j] for j in search_order(training, start, fixed)), scores)
