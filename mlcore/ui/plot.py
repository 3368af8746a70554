"""The component that draws every chart. It keeps its element between runs, so a changed figure updates in place."""

import base64
import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st
from plotly.offline import get_plotlyjs_version
from plotly.utils import PlotlyJSONEncoder
from streamlit.components.v1 import declare_component

from mlcore.export.tables import csv_bytes
from mlcore.figures.style import Chart

NAME = "chart"
_HTML = """<div class="lw-chart"><div class="lw-frame" role="img"><div class="lw-plot"></div></div>
<div class="lw-tools"><button hidden>Reset zoom</button><button>Enlarge</button>
<button title="Download the picture">Image</button><button title="Download the numbers">Table</button></div></div>"""
_TOOLS_HEIGHT = 32
_PACKED_FROM = 200  # the size from which an array is sent as bytes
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
    asked: dict[str, int] = st.session_state.setdefault("chart-tables", {})
    element = f"chart:{key}"

    def ask_for_table() -> None:
        asked[key] = st.session_state[element].get("table")

    def clicked() -> None:
        for click in st.session_state[element].get("clicks") or ():
            if click["count"] <= counted.get(key, 0):
                continue
            if "point" in click and on_click:
                on_click(click["point"])
            elif "label" in click and on_label:
                on_label(AxisLabel(**click["label"]))
            counted[key] = click["count"]

    request = asked.pop(key, None)
    header = {
        "alt": chart.alt,
        "name": key,
        "height": chart.height,
        "counted": counted.get(key, 0),
        "wants": {"points": on_click is not None, "labels": on_label is not None},
        "plotly": _plotly_path(),
        "table": request and {"request": request, "csv": csv_bytes(chart.table).decode()},
    }
    # Streamlit passes bytes through, where it would encode a dictionary twice more.
    data = f"{json.dumps(header)}\n{json.dumps(chart.drawing, cls=_Encoder)}".encode()
    _component(
        key=element,
        data=data,
        height=chart.height + _TOOLS_HEIGHT,
        on_clicks_change=clicked,
        on_table_change=ask_for_table,
    )


class _Encoder(PlotlyJSONEncoder):
    def default(self, obj: Any) -> Any:
        if not isinstance(obj, np.ndarray | np.generic) or obj.dtype.kind not in "biuf":
            return super().default(obj)
        if obj.size < _PACKED_FROM or obj.dtype.kind == "b":
            return obj.tolist()
        dtype = "f4" if obj.dtype == np.float32 else "f8"
        packed = base64.b64encode(np.ascontiguousarray(obj, f"<{dtype}").data).decode()
        return {"dtype": dtype, "bdata": packed, "shape": ",".join(map(str, obj.shape))}


@functools.cache
def _plotly_path() -> str:
    """Have the app serve the script inside the plotly package, and give its path below the app's address."""
    served = declare_component("plotly", path=str(files("plotly") / "package_data"))
    return f"component/{served.name}/plotly.min.js?v={get_plotlyjs_version()}"
