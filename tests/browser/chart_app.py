"""Three charts that record their clicks, on a page that is slow to run."""

import time

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.figures.basic import bars, lines
from mlcore.figures.heatmap import heatmap
from mlcore.ui import charts

clicks = st.session_state.setdefault("clicks", [])
st.title("Charts")
seed = st.slider("Seed", 0, 9)
time.sleep(0.1)
names = [f"<{k}>" for k in range(50)]
table = pd.DataFrame(np.random.default_rng(seed).random((50, 50)), names, names)
charts.show(
    heatmap(table, "Value", "Random cells", clickable=True, height=420),
    "cells",
    lambda point: clicks.append(charts.custom_data(point)[:2]),
    lambda label: clicks.append([label.axis, label.name]),
)
charts.show(bars(table.iloc[:3, 0], "Value", "Bars"), "bars", lambda point: clicks.append(point["point_index"]))
charts.show(lines(table.iloc[:, :2].reset_index(drop=True), "Row", "Value", "Lines"), "lines")
st.text(repr(clicks))
