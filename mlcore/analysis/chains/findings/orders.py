"""Sentences about the orders that GCC and NCC choose."""

import numpy as np

from mlcore.analysis.chains.orders import MEASURES, Chains
from mlcore.analysis.chains.settings import MAX_N
from mlcore.chains.orders import TIE, Ordering, Step
from mlcore.runtime.phrases import counted, listed, quoted

NAMES_IN_FULL = (
    "A chain predicts the labels one after another. GCC (greedy classifier chain) picks the next by how often it goes "
    "with the last label, and NCC (n-gram classifier chain) with the last n − 1."
)
_TIE_RULE = " It was a tie, which goes to the commoner label and then to the earlier column."


def agreement(chains: Chains, n: int) -> str:
    gcc, ncc = chains.gcc.names, chains.at(n).names
    apart = [p for p, (a, b) in enumerate(zip(gcc, ncc, strict=True)) if a != b]
    if not apart:
        return f"GCC and NCC (n = {n}) choose the same order, starting with {quoted(gcc[0])}."
    first = apart[0]
    return (
        f"GCC and NCC (n = {n}) agree on the first {counted(first, 'label')}; "
        f"then GCC takes {quoted(gcc[first])} and NCC takes {quoted(ncc[first])}."
    )


def settling(chains: Chains, n: int) -> str:
    top, tried = max(chains.ncc), "" if chains.exhaustive else f" (tried up to {max(chains.ncc)})"
    if chains.settled == 2:
        return f"NCC's order is the same for every n{tried}."
    if chains.settled == top and not chains.exhaustive:
        end = f"The order is still changing at n = {top}."
    else:
        end = f"The order is the same from n = {chains.settled} on{tried}."
    if n == 2:
        return end
    moved = chains.moved(n)
    return f"From n = {n - 1} to {n}, {counted(len(moved), 'label') if moved else 'no label'} moved. {end}"


def arrow(step: Step) -> str:
    """The score that placed a label, and a mark if it came after a back-off."""
    score = f"{step.score:.3f}" if abs(step.score) >= 0.0005 or not step.score else f"{step.score:.1g}"
    return f"{score} ↩" if step.dropped and len(step.candidates) > 1 else score


def score_title(made: Ordering, position: int, measure: str) -> str:
    """What the candidates for this 0-based position are scored by."""
    titles = {"head": "Next strongest link", "pair": MEASURES[measure], "context": "On ÷ (rows + 1)"}
    return titles[made.steps[position].kind]


def why_next(made: Ordering, position: int) -> str:
    """Why the label at this 0-based position was placed there."""
    step, names = made.steps[position], made.label_names
    label, context = quoted(names[step.label]), [names[j] for j in step.context]
    others = step.candidates != step.label
    tied = bool(np.isclose(step.scores[others], step.score, rtol=0, atol=TIE).any())
    if step.kind == "head":
        said = _head(made, tied)
    elif not others.any():
        said = f"{label} is the only label left."
    elif step.kind == "context":
        said = (
            f"{label} comes next: it scores highest ({step.score:.3g}) in the {counted(step.rows, 'row')} "
            f"with {listed(context, MAX_N)} on."
        )
    elif step.score > 0:
        said = f"{label} comes next: of the labels left, it goes most with {quoted(context[0])} ({step.score:.3g})."
    else:
        said = f"No label left goes with {quoted(context[0])}, and none scores more than {label} ({step.score:.3g})."
    return said + _TIE_RULE if tied else said


def back_off(made: Ordering, position: int) -> str:
    """Empty unless NCC shortened its context at this step."""
    step = made.steps[position]
    if not step.dropped or len(step.candidates) == 1:
        return ""
    dropped = listed([made.label_names[j] for j in step.dropped], MAX_N)
    end = " and fell back on GCC's rule." if step.kind == "pair" else "."
    return f"Back-off: every candidate scored 0, so NCC dropped {dropped} from the context{end}"


def _head(made: Ordering, tied: bool) -> str:
    first, second = map(quoted, made.names[:2])
    if len(made.order) == 2:
        return f"There is one pair, so either label could go first. {first} does."
    if made.steps[1].score <= 0:
        return f"No two labels go together by this measure. {first} goes first."
    if len(made.steps[0].candidates) > 2:
        pair = f"Several pairs are the strongest, among them {first} with {second}."
    else:
        pair = f"The strongest pair is {first} with {second}."
    if tied:
        return f"{pair} {first} goes first: no other label there has a stronger link to a third."
    return f"{pair} {first} goes first, for its stronger link to a third label."
