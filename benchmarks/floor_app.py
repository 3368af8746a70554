"""The least that Streamlit takes to answer a slider: one chart on an otherwise empty page."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

side, seed = int(st.query_params.get("side", 14)), st.slider("Seed", 0, 100)
st.title("Floor")
st.plotly_chart(go.Figure(go.Heatmap(z=np.random.default_rng(seed).random((side, side)))), key="chart:floor")
