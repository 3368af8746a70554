"""The two chains on the Chain order page, with every n's order sent to the browser in advance."""

from typing import Any

import numpy as np

from mlcore.analysis.chains.findings.orders import agreement, arrow, settling
from mlcore.analysis.chains.orders import Chains
from mlcore.analysis.chains.settings import ChainSettings
from mlcore.chains.orders import Ordering
from mlcore.ui import state
from mlcore.ui.chains import component

_draw = component.declare("stepper")


def stepper(chains: Chains, n: int, method: str, position: int) -> None:
    """Draw the chains at `n`, marking the label at the 1-based `position` of "gcc" or "ncc" as the one explained."""
    labels = chains.gcc.label_names
    data = {
        "labels": labels,
        "shortened": component.shortened(labels),
        "gcc": _drawn(chains.gcc),
        "ncc": {
            each: _drawn(made) | {"finding": agreement(chains, each), "settling": settling(chains, each)}
            for each, made in chains.ncc.items()
        },
        "n": n,
        "least": min(chains.ncc),
        "most": max(chains.ncc),
        "settled": chains.settled,
        "explained": (method, position),
    }
    _draw("chains", data, _received)


def _drawn(made: Ordering) -> dict[str, Any]:
    return {"places": np.argsort(made.order).tolist(), "arrows": [arrow(step) for step in made.steps[1:]]}


def _received(message: component.Message) -> None:
    def changed(settings: ChainSettings) -> ChainSettings:
        method, position = message["explained"] or (settings.explained, settings.step)
        return settings.changed("rule.n", message["n"]).replace(explained=method, step=position)

    state.update("chains", changed)
