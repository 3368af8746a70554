"""One look for every chart. Colours are mid-toned or translucent, so that they suit light and dark pages alike."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.figures.names import SHOWN_CHARACTERS, abbreviations

# A Plotly figure as plain dictionaries, lists and arrays: its "data" and its "layout".
Drawing: TypeAlias = dict[str, Any]

BLUE, ORANGE, GREEN, PURPLE, RED, TEAL = "#3b82d6", "#e8862e", "#2fa37c", "#9468cf", "#d9534f", "#2aa7b8"
GOLD, PINK, GREY = "#c9a227", "#d670ad", "#8a919c"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, TEAL, PINK, GOLD, RED, GREY)
POSITIVE, NEGATIVE = BLUE, ORANGE
# Points with this marker take hovers and clicks, but cost the browser nothing to draw.
UNDRAWN = {"color": "rgba(0,0,0,0)", "size": 4, "maxdisplayed": 1}


def tint(colour: str, opacity: float) -> str:
    """A #rrggbb colour made translucent."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


FAINT = tint(GREY, 0.25)
DIVERGING = [[0, tint(NEGATIVE, 0.92)], [0.4999, tint(NEGATIVE, 0.03)], [0.5, tint(BLUE, 0.03)], [1, tint(BLUE, 0.92)]]


@dataclass(frozen=True)
class Look:
    """How a kind of label cell is drawn: never by colour alone."""

    name: str
    colour: str
    glyph: str
    symbol: str


ON = Look("on", BLUE, "●", "circle")
OFF = Look("off", tint(GREY, 0.12), "·", "circle-open")
UNKNOWN = Look("unknown", tint(GOLD, 0.4), "?", "square-open")
INFERRED = Look("inferred", PURPLE, "◆", "diamond")
MISTAKE = Look("mistake", RED, "✕", "x")


@dataclass(frozen=True)
class Chart:
    """A figure, what it shows in words, and its numbers.

    A page sends `drawing` as it is, since a Plotly object copies everything in it twice over.
    """

    drawing: Drawing
    alt: str
    table: pd.DataFrame

    @cached_property
    def figure(self) -> go.Figure:
        """The drawing as a Plotly object, for a report or a notebook."""
        return go.Figure(self.drawing, _validate=False)

    @property
    def height(self) -> int:
        return int(self.drawing["layout"]["height"])

    def with_layout(self, **changes: Any) -> "Chart":
        """The chart with these settings merged into its layout."""
        return replace(self, drawing=_merged(self.drawing, {"layout": changes}))


def safe(name: Any) -> str:
    """A user's text as Plotly must be given it to show it as typed."""
    return html.escape(str(name), quote=False)


def short(name: Any, characters: int = SHOWN_CHARACTERS) -> str:
    """`safe`, shortened in the middle if long. For names that stand together, use `short_names`."""
    text = str(name)
    if len(text) > characters:
        text = f"{text[: characters - characters // 3 - 1]}…{text[-(characters // 3) :]}"
    return safe(text)


def short_names(names: Iterable[Any], characters: int = SHOWN_CHARACTERS) -> list[str]:
    """Each name `safe` and, if long, shortened to what tells it from the others. Put whole names in the hover text."""
    return [safe(name) for name in abbreviations(names, characters)]


def name_axis(
    names: Iterable[Any], most_ticks: int = 60, characters: int = SHOWN_CHARACTERS, **settings: Any
) -> dict[str, Any]:
    """An axis whose categories are `safe(name)`, in this order. With more names than ticks, every k-th is written."""
    names = list(names)
    ticks = np.arange(0, len(names), max(-(-len(names) // most_ticks), 1))
    shown = short_names(names, characters)
    return {
        "type": "category",
        "categoryorder": "array",
        "categoryarray": [safe(name) for name in names],
        "tickmode": "array",
        "tickvals": [safe(names[i]) for i in ticks],
        "ticktext": [shown[i] for i in ticks],
        "showgrid": False,
        "automargin": True,
        **settings,
    }


def figure(traces: Sequence[Any], height: int = 380, **layout: Any) -> Drawing:
    """A figure in the house style. Traces are dictionaries with a "type"."""
    house = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": {"text": ""}},
        "colorway": list(PALETTE),
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
        # Streamlit's default template holds placeholder colours that mean nothing in a report or a notebook.
        "template": {"layout": {"xaxis": _AXIS, "yaxis": _AXIS}},
    }
    return {"data": list(traces), "layout": house | layout}


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    """A numeric axis. `title` is the product's own text, or already `safe`."""
    return {"title": {"text": title}, "automargin": True, "zeroline": False, **settings}


def _merged(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    nested = {name for name in changes if isinstance(changes[name], dict) and isinstance(settings.get(name), dict)}
    return settings | changes | {name: _merged(settings[name], changes[name]) for name in nested}


_AXIS = {"automargin": True, "ticks": "", "ticklabelstandoff": 4, "gridcolor": FAINT, "zerolinecolor": FAINT}
