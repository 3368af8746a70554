"""What the labels of a dataset are like."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlcore.data.labels import Labels

RARE = 5


@dataclass(frozen=True, eq=False)
class LabelProfile:
    """Figures over the labelled rows. An unknown cell counts as neither on nor off.

    rows_by_count: [k] is the number of rows with k labels on.
    density: the share of known cells that are on.
    imbalance: the mean, over labels that occur, of the commonest label's count divided by theirs (MeanIR).
    duplicates: sets of labels that agree in every row, constant ones aside.
    rare: labels that occur, but in fewer than RARE rows.
    """

    names: tuple[str, ...]
    positives: np.ndarray
    known: np.ndarray
    labelled: int
    rows_by_count: np.ndarray
    per_row: float
    density: float
    imbalance: float
    distinct_sets: int
    unknown_cells: int
    never_on: tuple[str, ...]
    always_on: tuple[str, ...]
    duplicates: tuple[tuple[str, ...], ...]
    rare: tuple[str, ...]


def profile_labels(labels: Labels) -> LabelProfile:
    positives, known = labels.positives, labels.known
    labelled = ~labels.unlabelled
    names = np.array(labels.names, dtype=object)
    varies = (positives > 0) & (positives < known)
    alike: dict[int, list[str]] = {}
    for name, key in zip(names[varies], fingerprints(labels.on.T, labels.unknown.T)[varies].tolist(), strict=True):
        alike.setdefault(key, []).append(name)
    return LabelProfile(
        names=labels.names,
        positives=positives,
        known=known,
        labelled=int(labelled.sum()),
        rows_by_count=np.bincount(np.diff(labels.on.indptr)[labelled]),
        per_row=float(positives.sum() / max(labelled.sum(), 1)),
        density=float(positives.sum() / max(known.sum(), 1)),
        imbalance=float(np.mean(positives.max() / positives[positives > 0])) if positives.any() else 1.0,
        distinct_sets=len(np.unique(fingerprints(labels.on)[labelled])),
        unknown_cells=labels.unknown.nnz,
        never_on=tuple(names[positives == 0]),
        always_on=tuple(names[(positives == known) & (positives > 0)]),
        duplicates=tuple(tuple(group) for group in alike.values() if len(group) > 1),
        rare=tuple(names[varies & (positives < RARE)]),
    )


def fingerprints(*matrices: sparse.sparray) -> np.ndarray:
    """A 64-bit number per row, the same for equal rows. Unequal rows share one with a chance of about 1 in 2⁶⁴."""
    rng = np.random.default_rng(0)
    return np.sum([matrix @ rng.integers(0, 2**64, matrix.shape[1], np.uint64) for matrix in matrices], axis=0)
