"""A page of bound controls and one slow result, on which test_controls.py can lose races on purpose."""

import time

import streamlit as st

from mlcore.runtime.cache import memo
from mlcore.ui import callbacks, jobs, state, text, widgets

PRESETS = {"Default": 4, "Longest": 12}


@memo
def slowly(seed):
    time.sleep(1.5 if seed else 0)
    return f"The result of seed {seed}."


def count():
    time.sleep(1)
    state.update("chains.step", lambda step: step + 1)


callbacks.shield_callbacks()
st.title("Controls")
n = state.analysis().chains.rule.n
st.slider("n", 2, 12, **widgets.bound("chains.rule.n"))
preset = next((name for name, value in PRESETS.items() if value == n), "Your own")
chosen = widgets.tied("preset", preset, lambda name: state.change("chains.rule.n", PRESETS.get(name, n)))
st.selectbox("Preset", list(dict.fromkeys([*PRESETS, preset])), **chosen)
st.button("Count", on_click=count)
st.button("Other seed", on_click=state.update, args=("evaluation.seed", lambda seed: seed + 1))
st.button("Run again")
if result := jobs.compute("Working", slowly, state.analysis().evaluation.seed, keep="always", patience=0.2):
    text.finding(result)
text.plain(f"In force: n = {n}, count = {state.analysis().chains.step - 1}.")
