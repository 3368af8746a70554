"""What a model is tuned to be good at."""

from typing import Any, Literal, get_args

from mlcore.evaluation.metrics import FLAT_METRICS, flat_score

Goal = Literal["accuracy", "example_f1", "micro_f1", "macro_f1", "exact_match", "hamming_loss"]
GOALS: tuple[Goal, ...] = get_args(Goal)


def check_goal(goal: Any) -> Goal:
    """`goal` itself, or a ValueError that names the choices."""
    if goal not in GOALS:
        raise ValueError(f"Unknown goal {goal!r}. Give one of {', '.join(GOALS)}.")
    return goal


def goal_score(truth: Any, predicted: Any, goal: Goal) -> float:
    """The goal's metric, negated if it is a loss, so that higher is always better."""
    score = flat_score(truth, predicted, goal)
    return score if FLAT_METRICS[goal].higher_is_better else -score
