"""Ridge regression for large sparse tables, solved for all labels together by conjugate gradients.

A row left out has its residual divided by 1 − its leverage. The leverages are estimated by solving for a few more
targets of random signs, so held-out scores need no second fit.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.evaluation.folds import group_codes
from mlcore.learners.conjugate import PROBES, RidgeSystem
from mlcore.learners.linalg import inner_products
from mlcore.learners.ridge import LinearModel, Regression, fit_ridge, shared_groups, solve_dual
from mlcore.runtime.progress import step, track
from mlcore.runtime.threads import thread_map

EXACT_SIDE, EXACT_CELLS = 2500, 20_000_000
TUNING_ROWS, TUNING_LABELS = 1000, 64
WORTHWHILE_GAIN = 0.003
BLOCK = 32
# Beyond this many, only the largest weights of each label are kept.
MOST_WEIGHTS = 8_000_000
GROUP_FOLDS = 4
# A few small groups, such as repeated texts, can be left out by estimate. More need a fit for each fold.
MOST_GROUPED_SHARE = 0.1


def fit_linear(
    X: Any, Y: np.ndarray, groups: Any = None, seed: int | None = 0, alpha: float | None = None
) -> Regression:
    """Ridge of each column of `Y` on `X` (dense or CSR). Unless given, the penalty `alpha` is tuned."""
    rng, codes = np.random.default_rng(seed), group_codes(groups, X.shape[0])
    if alpha is None:
        with step(0, 0.1, "Tuning the penalty"):
            alpha = _tune(X, Y, codes, rng)
    with step(0.1, 1, "Fitting the linear model"):
        if min(X.shape) <= EXACT_SIDE and max(Y.size, X.size) <= EXACT_CELLS:
            return fit_ridge(X.astype(float, copy=False), Y.astype(float, copy=False), alpha, codes)
        if codes is None or not codes.any():
            return _fit_iteratively(X, Y, alpha, rng)
        sizes = np.bincount(codes)
        if sizes.max() <= PROBES and sizes[sizes > 1].sum() <= MOST_GROUPED_SHARE * len(codes):
            return _fit_iteratively(X, Y, alpha, rng, codes)
        fold, held_out = rng.permutation(codes.max() + 1)[codes] % GROUP_FOLDS, np.empty(Y.shape, np.float32)
        with step(0, 0.75):
            for k in track(np.unique(fold)):
                model = _fit_iteratively(X[fold != k], Y[fold != k], alpha, None).model
                held_out[fold == k] = model.predict(X[fold == k])
        with step(0.75, 1):
            return Regression(_fit_iteratively(X, Y, alpha, None).model, None, held_out)


def _tune(X: Any, Y: np.ndarray, codes: np.ndarray | None, rng: np.random.Generator) -> float:
    """Walk downhill in the held-out squared error of a sample, by powers of two."""
    rows = np.sort(rng.permutation(X.shape[0])[:TUNING_ROWS])
    sample, truth = X[rows], Y[rows].astype(float)
    truth = truth[:, np.argsort(-truth.var(axis=0), kind="stable")[:TUNING_LABELS]]
    codes = None if codes is None else group_codes(codes[rows], len(rows))
    kernel = inner_products(sample if sparse.issparse(sample) else sample - sample.mean(axis=0)).astype(float)

    def error(alpha: float) -> float:
        return float(np.square(solve_dual(kernel.copy(), truth, alpha, codes)[2]).sum())

    alpha = 1.5 * float(kernel.diagonal().mean()) or 1.0
    least = error(alpha)
    # A small part of the rows asks for a lower penalty than all of them do.
    for factor in (0.5, 2) if X.shape[0] <= EXACT_SIDE else (2,):
        for _ in range(8):
            if (tried := error(alpha * factor)) > least * (1 - WORTHWHILE_GAIN):
                break
            alpha, least = alpha * factor, tried
    return alpha


def _fit_iteratively(
    X: Any, Y: np.ndarray, alpha: float, rng: np.random.Generator | None, codes: np.ndarray | None = None
) -> Regression:
    """Without `rng`, there are no held-out scores."""
    # A larger head takes longer to set up and saves steps, which pays only over many labels.
    system = RidgeSystem.of(X, alpha, head_columns=400 if Y.shape[1] <= 4 * BLOCK else 1000)
    intercept, scores = Y.mean(axis=0).astype(np.float32), np.empty(Y.shape, np.float32)
    kept = MOST_WEIGHTS // 2 // Y.shape[1] if X.shape[1] * Y.shape[1] > MOST_WEIGHTS else None
    restored = np.argsort(system.order)

    def weights_of(labels: slice) -> Any:
        weights, scores[:, labels] = system.solve(Y[:, labels].astype(np.float32))
        if kept:
            weights = _largest(weights, kept)
        intercept[labels] -= system.mean @ weights
        return weights[restored]

    jobs = [partial(weights_of, slice(start, start + BLOCK)) for start in range(0, Y.shape[1], BLOCK)]
    probing = [partial(system.leverages, list(shared_groups(codes)), rng)] if rng else []
    blocks: list[Any] = thread_map(lambda job: job(), [*probing, *jobs])
    if rng:
        # In place, since rows × labels may be most of the memory in use.
        blocks.pop(0).leave_out(scores)
        np.subtract(Y, scores, out=scores)
    weights = sparse.hstack(blocks, format="csr") if kept else np.hstack(blocks)
    return Regression(LinearModel(weights, intercept), None, scores if rng else None)


def _largest(weights: np.ndarray, count: int) -> sparse.csr_array:
    """About `count` weights of each label."""
    sizes = np.abs(weights)
    least = np.quantile(sizes[:: max(len(sizes) // 20_000, 1)], 1 - count / len(sizes), axis=0)
    rows, labels = np.divmod(np.flatnonzero(sizes > least).astype(np.int32), np.int32(sizes.shape[1]))
    return sparse.csr_array((weights[rows, labels], (rows, labels)), shape=weights.shape)
