"""Sentences about mistakes spreading down a chain."""

from mlcore.analysis.chains.findings.scores import decimals, metric_phrase
from mlcore.analysis.chains.propagation import Propagation, Trace
from mlcore.runtime.phrases import counted, listed, quoted


def cost(found: Propagation) -> str:
    helped, score = (f"{value:.{decimals(found.goal)}f}" for value in (found.helped_score, found.score))
    effect = f"still be {score}" if helped == score else f"be {helped} instead of {score}"
    said = f"If each link were fed the true earlier labels, {metric_phrase(found.goal)} would {effect}."
    lost = found.f1["true"] - found.f1["predicted"]
    if lost.max() < 0.005:
        return said
    worst = listed(lost.index[lost >= lost.max() - 1e-12], 3)
    return f"{said} Earlier mistakes cost {worst} most ({lost.max():.2f} of F1)."


def trace(found: Trace) -> str:
    wrong = found.wrong
    if found.flipped:
        effect = f"changes {listed(found.changed)}" if found.changed else "changes no other link"
        return f"Flipping {listed(found.flipped)} {effect}. Wrong labels now: {len(wrong)}."
    if len(wrong) > 1:
        return f"This row gets {counted(len(wrong), 'label')} wrong, the first at {quoted(wrong[0])}."
    if wrong:
        return f"This row gets 1 label wrong: {quoted(wrong[0])}."
    return f"Every {'known ' if found.truth.isna().any() else ''}label of this row is right."


def last_step(found: Trace) -> str:
    """The rule that gives every row a label, which acts after the links. Empty where there is no such rule."""
    if not found.last_step:
        return ""
    if found.after.added is not None:
        among = " among those not flipped" if found.flipped else ""
        return (
            "Last step: no link is on, and every training row has a label, so the row gets the highest-scoring "
            f"one{among}, {quoted(found.after.added)}."
        )
    if not found.after.answers.any():
        return "Last step: every link is flipped off, so the row is left without a label."
    earlier = "" if found.before.added is None else f" Without the flips it added {quoted(found.before.added)}."
    return f"Last step: a row with no link on gets its highest-scoring label. This row has a link on.{earlier}"
