"""The two ways to minimise HierASFC's objectives: to the optimum, or by the paper's ten steps."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from mlcore.hierarchical.newton import newton
from mlcore.hierarchical.objective import Objective, gain, row_norms, violations
from mlcore.hierarchical.proximal import descend
from mlcore.runtime.progress import step, track

ROUNDS = 14
NEWTON_WORK = 8_000_000
BATCH_CELLS = 400_000
PAPER_STEPS = 10


@dataclass(eq=False)
class Descent:
    """The weights of one class as they improve, and the objective at the start and after each step."""

    objective: Objective
    W: np.ndarray
    pull: np.ndarray = field(init=False)
    history: list[float] = field(default_factory=list)
    converged: bool = False

    def move_to(self, W: np.ndarray) -> None:
        self.W, self.pull = W, self.objective.pull(W)
        self.history.append(self.objective.value(W, self.pull))


def solve_exactly(descents: list[Descent], tol: float, max_iter: int) -> None:
    """Descend until no feature violates the conditions for the optimum by more than `tol` × λ."""
    alike = defaultdict(list)
    for descent in descents:
        columns = descent.W.shape[1]
        if descent.objective.coupled:
            alike[columns + -columns % (1 + columns // 4), 1].append(descent)
        else:
            alike[1, max(4 ** math.ceil(math.log(columns, 4)), 4)].append(descent)
    batches = []
    for (groups, columns), members in alike.items():
        size = max(BATCH_CELLS // (len(members[0].W) * groups * columns), 1)
        batches += [(members[i : i + size], groups, columns) for i in range(0, len(members), size)]
    with step(0, 0.7):
        for batch in track(batches):
            _by_working_sets(*batch, tol)
    with step(0.7, 1):
        for descent in track([descent for descent in descents if not descent.converged]):
            descent.move_to(descend(descent.objective, descent.W, tol, max_iter))
            descent.converged = violations(descent.W, descent.pull, descent.objective.lam).max() <= tol


def _by_working_sets(batch: list[Descent], groups: int, columns: int, tol: float) -> None:
    """Solve classes together, each round on the features in use and the worst violators, as long as those are few.

    The classes are padded to `groups` of equal stiffness × `columns`, and scaled so that λ is 2.
    """
    n_features = len(batch[0].W)
    W, target, pull = np.zeros((3, len(batch), n_features, groups * columns))
    stiffness, radius = np.ones((len(batch), groups * columns)), [descent.objective.lam / 2 for descent in batch]
    for i, descent in enumerate(batch):
        k = descent.W.shape[1]
        W[i, :, :k], target[i, :, :k] = descent.W / radius[i], descent.objective.target / radius[i]
        stiffness[i, :k] = descent.objective.stiffness

    left = np.arange(len(batch))
    for round_ in range(ROUNDS + 1):
        weights, targets = W[left], target[left]
        products = np.stack([batch[i].objective.gram.times(w) for i, w in zip(left, weights, strict=True)])
        pull[left] = pulls = targets - products * stiffness[left, None]
        priority, t = violations(weights, pulls, 2), row_norms(weights)
        worst = priority.max(axis=1)
        for i, change, done in zip(left.tolist(), gain(weights, targets, pulls, 2), worst <= tol, strict=True):
            batch[i].history.append(batch[i].objective.constant + change * radius[i] ** 2)
            batch[i].converged = done

        used, wanting = (t > 0).sum(axis=1), ((t == 0) & (priority > 0)).sum(axis=1)
        widths = np.minimum(-(-(used + np.minimum(wanting + 1, np.maximum(used // 2, 8))) // 8) * 8, n_features)
        going = (worst > tol) & (widths**3.0 * groups <= NEWTON_WORK)
        if round_ == ROUNDS or not going.any():
            break
        ranked = np.argsort(-np.where(t > 0, np.inf, priority), axis=1, kind="stable")
        # Precision is wasted while the working set still lacks features.
        enough = np.where(used + wanting > widths, np.minimum(worst / 3, 0.3), 0).clip(tol / 2)
        for width in np.unique(widths[going]):
            same = np.flatnonzero(going & (widths == width))
            for part in np.array_split(same, min(1 + len(same) * groups * width**2 // BATCH_CELLS, len(same))):
                classes, features = left[part], ranked[part, :width]
                grams = np.stack([batch[i].objective.gram.block(f) for i, f in zip(classes, features, strict=True)])
                found = newton(
                    grams[:, None] * stiffness[classes, :groups, None, None],
                    target[classes[:, None], features].reshape(-1, width, groups, columns).swapaxes(1, 2).copy(),
                    t[part[:, None], features],
                    enough[part],
                )
                W[classes[:, None], features] = found.swapaxes(1, 2).reshape(len(part), width, -1)
        left = left[going]

    for i, descent in enumerate(batch):
        k = descent.W.shape[1]
        descent.W, descent.pull = W[i, :, :k] * radius[i], pull[i, :, :k] * radius[i]


def solve_as_in_paper(descents: list[Descent]) -> None:
    """Ten steps of reweighted least squares, with D = I and then diag(1 / 2‖row‖). The history starts after one."""
    for descent in track(descents):
        objective = descent.objective
        gram = objective.gram.block(np.arange(len(descent.W)))
        scale = np.ones((len(gram), 1))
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
