"""The sentences of the Missing labels page."""

import networkx as nx
import numpy as np
import pandas as pd

from mlcore.analysis.incomplete.cells import CellScore
from mlcore.analysis.incomplete.comparison import HidingCurves, Rivalry
from mlcore.analysis.incomplete.methods import TITLES
from mlcore.analysis.incomplete.recovery import ENOUGH_ON, Recovery, RelationGain
from mlcore.analysis.incomplete.relations import LabelLinks
from mlcore.analysis.rows import written
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.learners.reasons import Reason
from mlcore.runtime.phrases import counted, listed, quoted

ABOUT = (
    "ILDLR learns from incomplete labels and direct label relations: it fills a blank from its row's features and "
    "known labels."
)
CLEAR_GAIN = 0.01
UNTYPICAL = 1.25  # the ratio of two shares from which they are called unlike
NAMED_LABELS, LEAST_NAMED = 6, 0.005


def recovered(recovery: Recovery) -> str:
    """What ILDLR makes of the hidden cells."""
    counts = recovery.counts
    if not recovery.labels.hidden.any():
        return "Nothing is hidden. Click a cell to hide it, or hide more with the controls above."
    sample = f"First estimate, from {len(recovery.fitted):,} of {counted(len(recovery.row_names), 'row')}: "
    opening = sample if recovery.is_estimate else ""
    if not counts.hidden:
        return f"{opening}no cell of those rows is hidden."
    if counts.hidden_on < ENOUGH_ON and not counts.zeros:
        right = counts.found + counts.hidden - counts.hidden_on - counts.false_alarms
        return f"{opening}ILDLR gets {right:,} of {counted(counts.hidden, 'hidden cell')} right."
    cells = counted(counts.hidden_on, "hidden cell that is on", "hidden cells that are on")
    alarms = counted(counts.false_alarms, "false alarm")
    if counts.zeros:
        off = counts.zeros + counts.hidden - counts.hidden_on
        alarms += f" among {counted(off, 'cell that is off', 'cells that are off')}"
    finding = f"{opening}ILDLR finds {counts.found:,} of the {cells}, with {alarms}."
    return (
        f"{finding} {_gain(recovery.gain, recovery.problem.dataset.groups is not None)}" if recovery.gain else finding
    )


def _gain(gain: RelationGain, grouped: bool) -> str:
    if abs(gain.difference.mean) < CLEAR_GAIN:
        verdict = "change little"
    else:
        verdict = {"better": "help", "worse": "do harm"}.get(gain.difference.verdict, "make no clear difference")
    return (
        f"Label relations {verdict} {'in new groups' if grouped else 'here'}: average precision is "
        f"{gain.ildlr:.3f}, against {gain.alone:.3f} from the features alone."
    )


def caveat(recovery: Recovery) -> str:
    """What to keep in mind under this mask, and with these labels."""
    model, names, parts = recovery.model, recovery.label_names, []
    if model.on_only_.any():
        parts.append(f"Recorded only where on, so their blanks are learned as off: {listed(names[model.on_only_])}.")
    if not model.learned_.all():
        parts.append(f"Not known in any row, and so never turned on: {listed(names[~model.learned_])}.")
    if recovery.counts.hidden:
        parts.append(_mask_caveat(recovery))
    return " ".join(parts).strip()


def _mask_caveat(recovery: Recovery) -> str:
    mask, counts = recovery.mask, recovery.counts
    if mask.kind == "positives":
        return (
            "The hidden cells are shown as 0, so every 0 is a suspect and is scored from the rest of its row. The "
            "threshold is learned from the same faulty labels."
        )
    if mask.kind == "rows":
        return "A row with no known label has only its features to go by."
    if mask.kind != "paper":
        return ""
    known, hidden = float(np.nanmean(recovery.labels.shown)), counts.hidden_on / counts.hidden
    said = f"Under this mask {known:.0%} of the known cells are on, against {hidden:.0%} of the hidden ones."
    if max(known, hidden) > UNTYPICAL * min(known, hidden):
        said += " The known cells are not typical, so a threshold learned from them is off the mark for every method."
    if mask.k == 1:
        said += " At k = 1 no two labels are ever seen on together, so they seem to exclude each other."
    return said


def cell(found: CellScore) -> str:
    row, label = map(quoted, found.cell)
    scores = "scores" if np.isnan(found.shown) else "would, if blank, score"
    finding = (
        f"In row {row}, {label} {scores} {found.score:.2f}, so {'on' if found.score > found.threshold else 'off'}: "
        f"{found.usual:.2f} as usual, {found.features:+.2f} from the features and {sum(found.labels.values()):+.2f} "
        "from the known labels."
    )
    if not found.learned:
        finding = f"{label} is never known, so nothing can be said of it."
    return finding if np.isnan(found.truth) else f"{finding} In the data it is {'on' if found.truth else 'off'}."


