"""The component that draws every chart. It keeps its element between runs, so a changed figure updates in place."""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from plotly.offline import get_plotlyjs_version
from streamlit.components.v1 import declare_component

from mlcore.figures.style import Chart

NAME = "chart"
_HTML = """<div class="lw-chart"><div class="lw-frame" role="img"><div class="lw-plot"></div></div>
<div class="lw-tools"><button hidden>Reset zoom</button><button>Enlarge</button><button>Image</button></div></div>"""
_CSS, _JS = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".css", ".js"))
_component = st.components.v2.component(NAME, html=_HTML, css=_CSS, js=_JS, isolate_styles=False)


@dataclass(frozen=True)
class AxisLabel:
    """A clicked name on the "x" or "y" axis: its coordinate and, on a `name_axis`, the whole name."""

    axis: str
    position: float
    name: str | None = None


OnClick = Callable[[dict[str, Any]], None]
OnLabel = Callable[[AxisLabel], None]


def draw(chart: Chart, key: str, on_click: OnClick | None, on_label: OnLabel | None) -> None:
    """Draw the figure, and pass on each click once, in order."""
    # A plain dictionary, as Streamlit can stop a run at any use of its session state, between a click and its count.
    counted: dict[str, int] = st.session_state.setdefault("chart-clicks", {})
    element = f"chart:{key}"

    def clicked() -> None:
        for click in st.session_state[element].get("clicks") or ():
            if click["count"] <= counted.get(key, 0):
                continue
            if "point" in click and on_click:
                on_click(click["point"])
            elif "label" in click and on_label:
                on_label(AxisLabel(**click["label"]))
            counted[key] = click["count"]

    height = int(chart.figure.layout.height)
    header = {
        "alt": chart.alt,
        "name": key,
        "height": height,
        "counted": counted.get(key, 0),
        "wants": {"points": on_click is not None, "labels": on_label is not None},
        "plotly": _plotly_path(),
    }
    # Streamlit passes bytes through, where it would encode a dictionary twice more.
    data = f"{json.dumps(header)}\n{chart.figure.to_json(remove_uids=False)}".encode()
    _component(key=element, data=data, height=height, on_clicks_change=clicked)


@functools.cache
def _plotly_path() -> str:
    """Have the app serve the script inside the plotly package, and give its path below the app's address."""
    served = declare_component("plotly", path=str(files("plotly") / "package_data"))
    return f"component/{served.name}/plotly.min.js?v={get_plotlyjs_version()}"
