"""The list in which the order is edited, with the score of each move before it is made."""

from typing import Any

import streamlit as st

from mlcore.analysis.chains import editing, moves
from mlcore.analysis.chains.findings.scores import decimals, metric_phrase
from mlcore.analysis.chains.settings import Names
from mlcore.analysis.chains.setup import Setup
from mlcore.analysis.problem import Problem
from mlcore.ui import jobs, state
from mlcore.ui.chains import component, editor

_draw = component.declare("reorder")
_HOW = "Drag a label, or select it and press Shift\N{NBSP}+\N{NBSP}↑\N{NBSP}or\N{NBSP}↓."


def reorder(problem: Problem, setup: Setup, order: Names, trained: bool) -> None:
    """Draw `order`. Moves are scored only once the links are `trained`, and only if that needs no refit."""
    # What this tab wants scored is no part of the analysis.
    wanted: dict[str, Any] = st.session_state.setdefault("moves-wanted", {"label": None, "survey": False})

    def received(message: component.Message) -> None:
        match message["kind"]:
            case "move":
                editor.change_order(problem, lambda now: editing.moved_before(now, message["label"], message["before"]))
            case "reverse":
                editor.change_order(problem, lambda now: now[::-1])
            case "undo":
                state.undo()
            case "pick":
                wanted["label"] = message["label"]
            case "survey":
                wanted["survey"] = not wanted["survey"]

    place, labels = st.container(), problem.dataset.labels.names
    survey = wanted["survey"] if setup.fast and moves.can_survey(problem) else None
    asked = order if survey else tuple(name for name in order if name == wanted["label"])
    found = None
    if asked and trained and setup.fast:
        arguments = (problem, setup, state.analysis().chains.rule, order, asked)
        found = jobs.compute("Scoring the moves", moves.landings, *arguments, patience=0.3)
    best = moves.best_moves(found) if found and survey else None
    data = {
        "names": order,
        "labels": labels,
        "shortened": component.shortened(labels),
        "undo": state.last_change(),
        "survey": survey,
        "previews": setup.fast,
        "note": _note(setup, best),
        "landings": [(label, _drawn(each, setup)) for label, each in (found or {}).items()],
        "bestMoves": list((best or {}).items()),
    }
    with place:
        _draw("reorder", data, received)


def _drawn(landings: moves.Landings, setup: Setup) -> dict[str, Any]:
    scores = [f"{score:.{decimals(setup.goal)}f}" for score in landings.scores]
    gains, noise = (values.round(6).tolist() for values in (landings.gains, landings.noise))
    best = f"★ Best: {', '.join(str(place + 1) for place in landings.best)}." if landings.best else "No move gains."
    note = f"The {metric_phrase(setup.goal)} with this label at each place. Grey is what noise alone gives. {best}"
    return {"scores": scores, "gains": gains, "noise": noise, "best": landings.best, "note": note}


def _note(setup: Setup, best: dict[str, int] | None) -> str:
    """What stands above the list while no label is chosen."""
    if not setup.fast:
        return f"{_HOW} This learner refits, so a move is scored once it is made."
    if best is None:
        return f"{_HOW} Its score at every place then appears."
    if best:
        return "★ The best single moves: click one to make it. They are the best of many tries, so part is luck."
    return "No single move improves this order."
