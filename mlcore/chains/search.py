"""Searching for a better order, on held-out predictions of the training rows alone."""

from collections.abc import Collection, Sequence

import numpy as np

from mlcore.chains.orders import OrderBuilder, frequency_order
from mlcore.chains.training import Training
from mlcore.runtime.progress import track

MOVES = 400


def search_order(
    training: Training, start: Sequence[int] | None = None, fixed: Collection[int] = (), moves: int = MOVES
) -> list[int]:
    """Move one label at a time, keeping each move that brings held-out answers nearer the training's goal.

    Labels in `fixed` keep their positions in `start`. The others begin in the best of a few plain orders.
    """
    builder, chained = OrderBuilder(training.chained_labels), training.chained
    common_first = chained[frequency_order(builder.labels)].tolist()
    start = chained[builder.ncc().order].tolist() if start is None else list(start)
    slots = [p for p, label in enumerate(start) if label not in fixed]
    if len(slots) < 2 or training.validation is None:
        return start
    sample = training.validation.sample

    def placed(free: Sequence[int]) -> list[int]:
        order = np.array(start)
        order[slots] = free
        return order.tolist()

    tried: dict[tuple[int, ...], float] = {}

    def quality(free: tuple[int, ...]) -> float:
        if free not in tried:
            answers = sample.links.run(sample.rows, placed(free), training.threshold)
            tried[free] = sample.quality(answers.on, training.recipe.goal)
        return tried[free]

    plain = (start, chained[builder.gcc().order].tolist(), common_first, common_first[::-1])
    best = max((tuple(label for label in order if label not in fixed) for order in plain), key=quality)
    rng = np.random.default_rng(training.recipe.seed)
    for _ in track(range(moves), "Trying moves"):
        source, target = rng.choice(len(best), 2, replace=False)
        moved = list(best)
        moved.insert(target, moved.pop(source))
        best = max(best, tuple(moved), key=quality)
    return placed(best)
