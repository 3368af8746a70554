"""The two ways to minimise HierASFC's objectives: to the optimum, or by the paper's ten steps."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from mlcore.hierarchical.newton import newton
from mlcore.hierarchical.objective import Objective, row_norms
from mlcore.hierarchical.proximal import descend
from mlcore.runtime.progress import report, track

ROUNDS = 12
NEWTON_FEATURES = 96
NEWTON_WORK = 4_000_000
BATCH_CELLS = 500_000
PAPER_STEPS = 10


@dataclass(eq=False)
class Descent:
    """The weights of one class as they improve, and the objective at the start and after each step."""

    objective: Objective
    W: np.ndarray
    history: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.move_to(self.W)

    def move_to(self, W: np.ndarray) -> None:
        self.W, self.pull = W, self.objective.pull(W)
        self.history.append(self.objective.value(W, self.pull))
        self.violations = self.objective.violations(W, self.pull)


def solve_exactly(descents: list[Descent], tol: float, max_iter: int) -> None:
    """Descend until no feature violates the conditions for the optimum by more than `tol` × λ.

    Each round, a class takes the features in use and the worst violators, and classes of like size are solved together.
    """
    left, large = descents, []
    for _ in range(ROUNDS):
        left = [descent for descent in left if descent.violations.max() > tol]
        report(0.8 * (1 - (len(left) + len(large)) / max(len(descents), 1)))
        batches = defaultdict(list)
        for descent in left:
            features = _working_set(descent)
            width, columns = -(-len(features) // 4) * 4, 1 << (descent.W.shape[1] - 1).bit_length()
            coupled = descent.objective.coupled
            if width > NEWTON_FEATURES or width**3 * columns**coupled > NEWTON_WORK:
                large.append(descent)
            else:
                shape = (columns, width, 1) if coupled else (1, width, max(columns, 8))
                batches[shape].append((descent, features))
        for shape, batch in batches.items():
            size = max(BATCH_CELLS // (shape[0] * shape[1] ** 2), 1)
            for start in range(0, len(batch), size):
                _solve_batch(batch[start : start + size], shape, tol / 2)
        left = [descent for batch in batches.values() for descent, _ in batch]
    for descent in track(large + [descent for descent in left if descent.violations.max() > tol]):
        descent.move_to(descend(descent.objective, descent.W, tol, max_iter))


def _working_set(descent: Descent) -> np.ndarray:
    used = descent.W.any(axis=1)
    count = np.count_nonzero(used)
    priority = np.where(used, np.inf, descent.violations)
    violators = np.count_nonzero(priority > 0) - count
    return np.argsort(-priority, kind="stable")[: count + min(violators + 2, max(count, 8))]


def _solve_batch(batch: list[tuple[Descent, np.ndarray]], shape: tuple[int, int, int], tol: float) -> None:
    """Pad the working sets to one shape (groups of equal stiffness × features × columns) and solve them together."""
    groups, width, columns = shape
    gram, stiffness = np.zeros((len(batch), width, width)), np.ones((len(batch), groups * columns))
    target, t = np.zeros((len(batch), width, groups * columns)), np.zeros((len(batch), width))
    for i, (descent, features) in enumerate(batch):
        objective, m, k = descent.objective, len(features), descent.W.shape[1]
        gram[i, :m, :m], stiffness[i, :k] = objective.gram.block(features), objective.stiffness
        target[i, :m, :k] = objective.target[features] * (2 / objective.lam)
        t[i, :m] = row_norms(descent.W[features]) * (2 / objective.lam)
    grouped = target.reshape(-1, width, groups, columns).swapaxes(1, 2)
    weights = newton(gram[:, None] * stiffness[:, :groups, None, None], np.ascontiguousarray(grouped), t, tol)
    for (descent, features), found in zip(batch, weights.swapaxes(1, 2).reshape(target.shape), strict=True):
        W = np.zeros_like(descent.W)
        W[features] = found[: len(features), : W.shape[1]] * (descent.objective.lam / 2)
        descent.move_to(W)


def solve_as_in_paper(descents: list[Descent]) -> None:
    """Ten steps of reweighted least squares, with D = I and then diag(1 / 2‖row‖). The history starts after one."""
    for descent in track(descents):
        objective = descent.objective
        gram = objective.gram.block(np.arange(len(descent.W)))
        scale = np.ones((len(gram), 1))
        descent.history.clear()
        for _ in track(range(PAPER_STEPS)):
            system, target = scale * gram * scale.T, scale * objective.target
            if objective.coupled:
                values, vectors = np.linalg.eigh(system)
                solved = vectors @ (
                    vectors.T @ target / (np.outer(values.clip(0), objective.stiffness) + objective.lam)
                )
            else:
                solved = np.linalg.solve(system + objective.lam * np.eye(len(gram)), target)
            descent.move_to(scale * solved)
            scale = np.sqrt(2 * row_norms(descent.W))[:, None]
