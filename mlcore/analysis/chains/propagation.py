"""How a mistake at one link spreads down the chain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.analysis.chains.scoring import Names, scorer
from mlcore.analysis.chains.settings import Scoring
from mlcore.analysis.problem import Problem
from mlcore.chains.orders import order_positions
from mlcore.evaluation.metrics import example_accuracy, label_f1
from mlcore.runtime.cache import memo
from mlcore.runtime.phrases import counted, listed, quoted
from mlcore.runtime.progress import track

FED_PREDICTED, FED_TRUE = "Fed predicted labels", "Fed true labels"
OFFERED_ROWS = 200


@dataclass(frozen=True)
class Propagation:
    """Each link's F1 both ways, in chain order, and rows worth tracing: those that true labels help most come first."""

    f1: pd.DataFrame
    rows: dict[str, int]
    finding: str


@dataclass(frozen=True)
class Trace:
    """One row down the chain. `links` has each label's truth, and its score and answer before and after the flips."""

    links: pd.DataFrame
    cut: float
    finding: str


@memo
def propagation(problem: Problem, scoring: Scoring, order: Names) -> Propagation:
    fitted = scorer(problem, scoring, False)
    positions = order_positions(order, fitted.names)
    runs = [(fold.run(positions).on, fold.run(positions, fold.truth).on, fold.truth) for fold in track(fitted.folds)]
    predicted, helped, truth = (np.vstack(part) for part in zip(*runs, strict=True))
    f1 = pd.DataFrame(
        {FED_PREDICTED: label_f1(truth, predicted), FED_TRUE: label_f1(truth, helped)}, list(fitted.names)
    )
    lost = f1[FED_TRUE] - f1[FED_PREDICTED]
    finding = (
        f"If each link were fed the true earlier labels, accuracy would be {example_accuracy(truth, helped):.3f} "
        f"instead of {example_accuracy(truth, predicted):.3f}."
    )
    if lost.max() > 0:
        finding += f" Earlier mistakes cost {quoted(lost.idxmax())} most ({lost.max():.2f} of F1)."
    rows = np.concatenate([fold.split[1] for fold in fitted.folds])
    rescued = (helped == truth).sum(axis=1) - (predicted == truth).sum(axis=1)
    offered = rows[np.lexsort((rows, -rescued))[:OFFERED_ROWS]].tolist()
    return Propagation(f1.iloc[positions], {str(problem.dataset.row_names[row]): row for row in offered}, finding)


@memo
def trace(problem: Problem, scoring: Scoring, order: Names, row: int, flipped: Names) -> Trace:
    """A live row, scored by the fold that did not train on it. A flipped link passes on the opposite of its answer."""
    fitted = scorer(problem, scoring, False)
    positions = order_positions(order, fitted.names)
    fold = next(fold for fold in fitted.folds if row in fold.split[1])
    i, cut = int(np.flatnonzero(fold.split[1] == row)[0]), fold.training.cut
    before = fold.run(positions)
    flips = np.array([name in flipped for name in fitted.names])
    given = np.full(fold.truth.shape, np.nan)
    given[i, flips] = ~before.on[i, flips]
    scores = fold.run(positions, given).scores[i] if flips.any() else before.scores[i]
    # The flipped answers stand as the user set them, and the best-label rule applies to the rest.
    on = cut.apply(np.where(flips, np.where(before.on[i], -np.inf, np.inf), scores)[None])[0]
    on[flips] = ~before.on[i, flips]
    columns = {"Truth": fold.truth[i], "First score": before.scores[i], "First answer": before.on[i]}
    links = pd.DataFrame(columns | {"Score": scores, "Answer": on, "Flipped": flips}, list(fitted.names)).iloc[
        positions
    ]

    wrong = links.index[links["Truth"].notna() & (links["Answer"] != (links["Truth"] == 1))]
    changed = links.index[(links["Answer"] != links["First answer"]) & ~links["Flipped"]]
    if flips.any():
        effect = f"changes {listed(changed)}" if len(changed) else "changes no other answer"
        finding = f"Flipping {listed(links.index[links['Flipped']])} {effect}. Wrong answers now: {len(wrong)}."
    elif len(wrong):
        finding = f"This row gets {counted(len(wrong), 'wrong answer')}, the first at {quoted(wrong[0])}."
    else:
        finding = "Every answer for this row is right."
    return Trace(links, cut.value, finding)
