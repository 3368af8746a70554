"""Newton's method for many small l2,1 problems at once.

Since λ‖w‖ = min over t ≥ 0 of ‖w‖²/t + tλ²/4, the weights have a closed form given one number t per feature, and
what remains is smooth and convex in t. A feature with t = 0 has weights of exactly zero.
"""

import numpy as np

from mlcore.runtime.progress import checkpoint

STEPS = 60


def newton(gram: np.ndarray, target: np.ndarray, t: np.ndarray, tol: np.ndarray) -> np.ndarray:
    """Minimise Σ_g tr(W_gᵀ gram_g W_g − 2 target_gᵀ W_g) + 2‖W‖₂,₁ for each problem, from the row norms `t`.

    gram: problems × groups × features × features. target and the result: problems × groups × features × columns.
    """
    eye = np.eye(t.shape[1])

    def at(t: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        inverse = np.linalg.inv(eye + gram * t[:, None, None, :])
        pull = inverse @ target
        return (t * (1 - np.einsum("ngjc,ngjc->nj", pull, target))).sum(axis=1), pull, inverse

    weights = np.empty_like(target)
    left, damping = np.arange(len(t)), np.full(len(t), 0.1)
    value, pull, inverse = at(t)
    for step in range(STEPS + 1):
        checkpoint()
        length = np.sqrt(np.einsum("ngjc,ngjc->nj", pull, pull))
        weights[left] = pull * t[:, None, :, None]
        going = np.where(t > 0, np.abs(length - 1), length - 1).max(axis=1) > tol[left]
        if step == STEPS or not going.any():
            break
        if not going.all():
            left, damping, gram, target, t, value, pull, inverse, length = (
                part[going] for part in (left, damping, gram, target, t, value, pull, inverse, length)
            )
        hessian = ((pull @ pull.swapaxes(2, 3)) * (inverse @ gram)).sum(axis=1)
        trial = _bounded_step(hessian, length, t, damping)
        found = at(trial)
        better = found[0] <= value + 1e-13 * np.abs(value)
        damping = np.where(better, np.maximum(damping / 10, 1e-10), np.maximum(damping * 20, 1e-2))
        for kept, new in zip((t, value, pull, inverse), (trial, *found), strict=True):
            kept[better] = new[better]
    return weights


def _bounded_step(hessian: np.ndarray, length: np.ndarray, t: np.ndarray, damping: np.ndarray) -> np.ndarray:
    """A damped Newton step in which any t that would turn negative is held at zero."""
    diagonal = np.arange(t.shape[1])
    hessian[:, diagonal, diagonal] *= 1 + damping[:, None]
    # Newton on 1/length = 1, which is almost linear in t, takes far longer strides than on length² = 1.
    wanted = length**2 * (length - 1) + (hessian @ t[:, :, None])[:, :, 0]
    free = ((t > 0) | (length > 1)) & (length > 0)
    new, again = np.zeros_like(t), np.arange(len(t))
    while len(again):
        mask = free[again]
        system = hessian[again] * (mask[:, :, None] & mask[:, None, :])
        system[:, diagonal, diagonal] += ~mask
        new[again] = np.linalg.solve(system, (wanted[again] * mask)[:, :, None])[:, :, 0]
        negative = new < 0
        free &= ~negative
        again = np.flatnonzero(negative.any(axis=1))
    return new
