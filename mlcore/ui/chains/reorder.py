"""The list in which the order is edited, with the score of each move before it is made."""

from typing import Any

import streamlit as st

from mlcore.analysis.chains import editing, moves
from mlcore.analysis.chains.findings.scores import decimals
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
    digits = decimals(setup.goal)
    best = moves.best_moves(found) if found and survey else None
    data = {
        "names": order,
        "labels": labels,
        "shortened": component.shortened(labels),
        "undo": state.last_change(),
        "survey": survey,
        "notes": _notes(setup, best),
        "landings": [(label, _drawn(each, digits)) for label, each in (found or {}).items()],
        "bestMoves": list((best or {}).items()),
    }
    with place:
        _draw("reorder", data, received)


def _drawn(landings: moves.Landings, digits: int) -> dict[str, Any]:
    scores = [f"{score:.{digits}f}" for score in landings.scores]
    gains, noise = (values.round(6).tolist() for values in (landings.gains, landings.noise))
    return {"scores": scores, "gains": gains, "noise": noise, "best": landings.best}


def _notes(setup: Setup, best: dict[str, int] | None) -> dict[str, str]:
    """What stands above the list: with no label chosen, while its moves are scored, and once they are drawn."""
    if not setup.fast:
        return {"idle": f"{_HOW} This learner refits for each order, so a move is scored only once it is made."}
    if best is None:
        idle = f"{_HOW} Its score at every place appears beside the list."
    elif best:
        idle = "★ The best single moves: click one to make it. They are the best of many tries, so part is luck."
    else:
        idle = "No single move improves this order."
    landings = f"{setup.metric.title} with this label at each place. Grey: noise alone (95%). ★ marks the best gains."
    return {"idle": idle, "scoring": "Scoring this label at every place…", "landings": landings}
