"""What the Data page and the report say about a dataset."""

import numpy as np

from mlcore.analysis.problem import ROWS_TO_HOLD_BACK, Problem
from mlcore.data.dataset import Dataset
from mlcore.data.profile import LabelProfile
from mlcore.runtime.phrases import counted, quoted

NOTHING_LABELLED = "No row is labelled."


def size(dataset: Dataset) -> str:
    rows, labels = dataset.labels.shape
    unlabelled = int(dataset.labels.unlabelled.sum())
    aside = f" ({unlabelled:,} not labelled)" if unlabelled else ""
    features = counted(dataset.features.shape[1], "feature column")
    return f"{counted(rows, 'row')}{aside}, {features} and {counted(labels, 'label')}."


def spread(profile: LabelProfile) -> str:
    """The commonest label and the rarest. Labels that tie are counted, as none of them is the commonest."""
    if not profile.labelled:
        return NOTHING_LABELLED
    most, least = (np.flatnonzero(profile.positives == end(profile.positives)) for end in (np.max, np.min))
    top, bottom = profile.positives[most[0]], profile.positives[least[0]]
    among = f"{top:,} of {counted(profile.labelled, 'labelled row')}"
    if len(profile.names) == 1:
        return f"The only label, {quoted(profile.names[0])}, is on in {among}."
    if top == bottom:
        return f"Each of the {len(profile.names):,} labels is on in {among}."
    commonest = (
        f"The commonest label, {quoted(profile.names[most[0]])}, is on in {among}"
        if len(most) == 1
        else f"The {len(most):,} commonest labels are each on in {among}"
    )
    rarest = f"the rarest, {quoted(profile.names[least[0]])}," if len(least) == 1 else f"the {len(least):,} rarest"
    count = f"{bottom:,}{' each' if len(least) > 1 else ''}" if bottom else "none"
    return f"{commonest}; {rarest} in {count}."


def per_row(profile: LabelProfile) -> str:
    if not profile.labelled:
        return NOTHING_LABELLED
    counts = np.flatnonzero(profile.rows_by_count)
    if len(counts) == 1:
        has = f"Every labelled row has {counted(counts[0], 'label')} on"
    else:
        span = f"from {counts[0]:,} to {counted(counts[-1], 'label')}"
        has = f"A labelled row has {span} on, {profile.per_row:.2f} on average"
    return f"{has}, in {counted(profile.distinct_sets, 'combination')}."


def figures(dataset: Dataset, profile: LabelProfile) -> dict[str, tuple[str, str]]:
    """The main figures by title, each with what it means."""
    occurring = profile.positives.any()
    cells = f"Cells that are on: {profile.positives.sum():,}. Cells of labelled rows that are unknown: "
    return {
        "Rows": (f"{dataset.n_rows:,}", f"Labelled rows: {profile.labelled:,}."),
        "Features": (f"{dataset.features.shape[1]:,}", "Columns, before categories and text are encoded."),
        "Labels": (f"{len(profile.names):,}", f"{cells}{profile.unknown_cells:,}."),
        "Per row": (f"{profile.per_row:.2f}", "The mean number of labels that are on in a labelled row."),
        "Density": (f"{100 * profile.density:.3g}%", "The share of known label cells that are on."),
        "Imbalance": (
            f"{profile.imbalance:,.1f}×" if occurring else "–",
            "How many times rarer than the commonest label a label is, on average over those that occur (MeanIR).",
        ),
        "Label sets": (f"{profile.distinct_sets:,}", "The number of different combinations of labels that are on."),
    }


def division(problem: Problem, dataset: Dataset) -> str:
    """How the rows of `dataset` are divided for scoring, and what the scores leave out."""
    units = len(problem.live) if problem.dataset.groups is None else len(set(problem.dataset.groups[problem.live]))
    if units < problem.folds:
        unit = "labelled row" if problem.dataset.groups is None else "group"
        return f"Nothing can be scored: {counted(units, unit)} cannot fill {problem.folds} folds."
    together = "" if problem.dataset.groups is None else ", each group within one fold"
    sentences = [f"Live scores are cross-validated on {len(problem.live):,} rows in {problem.folds} folds{together}."]
    labelled = int((~problem.dataset.labels.unlabelled).sum())
    if held := len(problem.held_back):
        verb = "is" if held == 1 else "are"
        sentences.append(f"{counted(held, 'other row')} {verb} held back, to confirm a final choice on.")
    elif labelled < ROWS_TO_HOLD_BACK:
        sentences.append(f"No rows are held back, as that takes {ROWS_TO_HOLD_BACK} labelled rows.")
    else:
        sentences.append("No rows are held back.")
    if len(problem.labelled) < labelled:
        sentences.append(f"The rows used are a sample of the {labelled:,} labelled ones.")
    used, every = len(problem.dataset.labels.names), len(dataset.labels.names)
    if used < every:
        sentences.append(f"Chains and missing labels are scored on {used:,} of the {every:,} labels.")
    return " ".join(sentences)
