"""The rows that no live score sees: which they are, and how often they have been used."""

from typing import Any

import numpy as np

from mlcore.analysis.analysis import Analysis, HeldBackRows
from mlcore.analysis.problem import Problem, held_back_mask
from mlcore.data.dataset import Dataset
from mlcore.evaluation.folds import hold_back
from mlcore.runtime.digest import digest

REMEMBERED_USES = 200


def with_stored_rows(analysis: Analysis, dataset: Dataset, added: np.ndarray | None = None) -> Analysis:
    """The analysis naming its held-back rows, so that they stay the same rows when the files are read another way.

    added: marks rows that have joined the dataset since, of which the same share is held back.
    """
    share = analysis.evaluation.held_back
    held = held_back_mask(dataset, share, analysis.held_back.rows)
    if added is not None and added.any():
        held[added] = hold_back((dataset.row_names if dataset.groups is None else dataset.groups)[added], share)
    return analysis.changed("held_back.rows", HeldBackRows(share=share, names=tuple(dataset.row_names[held])))


def use_key(analysis: Analysis, problem: Problem, *what: Any) -> str:
    """Differs whenever the held-back rows would show something new, and is the same for every visitor."""
    labels = problem.dataset.labels
    return digest(what, analysis.reading, labels.names, labels.on, problem.live, problem.held_back, problem.seed)[:16]


def was_used(analysis: Analysis, problem: Problem, *what: Any) -> bool:
    """Whether the user has already seen this result on the held-back rows."""
    return use_key(analysis, problem, *what) in analysis.held_back.seen


def with_use(analysis: Analysis, key: str) -> Analysis:
    """The analysis with one more use counted, unless it has seen this result before."""
    held = analysis.held_back
    if key in held.seen:
        return analysis
    return analysis.replace(held_back=held.replace(uses=held.uses + 1, seen=(*held.seen, key)[-REMEMBERED_USES:]))


def scores_held_back_rows(scored: Problem, usual: Problem) -> bool:
    """Whether the test rows of `scored` include rows that `usual` holds back."""
    tested = scored.published[1] if scored.published else scored.live
    return bool(np.isin(usual.held_back, tested).any())


def uses_in_words(analysis: Analysis) -> str:
    uses = analysis.held_back.uses
    if uses < 2:
        so_far = "been used once" if uses else "not been used yet"
        return f"The held-back rows have {so_far}. The first use is the honest one."
    return (
        f"The held-back rows have been used {uses:,} times, counting every page. "
        "Choosing among several results makes their scores optimistic too."
    )
