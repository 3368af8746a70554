"""Stratified multi-label folds that respect groups, and the rows held back from live scores."""

from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data.errors import DataError
from mlcore.data.labels import Labels

Split = tuple[np.ndarray, np.ndarray]


def assign_folds(Y: Any, n_folds: int = 5, groups: Any = None, seed: int | None = 0) -> np.ndarray:
    """A fold number for each row, with every label's positives spread as evenly as the groups allow."""
    on = Labels.of(Y).on
    codes = group_codes(groups, on.shape[0])
    units, kind = (on.shape[0], "labelled rows") if codes is None else (int(codes.max()) + 1, "groups")
    if n_folds < 2:
        raise DataError(f"Cross-validation needs at least 2 folds, not {n_folds}.")
    if units < n_folds:
        raise DataError(f"{n_folds} folds need at least {n_folds} {kind}, but there are {units}. Use fewer folds.")
    rng = np.random.default_rng(seed)
    return _deal_rows(on, n_folds, rng) if codes is None else _deal_groups(on, codes, n_folds, rng)[codes]


def fold_splits(Y: Any, n_folds: int = 5, groups: Any = None, seed: int | None = 0) -> list[Split]:
    """The training and test row positions of each fold."""
    fold = assign_folds(Y, n_folds, groups, seed)
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(n_folds)]


def split_off(Y: Any, share: float, groups: Any = None, seed: int | None = 0) -> Split:
    """The positions of the rows kept and of a stratified `share` split off, to the nearest twentieth."""
    labels = Labels.of(Y)
    codes = group_codes(groups, labels.shape[0])
    units = labels.shape[0] if codes is None else int(codes.max()) + 1
    most = max(min(units, 20), 2)
    ratio = min(max(Fraction(share).limit_denominator(most), Fraction(1, most)), Fraction(most - 1, most))
    off = assign_folds(labels, ratio.denominator, codes, seed) < ratio.numerator
    return np.flatnonzero(~off), np.flatnonzero(off)


def hold_back(keys: Any, share: float, preferred: np.ndarray | None = None) -> np.ndarray:
    """A mask of about `share` of the rows, decided by their keys (row names or groups) alone.

    No seed or label enters, so changing a setting cannot bring a held-back row into a live score. Keys with more of
    their rows among the `preferred` ones go first.
    """
    codes, names = pd.factorize(pd.Index(keys).astype(str), use_na_sentinel=False)
    order = np.argsort(pd.util.hash_array(names.to_numpy(object), categorize=False), kind="stable")
    if preferred is not None:
        order = order[np.argsort(-(np.bincount(codes, preferred) / np.bincount(codes))[order], kind="stable")]
    sizes = np.bincount(codes)[order]
    # A group too large for the share stays live, and does not use the share up.
    sizes = np.where(sizes <= share * len(codes), sizes, 0)
    taken = order[(sizes > 0) & (np.cumsum(sizes) - sizes / 2 <= share * len(codes))]
    return np.isin(codes, taken)


def group_codes(groups: Any, n_rows: int) -> np.ndarray | None:
    """Groups as 0, 1, 2…; a row without a group is a group of its own."""
    if groups is None:
        return None
    codes = pd.factorize(np.asarray(groups).ravel())[0]
    if len(codes) != n_rows:
        raise DataError(f"There are {n_rows} rows but {len(codes)} group values.")
    alone = codes < 0
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    return codes


def _deal_rows(on: sparse.csr_array, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """Iterative stratification (Sechidis et al. 2011), dealing all the rows of a label at once, rarest first."""
    n_rows, n_labels = on.shape
    by_label = on.tocsc()
    fold = np.full(n_rows, -1)
    have = np.zeros((n_folds, n_labels))
    size = np.zeros(n_folds)

    def deal(rows: np.ndarray, counts: np.ndarray) -> None:
        # Each row goes to the fold that then has the fewest; ties go to the smaller fold.
        tie = np.argsort(np.argsort(size + rng.random(n_folds))) / n_folds
        turns = (counts + tie)[:, None] + np.arange(len(rows))
        fold[rng.permutation(rows)] = np.argsort(turns, axis=None)[: len(rows)] // len(rows)
        dealt = on[rows]
        np.add.at(have, (np.repeat(fold[rows], np.diff(dealt.indptr)), dealt.indices), 1)
        size[:] += np.bincount(fold[rows], minlength=n_folds)

    for label in np.argsort(np.diff(by_label.indptr), kind="stable"):
        rows = by_label.indices[by_label.indptr[label] : by_label.indptr[label + 1]]
        if len(rows := rows[fold[rows] < 0]):
            deal(rows, have[:, label])
    if len(rest := np.flatnonzero(fold < 0)):
        deal(rest, size)
    return fold


def _deal_groups(on: sparse.csr_array, codes: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """Large groups first, each to the fold where it least upsets the shares of rows and of each label."""
    n_rows, n_labels = on.shape
    member = sparse.csr_array((np.ones(n_rows), (codes, np.arange(n_rows))))
    share = sparse.csr_array((member @ on) * (1 / np.maximum(on.sum(axis=0), 1) / np.sqrt(max(n_labels, 1))))
    sizes = np.bincount(codes) / n_rows
    have, size = np.zeros((n_labels, n_folds)), np.zeros(n_folds)
    fold = np.empty(len(sizes), int)
    for group in np.argsort(-sizes * rng.uniform(0.5, 1.5, len(sizes))):
        cells = slice(share.indptr[group], share.indptr[group + 1])
        labels, amounts = share.indices[cells], share.data[cells]
        best = fold[group] = (amounts @ have[labels] + sizes[group] * size).argmin()
        have[labels, best] += amounts
        size[best] += sizes[group]
    return fold
