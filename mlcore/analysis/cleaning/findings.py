"""The sentences of the Clean labels page."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.analysis import rows
from mlcore.analysis.cleaning.audit import LEAST_CHANCE, MOST_SUSPECTS, Audit, SearchScope
from mlcore.analysis.cleaning.effect import MendEffect
from mlcore.analysis.cleaning.mending import new_names
from mlcore.analysis.cleaning.reasons import CellFacts, Tally
from mlcore.analysis.cleaning.settings import Guesses, Mends, Suspect
from mlcore.analysis.cleaning.vocabulary import NearDuplicate
from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import FLAT_METRICS
from mlcore.learners.catalogue import LEARNERS
from mlcore.runtime.phrases import counted, quoted

KIND_TITLES: dict[Suspect, str] = {
    "blank": "Blanks that may be on",
    "forgotten": "0s that may be forgotten",
    "wrong": "1s that may be wrong",
}
_NOUNS = {
    "blank": ("blank that is on", "blanks that are on"),
    "forgotten": ("forgotten label", ""),
    "wrong": ("wrong label", ""),
}
_VERBS = {"blank": "Add", "forgotten": "Add", "wrong": "Remove"}
MOST_CHANCE = 0.99  # no estimate deserves 100%
_STATES = {"blank": "It is blank here.", "forgotten": "It is off here.", "wrong": "It is on here."}
NOISY_TEST = (
    "Both models are marked on the held-back rows as the file has them. Mistakes in those rows count against both, and "
    "can hide a real gain."
)


def remaining(left: pd.DataFrame, decided: bool) -> str:
    """How many mistakes are to be expected among the undecided suspects."""
    if left.empty:
        cells = "other cell" if decided else "cell"
        return f"No {cells} that was searched has a chance of {LEAST_CHANCE:.0%} or more of being a mistake."
    expected = left.groupby("kind", observed=True)["chance"].sum().round().astype(int)
    expected, where = (
        expected[expected > 0],
        f"{'in' if len(left) == 1 else 'among'} the {counted(len(left), 'suspect cell')}",
    )
    total = int(expected.sum()) or round(float(left["chance"].sum()))
    if not total:
        return f"Probably no mistake {'remains' if decided else 'is'} {where}."
    forms = ("probably remains", "probably remain") if decided else ("is probably", "are probably")
    parts = ", ".join(counted(count, *_NOUNS[str(kind)]) for kind, count in expected.items())
    return f"About {counted(total, 'mistake')} {forms[total > 1]} {where}{f': {parts}' if parts else ''}."


def estimate(scope: SearchScope) -> str:
    """What stands before the finding while only a sample has been searched."""
    return f"First estimate, from {len(scope.rows):,} of {scope.sampled_from:,} rows. " if scope.sampled_from else ""


def unlabelled(scope: SearchScope, table: pd.DataFrame) -> str:
    """How far the labelling of unlabelled rows has come."""
    marks = scope.problem.dataset.labels.unlabelled
    count, done = int(marks.sum()), int(marks[table["position"].unique()].sum())
    said = f"{counted(count, 'row is', 'rows are')} unlabelled"
    if done:
        said += f" in the data, and you have labelled {done:,} since"
    held = count - len(scope.unlabelled)
    return f"{said}. Left out as held back: {held:,}." if held else f"{said}."


def method(found: Audit) -> str:
    """What was searched, and what the chances rest on."""
    scope, dataset = found.scope, found.dataset
    searched = f"{counted(len(scope.rows), 'row')} × {counted(found.judged.sum(), 'label')}"
    parts = [
        f"Searched: {searched}, each row by a model that has not seen it ({LEARNERS[found.scored.learner].lower()})."
    ]
    if held := len(np.setdiff1d(scope.problem.held_back, scope.rows)):
        parts.append(f"Not searched: {counted(held, 'held-back row')}.")
    if (unknown := int((found.scored.labels.known == 0).sum())) > 0:
        parts.append(f"{counted(unknown, 'label')} with no known cell cannot be judged.")
    if found.judged.sum() + unknown < dataset.labels.shape[1]:
        parts.append("Classes at which no row stops follow their children.")
    if len(found.suspects) == MOST_SUSPECTS:
        parts.append(f"Only the {MOST_SUSPECTS:,} likeliest suspects are kept.")
    parts.append(
        "The chances are estimates that assume mistakes fall at random: a rare but right label can look wrong, and a "
        "mistake that is made consistently looks right."
    )
    return " ".join(parts)


def hits(right: int, answered: int) -> str:
    if answered < 2:
        return f"The last suggestion was {'right' if right else 'wrong'}." if answered else ""
    return f"{right} of the last {answered} suggestions {'was' if right == 1 else 'were'} right."


def question(kind: Suspect, label: str) -> str:
    return f"{_VERBS[kind]} “{label}”?"


def chance(value: float) -> str:
    return f"{min(value, MOST_CHANCE):.0%}"


def verdict(kind: Suspect, value: float) -> str:
    return f"{_STATES[kind]} Chance that it should be {'off' if kind == 'wrong' else 'on'}: {chance(value)}."


def reasons(facts: CellFacts, titles: Sequence[str]) -> str:
    """`titles` are those of all labels."""
    lines = [
        _of(tally, "other", f"{'with' if on else 'without'} {quoted(titles[k])}")
        for (k, on), tally in facts.beside.items()
    ]
    if facts.alone:
        lines.append(_of(facts.alone, "other", "with no label besides"))
    if facts.similar.known:
        lines.append(_of(facts.similar, "most similar"))
    lines.append(_of(facts.overall, "other", "overall"))
    return f"Elsewhere this label is on in {'; '.join(lines)}."


def _of(tally: Tally, which: str, more: str = "") -> str:
    return f"{tally.on:,} of the {tally.known:,} {which} {'row' if tally.known == 1 else 'rows'} {more}".strip()


def near_duplicate(pair: NearDuplicate) -> str:
    rarer, commoner = (
        f"{quoted(name)} ({counted(count, 'row')})"
        for name, count in zip((pair.rarer, pair.commoner), pair.rows, strict=True)
    )
    shared = f"share {counted(pair.shared, 'row')}"
    if not pair.by_spelling:
        return f"{rarer} and {commoner} {shared}."
    return f"{rarer} and {commoner} are spelled alike{f', and {shared}' if pair.shared else ''}."


def vocabulary_changes(as_read: Dataset, mends: Mends) -> dict[str, str]:
    """What became of each changed label of the file."""
    names, changes = new_names(as_read, mends), {}
    parts = Counter(names.values())
    for label, name in names.items():
        if name is None:
            changes[label] = f"{quoted(label)} is dropped."
        elif name != label:
            changes[label] = f"{quoted(label)} is {'merged into' if parts[name] > 1 else 'renamed to'} {quoted(name)}."
    return changes


def progress(table: pd.DataFrame) -> str:
    """From a `decision_table`."""
    if table.empty:
        return ""
    waiting = int((~table["applied"]).sum())
    applied = {0: "all applied", len(table): "none applied yet"}.get(waiting, f"{waiting:,} not yet applied")
    if len(table) == 1:
        applied = "not yet applied" if waiting else "applied"
    return f"{counted(table['changed'].sum(), 'change')} in {counted(len(table), 'decision')}, {applied}."


def bulk(chosen: pd.DataFrame) -> str:
    if chosen.empty:
        return "No suggestion under the current filters is that likely."
    doubted = round(float((1 - chosen["chance"]).sum()))
    return (
        f"This takes every such suggestion under the current filters. By their chances about {doubted:,} would be "
        "wrong, and more where your labels hold rare but true cases."
    )


def guesses(found: Audit, which: Guesses) -> str:
    cells = "Each blank" if which == "blanks" else "Each blank and each suspect"
    held = len(np.setdiff1d(found.scope.problem.held_back, found.scope.rows))
    others = "Unlabelled rows stay as they are" + (
        ", and so do the held-back rows unless they are searched too" if held else ""
    )
    return f"{cells} gets its likelier value, and the list of changes marks it as guessed. {others}."


def suspect_table(dataset: Dataset, suspects: pd.DataFrame) -> pd.DataFrame:
    """The suspects as people read them."""
    titles = np.array(rows.label_titles(dataset), object)[suspects["label"]]
    return pd.DataFrame(
        {
            "Row": dataset.row_names[suspects["row"]],
            "Suggestion": [f"{_VERBS[kind]} {title}" for kind, title in zip(suspects["kind"], titles, strict=True)],
            "Chance": suspects["chance"].to_numpy(float).round(2).clip(max=MOST_CHANCE),
        }
    )


def decision_list(as_read: Dataset, table: pd.DataFrame) -> pd.DataFrame:
    """A `decision_table` as people read it."""
    columns = {
        "Row": rows.titles(as_read, table["position"].to_numpy()),
        "Label": table["label"].to_numpy(),
        "Was": table["was"].map({1: "on", 0: "off"}).fillna("blank").to_numpy(),
        "Now": np.where(table["on"], "on", "off"),
        "Decided": table["origin"].map({"queue": "singly", "bulk": "in bulk", "row": "with its row"}).to_numpy(),
        "Applied": table["applied"].to_numpy(),
    }
    return pd.DataFrame(columns)


def effect(found: MendEffect) -> str:
    metric = FLAT_METRICS[found.goal].title
    scores = f"{metric} on the held-back rows is {found.before:.3f} before and {found.after:.3f} after."
    return f"{scores} {found.difference.sentence('the model with your decisions', 'the one without')}"
