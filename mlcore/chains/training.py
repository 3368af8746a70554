"""All that a chain learns from one training set before it is given an order."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from mlcore.chains.links.base import Links
from mlcore.chains.links.estimator import EstimatorLinks
from mlcore.chains.links.logistic import LogisticLinks
from mlcore.chains.links.ridge import RidgeLinks
from mlcore.chains.links.svm import SvmLinks
from mlcore.data.errors import DataError
from mlcore.data.labels import Labels
from mlcore.evaluation.folds import group_codes, split_off
from mlcore.evaluation.thresholds import Threshold, every_row_has_a_label, tune_threshold
from mlcore.learners.kernel_ridge import fit_kernel_ridge
from mlcore.learners.ridge import fit_ridge
from mlcore.runtime.progress import report, step

FAST_LEARNERS = ("kernel_ridge", "ridge")
LEARNERS = (*FAST_LEARNERS, "logistic", "svm")
KERNEL_LABEL_PENALTY = 10.0
VALIDATION_ROWS, VALIDATION_CELLS = 5000, 400_000
INNER_SHARE = 0.25


@dataclass(frozen=True)
class Validation:
    """Training rows, prepared as if the links had never seen them, to tune on without touching any test row."""

    links: Links
    rows: Any
    truth: np.ndarray


@dataclass(frozen=True)
class Training:
    """`known` holds the training labels as given, for orders to be made from."""

    links: Links
    cut: Threshold
    validation: Validation | None
    Y: np.ndarray
    names: tuple[str, ...]

    @cached_property
    def known(self) -> Labels:
        return Labels.of(self.Y, self.names)


def train(
    X: Any,
    Y: np.ndarray,
    names: tuple[str, ...],
    learner: Any = "kernel_ridge",
    threshold: Any = "auto",
    completer: Any = None,
    groups: Any = None,
    seed: int | None = 0,
    validate: bool = False,
) -> Training:
    """Train links on numeric `X`. They get a Validation if `validate` or if the threshold is "auto"."""
    check_settings(learner, threshold)
    tuned = threshold == "auto"
    with step(0, 0.4):
        X, Y, targets, codes = completed(X, Y, names, completer, groups)
    with step(0.4 * (targets is not Y), 1):
        make = _fast_links if learner in FAST_LEARNERS else _separate_links
        links, validation = make(X, targets, Y, learner, codes, seed, validate or tuned)
    cut = Threshold(0.5 if threshold is None or tuned else float(threshold))
    if tuned and validation:
        held_out = validation.links.scores(validation.rows, None, 0.5, None)
        cut = chain_cut(validation.truth, held_out, every_row_has_a_label(Y))
    return Training(links, cut, validation, Y.astype(np.float32), names)


def chain_cut(truth: np.ndarray, scores: np.ndarray, at_least_one: bool) -> Threshold:
    """The tuned cut, kept off 0 and 1, which are the scores of labels that never vary."""
    return Threshold(float(np.clip(tune_threshold(truth, scores, at_least_one).value, 0.01, 0.99)), at_least_one)


def check_settings(learner: Any, threshold: Any) -> None:
    if not (learner in LEARNERS or hasattr(learner, "fit")):
        raise ValueError(f"Unknown learner {learner!r}. Give a classifier or one of {', '.join(LEARNERS)}.")
    if not (threshold in ("auto", None) or (isinstance(threshold, Real) and 0 <= float(threshold) <= 1)):
        raise ValueError(f'The threshold must be "auto", None or a number from 0 to 1, not {threshold!r}.')


def completed(
    X: Any, Y: np.ndarray, names: tuple[str, ...], completer: Any, groups: Any
) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray | None]:
    """The rows with a known label: features, labels, labels with each blank's chance of being on, and group codes."""
    codes = group_codes(groups, len(Y))
    if not (blank := np.isnan(Y)).any():
        return X, Y, Y, codes
    if completer is None:
        raise DataError(
            f"{blank.sum():,} training labels are unknown (NaN), the first in “{names[blank.any(axis=0).argmax()]}”. "
            "Pass completer=ILDLR() to fill them in."
        )
    if blank.all():
        raise DataError("No training label is known.")
    if not (labelled := ~blank.all(axis=1)).all():
        return completed(X[labelled], Y[labelled], names, completer, None if codes is None else codes[labelled])
    report(0, "Filling in unknown labels")
    grouped = {"groups": codes} if has_fit_parameter(completer, "groups") else {}
    scores = np.asarray(clone(completer).fit(X, Y, **grouped).complete(X, Y), float)
    # A label that is never known has only a made-up score, which must not turn it on.
    return X, Y, np.where(blank, np.nan_to_num(scores).clip(0, 1) * ~blank.all(axis=0), Y), codes


def hardened(chances: np.ndarray) -> np.ndarray:
    """0 or 1, with as many on in each label as its chances add up to: a cut at 0.5 would lose the rare labels."""
    rank = np.argsort(np.argsort(-chances, axis=0, kind="stable"), axis=0)
    return (rank < np.rint(chances.sum(axis=0))).astype(float)


def _fast_links(
    X: Any, targets: np.ndarray, Y: np.ndarray, learner: str, codes: Any, seed: int | None, validate: bool
) -> tuple[Links, Validation | None]:
    if learner == "ridge":
        regression, penalty = fit_ridge(X, targets, 1.0, codes, held_out=validate), 1.0
    else:
        regression, penalty = fit_kernel_ridge(X, targets, codes, seed), KERNEL_LABEL_PENALTY
    links = RidgeLinks.of(regression, targets, penalty)
    if regression.held_out is None:
        return links, None
    count = np.clip(VALIDATION_CELLS // Y.shape[1], 1000, VALIDATION_ROWS)
    rows = np.sort(np.random.default_rng(seed).permutation(len(Y))[:count])
    return links, Validation(
        links, np.asfortranarray(regression.held_out[rows]), np.asfortranarray(Y[rows], np.float32)
    )


def _separate_links(
    X: Any, targets: np.ndarray, Y: np.ndarray, learner: Any, codes: Any, seed: int | None, validate: bool
) -> tuple[Links, Validation | None]:
    def make(X: Any, Y: np.ndarray) -> Links:
        if learner == "logistic":
            return LogisticLinks(X, Y)
        return SvmLinks(X, Y) if learner == "svm" else EstimatorLinks(X, Y, learner)

    hard = targets if targets is Y else hardened(targets)
    links = make(X, hard)
    if not validate or len(Y) < 4 or (codes is not None and codes.min() == codes.max()):
        return links, None
    kept, off = split_off(Y, INNER_SHARE, codes, seed)
    inner = make(X[kept], hard[kept])
    return links, Validation(inner, inner.prepare(X[off]), Y[off])
