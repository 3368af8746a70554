"""Does an order beat chance, and does the cut matter more?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.chains.methods import YOURS
from mlcore.analysis.chains.scoring import BR, Names, scorer, scores
from mlcore.analysis.chains.settings import Scoring
from mlcore.analysis.problem import Problem
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import step, track

RANDOM_ORDERS = {"kernel_ridge": 1000, "ridge": 1000, "logistic": 60, "svm": 20}
FEWEST_ORDERS = 20
SCORED_CELLS = 300_000_000
UNUSUAL = 0.05


@dataclass(frozen=True)
class Standing:
    """Where one accuracy lies among those of random orders."""

    beaten: float
    verdict: str
    finding: str


@dataclass(frozen=True)
class CutEffect:
    """Accuracy under each rule, with the range of the middle 90% of random orders in "low" and "high"."""

    accuracy: pd.DataFrame
    random: pd.DataFrame
    finding: str


@memo
def random_accuracies(problem: Problem, scoring: Scoring) -> np.ndarray:
    """The cross-validated accuracy of seeded random orders: fewer for slow learners and large data."""
    fitted, rng = scorer(problem, scoring, False), np.random.default_rng(problem.seed)
    affordable = max(SCORED_CELLS // (len(problem.live) * len(fitted.names)), FEWEST_ORDERS)
    found = np.empty(min(RANDOM_ORDERS[scoring.learner], affordable))
    for i in track(range(len(found))):
        found[i] = fitted.score(rng.permutation(len(fitted.names)).tolist())
    return found


def standing(accuracy: float, random: np.ndarray, name: str = YOURS) -> Standing:
    """An order is unusual if a random one would do as well, or as badly, at most one time in twenty."""
    above, below = (int(side.sum()) for side in (random < accuracy - 1e-12, random > accuracy + 1e-12))
    count = len(random)
    if np.ptp(random) < 1e-12 and not above + below:
        return Standing(0, "no different", f"The order makes no difference here: all {count:,} tried score the same.")
    verdict = "no better than chance"
    if (count - above + 1) / (count + 1) <= UNUSUAL:
        verdict = "better than chance"
    elif (count - below + 1) / (count + 1) <= UNUSUAL:
        verdict = "worse than chance"
    return Standing(
        above / count,
        verdict,
        f"{name} is {verdict.replace('chance', 'a random order')}: it beats {above:,} of {count:,} tried.",
    )


@memo
def cut_effect(problem: Problem, scoring: Scoring, order: Names) -> CutEffect:
    accuracy, spread = {}, {}
    for title, tuned in track({"Plain rule": False, "Tuned cut": True}.items()):
        policy = scoring.replace(tuned_cut=tuned)
        with step(0, 0.2):
            accuracy[title] = {
                name: scores(problem, policy, rule).mean() for name, rule in ((YOURS, order), (BR, "none"))
            }
        with step(0.2, 1):
            spread[title] = np.quantile(random_accuracies(problem, policy), [0.05, 0.5, 0.95])
    random = pd.DataFrame(spread, ["low", "median", "high"]).T
    gain, width = random["median"].diff().iloc[-1], (random["high"] - random["low"]).max()
    winner = (
        "the cut matters more than the order" if abs(gain) > width else "the order matters at least as much as the cut"
    )
    finding = (
        f"Here {winner}: tuning the cut moves a typical order's accuracy by {gain:+.3f}, "
        f"and nine in ten random orders lie within {width:.3f} of each other."
    )
    return CutEffect(pd.DataFrame(accuracy).T, random, finding)