def cell_parts(found: CellScore) -> pd.Series:
    """The parts that add up to the score, each under a name such as "rain is on"."""
    parts = [("Usual rate", found.usual), *((_feature(reason), adds) for reason, adds in found.named_features)]
    rest = found.features - sum(adds for _, adds in found.named_features)
    parts.append(("Other features" if found.named_features else "Features", rest))
    labels = sorted(found.labels.items(), key=lambda each: -abs(each[1]))
    named = [each for each in labels[:NAMED_LABELS] if abs(each[1]) >= LEAST_NAMED]
    parts += [(f"{name} is {'on' if on else 'off'}", adds) for (name, on), adds in named]
    if others := labels[len(named) :]:
        parts.append((counted(len(others), "other label" if named else "label"), sum(adds for _, adds in others)))
    return pd.Series([adds for _, adds in parts], [name for name, _ in parts], float)


def _feature(reason: Reason) -> str:
    """By this row's own word or value, so that a category that it lacks is never named."""
    if reason.word is not None:
        return f"{reason.column}: {reason.word}"
    value = (
        f"{reason.value:.4g}" if isinstance(reason.value, float) and abs(reason.value) < 1e4 else written(reason.value)
    )
    return f"{reason.column} = {value}"


def contest(found: Rivalry) -> str:
    name = _metric(found.metric)
    if np.isnan(found.ours):
        return "No hidden cell is on, so there is nothing to recover."
    if found.difference is None:
        return f"ILDLR's {name} is {found.ours:.3f}."
    rival = f"its best rival {TITLES[found.rival]}" if found.rivals > 1 else TITLES[found.rival]
    scores = f"{name[0].upper()}{name[1:]}: {found.ours:.3f} against {found.theirs:.3f}."
    return f"{scores} {found.difference.sentence('ILDLR', rival)}"


def curves(found: HidingCurves) -> str:
    amounts, new, hidden = found.means.index, found.means[found.goal, "ildlr"], found.means["hidden_ap", "ildlr"]

    def span(first: float, last: float) -> str:
        return f"k = {first:g} to k = {last:g}" if found.by_k else f"{first:.0%} to {last:.0%} hidden"

    finding = f"From {span(amounts[0], amounts[-1])}, ILDLR's {_metric(found.goal)} {_change(new)}"
    if hidden.iloc[[0, -1]].notna().all():
        finding += f", and its {_metric('hidden_ap')} {_change(hidden)}"
    return f"{finding}."


def _change(values: pd.Series) -> str:
    return f"goes from {values.iloc[0]:.2f} to {values.iloc[-1]:.2f}"


def _metric(key: str) -> str:
    if key == "hidden_ap":
        return "average precision on hidden cells"
    title = FLAT_METRICS[key].title
    return f"{title if key == 'hamming_loss' else title[0].lower() + title[1:]} on new rows"


def links(found: LabelLinks) -> str:
    pairs, least = len(found.together.edges), f"{found.least:.2f}"
    explained = sum(not found.direct.has_edge(*edge) for edge in found.together.edges)
    finding = f"{counted(pairs, 'pair of labels correlates', 'pairs of labels correlate')} by {least} or more."
    if not pairs:
        finding = f"no two labels correlate by {least} or more."
    else:
        given = "Once the features and the other labels are taken into account"
        if explained in (0, pairs):
            which = "it" if pairs == 1 else "each"
            finding += f" {given}, {which} is {'weaker than that' if explained else 'still that strong'}."
        else:
            finding += f" {given}, {explained:,} of them {'is' if explained == 1 else 'are'} weaker than that."
    if len(found.direct) < found.labels:
        finding = f"among the {len(found.direct)} labels shown, {finding}"
    return f"{finding[0].upper()}{finding[1:]}{_strongest(found.direct)}"


def _strongest(direct: nx.Graph) -> str:
    if not direct.edges:
        return ""
    first, second, weight = max(direct.edges(data="weight"), key=lambda edge: abs(edge[2]))
    return f" The strongest direct link is between {quoted(first)} and {quoted(second)} ({weight:+.2f})."


def convergence(recovery: Recovery) -> str:
    model = recovery.model
    step = f"{model.tol:g} per known cell"
    ending = f"once the relations gained less than {step}" if model.converged_ else "before it had converged"
    return f"From the tuned start, the fit ran for {counted(model.n_iter_, 'round')} and stopped {ending}."


def believed_rates(truth: float, skipping: float, blank_no: float) -> str:
    return (
        f"Of the hidden cells, {truth:.0%} are on. A model that skips blanks turns on {skipping:.0%} of them, and one "
        f"that reads a blank as no {blank_no:.0%}."
    )
