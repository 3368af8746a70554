"""ILDLR against its baselines on the same mask and folds, on two questions: hidden cells, and new rows."""

from dataclasses import dataclass

import pandas as pd

from mlcore.analysis.incomplete.methods import METRICS, TITLES, method_under
from mlcore.analysis.incomplete.settings import Kind, Mask, Priors
from mlcore.analysis.problem import Problem
from mlcore.analysis.study import Study, run_study
from mlcore.runtime.cache import memo
from mlcore.runtime.progress import track

SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)
OURS = TITLES["ildlr"]


@dataclass(frozen=True)
class Comparison:
    """`means` is methods × metrics over the folds; each finding answers one question."""

    means: pd.DataFrame
    hidden_cells: str
    new_rows: str


@dataclass(frozen=True)
class Sweep:
    """`means` has a row per amount hidden, and a column per metric and method."""

    means: pd.DataFrame
    finding: str


@memo
def compare(problem: Problem, mask: Mask, priors: Priors, baselines: tuple[Kind, ...]) -> Comparison:
    methods = [method_under(kind, mask, priors) for kind in TITLES if kind == "ildlr" or kind in baselines]
    study = run_study([problem], methods).complete()
    means = study.summary().droplevel("dataset")[list(METRICS)]
    hidden = _verdict(study, means, "hidden_ap", "average precision on hidden cells")
    return Comparison(means, hidden, _verdict(study, means, "micro_f1", "micro-F1 on new rows"))


@memo
def sweep(problem: Problem, mask: Mask, priors: Priors, baselines: tuple[Kind, ...]) -> Sweep:
    """The comparison at each share hidden or, under the paper's mask, at each k. Give it `swept(mask)`."""
    if mask.kind == "paper":
        axis, masks = "Positives kept per row (k)", {float(k): mask.replace(k=k) for k in (3, 2, 1)}
        ends = "k = 3 to k = 1"
    else:
        axis, masks = "Share hidden", {share: mask.replace(share=share) for share in SHARES}
        ends = f"{SHARES[0]:.0%} to {SHARES[-1]:.0%} hidden"
    rows = {at: compare(problem, masks[at], priors, baselines).means.unstack() for at in track(masks)}
    means = pd.DataFrame(rows).T.rename_axis(axis)
    hidden, new = (means[metric, OURS].to_numpy() for metric in ("hidden_ap", "micro_f1"))
    finding = f"From {ends}, ILDLR's micro-F1 on new rows goes from {new[0]:.2f} to {new[-1]:.2f}"
    if not pd.isna(hidden[[0, -1]]).any():
        finding += f", and its average precision on hidden cells from {hidden[0]:.2f} to {hidden[-1]:.2f}"
    return Sweep(means, f"{finding}.")


def swept(mask: Mask) -> Mask:
    """A mask without the amount that a sweep varies."""
    return Mask(kind="cells" if mask.kind == "none" else mask.kind, cells=mask.cells)


def _verdict(study: Study, means: pd.DataFrame, metric: str, name: str) -> str:
    scores = means[metric].dropna()
    if OURS not in scores:
        return "No hidden cell is on, so there is nothing to recover."
    if len(scores) == 1:
        return f"ILDLR's {name} is {scores[OURS]:.3f}."
    key = study.means()[metric].droplevel("dataset").drop("ildlr").idxmax()
    rival = TITLES[key]
    described = f"the best baseline, {rival}," if len(scores) > 2 else rival
    return study.difference("ildlr", key, metric).sentence(OURS, f"{described} in {name}")
